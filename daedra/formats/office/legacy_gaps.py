"""What the legacy converter would lose without a word: a DOC's text boxes, an XLS's hidden cells, and some looks.

The offsets are those of [MS-DOC] and [MS-XLS]. Damage raises struct.error or LookupError.
"""

from __future__ import annotations

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ...markdown.spans import superscript
from ...runtime.deadline import Deadline
from .compound_file import CompoundFile
from .legacy_looks import white_rtf_colours

_WORD_97 = 0xC1
_USES_SECOND_TABLE = 0x200
_IS_SINGLE_BYTE = 1 << 30
_IS_ENCRYPTED = 0x100
_PAGE_BYTES = 512
# A superscript, or a rise of at least 2 points. Less than that only adjusts the baseline.
_RAISES_TEXT = re.compile(rb"\x48\x2a\x01|\x45\x48[\x04-\x7f]\x00")
_FIELD_INSTRUCTION = re.compile("\x13[^\x13-\x15]*[\x14\x15]")
_PARAGRAPH_END = re.compile("[\r\x07\x0b\x0c]")
_CONTROL_CHARACTER = re.compile("[\x00-\x1f]")

_FILE_PASSWORD, _FONT, _SHEET, _COLUMNS, _ROW = 0x2F, 0x31, 0x85, 0x7D, 0x208
# For each kind of record: what it describes, and the byte and the bit that say it is hidden.
_HIDDEN_FLAGS = {_COLUMNS: ("columns", 8, 0x01), _ROW: ("rows", 12, 0x20)}

_RAISED_NOTE = "The file may have raised text, which is not marked here: 10³, or 10 with note 3, reads as 103."
WHITE_NOTE = "The file may have white text, which is given here even where the page does not show it."
_ODF_LOOKS = {WHITE_NOTE: rb'(?i)fo:color="#ffffff"'}
# How each format states the looks that the converter ignores. In a binary file, other data may match by chance.
_IGNORED_LOOKS = {
    "doc": {_RAISED_NOTE: _RAISES_TEXT.pattern, WHITE_NOTE: rb"\x42\x2a\x08|\x70\x68\xff\xff\xff\x00"},
    "rtf": {_RAISED_NOTE: rb"\\super\b|\\up[1-9]"},
    **dict.fromkeys(("odt", "ods", "odp"), _ODF_LOOKS),
}


def notes_on_looks(format_name: str, content: bytes) -> list[str]:
    """`content` is the file or, of a zip archive, a member with text."""
    notes = [note for note, pattern in _IGNORED_LOOKS.get(format_name, {}).items() if re.search(pattern, content)]
    if format_name == "rtf":
        white = b"|".join(b"%d" % index for index in white_rtf_colours(content))
        if white and re.search(rb"\\cf(?:%s)(?!\d)" % white, content):
            notes.append(WHITE_NOTE)
    return notes


class _TextPiece(NamedTuple):
    """The characters from `start` to `end` of a DOC, which are stored from the byte `offset` on."""

    start: int
    end: int
    offset: int
    width: int
    encoding: str


def _table_stream(file: CompoundFile, flags: int) -> bytes:
    return file.read("1Table" if flags & _USES_SECOND_TABLE else "0Table")


