"""Time, peak memory and word recall of converting documents, beside markitdown on the same files.

    python -m benchmarks.conversion [--peer-python PYTHON] FILE...

Each conversion runs in a process of its own. Time is the least CPU time of a few runs, after imports; memory is the
peak of the whole process. For recall, FILE.txt beside a FILE holds the text that a reader sees.
"""

import argparse
import io
import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

PEER = "markitdown"
# Quick conversions are repeated, so that the first one's lazy imports do not count.
MAX_RUNS = 5
REPEAT_FOR_SECONDS = 4


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    #: The Markdown, or the message of a refusal.
    text: str
    refused: bool


def load_daedra():
    import daedra

    return lambda body, suffix: daedra.extract(body, timeout=600).content


def load_markitdown():
    from markitdown import MarkItDown

    converter = MarkItDown()
    return lambda body, suffix: converter.convert_stream(io.BytesIO(body), file_extension=suffix).markdown


LOADERS = {"daedra": load_daedra, PEER: load_markitdown}


def peak_megabytes():
    # Not getrusage, whose peak is inherited from the parent process. This needs Linux.
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def measure_here(tool, path):
    convert, body, times = LOADERS[tool](), path.read_bytes(), []
    while len(times) < MAX_RUNS and sum(times) < REPEAT_FOR_SECONDS:
        text, start = None, time.process_time()
        try:
            text, refused = convert(body, path.suffix), False
        except Exception as error:
            text, refused = f"{type(error).__name__}: {error}", True
        times.append(time.process_time() - start)
    return Measurement(min(times), peak_megabytes(), text, refused)


def measure(path, tool="daedra", python=sys.executable):
    command = [python, "-m", "benchmarks.conversion", "--worker", tool, str(Path(path).resolve())]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=Path(__file__).parent.parent)
    return Measurement(*json.loads(done.stdout))


def recall(expected, text):
    """The share of the expected words, counted with repeats, that the text has."""
    wanted, found = (Counter(re.findall(r"[^\W_]+", each.casefold())) for each in (expected, text))
    return (wanted & found).total() / max(1, wanted.total())


def describe(measurement, expected=None):
    figures = f"{measurement.seconds:8.3f} s {measurement.megabytes:6.0f} MB"
    if measurement.refused:
        return f"{figures}  {measurement.text[:120]}"
    return figures if expected is None else f"{figures}  recall {recall(expected, measurement.text):.3f}"


def compare(path, expected, peer_python):
    """Print both tools' figures for one file whose text is `expected` (None if unknown)."""
    ours = measure(path)
    print(f"{Path(path).name}\n  {'daedra':<11}{describe(ours, expected)}", flush=True)
    if subprocess.run([peer_python, "-c", f"import {PEER}"], capture_output=True).returncode:
        print(f"  {PEER} is not installed; give --peer-python a Python that has it")
        return
    theirs = measure(path, PEER, peer_python)
    print(f"  {PEER:<11}{describe(theirs, expected)}")
    if not (ours.refused or theirs.refused):
        print(f"  daedra is {theirs.seconds / ours.seconds:.1f} times as fast", flush=True)


def report_growth(tenth, path, expected):
    """Print the figures for a file ten times the size of the file `tenth`."""
    print(f"{path.name}\n  {'daedra':<11}{describe(measure(path), expected)}", flush=True)
    convert = load_daedra()

    def seconds(file, runs):
        body, start = file.read_bytes(), time.process_time()
        for _ in range(runs):
            convert(body, file.suffix)
        return (time.process_time() - start) / runs

    # The best of several short runs would escape noise that a long run cannot, so both sides do equal work.
    _warm_up, before, whole, after = seconds(tenth, 1), seconds(tenth, 5), seconds(path, 1), seconds(tenth, 5)
    print(f"  ten times the size costs {2 * whole / (before + after):.1f} times the time", flush=True)


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer-python", default=sys.executable, help=f"a Python that has {PEER}[docx,xlsx,pptx,pdf]")
    return parser


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--worker", choices=LOADERS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for path in arguments.files:
        if arguments.worker:
            print(json.dumps(measure_here(arguments.worker, path)))
        else:
            reference = path.with_name(f"{path.name}.txt")
            compare(path, reference.read_text("utf-8") if reference.exists() else None, arguments.peer_python)


if __name__ == "__main__":
    main()
