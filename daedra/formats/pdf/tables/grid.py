"""Putting the text of a ruled region into cells. A band is the space between two horizontal rules."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from copy import copy
from dataclasses import dataclass, field
from itertools import chain, combinations, pairwise

from ..blocks import PdfTable
from ..content.drawing import Rule
from ..text.direction import is_right_to_left
from ..text.lines import Extent, TextLine, extent
from ..text.rows import TextRow, group_rows
from .cells import MAX_WRAPPED_SPACING, group_into_table_rows
from .columns import column_boundaries, split_at_gaps, split_at_rules
from .regions import TableRegion, covers

MAX_COLUMNS = 60
# First cells that are this far apart, with other cells drawn in between, belong to two rows.
_MIN_FIRST_CELL_SPACING = 2.2
_MIN_RULED_ROWS = 4
# A baseline is a row of its own only if it has text in this share of the columns.
_FULL_ROW_SHARE = 0.6
# A line must reach this many ems past a boundary, on both sides, to span it.
_MIN_OVERHANG = 0.5
NUMBER = re.compile(r"[-+−–(<>~$€£]*\d[\d.,]*\s?[%)*kKMB]*")
_MAX_UPPER_ROWS = 2
# How far a heading's centre may be from that of its columns.
_MAX_OFFSET = 0.6


@dataclass(eq=False)
class GridCell:
    """A merged cell is one object, which stands at each of its places in the grid."""

    lines: list[TextLine] = field(default_factory=list)


@dataclass
class _GridRow:
    lines: list[TextLine]
    #: The rules along its top. There are none if the row was told from the one above by its text.
    rules_above: list[Rule]


def read_grid(lines: list[TextLine], region: TableRegion, *, stroked: list[Rule]) -> PdfTable | None:
    """`stroked` are the page's vertical rules without the edges of fills. Only a gap in those shows a merged cell."""
    lines = [part for line in lines for part in split_at_rules(line, region.vertical)]
    boundaries = column_boundaries(group_rows(lines), region)
    if not boundaries or len(boundaries) >= MAX_COLUMNS:
        return None
    lines = [part for line in lines for part in split_at_gaps(line, boundaries)]
    if not any(rule in stroked for rule in region.vertical if rule.position in boundaries):
        lines = widen_spanning_heads(lines, boundaries)
    rows = _rows(lines, region, boundaries)
    borders = [_border_by_row(position, rows, stroked, region) for position in boundaries]
    grid = [_cells(row, boundaries, [border[index] for border in borders]) for index, row in enumerate(rows)]
    edges = [region.box.left, *boundaries, region.box.right]
    if any(any(border) for border in borders):
        _merge_downwards(grid, rows, edges)
    elif len(rows) >= _MIN_RULED_ROWS and all(row.rules_above for row in rows[1:]):
        # Without vertical rules, only a first cell is taken to be shared. Elsewhere the gap may be in a fill.
        _merge_downwards(grid, rows, edges[:2])
    if is_right_to_left("".join(line.text for line in lines)):
        grid = [cells[::-1] for cells in grid]
    return as_table(grid)


def _rows(lines: list[TextLine], region: TableRegion, boundaries: list[float]) -> list[_GridRow]:
    positions = sorted({rule.position for rule in region.horizontal})
    bands: dict[int, list[TextLine]] = {}
    for line in lines:
        bands.setdefault(bisect_right(positions, line.middle), []).append(line)
    baseline_count = len(group_rows(lines))
    rows: list[_GridRow] = []
    previous = 0
    for index in sorted(bands):
        above = positions[previous:index]
        rules = [rule for rule in region.horizontal if rule.position in above]
        baselines = group_rows(bands[index])
        is_most_of_table = len(baselines) > 2 and len(baselines) >= baseline_count / 2
        if _holds_several_rows(baselines, boundaries, is_body=is_most_of_table, is_head=not rows, region=region):
            first, *rest = group_into_table_rows(baselines, [region.box.left, *boundaries])
        elif not rows and not region.vertical:
            first, *rest = _head_rows(baselines, boundaries)
        else:
            first, rest = bands[index], []
        rows += [_GridRow(first, rules), *(_GridRow(group, []) for group in rest)]
        previous = index
    return rows


