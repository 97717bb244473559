"""A table's head: where it ends, and over which columns each of its headings stands."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import chain, combinations, pairwise, takewhile

from ..content.drawing import Rule
from ..text.lines import Extent, TextLine, extent
from ..text.rows import TextRow
from .cells import GridCell, reads_as_rest, wraps_to
from .columns import columns_of
from .numbers import is_amount
from .regions import TableRegion, covers

#: Counted in baselines.
MAX_HEAD_LINES = 10
# A line that starts within this many ems of the table's margin is in the first column.
_MAX_INDENT = 2.5
# How far a heading's centre may be from that of its columns, and how many columns an em of that distance is worth.
_MAX_OFFSET = 1.2
_COLUMNS_PER_EM = 2.5
# A column that is much nearer to another heading counts against a span.
_DISPUTED_COLUMN_COST = 1.5
_MIN_LEAD = 0.5
_USUAL_PADDING = 0.4
# Two lines that are closer than this, and were drawn as two rows, may still be one heading.
_MAX_TYPED_SPACING = 1.3


def count_head_lines(rows: list[TextRow], rules: list[Rule], *, right_to_left: bool) -> int:
    """How many baselines the head has. It is 0 if nothing tells the first row from data."""
    left, right = extent(list(chain.from_iterable(rows)))
    top = rows[: MAX_HEAD_LINES + 1]
    if right_to_left:
        labels = [row[-1] if right - row[-1].right < _MAX_INDENT * row[-1].size else None for row in top]
    else:
        labels = [row[0] if row[0].left - left < _MAX_INDENT * row[0].size else None for row in top]
    others = [[line for line in row if line is not label] for row, label in zip(top, labels, strict=True)]
    # Bold type marks a head only if something else follows.
    bold_count = len(list(takewhile(lambda row: all(line.bold for line in row), top))) % len(top)
    first_data = next((at for at in range(bold_count, len(top)) if _are_data(others[at], labels[at])), len(top))
    row_starts = _row_starts(labels, others)
    unruled_end = min(first_data, bold_count or first_data, *row_starts)
    full_rules = [rule for rule in rules if rule.start < left + top[0][0].size and rule.end > right - top[0][0].size]
    ruled = [at for at in range(1, min(first_data + 1, len(top))) if _between(full_rules, top[at - 1][0], top[at][0])]
    for index, end in pairwise([*ruled, unruled_end]):
        # Below the headings of groups come more headings, in more cells or without a label.
        has_more_cells = max(map(len, others[index:end]), default=0) > max(map(len, others[:index]))
        is_lower_level = index < end and (has_more_cells or not any(labels[index:end]))
        if is_lower_level and (end <= bold_count or (first_data < len(top) and not bold_count)):
            continue
        # A head may be typed as two rows, the second with a label of its own.
        if sum(1 for start in row_starts if start < index) <= (index <= bold_count or index == first_data):
            return index
        break
    is_evident = bool(bold_count) or first_data < len(top)
    return _without_start_of_body(top, unruled_end) if is_evident and unruled_end < len(top) else 0


def _are_data(lines: list[TextLine], label: TextLine | None) -> bool:
    """A number among many words may be the last word of a heading."""
    amount_count = sum(is_amount(line.text) for line in lines)
    return amount_count > 0 and (label is not None or amount_count >= len(lines) / 3)


def _row_starts(labels: list[TextLine | None], others: list[TextRow]) -> list[int]:
    """The baselines on which a new label was drawn after the cells above, and not beside a lower level of headings."""
    starts = []
    for index, label in enumerate(labels):
        above = list(chain.from_iterable(others[:index]))
        if not label or not above or label.draw_order < max(line.draw_order for line in above):
            continue
        if len(others[index]) <= max(map(len, others[:index])):
            starts.append(index)
    return starts


def _without_start_of_body(rows: list[TextRow], count: int) -> int:
    """The first row's tallest cell starts above its other cells, unless they are all set at the top."""
    while count > 1:
        below = list(chain.from_iterable(rows[count : count + 2]))
        first_drawn = min(line.draw_order for line in below)
        if not all(
            line.draw_order > first_drawn or any(wraps_to(line, other) for other in below) for line in rows[count - 1]
        ):
            break
        count -= 1
    return count


def _between(rules: list[Rule], above: TextLine, below: TextLine) -> list[Rule]:
    return [rule for rule in rules if above.middle < rule.position < below.middle]


@dataclass(eq=False)
class _Heading:
    lines: list[TextLine]
    columns: range
    #: Programs draw a head row by row, each merged cell with the first of its rows. This counts those rows.
    drawn_row: int = 0
    #: Its centre fits two sets of columns about as well.
    is_in_doubt: bool = False

    @property
    def centre(self) -> float:
        return sum(extent(self.lines)) / 2

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    def is_above(self, other: _Heading) -> bool:
        return other.lines[0].y - self.lines[-1].y > self.lines[-1].size / 2

    def shares_a_column(self, other: _Heading) -> bool:
        return self.columns.start < other.columns.stop and other.columns.start < self.columns.stop


