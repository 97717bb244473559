"""Tables: which hold data and which only lay out a page, and the Markdown of data tables."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import chain, repeat, zip_longest

from .... import markdown
from ....markdown import Cell
from ..tree.document import NEVER_TEXT
from ..tree.node import HEADINGS, Node, word_set
from .amounts import with_whole_amounts

_PROSE_BLOCKS = HEADINGS | word_set("blockquote br div li p")
# A cell with blocks and more text than this is a column of the page. A header row makes data more likely.
_MAX_CELL_LENGTH = 700
_MAX_CELL_LENGTH_UNDER_HEADER = 4000
_MAX_SPAN = 1000
_MAX_REPEATED_HEADING_LENGTH = 80


@dataclass
class HtmlTable:
    rows: list[list[Node]] = field(default_factory=list)
    #: The caption, and whatever else stands outside the cells. Browsers show it above them.
    outside: list[Node | str] = field(default_factory=list)
    header_rows: int = 0


def read_table(node: Node) -> HtmlTable:
    table = HtmlTable()
    footer: list[list[Node]] = []
    pending = [(child, "") for child in reversed(node.children)]
    while pending:
        item, section = pending.pop()
        if isinstance(item, str):
            table.outside.append(item)
        elif item.tag == "tr":
            cells = _cells(item, table.outside)
            is_at_top = cells and len(table.rows) == table.header_rows
            if is_at_top and (section == "thead" or (_is_header(cells) and not _names_rows(cells, table.rows))):
                table.header_rows += 1
            (footer if section == "tfoot" else table.rows).append(cells)
        elif item.tag in ("thead", "tbody", "tfoot"):
            pending += [(child, item.tag) for child in reversed(item.children)]
        else:
            table.outside.append(item)
    table.rows += footer
    return table


def _cells(row: Node, outside: list[Node | str]) -> list[Node]:
    cells = []
    for child in row.children:
        if isinstance(child, Node) and child.tag in ("td", "th"):
            cells.append(child)
        else:
            outside.append(child)
    return cells


def _is_header(cells: list[Node]) -> bool:
    """The corner above a column of row headers is often an empty `td`."""
    return (
        cells[-1].tag == "th"
        and all(cell.tag == "th" for cell in cells[1:])
        and (cells[0].tag == "th" or not any(isinstance(child, Node) or child.strip() for child in cells[0].children))
    )


def _names_rows(cells: list[Node], above: list[list[Node]]) -> bool:
    """Whether a row of `th` names the rows that follow it, and not the columns."""
    if all(cell.attrs.get("scope") in ("row", "rowgroup") for cell in cells):
        return True
    if len(cells) > 1 or not above or len(above[-1]) < 2:
        return False
    # One cell may also complete a head whose other cells reach down beside it.
    return all(_span(cell, "rowspan", if_zero=2) == 1 for cell in above[-1])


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
            tags.add(item.tag)
            if item.tag != "table":
                pending += item.children
    return length, tags


def _span(cell: Node, name: str, *, if_zero: int) -> int:
    stated = cell.attrs.get(name, "").strip()
    return (int(stated[:7]) or if_zero) if stated.isdecimal() else 1


def _cell_rows(table: HtmlTable, texts: list[str]) -> list[list[Cell]]:
    remaining = iter(texts)
    return [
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


def table_lines(table: HtmlTable, texts: list[str]) -> list[str]:
    """A line for each row, in which each value follows its heading. Without headings, a dash marks an empty cell."""
    value = markdown.Table.from_cells(_cell_rows(table, texts), table.header_rows)
    rows = [[" ".join(text.split()) for text in row] for row in value.filled_rows()]
    head, body = rows[: value.head_rows], [row for row in rows[value.head_rows :] if any(row)]
    headings = [" ".join(dict.fromkeys(filter(None, column))) for column in zip_longest(*head)]
    if not body or not any(headings[1:]) or max(map(len, headings)) > _MAX_REPEATED_HEADING_LENGTH:
        return ["; ".join(text or "–" for text in row) for row in head + body if any(row)]
    labelled = (
        [(heading, text) for heading, text in zip(chain(headings, repeat("")), row, strict=False) if text]
        for row in body
    )
    return ["; ".join(f"{heading}: {text}" if heading else text for heading, text in row) for row in labelled]


def table_blocks(table: HtmlTable, texts: list[str]) -> list[str]:
    """The Markdown of a table whose cells have these texts, in order."""
    rows = _cell_rows(table, texts)
    value = markdown.Table.from_cells(rows, table.header_rows)
    if value.width < 2:
        return [markdown.paragraph(text) for text in texts if text]
    value = _without_lone_group_names(markdown.with_evident_head(with_whole_amounts(value)))
    if table.header_rows and value.head_rows == 1 and value.is_title(0):
        # A `th` across the whole table, as at the top of a box of facts, is a caption and names no column.
        return [markdown.paragraph(value.rows[0][0]), markdown.Table.from_cells(rows[1:], head_rows=0).to_markdown()]
    return [value.to_markdown()]


def _without_lone_group_names(table: markdown.Table) -> markdown.Table:
    """A name that spans a group of rows is repeated in each, so a row that has only the name says nothing."""
    rows, spans = list(table.rows), list(table.spans)
    for index, (covered, columns) in enumerate(table.spans):
        row = rows[covered.start]
        if len(covered) > 1 and covered.start >= table.head_rows and len(row) == len(columns) == 1:
            rows[covered.start], rows[covered[1]] = [], [*row, *rows[covered[1]][1:]]
            spans[index] = markdown.CellSpan(covered[1:], columns)
    return markdown.Table(rows, spans, table.head_rows)
