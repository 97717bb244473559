"""The lines that belong to a table though they lie outside its rules or its aligned rows.

Those are the upper levels of its head, and the first or last lines of its tallest cells.
"""

from __future__ import annotations

from itertools import chain

from ..blocks import CAPTION, ends_sentence
from ..geometry import Rectangle
from ..text.lines import TextLine, bounds
from ..text.rows import TextRow
from .cells import reads_as_rest, wraps_to
from .columns import has_cells, split_at_every_gap
from .heads import MAX_HEAD_LINES
from .numbers import is_amount

# The rows of a head are as far apart as the padding of both makes them.
_MAX_ROW_SPACING = 2.6
_MAX_SIZE_CHANGE = 0.15
# How many ems a line may stick out of its table.
_MAX_OVERHANG = 1.5
# A line that is wider than this share of the table is a title or prose.
_MAX_HEADING_WIDTH = 0.65
# The lines of one row of a table stand on up to this many baselines before one of its cells goes on.
_NEARBY_ROWS = 3


def stick_out(lines: list[TextLine], box: Rectangle, overhang: float = _MAX_OVERHANG) -> bool:
    return any(max(box.left - line.left, line.right - box.right) > overhang * line.size for line in lines)


def is_code_beside(row: TextRow, rows: list[TextRow]) -> bool:
    return all(line.monospaced for line in row) and not any(line.monospaced for each in rows for line in each)


def rows_above(above: list[TextRow], rows: list[TextRow], box: Rectangle) -> list[TextRow]:
    """The last rows of `above` that belong to the table that has `rows`. Its rules or its text fill `box`."""
    above = above[-MAX_HEAD_LINES:]
    start = len(above)
    for index, row in reversed(list(enumerate(above))):
        below = above[index + 1 :] + rows
        size = below[0][0].size
        if len(row) == 1 and has_cells(below[0]):
            row = _as_tight_headings(row[0], below[0])
        if (
            below[0][0].y - row[0].y > _MAX_ROW_SPACING * size
            or CAPTION.match(row[0].text)
            or is_code_beside(row, rows)
            or any(abs(line.size - size) > _MAX_SIZE_CHANGE * size for line in row)
            or any(line.width > _MAX_HEADING_WIDTH * box.width for line in row)
            or stick_out(row, box, overhang=4 * _MAX_OVERHANG if has_cells(row) else 2 * _MAX_OVERHANG)
        ):
            break
        if all(_starts_cell(line, below) for line in row) or _is_upper_level(row, below, box):
            start = index
        # A subheading, or the rest of a wrapped heading, belongs to the table only if a row above it does.
        elif not (_is_subheading(row, below) or _are_wrapped_from(row, above[:index])):
            break
    return above[start:]


def _as_tight_headings(line: TextLine, cells: TextRow) -> TextRow:
    """Headings that fill their columns may be so close that they were taken for one line."""
    parts = split_at_every_gap(line)
    are_over_cells = all(
        part.left < cell.right and cell.left < part.right for part, cell in zip(parts, cells, strict=False)
    )
    return parts if len(parts) == len(cells) and are_over_cells else [line]


def _is_subheading(row: TextRow, below: list[TextRow]) -> bool:
    first_row = below[0]
    is_over_data = has_cells(first_row) and not any(line.bold for line in first_row[1:])
    return len(row) == 1 and row[0].bold and is_over_data and row[0].right < first_row[1].left


def _are_wrapped_from(row: TextRow, above: list[TextRow]) -> bool:
    nearby = list(chain.from_iterable(above[-_NEARBY_ROWS:]))
    return all(any(wraps_to(other, line) and abs(other.size - line.size) < 0.5 for other in nearby) for line in row)


def _starts_cell(line: TextLine, below: list[TextRow]) -> bool:
    nearby = list(chain.from_iterable(below[:_NEARBY_ROWS]))
    if min(other.draw_order for other in nearby) < line.draw_order < max(other.draw_order for other in nearby):
        return True
    # The last line of a paragraph, or a title, is also drawn right before the first cell.
    fullest = max(below, key=len)
    is_in_one_column = sum(1 for cell in fullest if cell.left < line.right and line.left < cell.right) <= 1
    return (
        is_in_one_column
        and not ends_sentence(line.text)
        and any(wraps_to(line, other) and other.bold == line.bold and reads_as_rest(other) for other in nearby)
    )


def _is_upper_level(row: TextRow, below: list[TextRow], box: Rectangle) -> bool:
    if any(is_amount(line.text) or (ends_sentence(line.text) and " " in line.text) for line in row):
        return False
    top = next((each for each in below if has_cells(each)), below[0])
    starts_with_data = any(is_amount(line.text) for line in top[1:]) and not all(line.bold for line in top)
    if all(line.bold for line in top) and not all(line.bold for line in row):
        return False
    if has_cells(row):
        return starts_with_data or len(row) <= max(map(len, below))
    # A title starts at the margin or is centred over the whole table.
    line, text = row[-1], bounds(list(chain.from_iterable(below)))
    is_centred = abs(line.centre - (text.left + text.right) / 2) < line.size / 2
    is_over_later_column = line.left > max(below, key=len)[0].right
    return is_over_later_column and not is_centred and not starts_with_data and len(max(below, key=len)) > 2


def _may_be_rest(line: TextLine) -> bool:
    """Letters of scripts without capitals count too."""
    return reads_as_rest(line) or (line.text[0].isalpha() and not line.text[0].isupper())


def rows_below(below: list[TextRow], rows: list[TextRow], width: float) -> list[TextRow]:
    """The first rows of `below` that hold only the rest of the table's last cells, and are narrow for `width`."""
    taken: list[TextRow] = []
    for row in below[:MAX_HEAD_LINES] if rows else []:
        is_prose = any(line.width > _MAX_HEADING_WIDTH * width for line in row)
        # Any line of a list is drawn after the one above it, so a label must also read as the rest of one.
        is_new_label = row[0].left <= min(each[0].left for each in rows) + 1 and not _may_be_rest(row[0])
        if is_prose or is_new_label or not _are_wrapped_from(row, rows[-_NEARBY_ROWS:] + taken):
            break
        taken.append(row)
    return taken
