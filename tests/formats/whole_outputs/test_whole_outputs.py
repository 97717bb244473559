"""Each input's whole output is compared with its file in `expected/`, so that no change to a converter goes unseen.

To add an input, put it in `inputs/`, or build it in `binary_inputs.py`. After that, or after a change that is meant,
run `python -m tests.formats.whole_outputs.test_whole_outputs` to rewrite the files, and read their diff.
"""

from pathlib import Path

import pytest

from daedra.formats.registry import FORMATS
from tests.formats.whole_outputs.binary_inputs import BUILDERS
from tests.support.extracting import read

INPUTS = Path(__file__).with_name("inputs")
EXPECTED = Path(__file__).with_name("expected")
NAMES = sorted([*BUILDERS, *(path.name for path in INPUTS.glob("[!.]*"))])
FIELDS = ("format", "title", "author", "published", "language", "partial", "notes")
# The tests have no builder for these files, and what is read from an image depends on the version of tesseract.
FORMATS_WITHOUT_INPUT = {"doc", "xls", "xlsb", "ppt", "odp", "image"}


def output_of(name):
    """The page's fields that are set, as front matter, and then its content."""
    body = BUILDERS[name]() if name in BUILDERS else (INPUTS / name).read_bytes()
    page = read(body, url=f"https://example.org/files/{name}").to_dict()
    fields = "".join(f"{field}: {page[field]}\n" for field in FIELDS if page.get(field))
    return f"---\n{fields}---\n{page['content']}\n"


def expected_file(name):
    return EXPECTED / f"{name}.md"


@pytest.mark.parametrize("name", NAMES)
def test_the_whole_output(name):
    assert output_of(name) == expected_file(name).read_text("utf-8")


def test_every_format_has_an_expected_output():
    format_lines = (expected_file(name).read_text("utf-8").splitlines()[1] for name in NAMES)
    assert {line.removeprefix("format: ") for line in format_lines} == FORMATS.keys() - FORMATS_WITHOUT_INPUT


if __name__ == "__main__":
    for name in NAMES:
        expected_file(name).write_text(output_of(name), "utf-8", newline="\n")