def _holds_several_rows(
    baselines: list[TextRow], boundaries: list[float], *, is_body: bool, is_head: bool, region: TableRegion
) -> bool:
    """Whether a band has rows without rules between them, and not one row of wrapped cells."""
    min_cells = max(2, _FULL_ROW_SHARE * (len(boundaries) + 1))
    full = [row for row in baselines if len({_column_of(line, boundaries) for line in row}) >= min_cells]
    if is_head and not is_body:
        return False
    if _first_column_starts_again(baselines, boundaries):
        return True
    if len(full) < 2:
        return False
    with_numbers = [row for row in full if sum(1 for line in row if NUMBER.fullmatch(line.text)) >= len(row) / 2]
    if len(with_numbers) > 1:
        return True
    # Nearly all programs finish a cell before they draw the next, so a step back to the left starts a row.
    drawn = sorted(chain.from_iterable(baselines), key=lambda line: line.draw_order)
    columns = [_column_of(line, boundaries) for line in drawn]
    if columns in (sorted(columns), sorted(columns, reverse=True)):
        return is_body and not region.vertical and len(full) > 2
    return is_body or (len(full) == len(baselines) and not any(row[0].text[0].islower() for row in full[1:]))


def _first_column_starts_again(baselines: list[TextRow], boundaries: list[float]) -> bool:
    """Whether the first cell ends, the others go on, and then a further first cell is drawn beside new cells."""
    drawn = sorted(chain.from_iterable(baselines), key=lambda line: line.draw_order)
    last_of_first_cell = None
    has_started_again = False
    previous_column = 0
    for line in drawn:
        column = _column_of(line, boundaries)
        if column > 0 and has_started_again:
            return True
        if column == 0:
            if previous_column > 0 and last_of_first_cell:
                has_started_again = line.y - last_of_first_cell.y > _MIN_FIRST_CELL_SPACING * line.size
            last_of_first_cell = line
        previous_column = column
    return False


def _head_rows(baselines: list[TextRow], boundaries: list[float]) -> list[list[TextLine]]:
    """A heading over several columns ends a row, as each column's own heading follows below it."""
    rows: list[list[TextLine]] = [[]]
    for above, row in pairwise([[], *baselines]):
        spans = [any(len(_columns_of(line, boundaries)) > 1 for line in each) for each in (above, row)]
        if spans == [True, False]:
            rows.append([])
        rows[-1] += row
    return rows


def _column_of(line: TextLine, boundaries: list[float]) -> int:
    return bisect_right(boundaries, line.centre)


def _columns_of(line: TextLine, boundaries: list[float]) -> range:
    overhang = min(_MIN_OVERHANG * line.size, line.width / 2)
    first = bisect_right(boundaries, line.left + overhang)
    return range(first, max(first, bisect_left(boundaries, line.right - overhang)) + 1)


def _border_by_row(
    position: float, rows: list[_GridRow], stroked: list[Rule], region: TableRegion
) -> list[bool | None]:
    """For each row, whether a rule is drawn at this boundary. None if that says nothing, as few rows have one."""
    rules = [rule for rule in stroked if abs(rule.position - position) < 3] if region.vertical else []
    drawn = [any(covers(rule, row.lines[0].middle) for rule in rules) for row in rows]
    return [has_rule if drawn.count(True) >= len(rows) / 2 else None for has_rule in drawn]


def _cells(row: _GridRow, boundaries: list[float], borders: list[bool | None]) -> list[GridCell]:
    crossed = {column for line in row.lines for column in _columns_of(line, boundaries)[:-1]}
    occupied = {column for line in row.lines for column in _columns_of(line, boundaries)}
    cells = [GridCell()]
    has_text = 0 in occupied
    for column, border in enumerate(borders, 1):
        is_crossed = column - 1 in crossed and not border
        is_open = border is False and not (has_text and column in occupied)
        if is_crossed or is_open:
            cells.append(cells[-1])
            has_text = has_text or column in occupied
        else:
            cells.append(GridCell())
            has_text = column in occupied
    for line in row.lines:
        cells[_column_of(line, boundaries)].lines.append(line)
    return cells


