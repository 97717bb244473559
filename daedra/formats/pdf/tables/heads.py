"""Headings over several columns, in a table that has no vertical rules to show how far they reach."""

from __future__ import annotations

from bisect import bisect_right
from copy import copy
from itertools import chain, combinations

from ..text.lines import Extent, TextLine, extent
from ..text.rows import TextRow, group_rows

_MAX_UPPER_ROWS = 2
# How far a heading's centre may be from that of its columns.
_MAX_OFFSET = 0.6


def widen_spanning_heads(lines: list[TextLine], boundaries: list[float]) -> list[TextLine]:
    """Make each heading that is centred over several columns as wide as they are, however short its text is."""
    rows = group_rows(lines)
    widened: dict[TextLine, TextLine] = {}
    for index, row in enumerate(rows[: min(_MAX_UPPER_ROWS, len(rows) - 2)]):
        if len(row) > len(boundaries):
            break
        extents = _column_extents(rows[index + 1 :], boundaries)
        for line in row:
            span = _span_of(line, row, extents)
            if span:
                widened[line] = copy(line)
                widened[line].left, widened[line].right = span
    return [widened.get(line, line) for line in lines]


def _column_extents(rows: list[TextRow], boundaries: list[float]) -> list[Extent]:
    """Where the text of each column starts and ends."""
    columns: dict[int, list[TextLine]] = {}
    for line in chain.from_iterable(rows):
        column = bisect_right(boundaries, line.left)
        if column == bisect_right(boundaries, line.right):
            columns.setdefault(column, []).append(line)
    return sorted(map(extent, columns.values()))


def _span_of(line: TextLine, row: TextRow, extents: list[Extent]) -> Extent | None:
    """The widest range of columns that has the line at its centre, and no other heading of the row above it."""
    centre = line.centre
    if any(map(line.is_aligned_in, extents)):
        return None
    others = [other.centre for other in row if other is not line]
    spans = [
        (left, right)
        for (left, _), (_, right) in combinations(extents, 2)
        if abs((left + right) / 2 - centre) < _MAX_OFFSET * line.size
        and not any(left - (centre - left) / 2 < other < right + (right - centre) / 2 for other in others)
    ]
    return max(spans, key=lambda span: span[1] - span[0], default=None)
