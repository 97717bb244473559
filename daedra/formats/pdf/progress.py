"""How far the reading of a PDF got: as notes or an error for the caller, and as the checkpoint of the next call."""

from __future__ import annotations

import copy
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from ...errors import CancelledError, DaedraError, DeadlineError, NoTextError, TooLargeError
from ...models.source import Bookmark, Remainder, Source
from ...runtime.deadline import Deadline
from ..ocr import RecognizedText, Tesseract
from .content.page import PageFault, PdfPage
from .file.bookmarks import read_bookmarks, read_bookmarks_with_pages
from .file.page_ranges import name_pages, parse_pages
from .file.reader import PdfFile

_FAULTS_THAT_LEAVE_NO_TEXT = (PageFault.SCANNED, PageFault.UNMAPPED_FONTS)
# If the call before had no time to find the pages of the bookmarks, this share of the time goes to them first.
_BOOKMARKS_SHARE = 0.4


class PdfProgress:
    def __init__(self, file: PdfFile, wanted: list[range] | None, bookmarks: tuple[Bookmark, ...]) -> None:
        self._page_count = file.page_count
        self._truncated = file.truncated
        self._wanted = wanted
        self.bookmarks = bookmarks
        #: How much text has each font size. It is carried on, so that all pages are judged by one size of body text.
        self.chars_by_size: Counter[float] = Counter()
        #: The running headers and footers that have been given, with the page of each.
        self.headers: dict[str, int] = {}
        #: An earlier call read the first pages.
        self.is_resumed = False
        self.last_page_read = 0
        self._pages_by_fault: defaultdict[PageFault, list[int]] = defaultdict(list)
        #: Time ran out while pages were being read.
        self.reading_timed_out = False
        #: The caller has enough text for now, and the time would not have been enough for all.
        self.stopped_early = False
        #: Time ran out while text that had been read was being laid out.
        self._layout_timed_out = False
        #: The limit on the amount of text that stopped the reading, in words.
        self.limit_reached: str | None = None
        #: Pages with a few words beside large pictures.
        self._mostly_pictures: list[int] = []
        self._broken_formulas: list[int] = []
        #: Why OCR failed or was not tried, in words.
        self.ocr_problem: str | None = None
        self._read_by_ocr: list[int] = []
        self._doubtful_ocr: list[int] = []
        self._read_in_pieces: list[int] = []
        self._ocr_timed_out: list[int] = []
        self._tesseract: Tesseract | None = None

    def record_layout(self, page: PdfPage, *, has_text: bool, timed_out: bool) -> None:
        self._layout_timed_out |= timed_out
        if page.has_broken_formula:
            self._broken_formulas.append(page.number)
        if page.fault:
            self._pages_by_fault[page.fault].append(page.number)
        elif page.has_picture and not has_text:
            self._pages_by_fault[PageFault.SCANNED].append(page.number)
        elif page.is_mostly_picture:
            self._mostly_pictures.append(page.number)

    def record_ocr(self, number: int, outcome: RecognizedText | DaedraError, tesseract: Tesseract) -> None:
        self._tesseract = tesseract
        if isinstance(outcome, CancelledError):
            raise outcome
        if isinstance(outcome, DeadlineError):
            self._ocr_timed_out.append(number)
        elif isinstance(outcome, DaedraError):
            self.ocr_problem = f"OCR failed: {outcome}"
        elif not outcome.paragraphs:
            self.ocr_problem = self.ocr_problem or f"OCR ({tesseract.languages}) found no words in the pictures"
        else:
            self._read_by_ocr.append(number)
            if outcome.pictures > 1:
                self._read_in_pieces.append(number)
            elif outcome.is_doubtful:
                self._doubtful_ocr.append(number)

    def resumed(self) -> PdfProgress:
        """A copy for the next call. This one stays as it is, in case that call fails."""
        following = copy.copy(self)
        following._forget_from(self.last_page_read + 1)
        following.chars_by_size = self.chars_by_size.copy()
        following.reading_timed_out = following.stopped_early = False
        following.is_resumed = True
        return following

    def stop_before_unread_scan(self, pages_with_text: Collection[int]) -> None:
        """Leave the first page that OCR had no time for, and all after it, to the next call, which can only append.

        If no text at all comes before that page, the later pages are kept, since they are better than nothing.
        """
        first = min(self._ocr_timed_out, default=None)
        if first and (self.is_resumed or any(number < first for number in pages_with_text)):
            self._forget_from(first)
            self.last_page_read = first - 1
            self.reading_timed_out, self.stopped_early, self.limit_reached = True, False, None

    def _forget_from(self, first: int) -> None:
        def earlier(numbers: list[int]) -> list[int]:
            return [number for number in numbers if number < first]

        faults = {fault: earlier(numbers) for fault, numbers in self._pages_by_fault.items()}
        self._pages_by_fault = defaultdict(list, {fault: numbers for fault, numbers in faults.items() if numbers})
        self.headers = {words: number for words, number in self.headers.items() if number < first}
        self._broken_formulas = earlier(self._broken_formulas)
        self._mostly_pictures = earlier(self._mostly_pictures)
        self._read_by_ocr = earlier(self._read_by_ocr)
        self._doubtful_ocr = earlier(self._doubtful_ocr)
        self._read_in_pieces = earlier(self._read_in_pieces)
        self._ocr_timed_out = earlier(self._ocr_timed_out)

    def unread_pages(self) -> list[int]:
        return [number for number in self._wanted_pages() if number > self.last_page_read]

    @property
    def can_continue(self) -> bool:
        # A page that still waits for OCR could not be put in its place later.
        stopped = self.reading_timed_out or self.stopped_early
        return stopped and not self._ocr_timed_out and bool(self.unread_pages())

    @property
    def partial(self) -> bool:
        has_gaps = self._ocr_timed_out or PageFault.TIMED_OUT in self._pages_by_fault
        return self.reading_timed_out or self.stopped_early or self._layout_timed_out or bool(has_gaps)

    def notes(self) -> Iterator[str]:
        if self._wanted:
            yield f"The PDF has {self._page_count} pages; this is {name_pages(self._wanted_pages())}."
        if self._layout_timed_out and not self.reading_timed_out:
            yield "Time ran out, so the last text is not laid out."
        if self._truncated and PageFault.DAMAGED in self._pages_by_fault:
            yield "The PDF is truncated: its end is missing."
        yield from self._picture_notes()
        if self._broken_formulas:
            yield f"A formula on {name_pages(self._broken_formulas)} is given line by line, and may be out of order."
        for fault, numbers in self._pages_by_fault.items():
            if fault is PageFault.UNMAPPED_FONTS:
                numbers = sorted(set(numbers) - set(self._read_by_ocr))
            if fault is PageFault.SCANNED or not numbers:
                continue
            extent = "" if fault in _FAULTS_THAT_LEAVE_NO_TEXT else " in full"
            yield f"Could not read {name_pages(numbers)}{extent}: {fault.value}."
        unread = self.unread_pages()
        if not unread:
            return
        if self.reading_timed_out:
            yield f"Time ran out before {name_pages(unread)}; use pages to read on."
        elif self.stopped_early:
            yield f"Reading stopped before {name_pages(unread)}, for lack of time; use pages to read on."
        elif self.limit_reached:
            yield f"The limit of {self.limit_reached} was reached before {name_pages(unread)}; use pages to read on."
        else:
            yield f"Could not find {name_pages(unread)}: the PDF is damaged."

    def _picture_notes(self) -> Iterator[str]:
        if self._read_by_ocr:
            yield f"The text of {name_pages(self._read_by_ocr)} was read by OCR, and may have mistakes."
        if self._read_in_pieces:
            pages = name_pages(self._read_in_pieces)
            yield f"The pictures of {pages} were read one by one, so a line cut between two may be wrong or lost."
        if self._doubtful_ocr and self._tesseract:
            yield self._tesseract.doubt_note(name_pages(self._doubtful_ocr))
        if self._ocr_timed_out:
            yield f"Time ran out before OCR of {name_pages(self._ocr_timed_out)}; use pages to read on."
        mentioned = {*self._read_by_ocr, *self._ocr_timed_out}
        cause = f" ({self.ocr_problem})" if self.ocr_problem else ""
        scanned = [number for number in self._pages_by_fault.get(PageFault.SCANNED, ()) if number not in mentioned]
        if scanned:
            yield f"Could not read {name_pages(scanned)}: {PageFault.SCANNED.value}{cause}."
        pictured = [number for number in self._mostly_pictures if number not in mentioned]
        if pictured:
            yield f"Pictures take up much of {name_pages(pictured)}, and any text in them is not read{cause}."

    def no_text_error(self, file: PdfFile, timeout: float) -> DaedraError:
        """Why there is no text at all."""
        faults = self._pages_by_fault
        if self.reading_timed_out or self._ocr_timed_out:
            return DeadlineError(f"timed out after {timeout:g} s, before any text of the PDF was read")
        if PageFault.TOO_LARGE in faults:
            pages = name_pages(faults[PageFault.TOO_LARGE])
            return TooLargeError(f"the PDF is too large at {pages}: {PageFault.TOO_LARGE.value}")
        if PageFault.DAMAGED in faults or not self.last_page_read:
            pages = name_pages(faults.get(PageFault.DAMAGED) or self._wanted_pages())
            return file.damage_error(f"{pages} could not be read")
        where = f" on {name_pages(self._wanted_pages())} of {self._page_count}" if self._wanted else ""
        if PageFault.UNMAPPED_FONTS in faults:
            return NoTextError(f"the PDF has{where} {PageFault.UNMAPPED_FONTS.value}")
        if PageFault.SCANNED in faults:
            cause = f"; {self.ocr_problem}" if self.ocr_problem else ""
            return NoTextError(f"the PDF has no text{where}: it is a scan or holds only pictures, and needs OCR{cause}")
        return NoTextError(f"the PDF has no text{where}: it is blank, or needs OCR if a viewer shows any")

    def _wanted_pages(self) -> Iterator[int]:
        return chain.from_iterable(self._wanted or [range(1, self._page_count + 1)])


