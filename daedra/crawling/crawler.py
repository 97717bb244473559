"""The iterator that `iter_crawl` returns, and that `crawl` runs to its end."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator

from ..errors import CancelledError
from ..models.crawl import Candidate
from ..models.page import Page
from ..reading.reader import Reader
from ..runtime.arguments import OnProgress
from ..runtime.deadline import Deadline
from .loop import CrawlLoop
from .options import CrawlOptions
from .outcomes import Recorder
from .results import CrawledPage, CrawlResult
from .state import CrawlPass, CrawlState
from .visitor import Visit, Visitor


class _CacheRecorder(Recorder):
    """While it is on, it leaves each page of the result in the reader's cache."""

    def __init__(self, reader: Reader, options: CrawlOptions) -> None:
        self._reader = reader
        self._options = options
        self.is_on = False

    def record_page(
        self, visit: Visit, page: Page, candidate: Candidate, *, is_accepted: bool, is_wanted: bool
    ) -> None:
        if self.is_on and is_accepted and not visit.no_store:
            self._reader.remember(page, self._options.login, self._options.render)


class Crawler(Iterator[CrawledPage]):
    """Yields each page as it arrives, and keeps none. If the root fails and no page is found, its error is raised."""

    def __init__(
        self, reader: Reader, options: CrawlOptions, deadline: Deadline, on_progress: OnProgress | None = None
    ) -> None:
        self._max_pages = options.max_pages
        self._on_progress = on_progress
        self._recorder = _CacheRecorder(reader, options)
        state = CrawlState(CrawlPass.new(options, time.time()))
        self._loop = CrawlLoop(options, state, Visitor(reader, options, deadline), self._recorder)
        self._report = self._loop.report
        self._pages = self._loop.pages()
        self._pages_yielded = 0

    def __next__(self) -> CrawledPage:
        page = next(self._pages)
        self._pages_yielded += 1
        if self._on_progress:
            self._on_progress(self._pages_yielded, self._max_pages, page.url)
        return page

    @property
    def pages_expected(self) -> int:
        """`max_pages`, or fewer while fewer pages are known."""
        return self._report.pages_expected

    def close(self) -> None:
        """End the crawl now, and cancel its requests."""
        if self._report.pages_needed and not self._loop.finished:
            self._report.stopped = self._report.stopped or CancelledError("cancelled")
        self._pages.close()

    def result(self, pages: Iterable[CrawledPage] = ()) -> CrawlResult:
        """The errors and notes so far, with the `pages` that the caller kept."""
        return self._report.result(pages)

    def collect(self) -> CrawlResult:
        """Read to the end, and leave the pages in the cache."""
        self._recorder.is_on = True
        try:
            return self.result(list(self))
        finally:
            self._pages.close()
