"""Finding out whether a page has a large figure or a chart, whose meaning its text does not carry."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

from ..content.drawing import Drawing
from ..content.page import PdfPage
from ..geometry import Rectangle
from ..text.lines import TextLine, bounds

# In points, and as shares of the page. A picture that fills the page is a scan or a background.
_MIN_SIDE = 80
_MIN_SHARE = 0.05
_MAX_SHARE = 0.8
# With more of its area under text, a picture or a drawing is the decoration of that text.
_MAX_TEXT_SHARE = 0.15
_MIN_SHAPES = 6
_MAX_SHAPES = 1000
_MAX_FILLS = 1000
_MAX_SHAPE_DISTANCE = 30
_MIN_BARS = 3
_MIN_BAR_WIDTH = 4
_MIN_TICKS = 4
_MAX_TICK_CANDIDATES = 300
_POSITION_TOLERANCE = 1.5
_TICK_LABEL = re.compile(r"[$€£]?([-−]?\d{1,9}(?:[.,]\d{1,3}){0,3}) ?[%kKM]?")
_THOUSANDS_SEPARATOR = re.compile(r"[.,](?=\d{3}(?:\D|$))")
_YEARS = range(1800, 2200)


def find_figure(page: PdfPage) -> PdfPage:
    """The page with `has_figure` set, and without the scale of a chart, which says nothing apart from the chart."""
    drawing = page.drawing
    if not (page.picture_boxes or drawing.shapes or len(drawing.fills) >= _MIN_BARS) or page.is_scan:
        return page
    lines = list(chain.from_iterable(page.rows))
    bars = list(_bar_charts(drawing))
    scales = {
        line for scale in _scales(lines) if _is_beside_plot(scale, lines, [*drawing.shapes, *bars]) for line in scale
    }
    has_figure = bool(scales) or any(
        _is_figure(box, page.box, lines) for box in chain(page.picture_boxes, bars, _drawings(drawing.shapes))
    )
    rows = [kept for row in page.rows if (kept := [line for line in row if line not in scales])]
    return replace(page, rows=rows, has_figure=has_figure)


def _is_figure(box: Rectangle, page: Rectangle, lines: list[TextLine]) -> bool:
    box = box.intersection(page)
    if min(box.width, box.height) < _MIN_SIDE or not _MIN_SHARE * page.area < box.area < _MAX_SHARE * page.area:
        return False
    text_area = sum(line.width * line.size for line in lines if box.overlaps(bounds([line])))
    return text_area < _MAX_TEXT_SHARE * box.area


def _drawings(shapes: list[Rectangle]) -> Iterator[Rectangle]:
    """The bounds of each group of many shapes that are near each other, from the top of the page."""
    group: list[Rectangle] = []
    bottom = 0.0
    for shape in [*sorted(shapes[:_MAX_SHAPES], key=lambda shape: shape.top), None]:
        if group and (shape is None or shape.top > bottom + _MAX_SHAPE_DISTANCE):
            # The slices of a pie are few, but large.
            if len(group) >= _MIN_SHAPES or sum(min(each.width, each.height) > _MIN_SIDE / 2 for each in group) > 2:
                yield Rectangle.around_all(group)
            group = []
        if shape:
            bottom = max(bottom, shape.bottom) if group else shape.bottom
            group.append(shape)


def _bar_charts(drawing: Drawing) -> Iterator[Rectangle]:
    """Bars are equally thick, start on one line, stand apart and differ in length. Shaded cells do not."""
    groups: defaultdict[tuple[bool, int, int], list[Rectangle]] = defaultdict(list)
    for fill in drawing.fills[:_MAX_FILLS]:
        box = fill.box
        groups[True, round(box.bottom), round(box.width)].append(box)
        groups[False, round(box.left), round(box.height)].append(box)
    for (upright, _, thickness), boxes in groups.items():
        lengths = {round(box.height if upright else box.width) for box in boxes}
        places = {round(box.left if upright else box.top) for box in boxes}
        if thickness >= _MIN_BAR_WIDTH and min(len(lengths), len(places)) >= max(_MIN_BARS, 0.6 * len(boxes)):
            yield Rectangle.around_all(boxes)


def _value(line: TextLine) -> float | None:
    match = _TICK_LABEL.fullmatch(line.text)
    if not match:
        return None
    digits = match[1].replace("−", "-")
    if not digits.lstrip("-").startswith("0"):
        digits = _THOUSANDS_SEPARATOR.sub("", digits)
    digits = digits.replace(",", ".")
    return float(digits) if digits.count(".") < 2 else None


def _scales(lines: list[TextLine]) -> Iterator[list[TextLine]]:
    """Columns of numbers that fall by one step, at even distances. Years name the bars, and are no scale."""
    values = {line: value for line in lines if (value := _value(line)) is not None}
    if len(values) > _MAX_TICK_CANDIDATES:
        return
    unused = set(values)
    for first in values:
        if first not in unused:
            continue
        scale = [first]
        for line in values:
            is_aligned = min(abs(line.right - first.right), abs(line.left - first.left)) < _POSITION_TOLERANCE
            if line.y <= scale[-1].y or not is_aligned:
                continue
            if len(scale) > 1:
                step_error = abs(values[scale[-1]] - values[line] - (values[first] - values[scale[1]]))
                if step_error > 1e-6 or abs(line.y - scale[-1].y - (scale[1].y - first.y)) > _POSITION_TOLERANCE:
                    break
            scale.append(line)
        falls = len(scale) >= _MIN_TICKS and values[first] > values[scale[1]]
        if falls and not all(values[line] in _YEARS for line in scale):
            unused -= set(scale)
            yield scale


def _is_beside_plot(scale: list[TextLine], lines: list[TextLine], plots: list[Rectangle]) -> bool:
    """Whether a line or bars are drawn at the height of the numbers, and these do not label rows of text."""
    box = bounds(scale).grown(scale[0].size)
    level = [plot for plot in plots if box.top <= plot.top and plot.bottom <= box.bottom]
    if (
        not level
        or Rectangle.around_all(level).width < _MIN_SIDE / 2
        or Rectangle.around_all(level).height < box.height / 5
    ):
        return False
    if any(above.y + above.size / 2 > below.y for above, below in pairwise(scale)):
        return False
    width = Rectangle.around_all([*level, box])
    labelled = sum(
        any(
            abs(line.y - tick.y) < _POSITION_TOLERANCE / 3 and width.left < line.right and line.left < width.right
            for line in lines
            if line is not tick
        )
        for tick in scale
    )
    return labelled < len(scale) / 2
