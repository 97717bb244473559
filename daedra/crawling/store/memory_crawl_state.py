"""A crawl's state in memory, for a crawl that need not outlive its process."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from ...models.crawl import Candidate, CandidateStatus, FailedPage, Rank
from ..state import CrawlProgress, CrawlState, Mark


class MemoryCrawlState(CrawlState):
    def __init__(self) -> None:
        self.progress = CrawlProgress()
        self._candidates: dict[str, Candidate] = {}
        self._counts: Counter[CandidateStatus] = Counter()
        # A heap cannot remove an entry cheaply, so outdated ones stay until they reach the top.
        self._heap: list[tuple[Rank, str]] = []
        # Dictionaries serve as sets that keep their order.
        self._marks: dict[Mark, dict[str, None]] = {kind: {} for kind in Mark}
        self._positions: dict[str, int] = {}
        self._failures: list[FailedPage] = []

    def get(self, key: str) -> Candidate | None:
        return self._candidates.get(key)

    def put(self, candidate: Candidate) -> None:
        old = self._candidates.get(candidate.key)
        if old:
            self._counts[old.status] -= 1
        self._candidates[candidate.key] = candidate
        self._counts[candidate.status] += 1
        is_in_heap = old is not None and old.status is CandidateStatus.QUEUED and old.rank == candidate.rank
        if candidate.status is CandidateStatus.QUEUED and not is_in_heap:
            heapq.heappush(self._heap, (candidate.rank, candidate.key))

    def delete(self, key: str) -> None:
        old = self._candidates.pop(key, None)
        if old:
            self._counts[old.status] -= 1

    def best_queued(self) -> Candidate | None:
        while self._heap:
            rank, key = self._heap[0]
            candidate = self._candidates.get(key)
            if candidate and candidate.status is CandidateStatus.QUEUED and candidate.rank == rank:
                return candidate
            heapq.heappop(self._heap)
        return None

    def queued(self) -> Iterable[Candidate]:
        return [candidate for candidate in self._candidates.values() if candidate.status is CandidateStatus.QUEUED]

    def count(self, status: CandidateStatus | None = None) -> int:
        return len(self._candidates) if status is None else self._counts[status]

    def mark(self, kind: Mark, value: str) -> None:
        self._marks[kind][value] = None

    def marked(self, kind: Mark) -> Collection[str]:
        return self._marks[kind].keys()

    def add_page(self, url: str, position: int) -> None:
        self._positions[url] = position

    def pages(self) -> Mapping[str, int]:
        return self._positions

    def add_failure(self, failure: FailedPage) -> None:
        self._failures.append(failure)

    def failures(self) -> Iterable[FailedPage]:
        return self._failures
