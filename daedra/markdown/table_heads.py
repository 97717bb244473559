"""Finding the head rows that a table's author did not mark, from its merged cells and its bold text.

A row of data that is taken into the head spoils every heading, so a row in doubt stays data.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from .tables import CellSpan, Table

# More marked rows than this are a slip, such as Word's "repeat as header row" applied to a whole selection.
_MAX_HEAD_ROWS = 6
_NUMBER = re.compile(r"\W*\d[\d\W]*")
_YEAR = re.compile(r"\W*(?:19|20)\d\d(?:[-–/]\d{2,4})?\W*")


def with_evident_head(table: Table) -> Table:
    """The table with its head extended over the rows that plainly belong to it."""
    count = table.head_rows
    if count >= len(table.rows) or count > _MAX_HEAD_ROWS:
        count = min(count, 1)
    # Some rows beyond the longest head show what the data is like.
    top = table.rows[: 2 * _MAX_HEAD_ROWS]
    spans = [span for span in table.spans if span.rows.start < _MAX_HEAD_ROWS]
    first = 1 if len(top) > 1 and table.is_title(0) else 0
    end = max(count, first + 1)
    while end < min(_MAX_HEAD_ROWS, len(top) - 1) and _continues_head(top, spans, end):
        end += 1
    # A cell that reaches on into the data, such as the photo in a form, is no heading.
    ends_cleanly = not any(span.rows.start < end < span.rows.stop for span in spans)
    if ends_cleanly and (end > first + 1 or (first and _is_bold_above_plain(top, first))):
        count = end
    elif not any(map(any, top[:count])):
        first_with_text = next((index for index, row in enumerate(top) if any(row)), None)
        if first_with_text is not None and _is_bold(top[first_with_text]):
            count = first_with_text + 1
    return replace(table, head_rows=count)


def _continues_head(rows: Sequence[Sequence[str]], spans: list[CellSpan], index: int) -> bool:
    """Whether the row at `index` holds the lower headings of the head above it. That takes two of three signs."""
    above, row = rows[index - 1], rows[index]
    reaching_down = [span for span in spans if span.rows.start < index < span.rows.stop]
    groups = [span.columns for span in spans if span.rows.stop == index and _is_divided(row, span.columns)]
    if not groups and not reaching_down:
        return False
    filled = [column for column, text in enumerate(row) if text]
    grouped = {column for columns in groups for column in columns}
    # Each heading above either stands over several of this row's cells, or has none below it.
    fits_below = bool(groups) and not any(above[column] for column in set(filled) - grouped if column < len(above))
    looks_like_head = _is_bold_above_plain(rows, index) or _are_labels_above_numbers(rows, index, filled)
    return [bool(reaching_down), fits_below, looks_like_head].count(True) >= 2


def _is_divided(row: Sequence[str], columns: range) -> bool:
    return len(set(filter(None, row[columns.start : columns.stop]))) > 1


def _is_bold(row: Sequence[str]) -> bool:
    return any(row) and all(text.startswith("**") and text.endswith("**") for text in row if text)


def _is_bold_above_plain(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Whether the row is bold, as those above it are, and the data is not."""
    is_bold_so_far = _is_bold(rows[index]) and (_is_bold(rows[index - 1]) or not any(rows[index - 1][1:]))
    return is_bold_so_far and not all(map(_is_bold, rows[index + 1 :]))


def _are_labels_above_numbers(rows: Sequence[Sequence[str]], index: int, columns: list[int]) -> bool:
    """Whether the row has no amount, while most of its columns have one further down."""
    if any(map(_is_amount, rows[index])):
        return False
    below = rows[index + 1 :]
    with_amounts = [column for column in columns if any(_is_amount(row[column]) for row in below if column < len(row))]
    return 2 * len(with_amounts) > len(columns)


def _is_amount(text: str) -> bool:
    """A year is none, as it is a usual heading."""
    return bool(_NUMBER.fullmatch(text)) and not _YEAR.fullmatch(text)
