"""Splitting table cells that are so close that they were taken for one line."""

from __future__ import annotations

from itertools import pairwise

from .lines import TextLine
from .list_markers import is_marker

_MIN_GAP = 0.3
# How many rows above and below are compared, and how far away they may be.
_NEARBY_ROWS = 3
_MAX_DISTANCE = 9
_MAX_CELLS = 60
# In points.
_ALIGNMENT_TOLERANCE = 0.4


def split_tight_cells(rows: list[list[TextLine]]) -> list[list[TextLine]]:
    """A narrow gap separates cells if a nearby row has a cell that starts exactly where the gap ends."""
    rows = list(rows)
    # A row that was split is evidence for the next, so the rows are passed downwards and then upwards.
    for index in (*range(len(rows)), *reversed(range(len(rows)))):
        row = rows[index]
        starts = [
            line.left
            for other in rows[max(0, index - _NEARBY_ROWS) : index + _NEARBY_ROWS + 1]
            if other is not row and abs(other[0].y - row[0].y) < _MAX_DISTANCE * row[0].size
            for before, line in pairwise(other[:_MAX_CELLS])
            if not is_marker(before.text) and not line.monospaced
        ]
        if starts:
            rows[index] = [part for line in row for part in _split_line(line, starts)]
    return rows


def _split_line(line: TextLine, starts: list[float]) -> list[TextLine]:
    inner = [start for start in starts if line.left + line.size < start < line.right]
    if not inner or len(line.fragments) == 1:
        return [line]
    visible = [(index, fragment) for index, fragment in enumerate(line.fragments) if fragment.text.strip()]
    cuts = [
        index
        for (_, before), (index, fragment) in pairwise(visible)
        if fragment.left - before.right > _MIN_GAP * line.size
        and any(abs(fragment.left - start) < _ALIGNMENT_TOLERANCE for start in inner)
    ]
    if not cuts:
        return [line]
    return [TextLine(line.fragments[start:end], line.draw_order) for start, end in pairwise([0, *cuts, None])]
