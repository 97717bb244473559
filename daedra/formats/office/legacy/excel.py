"""Hidden cells, and raised, lowered and unseen text, in XLS and XLSB. The codes are those of [MS-XLS] and [MS-XLSB]."""

from __future__ import annotations

import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..visibility import UNKNOWN, UNSEEN_NOTE, WHITE, look_alike
from .compound_file import CompoundFile
from .marks import SCRIPTS, Look, Markings

_STRUCK_NOTE = "Some text is struck through in the workbook, and is given here without a mark."
_IS_STRUCK, _HAS_OUTLINE, _HAS_RUNS = 0x08, 0x30, 0x01


class _Font(NamedTuple):
    script: str = ""
    colour: str = UNKNOWN
    is_struck: bool = False


def _font(flags: int, script: int, colour: str) -> _Font:
    return _Font(SCRIPTS.get(script, ""), UNKNOWN if flags & _HAS_OUTLINE else colour, bool(flags & _IS_STRUCK))


class _Record(NamedTuple):
    kind: int
    #: Where its kind is stored.
    start: int
    #: A writable view of its content.
    data: memoryview


class _Codes(NamedTuple):
    """The kinds of record that differ between the two formats only in their numbers."""

    #: For rows and columns: the byte and the bit that say they are hidden.
    hidden_flags: dict[int, tuple[str, int, int]]
    sheet: int
    sheet_state_byte: int
    cells: tuple[int, ...]
    blank_cell: bytes
    #: A cell with a shared string, and the byte at which it has the string's number.
    string_cell: tuple[int, int]
    #: Conditional formats, drawings, tables and background pictures, any of which may give a cell a ground.
    grounds: tuple[int, ...]


_XLS = _Codes(
    {0x7D: ("columns", 8, 0x01), 0x208: ("rows", 12, 0x20)},
    sheet=0x85,
    sheet_state_byte=4,
    cells=(0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E),
    blank_cell=b"\x01\x02",
    string_cell=(0xFD, 6),
    grounds=(0x1B0, 0x879, 0x5D, 0xE9),
)
_XLSB = _Codes(
    {60: ("columns", 16, 0x01), 0: ("rows", 11, 0x10)},
    sheet=156,
    sheet_state_byte=0,
    cells=tuple(range(2, 12)),
    blank_cell=b"\x01",
    string_cell=(7, 8),
    grounds=(461, 550, 660, 562),
)
_PASSWORD, _FONT, _CELL_FORMAT, _PALETTE, _STRINGS, _CONTINUE, _NUMBERS = 0x2F, 0x31, 0xE0, 0x92, 0xFC, 0x3C, 0xBD
_OLD_RICH_CELL, _NUMBER_FORMAT, _XLSB_NUMBER_FORMAT = 0xD6, 0x41E, 44
_XLSB_FONT, _XLSB_CELL_FORMAT, _XLSB_CELL_FORMATS, _XLSB_STRING = 43, 47, 617, 19


