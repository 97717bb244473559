"""How things are painted: in which colour, how opaque, and within which part of the page."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from ..file.objects import Dictionary, entry, number, resolve, text
from ..geometry import Rectangle
from .syntax import parse_numbers

#: Red, green and blue, each from 0 to 1.
Colour = tuple[float, ...]
WHITE: Colour = (1, 1, 1)
BLACK: Colour = (0, 0, 0)
EVERYWHERE = Rectangle(-1e9, -1e9, 1e9, 1e9)

# In other spaces the numbers mean something else: 1 is white as a grey, but full strength as a spot colour.
_PLAIN_COLOUR_SPACES = ("/DeviceGray", "/DeviceRGB", "/DeviceCMYK", "/CalGray", "/CalRGB", "/ICCBased")
# The eye cannot tell colours apart whose components differ by no more than this.
_COLOUR_TOLERANCE = 0.025


class Paint(NamedTuple):
    """The part of the graphics state that seldom changes. Whatever is drawn keeps a reference to it."""

    #: The bounds of the clipping path, in the coordinates of horizontal text.
    clip: Rectangle = EVERYWHERE
    clip_is_rectangle: bool = True
    fill_alpha: float = 1
    #: The settings in force that let what lies below show through, by their keys in the graphics state.
    effects: frozenset[str] = frozenset()
    #: It is within a form XObject that is itself drawn translucent or with such an effect.
    in_translucent_form: bool = False

    @property
    def is_opaque(self) -> bool:
        return self.fill_alpha >= 1 and not self.effects and not self.in_translucent_form

    def clipped(self, box: Rectangle, *, is_rectangle: bool) -> Paint:
        return Paint(self.clip.intersection(box), self.clip_is_rectangle and is_rectangle, *self[2:])

    def with_parameters(self, parameters: Dictionary) -> Paint:
        """With the settings of an /ExtGState dictionary."""
        effects = set(self.effects)
        for key in ("/BM", "/SMask", "/op"):
            if key in parameters:
                effects.discard(key)
                is_off = text(parameters, key) in ("/Normal", "/Compatible", "/None")
                if not is_off and getattr(entry(parameters, key), "value", True):
                    effects.add(key)
        return self._replace(fill_alpha=number(parameters, "/ca", self.fill_alpha), effects=frozenset(effects))


class PaintedArea(NamedTuple):
    """The bounds of anything but text that is painted, in the coordinates of horizontal text."""

    box: Rectangle
    #: How many fragments of text were drawn before it.
    order: int
    #: Set only if the whole box is certain to have this colour.
    colour: Colour | None = None
    is_picture: bool = False


def is_plain_colour_space(space: Any) -> bool:
    family = resolve(space[0]) if isinstance(space, list) and space else space
    return family in _PLAIN_COLOUR_SPACES


@lru_cache(maxsize=256)
def parse_colour(raw_numbers: bytes | None) -> Colour | None:
    """From a grey, RGB or CMYK. Without numbers it is black, the colour that a page starts with."""
    return None if raw_numbers is None else to_colour(parse_numbers(raw_numbers) or [0])


def to_colour(values: list[float]) -> Colour | None:
    if len(values) == 4:
        return tuple((1 - value) * (1 - values[3]) for value in values[:3])
    if len(values) == 1:
        return tuple(values * 3)
    return tuple(values) if len(values) == 3 else None


@lru_cache(maxsize=256)
def look_alike(first: Colour | None, second: Colour | None) -> bool:
    if first is None or second is None:
        return False
    return all(abs(one - other) <= _COLOUR_TOLERANCE for one, other in zip(first, second, strict=True))
