"""When a document holds text that its page does not show. Where the ground is not known, text counts as shown."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

UNSEEN_NOTE = "Text that the page does not show, such as white on white, was left out."
WHITE, BLACK = "FFFFFF", "000000"
#: The colour of a picture, a pattern or anything else that has no single colour.
UNKNOWN = ""
MIN_POINTS = 2
#: A line of this width can be the ground of a text.
MIN_BAND_POINTS = 6
EMU_PER_POINT = 12_700

_COLOUR = re.compile("[0-9A-Fa-f]{6}")
# Colours whose red, green and blue each differ by no more than this look the same.
_MAX_SAME_COLOUR_DIFFERENCE = 12


@lru_cache(maxsize=256)
def look_alike(first: str, second: str) -> bool:
    """For two colours such as `1F3864`. False if either is anything else."""
    if not (_COLOUR.fullmatch(first) and _COLOUR.fullmatch(second)):
        return False
    pairs = zip(bytes.fromhex(first), bytes.fromhex(second), strict=True)
    return all(abs(one - other) <= _MAX_SAME_COLOUR_DIFFERENCE for one, other in pairs)


def may_be_backdrop(width_points: float, height_points: float) -> bool:
    """Whether a shape in a header or footer may reach the body. A smaller one is a logo."""
    return width_points >= 288 or height_points >= 144


class ShapeBox(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def shared_size(self, other: ShapeBox) -> tuple[int, int]:
        """The width and height of the overlap. At least one is negative if the boxes are apart."""
        return (
            min(self.left + self.width, other.left + other.width) - max(self.left, other.left),
            min(self.top + self.height, other.top + other.height) - max(self.top, other.top),
        )


def may_overlap(first: ShapeBox | None, second: ShapeBox | None) -> bool:
    """None is a shape whose place is not known."""
    return not (first and second) or min(first.shared_size(second)) > 0