class _Workbook:
    def __init__(self, codes: _Codes, marks: Markings) -> None:
        self.fonts: dict[int, _Font] = {}
        #: For each cell format, the numbers of its font and its number format, and whether it has a fill.
        self.cell_formats: list[tuple[int, int, bool]] = []
        #: The number formats that may have a colour of their own. These built-in ones have red.
        self._coloured_formats = {6, 8, 38, 40}
        self._codes, self._marks = codes, marks
        self._hidden: set[str] = set()
        self._hidden_sheets = 0
        self._has_other_grounds = False
        #: Where the kind of each is stored, which is empty for a number that shares its record with others, and the
        #: number of its shared string.
        self._white_cells: list[tuple[memoryview, int | None]] = []
        self._strings_with_a_visible_run: set[int] = set()
        self._strings_on_a_fill: set[int] = set()

    def read(self, record: _Record, stream: bytearray) -> None:
        codes, (kind, start, data) = self._codes, record
        if kind in codes.hidden_flags:
            what, byte, bit = codes.hidden_flags[kind]
            if byte < len(data) and data[byte] & bit:
                data[byte] ^= bit
                self._hidden.add(what)
        elif kind == codes.sheet:
            self._hidden_sheets += bool(data[codes.sheet_state_byte] & 0x03)
        elif kind in codes.cells:
            string = struct.unpack_from("<I", data, codes.string_cell[1])[0] if kind == codes.string_cell[0] else None
            self.read_cell(data[4:], memoryview(stream)[start : start + len(codes.blank_cell)], string)
        self._has_other_grounds |= kind in codes.grounds

    def read_number_format(self, data: memoryview) -> None:
        if b"[" in bytes(data[4:]):
            self._coloured_formats.add(struct.unpack_from("<H", data)[0])

    def read_cell(self, data: memoryview, stored_kind: memoryview, string: int | None = None) -> None:
        """`data` starts with the number of the cell's format."""
        (index,) = struct.unpack_from("<H", data)
        font, number_format, is_filled = self.cell_formats[index] if index < len(self.cell_formats) else (0, 0, True)
        if look_alike(self.font(font).colour, WHITE) and not is_filled and number_format not in self._coloured_formats:
            self._white_cells.append((stored_kind, string))
        if is_filled and string is not None:
            self._strings_on_a_fill.add(string)

    def font(self, number: int) -> _Font:
        """For a font that some text has."""
        font = self.fonts.get(number, _Font())
        if font.is_struck:
            self._marks.note(_STRUCK_NOTE, partial=True)
        return font

    def mark_run(self, string: int, text: memoryview, width: int, font: int) -> None:
        """For a part of the shared string with this number, once all cells are read."""
        ground = UNKNOWN if self._has_other_grounds or string in self._strings_on_a_fill else WHITE
        script, colour, _ = self.font(font)
        if not look_alike(colour, WHITE):
            self._strings_with_a_visible_run.add(string)
        text[:] = self._marks.in_place(bytes(text), width, Look(script, colour, ground))

    def finish(self) -> None:
        if self._hidden:
            self._marks.note(f"The workbook has hidden {' and '.join(sorted(self._hidden))}, which are included.")
        if self._hidden_sheets:
            self._marks.note(f"Hidden sheets are left out ({self._hidden_sheets} of them).")
        for kind, string in () if self._has_other_grounds else self._white_cells:
            if string in self._strings_with_a_visible_run:
                continue
            if kind:
                kind[:] = self._codes.blank_cell
                self._marks.note(UNSEEN_NOTE)
            else:
                self._marks.note("Some numbers are white on white in the workbook, and are given here.", partial=True)


def prepare_xls(xls: bytes, marks: Markings) -> bytes:
    file = CompoundFile(xls)
    try:
        name, stream = "Workbook", bytearray(file.read("Workbook"))
    except KeyError:
        name, stream = "Book", bytearray(file.read("Book"))
    workbook, strings, follows_strings = _Workbook(_XLS, marks), list[memoryview](), False
    for record in _xls_records(stream):
        marks.deadline.check()
        kind, _, data = record
        follows_strings = kind == _STRINGS or (kind == _CONTINUE and follows_strings)
        if kind == _PASSWORD:
            return xls
        if follows_strings:
            strings.append(data)
        elif kind == _FONT:
            flags, colour, script = struct.unpack_from("<2xHH2xH", data)
            font = _font(flags, script, WHITE if colour in (1, 9) else UNKNOWN)
            # No font has the number 4.
            workbook.fonts[len(workbook.fonts) + (len(workbook.fonts) >= 4)] = font
        elif kind == _CELL_FORMAT:
            font_number, number_format = struct.unpack_from("<HH", data)
            workbook.cell_formats.append((font_number, number_format, len(data) < 20 or data[17] >> 2 != 0))
        elif kind == _NUMBER_FORMAT:
            workbook.read_number_format(data)
        elif kind == _PALETTE and bytes(data[6:9]) != b"\xff\xff\xff":
            workbook.fonts = {number: font._replace(colour=UNKNOWN) for number, font in workbook.fonts.items()}
        elif kind == _OLD_RICH_CELL and any(font.script for font in workbook.fonts.values()):
            marks.note("In this workbook of Excel 95, raised text is not marked: 10³ reads as 103.", partial=True)
        elif kind == _NUMBERS:
            for at in range(4, len(data) - 2, 6):
                workbook.read_cell(data[at:], data[:0])
        workbook.read(record, stream)
    _mark_strings(strings, workbook, marks)
    workbook.finish()
    return file.with_stream(name, bytes(stream))


def _xls_records(stream: bytearray) -> Iterator[_Record]:
    position, view = 0, memoryview(stream)
    while position + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, position)
        yield _Record(kind, position, view[position + 4 : position + 4 + length])
        position += 4 + length