def read_head(
    head: list[TextRow], body: list[TextRow], boundaries: list[float], region: TableRegion, *, right_to_left: bool
) -> list[list[GridCell]]:
    """A row for each level of headings. The lowest heading of each column reaches down to the body."""
    headings = _headings(head, boundaries, region.horizontal, right_to_left=right_to_left)
    lowest = [
        one for one in headings if not any(one.is_above(other) and one.shares_a_column(other) for other in headings)
    ]
    sample = [*chain.from_iterable(body), *(line for one in lowest for line in one.lines)]
    columns = _Columns(sample, boundaries) if len(lowest) < len(headings) else None
    # From the bottom, so that the headings below each one already have their columns.
    for heading in reversed(headings):
        if columns and heading not in lowest:
            heading.columns = _columns_below(heading, headings, columns, region)
    grid = _as_grid(headings, len(boundaries) + 1, region.horizontal)
    return [cells[::-1] for cells in grid] if right_to_left else grid


def _headings(
    head: list[TextRow], boundaries: list[float], rules: list[Rule], *, right_to_left: bool
) -> list[_Heading]:
    """The wrapped lines of each heading, with the columns that they touch. From the top."""
    headings: list[_Heading] = []
    for line in sorted(chain.from_iterable(head), key=lambda line: line.draw_order):
        last = headings[-1] if headings else None
        touched = columns_of(line, boundaries)
        if last and wraps_to(last.lines[-1], line) and not _underline(last.lines[-1], line, rules):
            last.lines.append(line)
            last.columns = range(min(last.columns.start, touched.start), max(last.columns.stop, touched.stop))
        else:
            headings.append(_Heading([line], touched))
    # A heading that is wider than its column does not span the next if that has a heading beside it.
    for before, after in pairwise(sorted(headings, key=lambda heading: (round(heading.lines[-1].y), heading.centre))):
        if before.shares_a_column(after) and not before.is_above(after):
            if len(before.columns) > 1:
                before.columns = before.columns[:-1]
            elif len(after.columns) > 1:
                after.columns = after.columns[1:]
    for before, heading in pairwise(headings):
        steps_back = (heading.centre < before.centre) != right_to_left or heading.shares_a_column(before)
        heading.drawn_row = before.drawn_row + steps_back
    return sorted(headings, key=lambda heading: heading.lines[-1].y)


def _underline(above: TextLine, below: TextLine, rules: list[Rule]) -> Rule | None:
    """The rule between two lines, unless it only underlines the words of the first."""
    found = (rule for rule in _between(rules, above, below) if covers(rule, above.centre))
    return next((rule for rule in found if max(abs(rule.start - above.left), abs(rule.end - above.right)) > 1), None)


class _Columns:
    """Where the text of each column is, and where the unseen sides of its cells probably are."""

    def __init__(self, lines: list[TextLine], boundaries: list[float]) -> None:
        members: list[list[TextLine]] = [[] for _ in range(len(boundaries) + 1)]
        for line in lines:
            if len(span := columns_of(line, boundaries)) == 1:
                members[span.start].append(line)
        nearest = [boundaries[0], *boundaries]
        self.extents: list[Extent] = [
            extent(each) if each else (x, x) for each, x in zip(members, nearest, strict=True)
        ]
        padding = _USUAL_PADDING * lines[0].size
        self._sides = [self.extents[0][0] - padding]
        flush = [_flush_side(each) for each in members]
        for index, ((_, end), (start, _)) in enumerate(pairwise(self.extents)):
            ends_flush, starts_flush = flush[index] == "right", flush[index + 1] == "left"
            if ends_flush == starts_flush:
                self._sides.append((end + start) / 2)
            else:
                self._sides.append(end + padding if ends_flush else start - padding)
        self._sides.append(self.extents[-1][1] + padding)

    def offset(self, centre: float, columns: range) -> float:
        """How far this is from the centre of the columns' text or of their cells, whichever is nearer."""
        of_text = (self.extents[columns.start][0] + self.extents[columns.stop - 1][1]) / 2
        of_cells = (self._sides[columns.start] + self._sides[columns.stop]) / 2
        return min(abs(centre - of_text), abs(centre - of_cells))

    def within(self, left: float, right: float) -> list[int]:
        return [index for index, (start, end) in enumerate(self.extents) if left < (start + end) / 2 < right]


def _flush_side(lines: list[TextLine]) -> str:
    def count(edges: list[float]) -> int:
        return max(Counter(map(round, edges)).values(), default=0)

    left, right = count([line.left for line in lines]), count([line.right for line in lines])
    centre = count([line.centre for line in lines])
    return "" if centre >= max(left, right) else "left" if left > right else "right"


