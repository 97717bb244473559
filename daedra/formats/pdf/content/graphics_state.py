"""The settings with which a content stream draws, and which it can save and restore."""

from __future__ import annotations

from dataclasses import dataclass, fields
from operator import attrgetter

from ..geometry import IDENTITY, Matrix
from ..text.fonts import PdfFont


@dataclass(slots=True)
class GraphicsState:
    font: PdfFont
    matrix: Matrix = IDENTITY
    font_size: float = 1
    char_spacing: float = 0
    word_spacing: float = 0
    horizontal_scale: float = 1
    leading: float = 0
    rise: float = 0
    render_mode: float = 0
    #: Unparsed, as it is seldom needed.
    fill_colour: bytes = b""
    fill_is_transparent: bool = False

    def copy(self) -> GraphicsState:
        # Some pages save the state for every word, and `copy.copy` takes several times as long.
        return GraphicsState(*_values_of(self))


_values_of = attrgetter(*(field.name for field in fields(GraphicsState)))
