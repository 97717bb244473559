"""The blocks that a page is made of: paragraphs, code and tables."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...markdown import Run
from .content.comments import Comment
from .text.lines import Extent, TextLine, extent, most_common_size
from .text.list_markers import ListMarker

#: The lines of a paragraph or a cell, each as its runs, before their hyphens are mended.
RunLines = list[list[Run]]

#: The dots between a title and its page number in a table of contents. A long title leaves room for only a few.
DOT_LEADER = re.compile(r"(?:[.·] ?){5,}|…{3,}\.*|(?:\. ){2,4}(?=\d{1,4}$)")
CAPTION = re.compile(r"(?:fig(?:ure|\.)?|table|listing|diagram|chart|exhibit) ?\d", re.IGNORECASE)

_SENTENCE_END = re.compile(r"""[.!?:。！？：؟]["'”’)\]」』]*$""")
_MAX_SENTENCE_END_CHARS = 8
# The two parts of a broken paragraph have the same font size, within these ratios.
_MIN_SIZE_RATIO = 0.95
_MAX_SIZE_RATIO = 1.05
_MAX_BLOCKS_BACK = 10
_CURRENCY_SIGNS = frozenset("$€£¥₹")


@dataclass(slots=True)
class PdfParagraph:
    """A paragraph. With a `marker` it is a list item, and with a `heading_level` a heading."""

    lines: RunLines
    text: str
    size: float
    bold: bool = False
    #: In points, from the side of the column where lines start.
    indent: float = 0
    marker: ListMarker | None = None
    #: Its last line is full, so it may go on in the next column or page.
    may_continue: bool = False
    heading_level: int = 0
    #: It is an entry of a table of contents, and so no heading, whatever its type.
    in_contents: bool = False
    #: Its parts stand far apart on one line, as those of a running header or a legend do.
    is_scattered: bool = False
    #: It is set in another direction than the page's text, as a watermark or the label of an axis does.
    is_rotated: bool = False


@dataclass(slots=True)
class PdfCode:
    text: str


@dataclass(slots=True)
class PdfTable:
    #: Each row is a list of cells. A merged cell has the same lines, not copies of them, in each of its places.
    rows: list[list[RunLines]]
    #: The font size, and the width of the text in points.
    size: float
    width: float
    #: Its first row is bold, as a head usually is.
    starts_bold: bool
    #: Where the text of each column starts and ends, by the column's index. Merged cells do not count.
    extents: dict[int, Extent]
    head_rows: int = 1
    #: Its tags say which rows are the head. Only then are they merged, since a row of data would spoil every heading.
    has_tagged_head: bool = False
    #: If its cells are in doubt, its lines as plain text, which are written in their place.
    as_laid_out: str = ""

    @classmethod
    def of(cls, rows: list[list[RunLines]], lines: list[TextLine]) -> PdfTable:
        top = min(line.y for line in lines)
        left, right = extent(lines)
        starts_bold = all(line.bold for line in lines if line.y < top + line.size / 2)
        rows = _with_currency_signs_joined(rows)
        return cls(rows, most_common_size(lines), right - left, starts_bold, _column_extents(rows, lines))


def _with_currency_signs_joined(rows: list[list[RunLines]]) -> list[list[RunLines]]:
    """Accounts put the sign at the left of a cell and the amount at its right, which looks like two columns."""
    for column in reversed(range(len(rows[0]) - 1)):
        filled = [row for row in rows if row[column] and row[column] != row[column + 1]]
        if filled and all(cell_text(row[column]) in _CURRENCY_SIGNS and row[column + 1] for row in filled):
            for row in filled:
                row[column + 1] = row[column] + row[column + 1]
            rows = [row[:column] + row[column + 1 :] for row in rows]
    return rows


def _column_extents(rows: list[list[RunLines]], lines: list[TextLine]) -> dict[int, Extent]:
    lines_by_runs = {id(line.runs): line for line in lines}
    columns: defaultdict[int, list[TextLine]] = defaultdict(list)
    for row in rows:
        for column, cell in enumerate(row):
            if cell and sum(1 for other in row if other and other[0] is cell[0]) == 1:
                columns[column] += [lines_by_runs[id(runs)] for runs in cell]
    return {column: extent(each) for column, each in columns.items()}


class FoundTable(NamedTuple):
    table: PdfTable
    #: The lines of the page that it holds.
    lines: list[TextLine]


PdfBlock = PdfParagraph | PdfCode | PdfTable


class PageBlocks(NamedTuple):
    """The blocks of one page, in reading order."""

    number: int
    blocks: list[PdfBlock]
    #: The paragraphs that OCR read from the page's pictures.
    recognized: Sequence[str] = ()
    #: The page's number according to its header or footer.
    printed_number: int | None = None
    has_figure: bool = False
    comments: Sequence[Comment] = ()
    #: Running headers and footers stand apart from the blocks, so that a sentence or a table can go on past them.
    headers: Sequence[TextLine] = ()
    footers: Sequence[TextLine] = ()


def cell_text(cell: RunLines) -> str:
    return " ".join("".join(run.text for run in line) for line in cell)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-_MAX_SENTENCE_END_CHARS:]))


def continued_paragraph(earlier: list[PdfBlock], first: PdfParagraph) -> PdfParagraph | None:
    """The earlier paragraph, if any, that the first paragraph of a column or a page continues."""
    if first.marker or first.heading_level:
        return None
    for before in reversed(earlier[-_MAX_BLOCKS_BACK:]):
        if not isinstance(before, PdfParagraph) or before.heading_level:
            return None
        # Footnotes, in smaller type, may stand between the two parts.
        if before.size <= _MIN_SIZE_RATIO * first.size or before.is_rotated != first.is_rotated:
            continue
        same_style = before.size < _MAX_SIZE_RATIO * first.size and before.bold == first.bold
        is_unfinished = before.may_continue and not ends_sentence(before.text)
        looks_like_title = first.text[0].isupper() and len(first.lines) == 1 and not ends_sentence(first.text)
        return before if same_style and is_unfinished and not looks_like_title else None
    return None
