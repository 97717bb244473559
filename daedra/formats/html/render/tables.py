"""Tables: which hold data and which only lay out a page, and the Markdown of data tables."""

from __future__ import annotations

from dataclasses import dataclass, field

from .... import markdown
from ....markdown import Cell
from ..tree.document import NEVER_TEXT
from ..tree.node import HEADINGS, Node, word_set

TABLE_ROLES = ("grid", "table", "treegrid")
_CELL_ROLES = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th", "row": "tr"}
_CELL_ROLES |= dict.fromkeys(TABLE_ROLES, "table")
_ROW_HOLDER_ROLES = ("none", "presentation", "rowgroup")
_PROSE_BLOCKS = HEADINGS | word_set("blockquote br div li p")
# A cell with blocks and more text than this is a column of the page. A header row makes data more likely.
_MAX_CELL_LENGTH = 700
_MAX_CELL_LENGTH_UNDER_HEADER = 4000
_MAX_SPAN = 1000


@dataclass
class HtmlTable:
    rows: list[list[Node]] = field(default_factory=list)
    #: The caption, and whatever else stands outside the cells. Browsers show it above them.
    outside: list[Node | str] = field(default_factory=list)
    header_rows: int = 0


def _table_tag(node: Node) -> str:
    """The element's tag, or the table tag that its ARIA role stands for."""
    return _CELL_ROLES.get(node.attrs.get("role", ""), node.tag) if node.tag in ("div", "span") else node.tag


def read_table(node: Node) -> HtmlTable:
    table = HtmlTable()
    footer: list[list[Node]] = []
    pending = [(child, "") for child in reversed(node.children)]
    while pending:
        item, section = pending.pop()
        if isinstance(item, str):
            table.outside.append(item)
        elif _table_tag(item) == "tr":
            cells = _cells(item, table.outside)
            if cells and len(table.rows) == table.header_rows and (section == "thead" or _is_header(cells)):
                table.header_rows += 1
            (footer if section == "tfoot" else table.rows).append(cells)
        elif item.tag in ("thead", "tbody", "tfoot") or _holds_rows(item):
            pending += [(child, item.tag) for child in reversed(item.children)]
        else:
            table.outside.append(item)
    table.rows += footer
    return table


def _holds_rows(node: Node) -> bool:
    return node.tag != "table" and node.attrs.get("role") in _ROW_HOLDER_ROLES


def _cells(row: Node, outside: list[Node | str]) -> list[Node]:
    cells = []
    for child in row.children:
        if isinstance(child, Node) and _table_tag(child) in ("td", "th"):
            cells.append(child)
        else:
            outside.append(child)
    return cells


def _is_header(cells: list[Node]) -> bool:
    """The corner above a column of row headers is often an empty `td`."""
    return (
        _table_tag(cells[-1]) == "th"
        and all(_table_tag(cell) == "th" for cell in cells[1:])
        and (
            _table_tag(cells[0]) == "th"
            or not any(isinstance(child, Node) or child.strip() for child in cells[0].children)
        )
    )


def holds_data(node: Node, table: HtmlTable) -> bool:
    if node.attrs.get("role") in ("presentation", "none") or max(map(len, table.rows), default=0) < 2:
        return False
    if len(table.rows) < 2 and not table.header_rows:
        return False
    longest = _MAX_CELL_LENGTH_UNDER_HEADER if table.header_rows else _MAX_CELL_LENGTH
    nested = 0
    for row in table.rows:
        for cell in row:
            length, tags = _length_and_tags(cell)
            if (length > longest and tags & _PROSE_BLOCKS) or ("pre" in tags and not table.header_rows):
                return False
            if "table" in tags:
                nested += 1
    return not nested or (table.header_rows > 0 and nested * 3 <= len(table.rows))


def _length_and_tags(cell: Node) -> tuple[int, set[str]]:
    """The length of a cell's text and the tags in it. Tables inside are not entered: each is judged separately."""
    length, tags = 0, set()
    pending = list(cell.children)
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            length += len(item.strip())
        elif item.tag not in NEVER_TEXT:
            tag = _table_tag(item)
            tags.add(tag)
            if tag != "table":
                pending += item.children
    return length, tags


def _span(cell: Node, name: str, *, if_zero: int) -> int:
    stated = cell.attrs.get(name, "").strip()
    return (int(stated[:7]) or if_zero) if stated.isdecimal() else 1


def table_blocks(table: HtmlTable, texts: list[str]) -> list[str]:
    """The Markdown of a table whose cells have these texts, in order."""
    remaining = iter(texts)
    rows = [
        [
            Cell(
                next(remaining),
                min(_span(cell, "colspan", if_zero=1), _MAX_SPAN),
                _span(cell, "rowspan", if_zero=len(texts)),
            )
            for cell in row
        ]
        for row in table.rows
    ]
    value = markdown.Table.from_cells(rows, table.header_rows)
    if value.width < 2:
        return [markdown.paragraph(text) for text in texts if text]
    value = markdown.with_evident_head(value)
    if table.header_rows and value.head_rows == 1 and value.is_title(0):
        # A `th` across the whole table, as at the top of a box of facts, is a caption and names no column.
        return [markdown.paragraph(value.rows[0][0]), markdown.Table.from_cells(rows[1:], head_rows=0).to_markdown()]
    return [value.to_markdown()]