def _merge_downwards(grid: list[list[GridCell]], rows: list[_GridRow], edges: list[float]) -> None:
    """Merge the cells between which the rule of their row is left out."""
    for (above, cells), row in zip(pairwise(grid), rows[1:], strict=True):
        for column, (left, right) in enumerate(pairwise(edges)):
            upper, lower = above[column], cells[column]
            if (
                upper is lower
                or not row.rules_above
                or any(covers(rule, (left + right) / 2) for rule in row.rules_above)
            ):
                continue
            if [cell is upper for cell in above] != [cell is lower for cell in cells]:
                continue
            if upper.lines and lower.lines and not _is_wrapped(upper.lines[-1], lower.lines[0]):
                continue
            upper.lines += lower.lines
            cells[:] = [upper if cell is lower else cell for cell in cells]


def _is_wrapped(above: TextLine, line: TextLine) -> bool:
    return line.y - above.y < MAX_WRAPPED_SPACING * line.size and abs(line.draw_order - above.draw_order) <= 2


def as_table(grid: list[list[GridCell]]) -> PdfTable:
    columns = []
    seen: set[GridCell] = set()
    # A column that adds no text is only the padding of a cell or the space between two rules.
    for column in sorted(range(len(grid[0])), key=lambda column: -_own_cell_count(grid, column)):
        with_text = {cells[column] for cells in grid if cells[column].lines}
        if with_text - seen:
            columns.append(column)
        seen |= with_text
    every_cell = dict.fromkeys(chain.from_iterable(grid))
    texts = {cell: [line.runs for row in group_rows(cell.lines) for line in row] for cell in every_cell}
    rows = [[texts[cells[column]] for column in sorted(columns)] for cells in grid]
    return PdfTable.of(rows, [line for cells in grid for cell in dict.fromkeys(cells) for line in cell.lines])


def _own_cell_count(grid: list[list[GridCell]], column: int) -> int:
    return sum(1 for cells in grid if cells[column].lines and cells.count(cells[column]) == 1)


def widen_spanning_heads(lines: list[TextLine], boundaries: list[float]) -> list[TextLine]:
    """Make each heading that is centred over several columns as wide as they are, however short its text is."""
    rows = group_rows(lines)
    widened: dict[TextLine, TextLine] = {}
    for index, row in enumerate(rows[: min(_MAX_UPPER_ROWS, len(rows) - 2)]):
        if len(row) > len(boundaries):
            break
        extents = _column_extents(rows[index + 1 :], boundaries)
        for line in row:
            span = _span_of(line, row, extents)
            if span:
                widened[line] = copy(line)
                widened[line].left, widened[line].right = span
    return [widened.get(line, line) for line in lines]


def _column_extents(rows: list[TextRow], boundaries: list[float]) -> list[Extent]:
    """Where the text of each column starts and ends."""
    columns: dict[int, list[TextLine]] = {}
    for line in chain.from_iterable(rows):
        column = bisect_right(boundaries, line.left)
        if column == bisect_right(boundaries, line.right):
            columns.setdefault(column, []).append(line)
    return sorted(map(extent, columns.values()))


def _span_of(line: TextLine, row: TextRow, extents: list[Extent]) -> Extent | None:
    """The widest range of columns that has the line at its centre, and no other heading of the row above it."""
    centre = line.centre
    if any(map(line.is_aligned_in, extents)):
        return None
    others = [other.centre for other in row if other is not line]
    spans = [
        (left, right)
        for (left, _), (_, right) in combinations(extents, 2)
        if abs((left + right) / 2 - centre) < _MAX_OFFSET * line.size
        and not any(left - (centre - left) / 2 < other < right + (right - centre) / 2 for other in others)
    ]
    return max(spans, key=lambda span: span[1] - span[0], default=None)
