"""The order in which to read a slide's shapes.

The file lists them from back to front, which is often just the order in which they were inserted. That order is kept
unless the slide's look contradicts it, since only the author knows whether a grid is read by rows or by columns.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from .ooxml.elements import integer
from .ooxml.shapes import visible_children
from .visibility import ShapeBox

#: Every pair of shapes is compared. More shapes than this are a drawing, which has no reading order.
MAX_SHAPES = 200
# Boxes are often larger than their text, so neighbours may overlap by this share of the smaller one.
_MAX_OVERLAP = 0.5


def own_box(shape: Element) -> ShapeBox | None:
    """None for a placeholder that stays where its layout has it."""
    for path in ("spPr/xfrm", "grpSpPr/xfrm", "xfrm"):
        offset, extent = shape.find(f"{path}/off"), shape.find(f"{path}/ext")
        if offset is not None and extent is not None:
            position = (offset.get("x"), offset.get("y"), extent.get("cx"), extent.get("cy"))
            return ShapeBox(*map(integer, position))
    return None


def in_reading_order(tree: Element, inherited_box: Callable[[Element], ShapeBox | None]) -> Iterator[Element]:
    """The visible shapes. Those of a group stay together."""
    shapes = list(visible_children(tree))
    if len(shapes) <= MAX_SHAPES:
        boxes = {shape: own_box(shape) or inherited_box(shape) for shape in shapes}
        shapes = _sorted(boxes, right_to_left=_is_right_to_left(tree))
    for shape in shapes:
        yield from in_reading_order(shape, inherited_box) if shape.tag == "grpSp" else [shape]


def _sorted(boxes: dict[Element, ShapeBox | None], *, right_to_left: bool) -> list[Element]:
    """Again and again, take the first shape in the file that no remaining shape must precede."""
    placed = {shape: box for shape, box in boxes.items() if box}
    waits_for: dict[Element, set[Element]] = {shape: set() for shape in boxes}
    for shape, box in placed.items():
        waits_for[shape] = {other for other in placed if _precedes(placed[other], box, right_to_left)}
    ordered = []
    while waits_for:
        first = next((shape for shape, others in waits_for.items() if not others), next(iter(waits_for)))
        ordered.append(first)
        del waits_for[first]
        for others in waits_for.values():
            others.discard(first)
    return ordered


def _precedes(first: ShapeBox, second: ShapeBox, right_to_left: bool) -> bool:
    """Whether `first` is above `second` in the same column, or before it in the same row."""
    shared_width, shared_height = first.shared_size(second)
    same_column = shared_width > _MAX_OVERLAP * min(first.width, second.width)
    same_row = shared_height > _MAX_OVERLAP * min(first.height, second.height)
    if same_column and not same_row:
        return first.top < second.top
    if same_row and not same_column:
        return first.left > second.left if right_to_left else first.left < second.left
    return False


def _is_right_to_left(tree: Element) -> bool:
    text = "".join(run.text or "" for run in tree.iter("t"))
    if text.isascii():
        return False
    directions = [unicodedata.bidirectional(character) for character in text]
    return directions.count("R") + directions.count("AL") > directions.count("L")
