"""A crawl that keeps its pages and its state in a SiteStore, so that it can resume and later refresh.

After the first pass (see `crawl_pass`), each walks the site again with conditional requests, and follows the
stored links of the pages that have not changed.
"""

from __future__ import annotations

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from ..errors import DaedraError, DeadlineError, NoTextError, RateLimitedError, StoreError
from ..models.crawl import Candidate, CandidateStatus, Rank
from ..models.page import Page
from ..net.messages import Reply
from ..reading.http_errors import is_gone
from ..reading.reader import FETCH_SECONDS, Reader
from ..runtime.deadline import Clock, Deadline
from .crawl_pass import CrawlPass, selection_of
from .loop import AlreadyReadError, CrawlRun
from .options import CrawlOptions
from .ranking import Ranker
from .recorder import PageChange, PageRecorder
from .results import CrawledPage
from .revalidation import RevalidatingVisitor
from .scope import page_key
from .state import Mark
from .store.pages import PageRecord
from .store.site_store import SiteStore
from .store.sqlite_crawl_state import SqliteCrawlState
from .visitor import Visit

# Any link to a page gives it a better place in the queue than this.
_LAST_IN_QUEUE = 10**9
# No match between a query and a link is as good as this.
_FIRST_IN_QUEUE = -(10**6)


