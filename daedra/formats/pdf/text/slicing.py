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
_FIRST_FULL_WIDTH_CHARACTER = "\u2e80"


def character_edges(fragment: TextFragment) -> list[float]:
    """Where each character starts, and then where the last one ends."""
    widths = [1.0] * len(fragment.text) if fragment.monospaced else list(map(_width, fragment.text))
    scale = (fragment.right - fragment.left) / (sum(widths) or 1)
    return [fragment.left + scale * offset for offset in accumulate(widths, initial=0.0)]


def sliced(fragment: TextFragment, edges: list[float], start: int, end: int) -> TextFragment:
    return replace(fragment, text=fragment.text[start:end], left=edges[start], right=edges[end])


def _width(character: str) -> float:
    if character >= _FIRST_FULL_WIDTH_CHARACTER:
        return 1
    return _WIDTHS.get(character, _CAPITAL_WIDTH if character.isupper() else _USUAL_WIDTH)
