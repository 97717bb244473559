"""Word's tables, where a merged cell is continued by the cells that it covers.

python-docx's `row.cells` is not used: it takes quadratic time on a tall merged cell, and fails on one that has no
start.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any
from xml.etree.ElementTree import Element

from ....markdown import Cell, Table
from ..ooxml.blocks import Block, flatten
from ..ooxml.elements import child_value, flag, local_name, unwrapped
from .package import word_element


@dataclass
class _MergedCell:
    text: str
    width: int
    height: int = 1


def table_blocks(table: Element, read_cell: Callable[[Element], list[Block]]) -> list[Block]:
    rows = _children(table, "tr", "{*}trPr/{*}del")
    contents = [[(cell, read_cell(cell)) for cell in _children(row, "tc", "{*}tcPr/{*}cellDel")] for row in rows]
    filled = [blocks for row in contents for _, blocks in row if blocks]
    has_structure = any(block.kind in ("heading", "table") for blocks in filled for block in blocks)
    if len(filled) <= 1 or (len(rows) == 1 and has_structure):
        # A box around some text, or the columns of a page: a Markdown table would flatten what it holds.
        return [block for blocks in filled for block in blocks]
    grid: list[list[_MergedCell]] = []
    above: dict[int, _MergedCell] = {}
    for row, content in zip(rows, contents, strict=True):
        column = max(row.grid_before, 0)
        starting = [_MergedCell("", column)] if column else []
        by_column = {}
        for element, blocks in content:
            text, width = flatten(blocks), max(element.grid_span, 1)
            if not text and column in above and element.vMerge == "continue":
                by_column[column] = above[column]
                above[column].height += 1
            elif not text and starting and child_value(element.tcPr, "hMerge") in ("", "continue"):
                starting[-1].width += width
            else:
                by_column[column] = _MergedCell(text, width)
                starting.append(by_column[column])
            column += width
        grid.append(starting)
        above = by_column
    cells = [[Cell(cell.text, cell.width, cell.height) for cell in row] for row in grid]
    # Word repeats the marked rows on each page, but only those at the top of the table.
    marked = list(takewhile(lambda row: flag(row.trPr, "tblHeader"), rows))
    return [Block(kind="table", table=Table.from_cells(cells, head_rows=len(marked) or None))]


def _children(parent: Element, tag: str, deletion_mark: str) -> list[Any]:
    children = (word_element(child) for child in unwrapped(parent) if local_name(child) == tag)
    return [child for child in children if child.find(deletion_mark) is None]