def start_or_resume(source: Source, file: PdfFile, deadline: Deadline) -> PdfProgress:
    if isinstance(source.checkpoint, PdfProgress):
        progress = source.checkpoint.resumed()
        _locate_bookmarks(source, file, progress, deadline.share(_BOOKMARKS_SHARE))
        return progress
    pages_option = (source.options.pages or "").strip()
    wanted = parse_pages(pages_option, file.page_count) if pages_option else None
    return PdfProgress(file, wanted, read_bookmarks(file, deadline))


def remainder_of(source: Source, file: PdfFile, progress: PdfProgress, notes: tuple[str, ...]) -> Remainder:
    _locate_bookmarks(source, file, progress, source.deadline)
    return Remainder(
        replace(source, checkpoint=progress),
        notes,
        bookmarks=tuple(bookmark for bookmark in progress.bookmarks if bookmark.page),
        next_page=progress.last_page_read + 1,
    )


def _locate_bookmarks(source: Source, file: PdfFile, progress: PdfProgress, deadline: Deadline) -> None:
    if progress.bookmarks and progress.bookmarks[0].page is None and not source.options.pages:
        # If time runs out, the next call tries again.
        with suppress(DeadlineError):
            progress.bookmarks = read_bookmarks_with_pages(file, deadline) or progress.bookmarks
