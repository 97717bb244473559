"""The iterator that `iter_crawl` returns, and that `crawl` runs to its end."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..errors import CancelledError
from ..reading.reader import Reader
from ..runtime.arguments import OnProgress
from ..runtime.deadline import Deadline
from .loop import CrawlRun
from .options import CrawlOptions
from .results import CrawledPage, CrawlResult
from .store.memory_crawl_state import MemoryCrawlState


class Crawler(Iterator[CrawledPage]):
    """Yields each page as it arrives, and keeps none. If the root fails and no page is found, its error is raised."""

    def __init__(
        self,
        reader: Reader,
        options: CrawlOptions,
        deadline: Deadline,
        on_progress: OnProgress | None = None,
    ) -> None:
        self._reader = reader
        self._max_pages = options.max_pages
        self._login = options.login
        self._render = options.render
        self._on_progress = on_progress
        self._run = CrawlRun(reader, options, deadline, MemoryCrawlState())
        self._pages = self._run.pages()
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
        return self._run.report.pages_expected

    def close(self) -> None:
        """End the crawl now, and cancel its requests."""
        report = self._run.report
        if report.pages_needed and not self._run.finished:
            report.stopped = report.stopped or CancelledError("cancelled")
        self._pages.close()

    def result(self, pages: Iterable[CrawledPage] = ()) -> CrawlResult:
        """The errors and notes so far, with the `pages` that the caller kept."""
        return self._run.report.result(pages)

    def collect(self) -> CrawlResult:
        """Run to the end, and leave the pages in the cache."""
        self._run.on_page = lambda page: self._reader.remember(page, self._login, self._render)
        try:
            return self.result(list(self))
        finally:
            self._pages.close()
