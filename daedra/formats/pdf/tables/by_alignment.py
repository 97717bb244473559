"""Finding tables by alignment: rows whose cells leave white space between them at the same positions.

This is for tables without rules. `grid` puts the lines of a table that was found into its cells.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, dropwhile, pairwise
from typing import NamedTuple

from ..blocks import CAPTION, DOT_LEADER, PdfParagraph, PdfTable, RunLines, cell_text, ends_sentence
from ..content.drawing import Drawing
from ..text.lines import bounds
from ..text.rows import TextRow
from .columns import MIN_COLUMN_GAP, has_cells, split_at_gaps
from .grid import read_grid
from .heads import MAX_HEAD_LINES
from .lookalikes import (
    are_equations,
    are_footnotes,
    are_listed_items,
    are_margin_notes,
    are_scattered_labels,
    are_wide_spaces,
    is_chart,
    is_commented_code,
    is_contents,
    is_numbered_code,
    is_numbered_heading,
    is_side_by_side_prose,
)
from .numbers import is_amount, is_quantity
from .outer_rows import rows_above, rows_below
from .regions import TableRegion
from .typed import are_rows_of_numbers, cut_into_cells, is_listing, is_typed_rule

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
# The white space between columns in a table of only two rows.
_MIN_TWO_ROW_COLUMN_GAP = 1.1


class _TableColumn(NamedTuple):
    left: float
    right: float


class _AlignedRows(NamedTuple):
    rows: list[TextRow]
    columns: list[_TableColumn]


class _Found(NamedTuple):
    """The blocks that the rows from `start` to before `end` make."""

    start: int
    end: int
    blocks: list[PdfTable] | list[PdfParagraph]


def find_by_alignment(
    rows: list[TextRow], drawing: Drawing, *, typewritten: bool
) -> Iterator[PdfTable | PdfParagraph | list[TextRow]]:
    """The tables, the entries of tables of contents, and the stretches of other rows between them.

    A `typewritten` page is monospaced throughout, so its font is no sign of code.
    """
    typewritten = typewritten and not is_listing(rows)
    kept = [index for index, row in enumerate(rows) if not is_typed_rule(row)]
    cut = [cut_into_cells(rows[index], typewritten=typewritten) for index in kept]
    text_start = 0
    for start, end, blocks in _find(cut, drawing, typewritten=typewritten):
        if text_start < kept[start]:
            yield rows[text_start : kept[start]]
        yield from blocks
        text_start = kept[end - 1] + 1
    if text_start < len(rows):
        yield rows[text_start:]


def _find(rows: list[TextRow], drawing: Drawing, *, typewritten: bool) -> list[_Found]:
    found: list[_Found] = []
    start = 0
    while start < len(rows):
        aligned = _aligned_rows(rows, start)
        end = start + len(aligned.rows)
        blocks = _as_blocks(aligned.rows, drawing) if _is_table(aligned, typewritten=typewritten) else []
        if not blocks:
            start = start + 1 if len(aligned.rows) < _RETRY_ROWS else end
            continue
        table = _Found(start, end, blocks)
        if isinstance(blocks[0], PdfTable):
            table = _with_outer_rows(table, rows, found, drawing)
        found = [*(earlier for earlier in found if earlier.end <= table.start), table]
        start = table.end
    return found


def _with_outer_rows(table: _Found, rows: list[TextRow], earlier: list[_Found], drawing: Drawing) -> _Found:
    """A head of several lines may have been taken for a table of its own, which this one then takes in."""
    own = rows[table.start : table.end]
    box = bounds(list(chain.from_iterable(own)))
    above = rows[max(0, table.start - MAX_HEAD_LINES) : table.start]
    start = table.start - len(rows_above(above, own, box))
    if earlier and earlier[-1].start < start:
        start = max(start, earlier[-1].end)
    end = table.end + len(rows_below(rows[table.end : table.end + MAX_HEAD_LINES], own, box.width))
    blocks = _as_blocks(rows[start:end], drawing) if (start, end) != table[:2] else []
    return _Found(start, end, blocks) if blocks else table


def _as_blocks(rows: list[TextRow], drawing: Drawing) -> list[PdfTable] | list[PdfParagraph]:
    """Empty if the rows only look like a table."""
    lookalikes = are_equations, is_side_by_side_prose, are_wide_spaces, are_listed_items, are_margin_notes
    if any(is_lookalike(rows) for is_lookalike in lookalikes):
        return []
    listed_contents = is_contents(rows)
    lines = list(chain.from_iterable(rows))
    table = read_grid(lines, TableRegion(bounds(lines), [], []), drawing)
    if not table:
        return []
    if listed_contents or are_footnotes(table):
        return [_contents_entry(row, size=rows[0][0].size) for row in table.rows]
    return [] if are_scattered_labels(table) or is_chart(table, lines, drawing) else [table]


def _contents_entry(cells: list[RunLines], size: float) -> PdfParagraph:
    lines = list(chain.from_iterable(cells))
    return PdfParagraph(lines, cell_text(lines), size=round(size, 1), in_contents=True)


def _may_be_table_row(row: TextRow) -> bool:
    if not has_cells(row) or len(row) > _MAX_COLUMNS:
        return False
    return not (is_numbered_code(row) or any(DOT_LEADER.search(line.text) for line in row))


def _aligned_rows(rows: list[TextRow], start: int) -> _AlignedRows:
    """The rows from `start` on that keep to the columns of the first."""
    if not _may_be_table_row(rows[start]) or is_numbered_heading(rows[start]):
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
        if len(row) > 1 and _is_title(row, rows[accepted_end - 1]):
            break
        if _follows_listing(rows, index, start):
            break
        fitted = _fit_cells(columns, row) or _columns_of_data(rows[start : index + 1])
        if not fitted and not _is_subheading(rows, index, columns):
            break
        columns = fitted or columns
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


def _is_title(row: TextRow, above: TextRow) -> bool:
    """A caption is a row only in a list of captions, and a numbered heading only in a table that numbers its rows."""
    if CAPTION.match(row[0].text):
        return not CAPTION.match(above[0].text) and not _has_amount(row)
    return is_numbered_heading(row) and not is_quantity(above[0].text)


def _follows_listing(rows: list[TextRow], index: int, start: int) -> bool:
    """The wide spaces of a sentence may line up with the listing above it. A single monospaced row may be a head."""
    if index < 2 or any(line.monospaced for line in rows[index]):
        return False
    return all(line.monospaced for above in range(min(start, index - 2), index) for line in rows[above])


def _has_amount(row: TextRow) -> bool:
    return any(is_amount(line.text) for line in row[1:])


def _columns_of_data(rows: list[TextRow]) -> list[_TableColumn]:
    """The columns without the head, in which a heading over several columns may have seemed to be one of its own."""
    data = list(dropwhile(lambda row: not _has_amount(row), rows))
    if not len(rows) > len(data) > 1 or not _has_amount(rows[-1]):
        return []
    columns: list[_TableColumn] = []
    # The fullest rows come first, as they show where the tight cells of the others part.
    for row in sorted(data, key=len, reverse=True):
        if not (columns := _fit_cells(columns, row)):
            break
    return columns


def _fit_cells(columns: list[_TableColumn], row: TextRow) -> list[_TableColumn]:
    """As `_fit_row`, but two cells may be so close that they were taken for one line."""
    fitted = _fit_row(columns, row)
    if fitted or len(row) == 1:
        return fitted or _fit_row(columns, row, min_gap=0)
    boundaries = [(before.right + after.left) / 2 for before, after in pairwise(columns)]
    return _fit_row(columns, [part for line in row for part in split_at_gaps(line, boundaries)], min_gap=0)


def _is_subheading(rows: list[TextRow], index: int, columns: list[_TableColumn]) -> bool:
    """Whether the row is one label that runs on into the next columns, with a row of numbers right below it."""
    line, *others = rows[index]
    below = rows[index + 1] if index + 1 < len(rows) else []
    if others or CAPTION.match(line.text) or ends_sentence(line.text.rstrip(":")):
        return False
    is_short = line.right < columns[-1].left or (line.bold and line.right < columns[-1].right + line.size)
    return is_short and _has_amount(below) and bool(_fit_row(columns, below))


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


def _fit_row(columns: list[_TableColumn], row: TextRow, min_gap: float = MIN_COLUMN_GAP) -> list[_TableColumn]:
    """The columns, widened or added to so that they hold the row. Empty if that would make two of them merge."""
    fitted: list[_TableColumn] = []
    for column in sorted(columns + [_TableColumn(line.left, line.right) for line in row]):
        if not fitted or column.left >= fitted[-1].right + min_gap * row[0].size:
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


def _is_table(aligned: _AlignedRows, *, typewritten: bool) -> bool:
    row_count = _count_rows_with_cells(aligned.rows)
    if row_count < 2 or is_commented_code(aligned.rows):
        return False
    if all(line.monospaced for line in chain.from_iterable(aligned.rows)):
        return (typewritten or all(line.bold for line in aligned.rows[0])) and are_rows_of_numbers(aligned.rows)
    if row_count > 2:
        return True
    # The wide spaces of two justified lines may line up by chance.
    narrowest_gap = min(after.left - before.right for before, after in pairwise(aligned.columns))
    first_line = aligned.rows[0][0]
    return narrowest_gap > _MIN_TWO_ROW_COLUMN_GAP * first_line.size
