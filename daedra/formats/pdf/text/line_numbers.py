"""Numbers beside every fifth or tenth line. They are removed first, as they may stand as close as the next word."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from operator import attrgetter

from .lines import TextFragment
from .rows import TextRow, make_rows

_STEPS = (5, 10)
_MAX_DIGITS = 5
_MAX_NUMBERS = 200
_MAX_COLUMNS = 4
# Headings and formulas may go uncounted, and blank lines may be counted.
_MAX_MISCOUNT = 3
# In ems. What is counted must be lines of text, and not the cells of a table.
_MIN_LINE_WIDTH = 9
_MAX_DIGIT_GAP = 0.1
_MIN_CLEARANCE = 0.25

_Number = list[TextFragment]


def rows_without_line_numbers(fragments: list[TextFragment]) -> list[TextRow]:
    columns = [column for column in _columns(fragments) if _count_up(column) and _stands_clear(column, fragments)]
    while 0 < len(columns) <= _MAX_COLUMNS:
        dropped = {id(digits) for column in columns for digits in chain.from_iterable(column)}
        rows = make_rows(fragment for fragment in fragments if id(fragment) not in dropped)
        confirmed = [column for column in columns if _counts_lines(column, rows)]
        if len(confirmed) == len(columns):
            return rows
        columns = confirmed
    return make_rows(fragments)


def _value(number: _Number) -> int:
    return int("".join(digits.text.strip() for digits in number))


def _columns(fragments: list[TextFragment]) -> Iterator[list[_Number]]:
    """The multiples of five that stand below each other, from the top. Their digits may be drawn one by one."""
    numbers: list[_Number] = []
    for digits in [each for each in fragments if len(each.text) <= _MAX_DIGITS and each.text.strip().isdecimal()]:
        last = numbers[-1][-1] if numbers and len(numbers[-1]) < _MAX_DIGITS else None
        if last and last.y == digits.y and abs(digits.left - last.right) < _MAX_DIGIT_GAP * digits.size:
            numbers[-1].append(digits)
        else:
            numbers.append([digits])
    multiples = [number for number in numbers if _value(number) and _value(number) % _STEPS[0] == 0]
    if len(multiples) > _MAX_NUMBERS:
        return
    seen: list[list[_Number]] = []
    for edge in (lambda number: round(number[-1].right), lambda number: round(number[0].left)):
        for _, group in groupby(sorted(multiples, key=edge), key=edge):
            column = sorted(group, key=lambda number: number[0].y)
            if len(column) > 1 and column not in seen:
                seen.append(column)
                yield column


def _count_up(column: list[_Number]) -> bool:
    """The count may start again, as it does with each poem or section."""
    steps = [_value(below) - _value(above) for above, below in pairwise(column)]
    return any(
        step in steps
        and all(each == step or _value(below) == step for each, below in zip(steps, column[1:], strict=True))
        for step in _STEPS
    )


def _stands_clear(column: list[_Number], fragments: list[TextFragment]) -> bool:
    own = list(chain.from_iterable(column))
    clearance = _MIN_CLEARANCE * own[0].size
    left, right = min(each.left for each in own) - clearance, max(each.right for each in own) + clearance
    crossing = [
        each
        for each in fragments
        if each.left < right and left < each.right and own[0].y <= each.y <= own[-1].y and each.text.strip()
    ]
    # A long word may stick out into the margin.
    return len(crossing) - len(own) <= (len(column) - 1) // 3


def _counts_lines(column: list[_Number], rows: list[TextRow]) -> bool:
    """Whether, on one side, about as many lines stand between two numbers as these say."""
    x = column[0][0].left
    on_left = [
        max(lines, key=attrgetter("right")) for row in rows if (lines := [each for each in row if each.left < x])
    ]
    on_right = [lines[0] for row in rows if (lines := [each for each in row if each.left > x])]
    for lines in (on_left, on_right):
        miscounts, counted = [], []
        for above, below in pairwise(column):
            if _value(below) > _value(above):
                between = [line for line in lines if above[0].y < line.y - line.size / 2 < below[0].y]
                miscounts.append(abs(len(between) - (_value(below) - _value(above))))
                counted += between
        long_lines = [line for line in counted if line.width > _MIN_LINE_WIDTH * line.size]
        is_exact = 2 * miscounts.count(0) >= len(miscounts)
        is_near = len(miscounts) > 1 and sorted(miscounts)[len(miscounts) // 2] < _MAX_MISCOUNT
        if (is_exact or is_near) and 2 * len(long_lines) > len(counted):
            return True
    return False
