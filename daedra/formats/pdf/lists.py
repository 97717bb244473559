"""The markers of list items."""

from __future__ import annotations

import re
from typing import NamedTuple

from .lines import Line

_BULLETS = "•◦▪▫■□●○‣⁃∙·◆◇❖➢➤►▶▸✓✔・\ue000-\uf7ff"
_MARKER = re.compile(
    rf"""(?P<bullet>[{_BULLETS}]|[-–*o](?!\S))
      | (?P<number>\d{{1,3}})[.)]
      | (?P<label>\(?(?:[a-zA-Z]|[ivx]{{2,5}}|[IVX]{{2,5}})[.)]|\(\d{{1,3}}\)|\[\d{{1,3}}\])""",
    re.VERBOSE,
)


class Marker(NamedTuple):
    #: The characters that Markdown's own marker replaces. It has none for letters, which stay in the text.
    length: int
    number: int | None = None
    #: A bullet, or set off by a tab: not a number or a dash that a wrapped sentence happens to put first.
    certain: bool = False
    #: Where the space is missing after a marker that stays.
    label_length: int = 0


def is_marker(text: str) -> bool:
    return bool(_MARKER.fullmatch(text))


def find_marker(line: Line) -> Marker | None:
    match = _MARKER.match(line.text)
    if not match or match.end() == len(line.text):
        return None
    first, *rest = [piece for piece in line.pieces[:4] if piece.text.strip()] or line.pieces
    alone = bool(rest) and first.text.strip() == match[0]
    tabbed = alone and rest[0].left - first.right > 0.45 * line.size
    following = line.text[match.end()]
    symbol = bool(match["bullet"]) and match[0] not in "-–*o"
    if not (symbol or following == " " or (alone and following.isalpha())):
        return None
    # A word, and an initial.
    if not alone and (match[0] == "o" or (len(match[0]) == 2 and match[0][0].isupper() and match[0][1] == ".")):
        return None
    if match["label"]:
        return Marker(0, certain=tabbed, label_length=match.end() * (following != " "))
    number = int(match["number"]) if match["number"] else None
    return Marker(match.end() + (following == " "), number, symbol or tabbed)
