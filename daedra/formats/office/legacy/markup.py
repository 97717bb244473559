"""Rewriting the text of an XML member. All else stays byte for byte, and no tree is held in memory."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from .marks import BRACKETS, Look, Markings

_TOKEN = re.compile(
    rb"(?P<text>[^<]+)|<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)"
    rb"|<(?P<end>/)?(?P<tag>[\w:.-]{1,100})(?P<attributes>[^<>]*)>|<[^<>]*>?",
    re.S,
)
_ATTRIBUTE = re.compile(rb"""\s([\w:.-]+)\s*=\s*["']([^"']*)""")


class Tag:
    def __init__(self, token: re.Match[bytes]) -> None:
        self.name = token["tag"]
        self.start = token.start()
        #: What `rewrite` writes for it.
        self.source = token[0]
        self.attributes: dict[bytes, bytes] = dict(_ATTRIBUTE.findall(token["attributes"]))


def start_tags(markup: bytes, marks: Markings) -> Iterator[Tag]:
    for token in _TOKEN.finditer(markup):
        marks.deadline.check()
        if token["tag"] and not token["end"]:
            yield Tag(token)


def rewrite(markup: bytes, marks: Markings, look_of: Callable[[Tag, Look], Look], page: Look) -> bytes:
    """`look_of` gives the look within an element, from its start tag and the look around it."""
    opened = [(b"", page)]
    marked = bytearray()
    for token in _TOKEN.finditer(markup):
        marks.deadline.check()
        piece, (name, look) = token[0], opened[-1]
        if token["end"]:
            if token["tag"] == name:
                opened.pop()
        elif token["tag"]:
            # Books often have HTML's `<br>`, which is never closed.
            if not piece.endswith(b"/>") and token["tag"] not in (b"br", b"hr", b"img", b"meta", b"link", b"col"):
                tag = Tag(token)
                opened.append((tag.name, look_of(tag, look)))
                piece = tag.source
        elif token["text"] and piece.strip():
            if marks.leaves_out(look):
                piece = b" "
            elif look.mark:
                start, end = map(ord, BRACKETS[look.mark])
                piece = b"&#%d;%s&#%d;" % (start, piece, end)
        marked += piece
    return bytes(marked)


def length_in_points(length: bytes) -> float | None:
    """None for a length that depends on something else, such as `80%`."""
    found = re.fullmatch(rb"(-?\d{0,9}\.?\d{1,20})(pt|px|in|cm|mm)", length.strip())
    units = {b"pt": 1, b"px": 0.75, b"in": 72, b"cm": 72 / 2.54, b"mm": 72 / 25.4}
    return float(found[1]) * units[found[2]] if found else None
