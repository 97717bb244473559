"""Telling tables that stand side by side from one table that has an empty column for the looks."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby

from .sheet import Area, Grid

# With more blocks of columns than this, the sheet is a layout such as a calendar.
_MAX_BLOCKS = 30
# Words, or a year.
_HEADING = re.compile(r"\W*[^\W\d]|(?:19|20)\d\d\b")


def split_tables(grid: Grid, merged: list[Area]) -> list[Grid]:
    """From top to bottom, and then from left to right. Rows that may belong together stay together."""
    tables = _from_left_to_right(grid, merged)
    if len(tables) > 1:
        return tables
    # A wide table or a title, above or below, may fill the empty column between the others.
    merged_by_row: defaultdict[int, list[Area]] = defaultdict(list)
    for area in merged:
        merged_by_row[area.top].append(area)
    tables = [{}]
    for section in _sections(grid):
        parts = _from_left_to_right(section, [area for row in section for area in merged_by_row.get(row, ())])
        if len(parts) > 1 and all(map(_has_head, parts)):
            tables += [*parts, {}]
        else:
            tables[-1] |= section
    return list(filter(None, tables)) or [grid]


def _sections(grid: Grid) -> Iterator[Grid]:
    """Runs of rows that leave the same column empty between filled ones, and the other rows between them."""
    section: Grid = {}
    columns: set[int] = set()
    # Rows of several cells that follow one another are never parted.
    for _, rows in groupby(enumerate(sorted(grid)), lambda each: (each[1] - each[0], len(grid[each[1]]) > 1)):
        band = {row: grid[row] for _, row in rows}
        own = set().union(*band.values())
        together = columns | own
        if max(together) - min(together) < len(together):
            yield section
            section, together = {}, own
        section |= band
        columns = together
    yield section


def _has_head(table: Grid) -> bool:
    """Some rows of a table with an empty column are no tables of their own."""
    head, *body = (cells.values() for _, cells in sorted(table.items()) if len(cells) > 1)
    is_named = all(_HEADING.match(text) for text in head)
    return is_named and not all(_HEADING.match(text) for cells in body for text in cells)


def _from_left_to_right(grid: Grid, merged: list[Area]) -> list[Grid]:
    starts = _first_columns(grid, merged)
    if not 1 < len(starts) <= _MAX_BLOCKS:
        return [grid]
    blocks: list[Grid] = [{} for _ in starts]
    for row in sorted(grid):
        for column, text in grid[row].items():
            blocks[bisect_right(starts, column) - 1].setdefault(row, {})[column] = text
    tables = [blocks[0]]
    for block in blocks[1:]:
        if _is_another_table(tables[-1], block):
            tables.append(block)
        else:
            for row, cells in block.items():
                tables[-1].setdefault(row, {}).update(cells)
    return tables


def _columns(grid: Grid) -> list[int]:
    return sorted(set().union(*grid.values()))


def _first_columns(grid: Grid, merged: list[Area]) -> list[int]:
    """The filled columns that follow an empty one, unless a merged cell below the title reaches across that."""
    columns = _columns(grid)
    areas = sorted(area for area in merged if len(grid.get(area.top, ())) > 1)
    reaches = [0, *accumulate((area.right for area in areas), max)]
    lefts = [area.left for area in areas]
    return [
        column
        for before, column in zip([-1, *columns], columns, strict=False)
        if column > before + 1 and reaches[bisect_right(lefts, before)] < column
    ]


def _is_another_table(left: Grid, right: Grid) -> bool:
    """A table of its own names its rows itself, and does not depend on the rows to its left."""
    left_rows, right_rows = ([row for row in sorted(grid) if len(grid[row]) > 1] for grid in (left, right))
    if len(left_rows) < 2 or len(right_rows) < 2:
        return False
    left_columns, right_columns = _columns(left), _columns(right)
    first_cells = [right[row].get(right_columns[0], "") for row in right_rows[1:]]
    has_labels = 2 * sum(text[:1].isalpha() for text in first_cells) > len(first_cells)
    # A row of totals may lack a label, so one such row is not enough.
    rows_of_its_own = sum(row not in left for row in right_rows[1:])
    if not has_labels:
        return rows_of_its_own > 1 and right_rows[-1] > max(left)
    has_same_head = list(left[left_rows[0]].values()) == list(right[right_rows[0]].values())
    is_far = right_columns[0] - left_columns[-1] > 2
    has_numbers = any(text[:1].isdigit() for row in right_rows[1:] for text in right[row].values())
    return left_rows != right_rows or has_same_head or is_far or has_numbers
