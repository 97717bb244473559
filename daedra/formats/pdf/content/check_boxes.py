"""Check boxes, radio buttons, ticks and crosses that are drawn as shapes. Each becomes a character beside its label."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from itertools import combinations, pairwise
from operator import attrgetter

from ..geometry import Rectangle
from ..text.lines import FragmentsByBaseline, TextFragment, visible_fragments
from ..text.slicing import character_edges, sliced
from .drawing import MAX_SIGN_SIZE, Drawing, Rule, SmallShape

# A page with more small shapes than this is a plot.
_MAX_SHAPES = 600
_MAX_FRAGMENTS_PER_SIGN = 200
# In points.
_MIN_SIZE = 5.5
_TOLERANCE = 1.2
# In ems of the label.
_MIN_RELATIVE_SIZE = 0.55
_MAX_RELATIVE_SIZE = 1.9
_MAX_LABEL_GAP = 2
_SPACE_WIDTH = 0.3
# What is drawn in a box takes up at least this share of its width.
_MIN_MARK_SHARE = 0.3
_TYPED_MARKS = frozenset("xX×✓✔✗✘✕✖√●•■")


def add_check_boxes(fragments: list[TextFragment], drawing: Drawing) -> None:
    """The shapes that become characters are taken out of `drawing`, so that they are not read as rules or a chart."""
    shapes = drawing.small_shapes
    if not shapes or len(shapes) > _MAX_SHAPES:
        return
    by_baseline = FragmentsByBaseline(visible_fragments(fragments))
    signs: defaultdict[int, list[TextFragment]] = defaultdict(list)
    typed_marks: set[int] = set()
    taken: list[Rectangle] = []
    for box, sign in _signs(shapes):
        if _is_bar_of_chart(box, drawing):
            continue
        level = by_baseline.between((box.top + box.bottom) / 2, box.bottom + box.height / 2, _MAX_FRAGMENTS_PER_SIGN)
        inside = [each for each in level if box.left < (each.left + each.right) / 2 < box.right]
        inside = [each for each in inside if each.right - each.left < 2 * box.width]
        if inside:
            if sign not in "☐○" or any(each.text.strip() not in _TYPED_MARKS for each in inside):
                continue
            sign = "☒" if sign == "☐" else "◉"
        label = _label(box, [each for each in level if each not in inside], is_round=sign in "○◉")
        if label:
            typed_marks.update(map(id, inside))
            taken.append(box.grown(_TOLERANCE))
            signs[id(label)].append(TextFragment(f" {sign} ", box.left, box.right, label.y, label.size))
    if not signs:
        return
    fragments[:] = [
        part
        for fragment in fragments
        if id(fragment) not in typed_marks
        for part in _with_signs(fragment, signs.get(id(fragment), []))
    ]
    _erase(drawing, taken)


def _signs(shapes: list[SmallShape]) -> list[tuple[Rectangle, str]]:
    signs: list[tuple[Rectangle, str]] = []
    frames = [shape for shape in shapes if _is_frame(shape)] + _frames_of_lines(shapes)
    for frame in sorted(frames, key=lambda shape: -shape.box.area):
        box = frame.box
        if any(known.grown(_TOLERANCE).contains(box) for known, _ in signs):
            continue
        reach = box.grown(box.width / 3)
        within = [shape for shape in shapes if reach.contains(shape.box)]
        outlines = [shape for shape in within if _is_frame(shape) and shape.box.width > 0.75 * box.width]
        marks = [
            shape
            for shape in within
            if shape not in outlines
            and min(shape.box.width, shape.box.height) > _MIN_MARK_SHARE * box.width
            and (shape.is_dark or not _is_frame(shape))
        ]
        # A ring may be one filled path, of an outer and an inner edge.
        is_ring = any(shape.is_hollow for shape in [frame, *outlines])
        is_coloured = any(shape.is_dark and not shape.is_hollow for shape in outlines)
        # A coloured square is a bullet or belongs to a legend, and one that touches others is a cell.
        if (not marks and (is_coloured or not is_ring)) or _touches_another(box, frames):
            continue
        if frame.is_round:
            signs.append((box, "◉" if marks else "○"))
        else:
            signs.append((box, "☒" if marks else "☐"))
    strokes = [shape for shape in shapes if len(shape.points) <= 3 and shape.box.height >= _MIN_SIZE / 2]
    loose = [shape for shape in strokes if not any(box.grown(box.width / 3).contains(shape.box) for box, _ in signs)]
    signs += [(shape.box, "✓") for shape in loose if _is_tick(shape)]
    diagonals = [shape for shape in loose if len(shape.points) == 2 and _is_square(shape.box)]
    signs += [(first.box, "✗") for first, second in pairwise(diagonals) if _is_cross(first, second)]
    return signs


def _is_bar_of_chart(box: Rectangle, drawing: Drawing) -> bool:
    """A short bar, with a point of a curve in it, stands on the axis."""
    return any(shape.grown(_TOLERANCE).contains(box) for shape in drawing.shapes[:_MAX_SHAPES]) and any(
        abs(rule.position - box.bottom) < _TOLERANCE and rule.start + box.width < box.left < rule.end
        for rule in drawing.horizontal[:_MAX_SHAPES]
    )


def _is_square(box: Rectangle) -> bool:
    return min(box.width, box.height) > max(_MIN_SIZE, 0.8 * max(box.width, box.height))


def _is_frame(shape: SmallShape) -> bool:
    """A square, which may have round corners, or a circle. All its points are on its bounds, or else on a circle."""
    box = shape.box
    if len(shape.points) < 4 or not _is_square(box):
        return False
    if shape.is_round:
        return True
    sides = [(abs(x1 - x2), abs(y1 - y2)) for (x1, y1), (x2, y2) in pairwise(shape.points)]
    upright = sum(max(side) for side in sides if min(side) < _TOLERANCE / 4)
    return 2.4 * box.width < upright < 4.6 * box.width and all(min(side) < box.width / 3 for side in sides)


def _frames_of_lines(shapes: list[SmallShape]) -> list[SmallShape]:
    """TeX draws the four sides of a box one by one."""
    frames = []
    is_side = [shape.box.width < _TOLERANCE or shape.box.height < _TOLERANCE for shape in shapes]
    for start in range(len(shapes) - 3):
        if all(is_side[start : start + 4]):
            sides = [shape.box for shape in shapes[start : start + 4]]
            box = Rectangle.around_all(sides)
            if not _is_square(box) or box.width >= MAX_SIGN_SIZE:
                continue
            are_apart = not any(first.grown(_TOLERANCE).contains(second) for first, second in combinations(sides, 2))
            if are_apart and all(max(side.width, side.height) > max(0.75 * box.width, _MIN_SIZE) for side in sides):
                frames.append(SmallShape(box, [], is_hollow=True, is_dark=True, is_round=False))
    return frames


def _touches_another(box: Rectangle, frames: list[SmallShape]) -> bool:
    return any(
        abs(other.box.top - box.top) < _TOLERANCE
        and min(abs(other.box.left - box.right), abs(box.left - other.box.right)) < _TOLERANCE / 2
        for other in frames
    )


def _is_tick(shape: SmallShape) -> bool:
    """A short stroke down and a longer one up. The two of an arrowhead are equally long."""
    if len(shape.points) != 3 or shape.box.width < _MIN_SIZE:
        return False
    (x1, y1), (x2, y2), (x3, y3) = sorted(shape.points)
    return shape.points[1] == (x2, y2) and x1 < x2 < x3 and y2 - y3 > 1.4 * (y2 - y1) > 0


def _is_cross(first: SmallShape, second: SmallShape) -> bool:
    def falls(shape: SmallShape) -> bool:
        left, right = sorted(shape.points)
        return left[1] < right[1]

    return first.box.grown(_TOLERANCE).contains(second.box) and falls(first) != falls(second)


def _label(box: Rectangle, level: list[TextFragment], *, is_round: bool) -> TextFragment | None:
    """The text that the sign is read with: that right after it, or else the nearest on its line."""
    level = [each for each in level if _MIN_RELATIVE_SIZE < box.width / each.size < _MAX_RELATIVE_SIZE]
    middle = (box.left + box.right) / 2
    around = next((each for each in level if each.left < middle < each.right), None)
    if around:
        return around if _gap_at(around, middle) else None
    after = min((each for each in level if each.left > middle), key=attrgetter("left"), default=None)
    if after and after.left - box.right < _MAX_LABEL_GAP * after.size:
        return after
    # A circle without a label is more often a point of a chart than an answer.
    if is_round:
        return None
    return max((each for each in level if each.right < middle), key=attrgetter("right"), default=after)


def _gap_at(fragment: TextFragment, x: float) -> int | None:
    """The index of the space that was typed to leave room for a sign."""
    edges = character_edges(fragment)
    return next(
        (index for index, each in enumerate(fragment.text) if each == " " and edges[index] <= x <= edges[index + 1]),
        None,
    )


def _with_signs(fragment: TextFragment, signs: list[TextFragment]) -> list[TextFragment]:
    before, after = [], []
    for sign in sorted(signs, key=attrgetter("left")):
        middle = (sign.left + sign.right) / 2
        if middle < fragment.left:
            if fragment.left - sign.right < _MAX_LABEL_GAP * fragment.size:
                sign = replace(sign, right=max(sign.right, fragment.left - _SPACE_WIDTH * fragment.size))
            before.append(sign)
        elif gap := _gap_at(fragment, middle):
            edges = character_edges(fragment)
            before += [sliced(fragment, edges, 0, gap), sign]
            fragment = sliced(fragment, edges, gap, len(fragment.text))
        else:
            after.append(sign)
    return [*before, fragment, *after]


def _erase(drawing: Drawing, boxes: list[Rectangle]) -> None:
    def is_kept(bounds: Rectangle) -> bool:
        return max(bounds.width, bounds.height) > MAX_SIGN_SIZE or not any(box.contains(bounds) for box in boxes)

    def kept(rules: list[Rule], *, upright: bool) -> list[Rule]:
        return [
            rule
            for rule in rules
            if is_kept(
                Rectangle(rule.position, rule.start, rule.position, rule.end)
                if upright
                else Rectangle(rule.start, rule.position, rule.end, rule.position)
            )
        ]

    drawing.horizontal, drawing.vertical = kept(drawing.horizontal, upright=False), kept(drawing.vertical, upright=True)
    drawing.fills = [fill for fill in drawing.fills if is_kept(fill.box)]
    drawing.shapes = list(filter(is_kept, drawing.shapes))
    drawing.marks = list(filter(is_kept, drawing.marks))
