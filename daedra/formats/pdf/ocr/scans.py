"""The pages whose text is in a picture, read by OCR side by side."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Any, NamedTuple

from ....errors import DaedraError, TooLargeError
from ....runtime.deadline import Deadline
from ...ocr import MAX_PROCESSES, RecognizedText, Tesseract
from ..content.page import PdfPage
from ..file.objects import number
from ..file.reader import PdfFile
from .pictures import picture_file

# A page with no more text than this has at most a stamp, a page number or a caption.
_MAX_CHARS_BESIDE_SCAN = 200
# The parts of the page that its pictures must cover to be read by OCR, or else to get a note.
_SCAN_COVERAGE = 0.8
_NOTE_COVERAGE = 0.3
# Some scanners cut a page into strips or layers. Smaller pictures than this hold no line of text.
_MAX_PICTURES = 16
_MIN_WIDTH, _MIN_HEIGHT = 100, 16


class Scan(NamedTuple):
    page_number: int
    images: list[Any]


def scan_of(page: PdfPage) -> Scan | None:
    """The pictures to read, if the page has no text, or little text over a picture that fills it."""
    length = _text_length(page)
    if length > _MAX_CHARS_BESIDE_SCAN or (length and _coverage(page) < _SCAN_COVERAGE):
        return None
    drawn = {id(placed.image): placed.image for placed in page.pictures}.values()
    images = [
        image for image in drawn if number(image, "/Width") >= _MIN_WIDTH and number(image, "/Height") >= _MIN_HEIGHT
    ]
    return Scan(page.number, images) if images else None


def is_mostly_picture(page: PdfPage) -> bool:
    return bool(page.pictures) and _coverage(page) >= _NOTE_COVERAGE and _text_length(page) <= _MAX_CHARS_BESIDE_SCAN


def read_scans(
    file: PdfFile, scans: Iterable[Scan], tesseract: Tesseract, deadline: Deadline
) -> Iterator[tuple[int, RecognizedText | DaedraError]]:
    """Each page's number, in order, with its text or the reason why it has none."""
    pending: deque[tuple[int, Future[RecognizedText]]] = deque()
    # Cancelled at the end, so that an interrupt ends the programs that still run.
    reading = Deadline(deadline.seconds, deadline)
    with ThreadPoolExecutor(MAX_PROCESSES, thread_name_prefix="daedra-ocr") as pool:
        try:
            for scan in scans:
                pending.append((scan.page_number, _start(pool, file, scan, tesseract, reading)))
                # Unpacked pictures are large, so only one page waits for a free program.
                if len(pending) > MAX_PROCESSES:
                    yield _outcome(*pending.popleft())
            while pending:
                yield _outcome(*pending.popleft())
        finally:
            reading.cancel()


def _start(
    pool: ThreadPoolExecutor, file: PdfFile, scan: Scan, tesseract: Tesseract, deadline: Deadline
) -> Future[RecognizedText]:
    """The pictures are unpacked in the caller's thread, since pypdf is not thread-safe."""
    try:
        deadline.check()
        if len(scan.images) > _MAX_PICTURES:
            raise TooLargeError(f"a page is stored as {len(scan.images)} pictures; the limit is {_MAX_PICTURES}")
        with file.translating_errors():
            pictures = [picture_file(image, deadline) for image in scan.images]
    except DaedraError as error:
        failed: Future[RecognizedText] = Future()
        failed.set_exception(error)
        return failed
    return pool.submit(_read_pictures, pictures, tesseract, deadline)


def _read_pictures(pictures: list[bytes], tesseract: Tesseract, deadline: Deadline) -> RecognizedText:
    texts = [tesseract.read(picture, deadline) for picture in pictures]
    paragraphs = [paragraph for text in texts for paragraph in text.paragraphs]
    return RecognizedText(paragraphs, is_doubtful=any(text.is_doubtful for text in texts), pictures=len(pictures))


def _outcome(page_number: int, future: Future[RecognizedText]) -> tuple[int, RecognizedText | DaedraError]:
    try:
        return page_number, future.result()
    except DaedraError as error:
        return page_number, error


def _text_length(page: PdfPage) -> int:
    return sum(len(line.text.strip()) for row in chain(page.rows, *page.rotated_rows) for line in row)


def _coverage(page: PdfPage) -> float:
    box = page.box
    return sum(placed.area for placed in page.pictures) / max(abs((box.right - box.left) * (box.top - box.bottom)), 1)
