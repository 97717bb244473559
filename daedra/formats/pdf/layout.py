"""From a page's rows to its blocks: first into columns, and then each column into tables, code and paragraphs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from ...markdown import Run
from ...models.deadline import Deadline
from .blocks import PdfBlock, PdfCode, PdfParagraph, PdfTable, continued_paragraph
from .code import code_text, reads_like_prose, split_code
from .columns import split_columns
from .metrics import ColumnMetrics
from .pages import PdfPage
from .paragraphs import split_paragraphs
from .rows import TextRow, join_lines
from .tables import split_tables


def page_blocks(page: PdfPage, deadline: Deadline) -> list[PdfBlock]:
    """After the deadline, the remaining text is still returned, but as one paragraph for each column."""
    blocks: list[PdfBlock] = []
    for rows in (page.rows, *page.rotated_rows):
        columns = list(split_columns(rows, deadline))
        typewritten = all(line.monospaced for line in chain.from_iterable(rows))
        for column in columns:
            if deadline.expired:
                blocks.append(_as_one_paragraph(column))
                continue
            metrics = ColumnMetrics(column, page_width=page.box.width if len(columns) == 1 else None)
            _append_column(blocks, list(_column_blocks(column, metrics, typewritten=typewritten)))
    return blocks


def _as_one_paragraph(rows: list[TextRow]) -> PdfParagraph:
    lines = list(chain.from_iterable(rows))
    text = " ".join(line.text for line in lines)
    return PdfParagraph(lines=[[Run(text)]], text=text, size=lines[0].size)


def _column_blocks(rows: list[TextRow], metrics: ColumnMetrics, *, typewritten: bool) -> Iterator[PdfBlock]:
    """A `typewritten` page is monospaced throughout, so its font is no sign of code."""
    for part in split_tables(rows):
        if isinstance(part, PdfTable):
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
    """Add a column's blocks, joining a paragraph that runs on from the column before."""
    first = column_blocks[0] if column_blocks else None
    if isinstance(first, PdfParagraph):
        before = continued_paragraph(blocks, first)
        if before:
            before.lines += first.lines
            before.text += " " + first.text
            before.may_continue = first.may_continue
            column_blocks = column_blocks[1:]
    blocks += column_blocks
