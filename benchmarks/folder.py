"""Asking a folder of mixed documents a first and a second time, and then one that is ten times as large.

    python -m benchmarks.folder [DOCUMENTS]

Each question is a run of the command, so its time includes starting Python. It needs a Unix, for the memory.
"""

import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from itertools import accumulate
from pathlib import Path

import docx
import openpyxl

from tests.support.pdf import lines, pdf

DOCUMENTS = 2000
FILES_PER_FOLDER = 50
PARAGRAPHS = 8
WORDS_PER_PARAGRAPH = 60
DRAW = random.Random(1)
WORDS = ["".join(DRAW.choices("aeioubdfgklmnprstv", k=DRAW.randint(3, 9))) for _ in range(30_000)]
# As in a language, a word's frequency falls with its rank.
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUESTION = " ".join(WORDS[rank] for rank in (20, 200, 2000, 5000))


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def office_writer(document, member):
    """Fills the places marked TEXT in one saved file, which is much quicker than saving each."""
    with zipfile.ZipFile(io.BytesIO(saved(document))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    member = next(name for name, body in members.items() if b"TEXT0" in body and member in name)

    def write(texts):
        body, buffer = members[member], io.BytesIO()
        for number, text in enumerate(texts):
            body = body.replace(b"TEXT%d" % number, text.encode())
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in (members | {member: body}).items():
                archive.writestr(name, content)
        return buffer.getvalue()

    return write


def writers():
    document, workbook = docx.Document(), openpyxl.Workbook()
    for number in range(PARAGRAPHS):
        document.add_paragraph(f"TEXT{number}")
        workbook.active.append([number, f"TEXT{number}"])

    def pdf_page(text):
        return lines([text[start : start + 80] for start in range(0, len(text), 80)])

    return {
        "txt": lambda texts: "\n\n".join(texts).encode(),
        "md": lambda texts: "".join(f"## {text[:20]}\n\n{text}\n\n" for text in texts).encode(),
        "html": lambda texts: f"<html><main><p>{'</p><p>'.join(texts)}</p></main></html>".encode(),
        "csv": lambda texts: "\n".join(
            ["id,text", *(f"{number},{text}" for number, text in enumerate(texts))]
        ).encode(),
        "json": lambda texts: json.dumps({"items": texts}).encode(),
        "pdf": lambda texts: pdf(*map(pdf_page, texts)),
        "docx": office_writer(document, "word/"),
        "xlsx": office_writer(workbook, "xl/"),
    }


def fill(folder, count):
    formats = list(writers().items())
    for number in range(count):
        extension, write = formats[number % len(formats)]
        path = folder / f"part {number // FILES_PER_FOLDER}" / f"document {number}.{extension}"
        path.parent.mkdir(parents=True, exist_ok=True)
        draws = (DRAW.choices(WORDS, cum_weights=WEIGHTS, k=WORDS_PER_PARAGRAPH) for _ in range(PARAGRAPHS))
        path.write_bytes(write([" ".join(words) + "." for words in draws]))


# A process starts with its parent's peak of memory, so the command is started by a Python that has imported nothing.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


def ask(folder, count, label):
    """Prints the times, and returns the peak of memory in MB."""
    command = ["-m", "daedra", "search-site", str(folder / "files"), QUESTION, "-t", "7200", "-f", "json-compact"]
    env = os.environ | {"DAEDRA_STORE_DIR": str(folder / "store"), "DAEDRA_STATE_DIR": "off"}
    started = time.monotonic()
    output = subprocess.check_output([sys.executable, "-c", MEASURE, sys.executable, *command], env=env, text=True)
    elapsed = time.monotonic() - started
    answer, usage = output.strip().split("\n")
    response = json.loads(answer)
    assert response["data"] and response["metadata"]["pages"] == count, response["metadata"]
    seconds, megabytes = map(float, usage.split())
    print(
        f"{count:,} documents, {label}: {seconds:.2f} s of CPU, {elapsed:.2f} s in all, {megabytes:.0f} MB", flush=True
    )
    return megabytes


def main():
    documents = int(sys.argv[1]) if len(sys.argv) > 1 else DOCUMENTS
    peaks = []
    for count in (documents, 10 * documents):
        with tempfile.TemporaryDirectory() as name:
            fill(Path(name, "files"), count)
            peaks.append([ask(Path(name), count, label) for label in ("first question", "second question")])
    first, second = (large / small for small, large in zip(*peaks, strict=True))
    print(f"Ten times the documents take {first:.2f} times the memory at first, and then {second:.2f} times")


if __name__ == "__main__":
    main()
