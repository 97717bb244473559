"""Fuzz the code that parses. Needs `pip install atheris`.

pytest -p benchmarks.fuzz_seeds tests/formats tests/reading/sites
python -m benchmarks.fuzz --seconds 20 [TARGET ...]

The first command saves the tests' own inputs as seeds. The second runs each target in turn, for so much CPU time.
Anything but a result or a typed error is a finding. So is an input that takes 3 s of CPU time, and an exception in
daedra's own code that it reports as a damaged file. Each finding is printed once, and its input is saved.
"""

import argparse
import hashlib
import logging
import multiprocessing
import os
import pkgutil
import sys
import time
import traceback
from contextlib import suppress
from importlib import import_module

import atheris

with atheris.instrument_imports(include=["daedra"]):
    import daedra
    from benchmarks.fuzz_seeds import MAX_SEED_BYTES, corpus_of
    from benchmarks.fuzz_targets import TARGETS, seeds

    # daedra imports most parsers on first use. Instrumenting them is slow, so it is done once for all targets.
    for package in ("formats", "excerpts", "mirror"):
        for module in pkgutil.walk_packages([f"{daedra.__path__[0]}/{package}"], f"daedra.{package}."):
            import_module(module.name)

SLOW_SECONDS = 3
# After so long by the clock, libFuzzer ends a run that hangs and prints where it is.
HANG_SECONDS = 90


class Fuzzing(logging.Handler):
    """One target's runs. It is a log handler because the servers log an exception where they would raise it."""

    def __init__(self, name, seconds):
        super().__init__(logging.ERROR)
        self.target_name, self.target = name, TARGETS[name]
        self.ends_at = time.process_time() + seconds
        self.runs, self.data, self.findings = 0, b"", set()

    def attempt(self, data):
        self.runs, self.data = self.runs + 1, data
        started = time.process_time()
        try:
            with suppress(daedra.DaedraError):
                self.target(data)
        except Exception as error:
            self.report_exception(error)
        if time.process_time() - started > SLOW_SECONDS:
            self.report(self.runs, f"It took {time.process_time() - started:.1f} s.")
        if time.process_time() > self.ends_at:
            print(f"{self.target_name}: {self.runs:,} runs, {len(self.findings)} findings", flush=True)
            # libFuzzer has no limit of CPU time, and takes an exception for a crash.
            os._exit(bool(self.findings))

    def emit(self, record):
        if record.exc_info:
            self.report_exception(record.exc_info[1])

    def notice_translated_exception(self):
        """Called when a DaedraError is made. A library may raise anything for a damaged file, but our code may not."""
        _, error, trace = sys.exc_info()
        frames = traceback.extract_tb(trace)
        is_translated = frames and frames[0].name == "translating_errors" and not isinstance(error, daedra.DaedraError)
        # A `raise` statement reports damage on purpose.
        if is_translated and frames[-1].filename.startswith(daedra.__path__[0]) and "raise " not in frames[-1].line:
            self.report_exception(error)

    def report_exception(self, error):
        last = traceback.extract_tb(error.__traceback__)[-1]
        self.report((last.filename, last.lineno), "".join(traceback.format_exception(error, limit=-3)))

    def report(self, key, description):
        if key not in self.findings:
            self.findings.add(key)
            path = corpus_of("findings") / f"{self.target_name}-{hashlib.sha256(self.data).hexdigest()[:8]}"
            path.write_bytes(self.data)
            print(f"FINDING {path}\n{description}", flush=True)


def fuzz(name, seconds):
    corpus = corpus_of(name)
    for number, seed in enumerate(seeds(TARGETS[name])):
        (corpus / f"seed-{number}").write_bytes(seed)
    fuzzing = Fuzzing(name, seconds)
    logging.getLogger().addHandler(fuzzing)
    make_error = daedra.DaedraError.__init__

    def noticing(error, *args, **options):
        fuzzing.notice_translated_exception()
        make_error(error, *args, **options)

    daedra.DaedraError.__init__ = noticing
    flags = [f"-timeout={HANG_SECONDS}", f"-max_len={MAX_SEED_BYTES}", f"-artifact_prefix={corpus}-", "-verbosity=0"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], fuzzing.attempt)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"by default all: {' '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=20, help="CPU time for each target")
    args = parser.parse_args()
    if unknown := set(args.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    has_failed = False
    for name in args.targets or TARGETS:
        # libFuzzer can be started only once in a process.
        process = multiprocessing.get_context("fork").Process(target=fuzz, args=(name, args.seconds))
        process.start()
        process.join()
        has_failed |= process.exitcode != 0
    return has_failed


if __name__ == "__main__":
    sys.exit(main())
