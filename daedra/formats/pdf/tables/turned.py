"""Headings that are turned by 90 degrees to fit over narrow columns."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, pairwise

from ..blocks import CAPTION
from ..content.page import PdfPage
from ..text.direction import is_right_to_left, logical_order
from ..text.lines import TextLine, extent
from ..text.rows import group_rows
from .cells import wraps_to
from .columns import has_cells
from .regions import covers

# How far the table's first rows may be below the headings, in ems.
_MAX_DISTANCE = 16
# How far the baseline of an upright heading may be below the turned ones.
_MAX_LABEL_DROP = 0.75
_MAX_LINE_SPACING = 1.5
_MAX_HEADINGS = 200
# How far a cell may be to the side of its heading, and how wide some cell of each row is at most.
_MAX_OFFSET = 4
_MAX_CELL_WIDTH = 10
_MAX_LINES_DRAWN_BETWEEN = 12
_UPWARDS, _DOWNWARDS = 90, 270


def set_turned_headings_upright(page: PdfPage) -> None:
    """Move them to the page's rows, each as a narrow line right above its column, so that tables find them there."""
    for angle in (_UPWARDS, _DOWNWARDS):
        lines = list(chain.from_iterable(page.rotated_rows.get(angle, [])))
        if not 0 < len(lines) <= _MAX_HEADINGS:
            continue
        moved: dict[TextLine, TextLine] = {}
        for group in _side_by_side([_TurnedHeading(each, angle) for each in _wrapped_together(lines)]):
            moved |= _as_one_row(group, page)
        if moved:
            kept = [line for line in chain.from_iterable(page.rows) if line not in moved]
            page.rows = group_rows([*kept, *dict.fromkeys(moved.values())])
            del page.rotated_rows[angle]
            if others := group_rows(line for line in lines if line not in moved):
                page.rotated_rows[angle] = others


class _TurnedHeading:
    """Its place is in the coordinates of the page's upright text."""

    def __init__(self, lines: list[TextLine], angle: int) -> None:
        sign = 1 if angle == _UPWARDS else -1
        self.lines = lines
        self.size = lines[0].size
        self.centre = sign * (lines[0].middle + lines[-1].middle) / 2
        ends = [-sign * end for line in lines for end in (line.left, line.right)]
        self.top, self.bottom = min(ends), max(ends)


def _as_one_row(headings: list[_TurnedHeading], page: PdfPage) -> dict[TextLine, TextLine]:
    """The line that replaces each line of the head. Empty if no columns of cells follow, as after an axis's labels."""
    size = headings[0].size
    top, bottom = min(heading.top for heading in headings), max(heading.bottom for heading in headings)
    centres = sorted(heading.centre for heading in headings)
    # Three on one baseline are the scale of an axis, since each heading has a column of its own.
    if any(third - first < size / 2 for first, third in zip(centres, centres[2:], strict=False)):
        return {}
    left, right = centres[0] - _MAX_OFFSET * size, centres[-1] + _MAX_OFFSET * size
    below = [row for row in page.rows if bottom + _MAX_LABEL_DROP * size < row[0].y < bottom + _MAX_DISTANCE * size]
    below = [row[::-1] if is_right_to_left(row[-1].text) else row for row in below if has_cells(row)]
    cells = [[cell for cell in row[1:] if left < cell.right and cell.left < right] for row in below]
    cells = [row for row in cells if any(cell.width < _MAX_CELL_WIDTH * size for cell in row)]
    if not cells or max(map(len, cells)) < len(headings) / 2:
        return {}
    # The head reaches up to its rule, however short the headings are.
    rules = [rule for rule in page.drawing.horizontal if top - _MAX_DISTANCE * size < rule.position < top]
    top = max((rule.position for rule in rules if covers(rule, centres[0])), default=top)
    first_drawn = cells[0][0].draw_order
    nearby = [
        line
        for line in chain.from_iterable(page.rows)
        if abs(line.draw_order - first_drawn) < _MAX_LINES_DRAWN_BETWEEN and line.y > top
    ]
    beside = [line for line in nearby if line.y <= bottom + _MAX_LABEL_DROP * size and line.left < right]
    label = [line for line in beside if line.right < centres[0] and not CAPTION.match(line.text)]
    # One heading, or one row of cells, tells a table from a chart only if the first column has a heading too.
    if (len(headings) == 1 or len(cells) == 1) and (not label or len(label) < len(beside)):
        return {}
    # Upright text on several levels or in several columns stays where it is.
    label = label if all(wraps_to(above, line) for above, line in pairwise(label)) else []
    body = [line for line in nearby if line.y > bottom + _MAX_LABEL_DROP * size] or cells[0]
    baseline = max(bottom, min(line.y for line in body) - 2 * size) if label else bottom
    draw_order = min(line.draw_order for line in body) - 1
    moved: dict[TextLine, TextLine] = {}
    for lines, start, end in [
        *([(label, *extent(label))] if label else []),
        *((heading.lines, heading.centre - size / 2, heading.centre + size / 2) for heading in headings),
    ]:
        text = " ".join(line.text for line in lines)
        # A fragment holds right-to-left text as it is drawn, and reversing it again gives that order.
        text = logical_order(text) if is_right_to_left(text) else text
        fragment = replace(lines[0].fragments[0], text=text, left=start, right=end, y=baseline)
        moved |= dict.fromkeys(lines, TextLine([fragment], draw_order))
    return moved


def _wrapped_together(lines: list[TextLine]) -> list[list[TextLine]]:
    """The lines of each heading. Those of two columns are further apart, or each starts with a capital."""
    headings: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.draw_order):
        above = headings[-1][-1] if headings else None
        if (
            above
            and 0 < line.y - above.y < _MAX_LINE_SPACING * line.size
            and above.left < line.right
            and line.left < above.right
        ):
            headings[-1].append(line)
        else:
            headings.append([line])
    return headings


def _side_by_side(headings: list[_TurnedHeading]) -> list[list[_TurnedHeading]]:
    groups: list[list[_TurnedHeading]] = []
    for heading in sorted(headings, key=lambda heading: heading.top):
        if not groups or heading.top > max(other.bottom for other in groups[-1]) + _MAX_OFFSET * heading.size:
            groups.append([])
        groups[-1].append(heading)
    return groups
