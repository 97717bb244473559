"""A sheet's cells as title lines and a table, without its empty rows and columns."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator

from .... import markdown
from ..ooxml.blocks import Block, Paragraph, list_item
from ..ooxml.output import MAX_CHARACTERS
from .grid import Area, Grid, cell_name
from .sheet import Sheet

_MAX_TITLE_ROWS = 10
# A table may have this many places for each filled cell. Cells in the emptiest columns beyond that are listed instead.
_PLACES_PER_CELL = 50
_MAX_REPEATED_LENGTH = 120


def lay_out(sheet: Sheet) -> list[Block]:
    grid, rows = sheet.grid, sheet.grid.row_numbers()
    titles = _count_title_rows(grid, rows, sheet.merged)
    blocks: list[Block] = [Paragraph(_line(grid.cells(row))) for row in rows[:titles]]
    if rows := rows[titles:]:
        counts = grid.column_counts(rows)
        columns = _table_columns(counts, len(rows))
        _repeat_merged(grid, rows, columns, sheet.merged)
        blocks.append(markdown.table(_table_rows(grid, rows, columns)))
        if len(columns) < len(counts):
            blocks += [Paragraph("Cells outside the table:"), *_strays(grid, rows, set(columns))]
    return blocks


def _line(cells: dict[int, str]) -> str:
    return " — ".join(cells[column] for column in sorted(cells))


def _count_title_rows(grid: Grid, rows: list[int], merged: list[Area]) -> int:
    """Rows above the header: lone cells, or narrower rows that an empty one sets apart from it."""
    top = [grid.cells(row) for row in rows[: _MAX_TITLE_ROWS + 2]]
    widest = max(map(len, top), default=0)
    banners = {(area.top, area.left) for area in merged if area.right > area.left and area.top == area.bottom}
    count = 0
    for at in range(1, min(len(top), _MAX_TITLE_ROWS + 1)):
        above, column = top[at - 1], min(top[at - 1])
        if len(above) > max(1, widest // 2) or len(above) == widest:
            break
        # A lone cell further right heads a column, beside an empty corner.
        is_lone = len(above) == 1 and (column <= min(top[at]) or (rows[at - 1], column) in banners)
        if (is_lone and count == at - 1) or rows[at] > rows[at - 1] + 1:
            count = at
    # Lone cells that go on and on are a column of the table.
    return count if top and len(top[count]) > 1 else 0


def _table_columns(counts: Counter[int], height: int) -> list[int]:
    return sorted(column for column, _ in counts.most_common(_PLACES_PER_CELL * counts.total() // height))


def _repeat_merged(grid: Grid, rows: list[int], columns: list[int], merged: list[Area]) -> None:
    """Short text is repeated in each place that it covers, so that a row can be read alone."""
    # Only areas that overlap, which Excel forbids, could cover more than the table.
    places_left, characters_left = len(rows) * len(columns), MAX_CHARACTERS
    for area in merged:
        first, last = bisect_left(rows, area.top), bisect_right(rows, area.bottom)
        left, right = bisect_left(columns, area.left), bisect_right(columns, area.right)
        if first >= last or left >= right or rows[first] != area.top:
            continue
        cells = grid.editable(area.top)
        text = cells.get(area.left, "")
        is_banner = len(cells) == 1 and last - first == 1
        if not text or len(text) > _MAX_REPEATED_LENGTH or is_banner:
            continue
        places = (last - first) * (right - left)
        places_left -= places
        characters_left -= places * len(text)
        if min(places_left, characters_left) < 0:
            return
        for row in rows[first:last]:
            grid.editable(row).update(dict.fromkeys(columns[left:right], text))


def _table_rows(grid: Grid, rows: list[int], columns: list[int]) -> Iterator[list[str]]:
    for cells in map(grid.cells, rows):
        texts = [cells.get(column, "") for column in columns]
        if any(texts):
            yield texts


def _strays(grid: Grid, rows: list[int], columns: set[int]) -> Iterator[Block]:
    for row in rows:
        for column, text in sorted(grid.cells(row).items()):
            if column not in columns:
                yield list_item(f"{cell_name(row, column)}: {text}", 0, "")
