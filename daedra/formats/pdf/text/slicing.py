"""Cutting a fragment of text into pieces.

A fragment knows only where it starts and ends, because keeping the position of each glyph would slow every page down.
The positions within it are estimated from the usual widths of letters, which is exact enough to tell words apart.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import accumulate

from .lines import TextFragment

# In ems, about halfway between Helvetica and Times.
_WIDTHS = dict.fromkeys(" .,:;!'’|/ijlI", 0.26) | dict.fromkeys("frt()[]-", 0.32) | dict.fromkeys("mwMW@%", 0.82)
_CAPITAL_WIDTH = 0.68
_USUAL_WIDTH = 0.51
_MIN_SPACE_WIDTH = 0.15
_FIRST_FULL_WIDTH_CHARACTER = "\u2e80"


def character_edges(fragment: TextFragment, font_widths: dict[str, float] | None = None) -> list[float]:
    """Where each character starts, and then where the last one ends. The font's own widths make that nearly exact."""
    text = fragment.text
    if font_widths:
        widths = [0 if character == " " else font_widths.get(character, _width(character)) for character in text]
        # The spaces of a justified line take up whatever room the letters leave.
        room = (fragment.right - fragment.left) / fragment.size - sum(widths)
        space = max(room / max(text.count(" "), 1), _MIN_SPACE_WIDTH)
        widths = [space if character == " " else width for character, width in zip(text, widths, strict=True)]
    else:
        widths = [1.0] * len(text) if fragment.monospaced else list(map(_width, text))
    scale = (fragment.right - fragment.left) / (sum(widths) or 1)
    return [fragment.left + scale * offset for offset in accumulate(widths, initial=0.0)]


def sliced(fragment: TextFragment, edges: list[float], start: int, end: int) -> TextFragment:
    return replace(fragment, text=fragment.text[start:end], left=edges[start], right=edges[end])


def _width(character: str) -> float:
    if character >= _FIRST_FULL_WIDTH_CHARACTER:
        return 1
    return _WIDTHS.get(character, _CAPITAL_WIDTH if character.isupper() else _USUAL_WIDTH)
