"""Text that the page does not show as it is stored."""

from __future__ import annotations

from .geometry import Rectangle
from .lines import TextFragment


def drop_text_outside(fragments_by_angle: dict[int, list[TextFragment]], corners: list[float]) -> None:
    """Drop what lies wholly outside the page's box, such as the other half of a spread or a printer's marks."""
    x1, y1, x2, y2 = corners
    if x1 == x2 or y1 == y2:
        return
    for angle, fragments in fragments_by_angle.items():
        # For slanted text, the box around the page's edges takes all four corners.
        first, second = (Rectangle.from_corners(each, angle) for each in (corners, [x1, y2, x2, y1]))
        left, right = min(first.left, second.left), max(first.right, second.right)
        top, bottom = min(first.top, second.top), max(first.bottom, second.bottom)
        fragments[:] = [
            fragment
            for fragment in fragments
            if fragment.right >= left and fragment.left <= right and top <= fragment.y <= bottom + fragment.size
        ]
