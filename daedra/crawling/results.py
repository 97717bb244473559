"""What a crawl returns."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from ..models.crawl import FailedPage
from ..models.positions import Positions
from .shortening import shorten_result


@dataclass(frozen=True)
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
