"""A pass is one walk through a site from its root. With a store, it may be spread over any number of calls."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from .options import CrawlOptions

if TYPE_CHECKING:
    from .store.site_store import SiteStore

_PASS_FACT = "pass"


@dataclass
class CrawlPass:
    """A store keeps the latest one as JSON, so the names of these fields are part of its format."""

    #: The options that decide which pages belong to it. A call with others starts a new pass.
    selection: dict[str, Any]
    started_at: float
    #: Where the root led, and how deep links are followed from there. None until the root has been read.
    start_url: str | None = None
    max_depth: int | None = None
    #: The root gave an error, although other pages could be read.
    root_failed: bool = False
    sitemaps_read: bool = False
    sitemap_notes: list[str] = field(default_factory=list)
    #: The query that the queue is ordered for.
    query: str | None = None
    #: It reached the end of the site, or `max_pages`.
    finished: bool = False
    #: How many calls have reached that end. Those after the first only retry what failed.
    finished_runs: int = 0
    #: The pages that are known and not yet read, and those whose failure may be temporary.
    pages_queued: int = 0
    pages_to_retry: int = 0
    #: How many documents were too long to be converted whole in the time that one page has.
    partial_pages: int = 0
    #: The site has more addresses than a crawl remembers.
    links_dropped: bool = False
    #: How many pages had each Change, by its value.
    changes: dict[str, int] = field(default_factory=dict)

    @property
    def has_every_page(self) -> bool:
        """Whether reading on could give no further page."""
        has_pages_left = self.pages_queued or self.pages_to_retry or self.links_dropped
        return self.finished and self.sitemaps_read and not has_pages_left

    @staticmethod
    def new(options: CrawlOptions, now: float) -> CrawlPass:
        return CrawlPass(selection_of(options), started_at=now, query=options.query)

    @staticmethod
    def of(store: SiteStore) -> CrawlPass | None:
        fact = store.fact(_PASS_FACT)
        return CrawlPass(**fact) if fact else None

    def save(self, store: SiteStore) -> None:
        store.set_fact(_PASS_FACT, asdict(self))


def selection_of(options: CrawlOptions) -> dict[str, Any]:
    return {
        "root_url": options.root_url,
        "depth": options.depth,
        "include": list(options.include),
        "exclude": list(options.exclude),
        "ignore_robots": options.ignore_robots,
    }
