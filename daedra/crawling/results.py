"""What a crawl returns, and the report from which that is made."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import DaedraError
from ..markdown.outline import Layout
from ..models.crawl import FailedPage
from ..models.page import Page
from ..models.positions import Positions
from .options import CrawlOptions
from .robots import RobotsDisallowedError
from .shortening import shorten_result
from .state import CrawlState

_STOP_REASONS = {
    "timeout": "The time ran out",
    "cancelled": "The crawl was cancelled",
    "rate_limited": "The site asked for a long pause",
}


@dataclass(frozen=True, slots=True)
class CrawledPage:
    """With `urls_only` there is no `markdown` or `links`, and the title may be a link's text, or empty."""

    url: str
    title: str
    markdown: str = ""
    links: tuple[str, ...] = ()
    #: The same as Page.notes: for example, that the encoding was guessed or that the text was cut at a limit.
    notes: tuple[str, ...] = ()
    #: For internal use: as `Page.positions`, for `markdown`.
    positions: Positions = field(default_factory=Positions, repr=False, compare=False)
    #: For internal use: as `Page.format`.
    format: str = field(default="html", repr=False, compare=False)

    def as_page(self) -> Page:
        """For `chunks`, which needs neither the word count nor the time."""
        return Page(self.url, self.title, self.markdown, 0, self.links, "", self.format, positions=self.positions)

    def to_dict(self) -> dict[str, Any]:
        notes = {"notes": list(self.notes)} if self.notes else {}
        return {"url": self.url, "title": self.title, "markdown": self.markdown, "links": list(self.links), **notes}


@dataclass(frozen=True)
class CrawlResult:
    root_url: str
    sitemap_found: bool
    #: The `max_pages` of the call.
    requested: int
    pages: tuple[CrawledPage, ...]
    errors: tuple[FailedPage, ...] = ()
    #: The addresses that were not read because robots.txt forbids them.
    blocked_by_robots: tuple[str, ...] = ()
    #: Why the crawl ended early, if it did: `timeout`, `cancelled` or `rate_limited`.
    stopped: str | None = None
    notes: tuple[str, ...] = ()
    query: str | None = None

    def to_dict(self, max_chars: int | None = None) -> dict[str, Any]:
        """With `max_chars`, pages are shortened until the compact JSON is about that long, and a note says so."""
        document = {
            "root_url": self.root_url,
            "sitemap_found": self.sitemap_found,
            "summary": {"requested": self.requested, "fetched": len(self.pages), "failed": len(self.errors)},
            **({"stopped": self.stopped} if self.stopped else {}),
            "notes": list(self.notes),
            "pages": [page.to_dict() for page in self.pages],
            "errors": [asdict(error) for error in self.errors],
            "blocked_by_robots": list(self.blocked_by_robots),
        }
        positions = {page.url: page.positions for page in self.pages}
        return document if max_chars is None else shorten_result(document, positions, max_chars, self.query)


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
        return max(self._options.max_pages - self.pages_found - self._state.pages_held, 0)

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


def crawled_page(page: Page, options: CrawlOptions) -> CrawledPage:
    if options.urls_only:
        return CrawledPage(page.url, page.title)
    if options.links:
        return CrawledPage(page.url, page.title, page.content, page.links, page.notes, page.positions, page.format)
    unlinked = Layout(page.content, page.positions).without_links()
    return CrawledPage(page.url, page.title, unlinked.text, page.links, page.notes, unlinked.positions, page.format)