def _columns_below(heading: _Heading, headings: list[_Heading], columns: _Columns, region: TableRegion) -> range:
    """The columns of a heading that has other headings below it."""
    below = [other for other in headings if heading.is_above(other)]
    next_below = min(filter(heading.shares_a_column, below), key=lambda other: other.lines[0].y, default=None)
    # The one below may have been given other columns since.
    if next_below is None:
        return heading.columns
    last, first_below = heading.lines[-1], next_below.lines[0]
    underline = _underline(last, first_below, region.horizontal)
    is_repeated = sum(1 for other in below if other.text == next_below.text) > 1
    is_in_line = len(heading.columns) == 1 and last.is_aligned_in((first_below.left, first_below.right))
    is_close = first_below.y - last.y < _MAX_TYPED_SPACING * last.size
    # Groups usually repeat their lower headings. Without that, two close lines are one heading that was typed as two.
    if is_in_line and not underline and not is_repeated and (is_close or reads_as_rest(first_below)):
        return next_below.columns
    beside = [other for other in headings if other is not heading and _is_beside(heading, other)]
    free = _free_columns(heading, beside, len(columns.extents))

    # Rules at its sides, or a rule below it, enclose its columns.
    sides = [rule.position for rule in region.vertical if covers(rule, last.middle)]
    left = max([region.box.left, *(side for side in sides if side < heading.centre)])
    right = min([region.box.right, *(side for side in sides if side > heading.centre)])
    if underline:
        left, right = max(left, underline.start), min(right, underline.end)
    enclosed = columns.within(left, right)
    if enclosed and len(enclosed) < len(columns.extents) - 1 and set(enclosed) <= set(free):
        return range(enclosed[0], enclosed[-1] + 1)

    free = [column for column in free if column in enclosed or column in heading.columns]
    if is_repeated and abs(last.left - first_below.left) < 1 and abs(last.right - first_below.right) > 1:
        # A heading that is flush left reaches to the next one.
        return range(heading.columns.start, free[-1] + 1)

    # Otherwise it is centred. A span scores by its width, less its distance from the centre and its disputed columns.
    rivals = [other for other in beside if any(other.is_above(low) and other.shares_a_column(low) for low in below)]
    scores = {heading.columns: -_MAX_OFFSET * _COLUMNS_PER_EM}
    for span in (range(first, final + 1) for first, final in combinations(free, 2)):
        if span.start > heading.columns.start or span.stop < heading.columns.stop or _cuts_a_heading(span, below):
            continue
        offset = columns.offset(heading.centre, span) / last.size
        if offset < _MAX_OFFSET or (len(heading.columns) == 1 and not is_in_line):
            disputed = sum(_is_nearer_to(rivals, heading, columns.extents[column]) for column in span)
            scores[span] = len(span) - _DISPUTED_COLUMN_COST * disputed - _COLUMNS_PER_EM * offset
    best, *others = sorted(scores, key=lambda span: -scores[span])
    heading.is_in_doubt = bool(others) and scores[best] - scores[others[0]] < _MIN_LEAD
    return best


def _is_beside(heading: _Heading, other: _Heading) -> bool:
    if heading.shares_a_column(other) or (other.is_above(heading) and other.drawn_row != heading.drawn_row):
        return False
    return other.drawn_row == heading.drawn_row or not heading.is_above(other)


def _free_columns(heading: _Heading, beside: list[_Heading], count: int) -> list[int]:
    """Those around the heading, up to its neighbours."""
    start = max((other.columns.stop for other in beside if other.centre < heading.centre), default=0)
    stop = min((other.columns.start for other in beside if other.centre > heading.centre), default=count)
    return list(range(min(start, heading.columns.start), max(stop, heading.columns.stop)))


def _cuts_a_heading(span: range, below: list[_Heading]) -> bool:
    return any(other.columns.start < edge < other.columns.stop for other in below for edge in (span.start, span.stop))


def _is_nearer_to(rivals: list[_Heading], heading: _Heading, column: Extent) -> bool:
    centre = sum(column) / 2
    return any(abs(rival.centre - centre) < abs(heading.centre - centre) / 2 for rival in rivals)


def _as_grid(headings: list[_Heading], width: int, rules: list[Rule]) -> list[list[GridCell]]:
    stacks: list[list[GridCell]] = [[] for _ in range(width)]
    spans: dict[GridCell, range] = {}
    for heading in sorted(headings, key=lambda heading: heading.lines[0].y):
        stack = stacks[heading.columns.start]
        if (
            stack
            and spans[stack[-1]] == heading.columns
            and not _underline(stack[-1].lines[-1], heading.lines[0], rules)
        ):
            stack[-1].lines += heading.lines
            continue
        cell = GridCell(list(heading.lines), heading.is_in_doubt)
        spans[cell] = heading.columns
        level = max(len(stacks[column]) for column in heading.columns)
        for column in heading.columns:
            stacks[column] += [*_filler(stacks[column], level), cell]
    height = max(map(len, stacks))
    for stack in stacks:
        stack += (
            _filler(stack, height) if not stack or len(spans[stack[-1]]) == 1 else [GridCell()] * (height - len(stack))
        )
    return [list(row) for row in zip(*stacks, strict=True)]


def _filler(stack: list[GridCell], height: int) -> list[GridCell]:
    """The places up to this height, which the last cell reaches down into."""
    return [stack[-1] if stack else GridCell()] * (height - len(stack))
