"""From a page's rows to its blocks: first into columns, and then each column into tables, code and paragraphs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from ....markdown import Run
from ....runtime.deadline import Deadline
from ..blocks import FoundTable, PageBlocks, PdfBlock, PdfCode, PdfParagraph, PdfTable, continued_paragraph
from ..content.drawing import Drawing
from ..content.page import PdfPage
from ..tables import find_by_alignment, find_page_tables
from ..text.lines import TextFragment, TextLine, bounds
from ..text.rows import TextRow, group_rows, join_lines
from .code import code_text, reads_like_prose, split_code
from .columns import split_columns
from .definitions import split_definitions
from .metrics import ColumnMetrics
from .paragraphs import split_paragraphs


def lay_out(page: PdfPage, page_before: PageBlocks | None, deadline: Deadline) -> list[PdfBlock]:
    """After the deadline, the remaining text is still returned, but as one paragraph for each column."""
    blocks: list[PdfBlock] = []
    main_rows, tables = _set_tables_aside(page.rows, find_page_tables(page, page_before, deadline))
    for rows in (main_rows, *page.rotated_rows.values()):
        drawing = page.drawing if rows is main_rows else Drawing()
        columns = list(split_columns(rows, deadline))
        typewritten = all(line.monospaced for line in chain.from_iterable(rows))
        for column in columns:
            metrics = ColumnMetrics(column, page_width=page.box.width if len(columns) == 1 else None)
            column_blocks: list[PdfBlock] = []
            for part in tables.put_back(column):
                if isinstance(part, PdfTable):
                    column_blocks.append(part)
                elif deadline.expired:
                    column_blocks.append(_as_one_paragraph(part))
                else:
                    column_blocks += _column_blocks(part, metrics, drawing, typewritten=typewritten)
            for block in column_blocks:
                if isinstance(block, PdfParagraph):
                    block.is_rotated = rows is not main_rows
            _append_column(blocks, column_blocks)
    return blocks


class _TablePlaceholders:
    """While a page is split into columns, lines as wide as a table stand in for it, so that it stays whole."""

    def __init__(self) -> None:
        self._tables: dict[TextLine, PdfTable] = {}
        self._returned: set[int] = set()

    def add(self, found: FoundTable) -> list[TextLine]:
        box = bounds(found.lines)
        draw_order = min(line.draw_order for line in found.lines)
        placeholders = []
        for row in group_rows(found.lines):
            text = " ".join(line.text for line in row)
            placeholders.append(TextLine([TextFragment(text, box.left, box.right, row[0].y, row[0].size)], draw_order))
        self._tables.update(dict.fromkeys(placeholders, found.table))
        return placeholders

    def put_back(self, rows: list[TextRow]) -> Iterator[PdfTable | list[TextRow]]:
        """Each table at its first placeholder, and the stretches of other rows."""
        stretch: list[TextRow] = []
        for row in rows:
            for table in (self._tables[line] for line in row if line in self._tables):
                if id(table) not in self._returned:
                    self._returned.add(id(table))
                    if stretch:
                        yield stretch
                    stretch = []
                    yield table
            text = [line for line in row if line not in self._tables]
            if text:
                stretch.append(text)
        if stretch:
            yield stretch


def _set_tables_aside(rows: list[TextRow], tables: list[FoundTable]) -> tuple[list[TextRow], _TablePlaceholders]:
    placeholders = _TablePlaceholders()
    if tables:
        taken = {line for table in tables for line in table.lines}
        lines = [line for row in rows for line in row if line not in taken]
        for table in tables:
            lines += placeholders.add(table)
        rows = group_rows(lines)
    return rows, placeholders


def _as_one_paragraph(rows: list[TextRow]) -> PdfParagraph:
    lines = list(chain.from_iterable(rows))
    text = " ".join(line.text for line in lines)
    return PdfParagraph(lines=[[Run(text)]], text=text, size=lines[0].size)


def _column_blocks(
    rows: list[TextRow], metrics: ColumnMetrics, drawing: Drawing, *, typewritten: bool
) -> Iterator[PdfBlock]:
    """A `typewritten` page is monospaced throughout, so its font is no sign of code."""
    parts = (
        find_by_alignment(part, drawing, typewritten=typewritten) if isinstance(part, list) else [part]
        for part in split_definitions(rows)
    )
    for part in chain.from_iterable(parts):
        if not isinstance(part, list):
            yield part
            continue
        for is_code, lines in split_code([join_lines(row) for row in part], metrics):
            if is_code and not (typewritten and reads_like_prose(lines)):
                yield PdfCode(code_text(lines))
                continue
            for paragraph in split_paragraphs(lines, metrics):
                if typewritten:
                    paragraph.lines = [[run._replace(code=False) for run in line] for line in paragraph.lines]
                yield paragraph


def _append_column(blocks: list[PdfBlock], column_blocks: list[PdfBlock]) -> None:
    """Add a column's blocks, joining a paragraph that continues from the column before."""
    first = column_blocks[0] if column_blocks else None
    if isinstance(first, PdfParagraph):
        before = continued_paragraph(blocks, first)
        if before:
            before.lines += first.lines
            before.text += " " + first.text
            before.may_continue = first.may_continue
            column_blocks = column_blocks[1:]
    blocks += column_blocks
