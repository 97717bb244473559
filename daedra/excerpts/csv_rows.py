"""The rows of a CSV text and its head, as places in the text. `csv.reader` gives only their values."""

from __future__ import annotations

import re

from ..models.positions import Span

_QUOTED_CELL = re.compile(r'"(?<![^,;\t|\n]")[^"]*(?:""[^"]*)*"')
_DELIMITERS = ",;\t|"
_SAMPLE_CHARS = 100_000
_SAMPLE_ROWS = 30
_MAX_HEAD_CHARS = 5000


def one_row_per_line(lines: str) -> str:
    """With a space for each line break inside a quoted cell, so that every character keeps its index."""
    return _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), lines)


def head_of(lines: str) -> Span:
    """Up to the row that names the columns: the first that is about as full as most. A title may stand above it."""
    rows = one_row_per_line(lines[:_SAMPLE_CHARS]).split("\n")[:_SAMPLE_ROWS]
    unquoted = [_QUOTED_CELL.sub("cell", row) for row in rows]
    delimiter = max(_DELIMITERS, key=lambda each: (sum(each in row for row in unquoted), each != ","))
    filled = [sum(bool(cell.strip()) for cell in row.split(delimiter)) for row in unquoted]
    # Importing `statistics` for this median would cost every call 0.6 MB.
    counts = sorted(filter(None, filled)) or [0]
    usual = counts[(len(counts) - 1) // 2]
    # A head may leave the first column unnamed, and a title fills one cell.
    enough = max(usual - 1, min(usual, 2))
    number = next(number for number, count in enumerate(filled) if count >= enough)
    # Gaps among the names, above a row without digits, mean merged cells over a second row of names.
    cells = unquoted[number].split(delimiter)
    has_gaps = filled[number] < usual and not all(cell.strip() for cell in cells[1:])
    if has_gaps and not re.search(r"\d", "".join(rows[number + 1 : number + 2])):
        number += 1
    return Span(0, min(len("\n".join(rows[: number + 1]).rstrip()), _MAX_HEAD_CHARS))
