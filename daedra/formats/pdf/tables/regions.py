"""The parts of a page that its drawing marks as possible tables: grids, and stacks of equally long rules."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ....runtime.deadline import Deadline
from ..content.drawing import RULE_TOLERANCE, Drawing, Fill, Rule, join_rules
from ..geometry import Rectangle

# A page with more than this is a chart or a map. The limits bound the time for comparing each with each.
_MAX_RULES = 1500
_MAX_FILLS = 3000
# A fill that covers more of the page than this is its background.
_BACKGROUND_SHARE = 0.7
# In points.
_MIN_WIDTH = 50
_SAME_LENGTH_TOLERANCE = 4
# Vertical rules are often interrupted between the two lines of a double rule.
_MAX_DOUBLE_RULE_GAP = 4


class TableRegion(NamedTuple):
    box: Rectangle
    #: Sorted from the top and from the left. The edges of filled cells count as rules.
    horizontal: list[Rule]
    vertical: list[Rule]


def rules_and_edges(drawing: Drawing, page_box: Rectangle, is_listing: Callable[[Rectangle], bool]) -> TableRegion:
    """The whole page as one region."""
    largest = _BACKGROUND_SHARE * page_box.area
    fills = [fill for fill in drawing.fills if fill.box.area < largest]
    fills = _join_fills(fills) if len(fills) <= _MAX_FILLS else []
    horizontal, vertical = list(drawing.horizontal), list(drawing.vertical)
    for box in (fill.box for fill in fills if not is_listing(fill.box)):
        horizontal += [Rule(box.top, box.left, box.right), Rule(box.bottom, box.left, box.right)]
        vertical += [Rule(box.left, box.top, box.bottom), Rule(box.right, box.top, box.bottom)]
    horizontal, vertical = join_rules(horizontal), join_rules(vertical, max_gap=_MAX_DOUBLE_RULE_GAP)
    if len(horizontal) + len(vertical) > _MAX_RULES:
        return TableRegion(page_box, [], [])
    return TableRegion(page_box, horizontal, vertical)


def _join_fills(fills: list[Fill]) -> list[Fill]:
    """Word processors shade a cell and then each of its lines in the same colour. Only the cell's edges show."""
    joined: list[Fill] = []
    for fill in fills:
        if joined and joined[-1].colour == fill.colour:
            last, box = joined[-1].box, fill.box
            if last.grown(1).contains(box):
                continue
            same_sides = abs(last.left - box.left) < 1 and abs(last.right - box.right) < 1
            if same_sides and abs(last.bottom - box.top) < 1:
                joined[-1] = Fill(last._replace(bottom=box.bottom), fill.colour)
                continue
        joined.append(fill)
    return joined


def grids(page: TableRegion, deadline: Deadline) -> Iterator[TableRegion]:
    """Each set of rules that touch each other and have a vertical one between their sides. Small ones come first."""
    positions = [rule.position for rule in page.horizontal]
    verticals_by_horizontal: defaultdict[Rule, list[Rule]] = defaultdict(list)
    horizontals_by_vertical: dict[Rule, list[Rule]] = {}
    for vertical in page.vertical:
        if deadline.expired:
            return
        first = bisect_left(positions, vertical.start - RULE_TOLERANCE)
        end = bisect_right(positions, vertical.end + RULE_TOLERANCE)
        touched = [rule for rule in page.horizontal[first:end] if covers(rule, vertical.position)]
        if touched:
            horizontals_by_vertical[vertical] = touched
        for horizontal in touched:
            verticals_by_horizontal[horizontal].append(vertical)
    regions = []
    while horizontals_by_vertical:
        seed, pending = horizontals_by_vertical.popitem()
        verticals, horizontals = [seed], set()
        while pending:
            horizontal = pending.pop()
            horizontals.add(horizontal)
            for vertical in verticals_by_horizontal.pop(horizontal, []):
                if vertical in horizontals_by_vertical:
                    verticals.append(vertical)
                    pending += horizontals_by_vertical.pop(vertical)
        box = Rectangle(
            left=min(rule.start for rule in horizontals),
            top=min(rule.start for rule in verticals),
            right=max(rule.end for rule in horizontals),
            bottom=max(rule.end for rule in verticals),
        )
        inner = box.grown(-2 * RULE_TOLERANCE)
        if box.width > _MIN_WIDTH and any(inner.left < rule.position < inner.right for rule in verticals):
            regions.append(TableRegion(box, sorted(horizontals), sorted(verticals)))
    yield from sorted(regions, key=lambda region: region.box.area)


def stacks(page: TableRegion) -> list[list[Rule]]:
    """The horizontal rules that start and end at the same positions, each set from the top. Wide ones come first."""
    found: list[list[Rule]] = []
    for rule in page.horizontal:
        if rule.end - rule.start < _MIN_WIDTH:
            continue
        for stack in found:
            if max(abs(rule.start - stack[0].start), abs(rule.end - stack[0].end)) < _SAME_LENGTH_TOLERANCE:
                stack.append(rule)
                break
        else:
            found.append([rule])
    return sorted((stack for stack in found if len(stack) > 1), key=lambda stack: stack[0].start - stack[0].end)


def covers(rule: Rule, position: float) -> bool:
    return rule.start - RULE_TOLERANCE <= position <= rule.end + RULE_TOLERANCE
