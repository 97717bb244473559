"""What a crawl remembers. The state only stores: the Frontier and the loop make every decision."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..models.crawl import Candidate, CandidateStatus, FailedPage, Rank
from .options import CrawlOptions

# A site may have any number of addresses that robots.txt forbids, so only the first are kept.
_MAX_DISALLOWED = 500


@dataclass
class CrawlPass:
    """One walk through a site from its root. With a store, it may be spread over any number of calls.

    A store keeps the latest one as JSON, so the names of these fields are part of its format.
    """

    #: The options that decide which pages belong to it. A call with others starts a new pass.
    selection: dict[str, Any]
    started_at: float
    #: Where the root led, and how deep links are followed from there. Until the root has been read, where it led
    #: in the last pass, or None.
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
    #: The parameters that the site was found to fill anew for each visitor. A new pass takes them over.
    session_parameters: list[str] = field(default_factory=list)
    #: How many pages had each ChangeStatus.
    changes: dict[str, int] = field(default_factory=dict)

    @property
    def has_every_page(self) -> bool:
        """Whether reading on could give no further page."""
        has_pages_left = self.pages_queued or self.pages_to_retry or self.links_dropped
        return self.finished and self.sitemaps_read and not has_pages_left

    @staticmethod
    def new(options: CrawlOptions, now: float) -> CrawlPass:
        return CrawlPass(selection_of(options), started_at=now, query=options.query)


def selection_of(options: CrawlOptions) -> dict[str, Any]:
    return {
        "root_url": options.root_url,
        "depth": options.depth,
        "include": list(options.include),
        "exclude": list(options.exclude),
        "ignore_robots": options.ignore_robots,
    }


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
    #: How many views such as a wiki's editor were left out.
    tool_pages: int = 0
    #: The crawl knew of as many addresses as it may, and passed over further ones.
    links_dropped: bool = False
    sitemap_found: bool = False


class Candidates(Protocol):
    """The pages that a crawl knows of, by their keys."""

    #: How many have each status. It is read for every link, so it is kept up to date and never computed.
    counts: Counter[CandidateStatus]

    def get(self, key: str) -> Candidate | None: ...

    def put(self, candidate: Candidate) -> None: ...

    def delete(self, key: str) -> None: ...

    def best_queued(self) -> Candidate | None:
        """The queued candidate with the lowest rank. It stays queued."""

    def queued(self) -> Iterable[Candidate]:
        """In any order. The caller may `put` each one back while it iterates."""


class StringSet(Protocol):
    def add(self, value: str, /) -> None: ...

    def __contains__(self, value: object, /) -> bool: ...


class PagePositions(Protocol):
    def get(self, url: str, default: int, /) -> int: ...

    def __setitem__(self, url: str, position: int, /) -> None: ...

    def __iter__(self) -> Iterator[str]: ...

    def __len__(self) -> int: ...


class MemoryCandidates(Candidates):
    def __init__(self) -> None:
        self.counts = Counter()
        self._by_key: dict[str, Candidate] = {}
        # A heap cannot remove an entry cheaply, so outdated ones stay until they reach the top.
        self._heap: list[tuple[Rank, str]] = []

    def get(self, key: str) -> Candidate | None:
        return self._by_key.get(key)

    def put(self, candidate: Candidate) -> None:
        old = self._by_key.get(candidate.key)
        if old:
            self.counts[old.status] -= 1
        self._by_key[candidate.key] = candidate
        self.counts[candidate.status] += 1
        is_in_heap = old is not None and old.status is CandidateStatus.QUEUED and old.rank == candidate.rank
        if candidate.status is CandidateStatus.QUEUED and not is_in_heap:
            heapq.heappush(self._heap, (candidate.rank, candidate.key))

    def delete(self, key: str) -> None:
        if old := self._by_key.pop(key, None):
            self.counts[old.status] -= 1

    def best_queued(self) -> Candidate | None:
        while self._heap:
            rank, key = self._heap[0]
            candidate = self._by_key.get(key)
            if candidate and candidate.status is CandidateStatus.QUEUED and candidate.rank == rank:
                return candidate
            heapq.heappop(self._heap)
        return None

    def queued(self) -> Iterable[Candidate]:
        return [candidate for candidate in self._by_key.values() if candidate.status is CandidateStatus.QUEUED]


@dataclass
class CrawlState:
    """In memory by default, which is quicker and needs no sqlite3. SqliteCrawlState is for a crawl that resumes.

    Only the crawl's own thread changes the state. Its workers look into `read_keys`, and may do so at any time.
    """

    crawl_pass: CrawlPass
    progress: CrawlProgress = field(default_factory=CrawlProgress)
    candidates: Candidates = field(default_factory=MemoryCandidates)
    #: The keys of the pages that were read.
    read_keys: StringSet = field(default_factory=set[str])
    content_hashes: StringSet = field(default_factory=set[str])
    #: What the pages so far have shown about the site's copies, calendars, session ids and tools, each as a phrase.
    observations: StringSet = field(default_factory=set[str])
    failed_urls: StringSet = field(default_factory=set[str])
    #: The position of each page in the result, by its address.
    positions: PagePositions = field(default_factory=dict[str, int])
    #: The addresses that robots.txt forbids. This list and the next only grow.
    disallowed_urls: list[str] = field(default_factory=list)
    failures: list[FailedPage] = field(default_factory=list)
    #: A later call can go on from this state.
    is_resumable: bool = False
    #: The pages whose new copy waits for its review in this call, or has failed it. They count towards `max_pages`.
    pages_held: int = 0

    @property
    def pages_unread(self) -> int:
        counts = self.candidates.counts
        return counts[CandidateStatus.QUEUED] + counts[CandidateStatus.STARTED]

    def add_disallowed_url(self, url: str) -> None:
        if len(self.disallowed_urls) < _MAX_DISALLOWED and url not in self.disallowed_urls:
            self.disallowed_urls.append(url)

    def retry_later(self, candidate: Candidate) -> None:
        """Its failure may be temporary, so a crawl that resumes should queue it again."""
        self.crawl_pass.pages_to_retry += 1
