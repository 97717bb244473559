"""The numbers that are printed on a PDF's pages, where they differ from the pages' places in the file.

pypdf's `page_labels` labels every page of the file, and spells out a Roman numeral of any size.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import replace

from ....models.positions import Positions
from ....runtime.deadline import Deadline
from ....text.numerals import numeral
from ....text.printable import short_line
from .objects import Dictionary, dictionary, number, text, tree_entries
from .reader import PdfFile

_STYLES = {"/D": "decimal", "/R": "upperRoman", "/r": "lowerRoman", "/A": "upperLetter", "/a": "lowerLetter"}
_MAX_LABEL_CHARS = 30


def read_label_ranges(file: PdfFile, deadline: Deadline) -> dict[int, Dictionary]:
    """For the index of each page at which the numbering changes, how it goes on from there."""
    entries = tree_entries(dictionary(file.catalog, "/PageLabels"), "/Nums", deadline)
    return file.unless_damaged(lambda: {start: rule for start, rule in entries if isinstance(start, int)}) or {}


def with_printed_numbers(
    positions: Positions, file: PdfFile, ranges: Mapping[int, Dictionary], in_margins: Mapping[int, int | None]
) -> Positions:
    """The file's own labels count first. Many files have none, or only 1, 2, 3; then a header or a footer tells."""
    starts = sorted(ranges)

    def label(page_number: int) -> str:
        count = bisect_right(starts, page_number - 1)
        if not count:
            return ""
        rule, offset = ranges[starts[count - 1]], page_number - 1 - starts[count - 1]
        written = numeral(int(number(rule, "/St", 1)) + offset, _STYLES.get(text(rule, "/S"), "none"))
        return short_line(text(rule, "/P") + written, _MAX_LABEL_CHARS)

    def printed(page_number: int) -> str:
        names = (file.unless_damaged(lambda: label(page_number)), in_margins.get(page_number))
        return next((str(name) for name in names if name and str(name) != str(page_number)), "")

    return replace(positions, pages=tuple(page._replace(printed=printed(page.number)) for page in positions.pages))
