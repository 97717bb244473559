"""A sheet's cells as title lines and a table, without its empty rows and columns."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator

from .... import markdown
from ..ooxml.blocks import Block, list_item
from .sheet import Area, Grid, Sheet, cell_name
from .side_by_side import split_tables

_INDENT_MARK = "· "
_AMOUNT = re.compile(r"[\d\W]*")
_MAX_TITLE_ROWS = 10
# Keeps the table of a sparse sheet small. Past this, the cells of the emptiest columns are listed below the table.
_MAX_POSITIONS_PER_FILLED_CELL = 50


def lay_out(sheet: Sheet) -> list[Block]:
    _mark_indents(sheet)
    if continues_table(sheet):
        table = _table(sheet.grid, sheet.merged, sorted(sheet.grid), list(sheet.table_columns))
        return [Block(table.to_markdown_rows(), "markdown")]
    grids = [sheet.grid] if sheet.earlier.last_filled_row else split_tables(sheet.grid, sheet.merged)
    blocks = [block for grid in grids for block in _titles_and_table(sheet, grid)]
    if len(grids) > 1:
        sheet.table_columns = ()
        sheet.part.output.note(
            f"In the sheet {sheet.name}, tables that stand side by side are given one after another."
        )
    return blocks


def _mark_indents(sheet: Sheet) -> None:
    """Where the labels of a column differ in their indents, those say which total each is a part of."""
    indents_by_column: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for (row, column), indent in sheet.indents.items():
        if not _AMOUNT.fullmatch(sheet.grid[row][column]):
            indents_by_column[column][row] = indent
    if not indents_by_column:
        return
    filled = Counter(column for cells in sheet.grid.values() for column in cells)
    for column, indents in indents_by_column.items():
        # One cell without an indent is the column's heading.
        has_outer_labels = filled[column] > len(indents) + 1
        steps = sorted({*indents.values(), *([0] if has_outer_labels else [])})
        if len(steps) > 1:
            for row, indent in indents.items():
                level = min(bisect_left(steps, indent), markdown.MAX_DEPTH)
                sheet.grid[row][column] = _INDENT_MARK * level + sheet.grid[row][column]
            sheet.part.output.note(f"Each {_INDENT_MARK}before a cell's text is one level of indent.")


def _titles_and_table(sheet: Sheet, grid: Grid) -> list[Block]:
    rows = sorted(grid)
    titles = 0 if sheet.earlier.last_filled_row else _count_title_rows(grid, rows, sheet.merged)
    blocks = [Block(_line(grid[row])) for row in rows[:titles]]
    rows = rows[titles:]
    if rows:
        counts = Counter(column for row in rows for column in grid[row])
        columns = sorted(dict(counts.most_common(_MAX_POSITIONS_PER_FILLED_CELL * counts.total() // len(rows))))
        table = markdown.with_evident_head(_table(grid, sheet.merged, rows, columns))
        blocks.append(Block(table.to_markdown(), "markdown"))
        sheet.table_columns = tuple(columns)
        if len(columns) < len(counts):
            sheet.table_columns = ()
            blocks += [Block("Cells outside the table:"), *_cells_outside_table(grid, rows, set(columns))]
    return blocks


def continues_table(sheet: Sheet) -> bool:
    """Whether the rows fit in the table that an earlier run ended with."""
    columns = set(sheet.earlier.table_columns)
    return bool(sheet.grid) and all(columns.issuperset(cells) for cells in sheet.grid.values())


def _line(cells: dict[int, str]) -> str:
    return " — ".join(cells[column] for column in sorted(cells))


def _count_title_rows(grid: Grid, rows: list[int], merged: list[Area]) -> int:
    """Rows above the header: single cells, or narrower rows that an empty one sets apart from it."""
    top = [grid[row] for row in rows[: _MAX_TITLE_ROWS + 2]]
    widest = max(map(len, top), default=0)
    merged_across = {(area.top, area.left) for area in merged if area.right > area.left and area.top == area.bottom}
    count = 0
    for index in range(1, min(len(top), _MAX_TITLE_ROWS + 1)):
        above, column = top[index - 1], min(top[index - 1])
        if len(above) > max(1, widest // 2) or len(above) == widest:
            break
        # A single cell further right than the next row starts is a column's header, unless it is merged across.
        is_title = len(above) == 1 and (column <= min(top[index]) or (rows[index - 1], column) in merged_across)
        is_before_gap = rows[index] > rows[index - 1] + 1
        if (is_title and count == index - 1) or is_before_gap:
            count = index
    # If no wider row follows, the single cells are a column of the table.
    return count if top and len(top[count]) > 1 else 0


def _table(grid: Grid, merged: list[Area], rows: list[int], columns: list[int]) -> markdown.Table:
    spans = []
    for area in merged:
        down = markdown.indexes_within(rows, range(area.top, area.bottom + 1))
        across = markdown.indexes_within(columns, range(area.left, area.right + 1))
        starts_in_table = down and across and (rows[down.start], columns[across.start]) == (area.top, area.left)
        if not starts_in_table or area.left not in grid[area.top]:
            continue
        # In a sheet, a section's title is often merged across only some of the columns.
        is_section_title = len(grid[area.top]) == 1 and len(down) == 1
        if not is_section_title:
            spans.append(markdown.CellSpan(down, across))
    return markdown.Table([[grid[row].get(column, "") for column in columns] for row in rows], spans)


def _cells_outside_table(grid: Grid, rows: list[int], columns: set[int]) -> Iterator[Block]:
    for row in rows:
        for column, text in sorted(grid[row].items()):
            if column not in columns:
                yield list_item(f"{cell_name(row, column)}: {text}")