def _mark_strings(records: list[memoryview], workbook: _Workbook, marks: Markings) -> None:
    """The shared strings run on through several records. Where one is cut, the rest states its width anew."""
    data, ends = memoryview(bytearray(b"".join(records))), list(accumulate(map(len, records)))
    position, number = 8, -1
    while position + 3 <= len(data):
        marks.deadline.check()
        number += 1
        length, flags = struct.unpack_from("<HB", data, position)
        counts = struct.Struct(f"<{'H' if flags & 0x08 else ''}{'I' if flags & 0x04 else ''}")
        stated = counts.unpack_from(data, position + 3)
        runs, phonetic_bytes = stated[0] if flags & 0x08 else 0, stated[-1] if flags & 0x04 else 0
        position += 3 + counts.size
        # For each part of the text: its first character, its width and its bytes.
        parts, read = [], 0
        while read < length:
            index = bisect_right(ends, position)
            if index and ends[index - 1] == position:
                flags, position = data[position], position + 1
            width = 1 + (flags & 1)
            count = min(length - read, max((ends[index] - position) // width, 1))
            parts.append((read, width, data[position : position + count * width]))
            read, position = read + count, position + count * width
        for start, end, font in _runs(data[position : position + 4 * runs], length):
            for first, width, text in parts:
                if run := text[max(start - first, 0) * width : max(end - first, 0) * width]:
                    workbook.mark_run(number, run, width, font)
        position += 4 * runs + phonetic_bytes
    for record, end in zip(records, ends, strict=True):
        record[:] = data[end - len(record) : end]


def _runs(stored: memoryview, length: int) -> Iterator[tuple[int, int, int]]:
    """The first character, the end and the font of each run of a string."""
    for (start, font), (end, _) in pairwise([*sorted(struct.iter_unpack("<HH", stored)), (length, 0)]):
        yield start, end, font


def prepare_xlsb(members: dict[str, bytes], marks: Markings) -> None:
    workbook = _Workbook(_XLSB, marks)
    for kind, _, data in _xlsb_records(bytearray(members.get("xl/styles.bin", b""))):
        marks.deadline.check()
        if kind == _XLSB_FONT:
            flags, script, tint, colour = struct.unpack_from("<2xH2xH6xh3s", data)
            font = _font(flags, script, UNKNOWN if tint else colour.hex())
            workbook.fonts[len(workbook.fonts)] = font
        elif kind == _XLSB_NUMBER_FORMAT:
            workbook.read_number_format(data)
        elif kind == _XLSB_CELL_FORMATS:
            # The formats before this record belong to named styles.
            workbook.cell_formats.clear()
        elif kind == _XLSB_CELL_FORMAT:
            number_format, font_number, is_filled = struct.unpack_from("<2xHH?", data)
            workbook.cell_formats.append((font_number, number_format, is_filled))
    names = ("xl/workbook.bin", "xl/sharedStrings.bin", "xl/worksheets/sheet")
    streams = {name: bytearray(member) for name, member in members.items() if name.startswith(names)}
    strings = []
    for stream in streams.values():
        for record in _xlsb_records(stream):
            marks.deadline.check()
            workbook.read(record, stream)
            if record.kind == _XLSB_STRING:
                strings.append(record.data if record.data[0] & _HAS_RUNS else None)
    for number, data in ((number, data) for number, data in enumerate(strings) if data):
        marks.deadline.check()
        (length,) = struct.unpack_from("<I", data, 1)
        text, rest = data[5 : 5 + 2 * length], data[5 + 2 * length :]
        for start, end, font_number in _runs(rest[4 : 4 + 4 * struct.unpack_from("<I", rest)[0]], length):
            workbook.mark_run(number, text[2 * start : 2 * end], 2, font_number)
    workbook.finish()
    members |= {name: bytes(stream) for name, stream in streams.items()}


def _xlsb_records(stream: bytearray) -> Iterator[_Record]:
    position, view = 0, memoryview(stream)

    def number() -> int:
        """Seven bits in each byte, whose highest bit says that another follows."""
        nonlocal position
        value = 0
        for shift in range(0, 28, 7):
            value |= (stream[position] & 0x7F) << shift
            position += 1
            if stream[position - 1] < 0x80:
                break
        return value

    while position < len(stream):
        start, kind, length = position, number(), number()
        yield _Record(kind, start, view[position : position + length])
        position += length
