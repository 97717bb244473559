"""Reading the pages that are still wanted, one after the other, until there is a reason to stop."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from ...errors import DeadlineError, ExtractionError, TooLargeError
from ...runtime.deadline import Deadline
from .content.page import PageFault, PdfPage, read_page
from .file.objects import Dictionary
from .file.page_ranges import ranges_of
from .file.reader import PdfFile
from .layout.margins import NEIGHBOURS, without_headers_and_footers
from .progress import PdfProgress
from .tables import find_by_tags, set_turned_headings_upright
from .text.fonts import FontCache

MAX_CHARS = 10_000_000
MAX_LINES = 300_000
# This share of the time may go to the neighbours of the wanted pages.
_NEIGHBOURS_SHARE = 0.1
# After this share of the time, the pace shows whether all pages can be read in time.
_TRIAL_SHARE = 0.1
# A page that is unfinished after this share of the time would stall the next call too, so its start is kept.
_SLOW_PAGE_SHARE = 0.5


class PageReader:
    def __init__(self, file: PdfFile, progress: PdfProgress, deadline: Deadline) -> None:
        self._file = file
        self._progress = progress
        self._deadline = deadline
        self._fonts = FontCache()
        self._wanted = set(progress.unread_pages())
        self._seconds = deadline.remaining()
        self._seconds_for_neighbours = _NEIGHBOURS_SHARE * self._seconds
        self._page_count = self._line_count = self._char_count = 0

    def pages(self, enough_chars: int | None) -> Iterator[PdfPage]:
        """Without running headers. To tell those, the pages around the wanted ones are read too."""
        return without_headers_and_footers(self._with_neighbours(enough_chars), self._wanted, self._progress.headers)

    def _with_neighbours(self, enough_chars: int | None) -> Iterator[PdfPage]:
        progress = self._progress
        try:
            with self._file.translating_errors():
                for number, source in self._file.pages(ranges_of(sorted(self._wanted), margin=NEIGHBOURS)):
                    if number not in self._wanted:
                        yield from self._neighbour(number, source)
                        continue
                    if progress.chars_by_size.total() > MAX_CHARS or self._line_count > MAX_LINES:
                        progress.limit_reached = f"{MAX_CHARS:,} characters or {MAX_LINES:,} lines"
                        return
                    seconds_left = self._deadline.remaining()
                    if enough_chars is not None and self._char_count > enough_chars and self._is_behind(seconds_left):
                        progress.stopped_early = True
                        return
                    self._deadline.check()
                    page = self._read(number, source, self._deadline)
                    interrupted = page.fault is PageFault.TIMED_OUT
                    if not interrupted or seconds_left > _SLOW_PAGE_SHARE * self._seconds:
                        self._count(page)
                        yield page
                    if interrupted:
                        progress.reading_timed_out = True
                        return
        except DeadlineError:
            progress.reading_timed_out = self._page_count < len(self._wanted)

    def _neighbour(self, number: int, source: Dictionary) -> Iterator[PdfPage]:
        if self._seconds_for_neighbours > 0:
            deadline = Deadline(self._seconds_for_neighbours, self._deadline)
            page = self._read(number, source, deadline)
            self._seconds_for_neighbours = deadline.remaining()
            if not page.fault:
                yield page

    def _read(self, number: int, source: Dictionary, deadline: Deadline) -> PdfPage:
        page = read_page(self._file, number, source, self._fonts, deadline)
        set_turned_headings_upright(page)
        # Tables are also found without their tags, so a fault in those is no fault of the page.
        with suppress(DeadlineError, ExtractionError, TooLargeError), self._file.translating_errors():
            page.tagged_tables = find_by_tags(self._file.catalog, source, page.rows, deadline)
        return page

    def _is_behind(self, seconds_left: float) -> bool:
        """Whether, at the pace so far, the deadline will come before the last page."""
        spent = self._seconds - seconds_left
        return spent > _TRIAL_SHARE * self._seconds and spent * len(self._wanted) > self._seconds * self._page_count

    def _count(self, page: PdfPage) -> None:
        self._progress.last_page_read = page.number
        self._page_count += 1
        for row in chain(page.rows, *page.rotated_rows.values()):
            self._line_count += len(row)
            for line in row:
                self._char_count += len(line.text)
                self._progress.chars_by_size[round(line.size, 1)] += len(line.text)
