"""Word's tables, where a merged cell is continued by the cells that it covers."""

from __future__ import annotations

from collections.abc import Callable
from xml.etree.ElementTree import Element

from ....markdown import Cell
from ..ooxml.blocks import Block, Heading, Table, flatten
from ..ooxml.parts import child_value, integer
from .wrappers import unwrapped

_Place = tuple[list[Cell], int]


def table_blocks(table: Element, read_cell: Callable[[Element], list[Block]]) -> list[Block]:
    rows = [row for row in unwrapped(table) if row.tag == "tr" and row.find("trPr/del") is None]
    contents = [[(cell, read_cell(cell)) for cell in unwrapped(row) if _is_kept_cell(cell)] for row in rows]
    filled = [blocks for row in contents for _, blocks in row if blocks]
    if len(filled) <= 1 or (len(rows) == 1 and any(isinstance(b, Heading | Table) for each in filled for b in each)):
        # A box around some text, or the columns of a page: its headings, lists and tables are worth more than the grid.
        return [block for blocks in filled for block in blocks]
    grid: list[list[Cell]] = []
    above: dict[int, _Place] = {}
    for row, content in zip(rows, contents, strict=True):
        cells, above = _row(integer(child_value(row.find("trPr"), "gridBefore")), content, above)
        grid.append(cells)
    return [Table(grid)]


def _is_kept_cell(element: Element) -> bool:
    return element.tag == "tc" and all(each.find("cellDel") is None for each in element.findall("tcPr"))


def _continues(properties: Element | None, tag: str) -> bool:
    merge = None if properties is None else properties.find(tag)
    return merge is not None and merge.get("val") != "restart"


def _row(
    skipped: int, content: list[tuple[Element, list[Block]]], above: dict[int, _Place]
) -> tuple[list[Cell], dict[int, _Place]]:
    """The cells that start in a row and, by column, where each cell that reaches this row is kept."""
    cells = [Cell("", skipped)] if skipped > 0 else []
    places: dict[int, _Place] = {}
    column = max(skipped, 0)
    for element, blocks in content:
        properties = element.find("tcPr")
        text, width = flatten(blocks), max(integer(child_value(properties, "gridSpan")), 1)
        if not text and column in above and _continues(properties, "vMerge"):
            origin, at = places[column] = above[column]
            origin[at] = origin[at]._replace(rowspan=origin[at].rowspan + 1)
        elif not text and cells and _continues(properties, "hMerge"):
            cells[-1] = cells[-1]._replace(colspan=cells[-1].colspan + width)
        else:
            places[column] = cells, len(cells)
            cells.append(Cell(text, width))
        column += width
    return cells, places
