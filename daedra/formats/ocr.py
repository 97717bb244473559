"""Reading the text in a picture with the program tesseract."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from statistics import mean
from typing import NamedTuple

from ..errors import ConfigError, DeadlineError, ExtractionError
from ..runtime.deadline import Deadline
from ..runtime.programs import find_program
from ..settings import OcrSettings
from .picture_size import check_pixels
from .processes import run_program

#: The signatures of the pictures that tesseract reads: PNG, JPEG, TIFF, GIF, WebP and JPEG 2000.
PICTURE_SIGNATURE = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a|RIFF....WEBP|\0\0\0\x0cjP  \r\n", re.S
)

# Each further language slows tesseract down and makes it less accurate.
_MAX_LANGUAGES = 3
_LANGUAGE_PAIRS = (
    "ar:ara cs:ces da:dan de:deu el:ell en:eng es:spa fi:fin fr:fra he:heb hi:hin hu:hun id:ind it:ita "
    "ja:jpn ko:kor nl:nld no:nor pl:pol pt:por ro:ron ru:rus sv:swe th:tha tr:tur uk:ukr vi:vie zh:chi_sim"
)
_TESSERACT_NAMES = dict(pair.split(":") for pair in _LANGUAGE_PAIRS.split())
# tesseract's confidence runs from 0 to 100. Clean print gets over 90, and the "words" that it sees in a photo under 50.
_MIN_CONFIDENCE = 50
_SURE_CONFIDENCE = 80
# The noise of a photo seldom has these. Where no text around it is sure, it takes the longer one.
_NUMBER = re.compile(r"\d\S?\d")
_LONG_NUMBER = re.compile(r"(?:\d\S?){4}")
_WORD_OR_NUMBER = re.compile(r"\w{4}|\d")
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-\n(?=[a-zß-öø-ÿа-я])")

_languages_of_program: dict[str, frozenset[str]] = {}


class RecognizedText(NamedTuple):
    paragraphs: list[str]
    #: tesseract was unsure of the words, or some were left out as noise.
    is_doubtful: bool
    #: How many pictures it was read from.
    pictures: int = 1


def find_tesseract(settings: OcrSettings) -> str | None:
    if settings.program == "off":
        return None
    found = find_program(settings.program or "tesseract")
    if settings.program and not found:
        raise ConfigError(f"DAEDRA_OCR names {settings.program}, which is not a program; give tesseract's path, or off")
    return found


def how_to_enable(settings: OcrSettings) -> str:
    if settings.program == "off":
        return "OCR is turned off by DAEDRA_OCR"
    return "for OCR, install the program tesseract (apt install tesseract-ocr, or brew install tesseract)"


class Tesseract:
    """Thread-safe. `language` is the document's own, such as `de-AT`."""

    def __init__(self, program: str, settings: OcrSettings, deadline: Deadline, language: str | None = None) -> None:
        self._program = program
        self._asked_languages = settings.languages
        self._document_language = language
        #: As tesseract names them, such as `deu+eng`.
        self.languages = ""
        # A wrong setting fails the whole document, here. A timeout is left to `read`, so that other pages are kept.
        with suppress(DeadlineError):
            self._command(deadline)

    def read(self, picture: bytes, deadline: Deadline) -> RecognizedText:
        # tesseract takes any other input for a list of files and addresses to open.
        if not PICTURE_SIGNATURE.match(picture):
            raise ExtractionError("the picture is damaged")
        check_pixels(picture)
        return _recognized_text(run_program(self._command(deadline), picture, deadline).decode(errors="replace"))

    def doubt_note(self, where: str) -> str:
        return (
            f"OCR was unsure of {where}, so words may be wrong or missing. If the language is not {self.languages}, "
            "install tesseract's data for it and name it in DAEDRA_OCR_LANGUAGES."
        )

    def _command(self, deadline: Deadline) -> list[str]:
        installed = _installed_languages(self._program, deadline)
        self.languages = _choose_languages(installed - {"osd"}, self._asked_languages, self._document_language)
        # Mode 1 first finds which way up the page is, for which it needs the data named osd.
        mode = "1" if "osd" in installed else "3"
        return [self._program, "stdin", "stdout", "-l", self.languages, "--psm", mode, "-c", "tessedit_create_tsv=1"]


def _installed_languages(program: str, deadline: Deadline) -> frozenset[str]:
    if program not in _languages_of_program:
        listing = b""
        with suppress(ExtractionError):
            listing = run_program([program, "--list-langs"], b"", deadline)
        # The first line is a heading.
        names = frozenset(listing.decode(errors="replace").splitlines()[1:])
        if not names - {"osd"}:
            raise ConfigError(f"{program} lists no language; install one, such as: apt install tesseract-ocr-eng")
        _languages_of_program[program] = names
    return _languages_of_program[program]


def _choose_languages(installed: frozenset[str], asked: tuple[str, ...], document_language: str | None) -> str:
    """The operator's choice; else the few that are installed; else the document's own language and English."""
    for name in asked:
        if name not in installed:
            raise ConfigError(f"DAEDRA_OCR_LANGUAGES names {name}, but tesseract has {', '.join(sorted(installed))}")
    own = _TESSERACT_NAMES.get((document_language or "")[:2].lower())
    likely = [name for name in (own, "eng") if name in installed]
    others = sorted(installed) if len(installed) <= _MAX_LANGUAGES or not likely else []
    return "+".join(asked or list(dict.fromkeys(filter(None, [*likely, *others])))[:_MAX_LANGUAGES])


def _recognized_text(table: str) -> RecognizedText:
    """`table` has a row for each word, with its place in the layout and tesseract's confidence."""
    lines_of_paragraph: defaultdict[tuple[str, ...], defaultdict[str, list[str]]] = defaultdict(
        lambda: defaultdict(list)
    )
    confidences: defaultdict[tuple[str, ...], list[float]] = defaultdict(list)
    for row in table.splitlines()[1:]:
        cells = row.split("\t")
        if len(cells) == 12 and cells[11].strip():
            _, page, block, paragraph, line, *_, confidence, word = cells
            lines_of_paragraph[page, block, paragraph][line].append(word)
            confidences[page, block, paragraph].append(float(confidence))
    texts = {
        place: _BROKEN_WORD.sub("", "\n".join(map(" ".join, lines.values()))).replace("\n", " ")
        for place, lines in lines_of_paragraph.items()
    }
    unsure = {place for place in texts if mean(confidences[place]) < _MIN_CONFIDENCE}
    # tesseract has little confidence in what is not in its dictionary, such as an account number, even if it is right.
    number = _LONG_NUMBER if len(unsure) == len(texts) else _NUMBER
    paragraphs = [text for place, text in texts.items() if place not in unsure or number.search(text)]
    every_confidence = [value for values in confidences.values() for value in values]
    is_doubtful = bool(every_confidence) and mean(every_confidence) < _SURE_CONFIDENCE
    return RecognizedText(paragraphs, is_doubtful or any(_WORD_OR_NUMBER.search(texts[place]) for place in unsure))
