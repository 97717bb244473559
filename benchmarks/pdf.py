"""PDF beside markitdown: time, peak memory and word recall, and 500 pages against 50.

    python -m benchmarks.pdf [--peer-python PYTHON] [FILE...]

Without files, reports are generated, whose text is known. For a given file, recall is against what pdftotext reads,
which includes the running headers that daedra drops on purpose.
"""

import random
import shutil
import subprocess
import tempfile
import textwrap
import unicodedata
from pathlib import Path

from benchmarks.conversion import argument_parser, compare, report_growth
from tests.support.pdf import lines, pdf, text

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]


def report(path, page_count):
    """Pages with a header, a footer, a heading and paragraphs; every other one has two columns."""
    chance = random.Random(page_count)
    vocabulary = ["".join(chance.choices(SYLLABLES, k=chance.randint(1, 4))) for _ in range(3000)]
    shown, pages = [], []

    def words(count):
        shown.append(" ".join(chance.choices(vocabulary, k=count)).capitalize())
        return shown[-1]

    for number in range(1, page_count + 1):
        page = text("Generated report", y=40, size=8) + text(words(4), y=90, size=16, font="Bold")
        for x, width in [(72, 95)] if number % 2 else [(72, 44), (320, 44)]:
            y = 120
            while y < 620:
                paragraph = textwrap.wrap(words(chance.randint(30, 60)) + ".", width)
                page += lines(paragraph, x, y)
                y += 12 * len(paragraph) + 8
        pages.append(page + text(str(number), 300, 765, size=8))
    path.write_bytes(pdf(*pages))
    return path, " ".join(shown)


def reference_text(path):
    if not shutil.which("pdftotext"):
        return None
    done = subprocess.run(["pdftotext", path.resolve(), "-"], capture_output=True, check=True)
    return unicodedata.normalize("NFKC", done.stdout.decode("utf-8", "replace"))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    arguments = parser.parse_args()
    for path in arguments.files:
        compare(path, reference_text(path), arguments.peer_python)
    if not arguments.files:
        with tempfile.TemporaryDirectory() as name:
            tenth, expected = report(Path(name, "50-pages.pdf"), 50)
            compare(tenth, expected, arguments.peer_python)
            report_growth(tenth, *report(Path(name, "500-pages.pdf"), 500))


if __name__ == "__main__":
    main()
