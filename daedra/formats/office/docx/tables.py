"""Word's tables, where a merged cell is continued by the cells that it covers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ....markdown import Cell
from ..ooxml.blocks import Block, Heading, Table, flatten
from ..ooxml.elements import child_value, local_name
from .wrappers import unwrapped


class _Position(NamedTuple):
    row: list[Cell]
    offset: int


def table_blocks(table: Element, read_cell: Callable[[Element], list[Block]]) -> list[Block]:
    rows: list[Any] = [
        row for row in unwrapped(table) if local_name(row) == "tr" and row.find("{*}trPr/{*}del") is None
    ]
    contents = [[(cell, read_cell(cell)) for cell in unwrapped(row) if _is_kept_cell(cell)] for row in rows]
    filled = [blocks for row in contents for _, blocks in row if blocks]
    if len(filled) <= 1 or (len(rows) == 1 and any(isinstance(b, Heading | Table) for each in filled for b in each)):
        # A box around some text, or the columns of a page: a Markdown table would flatten what it holds.
        return [block for blocks in filled for block in blocks]
    grid: list[list[Cell]] = []
    above: dict[int, _Position] = {}
    for row, content in zip(rows, contents, strict=True):
        cells, above = _row(row.grid_before, content, above)
        grid.append(cells)
    return [Table(grid)]


def _is_kept_cell(element: Element) -> bool:
    return local_name(element) == "tc" and element.find("{*}tcPr/{*}cellDel") is None


def _row(
    skipped: int, content: list[tuple[Any, list[Block]]], above: dict[int, _Position]
) -> tuple[list[Cell], dict[int, _Position]]:
    """The cells that start in a row and, by column, where each cell that reaches this row is kept."""
    cells = [Cell("", skipped)] if skipped > 0 else []
    positions: dict[int, _Position] = {}
    column = max(skipped, 0)
    for element, blocks in content:
        text, width = flatten(blocks), max(element.grid_span, 1)
        if not text and column in above and element.vMerge == "continue":
            start = positions[column] = above[column]
            merged = start.row[start.offset]
            start.row[start.offset] = merged._replace(rowspan=merged.rowspan + 1)
        elif not text and cells and child_value(element.tcPr, "hMerge") in ("", "continue"):
            cells[-1] = cells[-1]._replace(colspan=cells[-1].colspan + width)
        else:
            positions[column] = _Position(cells, len(cells))
            cells.append(Cell(text, width))
        column += width
    return cells, positions
