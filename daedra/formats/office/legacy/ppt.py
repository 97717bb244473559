"""Raised and lowered text in PPT, and notes on what the converter gets wrong. The codes are those of [MS-PPT]."""

from __future__ import annotations

import struct
from collections.abc import Iterator

from .compound_file import CompoundFile
from .marks import Look, Markings

_STREAM = "PowerPoint Document"
_MASTER, _SHAPE, _SHAPE_OPTIONS, _MORE_SHAPE_OPTIONS, _TEXT_STYLES = 0x03F8, 0xF004, 0xF00B, 0xF122, 0x0FA1
_SLIDE_SHOW, _IS_HIDDEN = 0x03F9, 0x04
_TEXT_WIDTHS = {0x0FA0: 2, 0x0FA8: 1}
_IS_TABLE, _FILL_FLAGS, _IS_FILLED = 0x039F, 0x01BF, 0x10
# A run's mask says which properties follow. These are the bits of those that take two bytes, in front of the ones read.
_BEFORE_TABS = (0xF, 0x10, 0x20, 0x20, 0x40, 0x80, 0x100, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000)
_AFTER_TABS = (0x10000, 0xE0000, 0x200000)
_BEFORE_COLOUR = (0xFFFF, 0x10000, 0x20000, 0x200000, 0x400000, 0x800000)
_TABS, _COLOUR, _POSITION = 0x100000, 0x40000, 0x80000
_WHITE = b"\xff\xff\xff\xfe"
# In percent of a line. A smaller rise only adjusts the baseline.
_MIN_RISE = 10


def prepare(ppt: bytes, marks: Markings) -> bytes:
    file = CompoundFile(ppt)
    stream = memoryview(bytearray(file.read(_STREAM)))
    position, text, width, is_filled = 0, stream[:0], 1, False
    while position + 8 <= len(stream):
        marks.deadline.check()
        version, kind, length = struct.unpack_from("<HHI", stream, position)
        data = stream[position + 8 : position + 8 + length]
        # The records within a container are read as if they followed it.
        position += 8 if version & 0xF == 0xF and kind != _MASTER else 8 + length
        if kind == _SHAPE:
            is_filled = False
        elif kind in (_SHAPE_OPTIONS, _MORE_SHAPE_OPTIONS):
            options = dict(struct.iter_unpack("<HI", data[: 6 * (version >> 4)]))
            is_filled |= bool(options.get(_FILL_FLAGS, 0) & _IS_FILLED)
            if options.get(_IS_TABLE, 0) & 1:
                marks.note("The cells of a table are given one after another, without their rows.", partial=True)
        elif kind == _SLIDE_SHOW and data[10] & _IS_HIDDEN:
            marks.note("The file has hidden slides, which are included.")
        elif kind in _TEXT_WIDTHS:
            text, width = data, _TEXT_WIDTHS[kind]
        elif kind == _TEXT_STYLES and text:
            for start, end, colour, rise in _runs(data, len(text) // width):
                run = text[start * width : end * width]
                if abs(rise) >= _MIN_RISE:
                    run[:] = marks.in_place(bytes(run), width, Look("sup" if rise > 0 else "sub"))
                if colour == _WHITE and not is_filled and bytes(run).strip(b" \r\0"):
                    marks.note("Some text is white, and is given whether or not its slide shows it.", partial=True)
            text = stream[:0]
    return file.with_stream(_STREAM, bytes(stream))


def _runs(styles: memoryview, length: int) -> Iterator[tuple[int, int, bytes, int]]:
    """The first character, the end, the colour and the rise of each run. The paragraphs' properties come first."""
    position = covered = 0
    # Both lists also cover a last paragraph mark, which the text does not have.
    while covered <= length and position < len(styles):
        count, mask = struct.unpack_from("<I2xI", styles, position)
        position += 10 + _bytes_of(mask, _BEFORE_TABS)
        if mask & _TABS:
            position += 2 + 4 * struct.unpack_from("<H", styles, position)[0]
        position += _bytes_of(mask, _AFTER_TABS)
        covered += count
    covered = 0
    while covered < length and position < len(styles):
        count, mask = struct.unpack_from("<II", styles, position)
        position += 8 + _bytes_of(mask, _BEFORE_COLOUR)
        colour = bytes(styles[position : position + 4 * bool(mask & _COLOUR)])
        position += len(colour)
        rise = struct.unpack_from("<h", styles, position)[0] if mask & _POSITION else 0
        position += _bytes_of(mask, (_POSITION,))
        yield covered, covered + count, colour, rise
        covered += count


def _bytes_of(mask: int, bits: tuple[int, ...]) -> int:
    return 2 * sum(bool(mask & each) for each in bits)
