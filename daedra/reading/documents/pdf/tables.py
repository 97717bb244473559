"""Simple tables: rows whose cells leave the same channels of white space between them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from .lines import Line, Row
from .lists import is_marker
from .scripts import is_right_to_left

LEADER = re.compile(r"(?:[.·] ?){5,}")
_MAX_COLUMNS = 40
_MAX_WRAPPED_LINES = 12

_Span = tuple[float, float]


class Table(NamedTuple):
    #: Rows of cells, each with its lines.
    cells: list[list[list[Line]]]


def split_tables(rows: list[Row]) -> Iterator[Table | list[Row]]:
    """The tables, and the stretches of other rows between them."""
    start = done = 0
    while start < len(rows):
        end, columns = _extent(rows, start)
        if _is_table(rows[start:end], columns):
            if done < start:
                yield rows[done:start]
            yield _table(rows[start:end], columns)
            start = done = end
        else:
            # A short attempt may have failed for its first row alone.
            start = start + 1 if end - start < 10 else end
    if done < len(rows):
        yield rows[done:]


def _has_cells(row: Row) -> bool:
    if len(row) < 2 or len(row) > _MAX_COLUMNS or (len(row) == 2 and is_marker(row[0].text)):
        return False
    return not any(LEADER.search(line.text) for line in row)


def _extent(rows: list[Row], start: int) -> tuple[int, list[_Span]]:
    """The end of the rows that keep to the columns of the first, and those columns."""
    if not _has_cells(rows[start]):
        return start, []
    columns = [(line.left, line.right) for line in rows[start]]
    end, settled = start + 1, columns
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        size = above[0].size
        gap = row[0].y - above[0].y
        wider = _widen(columns, row)
        if not wider or gap > 3.5 * size or row[0].size > 1.2 * size or index - end > _MAX_WRAPPED_LINES:
            break
        if len(row) > 1 and not _has_cells(row):
            break
        columns = wider
        # A lone line in the first column is part of the table only if more of the table follows.
        if len(row) > 1 or (row[0].left > columns[0][1] and gap < 1.6 * size):
            end, settled = index + 1, columns
        elif gap > 2.2 * size or len(columns) > len(settled):
            break
    return end, settled


def _widen(columns: list[_Span], row: Row) -> list[_Span]:
    """The columns with room for one more row; none if that would close a channel."""
    merged: list[_Span] = []
    for left, right in sorted(columns + [(line.left, line.right) for line in row]):
        if merged and left < merged[-1][1] + 0.3 * row[0].size:
            merged[-1] = merged[-1][0], max(merged[-1][1], right)
        else:
            merged.append((left, right))
    starts = [left for left, _ in merged]
    kept = len({bisect_right(starts, left) for left, _ in columns}) == len(columns)
    return merged if kept and len(merged) <= _MAX_COLUMNS else []


def _is_table(rows: list[Row], columns: list[_Span]) -> bool:
    full = [row for row in rows if len(row) > 1]
    if len(full) < 2 or all(line.mono for line in chain.from_iterable(rows)):
        return False
    if len(full) > 2:
        return True
    # The wide spaces of two justified lines may meet by chance.
    channel = min(after[0] - before[1] for before, after in zip(columns, columns[1:], strict=False))
    return channel > 1.1 * rows[0][0].size


def _table(rows: list[Row], columns: list[_Span]) -> Table:
    starts = [left for left, _ in columns]
    pitches = [below[0].y - above[0].y for above, below in zip(rows, rows[1:], strict=False)]
    loosest = max(pitches)
    by_column = max(line.order for line in rows[0]) > rows[-1][0].order
    cells: list[list[list[Line]]] = []
    last_drawn = -1
    for row, pitch in zip(rows, [loosest, *pitches], strict=True):
        placed = [(max(0, bisect_right(starts, line.left) - 1), line) for line in row]
        # Cells are drawn whole, so a second line comes before the cells to its right.
        drawn_within = not by_column and row[0].order < last_drawn
        close = pitch < 1.5 * row[0].size
        partial = len(row) < len(columns) and (pitch < 0.85 * loosest or (len(row) == 1 and placed[0][0] > 0))
        if not (cells and (drawn_within or (close and partial))):
            cells.append([[] for _ in columns])
        for column, line in placed:
            cells[-1][column].append(line)
        last_drawn = max(last_drawn, *(line.order for line in row))
    if is_right_to_left("".join(line.text for line in chain.from_iterable(rows))):
        cells = [row_cells[::-1] for row_cells in cells]
    return Table(cells)
