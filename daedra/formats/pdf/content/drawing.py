"""What a page draws besides text and images: rules, filled rectangles and other shapes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import NamedTuple

from ..geometry import Matrix, Rectangle, multiply, to_text_coordinates
from .paint import BLACK, EVERYWHERE, parse_colour
from .syntax import parse_numbers

# A page with more points than this is a map or a plot, and the rest of its drawing is not read.
_MAX_POINTS = 40_000
# All in points. A filled rectangle that is thinner than the first is a rule.
_MAX_RULE_THICKNESS = 3.2
_MIN_RULE_LENGTH = 3.5
_MAX_SLANT = 0.6
_MAX_CORNER_RADIUS = 8
_MAX_MARK_SIZE = 10
_MAX_HATCH_SPACING = 4
#: Nothing larger is a check box or a tick.
MAX_SIGN_SIZE = 19
_MIN_SIGN_SIZE = 2
_MIN_PALE_COMPONENT = 0.9
_MIN_HATCH_LINES = 8
_MAX_SKEW = 1e-4
#: Rules this close, in points, are on one line or touch.
RULE_TOLERANCE = 2.5

_Point = tuple[float, float]


class Rule(NamedTuple):
    """A horizontal or vertical line. For a horizontal one, `position` is its y, and `start` and `end` are x."""

    position: float
    start: float
    end: float


class Fill(NamedTuple):
    box: Rectangle
    colour: tuple[float, ...]


class SmallShape(NamedTuple):
    """What may be a check box, a tick or a part of one."""

    box: Rectangle
    points: list[_Point]
    #: Only its outline is painted.
    is_hollow: bool
    #: It is painted in another colour than white.
    is_dark: bool
    is_round: bool


@dataclass
class Drawing:
    """In text coordinates."""

    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)
    #: Rectangles in any colour but white.
    fills: list[Fill] = field(default_factory=list)
    #: The bounds of curved and slanted shapes, such as the lines of a chart.
    shapes: list[Rectangle] = field(default_factory=list)
    #: The bounds of whatever is as small as a character.
    marks: list[Rectangle] = field(default_factory=list)
    small_shapes: list[SmallShape] = field(default_factory=list)


class Outline(NamedTuple):
    #: The bounds of a shape, in the coordinates of horizontal text.
    box: Rectangle
    #: Whether the shape fills its bounds.
    is_rectangle: bool


def outline_of(points: Sequence[_Point], matrix: Matrix) -> Outline:
    a, b, c, d, e, f = matrix
    if len(points) == 4 or (len(points) == 5 and points[0] == points[4]):
        (x1, y1), (x2, y2), (x3, y3), (x4, y4) = points[:4]
        # The first side runs either across or down.
        is_rectangle = (y1 == y2 and x2 == x3 and y3 == y4 and x4 == x1) or (
            x1 == x2 and y2 == y3 and x3 == x4 and y4 == y1
        )
        if is_rectangle and (abs(b) + abs(c) < _MAX_SKEW * abs(a) or abs(a) + abs(d) < _MAX_SKEW * abs(b)):
            left, top = a * x1 + c * y1 + e, -(b * x1 + d * y1 + f)
            right, bottom = a * x3 + c * y3 + e, -(b * x3 + d * y3 + f)
            if left > right:
                left, right = right, left
            return Outline(Rectangle(left, min(top, bottom), right, max(top, bottom)), is_rectangle=True)
    placed = [(a * x + c * y + e, -(b * x + d * y + f)) for x, y in points]
    return Outline(Rectangle.around(placed), is_rectangle=False)


def rectangle_outline(corners: Sequence[float], matrix: Matrix) -> Outline:
    x1, y1, x2, y2 = corners
    return outline_of(((x1, y1), (x2, y1), (x2, y2), (x1, y2)), matrix)


class _PaintedPath(NamedTuple):
    subpaths: list[list[_Point]]
    matrix: Matrix
    stroked: bool
    #: The unparsed numbers of the colour, or None if the path is not filled.
    fill_colour: bytes | None
    is_curved: bool


class PathRecorder:
    """Follows the path operators of a content stream. A curve counts as a straight line to its end."""

    def __init__(self) -> None:
        self._subpaths: list[list[_Point]] = []
        self._painted: list[_PaintedPath] = []
        self._point_count = 0
        #: Those of the current path's curves. A curve stays within the bounds of its ends and these.
        self._control_points: list[_Point] = []

    @property
    def is_full(self) -> bool:
        """Whether the page has more points than are read."""
        return self._point_count > _MAX_POINTS

    def move(self, raw_numbers: bytes) -> None:
        point = self._last_numbers(raw_numbers, 2)
        if point:
            self._subpaths.append([(point[0], point[1])])

    def line(self, raw_numbers: bytes) -> None:
        point = self._last_numbers(raw_numbers, 2)
        if point and self._subpaths:
            self._subpaths[-1].append((point[0], point[1]))

    def curve(self, raw_numbers: bytes) -> None:
        self._point_count += 1
        values = [] if self.is_full else parse_numbers(raw_numbers)
        if len(values) >= 4 and self._subpaths:
            self._subpaths[-1].append((values[-2], values[-1]))
            self._control_points += zip(values[:-2:2], values[1:-2:2], strict=False)

    def rectangle(self, raw_numbers: bytes) -> None:
        values = self._last_numbers(raw_numbers, 4)
        if values:
            x, y, width, height = values
            self._subpaths.append([(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)])

    def close(self, _: bytes = b"") -> None:
        if self._subpaths and self._subpaths[-1][0] != self._subpaths[-1][-1]:
            self._subpaths[-1].append(self._subpaths[-1][0])

    def discard(self) -> None:
        self._subpaths, self._control_points = [], []

    def outline(self, matrix: Matrix) -> Outline | None:
        """That of the current path, if it has been read."""
        if not self._subpaths or self.is_full:
            return None
        if len(self._subpaths) == 1 and not self._control_points:
            return outline_of(self._subpaths[0], matrix)
        points = [*chain.from_iterable(self._subpaths), *self._control_points]
        return Outline(rectangle_outline(Rectangle.around(points), matrix).box, is_rectangle=False)

    def paint(self, matrix: Matrix, *, stroked: bool, fill_colour: bytes | None) -> None:
        if self._subpaths:
            self._painted.append(_PaintedPath(self._subpaths, matrix, stroked, fill_colour, bool(self._control_points)))

    def hatched_areas(self) -> Iterator[Rectangle]:
        """The bounds of each series of straight lines that are so close together that they make a ground."""
        lines = (
            outline_of(subpath, path.matrix).box
            for path in self._painted
            if path.stroked
            for subpath in path.subpaths
            if len(subpath) == 2
        )
        series: list[Rectangle] = []
        for line in chain(lines, [EVERYWHERE]):
            if series and math.dist(series[-1][:2], line[:2]) > _MAX_HATCH_SPACING:
                if len(series) >= _MIN_HATCH_LINES:
                    yield Rectangle.around_all(series)
                series = []
            series.append(line)

    def _last_numbers(self, raw_numbers: bytes, count: int) -> list[float]:
        self._point_count += count // 2
        if self.is_full:
            return []
        values = parse_numbers(raw_numbers)
        return values[-count:] if len(values) >= count else []

    def drawing(self, angle: int) -> Drawing:
        """What was painted, in the coordinates of text that runs at `angle` degrees."""
        drawing = Drawing()
        to_text = (*to_text_coordinates(1, 0, angle), *to_text_coordinates(0, 1, angle), 0, 0)
        for path in self._painted:
            a, b, c, d, e, f = multiply(path.matrix, to_text)
            for subpath in path.subpaths:
                _add_subpath(drawing, [(a * x + c * y + e, b * x + d * y + f) for x, y in subpath], path)
        drawing.vertical = join_rules(drawing.vertical)
        return drawing


def _add_subpath(drawing: Drawing, points: list[_Point], path: _PaintedPath) -> None:
    box = Rectangle.around(points)
    width, height = box.width, box.height
    extent = max(width, height)
    # Only a broken matrix gives such numbers.
    if not math.isfinite(sum(box)):
        return
    if extent < _MAX_MARK_SIZE:
        drawing.marks.append(box)
    if _MIN_SIGN_SIZE < extent < MAX_SIGN_SIZE:
        drawing.small_shapes.append(_small_shape(box, points, path))
    if extent < _MIN_RULE_LENGTH:
        return
    if min(width, height) < _MAX_RULE_THICKNESS:
        if width > height:
            drawing.horizontal.append(Rule((box.top + box.bottom) / 2, box.left, box.right))
        else:
            drawing.vertical.append(Rule((box.left + box.right) / 2, box.top, box.bottom))
        return
    horizontal, vertical, slants = [], [], []
    for (x1, y1), (x2, y2) in pairwise(points):
        if abs(y1 - y2) < _MAX_SLANT:
            horizontal.append(Rule(y1, min(x1, x2), max(x1, x2)))
        elif abs(x1 - x2) < _MAX_SLANT:
            vertical.append(Rule(x1, min(y1, y2), max(y1, y2)))
        else:
            slants.append(max(abs(x1 - x2), abs(y1 - y2)))
    has_only_round_corners = (
        horizontal and vertical and len(slants) <= 4 and max(slants, default=0) < _MAX_CORNER_RADIUS
    )
    if slants and not has_only_round_corners:
        drawing.shapes.append(box)
        return
    if path.stroked:
        drawing.horizontal += horizontal
        drawing.vertical += vertical
    if path.fill_colour is not None:
        colour = tuple(parse_numbers(path.fill_colour))
        if colour not in ((1,), (1, 1, 1), (0, 0, 0, 0)):
            drawing.fills.append(Fill(box, colour))


def _small_shape(box: Rectangle, points: list[_Point], path: _PaintedPath) -> SmallShape:
    has_dark_fill = path.fill_colour is not None and min(parse_colour(path.fill_colour) or BLACK) < _MIN_PALE_COMPONENT
    # A frame may be one filled path, of an outer and an inner edge.
    is_hollow = len(path.subpaths) == 2 and not path.stroked if has_dark_fill else path.stroked
    centre = (box.left + box.right) / 2, (box.top + box.bottom) / 2
    is_round = (
        path.is_curved
        and len(points) > 4
        and all(abs(2 * math.dist(point, centre) - box.width) < box.width / 12 for point in points)
    )
    return SmallShape(box, points, is_hollow, is_dark=has_dark_fill or path.stroked, is_round=is_round)


def join_rules(rules: Iterable[Rule], max_gap: float = RULE_TOLERANCE) -> list[Rule]:
    """Join the pieces of each line, as a table's rules are often drawn cell by cell. The result is sorted."""
    lines: list[list[Rule]] = []
    for rule in sorted(rules):
        if lines and rule.position - lines[-1][0].position <= RULE_TOLERANCE:
            lines[-1].append(rule)
        else:
            lines.append([rule])
    joined = []
    for pieces in lines:
        first, *rest = sorted(pieces, key=lambda rule: rule.start)
        position = pieces[len(pieces) // 2].position
        start, end = first.start, first.end
        for piece in rest:
            if piece.start > end + max_gap:
                joined.append(Rule(position, start, end))
                start = piece.start
            end = max(end, piece.end)
        joined.append(Rule(position, start, end))
    return [rule for rule in joined if rule.end - rule.start >= _MIN_RULE_LENGTH]
