"""A crawl that keeps its pages and its state in a SiteStore, so that it can resume and later refresh.

After the first pass (see `CrawlPass`), each walks the site again with conditional requests, and follows the
stored links of the pages that have not changed.
"""

from __future__ import annotations

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from ..reading.reader import FETCH_SECONDS, Reader
from ..runtime.deadline import Clock, Deadline
from .loop import CrawlLoop
from .options import CrawlOptions
from .recorder import PageChange, StoreRecorder
from .revalidation import RevalidatingVisitor
from .review import Review
from .scope import page_key
from .state import CrawlPass, selection_of
from .store.site_store import SiteStore
from .store.sqlite_crawl_state import SqliteCrawlState


class StoredCrawl:
    """Make it and use it inside `store.writing()`.

    By default it resumes an unfinished pass that has the same options, and otherwise starts a new one. `resume=True`
    also goes on with a finished pass, to retry its failures; `resume=False` always starts anew. `force` accepts
    what the site says without a review. `clock` gives the seconds since the epoch.
    """

    def __init__(
        self,
        reader: Reader,
        options: CrawlOptions,
        deadline: Deadline,
        store: SiteStore,
        *,
        recorder: StoreRecorder | None = None,
        resume: bool | None = None,
        force: bool = False,
        page_seconds: float = FETCH_SECONDS,
        clock: Clock = time.time,
    ) -> None:
        self._store = store
        self._recorder = recorder or StoreRecorder(store.pages, clock)
        last = store.last_pass()
        if last and last.selection == selection_of(options) and (not last.finished if resume is None else resume):
            self.resumed = True
            self.current_pass = replace(last, finished=False)
        else:
            self.resumed = False
            self.current_pass = CrawlPass.new(options, clock())
            self.current_pass.start_url = _last_start(store, last, options)
            self.current_pass.session_parameters = last.session_parameters if last else []
            SqliteCrawlState.clear(store.database)
        self.state = SqliteCrawlState(store.database, self.current_pass)
        start_url = self.current_pass.start_url
        root_is_stored = bool(start_url and store.pages.get(page_key(start_url))) and not _began_at_sitemap(last)
        visitor = RevalidatingVisitor(
            reader, options, deadline, page_seconds, store.pages, root_is_stored=root_is_stored
        )
        review = None if force else Review(store, self.state, visitor, clock)
        self._loop = CrawlLoop(options, self.state, visitor, self._recorder, review)
        self.report = self._loop.report

    def changes(self, first: Iterable[str] = ()) -> Generator[PageChange]:
        """Crawl, and yield what happened to each page of the result. The addresses in `first` are read before others.

        A page is committed when the caller asks for the next one, together with the caller's own changes to the
        database. So a page that a killed process had not finished with is yielded again by the next call.
        If the site gives no page at all, its error is raised and the store stays as it was.
        """
        with closing(self._loop.pages(first)) as pages:
            for _ in pages:
                yield from self._yield_and_commit()
        yield from self._yield_and_commit()
        if not self.report.stopped:
            self.current_pass.finished = True
            self.current_pass.finished_runs += 1
        self._commit()
        # The result of a large site needs that memory.
        self.state.clear_cache()

    def _yield_and_commit(self) -> Iterator[PageChange]:
        counts = self.current_pass.changes
        for page_change in self._recorder.take_changes():
            counts[page_change.status] = counts.get(page_change.status, 0) + 1
            yield page_change
        self._commit()

    def _commit(self) -> None:
        self.current_pass.pages_queued = self.state.pages_unread
        self.current_pass.links_dropped = self.state.progress.links_dropped
        self._store.save_pass(self.current_pass)
        self.state.commit()


def _last_start(store: SiteStore, last: CrawlPass | None, options: CrawlOptions) -> str | None:
    """The stored page that this root led to before."""
    has_same_root = last is not None and page_key(last.selection["root_url"]) == page_key(options.root_url)
    url = last.start_url if last and has_same_root and last.start_url else options.root_url
    return url if store.pages.get(page_key(url)) else None


def _began_at_sitemap(last: CrawlPass | None) -> bool:
    """Such a pass starts at the site's front page, which may be stored although the root is no page."""
    if last is None:
        return False
    return "sitemap" in last.selection["root_url"] or last.max_depth != last.selection["depth"]
