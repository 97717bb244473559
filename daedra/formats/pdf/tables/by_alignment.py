"""Finding tables by alignment: rows whose cells leave white space between them at the same positions.

This is for tables without rules. `cells` puts the lines of a table that was found into its cells.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from ..blocks import DOT_LEADER, PdfParagraph, PdfTable, RunLines, cell_text
from ..content.drawing import Drawing, Rule
from ..text.lines import TextLine, bounds
from ..text.list_markers import is_marker
from ..text.rows import TextRow
from .cells import build_table
from .columns import MIN_COLUMN_GAP, has_cells
from .grid import read_grid
from .lookalikes import are_equations, are_footnotes, is_chart, is_commented_code, is_contents, is_side_by_side_prose
from .regions import TableRegion

_MAX_COLUMNS = 40
_MAX_WRAPPED_LINES = 12
# Aligned rows that are no table are tried again from their second row, unless they are this many or more.
_RETRY_ROWS = 10
# A row in type this much larger than the row above is a heading.
_HEADING_SIZE_RATIO = 1.2
# Distances between baselines: of two rows, of a line that is alone in its row, and of the lines of one cell.
_MAX_ROW_SPACING = 3.5
_MAX_SPACING_OF_MANY_CELLS = 4.5
_MAX_LONE_LINE_SPACING = 2.2
_MAX_WRAPPED_SPACING = 1.6
# The white space between columns: in a table of only two rows, and within what was taken for one line.
_MIN_TWO_ROW_COLUMN_GAP = 1.1
_MIN_INNER_GAP = 0.4
_MAX_SPANNED_CELL_WIDTH = 12


class _TableColumn(NamedTuple):
    left: float
    right: float


class _AlignedRows(NamedTuple):
    rows: list[TextRow]
    columns: list[_TableColumn]


def find_by_alignment(rows: list[TextRow], drawing: Drawing) -> Iterator[PdfTable | PdfParagraph | list[TextRow]]:
    """The tables, the entries of tables of contents, and the stretches of other rows between them."""
    start = 0
    text_start = 0
    while start < len(rows):
        aligned = _aligned_rows(rows, start)
        end = start + len(aligned.rows)
        blocks = _as_blocks(aligned, drawing) if _is_table(aligned) else []
        if blocks:
            if text_start < start:
                yield rows[text_start:start]
            yield from blocks
            start = text_start = end
        elif len(aligned.rows) < _RETRY_ROWS:
            start += 1
        else:
            start = end
    if text_start < len(rows):
        yield rows[text_start:]


def _as_blocks(aligned: _AlignedRows, drawing: Drawing) -> list[PdfTable] | list[PdfParagraph]:
    """Empty if the rows only look like a table."""
    if are_equations(aligned.rows) or is_side_by_side_prose(aligned.rows):
        return []
    listed_contents = is_contents(aligned.rows)
    rows, columns = _split_tight_cells(aligned)
    starts = _column_starts(rows, columns)
    table = _with_spanning_head(rows, starts) or build_table(rows, column_starts=starts)
    table.is_only_aligned = True
    if listed_contents or are_footnotes(table):
        return [_contents_entry(row, size=rows[0][0].size) for row in table.rows]
    return [] if is_chart(table, list(chain.from_iterable(rows)), drawing) else [table]


def _with_spanning_head(rows: list[TextRow], starts: list[float]) -> PdfTable | None:
    """A heading over several columns makes them seem one, in which most rows then have two cells."""
    crowded = [row for row in rows if len({bisect_right(starts, line.left) for line in row}) < len(row)]
    if len(rows) < 3 or len(crowded) < len(rows) / 2 or rows[0] in crowded:
        return None
    lines = list(chain.from_iterable(rows))
    box = bounds(lines)
    last_of_head = crowded[0][0]
    below_head = Rule(last_of_head.y, box.left, box.right)
    if crowded[0] is not rows[1] or any(line.width > _MAX_SPANNED_CELL_WIDTH * line.size for line in rows[1]):
        return None
    return read_grid(lines, TableRegion(box, [below_head], []), stroked=[])


def _column_starts(rows: list[TextRow], columns: list[_TableColumn]) -> list[float]:
    """A centred heading may miss the short text below it, which then seems to be a column without a heading."""
    starts = [column.left for column in columns]
    in_head = {bisect_right(starts, line.left) - 1 for line in rows[0]}
    in_body = {bisect_right(starts, line.left) - 1 for line in chain.from_iterable(rows[1:])}
    only_head, only_body = in_head - in_body, in_body - in_head
    kept = starts[:1]
    for index in range(1, len(starts)):
        pair = {index - 1, index}
        if pair & only_head and pair & only_body:
            only_head, only_body = only_head - pair, only_body - pair
        else:
            kept.append(starts[index])
    return kept


def _contents_entry(cells: list[RunLines], size: float) -> PdfParagraph:
    lines = list(chain.from_iterable(cells))
    return PdfParagraph(lines, cell_text(lines), size=round(size, 1), in_contents=True)


def _may_be_table_row(row: TextRow) -> bool:
    return has_cells(row) and len(row) <= _MAX_COLUMNS and not any(DOT_LEADER.search(line.text) for line in row)


def _aligned_rows(rows: list[TextRow], start: int) -> _AlignedRows:
    """The rows from `start` on that keep to the columns of the first."""
    if not _may_be_table_row(rows[start]):
        return _AlignedRows(rows=[], columns=[])
    columns = [_TableColumn(line.left, line.right) for line in rows[start]]
    # A line that is alone in its row is accepted only with a later row, unless it is the rest of a wrapped cell.
    accepted_end = start + 1
    accepted_columns = columns
    head_size = rows[start][0].size
    for index in range(start + 1, len(rows)):
        row = rows[index]
        first, first_above = row[0], rows[index - 1][0]
        size = max(line.size for each in (rows[accepted_end - 1], rows[index - 1]) for line in each)
        spacing = first.y - first_above.y
        max_spacing = _MAX_ROW_SPACING if len(row) < 3 else _MAX_SPACING_OF_MANY_CELLS
        if spacing > max_spacing * size or min(line.size for line in row) > _HEADING_SIZE_RATIO * max(size, head_size):
            break
        if index - accepted_end > _MAX_WRAPPED_LINES or (len(row) > 1 and not _may_be_table_row(row)):
            break
        columns = _fit_row(columns, row)
        if not columns:
            break
        in_later_column = first.left > columns[0].right
        drawn_with_last_row = first.draw_order < rows[accepted_end - 1][-1].draw_order
        is_wrapped = (in_later_column or drawn_with_last_row) and spacing < _MAX_WRAPPED_SPACING * size
        if len(row) > 1 or is_wrapped:
            accepted_end = index + 1
            accepted_columns = columns
            continue
        is_far = spacing > _MAX_LONE_LINE_SPACING * size
        if is_far and not (_starts_tall_cell(rows, index) or _is_row_with_empty_cells(rows, index, start)):
            break
        # The first column often has no heading, and may start with a subheading.
        starts_first_column = index == start + 1 and first.right < accepted_columns[0].left
        if len(columns) > len(accepted_columns) and not starts_first_column:
            break
    return _AlignedRows(rows[start:accepted_end], accepted_columns)


def _is_row_with_empty_cells(rows: list[TextRow], index: int, start: int) -> bool:
    """Whether a line that is alone has the size, the margin and the even spacing of the rows around it."""
    if index + 1 == len(rows):
        return False
    firsts = [row[0] for row in rows[max(start, index - 2) : index + 2]]
    spacings = [below.y - above.y for above, below in pairwise(firsts)]
    styles = {(round(line.left), round(line.size)) for line in firsts[-3:]}
    # A bold row below would be the head of another table.
    goes_on = len(rows[index + 1]) > 1 and not all(line.bold for line in rows[index + 1])
    return max(spacings) - min(spacings) < 1 and len(styles) == 1 and goes_on


def _starts_tall_cell(rows: list[TextRow], index: int) -> bool:
    """Cells are often centred vertically, so that the first line of the tallest is alone on its baseline."""
    line = rows[index][0]
    following = rows[index + 1 : index + 3]
    return any(
        len(row) > 1 and row[0].draw_order < line.draw_order < row[-1].draw_order + len(row) for row in following
    )


def _fit_row(columns: list[_TableColumn], row: TextRow) -> list[_TableColumn]:
    """The columns, widened or added to so that they hold the row. Empty if that would make two of them merge."""
    min_gap = MIN_COLUMN_GAP * row[0].size
    fitted: list[_TableColumn] = []
    for column in sorted(columns + [_TableColumn(line.left, line.right) for line in row]):
        if not fitted or column.left >= fitted[-1].right + min_gap:
            fitted.append(column)
        elif column.right > fitted[-1].right:
            fitted[-1] = _TableColumn(fitted[-1].left, column.right)
    starts = [column.left for column in fitted]
    new_indexes = {bisect_right(starts, column.left) for column in columns}
    stayed_apart = len(new_indexes) == len(columns)
    return fitted if stayed_apart and len(fitted) <= _MAX_COLUMNS else []


def _count_rows_with_cells(rows: list[TextRow]) -> int:
    """The tall brackets and the operators of a formula are no cells."""
    return sum(1 for row in rows if sum(1 for line in row if line.text.strip("()[]{}=, ")) > 1)


def _is_table(aligned: _AlignedRows) -> bool:
    row_count = _count_rows_with_cells(aligned.rows)
    if row_count < 2 or all(line.monospaced for line in chain.from_iterable(aligned.rows)):
        return False
    if is_commented_code(aligned.rows):
        return False
    if row_count > 2:
        return True
    # The wide spaces of two justified lines may line up by chance.
    narrowest_gap = min(after.left - before.right for before, after in pairwise(aligned.columns))
    first_line = aligned.rows[0][0]
    return narrowest_gap > _MIN_TWO_ROW_COLUMN_GAP * first_line.size


def _split_tight_cells(table: _AlignedRows) -> _AlignedRows:
    """Split cells that are so close that they were taken for one line, as after a right-aligned column.

    Such a gap is narrow, but it ends at the same position in most rows.
    """
    gap_counts = Counter(position for line in chain.from_iterable(table.rows) for _, position in _inner_gaps(line))
    threshold = max(1, _count_rows_with_cells(table.rows) / 2)
    cell_starts = {position for position, count in gap_counts.items() if count > threshold}
    if not cell_starts:
        return table
    rows: list[TextRow] = []
    columns: list[_TableColumn] = []
    for row in table.rows:
        rows.append([part for line in row for part in _split_line(line, cell_starts)])
        columns = _fit_row(columns, rows[-1])
        if not columns:
            return table
    return _AlignedRows(rows, columns)


def _split_line(line: TextLine, cell_starts: set[int]) -> list[TextLine]:
    return line.split_before([index for index, position in _inner_gaps(line) if position in cell_starts])


def _inner_gaps(line: TextLine) -> Iterator[tuple[int, int]]:
    """The index and the rounded position of each fragment that follows a gap."""
    for index, (before, fragment) in enumerate(pairwise(line.fragments), 1):
        is_gap = fragment.left - before.right > _MIN_INNER_GAP * line.size
        if is_gap and before.text.strip() and fragment.text.strip() and not is_marker(before.text):
            yield index, round(fragment.left)
