"""Reading the wanted pages of a file, and saying what could not be read."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from ...errors import DaedraError, DeadlineError, NoTextError, TooLargeError
from ...models.deadline import Deadline
from ...models.source import Conversion, Source
from .blocks import Paragraph, page_blocks
from .file import PdfFile, guarded_pypdf
from .fonts import Fonts
from .headings import body_size, mark_headings, unmark_labels
from .margins import without_margins
from .ranges import name_pages, parse_pages
from .sheets import Fault, Sheet, read_sheet
from .writing import Pages, Writer

MAX_CHARS = 10_000_000
MAX_LINES = 300_000
# The rest of the time is for writing out what was read.
_READING_SHARE = 0.85


def read_document(source: Source) -> Conversion:
    with guarded_pypdf():
        return _Reading(source).conversion()


class _Reading:
    def __init__(self, source: Source) -> None:
        self._final_deadline = source.deadline
        self._deadline = Deadline(source.deadline.remaining() * _READING_SHARE, source.deadline)
        # Messages name the limit that the caller set.
        self._deadline.seconds = source.deadline.seconds
        self._file = PdfFile(source.body, self._deadline)
        typed = (source.options.pages or "").strip()
        self._wanted = parse_pages(typed, self._file.page_count) if typed else None
        self._faults: defaultdict[Fault, list[int]] = defaultdict(list)
        self._sizes: Counter[float] = Counter()
        self._last_read = 0
        self._timed_out = self._hurried = self._overflowed = False

    def conversion(self) -> Conversion:
        file = self._file
        title, author, created, language = file.title(), file.author(), file.created(), file.language()
        outline = file.outline()
        pages = self._pages()
        if not pages:
            raise self._failure()
        paragraphs = [block for _, blocks in pages for block in blocks if isinstance(block, Paragraph)]
        mark_headings(paragraphs, outline, body_size(paragraphs, self._sizes))
        for _, blocks in pages:
            unmark_labels(blocks)
        writer = Writer(pages)
        opening = [block for block in pages[0][1] if isinstance(block, Paragraph) and block.heading_level]
        if not title and opening and pages[0][0] == 1:
            title = writer.plain(max(opening, key=lambda heading: heading.size))
        content = writer.write(page_markers=file.page_count > 1)
        return Conversion(
            content,
            title,
            author,
            published=created,
            language=language,
            links=tuple(writer.links),
            notes=tuple(self._notes()),
            partial=self._timed_out or self._hurried,
        )

    def _pages(self) -> Pages:
        pages: Pages = []
        for sheet in without_margins(self._sheets()):
            blocks = page_blocks(sheet, self._final_deadline)
            self._hurried = self._final_deadline.expired
            if blocks:
                pages.append((sheet.number, blocks))
            if fault := sheet.fault or (Fault.SCANNED if sheet.has_picture and not blocks else None):
                self._faults[fault].append(sheet.number)
        return pages

    def _sheets(self) -> Iterator[Sheet]:
        fonts = Fonts()
        line_count = 0
        try:
            with self._file.explaining_failure():
                for number, page in self._file.pages(self._wanted):
                    if self._sizes.total() > MAX_CHARS or line_count > MAX_LINES:
                        self._overflowed = True
                        return
                    sheet = read_sheet(self._file, number, page, fonts, self._deadline)
                    self._last_read = number
                    for line in chain.from_iterable(chain(sheet.rows, *sheet.turned_rows)):
                        self._sizes[round(line.size, 1)] += len(line.text)
                        line_count += 1
                    yield sheet
                    if sheet.fault is Fault.TIMED_OUT:
                        self._timed_out = True
                        return
        except DeadlineError:
            self._timed_out = True

    def _wanted_pages(self) -> Iterator[int]:
        return chain.from_iterable(self._wanted or [range(1, self._file.page_count + 1)])

    def _notes(self) -> Iterator[str]:
        if self._wanted:
            yield f"The PDF has {self._file.page_count} pages; this is {name_pages(self._wanted_pages())}."
        yield from self._losses()

    def _losses(self) -> Iterator[str]:
        if self._hurried and not self._timed_out:
            yield "Time ran out, so the last text is not laid out."
        if self._file.truncated and Fault.DAMAGED in self._faults:
            yield "The PDF is truncated: its end is missing."
        for fault, numbers in self._faults.items():
            how = "" if fault in (Fault.SCANNED, Fault.UNMAPPED) else " in full"
            yield f"Could not read {name_pages(numbers)}{how}: {fault.value}."
        if unread := [number for number in self._wanted_pages() if number > self._last_read]:
            if self._timed_out or self._overflowed:
                limit = f"The limit of {MAX_CHARS:,} characters or {MAX_LINES:,} lines was reached"
                cause = "Time ran out" if self._timed_out else limit
                yield f"{cause} before {name_pages(unread)}; use pages to read on."
            else:
                yield f"Could not find {name_pages(unread)}: the PDF is damaged."

    def _failure(self) -> DaedraError:
        """Why there is no text at all."""
        faults = self._faults
        if self._timed_out:
            return DeadlineError(f"timed out after {self._deadline.seconds:g} s, before any text of the PDF was read")
        if Fault.TOO_LARGE in faults:
            return TooLargeError(
                f"the PDF is too large at {name_pages(faults[Fault.TOO_LARGE])}: {Fault.TOO_LARGE.value}"
            )
        if Fault.DAMAGED in faults or not self._last_read:
            return self._file.damage(f"{name_pages(faults[Fault.DAMAGED] or self._wanted_pages())} could not be read")
        where = f" on {name_pages(self._wanted_pages())} of {self._file.page_count}" if self._wanted else ""
        if Fault.UNMAPPED in faults:
            return NoTextError(f"the PDF has{where} {Fault.UNMAPPED.value}")
        if Fault.SCANNED in faults:
            return NoTextError(f"the PDF has no text{where}: it is a scan or holds only pictures, and needs OCR")
        return NoTextError(f"the PDF has no text{where}: it is blank, or needs OCR if a viewer shows any")
