"""Handing scanned pages to tesseract, several at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any

from ....errors import ConfigError, DaedraError, ExtractionError, TooLargeError
from ....models.source import Source
from ....runtime.deadline import Deadline
from ...drawing import can_draw, page_for_ocr
from ...ocr import RecognizedText, Tesseract, find_tesseract, how_to_enable
from ...processes import MAX_PROCESSES
from ..content.page import PageFault, PdfPage
from ..file.objects import number
from ..file.reader import PdfFile
from ..progress import PdfProgress
from .pictures import picture_file

# Some scanners cut a page into strips or layers. Smaller pictures than this hold no line of text.
_MAX_PICTURES = 16
_MIN_WIDTH, _MIN_HEIGHT = 100, 16


class ScanReader:
    """Reads scans in the background, and records in `progress` how that went. Use it in a `with` statement."""

    def __init__(
        self, file: PdfFile, source: Source, language: str | None, progress: PdfProgress, deadline: Deadline
    ) -> None:
        self._file = file
        self._body = source.body
        self._settings = source.ocr
        self._language = language
        self._progress = progress
        self._deadline = Deadline(deadline.seconds, deadline)
        self._pool = ThreadPoolExecutor(MAX_PROCESSES, thread_name_prefix="daedra-ocr")
        self._pending: deque[tuple[int, Future[RecognizedText]]] = deque()
        self._paragraphs: dict[int, list[str]] = {}

    def __enter__(self) -> ScanReader:
        return self

    def __exit__(self, *_: object) -> None:
        # After an error or an interrupt, this ends the programs that are still at work.
        self._deadline.cancel()
        self._pool.shutdown()

    def start(self, page: PdfPage, *, has_text: bool) -> None:
        """Start reading the page, if it is a scan or shows words that are not stored as text."""
        images = _images_to_read(page) if page.is_scan and not page.fault else []
        shows_unread = page.fault is PageFault.UNMAPPED_FONTS or (page.has_picture and not page.fault and not has_text)
        draw = None
        if (images or shows_unread) and can_draw():
            # Text in a font without a map must be drawn, even at the price of reading the page's other words twice.
            without_text = has_text and not page.fault
            draw = partial(page_for_ocr, self._body, page.number, self._deadline, without_text=without_text)
        if not images and not draw:
            return
        if self._tesseract is None:
            self._progress.ocr_problem = how_to_enable(self._settings)
            return
        self._pending.append((page.number, self._submit(images, draw, self._tesseract)))
        # Unpacked pictures are large, so only one page waits for a free program.
        self._collect(keep_pending=MAX_PROCESSES)

    def finish(self) -> dict[int, list[str]]:
        """Wait for all scans. Returns the paragraphs of those that have text, by the page's number."""
        self._collect(keep_pending=0)
        return self._paragraphs

    @cached_property
    def _tesseract(self) -> Tesseract | None:
        program = find_tesseract(self._settings)
        return Tesseract(program, self._settings, self._deadline, self._language) if program else None

    def _submit(
        self, images: list[Any], draw: Callable[[], bytes] | None, tesseract: Tesseract
    ) -> Future[RecognizedText]:
        """The pictures are unpacked in the caller's thread, since pypdf is not thread-safe."""
        if draw and len(images) != 1:
            return self._pool.submit(_read_or_draw, [], draw, tesseract, self._deadline)
        try:
            self._deadline.check()
            if len(images) > _MAX_PICTURES:
                raise TooLargeError(f"a page is stored as {len(images)} pictures; the limit is {_MAX_PICTURES}")
            with self._file.translating_errors():
                pictures = [picture_file(image, self._deadline) for image in images]
        except DaedraError as error:
            if draw:
                return self._pool.submit(_read_or_draw, [], draw, tesseract, self._deadline)
            failed: Future[RecognizedText] = Future()
            failed.set_exception(error)
            return failed
        if draw:
            return self._pool.submit(_read_or_draw, pictures, draw, tesseract, self._deadline)
        return self._pool.submit(_read_pictures, pictures, tesseract, self._deadline)

    def _collect(self, keep_pending: int) -> None:
        while len(self._pending) > keep_pending and self._tesseract:
            page_number, future = self._pending.popleft()
            try:
                text = future.result()
            except DaedraError as error:
                self._progress.record_ocr(page_number, error, self._tesseract)
            else:
                self._progress.record_ocr(page_number, text, self._tesseract)
                if text.paragraphs:
                    self._paragraphs[page_number] = text.paragraphs


def _images_to_read(page: PdfPage) -> list[Any]:
    images = {id(placed.image): placed.image for placed in page.pictures}.values()
    return [each for each in images if number(each, "/Width") >= _MIN_WIDTH and number(each, "/Height") >= _MIN_HEIGHT]


def _read_or_draw(
    pictures: list[bytes], draw: Callable[[], bytes], tesseract: Tesseract, deadline: Deadline
) -> RecognizedText:
    """The stored picture is tried first, as it is sharper. But it may be mirrored, or be only one layer of the page."""
    try:
        stored = _read_pictures(pictures, tesseract, deadline)
    except ExtractionError:
        drawn = tesseract.read(draw(), deadline)
        if not drawn.paragraphs:
            raise
        return drawn
    if stored.paragraphs and not stored.is_doubtful:
        return stored
    try:
        drawn = tesseract.read(draw(), deadline)
    except (ExtractionError, ConfigError):
        if not stored.paragraphs:
            raise
        return stored
    return drawn if not stored.paragraphs or (drawn.paragraphs and not drawn.is_doubtful) else stored


def _read_pictures(pictures: list[bytes], tesseract: Tesseract, deadline: Deadline) -> RecognizedText:
    texts = [tesseract.read(picture, deadline) for picture in pictures]
    paragraphs = [paragraph for text in texts for paragraph in text.paragraphs]
    return RecognizedText(paragraphs, is_doubtful=any(text.is_doubtful for text in texts), pictures=len(pictures))
