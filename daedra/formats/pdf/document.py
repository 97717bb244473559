"""Converting the wanted pages of a file, within the deadline and the limits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import chain

from ...errors import DeadlineError
from ...models.deadline import Deadline
from ...models.source import Conversion, Source
from ..ocr import RecognizedText, Tesseract, find_tesseract, how_to_enable
from .blocks import PageBlocks, PdfParagraph
from .file import PdfFile, guarded_pypdf
from .fonts import FontCache
from .headings import mark_headings, unmark_chapter_labels
from .layout import page_blocks
from .margins import without_headers_and_footers
from .metadata import read_bookmarks, read_metadata
from .pages import PageFault, PdfPage, read_page
from .progress import PdfProgress
from .ranges import parse_pages
from .scans import Scan, is_mostly_picture, read_scans, scan_of
from .writing import PdfMarkdownWriter

MAX_CHARS = 10_000_000
MAX_LINES = 300_000
# The share of the time for reading pages. The rest is for laying out and writing what was read.
_READING_SHARE = 0.85


def read_document(source: Source) -> Conversion:
    with guarded_pypdf():
        return _PdfConverter(source).convert()


class _PdfConverter:
    def __init__(self, source: Source) -> None:
        self._deadline = source.deadline
        self._reading_deadline = Deadline(source.deadline.remaining() * _READING_SHARE, source.deadline)
        # Its error should name the timeout that the caller set, and not our share of it.
        self._reading_deadline.seconds = source.deadline.seconds
        self._file = PdfFile(source.body, self._reading_deadline)
        pages_option = (source.options.pages or "").strip()
        self._wanted = parse_pages(pages_option, self._file.page_count) if pages_option else None
        self._progress = PdfProgress(self._file, self._wanted)
        self._chars_by_size: Counter[float] = Counter()
        self._ocr = source.ocr
        self._scans: list[Scan] = []

    def convert(self) -> Conversion:
        metadata = read_metadata(self._file)
        bookmarks = read_bookmarks(self._file, self._reading_deadline)
        pages = self._with_scans(list(self._lay_out_pages()), metadata.language)
        if not pages:
            raise self._progress.no_text_error(timeout=self._deadline.seconds)
        paragraphs = [block for page in pages for block in page.blocks if isinstance(block, PdfParagraph)]
        mark_headings(paragraphs, bookmarks, self._chars_by_size)
        for page in pages:
            unmark_chapter_labels(page.blocks)
        writer = PdfMarkdownWriter(pages)
        title = metadata.title or _title_from_headings(pages[0], writer)
        content = writer.write(page_markers=self._file.page_count > 1)
        return Conversion(
            content,
            title,
            metadata.author,
            published=metadata.created,
            language=metadata.language,
            links=tuple(writer.links),
            notes=tuple(self._progress.notes()),
            partial=self._progress.partial,
        )

    def _lay_out_pages(self) -> Iterator[PageBlocks]:
        """The pages that have text."""
        for page in without_headers_and_footers(self._read_pages()):
            blocks = page_blocks(page, self._deadline)
            self._progress.layout_timed_out = self._deadline.expired
            if page.fault:
                self._progress.pages_by_fault[page.fault].append(page.number)
            elif page.has_picture and not blocks:
                self._progress.pages_by_fault[PageFault.SCANNED].append(page.number)
            elif is_mostly_picture(page):
                self._progress.mostly_pictures.append(page.number)
            scan = scan_of(page) if page.pictures and not page.fault else None
            if scan:
                self._scans.append(scan)
            if blocks:
                yield PageBlocks(page.number, blocks)

    def _with_scans(self, pages: list[PageBlocks], language: str | None) -> list[PageBlocks]:
        """The pages with text, and among them those that OCR could read."""
        if not self._scans:
            return pages
        program = find_tesseract(self._ocr)
        if program is None:
            self._progress.ocr_problem = how_to_enable(self._ocr)
            return pages
        tesseract = Tesseract(program, self._ocr, language)
        by_number = {page.number: page for page in pages}
        for number, outcome in read_scans(self._file, self._scans, tesseract, self._reading_deadline):
            self._progress.record_ocr(number, outcome, tesseract)
            if isinstance(outcome, RecognizedText) and outcome.paragraphs:
                page = by_number.get(number, PageBlocks(number, []))
                by_number[number] = page._replace(recognized=outcome.paragraphs)
        return [by_number[number] for number in sorted(by_number)]

    def _read_pages(self) -> Iterator[PdfPage]:
        fonts = FontCache()
        line_count = 0
        try:
            with self._file.translating_errors():
                for number, source in self._file.pages(self._wanted):
                    if self._chars_by_size.total() > MAX_CHARS or line_count > MAX_LINES:
                        self._progress.limit_reached = f"{MAX_CHARS:,} characters or {MAX_LINES:,} lines"
                        return
                    page = read_page(self._file, number, source, fonts, self._reading_deadline)
                    self._progress.last_page_read = number
                    for row in chain(page.rows, *page.rotated_rows):
                        line_count += len(row)
                        for line in row:
                            self._chars_by_size[round(line.size, 1)] += len(line.text)
                    yield page
                    if page.fault is PageFault.TIMED_OUT:
                        self._progress.reading_timed_out = True
                        return
        except DeadlineError:
            self._progress.reading_timed_out = True


def _title_from_headings(page: PageBlocks, writer: PdfMarkdownWriter) -> str:
    """The largest heading, if this is the file's first page."""
    headings = [block for block in page.blocks if isinstance(block, PdfParagraph) and block.heading_level]
    if page.number != 1 or not headings:
        return ""
    return writer.plain_text(max(headings, key=lambda heading: heading.size))
