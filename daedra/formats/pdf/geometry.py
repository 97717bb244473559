"""Transformations and rectangles.

In a PDF, y grows upwards. The layout code uses text coordinates: x runs along the text and y grows downwards.
"""

from __future__ import annotations

import math
from itertools import product
from typing import NamedTuple

#: The six numbers that the PDF specification calls a to f: a, b is the x axis; c, d the y axis; e, f the origin.
Matrix = tuple[float, ...]
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)


def multiply(first: Matrix, second: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = second
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def to_text_coordinates(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point of the page in the coordinates of text that runs at `angle` degrees."""
    if not angle:
        return x, -y
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cosine + y * sine, x * sine - y * cosine


class Rectangle(NamedTuple):
    """A rectangle in text coordinates."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def from_corners(cls, corners: list[float], angle: int = 0) -> Rectangle:
        """From the four numbers with which a PDF gives two opposite corners."""
        x1, y1, x2, y2 = corners
        x1, y1 = to_text_coordinates(x1, y1, angle)
        x2, y2 = to_text_coordinates(x2, y2, angle)
        return cls(left=min(x1, x2), top=min(y1, y2), right=max(x1, x2), bottom=max(y1, y2))

    @classmethod
    def around(cls, points: list[tuple[float, float]]) -> Rectangle:
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def around_all(cls, boxes: list[Rectangle]) -> Rectangle:
        return cls.around([corner for box in boxes for corner in (box[:2], box[2:])])

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return self.width * self.height

    def grown(self, margin: float) -> Rectangle:
        return Rectangle(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def intersection(self, other: Rectangle) -> Rectangle:
        """Its width or height is negative if the two do not meet."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Rectangle(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def turned(self, angle: int) -> Rectangle:
        """The bounds of a rectangle of horizontal text, in the coordinates of text that runs at `angle` degrees."""
        if self.width < 0 or self.height < 0:
            return self
        corners = product((self.left, self.right), (self.top, self.bottom))
        return Rectangle.around([to_text_coordinates(x, -y, angle) for x, y in corners])

    def contains(self, other: Rectangle) -> bool:
        return (
            self.left <= other.left
            and self.top <= other.top
            and self.right >= other.right
            and self.bottom >= other.bottom
        )

    def overlaps(self, other: Rectangle) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )
