"""Putting a table's lines into cells, which takes telling a new row from the wrapped lines of the row above."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import NamedTuple

from ..blocks import PdfTable, RunLines, ends_sentence
from ..text.characters import joins_without_space
from ..text.direction import is_right_to_left
from ..text.lines import TextLine
from ..text.rows import TextRow
from .columns import column_of, columns_of
from .numbers import is_quantity

#: The baselines of one cell are at most this far apart.
MAX_WRAPPED_SPACING = 1.5
# A line starts a row if it is this far below all that was drawn before it: in another column, or in the first.
_NEW_ROW_DROP = 0.9
_NEW_ROW_DROP_IN_FIRST_COLUMN = 0.5
# A new row that is not at least this far down shows that the table was not drawn row by row.
_MIN_ROW_DROP = 0.3
# Spacing below this share of the table's widest is a sign of a wrapped line.
_TIGHT_SPACING_SHARE = 0.85
_MIN_SIGNS_OF_WRAPPING = 2
_MAX_LOOSE_SPACING = 1.8
_MAX_SPACING_IN_CELL = 2.1
_MIN_CHANGES_PER_COLUMN = 3
_MAX_LINES_SEARCHED = 200


@dataclass(eq=False)
class GridCell:
    """A merged cell is one object, which stands at each of its places in the grid."""

    lines: list[TextLine] = field(default_factory=list)
    #: It is a heading that may as well stand over other columns.
    is_in_doubt: bool = False


class _CellLine(NamedTuple):
    line: TextLine
    #: Counted from 0, in the direction of reading.
    column: int
    #: No other cell has text on this baseline.
    alone: bool


def build_table(rows: list[TextRow], boundaries: list[float]) -> PdfTable:
    table_rows: list[list[RunLines]] = []
    for members in _table_rows(rows, boundaries):
        table_rows.append([[] for _ in range(len(boundaries) + 1)])
        for member in members:
            table_rows[-1][member.column].append(member.line.runs)
    return PdfTable.of(table_rows, list(chain.from_iterable(rows)))


def group_into_table_rows(rows: list[TextRow], boundaries: list[float]) -> list[list[TextLine]]:
    return [[member.line for member in members] for members in _table_rows(rows, boundaries)]


def reads_as_rest(line: TextLine) -> bool:
    return line.text[0].islower() or line.text[0] in "(["


def wraps_to(above: TextLine, line: TextLine) -> bool:
    """Whether `line` was drawn next, right below and in line with `above`."""
    offsets = above.left - line.left, above.right - line.right, above.centre - line.centre
    return (
        line.draw_order == above.draw_order + 1
        and 0 < line.y - above.y < _MAX_LOOSE_SPACING * line.size
        and min(map(abs, offsets)) < line.size / 2
    )


def has_stacked_numbers(rows: list[TextRow], boundaries: list[float]) -> bool:
    """Whether two baselines have a number in the same column, each with a label or a further number beside it."""
    seen: set[int] = set()
    for row in rows:
        if len(row) > 1 and not row[0].text[0].islower():
            columns = {column_of(line, boundaries) for line in row if is_value(line)}
            if columns & seen:
                return True
            seen |= columns
    return False


def is_value(line: TextLine) -> bool:
    """A number in brackets may belong to the one above it, and a date or a range may wrap after its dash.

    Right-to-left text has its brackets the other way round.
    """
    return is_quantity(line.text) and line.text[0] not in "([)" and line.text[-1] not in "-–/,("


def _table_rows(rows: list[TextRow], boundaries: list[float]) -> list[list[_CellLine]]:
    by_baseline = _assign_columns(rows, boundaries)
    groups = (
        _rows_by_drawing_order(by_baseline) or _rows_of_whole_cells(by_baseline, len(boundaries) + 1) or by_baseline
    )
    spacings = [_spacing(above, below) for above, below in pairwise(groups)]
    widest_spacing = max(spacings, default=0)
    table_rows: list[list[_CellLine]] = []
    for group, spacing in zip(groups, [math.inf, *spacings], strict=True):
        if not table_rows or not _continues_row(group, table_rows[-1], spacing, widest_spacing):
            table_rows.append([])
        table_rows[-1] += group
    return table_rows


def _assign_columns(rows: list[TextRow], boundaries: list[float]) -> list[list[_CellLine]]:
    right_to_left = is_right_to_left("".join(line.text for line in chain.from_iterable(rows)))

    def column(line: TextLine) -> int:
        from_left = columns_of(line, boundaries)[0]
        return len(boundaries) - from_left if right_to_left else from_left

    return [[_CellLine(line, column(line), alone=len(row) == 1) for line in row] for row in rows]


def _baselines(group: list[_CellLine]) -> list[float]:
    return [member.line.y for member in group]


def _spacing(above: list[_CellLine], below: list[_CellLine]) -> float:
    """A first cell that is centred beside both rows does not count."""
    if all(member.column > 0 for member in below):
        above = [member for member in above if member.column > 0] or above
    return min(_baselines(below)) - max(_baselines(above))


def _continues_row(group: list[_CellLine], above: list[_CellLine], spacing: float, widest_spacing: float) -> bool:
    """Whether these lines are the rest of the row above, which ends `spacing` points higher."""
    if not any(member.line.bold for member in group) and all(member.line.bold for member in above):
        return False
    if {member.column for member in group if is_value(member.line)} & {
        member.column for member in above if is_value(member.line)
    }:
        return False
    if all(member.line.bold for member in group) and not any(
        member.line.bold for member in above if member.column == group[0].column
    ):
        return False
    first_cell_is_empty = all(member.column > 0 for member in group)
    last_lines = {member.column: member.line for member in above[-_MAX_LINES_SEARCHED:]}
    if first_cell_is_empty and all(_reads_on(last_lines.get(member.column), member.line) for member in group):
        return True
    if spacing > MAX_WRAPPED_SPACING * group[0].line.size:
        return False
    is_single_line = len(group) == 1
    is_tight = spacing < _TIGHT_SPACING_SHARE * widest_spacing
    return [first_cell_is_empty, is_single_line, is_tight].count(True) >= _MIN_SIGNS_OF_WRAPPING


def _reads_on(above: TextLine | None, line: TextLine) -> bool:
    """Whether `line` goes on with a phrase that was too long for the line above, however widely they are spaced."""
    if above is None or above.bold != line.bold or line.y - above.y > _MAX_SPACING_IN_CELL * line.size:
        return False
    return line.text[0].islower() and not line.monospaced and " " in above.text and not ends_sentence(above.text)


def _rows_by_drawing_order(by_baseline: list[list[_CellLine]]) -> list[list[_CellLine]] | None:
    """The lines of each row, if the table was drawn cell after cell, as most programs do."""
    drawn = sorted(chain.from_iterable(by_baseline), key=lambda member: member.line.draw_order)
    rows = [[drawn[0]]]
    bottom = drawn[0].line.y
    first_cells = [member.line for member in drawn if member.column == 0]
    widest_label = max((line.width for line in first_cells), default=0)
    # Where most first cells start in lower case, that is no sign of a wrapped line.
    are_capitalised = sum(1 for line in first_cells if line.text[0].islower()) < len(first_cells) / 2
    for previous, current in pairwise(drawn):
        if 0 < current.column < previous.column:
            # The cells to its left are shared with the row above, and may be centred beside both.
            bottom = max(member.line.y for member in rows[-1] if member.column >= current.column)
        drop = (current.line.y - bottom) / current.line.size
        is_wrapped = (
            current.column == previous.column
            and (are_capitalised or current.column > 0)
            and (_reads_on(previous.line, current.line) or _is_rest_of_label(previous, current, widest_label))
        )
        if not is_wrapped and _starts_row(current, previous, drop):
            if drop < _MIN_ROW_DROP:
                return None
            rows.append([])
        elif len(rows) > 1:
            not_shared = (member for member in rows[-2] if member.column >= rows[-1][0].column)
            start_of_row_above = next(not_shared, rows[-2][0])
            if current.line.y <= start_of_row_above.line.y:
                return None
        rows[-1].append(current)
        bottom = max(bottom, current.line.y)
    return rows if len(rows) > 1 else None


def _is_rest_of_label(previous: _CellLine, current: _CellLine, widest: float) -> bool:
    above, line = previous.line, current.line
    if current.column > 0 or above.bold != line.bold or not wraps_to(above, line):
        return False
    if line.text[0].islower() or line.text[0].isupper() or not line.text[0].isalpha():
        return line.text[0].islower()
    # In a script without capitals, a line has wrapped if the next word did not fit behind it.
    next_word = line.text[0] if joins_without_space(above.text, line.text) else line.text.split()[0]
    return above.width + line.width * len(next_word) / len(line.text) > widest + 1


def _rows_of_whole_cells(by_baseline: list[list[_CellLine]], column_count: int) -> list[list[_CellLine]] | None:
    """The lines of each row, if each cell was drawn in one go but the cells in any order, as on a slide."""
    drawn = sorted(chain.from_iterable(by_baseline), key=lambda member: member.line.draw_order)
    column_changes = sum(1 for before, after in pairwise(drawn) if before.column != after.column)
    # In a table that was drawn column by column, a whole column would be taken for one cell.
    if column_changes < _MIN_CHANGES_PER_COLUMN * column_count:
        return None
    cells = [[drawn[0]]]
    for previous, current in pairwise(drawn):
        drop = (current.line.y - previous.line.y) / current.line.size
        is_subheading = previous.alone and previous.line.bold and not current.line.bold
        if current.column != previous.column or not 0 < drop < _MAX_SPACING_IN_CELL or is_subheading:
            cells.append([])
        cells[-1].append(current)
    rows: list[list[_CellLine]] = []
    bottom = -math.inf
    for cell in sorted(cells, key=lambda cell: cell[0].line.y):
        if cell[0].line.y - bottom > _NEW_ROW_DROP * cell[0].line.size:
            rows.append([])
        rows[-1] += cell
        bottom = max(bottom, cell[-1].line.y)
    return rows if len(rows) > 2 else None


def _starts_row(current: _CellLine, previous: _CellLine, drop: float) -> bool:
    if current.column != previous.column:
        return current.column < previous.column or drop > _NEW_ROW_DROP
    # A number does not wrap.
    if current.column == 0 and is_value(current.line) and is_value(previous.line):
        return True
    # The line before was a row with only a first cell, such as a subheading.
    if current.line.bold != previous.line.bold and previous.alone and current.column == 0:
        return True
    follows_lone_cell = current.column == 0 and previous.alone and not current.alone
    return drop > (_NEW_ROW_DROP_IN_FIRST_COLUMN if follows_lone_cell else MAX_WRAPPED_SPACING)
