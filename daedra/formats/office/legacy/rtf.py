"""Raised, lowered and unseen text in RTF."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..visibility import UNKNOWN, WHITE
from .marks import BRACKETS, MIN_RISE_HALF_POINTS, Look, Markings

TRUNCATED_NOTE = "The file is truncated: this is the text before the cut."

_TOKEN = re.compile(
    rb"(?P<text>(?:[^\\{}]+|\\'[0-9a-fA-F]{2}|\\u-?\d+ ?|\\[\\{}~_]){1,1000})"
    rb"|\\(?P<word>[a-zA-Z]+|\*)(?P<number>-?\d{1,9})? ?|\\?.",
    re.S,
)
_COLOUR_TABLE = re.compile(rb"\\colortbl([^}]{0,10000})")
_RED_GREEN_BLUE = re.compile(rb"\\red(\d{1,3})\s*\\green(\d{1,3})\s*\\blue(\d{1,3})")
# A page's background, a shape that text does not flow around, or a paragraph that is placed on the page.
_BACKDROP = re.compile(rb"\\background\b|\\shpwr3|\\shpfblwtxt1|\\dobx|\\pv(?:pg|mrg)")
_SHADED_STYLE = re.compile(rb"\{\\s\d[^{}]*\\cbpat[1-9]")
_NOT_TEXT = {b"stylesheet", b"listtable", b"fonttbl", b"colortbl", b"info", b"fldinst", b"pict", b"*"}
_DEFAULT_RISE = 6
# The control words that state a ground's colour, each with what it applies to.
_COLOURED = {
    **dict.fromkeys((b"clcbpat", b"clcbpatraw"), "cell"),
    b"chcbpat": "run",
    b"highlight": "highlight",
    b"cbpat": "paragraph",
    b"trcbpat": "row",
}
# These state a pattern, except for `cb`, whose colour only some programs show.
_PATTERNED = {b"cb": "run", b"chshdng": "run", b"shading": "paragraph", b"clshdng": "cell", b"trshdng": "row"}


class _Group(NamedTuple):
    """What holds until the group's closing brace. A ground is None where none is stated."""

    page: str
    look: Look = Look()
    is_text: bool = True
    is_in_table: bool = False
    highlight: str | None = None
    run: str | None = None
    paragraph: str | None = None


class _Row:
    """A table's row states the grounds of all its cells before their text."""

    def __init__(self) -> None:
        self._grounds: list[str | None] = []
        self._stated: dict[str, str | None] = {}
        self._cells_read = 0

    def read(self, word: bytes) -> None:
        if word == b"trowd":
            self._grounds, self._stated = [], {}
        elif word == b"cellx":
            self._grounds.append(self._stated.pop("cell", self._stated.get("row")))
        elif word in (b"cell", b"row"):
            self._cells_read = self._cells_read + 1 if word == b"cell" else 0

    def shade(self, what: str, ground: str | None) -> None:
        if self._stated.get(what) != UNKNOWN:
            self._stated[what] = ground

    def ground(self) -> str | None:
        return self._grounds[self._cells_read] if self._cells_read < len(self._grounds) else UNKNOWN


def prepare(rtf: bytes, marks: Markings) -> bytes:
    colours = _colours(rtf)
    group, outer_groups, row = _Group(UNKNOWN if _BACKDROP.search(rtf) else WHITE), list[_Group](), _Row()
    has_shaded_style = bool(_SHADED_STYLE.search(rtf))
    marked = bytearray()
    for piece, token in _tokens(rtf):
        marks.deadline.check()
        if piece == b"{":
            outer_groups.append(group)
        elif piece == b"}" and outer_groups:
            group = outer_groups.pop()
        elif word := token["word"]:
            row.read(word)
            group = _changed(group, row, word, int(token["number"]) if token["number"] else None, colours)
            # A paragraph need not repeat the shading that its style inherits.
            if has_shaded_style and word == b"s" and token["number"] != b"0":
                group = group._replace(paragraph=UNKNOWN)
        elif token["text"] and group.is_text and piece.strip():
            grounds = (group.highlight, group.run, group.paragraph, row.ground() if group.is_in_table else None)
            ground = next((each for each in grounds if each is not None), group.page)
            if marks.leaves_out(group.look._replace(ground=ground)):
                piece = b"{ }"
            elif group.look.mark:
                start, end = (rb"{\uc0\u%d }" % (ord(each) - 0x10000) for each in BRACKETS[group.look.mark])
                piece = start + piece + end
        marked += piece
    if outer_groups:
        # The converter reads such a file without an error.
        marks.note(TRUNCATED_NOTE)
    return bytes(marked)


def _tokens(rtf: bytes) -> Iterator[tuple[bytes, re.Match[bytes]]]:
    """Each token's bytes and its match. Those of `\\bin` include its raw data, which may hold any byte."""
    position = 0
    while token := _TOKEN.match(rtf, position):
        position = token.end() + (max(int(token["number"] or 0), 0) if token["word"] == b"bin" else 0)
        yield rtf[token.start() : position], token


def _colours(rtf: bytes) -> dict[int, str]:
    """The number 0 is the automatic colour, and is not among them."""
    table = _COLOUR_TABLE.search(rtf)
    entries = enumerate(map(_RED_GREEN_BLUE.search, table[1].split(b";") if table else []))
    return {
        index: "".join(f"{int(part):02X}" for part in found.groups()) for index, found in entries if found and index
    }


def _changed(group: _Group, row: _Row, word: bytes, number: int | None, colours: dict[int, str]) -> _Group:
    if word in _NOT_TEXT:
        return group._replace(is_text=False)
    if word in (b"footnote", b"shptxt"):
        return _Group(group.page if word == b"footnote" else UNKNOWN)
    if word == b"plain":
        return group._replace(look=Look(), highlight=None, run=None)
    if word == b"pard":
        return group._replace(paragraph=None, is_in_table=False)
    if word == b"intbl":
        return group._replace(is_in_table=True)
    if word == b"itap" and (number or 0) > 1:
        # A nested table states its cells' grounds only after their text.
        return group._replace(paragraph=UNKNOWN)
    if word in _COLOURED or (word in _PATTERNED and number):
        what = _COLOURED.get(word) or _PATTERNED[word]
        ground = colours.get(number or 0) if word in _COLOURED else UNKNOWN
        if what in ("cell", "row"):
            row.shade(what, ground)
        elif getattr(group, what) != UNKNOWN:
            return group._replace(**{what: ground})  # type: ignore[arg-type]
        return group
    look = _changed_look(group.look, word, number, colours)
    return group if look is group.look else group._replace(look=look)


def _changed_look(look: Look, word: bytes, number: int | None, colours: dict[int, str]) -> Look:
    script = "sup" if word in (b"super", b"up") else "sub"
    if word == b"nosupersub" or (word in (b"super", b"sub", b"up", b"dn") and number == 0):
        return look._replace(mark="")
    if word in (b"super", b"sub") or (word in (b"up", b"dn") and (number or _DEFAULT_RISE) >= MIN_RISE_HALF_POINTS):
        return look._replace(mark=script)
    if word == b"cf":
        return look._replace(colour=colours.get(number or 0, UNKNOWN))
    if word in (b"outl", b"shad", b"embo", b"impr") and number != 0:
        return look._replace(has_outline=True)
    if word == b"fs":
        return look._replace(points=(number or 0) / 2)
    return look._replace(is_hidden=number != 0) if word in (b"v", b"deleted") else look
