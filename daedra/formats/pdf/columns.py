"""Reading order: a page's rows as stretches of text that are each read from top to bottom."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from statistics import median

from ...models.deadline import Deadline
from .lines import Line, Row, group_rows
from .scripts import is_right_to_left

_MAX_DEPTH = 5
_MAX_GUTTERS = 6
_MIN_LINES = 2


def flows(rows: list[Row], deadline: Deadline, depth: int = 0) -> Iterator[list[Row]]:
    for gutter in _gutters(rows) if depth < _MAX_DEPTH and not deadline.expired else ():
        parts = [rows] if deadline.expired else _cut(rows, gutter)
        if len(parts) > 1:
            for part in parts:
                yield from flows(part, deadline, depth + 1)
            return
    if rows:
        yield rows


def _gutters(rows: list[Row]) -> list[float]:
    """Places just left of where many lines start, other than the left margin. The likeliest come first."""
    if not rows:
        return []
    margin = min(row[0].left for row in rows)
    starts = [line for row in rows for line in row if line.left > margin + 5 * line.size]
    weights: Counter[int] = Counter()
    for line in starts:
        weights[round(line.left)] += len(line.text)
    gutters = [left - 2.0 for left, _ in weights.most_common(_MAX_GUTTERS)]
    # Right-to-left lines start on their right.
    ends = Counter(round(row[0].right) for row in rows if len(row) > 1 and is_right_to_left(row[0].text))
    gutters += [right + 2.0 for right, _ in ends.most_common(1)]
    return sorted(gutters, key=lambda gutter: sum(_crosses(row, gutter) for row in rows))


def _crosses(row: Row, gutter: float) -> bool:
    # A line that overruns its column by a little still belongs to it.
    return any(line.left < gutter - 1 and gutter + 2 * line.size * (len(row) > 1) < line.right for line in row)


def _cut(rows: list[Row], gutter: float) -> list[list[Row]]:
    """Bands of full width stay whole; a band of columns gives one part for each side."""
    parts: list[list[Row]] = [[]]
    for crossing, group in groupby(rows, lambda row: _crosses(row, gutter)):
        band = list(group)
        for section in [band] if crossing else _sections(band):
            left = [line for row in section for line in row if line.left < gutter - 1]
            right = [line for row in section for line in row if line.left >= gutter - 1]
            if crossing or not _are_columns(left, right):
                parts[-1] += section
                continue
            mirrored = is_right_to_left("".join(line.text for line in left + right))
            parts += [*map(group_rows, (right, left) if mirrored else (left, right)), []]
    return list(filter(None, parts))


def _sections(band: list[Row]) -> list[list[Row]]:
    """Cut at a clear gap across both sides if all above it was drawn first: a table or a header over the columns."""
    first_below = [min(line.order for line in row) for row in band]
    for index in reversed(range(len(band) - 1)):
        first_below[index] = min(first_below[index : index + 2])
    sections = [[band[0]]]
    last_above = -1
    for index, (above, row) in enumerate(pairwise(band), 1):
        last_above = max(last_above, *(line.order for line in above))
        if last_above < first_below[index] and row[0].y - above[0].y > 2.2 * row[0].size:
            sections.append([])
        sections[-1].append(row)
    return sections


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    """Columns are drawn one after the other and tables row by row; but a few writers do the opposite."""
    left_rows, right_rows = ({round(line.y) for line in side} for side in (left, right))
    fewer, more = sorted((len(left_rows), len(right_rows)))
    if not fewer or more < _MIN_LINES:
        return False
    sides = sorted(chain(((line.order, 0) for line in left), ((line.order, 1) for line in right)))
    switches = sum(before[1] != after[1] for before, after in pairwise(sides))
    if switches > max(1, fewer // 5):
        return fewer >= 3 and switches >= fewer and _is_prose(left) and _is_prose(right) and _runs_on(left)
    if _is_prose(left) and _is_prose(right):
        return True
    if fewer == 1:
        return False
    overlap = min(max(left_rows), max(right_rows)) >= max(min(left_rows), min(right_rows))
    cells = left_rows == right_rows and min(median(len(line.text) for line in side) for side in (left, right)) < 12
    return overlap and not cells


def _is_prose(lines: list[Line]) -> bool:
    """Most lines are long, and fill the same width."""
    width = max(line.right for line in lines) - min(line.left for line in lines)
    return sum(line.width > max(0.65 * width, 8 * line.size) for line in lines) * 2 > len(lines)


def _runs_on(lines: list[Line]) -> bool:
    """Sentences go on from line to line, or the lines are too many and too close for the rows of a table."""
    close = median(below.y - above.y for above, below in pairwise(lines)) < 1.5 * lines[0].size
    return sum(not line.text[0].isupper() for line in lines) * 3 > len(lines) or (close and len(lines) >= 12)
