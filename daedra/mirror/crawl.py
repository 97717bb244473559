"""What a mirror's crawl does beyond any stored one, so that the folder stays steady from run to run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ..crawling.options import CrawlOptions
from ..crawling.results import CrawledPage
from ..crawling.scope import page_key
from ..crawling.store.pages import PageRecord, PageStatus
from ..crawling.store.site_store import SiteStore
from ..crawling.stored_crawl import StoredCrawl
from ..crawling.visitor import Visit
from ..models.crawl import Candidate, CandidateStatus
from ..models.page import Page
from ..reading.reader import Reader
from ..runtime.deadline import Deadline
from .file_table import FileTable

# Waiting visits are held in memory, and a site that has moved to other addresses would make all of them wait.
_MAX_WAITING_VISITS = 100


class _WaitingVisit(NamedTuple):
    visit: Visit
    candidate: Candidate
    position: int


class MirrorCrawl(StoredCrawl):
    def __init__(
        self, reader: Reader, options: CrawlOptions, deadline: Deadline, store: SiteStore, files: FileTable
    ) -> None:
        super().__init__(reader, options, deadline, store)
        self._files = files
        #: By the key of the page that they wait for.
        self._waiting: defaultdict[str, list[_WaitingVisit]] = defaultdict(list)

    def _pages_to_check(self) -> Iterator[PageRecord]:
        """Every page that has a file: one that was gone may be back, and one that had moved may now be gone."""
        for file in self._files.pages():
            record = self._store.pages.get(page_key(file.url))
            if record and record.status is not PageStatus.KEPT:
                yield record
        yield from super()._pages_to_check()

    def _read_queue(self) -> Iterator[CrawledPage]:
        yield from super()._read_queue()
        for key in list(self._waiting):
            yield from self._handle_visits_waiting_for(key)

    def _handle_visit(self, visit: Visit, candidate: Candidate, position: int) -> Iterator[CrawledPage]:
        """Of pages with the same text the first is kept, so a copy waits until the page that has the file is read."""
        if not self.report.pages_needed:
            # A visit that had waited took the last place.
            self._frontier.requeue(candidate)
            return
        original = self._unread_original(visit)
        if original and sum(map(len, self._waiting.values())) < _MAX_WAITING_VISITS:
            self._follow_links(visit, candidate)
            self._waiting[original].append(_WaitingVisit(visit, candidate, position))
            return
        yield from super()._handle_visit(visit, candidate, position)
        yield from self._handle_visits_waiting_for(candidate.key)

    def _unread_original(self, visit: Visit) -> str | None:
        """The key of another kept page that had this text, if this pass is still to read it."""
        if not isinstance(visit.outcome, Page):
            return None
        keys = self._store.pages.kept_keys(visit.outcome.content)
        if not keys or page_key(visit.url) in keys:
            return None
        original = self._state.get(keys[0])
        return original.key if original and original.status is not CandidateStatus.DONE else None

    def _handle_visits_waiting_for(self, key: str) -> Iterator[CrawledPage]:
        for waiting in self._waiting.pop(key, ()):
            if self.report.pages_needed:
                yield from super()._handle_visit(waiting.visit, waiting.candidate, waiting.position)
