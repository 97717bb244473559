"""Putting the text of a table into cells. A band is the space between two horizontal rules."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from itertools import chain, pairwise

from ..blocks import PdfTable
from ..content.drawing import RULE_TOLERANCE, Drawing, Rule, join_rules
from ..text.direction import is_right_to_left, logical_order_of_cell
from ..text.lines import TextLine
from ..text.rows import TextRow, group_rows
from .cells import MAX_WRAPPED_SPACING, GridCell, group_into_table_rows, has_stacked_numbers, reads_as_rest, wraps_to
from .columns import MAX_COLUMNS, as_drawn, column_boundaries, column_of, columns_of, split_at_gaps, split_at_rules
from .doubt import are_in_doubt, as_laid_out
from .heads import count_head_lines, read_head
from .regions import TableRegion, covers
from .typed import are_rows_of_numbers

# First cells that are this far apart, with other cells drawn in between, belong to two rows.
_MIN_FIRST_CELL_SPACING = 2.2
_MIN_RULED_ROWS = 3
# In points, from a boundary between columns.
_MAX_RULE_OFFSET = 3
_MIN_LABEL_DROP = 0.4
# A baseline is a row of its own only if it has text in this share of the columns.
_FULL_ROW_SHARE = 0.6


@dataclass
class _GridRow:
    lines: list[TextLine]
    #: The rules along its top. There are none if the row was told from the one above by its text.
    rules_above: list[Rule]


def read_grid(lines: list[TextLine], region: TableRegion, drawing: Drawing) -> PdfTable | None:
    """None if the lines do not stand in columns."""
    right_to_left = is_right_to_left("".join(line.text for line in lines))
    if not right_to_left:
        lines = [part for line in lines for part in as_drawn(line)]
    if region.vertical:
        lines = [part for line in lines for part in split_at_rules(line, region.vertical)]
    baselines = group_rows(lines)
    # The short rules below headings do not mark a region, so they are not among its own.
    near = region.box.grown(RULE_TOLERANCE)
    rules = join_rules(rule for rule in drawing.horizontal if near.top < rule.position < near.bottom)
    rules = [rule for rule in rules if rule.start < near.right and rule.end > near.left] + region.horizontal
    # Only a gap in a stroked rule shows a merged cell. The region's rules include the edges of fills.
    stroked = drawing.vertical if region.vertical else []
    head_length = count_head_lines(baselines, rules, right_to_left=right_to_left)
    boundaries = column_boundaries(baselines[:head_length], baselines[head_length:], region)
    if not boundaries or len(boundaries) >= MAX_COLUMNS:
        return None
    baselines = [[part for line in row for part in split_at_gaps(line, boundaries)] for row in baselines]
    head, body = baselines[:head_length], baselines[head_length:]
    if head and all(_is_stroked(position, body[0][0], stroked) for position in boundaries):
        # Every cell has its frame, so the rules alone tell the head's cells too.
        region = _with_rules_at_corners(region, head)
        grid = _read_rows(baselines, boundaries, region, stroked, head_length, right_to_left=right_to_left)
        head_lines = set(chain.from_iterable(head))
        head_rows = sum(1 for cells in grid if any(head_lines.intersection(cell.lines) for cell in cells))
    else:
        with_rules = region._replace(horizontal=rules)
        grid = read_head(head, body, boundaries, with_rules, right_to_left=right_to_left) if head else []
        head_rows = len(grid)
        grid += _read_rows(body, boundaries, region, stroked, head_length=0, right_to_left=right_to_left)
    table = as_table(grid)
    table.head_rows = max(1, head_rows)
    if are_in_doubt(grid[:head_rows], grid[head_rows:]):
        table.as_laid_out = as_laid_out(baselines)
    return table


def _is_stroked(position: float, line: TextLine, stroked: list[Rule]) -> bool:
    """Whether a rule is drawn there beside this line or soon after it, as a subheading has none."""
    return any(
        abs(rule.position - position) < _MAX_RULE_OFFSET and rule.end > line.y
        for rule in stroked
        if rule.start < line.y + 5 * line.size
    )


def _with_rules_at_corners(region: TableRegion, head: list[TextRow]) -> TableRegion:
    """Where a vertical rule starts between two lines of the head, a heading ends, with or without a rule below it."""
    added = []
    for above, below in pairwise(head):
        for corner in (rule for rule in region.vertical if above[0].middle < rule.start < below[0].middle):
            if not any(abs(rule.position - corner.start) < 2 * RULE_TOLERANCE for rule in region.horizontal):
                sides = [rule.position for rule in region.vertical if covers(rule, above[0].middle)]
                left = max((side for side in sides if side < corner.position), default=region.box.left)
                right = min((side for side in sides if side > corner.position), default=region.box.right)
                added.append(Rule(corner.start, left, right))
    return region._replace(horizontal=sorted({*region.horizontal, *added}))


def _read_rows(
    baselines: list[TextRow],
    boundaries: list[float],
    region: TableRegion,
    stroked: list[Rule],
    head_length: int,
    *,
    right_to_left: bool,
) -> list[list[GridCell]]:
    """The cells of each row, in the order of reading."""
    rows = _rows(baselines, region, boundaries, head_length)
    middles = [row.lines[0].middle for row in rows]
    borders = [_border_by_row(position, middles, stroked) for position in boundaries]
    grid = [_cells(row, boundaries, [border[index] for border in borders]) for index, row in enumerate(rows)]
    edges = [region.box.left, *boundaries, region.box.right]
    if right_to_left:
        grid, edges = [cells[::-1] for cells in grid], edges[::-1]
    if any(any(border) for border in borders):
        _merge_downwards(grid, rows, edges)
    elif len(rows) >= _MIN_RULED_ROWS and all(row.rules_above for row in rows[1:]):
        # Without vertical rules, only a first cell is taken to be shared. Elsewhere the gap may be in a fill.
        _merge_downwards(grid, rows, edges[:2])
    _merge_wrapped_labels(grid)
    _merge_labels_of_groups(grid, rows)
    return grid


def _rows(
    all_baselines: list[TextRow], region: TableRegion, boundaries: list[float], head_length: int
) -> list[_GridRow]:
    positions = sorted({rule.position for rule in region.horizontal})
    head = set(chain.from_iterable(all_baselines[:head_length]))
    bands: dict[int, list[TextLine]] = {}
    for line in chain.from_iterable(all_baselines):
        bands.setdefault(bisect_right(positions, line.middle), []).append(line)
    rows: list[_GridRow] = []
    previous = 0
    for index, lines in sorted(bands.items()):
        above = positions[previous:index]
        rules = [rule for rule in region.horizontal if rule.position in above]
        baselines = group_rows(lines)
        is_body = not head.issuperset(lines)
        is_whole_body = not region.vertical and len(baselines) == len(all_baselines) - head_length
        is_most_of_table = is_whole_body or len(baselines) >= max(3, len(all_baselines) / 2)
        if not positions or (
            is_body and _holds_several_rows(baselines, boundaries, region, is_most_of_table=is_most_of_table)
        ):
            first, *rest = group_into_table_rows(baselines, boundaries)
        else:
            first, rest = lines, []
        rows += [_GridRow(first, rules), *(_GridRow(group, []) for group in rest)]
        previous = index
    return rows


def _holds_several_rows(
    baselines: list[TextRow], boundaries: list[float], region: TableRegion, *, is_most_of_table: bool
) -> bool:
    """Whether a band has rows without rules between them, and not one row of wrapped cells."""
    if len(baselines) < 2:
        return False
    if has_stacked_numbers(baselines, boundaries) or _first_column_starts_again(baselines, boundaries):
        return True
    min_cells = max(2, _FULL_ROW_SHARE * (len(boundaries) + 1))
    full = [row for row in baselines if len({column_of(line, boundaries) for line in row}) >= min_cells]
    if len(full) < 2:
        first, second = baselines[:2]
        return is_most_of_table and len(first) == 1 and first[0].bold and not second[0].bold
    # Nearly all programs finish a cell before they draw the next, so a step back to the left starts a row.
    drawn = sorted(chain.from_iterable(baselines), key=lambda line: line.draw_order)
    columns = [column_of(line, boundaries) for line in drawn]
    if columns in (sorted(columns), sorted(columns, reverse=True)):
        return is_most_of_table and not region.vertical and len(full) > 2
    # A label in lower case is the rest of the first, unless that is in lower case too.
    starts_lower = [row[0].text[0].islower() for row in full]
    return is_most_of_table or (len(full) == len(baselines) and (starts_lower[0] or not any(starts_lower)))


def _first_column_starts_again(baselines: list[TextRow], boundaries: list[float]) -> bool:
    """Whether the first cell ends, the others go on, and then a further first cell is drawn beside new cells."""
    drawn = sorted(chain.from_iterable(baselines), key=lambda line: line.draw_order)
    last_of_first_cell = None
    has_started_again = False
    previous_column = 0
    for line in drawn:
        column = column_of(line, boundaries)
        if column > 0 and has_started_again:
            return True
        if column == 0:
            if previous_column > 0 and last_of_first_cell:
                has_started_again = line.y - last_of_first_cell.y > _MIN_FIRST_CELL_SPACING * line.size
            last_of_first_cell = line
        previous_column = column
    return False


def _border_by_row(position: float, middles: list[float], stroked: list[Rule]) -> list[bool | None]:
    """For each row, whether a rule is drawn at this boundary. None if that says nothing, as few rows have one."""
    rules = [rule for rule in stroked if abs(rule.position - position) < _MAX_RULE_OFFSET]
    drawn: list[bool | None] = [any(covers(rule, middle) for rule in rules) for middle in middles] if rules else []
    return drawn if drawn.count(True) >= len(middles) / 2 else [None] * len(middles)


def _cells(row: _GridRow, boundaries: list[float], borders: list[bool | None]) -> list[GridCell]:
    spans = [columns_of(line, boundaries) for line in row.lines]
    crossed = {column for span in spans if len(span) > 1 for column in span[:-1]}
    occupied = set(chain.from_iterable(spans))
    if len(row.lines) == 1 and 0 in crossed and not any(borders):
        # A subheading that runs on into the next columns is not their value.
        return [GridCell(row.lines)] * (len(boundaries) + 1)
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
        cells[column_of(line, boundaries)].lines.append(line)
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


def _merge_wrapped_labels(grid: list[list[GridCell]]) -> None:
    """A first cell that wraps beside several rows was drawn whole, before any of their other cells."""
    for above, cells in pairwise(grid):
        upper, lower = above[0], cells[0]
        if not (upper.lines and lower.lines and wraps_to(upper.lines[-1], lower.lines[0])) or cells.count(lower) > 1:
            continue
        others = [line.draw_order for cell in above if cell is not upper for line in cell.lines]
        if others and 0 < min(others) - lower.lines[-1].draw_order <= 2 and reads_as_rest(lower.lines[0]):
            upper.lines += lower.lines
            cells[0] = upper


def _merge_labels_of_groups(grid: list[list[GridCell]], rows: list[_GridRow]) -> None:
    """A first cell that was drawn with one row but stands lower down spans the next rows. The others then do too."""

    def stands_lower(cells: list[GridCell]) -> bool:
        label, others = cells[0].lines, [line for cell in cells if cell is not cells[0] for line in cell.lines]
        return bool(label and others) and label[-1].y - max(line.y for line in others) > _MIN_LABEL_DROP * label[0].size

    unlabelled = [
        (above, cells)
        for (above, cells), row in zip(pairwise(grid), rows[1:], strict=True)
        if not cells[0].lines and not row.rules_above and above[0] is not above[1] and cells[0] is not cells[1]
    ]
    if any(len(above[0].lines) == 1 and stands_lower(above) for above, _ in unlabelled):
        for above, cells in unlabelled:
            cells[0] = above[0]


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
    texts = {cell: [line.runs for line in _in_reading_order(cell.lines)] for cell in every_cell}
    lines = [line for cell in every_cell for line in cell.lines]
    if all(line.monospaced for line in lines) and are_rows_of_numbers(group_rows(lines)):
        # The table was typed, so its font marks no code.
        for runs in chain.from_iterable(texts.values()):
            runs[:] = [run._replace(code=False) for run in runs]
    if is_right_to_left("".join(line.text for line in lines)):
        for runs in chain.from_iterable(texts.values()):
            runs[:] = [run._replace(text=logical_order_of_cell(run.text)) for run in runs]
    rows = [[texts[cells[column]] for column in sorted(columns)] for cells in grid]
    return PdfTable.of(rows, lines)


def _in_reading_order(lines: list[TextLine]) -> list[TextLine]:
    return lines if len(lines) < 2 else list(chain.from_iterable(group_rows(lines)))


def _own_cell_count(grid: list[list[GridCell]], column: int) -> int:
    return sum(1 for cells in grid if cells[column].lines and cells.count(cells[column]) == 1)
