"""Reading order: splitting a page's rows into columns, each of which is read from top to bottom.

A gutter is the white space between two columns. Here it is given as an x position within that space.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from ....runtime.deadline import Deadline
from ..text.direction import is_right_to_left
from ..text.lines import MARGIN_NOTE_SIZE_RATIO, TextLine, most_common_size
from ..text.rows import TextRow, group_rows

_MAX_DEPTH = 5
_MAX_GUTTERS = 6
_MIN_COLUMN_WIDTH = 5
# In points: how far a gutter is put from the start of the lines, and how far left of it a line may still start.
_GUTTER_OFFSET = 2.0
_GUTTER_TOLERANCE = 1
_MAX_OVERRUN = 2
_SECTION_GAP = 2.2

_MIN_ROWS = 2
_MIN_INTERLEAVED_ROWS = 3
# Columns that are drawn one after the other change sides at most once in this many rows.
_ROWS_PER_SWITCH = 5
_MAX_EXTRA_SWITCHES = 6
# If the lines on one side typically have fewer characters than this, they may be table cells.
_CELL_CHARS = 12
# A line of prose is wider than this share of its column, and than this many ems.
_PROSE_WIDTH_SHARE = 0.65
_PROSE_WIDTH = 8
# This many lines, with baselines closer than this, are not the rows of a table.
_MANY_LINES = 12
_CLOSE_LINE_SPACING = 1.5


def split_columns(rows: list[TextRow], deadline: Deadline, depth: int = 0) -> Iterator[list[TextRow]]:
    """The columns in reading order. Text across the full width, above or below them, is a column of its own."""
    if not rows:
        return
    if depth < _MAX_DEPTH and not deadline.expired:
        for gutter in _candidate_gutters(rows):
            if deadline.expired:
                break
            parts = _split_at(rows, gutter)
            if len(parts) > 1:
                for part in parts:
                    yield from split_columns(part, deadline, depth + 1)
                return
    yield rows


def _candidate_gutters(rows: list[TextRow]) -> list[float]:
    """Positions just before where much text starts, away from the margin. Those that fewest rows cross come first."""
    margin = min(row[0].left for row in rows)
    chars_by_start: Counter[int] = Counter()
    for row in rows:
        for line in row:
            if line.left > margin + _MIN_COLUMN_WIDTH * line.size:
                chars_by_start[round(line.left)] += len(line.text)
    gutters = [left - _GUTTER_OFFSET for left, _ in chars_by_start.most_common(_MAX_GUTTERS)]
    # Right-to-left lines start on their right.
    right_starts = Counter(round(row[0].right) for row in rows if len(row) > 1 and is_right_to_left(row[0].text))
    gutters += [right + _GUTTER_OFFSET for right, _ in right_starts.most_common(1)]
    return sorted(gutters, key=lambda gutter: len([row for row in rows if _crosses(row, gutter)]))


def _crosses(row: TextRow, gutter: float) -> bool:
    # A line that reaches a little into the gutter still belongs to its column, if another line stands beside it.
    overrun = _MAX_OVERRUN if len(row) > 1 else 0
    return any(line.left < gutter - _GUTTER_TOLERANCE and line.right > gutter + overrun * line.size for line in row)


def _split_at(rows: list[TextRow], gutter: float) -> list[list[TextRow]]:
    """Rows that cross the gutter stay whole. Rows that form columns give one part for each side."""
    parts: list[list[TextRow]] = [[]]
    for crosses, group in groupby(rows, key=lambda row: _crosses(row, gutter)):
        if crosses:
            parts[-1] += group
            continue
        narrow = list(group)
        if parts[-1] and _ends_paragraph_above(narrow, parts[-1][-1]):
            parts[-1].append(narrow.pop(0))
        for section in _sections(narrow):
            left = [line for row in section for line in row if line.left < gutter - _GUTTER_TOLERANCE]
            right = [line for row in section for line in row if line.left >= gutter - _GUTTER_TOLERANCE]
            if not _are_columns(left, right):
                parts[-1] += section
            elif is_right_to_left("".join(line.text for line in left + right)):
                parts += [group_rows(right), group_rows(left), []]
            else:
                parts += [group_rows(left), group_rows(right), []]
    return [part for part in parts if part]


def _ends_paragraph_above(rows: list[TextRow], above: TextRow) -> bool:
    """Whether the first row is the short last line of text across the full width, and no part of a column."""
    if len(rows) < 2 or len(rows[0]) > 1:
        return False
    line = rows[0][0]
    follows = line.draw_order == above[-1].draw_order + 1 and line.y - above[-1].y < _CLOSE_LINE_SPACING * line.size
    return follows and rows[1][0].y - line.y > _SECTION_GAP * line.size


def _sections(rows: list[TextRow]) -> list[list[TextRow]]:
    """Split at each wide gap whose upper side was drawn first, to separate columns from a table or a header above."""
    # For each row, the earliest drawn line in it or below it.
    earliest_from = [min(line.draw_order for line in row) for row in rows]
    for index in reversed(range(len(rows) - 1)):
        earliest_from[index] = min(earliest_from[index], earliest_from[index + 1])
    sections = [[rows[0]]]
    latest_above = -1
    for index, (above, row) in enumerate(pairwise(rows), 1):
        latest_above = max(latest_above, *(line.draw_order for line in above))
        if latest_above < earliest_from[index] and row[0].y - above[0].y > _SECTION_GAP * row[0].size:
            sections.append([])
        sections[-1].append(row)
    return sections


def _are_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    """Whether the two sides are columns of text, and not those of a table.

    Most programs draw text column by column and tables row by row. A few do the opposite, so the text is judged too.
    """
    left_baselines = {round(line.y) for line in left}
    right_baselines = {round(line.y) for line in right}
    fewer_rows, more_rows = sorted((len(left_baselines), len(right_baselines)))
    if fewer_rows == 0 or more_rows < _MIN_ROWS:
        return False
    if _are_margin_notes(right, left):
        return True
    both_are_prose = _is_prose(left) and _is_prose(right)
    switches = _count_side_switches(left, right)
    # Captions, footnotes and running headers are often drawn apart from their columns.
    if both_are_prose and switches <= min(_MAX_EXTRA_SWITCHES, fewer_rows // 3):
        return True
    mean_rows = (fewer_rows + more_rows) // 2
    if switches > max(1, mean_rows // _ROWS_PER_SWITCH):
        drawn_row_by_row = fewer_rows >= _MIN_INTERLEAVED_ROWS and switches >= fewer_rows
        return drawn_row_by_row and both_are_prose and _is_running_text(left)
    if both_are_prose:
        return True
    if fewer_rows == 1:
        return False
    side_by_side = max(left_baselines) >= min(right_baselines) and max(right_baselines) >= min(left_baselines)
    look_like_cells = left_baselines == right_baselines and (_are_short(left) or _are_short(right))
    return side_by_side and not look_like_cells


def _are_margin_notes(notes: list[TextLine], text: list[TextLine]) -> bool:
    """Whether `notes` are words in small type beside much wider lines, and are numbered or stand beside prose."""
    if 2 * max(line.width for line in notes) > max(line.width for line in text) or _are_short(notes):
        return False
    if max(line.size for line in notes) > MARGIN_NOTE_SIZE_RATIO * most_common_size(text):
        return False
    return notes[0].runs[0].script == "sup" or (len(text) >= _MIN_INTERLEAVED_ROWS and _is_running_text(text))


def _count_side_switches(left: list[TextLine], right: list[TextLine]) -> int:
    """How often the drawing goes from one side to the other."""
    drawn = [(line.draw_order, "left") for line in left] + [(line.draw_order, "right") for line in right]
    sides = [side for _, side in sorted(drawn)]
    return sum(1 for before, after in pairwise(sides) if before != after)


def _are_short(lines: list[TextLine]) -> bool:
    return median(len(line.text) for line in lines) < _CELL_CHARS


def _is_prose(lines: list[TextLine]) -> bool:
    """Whether most lines are long and fill the same width."""
    width = max(line.right for line in lines) - min(line.left for line in lines)
    long_lines = [line for line in lines if line.width > max(_PROSE_WIDTH_SHARE * width, _PROSE_WIDTH * line.size)]
    return len(long_lines) > len(lines) / 2


def _is_running_text(lines: list[TextLine]) -> bool:
    """Whether sentences go on from line to line, or the lines are too many and too close for the rows of a table."""
    continuing = [line for line in lines if not line.text[0].isupper()]
    if len(continuing) > len(lines) / 3:
        return True
    spacing = median(below.y - above.y for above, below in pairwise(lines))
    return len(lines) >= _MANY_LINES and spacing < _CLOSE_LINE_SPACING * lines[0].size
