"""What lies on top of a page: links, filled form fields and typed notes."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right

from ...models.deadline import Deadline
from .lines import Piece
from .objects import Dictionary, array, entry, number, numbers, text

_FOLLOWABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MAX_ANNOTATIONS = 2000
_MAX_URL_CHARS = 2000
_MAX_VALUE_CHARS = 10_000
_HIDDEN = 2
_FIELD_SIZE = 10


def apply_annotations(page: Dictionary, pieces: list[Piece], deadline: Deadline) -> None:
    """Give the page's level pieces their links, and add the values of its fields."""
    by_height = sorted(pieces, key=lambda piece: piece.y)
    heights = [piece.y for piece in by_height]
    for annotation in array(page, "/Annots")[:_MAX_ANNOTATIONS]:
        deadline.check()
        url = text(entry(annotation, "/A"), "/URI")
        value = _value(annotation)[:_MAX_VALUE_CHARS]
        if not (url or value) or len(box := numbers(array(annotation, "/Rect"))) != 4:
            continue
        (left, right), (top, bottom) = sorted(box[::2]), sorted((-box[1], -box[3]))
        if value:
            baseline = min(bottom - 3, top + 1.4 * _FIELD_SIZE)
            pieces.append(Piece(value, left + 2, right, baseline, _FIELD_SIZE))
        elif _FOLLOWABLE.match(url) and len(url) <= _MAX_URL_CHARS:
            for piece in by_height[bisect_left(heights, top) : bisect_right(heights, bottom + 1)]:
                inside = left < (piece.left + piece.right) / 2 < right
                if inside and left - piece.size < piece.left and piece.right < right + piece.size:
                    piece.url = url


def _value(annotation: object) -> str:
    kind = text(annotation, "/Subtype")
    if kind not in ("/FreeText", "/Widget") or int(number(annotation, "/F")) & _HIDDEN:
        return ""
    if kind == "/FreeText":
        return text(annotation, "/Contents")
    field = annotation if entry(annotation, "/FT") else entry(annotation, "/Parent")
    if text(field, "/FT") == "/Btn":
        return {"": "", "/Off": "☐"}.get(text(annotation, "/AS"), "☒")
    return text(annotation, "/V") or text(field, "/V")
