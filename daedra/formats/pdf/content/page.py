"""One page as rows of text, with the reason if it could not be read."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from itertools import chain

from ....errors import DeadlineError, ExtractionError, TooLargeError
from ....runtime.deadline import Deadline
from ..blocks import FoundTable
from ..file.objects import Dictionary, array, numbers
from ..file.reader import MAX_STREAM_BYTES, PdfFile
from ..geometry import Rectangle
from ..text.characters import UNKNOWN
from ..text.fonts import FontCache
from ..text.line_numbers import rows_without_line_numbers
from ..text.lines import TextFragment, TextLine
from ..text.overprint import without_overprints
from ..text.rows import TextRow, make_rows
from ..text.vertical import DOWNWARDS, take_vertical_text
from .annotations import apply_annotations, covering_areas, shown_annotations
from .check_boxes import add_check_boxes
from .comments import Comment, read_comments, strike_rules
from .drawing import Drawing
from .drawn_characters import add_drawn_characters
from .formulas import join_formulas
from .hidden_text import shown_fragments
from .interpreter import ContentInterpreter, PlacedPicture
from .shown_text import MAX_PAGE_CHARS, MAX_PAGE_FRAGMENTS
from .visible import drop_text_outside, mark_struck_text

_LETTER_PAPER = [0.0, 0.0, 612.0, 792.0]
_HORIZONTAL = 0
# If more of a page's glyphs than this are unknown, the rest would only be noise.
_MAX_UNKNOWN_SHARE = 0.5
_UNKNOWN_GLYPHS = re.compile(f"{UNKNOWN}+")
# A joined emoji is drawn as several glyphs, of which the first has the text of them all.
_REST_OF_JOINED_EMOJI = re.compile(f"(?<=\u200d.){UNKNOWN}+")
# A page with no more text than this has at most a stamp, a page number or a caption.
_MAX_CHARS_BESIDE_PICTURES = 200
# The shares of the page that its pictures must cover to be read by OCR, or else to get a note.
_SCAN_COVERAGE = 0.8
_NOTE_COVERAGE = 0.3


class PageFault(Enum):
    """Why a page could not be read in full, in the words of the note that says so."""

    SCANNED = "only pictures and no text, as in a scan; needs OCR"
    UNMAPPED_FONTS = "no text that can be read, as the fonts do not say which letters they draw; needs OCR"
    UNMAPPED_GLYPHS = f"{UNKNOWN} marks glyphs whose fonts do not say which characters they are"
    DAMAGED = "damaged"
    TOO_LARGE = (
        f"past the limit for one page ({MAX_STREAM_BYTES // 10**6} MB unpacked, {MAX_PAGE_CHARS:,} characters, "
        f"{MAX_PAGE_FRAGMENTS:,} pieces of text)"
    )
    TIMED_OUT = "out of time"


@dataclass
class PdfPage:
    number: int
    #: The text in the direction that most of the page's text has.
    rows: list[TextRow]
    #: The page's edges, in the coordinates of `rows`.
    box: Rectangle
    #: The text in each other direction, such as a stamp or an axis's label, by its angle to that of `rows`.
    rotated_rows: dict[int, list[TextRow]]
    has_picture: bool
    fault: PageFault | None
    #: In the coordinates of `rows`.
    drawing: Drawing
    pictures: list[PlacedPicture]
    tagged_tables: list[FoundTable] = field(default_factory=list)
    #: The page's number according to its header or footer.
    printed_number: int | None = None
    #: In the coordinates of `rows`.
    picture_boxes: list[Rectangle] = field(default_factory=list)
    has_figure: bool = False
    #: A part of a formula could not be put on its line.
    has_broken_formula: bool = False
    comments: list[Comment] = field(default_factory=list)
    #: The running headers and footers that are met here for the first time. They are no part of `rows`.
    headers: list[TextLine] = field(default_factory=list)
    footers: list[TextLine] = field(default_factory=list)

    @property
    def is_scan(self) -> bool:
        """Whether it has pictures and no text, or little text over pictures that fill it."""
        return bool(self.pictures) and (not self._text_length() or self._has_little_text_beside(_SCAN_COVERAGE))

    @property
    def is_mostly_picture(self) -> bool:
        return self._has_little_text_beside(_NOTE_COVERAGE)

    def _has_little_text_beside(self, min_coverage: float) -> bool:
        coverage = sum(picture.area for picture in self.pictures) / max(self.box.area, 1)
        return coverage >= min_coverage and self._text_length() <= _MAX_CHARS_BESIDE_PICTURES

    def _text_length(self) -> int:
        return sum(len(line.text.strip()) for row in chain(self.rows, *self.rotated_rows.values()) for line in row)


def read_page(file: PdfFile, number: int, source: Dictionary, fonts: FontCache, deadline: Deadline) -> PdfPage:
    interpreter = ContentInterpreter(fonts, file.layers, deadline)
    fault = None if source else PageFault.DAMAGED
    corners, annotations, comments, struck = [], [], [], []
    try:
        with file.translating_errors():
            corners = numbers(array(source, "/CropBox") or array(source, "/MediaBox"))
            interpreter.interpret_page(source)
        with suppress(ExtractionError, TooLargeError), file.translating_errors():
            annotations = shown_annotations(source, file.layers)
            interpreter.areas += covering_areas(annotations, order=len(interpreter.text.shown))
    except DeadlineError:
        fault = PageFault.TIMED_OUT
    except TooLargeError:
        fault = PageFault.TOO_LARGE
    except ExtractionError:
        fault = PageFault.DAMAGED
    by_angle = shown_fragments(interpreter.text.shown, interpreter.areas, interpreter.paths)
    for fragments in by_angle.values():
        fragments[:] = without_overprints(fragments)
    try:
        with suppress(ExtractionError, TooLargeError), file.translating_errors():
            comments = read_comments(annotations, by_angle[_HORIZONTAL])
            struck = strike_rules(annotations, by_angle[_HORIZONTAL])
            apply_annotations(annotations, by_angle[_HORIZONTAL], deadline)
    except DeadlineError:
        fault = PageFault.TIMED_OUT
    if len(corners) == 4:
        drop_text_outside(by_angle, corners)
    glyph_fault = _mark_unknown_glyphs(list(chain.from_iterable(by_angle.values())))
    by_angle[DOWNWARDS] += take_vertical_text(by_angle[_HORIZONTAL])
    char_counts = {angle: sum(len(fragment.text) for fragment in fragments) for angle, fragments in by_angle.items()}
    main_angle, *other_angles = sorted(char_counts, key=lambda angle: -char_counts[angle]) or [_HORIZONTAL]
    rotated_rows = {(angle - main_angle) % 360: make_rows(by_angle[angle]) for angle in other_angles}
    drawing = interpreter.paths.drawing(main_angle)
    add_check_boxes(by_angle[main_angle], drawing)
    formulas_are_whole = join_formulas(by_angle[main_angle], drawing)
    add_drawn_characters(by_angle[main_angle], drawing.marks)
    mark_struck_text(by_angle[main_angle], drawing.horizontal + (struck if main_angle == _HORIZONTAL else []))
    return PdfPage(
        number=number,
        rows=rows_without_line_numbers(by_angle[main_angle]),
        box=Rectangle.from_corners(corners if len(corners) == 4 else _LETTER_PAPER, main_angle),
        rotated_rows={angle: rows for angle, rows in rotated_rows.items() if rows},
        has_picture=interpreter.has_picture,
        pictures=interpreter.pictures,
        fault=fault or glyph_fault,
        drawing=drawing,
        picture_boxes=[box.turned(main_angle) for box in interpreter.picture_boxes],
        comments=comments,
        has_broken_formula=not formulas_are_whole,
    )


def _mark_unknown_glyphs(fragments: list[TextFragment]) -> PageFault | None:
    before = ""
    for fragment in fragments:
        if UNKNOWN in fragment.text:
            fragment.text = _REST_OF_JOINED_EMOJI.sub("", before + fragment.text)[len(before) :]
        before = fragment.text[-2:]
    text = "".join(fragment.text for fragment in fragments)
    if UNKNOWN not in text:
        return None
    glyph_count = len(text) - text.count(" ")
    mostly_unknown = text.count(UNKNOWN) > _MAX_UNKNOWN_SHARE * glyph_count
    for fragment in fragments:
        if UNKNOWN in fragment.text:
            fragment.text = "" if mostly_unknown else _UNKNOWN_GLYPHS.sub(UNKNOWN, fragment.text)
    return PageFault.UNMAPPED_FONTS if mostly_unknown else PageFault.UNMAPPED_GLYPHS
