"""The look of each character of a DOC, from its own properties and its styles. The codes are those of [MS-DOC]."""

from __future__ import annotations

import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from ....runtime.deadline import Deadline
from ..visibility import BLACK, UNKNOWN, WHITE
from .marks import MIN_RISE_HALF_POINTS, SCRIPTS, Look

_PAGE_BYTES = 512
_MAX_INHERITANCE = 30
# The top three bits of a property's code give the length of its value. With 6, the value states its own.
_VALUE_BYTES = {0: 1, 1: 1, 2: 2, 3: 4, 4: 2, 5: 2, 7: 3}
_SCRIPT, _RISE, _SIZE, _HIDDEN, _CHARACTER_STYLE = 0x2A48, 0x4845, 0x4A43, 0x083C, 0x4A30
_COLOUR, _COLOUR_INDEX, _HIGHLIGHT, _DELETED = 0x6870, 0x2A42, 0x2A0C, 0x0800
_OUTLINES = (0x0838, 0x0839, 0x0854, 0x0858)
# Each shading has an older form, which is stated too, or alone in Word 97.
_RUN_SHADING, _PARAGRAPH_SHADING, _CELL_SHADINGS = (0xCA71, 0x4866), (0xC64D, 0x442D), (0xD612, 0xD609)
_IN_TABLE, _ROW_END, _TABLE_DEPTH, _TABLE_DEFINITION, _STORED_ELSEWHERE = 0x2416, 0x2417, 0x6649, 0xD608, 0x6646
_TABLE_SHADING = 0xD660
_INDEXED_COLOURS = {1: BLACK, 8: WHITE}

_Properties = dict[int, bytes]