def _pieces(table: bytes, stream: bytes, deadline: Deadline) -> Iterator[_TextPiece]:
    (position,) = struct.unpack_from("<I", stream, 0x1A2)
    # Formatting comes before the list of the text's pieces.
    while table[position] == 1:
        deadline.check()
        position += 3 + struct.unpack_from("<H", table, position + 1)[0]
    count = struct.unpack_from("<I", table, position + 1)[0] // 12
    bounds = struct.unpack_from(f"<{count + 1}I", table, position + 5)
    for index in range(count):
        deadline.check()
        (offset,) = struct.unpack_from("<2xI", table, position + 5 + 4 * (count + 1) + 8 * index)
        if offset & _IS_SINGLE_BYTE:
            yield _TextPiece(bounds[index], bounds[index + 1], (offset - _IS_SINGLE_BYTE) // 2, 1, "cp1252")
        else:
            yield _TextPiece(bounds[index], bounds[index + 1], offset, 2, "utf-16-le")


def _raised_runs(table: bytes, stream: bytes, deadline: Deadline) -> Iterator[tuple[int, int]]:
    """The first byte and the end of each run of raised text."""
    position, length = struct.unpack_from("<II", stream, 0xFA)
    pages = length // 8
    for number in struct.unpack_from(f"<{pages}I", table, position + 4 * (pages + 1)):
        deadline.check()
        page = stream[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]
        runs = page[-1]
        bounds = struct.unpack_from(f"<{runs + 1}I", page)
        for index in range(runs):
            at = 2 * page[4 * (runs + 1) + index]
            if at and _RAISES_TEXT.search(page, at + 1, at + 1 + page[at]):
                yield bounds[index], bounds[index + 1]


def with_numbers_raised(doc: bytes, deadline: Deadline) -> tuple[bytes, list[str]]:
    """The file with raised numbers as superscript characters, and notes on the looks that remain unmarked.

    Text is replaced in place, so a superscript that needs more bytes, such as `^n`, cannot be written.
    """
    notes = notes_on_looks("doc", doc)
    if _RAISED_NOTE not in notes:
        return doc, notes
    try:
        file = CompoundFile(doc)
        stream = file.read("WordDocument")
        version, flags = struct.unpack_from("<2xH6xH", stream)
        if version < _WORD_97 or flags & _IS_ENCRYPTED:
            return doc, notes
        table = _table_stream(file, flags)
        pieces = sorted(_pieces(table, stream, deadline), key=lambda piece: piece.offset)
        changed = bytearray(stream)
        # A style may raise text too, and is not followed here.
        all_marked = not _RAISES_TEXT.search(table)
        for start, end in _raised_runs(table, stream, deadline):
            encoding = pieces[bisect_right(pieces, start, key=lambda piece: piece.offset) - 1].encoding
            text = stream[start:end].decode(encoding)
            raised = text.replace(text.strip(), superscript(text.strip()), 1)
            stored = raised.encode(encoding, "ignore")
            if len(raised) == len(text) and len(stored) == end - start:
                changed[start:end] = stored
            else:
                all_marked = False
    except (struct.error, LookupError, UnicodeError):
        return doc, notes
    if all_marked:
        notes.remove(_RAISED_NOTE)
    return file.with_stream("WordDocument", bytes(changed)), notes


def text_box_paragraphs(doc: bytes, deadline: Deadline) -> list[str]:
    file = CompoundFile(doc)
    stream = file.read("WordDocument")
    version, flags = struct.unpack_from("<2xH6xH", stream)
    if version < _WORD_97:
        return []
    # A document's characters are counted through all its parts. The last two are the text boxes of body and headers.
    *earlier_parts, in_body, in_headers = struct.unpack_from("<8I", stream, 0x4C)
    if not in_body + in_headers:
        return []
    first, last = sum(earlier_parts), sum(earlier_parts) + min(in_body + in_headers, len(stream))
    pieces = []
    for piece in _pieces(_table_stream(file, flags), stream, deadline):
        start, end = max(piece.start, first), min(piece.end, last)
        if start < end:
            offset = piece.offset + (start - piece.start) * piece.width
            pieces.append(stream[offset : offset + (end - start) * piece.width].decode(piece.encoding, "replace"))
            first = end
    # Word stores a hyphen that does not break as a control character.
    text = _FIELD_INSTRUCTION.sub("", "".join(pieces)).replace("\x1e", "-").replace("\t", " ")
    paragraphs = (_CONTROL_CHARACTER.sub("", each).strip() for each in _PARAGRAPH_END.split(text))
    return list(filter(None, paragraphs))


def with_cells_unhidden(xls: bytes, deadline: Deadline) -> tuple[bytes, list[str]]:
    """The file with every row and column shown, and notes on what was hidden or is not marked."""
    file = CompoundFile(xls)
    try:
        name, stream = "Workbook", bytearray(file.read("Workbook"))
    except KeyError:
        name, stream = "Book", bytearray(file.read("Book"))
    hidden: set[str] = set()
    hidden_sheets = position = 0
    has_raised_font = False
    while position + 4 <= len(stream):
        deadline.check()
        kind, length = struct.unpack_from("<HH", stream, position)
        position += 4
        if kind == _FILE_PASSWORD:
            return xls, []
        if kind == _SHEET:
            hidden_sheets += bool(stream[position + 4] & 0x03)
        elif kind == _FONT:
            has_raised_font |= stream[position + 8] == 1
        elif kind in _HIDDEN_FLAGS:
            what, byte, bit = _HIDDEN_FLAGS[kind]
            if byte < length and stream[position + byte] & bit:
                stream[position + byte] ^= bit
                hidden.add(what)
        position += length
    notes = [f"The workbook has hidden {' and '.join(sorted(hidden))}, which are included."] if hidden else []
    if hidden_sheets:
        notes.append(f"Hidden sheets are left out ({hidden_sheets} of them).")
    if has_raised_font:
        notes.append(_RAISED_NOTE)
    return file.with_stream(name, bytes(stream)), notes
