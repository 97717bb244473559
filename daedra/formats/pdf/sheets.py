"""One page as rows of text, with the reason if it could not be read."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from enum import Enum

from ...errors import DeadlineError, ExtractionError, TooLargeError
from ...models.deadline import Deadline
from .annotations import apply_annotations
from .content import MAX_PAGE_CHARS, MAX_PAGE_PIECES, Canvas, turned
from .file import MAX_STREAM_BYTES, PdfFile
from .fonts import Fonts
from .lines import Piece, Row, make_rows
from .objects import Dictionary, array, numbers
from .scripts import UNKNOWN

_LETTER_PAPER = [0.0, 0.0, 612.0, 792.0]


class Fault(Enum):
    SCANNED = "only pictures and no text, as in a scan; needs OCR"
    UNMAPPED = "no text that can be read, as the fonts do not say which letters they draw; needs OCR"
    GLYPHS = "some glyphs are left out, as their fonts do not say which characters they are"
    DAMAGED = "damaged"
    TOO_LARGE = (
        f"past the limit for one page ({MAX_STREAM_BYTES // 10**6} MB unpacked, {MAX_PAGE_CHARS:,} characters, "
        f"{MAX_PAGE_PIECES:,} pieces of text)"
    )
    TIMED_OUT = "out of time"


@dataclass
class Sheet:
    number: int
    #: The text in the page's main direction, and the page's extent as that text sees it.
    rows: list[Row]
    top: float
    bottom: float
    width: float
    #: The text in each other direction: a stamp in the margin, the label of an axis.
    turned_rows: list[list[Row]]
    has_picture: bool
    fault: Fault | None


def read_sheet(file: PdfFile, number: int, page: Dictionary, fonts: Fonts, deadline: Deadline) -> Sheet:
    canvas = Canvas(fonts, deadline)
    fault = None if page else Fault.DAMAGED
    box = []
    try:
        with file.explaining_failure():
            box = numbers(array(page, "/CropBox") or array(page, "/MediaBox"))
            canvas.draw_page(page)
        with suppress(ExtractionError, TooLargeError), file.explaining_failure():
            apply_annotations(page, canvas.pieces[0], deadline)
    except DeadlineError:
        fault = Fault.TIMED_OUT
    except TooLargeError:
        fault = Fault.TOO_LARGE
    except ExtractionError:
        fault = Fault.DAMAGED
    unknown = _drop_unknown([piece for pieces in canvas.pieces.values() for piece in pieces])
    fault = fault or unknown
    angles = sorted(canvas.pieces, key=lambda angle: -sum(len(piece.text) for piece in canvas.pieces[angle])) or [0]
    box = box if len(box) == 4 else _LETTER_PAPER
    across, down = zip(turned(box[0], box[1], angles[0]), turned(box[2], box[3], angles[0]), strict=True)
    rows, *others = (make_rows(canvas.pieces[angle]) for angle in angles)
    width = max(across) - min(across)
    return Sheet(number, rows, min(down), max(down), width, list(filter(None, others)), canvas.has_picture, fault)


def _drop_unknown(pieces: list[Piece]) -> Fault | None:
    text = "".join(piece.text for piece in pieces)
    if UNKNOWN not in text:
        return None
    hopeless = text.count(UNKNOWN) * 2 > len(text) - text.count(" ")
    for piece in pieces:
        if UNKNOWN in piece.text:
            piece.text = "" if hopeless else piece.text.replace(UNKNOWN, "")
    return Fault.UNMAPPED if hopeless else Fault.GLYPHS
