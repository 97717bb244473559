"""Simple tables: rows whose cells leave the same channels of white space between them."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from .lines import Line, Row
from .lists import is_marker
from .scripts import is_right_to_left

# A long title leaves room for only a few dots before its page number.
LEADER = re.compile(r"(?:[.·] ?){5,}|(?:\. ){2,4}(?=\d{1,4}$)")
_MAX_COLUMNS = 40
_MAX_WRAPPED_LINES = 12

_Span = tuple[float, float]


class Table(NamedTuple):
    #: Rows of cells, each with its lines.
    cells: list[list[list[Line]]]


class _Placed(NamedTuple):
    line: Line
    #: Counted in the direction of reading.
    column: int
    #: No other cell has text on this baseline.
    alone: bool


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
        # A lone line in the first column is part of the table if it was drawn with it, or more of it follows.
        wrapped = row[0].left > columns[0][1] or row[0].order < rows[end - 1][-1].order
        if len(row) > 1 or (wrapped and gap < 1.6 * size):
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
    channel = min(after[0] - before[1] for before, after in pairwise(columns))
    return channel > 1.1 * rows[0][0].size


def _table(rows: list[Row], columns: list[_Span]) -> Table:
    rows, columns = _split_tight_cells(rows, columns)
    starts = [left for left, _ in columns]
    mirrored = is_right_to_left("".join(line.text for line in chain.from_iterable(rows)))

    def place(line: Line, row: Row) -> _Placed:
        column = max(0, bisect_right(starts, line.left) - 1)
        return _Placed(line, len(columns) - 1 - column if mirrored else column, len(row) == 1)

    by_baseline = [[place(line, row) for line in row] for row in rows]
    groups = _as_drawn(by_baseline) or by_baseline
    gaps = [_top(below) - max(each.line.y for each in above) for above, below in pairwise(groups)]
    loosest = max(gaps, default=0)
    cells: list[list[list[Line]]] = []
    for group, gap in zip(groups, [math.inf, *gaps], strict=True):
        # Any two of these make a line the rest of the row above.
        signs = all(each.column for each in group) + (len(group) == 1) + (gap < 0.85 * loosest)
        if gap > 1.5 * group[0].line.size or signs < 2:
            cells.append([[] for _ in columns])
        for line, column, _ in group:
            cells[-1][column].append(line)
    return Table(cells)


def _top(group: list[_Placed]) -> float:
    return min(each.line.y for each in group)


def _as_drawn(by_baseline: list[list[_Placed]]) -> list[list[_Placed]]:
    """Most writers draw cell after cell, which tells wrapped lines from rows. Empty if this one did not."""
    first, *rest = sorted(chain.from_iterable(by_baseline), key=lambda each: each.line.order)
    groups, bottom = [[first]], first.line.y
    for last, each in pairwise([first, *rest]):
        drop = (each.line.y - bottom) / each.line.size
        if each.column == last.column:
            starts_row = drop > 1.5 or (drop > 0.5 and not each.column and last.alone and not each.alone)
        else:
            starts_row = each.column < last.column or drop > 0.9
        if starts_row:
            if drop < 0.3:
                return []
            groups.append([])
        elif len(groups) > 1 and each.line.y <= groups[-2][0].line.y:
            return []
        groups[-1].append(each)
        bottom = max(bottom, each.line.y)
    return groups if len(groups) > 1 else []


def _split_tight_cells(rows: list[Row], columns: list[_Span]) -> tuple[list[Row], list[_Span]]:
    """A column set flush right may nearly touch the next. The gap is then narrow, but at one place in many rows."""
    gaps = Counter(place for line in chain.from_iterable(rows) for _, place in _inner_gaps(line))
    places = {place for place, count in gaps.items() if count > max(1, sum(len(row) > 1 for row in rows) / 2)}
    if not places:
        return rows, columns
    split: list[Row] = []
    narrower: list[_Span] = []
    for row in rows:
        split.append([])
        for line in row:
            cuts = [0, *(index for index, place in _inner_gaps(line) if place in places), len(line.pieces)]
            split[-1] += [Line(line.pieces[start:end], line.order) for start, end in pairwise(cuts)]
        if not (narrower := _widen(narrower, split[-1])):
            return rows, columns
    return split, narrower


def _inner_gaps(line: Line) -> Iterator[tuple[int, int]]:
    """The pieces that follow a gap, with where they start."""
    for index, (before, piece) in enumerate(pairwise(line.pieces), 1):
        inked = before.text.strip() and piece.text.strip() and not is_marker(before.text)
        if inked and piece.left - before.right > 0.4 * line.size:
            yield index, round(piece.left)