class StoredCrawl(CrawlRun):
    """One run. Make it and use it inside `store.writing()`.

    By default it resumes an unfinished pass that has the same options, and otherwise starts a new one. `resume=True`
    also goes on with a finished pass, to retry its failures; `resume=False` always starts anew. The addresses in
    `first` are read before any others. `clock` gives the seconds since the epoch.
    """

    def __init__(
        self,
        reader: Reader,
        options: CrawlOptions,
        deadline: Deadline,
        store: SiteStore,
        *,
        resume: bool | None = None,
        first: Iterable[str] = (),
        page_seconds: float = FETCH_SECONDS,
        clock: Clock = time.time,
    ) -> None:
        self._store = store
        self._clock = clock
        self._first = list(first)
        self._recorder = PageRecorder(store.pages, clock)
        last = CrawlPass.of(store)
        self._root_is_stored = bool(last and last.start_url and store.pages.get(page_key(last.start_url)))
        if last and last.selection == selection_of(options) and (not last.finished if resume is None else resume):
            self.resumed = True
            self.current_pass = replace(last, finished=False)
        else:
            self.resumed = False
            self.current_pass = CrawlPass(selection_of(options), started_at=clock(), query=options.query)
            SqliteCrawlState.clear(store.database)
        self._stored_state = SqliteCrawlState(store.database)
        self._stored_state.queue_retries()
        super().__init__(reader, options, deadline, self._stored_state)
        self._visitor = RevalidatingVisitor(reader, options, self._deadline, page_seconds, store.pages)
        # Visits that were interrupted or that failed in earlier runs must not use up this one's allowance.
        self._max_visits += self._progress.visits

    def changes(self) -> Generator[PageChange]:
        """Run, and yield what happened to each page of the result.

        A page is committed when the caller asks for the next one, together with the caller's own changes to the
        database. So a page that a killed process had not finished with is yielded again by the next run.
        If the site gives no page at all, its error is raised and the store stays as it was.
        """
        with closing(self.pages()) as pages:
            for _ in pages:
                yield from self._yield_and_commit()
        yield from self._yield_and_commit()
        if not self.report.stopped:
            self.current_pass.finished = True
            self.current_pass.finished_runs += 1
        self._commit()

    def _yield_and_commit(self) -> Iterator[PageChange]:
        counts = self.current_pass.changes
        for page_change in self._recorder.take_changes():
            counts[page_change.change.value] = counts.get(page_change.change.value, 0) + 1
            yield page_change
        self._commit()

    def _commit(self) -> None:
        state = self._stored_state
        self.current_pass.pages_queued = state.count() - state.count(CandidateStatus.DONE)
        self.current_pass.links_dropped = state.progress.links_dropped
        self.current_pass.save(self._store)
        state.commit()

    # Starting and resuming

    def _read_root_and_sitemaps(self) -> Iterator[CrawledPage]:
        current = self.current_pass
        current.pages_to_retry = 0
        if current.start_url and current.sitemaps_read:
            # This raises if the site cannot be reached, before every queued page fails for that reason.
            self._visitor.allows(current.start_url)
            self._set_scope(current.start_url, current.max_depth)
            self.report.notes += current.sitemap_notes
        else:
            yield from super()._read_root_and_sitemaps()
            current.root_failed = self._root_failure is not None and not isinstance(self._root_failure, NoTextError)
            self._queue_stored_pages()
            current.sitemaps_read = not self._discovery_timed_out
            current.sitemap_notes = list(self.report.notes)
        self._reorder_queue()

    def _read_root(self) -> Visit | Reply:
        if self._root_is_stored:
            return self._visitor.visit(self._options.root_url, lambda target: None)
        return super()._read_root()

    def _set_scope(self, start_url: str, max_depth: int | None) -> None:
        super()._set_scope(start_url, max_depth)
        self.current_pass.start_url = start_url
        self.current_pass.max_depth = max_depth

    def _queue_stored_pages(self) -> None:
        """A page that was removed is usually no longer linked, so only asking for it shows that it is gone."""
        max_depth = self.current_pass.max_depth
        for record in self._pages_to_check():
            is_selected = self._scope.address(record.url) and self._scope.is_wanted(record.url)
            is_within_depth = max_depth is None or record.depth <= max_depth
            if is_selected and is_within_depth and self._is_unknown(record):
                rank = Rank(
                    low_value=True,
                    outside_start_folder=True,
                    unlisted=True,
                    depth=record.depth,
                    path_depth=_LAST_IN_QUEUE,
                    discovery_order=_LAST_IN_QUEUE + record.id,
                )
                self._state.put(Candidate(record.key, record.url, rank, link_text=record.title))

    def _pages_to_check(self) -> Iterator[PageRecord]:
        return self._store.pages.records()

    def _is_unknown(self, record: PageRecord) -> bool:
        return self._state.get(record.key) is None and record.url not in self._state.marked(Mark.FAILED_URL)

    def _reorder_queue(self) -> None:
        if self.current_pass.query != self._options.query:
            self.current_pass.query = self._options.query
            ranker = Ranker(self._scope, self._options.query)
            for candidate in self._state.queued():
                self._set_relevance(candidate, -ranker.relevance(candidate.key, candidate.link_text))
        for url in self._first:
            known = self._state.get(page_key(url))
            if known:
                self._set_relevance(known, _FIRST_IN_QUEUE)

    def _set_relevance(self, candidate: Candidate, negated_relevance: int) -> None:
        if candidate.rank.negated_relevance != negated_relevance:
            self._state.put(candidate._replace(rank=candidate.rank._replace(negated_relevance=negated_relevance)))

    # Recording visits

    def _handle_visit(self, visit: Visit, candidate: Candidate, position: int) -> Iterator[CrawledPage]:
        outcome = visit.outcome
        if isinstance(outcome, StoreError):
            raise outcome
        if isinstance(outcome, Page) and outcome.partial and (self._deadline.expired or self._deadline.cancelled):
            # The next run has time for the whole page.
            self._frontier.requeue(candidate)
            return
        was_read = self._duplicates.was_read(visit.url)
        accepted = list(super()._handle_visit(visit, candidate, position))
        if isinstance(outcome, Page):
            if not was_read or accepted:
                is_wanted = self._scope.is_wanted(outcome.url)
                self._recorder.record_page(visit, outcome, candidate, is_accepted=bool(accepted), is_wanted=is_wanted)
            if accepted and outcome.partial:
                self.current_pass.partial_pages += 1
            if page_key(outcome.url) != candidate.key:
                self._recorder.record_moved(candidate)
        else:
            self._record_error(visit, outcome, candidate)
        yield from accepted

    def _record_error(self, visit: Visit, error: DaedraError, candidate: Candidate) -> None:
        if isinstance(error, AlreadyReadError):
            self._recorder.record_moved(candidate)
        elif is_gone(error):
            self._recorder.record_gone(visit, candidate)
        elif isinstance(error, NoTextError):
            self._recorder.record_without_text(visit, candidate)
        elif _is_temporary(error) and candidate.url in self._state.marked(Mark.FAILED_URL):
            self._stored_state.retry_later(candidate)
            self.current_pass.pages_to_retry += 1


def _is_temporary(error: DaedraError) -> bool:
    return error.transient or isinstance(error, DeadlineError | RateLimitedError)