class Formatting:
    """Text is named by its offset in the stream."""

    def __init__(self, stream: bytes, table: bytes, deadline: Deadline) -> None:
        self._deadline = deadline
        self._run_starts, self._runs = self._read_pages(stream, table, of_paragraphs=False)
        self._paragraph_starts, self._paragraphs = self._read_pages(stream, table, of_paragraphs=True)
        self._styles = dict(enumerate(_styles(stream, table)))
        self._paragraph_properties = cache(self._resolve_paragraph)
        self._look = cache(self._resolve_look)

    def _read_pages(self, stream: bytes, table: bytes, *, of_paragraphs: bool) -> tuple[list[int], list[bytes]]:
        """Where each run or paragraph starts, and its stored properties."""
        position, length = struct.unpack_from("<II", stream, 0x102 if of_paragraphs else 0xFA)
        count, stated = length // 8, {0: b""}
        for number in set(struct.unpack_from(f"<{count}I", table, position + 4 * (count + 1))):
            self._deadline.check()
            page = stream[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]
            for index, start in enumerate(struct.unpack_from(f"<{page[-1]}I", page)):
                at = 2 * page[4 * (page[-1] + 1) + index * (13 if of_paragraphs else 1)]
                size = page[at] if at else 0
                if of_paragraphs and at:
                    at, size = (at, 2 * size - 1) if size else (at + 1, 2 * page[at + 1])
                stated[start] = page[at + 1 : at + 1 + size]
        starts = sorted(stated)
        return starts, [stated[start] for start in starts]

    def runs_within(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        inside = self._run_starts[bisect_right(self._run_starts, start) : bisect_right(self._run_starts, end - 1)]
        for run in pairwise([start, *inside, end]):
            self._deadline.check()
            yield run

    def look(self, offset: int, paragraph_end: int, ground: str) -> Look:
        """`ground` is that of the cell or the page."""
        return self._look(self._runs[bisect_right(self._run_starts, offset) - 1], self._stored(paragraph_end), ground)

    def cell_grounds(self, paragraph_end: int) -> list[str | None] | None:
        """None within a row. The last ground holds for all further cells, and text outside a table is one cell."""
        properties = self._paragraph_properties(self._stored(paragraph_end))
        if _STORED_ELSEWHERE in properties or (_TABLE_SHADING in properties and _number(properties, _ROW_END)):
            return [UNKNOWN]
        if not _number(properties, _ROW_END):
            return None if _number(properties, _IN_TABLE) else [None]
        code, size = (_CELL_SHADINGS[0], 10) if _CELL_SHADINGS[0] in properties else (_CELL_SHADINGS[1], 2)
        shadings = properties.get(code, b"")
        grounds = [_ground(shadings[at : at + size]) for at in range(0, len(shadings), size)]
        # The shadings of cells past the 22nd have codes of their own.
        return [*grounds, *[None] * (22 - len(grounds)), UNKNOWN]

    def _stored(self, paragraph_end: int) -> bytes:
        self._deadline.check()
        return self._paragraphs[bisect_right(self._paragraph_starts, paragraph_end) - 1]

    def _inherited(self, style: int) -> _Properties:
        properties: _Properties = {}
        for _ in range(_MAX_INHERITANCE):
            style, stated = self._styles.get(style, (-1, {}))
            properties = stated | properties
        return properties

    def _resolve_paragraph(self, stored: bytes) -> _Properties:
        return self._inherited(int.from_bytes(stored[:2], "little")) | _properties(stored[2:])

    def _resolve_look(self, run: bytes, paragraph: bytes, ground: str) -> Look:
        own = _properties(run)
        character_style = self._inherited(_number(own, _CHARACTER_STYLE)) if _CHARACTER_STYLE in own else {}
        inherited = self._paragraph_properties(paragraph) | character_style
        if _COLOUR_INDEX in own:
            inherited.pop(_COLOUR, None)
        stated = inherited | own
        # The highest bit means "as in the style", and then the lowest means "the opposite".
        hidden = _number(own, _HIDDEN) if _HIDDEN in own else 0x80
        is_hidden = bool(hidden & 1) != (hidden >= 0x80 and bool(_number(inherited, _HIDDEN) & 1))
        is_hidden |= bool(_number(own, _DELETED) & 1)
        rise = int.from_bytes(stated.get(_RISE, b""), "little", signed=True)
        script = _number(stated, _SCRIPT) or (0 if abs(rise) < MIN_RISE_HALF_POINTS else 1 if rise > 0 else 2)
        colour = _rgb(stated[_COLOUR]) if _COLOUR in stated else _INDEXED_COLOURS.get(_number(stated, _COLOUR_INDEX))
        if _number(stated, _TABLE_DEPTH) > 1:
            ground = UNKNOWN
        for newer, older in (_PARAGRAPH_SHADING, _RUN_SHADING):
            shading = _ground(stated.get(newer) or stated.get(older, b""))
            ground = ground if shading is None else shading
        if highlight := _number(stated, _HIGHLIGHT):
            ground = _INDEXED_COLOURS.get(highlight, UNKNOWN)
        if any(_number(stated, code) for code in _OUTLINES):
            ground = UNKNOWN
        return Look(SCRIPTS.get(script, ""), colour or UNKNOWN, ground, _number(stated, _SIZE) / 2, is_hidden)


def _styles(stream: bytes, table: bytes) -> Iterator[tuple[int, _Properties]]:
    """For each style, the one that it is based on and the properties that it states."""
    position, length = struct.unpack_from("<II", stream, 0xA2)
    header_bytes, count, fixed_bytes = struct.unpack_from("<3H", table, position) if length else (0, 0, 0)
    position += 2 + header_bytes
    for _ in range(count):
        (size,) = struct.unpack_from("<H", table, position)
        style = table[position + 2 : position + 2 + size]
        position += 2 + size + size % 2
        base, kind = divmod(int.from_bytes(style[2:4], "little"), 16)
        stated: _Properties = {}
        # After the name, a paragraph style has its number and its paragraph's properties, and then those of its text.
        at = fixed_bytes + 4 + 2 * int.from_bytes(style[fixed_bytes : fixed_bytes + 2], "little")
        for skipped in {1: (2, 0), 2: (0,)}.get(kind, ()):
            size = int.from_bytes(style[at : at + 2], "little")
            stated |= _properties(style[at + 2 + skipped : at + 2 + size])
            at += 2 + size + size % 2
        yield base, stated


def _properties(stored: bytes) -> _Properties:
    properties, at = {}, 0
    while at + 2 < len(stored):
        code = int.from_bytes(stored[at : at + 2], "little")
        if code == _TABLE_DEFINITION:
            at, size = at + 4, max(int.from_bytes(stored[at + 2 : at + 4], "little") - 1, 0)
        else:
            at, size = (at + 3, stored[at + 2]) if code >> 13 == 6 else (at + 2, _VALUE_BYTES[code >> 13])
        properties[code] = stored[at : at + size]
        at += size
    return properties


def _number(properties: _Properties, code: int) -> int:
    return int.from_bytes(properties.get(code, b""), "little")


def _rgb(colour: bytes) -> str | None:
    """None for the automatic colour."""
    return None if colour[3:] == b"\xff" else colour[:3].hex()


def _ground(shading: bytes) -> str | None:
    """None for no shading. The newer form has two colours and a pattern; the older packs their indexes in two bytes."""
    if len(shading) == 10:
        return _rgb(shading[4:8]) if shading[8:] in (b"\0\0", b"\xff\xff") else UNKNOWN
    packed = int.from_bytes(shading, "little")
    return None if packed == 0xFFFF or not packed >> 5 else _INDEXED_COLOURS.get(packed >> 5, UNKNOWN)
