"""The outcome of a crawl: its pages, its failures, and why it ended."""

from __future__ import annotations

from collections.abc import Iterable

from ..errors import DaedraError
from ..models.crawl import FailedPage
from .options import CrawlOptions
from .results import CrawledPage, CrawlResult
from .robots import RobotsDisallowedError
from .state import CrawlState

_STOP_REASONS = {
    "timeout": "The time ran out",
    "cancelled": "The crawl was cancelled",
    "rate_limited": "The site asked for a long pause",
}


class CrawlReport:
    """Pages and failures are kept in the state. `stopped` and `notes` describe this call alone."""

    def __init__(self, state: CrawlState, options: CrawlOptions) -> None:
        self._state = state
        self._options = options
        #: The error that ended the crawl early, if one did.
        self.stopped: DaedraError | None = None
        self.notes: list[str] = []

    @property
    def pages_found(self) -> int:
        return len(self._state.positions)

    @property
    def pages_needed(self) -> int:
        # A crawl that resumes may already have more pages than it is now asked for.
        return max(self._options.max_pages - self.pages_found, 0)

    @property
    def pages_expected(self) -> int:
        """The pages found and those that are known and still to be read, up to `max_pages`."""
        return self.pages_found + min(self._state.pages_unread, self.pages_needed)

    def next_position(self) -> int:
        """Positions are given out when a visit starts, so the result's order does not depend on the site's speed."""
        self._state.progress.last_position += 1
        return self._state.progress.last_position

    def add_failure(self, url: str, error: DaedraError) -> None:
        if isinstance(error, RobotsDisallowedError):
            self._state.add_disallowed_url(error.url)
        else:
            self._state.failures.append(FailedPage(url, str(error), error.kind))

    def result(self, pages: Iterable[CrawledPage]) -> CrawlResult:
        notes = list(self.notes)
        if self.stopped:
            notes.insert(0, f"{_STOP_REASONS[self.stopped.kind]}, so these are only the pages found until then.")
        positions = self._state.positions
        return CrawlResult(
            root_url=self._options.root_url,
            sitemap_found=self._state.progress.sitemap_found,
            requested=self._options.max_pages,
            pages=tuple(sorted(pages, key=lambda page: positions.get(page.url, 0))),
            errors=tuple(self._state.failures),
            blocked_by_robots=tuple(self._state.disallowed_urls),
            stopped=self.stopped.kind if self.stopped else None,
            notes=tuple(notes),
            query=self._options.query,
        )
