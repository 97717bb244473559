"""What a crawl remembers. The state only stores: the Frontier and the loop make every decision."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from ..models.crawl import Candidate, CandidateStatus, FailedPage, Rank
from .crawl_pass import CrawlPass

# A site may have any number of addresses that robots.txt forbids, so only the first are kept.
_MAX_DISALLOWED = 500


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
    #: The keys of the pages that were read, including the keys of their canonical links.
    read_keys: StringSet = field(default_factory=set[str])
    content_hashes: StringSet = field(default_factory=set[str])
    failed_urls: StringSet = field(default_factory=set[str])
    #: The position of each page in the result, by its address.
    positions: PagePositions = field(default_factory=dict[str, int])
    #: The addresses that robots.txt forbids. This list and the next only grow.
    disallowed_urls: list[str] = field(default_factory=list)
    failures: list[FailedPage] = field(default_factory=list)
    #: A later call can go on from this state.
    is_resumable: bool = False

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
