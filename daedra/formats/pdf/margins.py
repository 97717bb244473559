"""Running headers, footers and page numbers: rows at a page's edge that its neighbours repeat."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

from .lines import Row, usual_size
from .sheets import Sheet

# Enough to see a header that only odd pages have, and near enough for one that changes with the chapter.
_REACH = 4
_MAX_ROWS = 3
_MAX_CHARS = 300
_MARGIN = 0.2
_NUMBER = re.compile(r"\d{1,9}")
_ROMAN = re.compile(r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})")
_PAGE_LABEL = re.compile(r"\W*(?:page|p\.)?\s*(\d{1,9})(?:\s*(?:of|/)\s*\d+)?\W*", re.IGNORECASE)


class _Edge(NamedTuple):
    """A row that may belong to the margin."""

    row: Row
    #: Distance from the top of the page, or negative from its bottom.
    place: float
    wording: str
    numbers: list[int]
    #: The number at either end of the row, if it stands apart.
    label: int | None


class _Framed(NamedTuple):
    sheet: Sheet
    edges: list[_Edge]
    has_body: bool
    size: float


def without_margins(sheets: Iterable[Sheet]) -> Iterator[Sheet]:
    """Only a few pages are held at a time."""
    window: deque[_Framed | None] = deque([None] * _REACH, maxlen=2 * _REACH + 1)
    for framed in chain(map(_frame, sheets), [None] * _REACH):
        window.append(framed)
        if len(window) == window.maxlen and (middle := window[_REACH]):
            neighbours = [other for other in window if other and other is not middle and other.has_body]
            dropped = {id(edge.row) for edge in middle.edges if _is_running(edge, middle, neighbours)}
            yield replace(middle.sheet, rows=[row for row in middle.sheet.rows if id(row) not in dropped])


def _frame(sheet: Sheet) -> _Framed:
    size = usual_size(chain.from_iterable(sheet.rows))
    margin = _MARGIN * (sheet.bottom - sheet.top)
    edges = []
    for rows, border in ((sheet.rows, sheet.top), (sheet.rows[::-1], sheet.bottom)):
        for row in _set_apart(rows, size):
            place = row[0].y - border
            text = " ".join(line.text for line in row)
            # Larger type is a heading, even if the next slide has the same.
            if abs(place) < margin and len(text) < _MAX_CHARS and max(line.size for line in row) < 1.25 * size:
                numbers = list(map(int, _NUMBER.findall(text)))
                edges.append(_Edge(row, place, _NUMBER.sub("0", text), numbers, _label(row)))
    return _Framed(sheet, edges, len(edges) < len(sheet.rows), size)


def _label(row: Row) -> int | None:
    # A footnote starts with a number too, but in smaller type or before a sentence.
    is_note = len(row) > 1 and (row[0].size < 0.9 * row[1].size or row[-1].text.endswith("."))
    matches = (_PAGE_LABEL.fullmatch(line.text) for line in (row[0], row[-1]))
    return None if is_note else next((int(match[1]) for match in matches if match), None)


def _set_apart(rows: list[Row], size: float) -> list[Row]:
    """The first few rows, up to the last wide gap among them."""
    gaps = [abs(inner[0].y - outer[0].y) for outer, inner in pairwise(rows)]
    # Wider than usual too, or a table's repeated head would go with the headers.
    wide = max(1.7 * size, 1.2 * median(gaps) if len(gaps) > 2 * _MAX_ROWS else 0)
    ends = [index for index, gap in enumerate(gaps[:_MAX_ROWS], 1) if gap > wide]
    return rows[: max(ends, default=0)] if gaps else rows


def _is_running(edge: _Edge, page: _Framed, neighbours: list[_Framed]) -> bool:
    if len(edge.row) == 1 and (page.has_body or neighbours):
        outermost = edge.row is page.sheet.rows[0] or edge.row is page.sheet.rows[-1]
        if outermost and (edge.label == page.sheet.number or _ROMAN.fullmatch(edge.wording)):
            return True
    repeats = sum(
        any(_same(edge, other, neighbour.sheet.number - page.sheet.number) for other in neighbour.edges)
        for neighbour in neighbours
    )
    likely = len(neighbours) <= 2 or edge.label is not None or (edge.place > 0 and edge.row[0].size < 0.95 * page.size)
    return repeats >= (1 if likely else 2)


def _same(edge: _Edge, other: _Edge, distance: int) -> bool:
    """Numbers must stay as they are or count the pages. Beside a page number, the wording may change."""
    if abs(edge.place - other.place) > 3:
        return False
    if edge.label is not None and other.label is not None and other.label - edge.label == distance:
        return True
    pairs = zip(edge.numbers, other.numbers, strict=True)
    return edge.wording == other.wording and all(theirs - ours in (0, distance) for ours, theirs in pairs)
