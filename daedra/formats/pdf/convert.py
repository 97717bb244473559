"""Converting the wanted pages of a file, within the deadline and the limits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from ...errors import DeadlineError
from ...models.positions import Positions
from ...models.source import Bookmark, Conversion, Remainder, Source
from ...runtime.deadline import Deadline
from ..ocr import RecognizedText, Tesseract, find_tesseract, how_to_enable
from .blocks import PageBlocks, PdfParagraph
from .content.page import PageFault
from .file.attachments import attachments_of, read_portfolio, unread_note
from .file.bookmarks import read_bookmarks, read_bookmarks_with_pages
from .file.metadata import read_metadata
from .file.page_ranges import parse_pages
from .file.reader import PdfFile, guarded_pypdf
from .file.xfa import UNREAD_XFA_NOTE, XFA_NOTE, form_text, is_dynamic_form
from .layout.headings import mark_headings, unmark_chapter_labels
from .layout.page import page_blocks
from .ocr.scans import Scan, is_mostly_picture, read_scans, scan_of
from .page_reader import PageRun
from .progress import PdfProgress
from .tables.by_continuation import open_table
from .writing import PdfMarkdownWriter

# Pages are read within the first share of the time. The rest is for writing what was read and, within the second
# share, for finding the pages of the bookmarks.
_READING_SHARE = 0.85
_FILE_SHARE = 0.95
# If that was not enough for the bookmarks, the next run starts by giving them this share.
_BOOKMARKS_SHARE = 0.4


@dataclass(frozen=True)
class _PdfCheckpoint:
    progress: PdfProgress
    #: Carried on, so that the later pages are judged by the same size of body text.
    chars_by_size: Counter[float]
    bookmarks: tuple[Bookmark, ...]


def convert(source: Source, *, is_embedded: bool = False) -> Conversion:
    """A portfolio that is itself embedded is not unpacked, which bounds the depth."""

    def read_embedded(body: bytes) -> Conversion:
        options = replace(source.options, enough_chars=None)
        return convert(replace(source, body=body, options=options), is_embedded=True)

    with guarded_pypdf():
        reading_deadline = _share_of(source.deadline, _READING_SHARE)
        file = PdfFile(source.body, _share_of(source.deadline, _FILE_SHARE))
        attachments = file.unless_damaged(lambda: list(attachments_of(file, reading_deadline))) or []
        notes = [unread_note(attachments)] if attachments else []
        elsewhere = None
        if file.unless_damaged(lambda: is_dynamic_form(file)):
            content = file.unless_damaged(lambda: form_text(file, reading_deadline))
            elsewhere = Conversion(content or "", notes=(XFA_NOTE, *notes))
            notes.append(UNREAD_XFA_NOTE)
        elif attachments and "/Collection" in file.catalog and not (is_embedded or source.options.pages):
            elsewhere = read_portfolio(file, attachments, read_embedded)
            notes = list(elsewhere.notes)
        if elsewhere and elsewhere.content:
            metadata = read_metadata(file)
            return replace(elsewhere, title=metadata.title, author=metadata.author, published=metadata.created)
        return _PdfConverter(source, file, reading_deadline).convert(notes)


def _share_of(deadline: Deadline, share: float) -> Deadline:
    shorter = Deadline(deadline.remaining() * share, deadline)
    # Its error should name the timeout that the caller set, and not our share of it.
    shorter.seconds = deadline.seconds
    return shorter


class _PdfConverter:
    def __init__(self, source: Source, file: PdfFile, reading_deadline: Deadline) -> None:
        self._source = source
        self._file = file
        self._reading_deadline = reading_deadline
        self._checkpoint = source.checkpoint if isinstance(source.checkpoint, _PdfCheckpoint) else None
        if self._checkpoint:
            self._progress = self._checkpoint.progress.continued()
            self._chars_by_size = self._checkpoint.chars_by_size.copy()
            self._bookmarks = self._checkpoint.bookmarks
            self._locate_bookmarks(_share_of(reading_deadline, _BOOKMARKS_SHARE))
        else:
            pages_option = (source.options.pages or "").strip()
            self._progress = PdfProgress(file, parse_pages(pages_option, file.page_count) if pages_option else None)
            self._chars_by_size = Counter()
            self._bookmarks = read_bookmarks(file, reading_deadline)
        #: The pages that have text, by their number.
        self._pages: dict[int, PageBlocks] = {}

    def convert(self, file_notes: list[str]) -> Conversion:
        metadata = read_metadata(self._file)
        self._read_with_ocr(self._lay_out_pages(), metadata.language)
        pages = self._pages_to_write()
        if not pages and not self._checkpoint:
            raise self._progress.no_text_error(self._file, timeout=self._source.deadline.seconds)
        paragraphs = [block for page in pages for block in page.blocks if isinstance(block, PdfParagraph)]
        mark_headings(paragraphs, self._bookmarks_of(pages), self._chars_by_size)
        for page in pages:
            unmark_chapter_labels(page.blocks)
        writer = PdfMarkdownWriter(pages)
        title = metadata.title or (_title_from_headings(pages[0], writer) if pages else "")
        content, positions = writer.write(page_markers=self._file.page_count > 1)
        separator = "\n\n" if self._checkpoint and content else ""
        notes = (*self._progress.notes(), *file_notes)
        return Conversion(
            separator + content,
            title,
            metadata.author,
            published=metadata.created,
            language=metadata.language,
            links=tuple(writer.links),
            positions=Positions().followed_by(positions, len(separator)),
            notes=notes,
            partial=self._progress.partial,
            remainder=self._remainder(notes) if self._progress.can_continue else None,
        )

    def _lay_out_pages(self) -> Iterator[Scan]:
        """Keep the pages that have text, and yield those that need OCR, which runs while the next ones are read."""
        run = PageRun(self._file, self._progress, self._chars_by_size, self._reading_deadline)
        for page in run.pages(self._source.options.enough_chars):
            before = self._pages.get(page.number - 1)
            blocks = page_blocks(page, self._source.deadline, open_table(before.blocks) if before else None)
            if self._source.deadline.expired:
                self._progress.layout_timed_out = True
            if page.fault:
                self._progress.pages_by_fault[page.fault].append(page.number)
            elif page.has_picture and not blocks:
                self._progress.pages_by_fault[PageFault.SCANNED].append(page.number)
            elif is_mostly_picture(page):
                self._progress.mostly_pictures.append(page.number)
            if blocks:
                self._pages[page.number] = PageBlocks(page.number, blocks)
            scan = scan_of(page) if page.pictures and not page.fault else None
            if scan:
                yield scan

    def _read_with_ocr(self, scans: Iterator[Scan], language: str | None) -> None:
        first = next(scans, None)
        if first is None:
            return
        program = find_tesseract(self._source.ocr)
        if program is None:
            self._progress.ocr_problem = how_to_enable(self._source.ocr)
            # The pages with text are laid out on the way.
            for _ in scans:
                pass
            return
        tesseract = Tesseract(program, self._source.ocr, self._reading_deadline, language)
        for number, outcome in read_scans(self._file, chain([first], scans), tesseract, self._reading_deadline):
            self._progress.record_ocr(number, outcome, tesseract)
            if isinstance(outcome, RecognizedText) and outcome.paragraphs:
                page = self._pages.get(number, PageBlocks(number, []))
                self._pages[number] = page._replace(recognized=outcome.paragraphs)

    def _pages_to_write(self) -> list[PageBlocks]:
        """Text can only be added at the end, so it stops before the first page that OCR had no time for."""
        gap = min(self._progress.ocr_timed_out, default=None)
        if gap and (self._checkpoint or any(number < gap for number in self._pages)):
            self._progress.stop_before(gap)
        return [self._pages[number] for number in sorted(self._pages) if number <= self._progress.last_page_read]

    def _bookmarks_of(self, pages: list[PageBlocks]) -> list[Bookmark]:
        """Where their pages are known, those for other pages are left out, as they may have the same titles."""
        numbers = {page.number for page in pages}
        return [bookmark for bookmark in self._bookmarks if bookmark.page is None or bookmark.page in numbers]

    def _locate_bookmarks(self, deadline: Deadline) -> None:
        if self._bookmarks and self._bookmarks[0].page is None and not self._source.options.pages:
            # If time runs out, the next run tries again.
            with suppress(DeadlineError):
                self._bookmarks = read_bookmarks_with_pages(self._file, deadline) or self._bookmarks

    def _remainder(self, notes: tuple[str, ...]) -> Remainder:
        self._locate_bookmarks(self._source.deadline)
        bookmarks = self._bookmarks
        checkpoint = _PdfCheckpoint(self._progress, self._chars_by_size, bookmarks)
        return Remainder(
            replace(self._source, checkpoint=checkpoint),
            notes,
            bookmarks=tuple(bookmark for bookmark in bookmarks if bookmark.page),
            next_page=self._progress.last_page_read + 1,
        )


def _title_from_headings(page: PageBlocks, writer: PdfMarkdownWriter) -> str:
    """The largest heading, if this is the file's first page."""
    headings = [block for block in page.blocks if isinstance(block, PdfParagraph) and block.heading_level]
    if page.number != 1 or not headings:
        return ""
    return writer.plain_text(max(headings, key=lambda heading: heading.size))
