"""The one table value that every format fills in, and its Markdown.

Markdown has no merged cells and one head row. So a merged cell's text is repeated in each place that it covers, and
each column's heading joins all the headings above it. Any row can then be read with the head alone.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from .blocks import document, paragraph
from .escaping import LINE_BREAK, text_lines

# These limits keep the output in proportion to the input.
# A merged cell's text is repeated only up to this length, and up to this many characters in one table.
MAX_REPEATED_LENGTH = 120
_MAX_REPEATED_CHARACTERS = 50_000_000
# Spans may add this many places to the grid for each cell of the table.
_MAX_SPANNED_PER_CELL = 30
# At most this many empty cells are added to a short row.
_MAX_PADDING = 30


class Cell(NamedTuple):
    """A cell as HTML, Word and PowerPoint give it, without its place. See `Table.from_cells`."""

    text: str
    colspan: int = 1
    rowspan: int = 1


class CellSpan(NamedTuple):
    """The places that a merged cell covers. Its text is in the first."""

    rows: range
    columns: range


@dataclass(frozen=True)
class Table:
    #: Inline Markdown, which may hold pipes and line breaks. Rows may differ in length.
    rows: Sequence[Sequence[str]]
    spans: Sequence[CellSpan] = ()
    #: How many rows at the top are the head, with the title if there is one. `with_evident_head` finds unmarked ones.
    head_rows: int = 1

    @classmethod
    def from_cells(cls, rows: Sequence[Sequence[Cell]], head_rows: int | None = None) -> Table:
        """A row lists only the cells that start in it. By default the first row with text is the head.

        Columns without text are left out, and so are spans that would multiply the table's size.
        """
        if head_rows is None:
            head_rows = next((count for count, row in enumerate(rows, 1) if any(cell.text for cell in row)), 0)
        places, spans = _place_cells(rows)
        filled = {column for row in places for column, text in row.items() if text}
        for span in spans:
            if len(places[span.rows.start][span.columns.start] or "") <= MAX_REPEATED_LENGTH:
                filled.update(span.columns)
        # A column in which no cell starts would only repeat the one before it.
        columns = sorted(filled & {column for row in places for column, text in row.items() if text is not None})
        grid = []
        for row in places:
            length = min(bisect_left(columns, max(row, default=-1) + 1), len(row) + _MAX_PADDING)
            grid.append([row.get(column) or "" for column in columns[:length]])
        return cls(grid, [CellSpan(span.rows, indexes_within(columns, span.columns)) for span in spans], head_rows)

    @property
    def width(self) -> int:
        return max(map(len, self.rows), default=0)

    def is_title(self, index: int) -> bool:
        """Whether this row is one cell across a table of several columns."""
        row = self.rows[index]
        is_one_cell = len(row) == 1 or CellSpan(range(index, index + 1), range(len(row))) in self.spans
        return is_one_cell and self.width > 1 and not any(index in span.rows for span in self.spans if span.rows[1:])

    def to_markdown(self) -> str:
        """A title above other head rows becomes a paragraph above the table. Rows without text are left out."""
        rows = self.filled_rows()
        head, body = rows[: self.head_rows], [row for row in rows[self.head_rows :] if any(row)]
        title = head.pop(0)[0] if len(head) > 1 and self.is_title(0) else ""
        headings = [" ".join(dict.fromkeys(filter(None, column))) for column in zip_longest(*head)]
        if not body and not any(headings):
            return ""
        width = max(map(len, [headings, *body]))
        head_line = (_line(headings) if headings else "|") + " |" * (width - len(headings))
        lines = [head_line, "|" + " --- |" * width, *_padded_lines(body, width)]
        return document([paragraph(title), "\n".join(lines)]) if title else "\n".join(lines)

    def to_markdown_rows(self) -> str:
        """Every row as a line without a head, to continue a table that is already written."""
        return "\n".join(_padded_lines(self.filled_rows(), self.width))

    def filled_rows(self) -> list[Sequence[str]]:
        """The rows with the short text of each merged cell in all its places. A title or subheading stays single."""
        changed: dict[int, list[str]] = {}
        # Only spans that overlap many times, which no format allows, can use up the places.
        places_left, characters_left = 2 * sum(map(len, self.rows)), _MAX_REPEATED_CHARACTERS
        for rows, columns in self.spans:
            first_row = self.rows[rows.start]
            text = first_row[columns.start]
            has_row_to_itself = len(rows) == 1 and len(columns) == len(first_row)
            if has_row_to_itself or len(text) > MAX_REPEATED_LENGTH:
                continue
            places_left -= len(rows) * len(columns)
            characters_left -= len(rows) * len(columns) * len(text)
            if min(places_left, characters_left) < 0:
                break
            for index in rows:
                if index not in changed:
                    changed[index] = list(self.rows[index])
                covered = changed[index][columns.start : columns.stop]
                changed[index][columns.start : columns.stop] = [text] * len(covered)
        return [changed.get(index, row) for index, row in enumerate(self.rows)]


def indexes_within(kept: Sequence[int], numbers: range) -> range:
    """Where these rows or columns are in a table that has only those in `kept`, which is sorted."""
    return range(bisect_left(kept, numbers.start), bisect_left(kept, numbers.stop))


def _place_cells(rows: Sequence[Sequence[Cell]]) -> tuple[list[dict[int, str | None]], list[CellSpan]]:
    """Each row's texts by column, with None in the places that a span covers; and the spans that have text."""
    budget = _MAX_SPANNED_PER_CELL * sum(map(len, rows))
    grid: list[dict[int, str | None]] = [{} for _ in rows]
    spans = []
    for index, (row, places) in enumerate(zip(rows, grid, strict=True)):
        # Titles often state more columns than the table has, which would use up the budget.
        is_title = len(row) == 1 and not places and row[0].rowspan == 1
        column = 0
        for text, colspan, rowspan in row:
            while column in places:
                column += 1
            width = 1 if is_title else max(colspan, 1)
            height = min(max(rowspan, 1), len(rows) - index)
            if width * height - 1 > budget:
                width = height = 1
            budget -= width * height - 1
            if width * height > 1:
                span = CellSpan(range(index, index + height), range(column, column + width))
                for covered in span.rows:
                    grid[covered].update(dict.fromkeys(span.columns))
                if text:
                    spans.append(span)
            places[column] = text
            column += width
    return grid, spans


def _padded_lines(rows: Iterable[Sequence[str]], width: int) -> Iterable[str]:
    # Short rows are valid, and padding them all to one very wide row would be quadratic.
    return (_line(row) + " |" * min(width - len(row), _MAX_PADDING) for row in rows)


def _line(cells: Sequence[str]) -> str:
    line = " | ".join(cells)
    # Most rows have no pipe or line break in a cell, and one check of the whole line shows that.
    if line.count("|") >= len(cells) or not line.isprintable():
        line = " | ".join(LINE_BREAK.join(text_lines(cell)).replace("|", "\\|") for cell in cells)
    return f"| {line} |"
