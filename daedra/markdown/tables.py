"""Tables, and cells that span rows and columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .escaping import LINE_BREAK, text_lines

# These limits keep the output in proportion to the input.
# A spanning cell's text is repeated only up to this length.
_MAX_REPEATED_LENGTH = 120
# Spans may add this many positions to the grid for each cell of the table.
_MAX_SPANNED_PER_CELL = 30
# At most this many empty cells are written in a row to fill a gap.
_MAX_PADDING = 30


class Cell(NamedTuple):
    text: str
    colspan: int = 1
    rowspan: int = 1


def spread(rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """Lay out cells with spans, given as in HTML: a row lists only the cells that start in it.

    Short text is repeated in each place that it covers, so that a row can be read alone. Spans that would
    multiply the table's size are ignored.
    """
    budget = _MAX_SPANNED_PER_CELL * sum(map(len, rows))
    covered: list[dict[int, str]] = [{} for _ in rows]
    start_columns: set[int] = set()
    for index, (row, places) in enumerate(zip(rows, covered, strict=True)):
        # A cell that has its row to itself is a caption, which is not repeated across the columns.
        is_caption = len(row) == 1 and not places and row[0].rowspan == 1
        column = 0
        for text, colspan, rowspan in row:
            while column in places:
                column += 1
            width = 1 if is_caption else max(colspan, 1)
            height = min(max(rowspan, 1), len(rows) - index)
            if width * height - 1 > budget:
                width = height = 1
            budget -= width * height - 1
            if width * height > 1:
                copies = dict.fromkeys(range(column, column + width), text if len(text) <= _MAX_REPEATED_LENGTH else "")
                for below in covered[index : index + height]:
                    below.update(copies)
            places[column] = text
            start_columns.add(column)
            column += width
    return _grid(covered, start_columns)


def _grid(rows: list[dict[int, str]], columns: set[int]) -> list[list[str]]:
    """The rows as lists, with only the given columns."""
    rank = {column: index for index, column in enumerate(sorted(columns))}
    grid = []
    for places in rows:
        cells: list[str] = []
        for column in sorted(places.keys() & columns):
            cells += [""] * min(rank[column] - len(cells), _MAX_PADDING)
            cells.append(places[column])
        grid.append(cells)
    return grid


def table(rows: Iterable[Sequence[str]], *, header: bool = True) -> str:
    """A table of inline Markdown, which may hold pipes and line breaks. The first row is the header if `header`."""
    lines = [(_row(row), len(row)) for row in rows if row]
    if not lines:
        return ""
    width = max(count for _, count in lines)
    header_line, header_width = lines.pop(0) if header else ("|", 0)
    # Short rows are valid, and padding them all to one very wide row would be quadratic.
    body = (line + " |" * min(width - count, _MAX_PADDING) for line, count in lines)
    return "\n".join([header_line + " |" * (width - header_width), "|" + " --- |" * width, *body])


def _row(cells: Sequence[str]) -> str:
    line = " | ".join(cells)
    # Most rows have no pipe or line break in a cell, and one check of the whole line shows that.
    if line.count("|") >= len(cells) or not line.isprintable():
        line = " | ".join(LINE_BREAK.join(text_lines(cell)).replace("|", "\\|") for cell in cells)
    return f"| {line} |"
