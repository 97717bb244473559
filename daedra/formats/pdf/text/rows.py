"""Grouping a page's fragments into lines, and its lines into rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

from .characters import LONG_WORD, combine_accent
from .direction import RIGHT_TO_LEFT
from .lines import ACCENT_OVERLAP, CELL_GAP, SCRIPT_SIZE_RATIO, TextFragment, TextLine, visible_fragments
from .list_markers import is_marker
from .spacing import WORD_GAP

#: The lines on one baseline, from the left: table cells, or the lines of neighbouring columns.
TextRow = list[TextLine]

# How far above or below the baseline a fragment may be, and how far back it may start, to continue a line.
_MAX_BASELINE_SHIFT = 0.6
_MAX_OVERLAP = 1.5
_DROP_CAP_SIZE_RATIO = 2
_MAX_DROP_CAPS = 10
_ROW_TOLERANCE = 0.4
_MAX_INSERTED_CHARS = 9
_MAX_WRAPPED_SPACING = 1.7
_MAX_CENTRE_OFFSET = 0.15
_MAX_CELLS = 60
# Cells of one row are drawn soon after each other, and columns of prose are not.
_MAX_LINES_DRAWN_BETWEEN = 5
# A column starts where this many lines of this length do.
_MIN_COLUMN_LINES = 4
_MIN_PROSE_CHARS = 20
_MIN_TIGHT_CELL_GAP = 0.3
# How many rows above and below are searched for the start of a cell, and how far away they may be.
_NEARBY_ROWS = 3
_MAX_NEARBY_DISTANCE = 9
# In points.
_ALIGNMENT_TOLERANCE = 0.4


def make_rows(fragments: Iterable[TextFragment]) -> list[TextRow]:
    """Rows from the top of the page, out of fragments in drawing order."""
    lines = [TextLine(group, draw_order) for draw_order, group in enumerate(_group_fragments(fragments))]
    rows = group_rows(_with_drop_caps_joined([line for line in lines if line.text]))
    starts = Counter(round(line.left) for line in lines if len(line.text) >= _MIN_PROSE_CHARS)
    column_starts = {left for left, count in starts.items() if count >= _MIN_COLUMN_LINES}
    return _split_tight_cells([_join_adjacent_lines(row, column_starts) if len(row) > 1 else row for row in rows])


def group_rows(lines: Iterable[TextLine]) -> list[TextRow]:
    rows: list[TextRow] = []
    row_start = None
    for line in sorted(lines, key=attrgetter("y")):
        if row_start and line.y - row_start.y < _ROW_TOLERANCE * min(line.size, row_start.size):
            rows[-1].append(line)
        else:
            rows.append([line])
            row_start = line
    for index in reversed(range(1, len(rows) - 1)):
        above, row, *below = rows[index - 1 : index + 2]
        is_crowded = below and below[0][0].y - above[0].y < _MAX_WRAPPED_SPACING * row[0].size
        if is_crowded and _is_centred_beside(row, above, below[0]):
            above += rows.pop(index)
    return [sorted(row, key=attrgetter("left")) if len(row) > 1 else row for row in rows]


def _is_centred_beside(row: TextRow, above: TextRow, below: TextRow) -> bool:
    """Whether `row` holds cells that stand halfway between two lines of a wrapped cell, on no baseline of theirs."""
    size = row[0].size
    if (
        abs((above[0].y + below[0].y) / 2 - row[0].y) > _MAX_CENTRE_OFFSET * size
        or len(above + row + below) > _MAX_CELLS
    ):
        return False
    gaps = (max(line.left - other.right, other.left - line.right) for line in row for other in above + below)
    # The parts of a fraction stand like this too, but are no words.
    return min(gaps) > CELL_GAP * size and any(
        second.draw_order == first.draw_order + 1
        and abs(first.draw_order - row[0].draw_order) <= _MAX_LINES_DRAWN_BETWEEN
        and first.left < second.right
        and second.left < first.right
        and LONG_WORD.search(first.text)
        for first in above
        for second in below
    )


def join_lines(lines: list[TextLine]) -> TextLine:
    if len(lines) == 1:
        return lines[0]
    fragments = [fragment for line in lines for fragment in line.fragments]
    return TextLine(fragments, min(line.draw_order for line in lines))


def _with_drop_caps_joined(lines: list[TextLine]) -> list[TextLine]:
    """A drop cap has the baseline of a later line than the one that it starts."""
    for cap in [line for line in lines if len(line.text) == 1 and line.text.isupper()][:_MAX_DROP_CAPS]:
        beside = [
            line
            for line in lines
            if cap.size > _DROP_CAP_SIZE_RATIO * line.size
            and cap.y - cap.size < line.y < cap.y + line.size / 2
            and abs(line.left - cap.right) < line.size
        ]
        # The line before the paragraph starts at the margin, and so is not among them.
        first = min(beside, key=attrgetter("y"), default=None)
        if first and len(beside) > 1 and len(first.text) >= _MIN_PROSE_CHARS and first.text[0].islower():
            letter = replace(first.fragments[0], text=cap.text, left=cap.left, right=first.fragments[0].left)
            joined = TextLine([letter, *first.fragments], first.draw_order)
            lines = [joined if line is first else line for line in lines if line is not cap]
    return lines


def _group_fragments(fragments: Iterable[TextFragment]) -> list[list[TextFragment]]:
    """The fragments of each line. Following the drawing order keeps superscripts and subscripts with their line."""
    groups: list[list[TextFragment]] = []
    previous = None
    # The latest fragment that is neither a superscript nor a subscript.
    on_baseline = None
    for fragment in fragments:
        # If the rows are made a second time, an accent has already moved into its letter.
        if not fragment.text:
            continue
        if fragment.text.isspace() and not fragment.monospaced:
            # A space is not ink, so it bridges no gap between cells.
            if previous and on_baseline and _continues_line(fragment, previous, on_baseline):
                groups[-1].append(fragment)
            continue
        if previous and on_baseline and _continues_line(fragment, previous, on_baseline):
            if fragment.left < previous.right - ACCENT_OVERLAP * fragment.size:
                previous.text, fragment.text = combine_accent(previous.text, fragment.text)
            if not fragment.text:
                previous.right = max(previous.right, fragment.right)
                continue
            if not previous.text and groups[-1][-1] is previous:
                groups[-1].pop()
            groups[-1].append(fragment)
            if fragment.size >= SCRIPT_SIZE_RATIO * on_baseline.size:
                on_baseline = fragment
        else:
            groups.append([fragment])
            on_baseline = fragment
        previous = fragment
    return groups


def _continues_line(fragment: TextFragment, previous: TextFragment, on_baseline: TextFragment) -> bool:
    size = max(fragment.size, on_baseline.size)
    if abs(fragment.y - on_baseline.y) >= _MAX_BASELINE_SHIFT * size:
        return False
    # After a drop cap, the gap is measured in the size of the ordinary text.
    em = size if size < _DROP_CAP_SIZE_RATIO * fragment.size else fragment.size
    gap = fragment.left - previous.right
    # Word draws the parts of a date from the right in right-to-left text. They are joined later, by their positions.
    is_before = gap < 0 and fragment.left + WORD_GAP * em < fragment.right < previous.left + WORD_GAP * em
    if is_before and fragment.y == previous.y and not RIGHT_TO_LEFT.search(fragment.text):
        return False
    return -_MAX_OVERLAP * em < gap < CELL_GAP * em


def _join_adjacent_lines(row: TextRow, column_starts: set[int]) -> TextRow:
    """Join the parts of a line that were drawn out of order, as those of right-to-left text are."""
    groups = [[row[0]]]
    for line in row[1:]:
        previous = groups[-1][-1]
        # The gutter between two columns may be narrower than the gap between cells.
        starts_column = (
            round(line.left) in column_starts
            and line.left > previous.right
            and abs(line.draw_order - previous.draw_order) > 1
        )
        if line.left - previous.right < CELL_GAP * min(line.size, previous.size) and not starts_column:
            groups[-1].append(line)
        else:
            groups.append([line])
    joined = []
    for group in groups:
        line = join_lines(group)
        # A glyph from a fallback font may be drawn afterwards, into the gap that was left for it.
        if any(
            len(inner.text) <= _MAX_INSERTED_CHARS and inner.right < outer.right for outer, inner in pairwise(group)
        ):
            line = TextLine(sorted(line.fragments, key=attrgetter("left")), line.draw_order)
        if len(group) > 1:
            line.joined_from = group
        joined.append(line)
    return joined


def _split_tight_cells(rows: list[TextRow]) -> list[TextRow]:
    """A narrow gap separates cells if a nearby row has a cell that starts exactly where the gap ends."""
    rows = list(rows)
    splittable = [index for index, row in enumerate(rows) if any(map(_has_tight_gap, row))]
    starts_by_row = [_cell_starts(row) for row in rows] if splittable else []
    # A row that was split is evidence for the next, so the rows are passed downwards and then upwards.
    for index in (*splittable, *reversed(splittable)):
        first = rows[index][0]
        starts = [
            start
            for other in range(max(0, index - _NEARBY_ROWS), min(index + _NEARBY_ROWS + 1, len(rows)))
            if other != index and abs(rows[other][0].y - first.y) < _MAX_NEARBY_DISTANCE * first.size
            for start in starts_by_row[other]
        ]
        if starts:
            rows[index] = [part for line in rows[index] for part in _split_line(line, starts)]
            starts_by_row[index] = _cell_starts(rows[index])
    return rows


def _has_tight_gap(line: TextLine) -> bool:
    return len(line.fragments) > 1 and any(
        after.left - before.right > _MIN_TIGHT_CELL_GAP * line.size
        for before, after in pairwise(visible_fragments(line.fragments))
    )


def _cell_starts(row: TextRow) -> list[float]:
    return [line.left for before, line in pairwise(row[:_MAX_CELLS]) if not (line.monospaced or is_marker(before.text))]


def _split_line(line: TextLine, starts: list[float]) -> list[TextLine]:
    inner = len(line.fragments) > 1 and [start for start in starts if line.left + line.size < start < line.right]
    if not inner:
        return [line]
    visible = [(index, fragment) for index, fragment in enumerate(line.fragments) if fragment.text.strip()]
    cuts = [
        index
        for (_, before), (index, fragment) in pairwise(visible)
        if fragment.left - before.right > _MIN_TIGHT_CELL_GAP * line.size
        and any(abs(fragment.left - start) < _ALIGNMENT_TOLERANCE for start in inner)
    ]
    return line.split_before(cuts) if cuts else [line]
