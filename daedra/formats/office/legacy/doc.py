"""A DOC's text boxes, and its raised, lowered and unseen text. The offsets and codes are those of [MS-DOC]."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from .... import markdown
from ..visibility import UNKNOWN, WHITE, may_be_backdrop
from .compound_file import CompoundFile
from .doc_formatting import Formatting
from .marks import Markings, text_codec

_WORD_97 = 0xC1
_IS_ENCRYPTED, _USES_SECOND_TABLE = 0x100, 0x200
_IS_SINGLE_BYTE = 1 << 30
_FIELD_START, _FIELD_RESULT, _FIELD_END = 0x13, 0x14, 0x15
_PARAGRAPH_END, _CELL_END = 0x0D, 0x07
# By the bytes of a character: a run of text, or one control character.
_TEXT_OR_CONTROL = {
    1: re.compile(rb"(?P<text>[^\0-\x1f]+)|.", re.S),
    2: re.compile(rb"(?P<text>(?:[^\0-\x1f].|[\0-\x1f][^\0]){1,1000})|..", re.S),
}
# A floating shape is on the page of its anchor, so it may lie under this many characters before and after that.
_CHARACTERS_ON_A_PAGE = 5000
_NO_WRAPPING = 3
# The shape that is the page's background, with a fill of its own.
_PAGE_FILL = re.compile(
    rb"\x0a\xf0\x08\0\0\0.{5}[\x0c\x0e]\0\0..\x0b\xf0.{4}(?:.{6}){0,8}?[\x80\x81\x86][\x01\x41]", re.S
)


class _StoredText(NamedTuple):
    """The characters from `start` to `end`, which are stored from the byte `offset` on, in `width` bytes each."""

    start: int
    end: int
    offset: int
    width: int

    @property
    def place(self) -> slice:
        return slice(self.offset, self.offset + (self.end - self.start) * self.width)


def prepare(doc: bytes, marks: Markings) -> bytes:
    file = CompoundFile(doc)
    stream = file.read("WordDocument")
    version, flags = struct.unpack_from("<2xH6xH", stream)
    if version < _WORD_97 or flags & _IS_ENCRYPTED:
        return doc
    table = file.read("1Table" if flags & _USES_SECOND_TABLE else "0Table")
    formatting = Formatting(stream, table, marks.deadline)
    # A document's characters are counted through all its parts. The last two are the text boxes of body and headers.
    boxes_start = sum(struct.unpack_from("<6I", stream, 0x4C))
    covered_pages = _covered_pages(stream, table)
    changed, boxes = bytearray(stream), [""]
    for texts, paragraph_end, cell_ground in _with_cell_grounds(_paragraphs(stream, table, formatting), formatting):
        for text in texts:
            is_covered = covered_pages is None or text.start // _CHARACTERS_ON_A_PAGE in covered_pages
            page = UNKNOWN if is_covered or text.start >= boxes_start else WHITE
            look = formatting.look(text.offset, paragraph_end, page if cell_ground is None else cell_ground)
            if stream[text.offset] >= 0x20 or any(stream[text.place][1:]):
                changed[text.place] = marks.in_place(stream[text.place], text.width, look)
            if text.start >= boxes_start:
                boxes[-1] += changed[text.place].decode(*text_codec(text.width))
        boxes.append("")
    # Word stores a hyphen that does not break as a control character.
    lines = (" ".join(re.sub("[\0-\x08]", "", box.replace("\x1e", "-").replace("\x1f", "")).split()) for box in boxes)
    if paragraphs := [markdown.paragraph(markdown.escape(line)) for line in lines if line]:
        marks.appendix = ["Text boxes:", *paragraphs]
    return file.with_stream("WordDocument", bytes(changed))


def _pieces(stream: bytes, table: bytes) -> Iterator[_StoredText]:
    (position,) = struct.unpack_from("<I", stream, 0x1A2)
    # Formatting comes before the list of the text's pieces.
    while table[position] == 1:
        position += 3 + struct.unpack_from("<H", table, position + 1)[0]
    count = struct.unpack_from("<I", table, position + 1)[0] // 12
    bounds = struct.unpack_from(f"<{count + 1}I", table, position + 5)
    if list(bounds) != sorted(bounds) or bounds[-1] > len(stream):
        raise IndexError("the pieces hold more text than the file")
    for index in range(count):
        (offset,) = struct.unpack_from("<2xI", table, position + 5 + 4 * (count + 1) + 8 * index)
        offset, width = ((offset - _IS_SINGLE_BYTE) // 2, 1) if offset & _IS_SINGLE_BYTE else (offset, 2)
        yield _StoredText(bounds[index], bounds[index + 1], offset, width)


class _Paragraph(NamedTuple):
    #: Each has one look. The instructions of fields are not among them.
    texts: list[_StoredText]
    #: The offset of its last character, which has the paragraph's formatting.
    end: int
    ends_cell: bool


def _paragraphs(stream: bytes, table: bytes, formatting: Formatting) -> Iterator[_Paragraph]:
    texts: list[_StoredText] = []
    # For each open field, whether its instruction is still being read.
    fields: list[bool] = []
    instructions = 0
    for piece in _pieces(stream, table):
        for run_start, run_end in formatting.runs_within(piece.place.start, piece.place.stop):
            for found in _TEXT_OR_CONTROL[piece.width].finditer(stream, run_start, run_end):
                control = None if found["text"] else found[0][0]
                if control == _FIELD_START:
                    fields.append(True)
                    instructions += 1
                elif control in (_FIELD_RESULT, _FIELD_END) and fields:
                    instructions -= fields.pop()
                    fields += [False] if control == _FIELD_RESULT else []
                elif control in (_PARAGRAPH_END, _CELL_END):
                    yield _Paragraph(texts, found.start(), control == _CELL_END)
                    texts = []
                elif not instructions:
                    start = piece.start + (found.start() - piece.offset) // piece.width
                    texts.append(_StoredText(start, start + len(found[0]) // piece.width, found.start(), piece.width))


def _with_cell_grounds(
    paragraphs: Iterator[_Paragraph], formatting: Formatting
) -> Iterator[tuple[list[_StoredText], int, str | None]]:
    """A table's row states the grounds of its cells in a paragraph of its own, after them."""
    row: list[_Paragraph] = []
    for paragraph in paragraphs:
        row.append(paragraph)
        grounds = formatting.cell_grounds(paragraph.end)
        if grounds is not None:
            cell = 0
            for each in row:
                yield each.texts, each.end, grounds[min(cell, len(grounds) - 1)]
                cell += each.ends_cell
            row.clear()
    yield from ((each.texts, each.end, UNKNOWN) for each in row)


def _covered_pages(stream: bytes, table: bytes) -> set[int] | None:
    """Roughly, the pages whose text may lie on a floating shape. None if that may be so on every page."""
    if _PAGE_FILL.search(table) or any(is_large for _, is_large in _shapes_under_text(stream, table, 0x1E2)):
        return None
    anchors = [anchor for anchor, _ in _shapes_under_text(stream, table, 0x1DA)]
    return {anchor // _CHARACTERS_ON_A_PAGE + step for anchor in anchors for step in (-1, 0, 1)}


def _shapes_under_text(stream: bytes, table: bytes, list_offset: int) -> Iterator[tuple[int, bool]]:
    """The character that each is anchored at, and whether it is larger than a logo."""
    position, length = struct.unpack_from("<II", stream, list_offset)
    count = length // 30
    for index, anchor in enumerate(struct.unpack_from(f"<{count}I", table, position) if count else ()):
        left, top, right, bottom, flags = struct.unpack_from("<4x4iH", table, position + 4 * (count + 1) + 26 * index)
        if flags >> 5 & 0xF == _NO_WRAPPING:
            yield anchor, may_be_backdrop((right - left) / 20, (bottom - top) / 20)
