"""A page's annotations: links, filled form fields and typed notes."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right

from ...models.deadline import Deadline
from .geometry import Rectangle
from .lines import TextFragment
from .objects import Dictionary, array, entry, number, numbers, text

_FOLLOWABLE_URL = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MAX_ANNOTATIONS = 2000
_MAX_URL_CHARS = 2000
_MAX_VALUE_CHARS = 10_000
_HIDDEN_FLAG = 2
# A value is placed where a viewer would draw its first line. All in points.
_VALUE_FONT_SIZE = 10
_VALUE_LINE_HEIGHT = 14
_VALUE_LEFT_PADDING = 2
_VALUE_BOTTOM_PADDING = 3
# In points. A link's rectangle may end just above the baseline of its text.
_BASELINE_TOLERANCE = 1


def apply_annotations(page: Dictionary, fragments: list[TextFragment], deadline: Deadline) -> None:
    """Set the links of the page's horizontal fragments, and add a fragment for each field or note."""
    from_top = sorted(fragments, key=lambda fragment: fragment.y)
    baselines = [fragment.y for fragment in from_top]
    for annotation in array(page, "/Annots")[:_MAX_ANNOTATIONS]:
        deadline.check()
        url = text(entry(annotation, "/A"), "/URI")
        value = _shown_value(annotation)[:_MAX_VALUE_CHARS]
        if not url and not value:
            continue
        corners = numbers(array(annotation, "/Rect"))
        if len(corners) != 4:
            continue
        box = Rectangle.from_corners(corners)
        if value:
            baseline = min(box.bottom - _VALUE_BOTTOM_PADDING, box.top + _VALUE_LINE_HEIGHT)
            left = box.left + _VALUE_LEFT_PADDING
            fragments.append(TextFragment(value, left=left, right=box.right, y=baseline, size=_VALUE_FONT_SIZE))
        elif _FOLLOWABLE_URL.match(url) and len(url) <= _MAX_URL_CHARS:
            first = bisect_left(baselines, box.top)
            end = bisect_right(baselines, box.bottom + _BASELINE_TOLERANCE)
            for fragment in from_top[first:end]:
                if _spans(box, fragment):
                    fragment.url = url


def _spans(box: Rectangle, fragment: TextFragment) -> bool:
    """Whether the box holds the fragment's middle, and the fragment sticks out by less than an em on either side."""
    middle = (fragment.left + fragment.right) / 2
    sticks_out = fragment.left <= box.left - fragment.size or fragment.right >= box.right + fragment.size
    return box.left < middle < box.right and not sticks_out


def _shown_value(annotation: object) -> str:
    kind = text(annotation, "/Subtype")
    if kind not in ("/FreeText", "/Widget") or int(number(annotation, "/F")) & _HIDDEN_FLAG:
        return ""
    if kind == "/FreeText":
        return text(annotation, "/Contents")
    field = annotation if entry(annotation, "/FT") else entry(annotation, "/Parent")
    if text(field, "/FT") != "/Btn":
        return text(annotation, "/V") or text(field, "/V")
    state = text(annotation, "/AS")
    if not state:
        return ""
    return "☐" if state == "/Off" else "☒"
