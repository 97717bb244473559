"""Leaving out the numbers beside every line, or every fifth or tenth, of a manuscript, a bill or a poem.

They are removed before the lines are made, as they may stand as close as the next word.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from operator import attrgetter
from statistics import median

from .lines import SCRIPT_SIZE_RATIO, TextFragment, TextLine
from .rows import TextRow, make_rows

_STEPS = (5, 10)
_MAX_DIGITS = 5
_MAX_NUMBERS = 200
_MAX_COLUMNS = 8
_MIN_CONSECUTIVE = 4
# Headings and formulas may go uncounted, and blank lines may be counted.
_MAX_MISCOUNT = 3
# In ems. What is counted must be lines of text, and not the cells of a table.
_MIN_LINE_WIDTH = 9
_MAX_DIGIT_GAP = 0.1
_MIN_CLEARANCE = 0.25
_MAX_EDGE_OFFSET = 0.1
_MAX_LINE_SPACING = 3
_SMALL_SIZE_RATIO = 0.7
# Of the lines that have a number each, these shares must be long, and must go on with the sentence of a full line.
_MIN_LONG_SHARE = 0.5
_MIN_CONTINUING_SHARE = 0.25
_LONG_LINE_CHARS = 30
_FULL_LINE_SHARE = 0.85
_MIN_SPACES = 3
_MIN_CODE_SHARE = 0.7

_Number = list[TextFragment]


def rows_without_line_numbers(fragments: list[TextFragment]) -> list[TextRow]:
    columns = [column for column in _columns(fragments) if _stands_clear(column, fragments)]
    while 0 < len(columns) <= _MAX_COLUMNS:
        dropped = {id(digits) for column in columns for digits in chain.from_iterable(column)}
        rows = make_rows(fragment for fragment in fragments if id(fragment) not in dropped)
        confirmed = [column for column in columns if _numbers_lines(column, rows)]
        if len(confirmed) == len(columns):
            return rows
        columns = confirmed
    return make_rows(fragments)


def _value(number: _Number) -> int:
    return int("".join(digits.text.strip() for digits in number))


def _columns(fragments: list[TextFragment]) -> Iterator[list[_Number]]:
    """Numbers that stand below each other and count up. Their digits may be drawn one by one."""
    numbers: list[_Number] = []
    for digits in [each for each in fragments if len(each.text) <= _MAX_DIGITS and each.text.strip().isdecimal()]:
        last = numbers[-1][-1] if numbers and len(numbers[-1]) < _MAX_DIGITS else None
        if last and last.y == digits.y and abs(digits.left - last.right) < _MAX_DIGIT_GAP * digits.size:
            numbers[-1].append(digits)
        else:
            numbers.append([digits])
    seen: set[int] = set()
    for edge in (lambda number: number[-1].right, lambda number: number[0].left):
        for aligned in _aligned(numbers, edge):
            for column in _counting(sorted(aligned, key=lambda number: number[0].y)):
                if not seen.issuperset(map(id, column)):
                    seen.update(map(id, column))
                    yield column


def _aligned(numbers: list[_Number], edge: Callable[[_Number], float]) -> list[list[_Number]]:
    groups: list[list[_Number]] = []
    for number in sorted(numbers, key=edge):
        if not groups or edge(number) - edge(groups[-1][-1]) > _MAX_EDGE_OFFSET * number[0].size:
            groups.append([])
        groups[-1].append(number)
    return [group for group in groups if 1 < len(group) <= _MAX_NUMBERS]


def _counting(column: list[_Number]) -> list[list[_Number]]:
    """The stretches of consecutive numbers, or else the multiples of five."""
    values = list(map(_value, column))
    starts = [index for index, (above, below) in enumerate(pairwise(values), 1) if below != above + 1]
    stretches = [column[start:end] for start, end in pairwise([0, *starts, len(column)])]
    if consecutive := [stretch for stretch in stretches if len(stretch) >= _MIN_CONSECUTIVE]:
        return consecutive
    multiples = [number for number, value in zip(column, values, strict=True) if value and value % _STEPS[0] == 0]
    return [multiples] if _count_up(multiples) else []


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
    # LaTeX sets them in small type, and in a narrow gutter they overlap the column before.
    if len(column) > _STEPS[1] and own[0].size < _SMALL_SIZE_RATIO * median(each.size for each in fragments):
        return True
    clearance = _MIN_CLEARANCE * own[0].size
    left, right = min(each.left for each in own) - clearance, max(each.right for each in own) + clearance
    crossing = [
        each
        for each in fragments
        if each.left < right and left < each.right and own[0].y <= each.y <= own[-1].y and each.text.strip()
    ]
    # A long word may stick out into the margin.
    return len(crossing) - len(own) <= (len(column) - 1) // 3


def _numbers_lines(column: list[_Number], rows: list[TextRow]) -> bool:
    """Whether the numbers count the lines on one of their sides."""
    x = column[0][0].left
    on_left = [
        max(lines, key=attrgetter("right")) for row in rows if (lines := [each for each in row if each.left < x])
    ]
    on_left = [line for line in on_left if line.right < column[0][-1].right + line.size]
    on_right = [lines[0] for row in rows if (lines := [each for each in row if each.left > x])]
    if _value(column[1]) != _value(column[0]) + 1:
        return _counts_lines(column, on_left) or _counts_lines(column, on_right)
    return _is_beside_code(column, on_right) or any(_is_beside_prose(column, lines) for lines in (on_left, on_right))


def _indexes_beside(column: list[_Number], lines: list[TextLine]) -> set[int]:
    """Court papers print their numbers at fixed places, which need not be the baselines of the lines."""
    baselines = [line.y for line in lines]
    below = (bisect_left(baselines, number[0].y - number[0].size / 2) for number in column)
    return {
        index
        for index, number in zip(below, column, strict=True)
        if index < len(lines) and baselines[index] - number[0].y < _MAX_LINE_SPACING / 2 * lines[index].size
    }


def _is_beside_code(column: list[_Number], lines: list[TextLine]) -> bool:
    """A listing has its numbers in smaller type and in another font, which the rows of a typed table do not."""
    beside = [lines[index] for index in _indexes_beside(column, lines)]
    digits = column[0][0]
    code = [line for line in beside if line.fragments[0].monospaced and digits.size < SCRIPT_SIZE_RATIO * line.size]
    # The number of a footnote is raised, and its address may be monospaced.
    is_on_baseline = any(
        abs(line.y - number[0].y) < _MAX_EDGE_OFFSET * line.size for line in code[:1] for number in column
    )
    return is_on_baseline and not digits.monospaced and len(code) > _MIN_CODE_SHARE * len(column)


def _is_beside_prose(column: list[_Number], lines: list[TextLine]) -> bool:
    """The numbers of paragraphs, of items and of a table's rows stand where a sentence starts, or further apart."""
    nearest = _indexes_beside(column, lines)
    prose = [lines[index] for index in nearest if len(lines[index].text) >= _LONG_LINE_CHARS]
    prose = [line for line in prose if not line.monospaced and line.text.count(" ") >= _MIN_SPACES]
    if len(prose) <= _MIN_LONG_SHARE * len(nearest) or len(nearest) < _MIN_CONSECUTIVE:
        return False
    spacing = median(below[0].y - above[0].y for above, below in pairwise(column))
    full_width = _FULL_LINE_SHARE * max(line.width for line in prose)
    continuing = [
        line
        for index, (above, line) in enumerate(pairwise(lines), 1)
        if index in nearest and line.text[0].islower() and above.width > full_width and above.text[-1] not in ".;"
    ]
    return spacing < _MAX_LINE_SPACING * prose[0].size and len(continuing) >= _MIN_CONTINUING_SHARE * len(nearest)


def _counts_lines(column: list[_Number], lines: list[TextLine]) -> bool:
    """Whether about as many lines stand between two numbers as these say."""
    miscounts, counted = [], []
    for above, below in pairwise(column):
        if _value(below) > _value(above):
            between = [line for line in lines if above[0].y < line.y - line.size / 2 < below[0].y]
            miscounts.append(abs(len(between) - (_value(below) - _value(above))))
            counted += between
    long_lines = [line for line in counted if line.width > _MIN_LINE_WIDTH * line.size]
    is_exact = 2 * miscounts.count(0) >= len(miscounts)
    is_near = len(miscounts) > 1 and sorted(miscounts)[len(miscounts) // 2] < _MAX_MISCOUNT
    return (is_exact or is_near) and 2 * len(long_lines) > len(counted)
