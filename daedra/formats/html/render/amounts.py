"""To align their digits, financial statements give a currency sign, a bracket or a percent sign a cell of its own."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from ....markdown import CellSpan, Table
from ..currencies import CURRENCY_SIGNS

_SIGNS = rf"(?:[A-Z]{{0,3}}[{CURRENCY_SIGNS}]\(?|\([{CURRENCY_SIGNS}]?)"
_PREFIX = re.compile(_SIGNS)
_SUFFIX = re.compile(r"\)\s?%?|%\)?")
_AMOUNT = re.compile(rf"{_SIGNS}?\s?[-–—−+(]?\s?(?:[\d.,]*\d[\d.,]*|[-–—−])\s?[)%]{{0,2}}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MAX_SIGN_LENGTH = 12
_MAX_HEAD_ROWS = 4
_MAX_PLACES = 200_000

#: For each row and column that a merged cell covers, where that cell starts.
_Origins = dict[tuple[int, int], tuple[int, int]]


def with_whole_amounts(table: Table) -> Table:
    """The table with each amount and its signs in one column. Other tables stay as they are."""
    short_texts = {text for row in table.rows for text in row if len(text) <= _MAX_SIGN_LENGTH}
    if not any(map(_is_sign, short_texts)) or len(table.rows) * table.width > _MAX_PLACES:
        return table
    rows = [[*row, *[""] * (table.width - len(row))] for row in table.rows]
    origins = {
        (row, column): (span.rows.start, span.columns.start)
        for span in table.spans
        for row in span.rows
        for column in span.columns
    }
    groups = [range(1)]
    for column in range(1, table.width):
        if _continues(rows, origins, groups[-1], column):
            groups[-1] = range(groups[-1].start, column + 1)
        else:
            groups.append(range(column, column + 1))
    if len(groups) in (1, table.width):
        return table
    new_column = {column: index for index, group in enumerate(groups) for column in group}
    spans = [
        CellSpan(span.rows, range(new_column[span.columns[0]], new_column[span.columns[-1]] + 1))
        for span in table.spans
        if span.columns
    ]
    joined = [
        [_joined(row[group.start : group.stop]) for group in groups if group.start < len(row)] for row in table.rows
    ]
    value = Table(joined, [span for span in spans if len(span.rows) * len(span.columns) > 1], table.head_rows)
    return value if table.head_rows else replace(value, head_rows=_count_head_rows(joined))


def _bare(text: str) -> str:
    return text.replace("*", "").replace("\\", "")


def _is_sign(text: str) -> bool:
    return bool(_PREFIX.fullmatch(_bare(text)) or _SUFFIX.fullmatch(_bare(text)))


def _continues(rows: list[list[str]], origins: _Origins, group: range, column: int) -> bool:
    """Whether some row joins the column to those before it, and no row has separate values in them."""
    is_joined = False
    for index, row in enumerate(rows):
        origin = origins.get((index, column))
        if origin and origin == origins.get((index, column - 1)):
            # A title across the whole table says nothing about its columns.
            is_joined = is_joined or origin[1] > 0
            continue
        before, text = _bare("".join(row[group.start : column])), _bare(row[column])
        if (_PREFIX.fullmatch(before) and _AMOUNT.fullmatch(text)) or (before and _SUFFIX.fullmatch(text)):
            if not _AMOUNT.fullmatch(before + text):
                return False
            is_joined = True
        elif (text or origin) and (before or any((index, each) in origins for each in group)):
            return False
    return is_joined


def _joined(texts: Sequence[str]) -> str:
    filled = [text for text in texts if text]
    return "".join(filled).replace("****", "") if len(filled) > 1 else "".join(filled)


def _count_head_rows(rows: list[list[str]]) -> int:
    """Statements mark no head. It is the rows above the first amount, as long as they have headings of columns."""
    count = 0
    for index, row in enumerate(rows[:_MAX_HEAD_ROWS]):
        headings = [_bare(text) for text in row[1:] if text]
        if any(_AMOUNT.fullmatch(text) and not _YEAR.fullmatch(text) for text in headings):
            break
        if headings:
            count = index + 1
        elif any(row):
            break
    return count
