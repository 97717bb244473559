"""Removing the numbers that manuscripts, bills and court papers have in the margin beside their lines."""

from __future__ import annotations

from itertools import chain, pairwise

from ..text.lines import TextLine, extent
from ..text.rows import TextRow, group_rows

_MIN_NUMBERS = 4
_MAX_DIGITS = 5
_STEPS = ({1}, {5}, {10})
# Of the lines beside the numbers, these shares must be long, and must go on with a sentence.
_MIN_LONG_SHARE = 0.5
_MIN_CONTINUING_SHARE = 0.25
_LONG_LINE_CHARS = 30


def without_line_numbers(rows: list[TextRow]) -> list[TextRow]:
    for side in (0, -1):
        candidates = [row[side] for row in rows if row[side].text.isdecimal() and len(row[side].text) <= _MAX_DIGITS]
        if len(candidates) < _MIN_NUMBERS:
            continue
        middle = sorted(candidates, key=lambda line: line.left)[len(candidates) // 2]
        numbers = [line for line in candidates if line.left < middle.right and line.right > middle.left]
        if len(numbers) >= _MIN_NUMBERS and _are_line_numbers(numbers, rows):
            dropped = set(numbers)
            rows = group_rows(line for line in chain.from_iterable(rows) if line not in dropped)
    return rows


def _are_line_numbers(numbers: list[TextLine], rows: list[TextRow]) -> bool:
    """They count evenly, stand outside all other text, and what stands beside them is wrapped prose."""
    if {int(below.text) - int(above.text) for above, below in pairwise(numbers)} not in _STEPS:
        return False
    own = set(numbers)
    reach = 2 * numbers[0].size
    level = [row for row in rows if numbers[0].y - reach < row[0].y < numbers[-1].y + reach]
    text = [line for line in chain.from_iterable(level) if line not in own]
    left, right = extent(numbers)
    if not text or not (all(line.left > right for line in text) or all(line.right < left for line in text)):
        return False
    prose = [line for line in text if len(line.text) >= _LONG_LINE_CHARS and not line.monospaced]
    widest = max((line.width for line in prose), default=0)
    wrapped = [
        line
        for above, line in pairwise(text)
        if line.text[0].islower() and above.width > 0.85 * widest and not above.text.endswith((".", ";"))
    ]
    return len(prose) > _MIN_LONG_SHARE * len(text) and len(wrapped) >= _MIN_CONTINUING_SHARE * len(text)
