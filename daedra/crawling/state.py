"""What a crawl remembers, behind one interface. The state only stores; every decision is made in `crawling/`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Protocol

from ..models.crawl import Candidate, CandidateStatus, FailedPage


class Mark(Enum):
    """The sets of strings that a crawl keeps."""

    #: The keys of the pages that were read, including the keys of their canonical links.
    READ_KEY = "read_key"
    CONTENT_HASH = "content_hash"
    FAILED_URL = "failed_url"
    #: The addresses that robots.txt forbids.
    DISALLOWED_URL = "disallowed_url"


@dataclass
class CrawlProgress:
    """The counters and flags of a crawl, which changes them in place."""

    links_ranked: int = 0
    visits: int = 0
    #: The last position in the result that was given to a page.
    last_position: int = 0
    #: How many of the pages that a sitemap or llms.txt lists have failed.
    listed_failures: int = 0
    #: A sitemap or llms.txt lists a page that matches `include`.
    wanted_page_listed: bool = False
    calendar_cut_short: bool = False
    #: The crawl knew of as many addresses as it may, and passed over further ones.
    links_dropped: bool = False
    sitemap_found: bool = False


class CrawlState(Protocol):
    """Only the crawl's own thread changes the state. Its workers call `marked`, and may do so at any time.

    The collections that are returned may be views of a database: a crawl asks them for a length or a member as it goes,
    and iterates over them only for its result.
    """

    progress: CrawlProgress

    def get(self, key: str) -> Candidate | None: ...

    def put(self, candidate: Candidate) -> None:
        """Store the candidate, in place of any with the same key."""

    def delete(self, key: str) -> None:
        """Forget the candidate, if there is one."""

    def best_queued(self) -> Candidate | None:
        """The queued candidate with the lowest rank. It stays queued."""

    def queued(self) -> Iterable[Candidate]:
        """The queued candidates, in any order. The caller may `put` each one back while it iterates."""

    def count(self, status: CandidateStatus | None = None) -> int:
        """How many candidates have the status, or how many there are. It is asked for every link, so must be quick."""

    def mark(self, kind: Mark, value: str) -> None: ...

    def marked(self, kind: Mark) -> Collection[str]:
        """The distinct values, in the order in which they were first marked."""

    def add_page(self, url: str, position: int) -> None:
        """Record a page of the result."""

    def pages(self) -> Mapping[str, int]:
        """The position of each page in the result, by its address."""

    def add_failure(self, failure: FailedPage) -> None: ...

    def failures(self) -> Iterable[FailedPage]:
        """In the order in which they were added."""
