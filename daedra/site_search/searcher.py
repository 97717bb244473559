"""`search_site` for an address: bring the site's store up to date as far as time allows, then answer from it."""

from __future__ import annotations

import time
from contextlib import closing, suppress

from ..crawling.options import MAX_PAGES, CrawlOptions
from ..crawling.state import CrawlPass
from ..crawling.store.database import StoreBusyError
from ..crawling.store.site_store import SiteStore
from ..crawling.store.sqlite_crawl_state import count_doubted, count_timed_out
from ..crawling.stored_crawl import StoredCrawl
from ..errors import CancelledError, DaedraError, StoreError
from ..models.site import SiteResponse
from ..net.guard import AddressGuard, parse_address
from ..reading.reader import Reader
from ..runtime.arguments import OnProgress
from ..runtime.deadline import Clock, Deadline
from ..text.urls import host_of, without_credentials
from .answer import SiteQuestion, age_text, answer_from
from .index import SiteIndex
from .site_parts import SitePart, folders_around, own_part, part_named
from .store_folder import StoreFolder

#: Stored pages are revalidated when they are this many seconds old.
MAX_AGE = 86_400
# Pages that failed are tried again by the next call, and from then on only after this many seconds.
_RETRY_SECONDS = 600
# A page that the end of a call interrupts is read again by the next. So one page must have less time than a call has
# by default, or a long scan or a page that never answers would use up every call. In a longer call it gets this share.
_PAGE_SECONDS = 20.0
_PAGE_SHARE = 2 / 3
# Pages that were cut short are read again by a call that gives a page this many times as long.
_LONGER_FACTOR = 1.5
_PAGE_SECONDS_FACT = "page_seconds"
_WAS_WHOLE_FACT = "was_whole"
_READ_AT_FACT = "read_at"
# This share of the time, up to a limit, is kept back for indexing the last pages and for answering.
_ANSWER_SHARE = 0.2
_MAX_ANSWER_SECONDS = 2.0
# While a site is read, its index and the store's size are brought up to date this often.
UPKEEP_SECONDS = 1.0


def reading_deadline_of(deadline: Deadline) -> Deadline:
    kept_back = min(_ANSWER_SHARE * deadline.remaining(), _MAX_ANSWER_SECONDS)
    return Deadline(round(deadline.remaining() - kept_back, 2), deadline)


class SiteSearcher:
    """One call. `logins` stands for the operator's headers and cookies; `clock` gives the seconds since the epoch."""

    def __init__(
        self,
        reader: Reader,
        guard: AddressGuard,
        folder: StoreFolder,
        logins: str,
        on_progress: OnProgress | None = None,
        clock: Clock = time.time,
    ) -> None:
        self._reader = reader
        self._guard = guard
        self._folder = folder
        self._logins = logins
        self._on_progress = on_progress
        self._clock = clock
        self._notes: list[str] = []
        self._is_full = False
        self._page_seconds = _PAGE_SECONDS

    def search(self, root_url: str, question: SiteQuestion, deadline: Deadline, *, refresh: bool) -> SiteResponse:
        options = CrawlOptions(root_url, max_pages=MAX_PAGES, query=question.text)
        self._guard.check_host(host_of(options.root_url))
        self._page_seconds = max(_PAGE_SECONDS, _PAGE_SHARE * deadline.seconds)
        asked_url = options.root_url
        stored_url = self._stored_site_with(asked_url, self._identity(options), deadline)
        options = options.with_root(stored_url or asked_url)
        with self._folder.open(options.root_url, self._identity(options), deadline) as store:
            index = SiteIndex(store)
            refresh = refresh or self._has_time_for_long_pages(store)
            failure = self._update(store, index, options, question, deadline, refresh=refresh)
            if deadline.cancelled:
                raise CancelledError("cancelled")
            if store.pages.count() or not failure:
                if stored_url:
                    part = part_named(asked_url, store.pages) or SitePart(page_ids=frozenset())
                    self._notes.append(f"The pages are from the stored site {without_credentials(stored_url)}.")
                else:
                    part = own_part(asked_url, store.pages)
                return self._answer(store, index, asked_url, part, question, failure)
        # Nothing of the site was stored, so its folder would only clutter the list.
        with suppress(StoreError):
            self._folder.remove(store.folder)
        raise failure

    def _stored_site_with(self, root_url: str, identity: str, deadline: Deadline) -> str | None:
        """The root of another stored site that was read to its end and covers this root, unless its own store does."""
        for url in dict.fromkeys((root_url, *folders_around(root_url))):
            if not self._folder.has(url, identity):
                continue
            # A damaged store stops only the questions to its own root.
            with suppress(StoreError), self._folder.open(url, identity, deadline) as store:
                if not _was_read_to_its_end(store):
                    continue
                if url == root_url:
                    return None
                if part_named(root_url, store.pages):
                    return url
        return None

    def _has_time_for_long_pages(self, store: SiteStore) -> bool:
        last = store.last_pass()
        if not (last and last.finished and (last.partial_pages or count_timed_out(store.database))):
            return False
        return self._page_seconds >= _LONGER_FACTOR * float(store.fact(_PAGE_SECONDS_FACT) or _PAGE_SECONDS)

    def _identity(self, options: CrawlOptions) -> str:
        """All that decides what a caller may see. A stored page cannot be checked against its host's IP address."""
        guard = self._guard
        denied_addresses = sorted(host for host in guard.deny_hosts if parse_address(host))
        own_headers = options.login.headers if options.login else ()
        return repr((own_headers, self._logins, guard.allow_private, sorted(guard.allow_networks), denied_addresses))

    def _update(
        self,
        store: SiteStore,
        index: SiteIndex,
        options: CrawlOptions,
        question: SiteQuestion,
        deadline: Deadline,
        *,
        refresh: bool,
    ) -> DaedraError | None:
        """Returns the error that kept the site from being read, if one did."""
        if not (refresh or self._needs_reading(store) or index.pages_waiting()):
            return None
        reading_deadline = reading_deadline_of(deadline)
        try:
            with store.writing(wait=reading_deadline):
                self._folder.label(store, options.root_url)
                # Without FTS5 this fails, before any request is sent.
                index.update(reading_deadline)
                # Another caller may have done the work while this one waited.
                if refresh or self._needs_reading(store):
                    try:
                        self._read(store, options, question, reading_deadline, refresh=refresh)
                    finally:
                        store.database.rollback()
                        index.update(deadline)
        except DaedraError as error:
            if isinstance(error, StoreError) and not index.exists and not isinstance(error, StoreBusyError):
                if not store.pages.count():
                    raise
                # An earlier release stored the pages, and their new index cannot be written.
                index.build_temporary(deadline)
            return error
        finally:
            # A cancelled call should end now. The next call that reads a site makes room for both.
            if not deadline.cancelled:
                store.database.checkpoint()
                self._folder.make_room(keep=store.folder)
        return None

    def _needs_reading(self, store: SiteStore) -> bool:
        last = store.last_pass()
        if last is None or not last.finished or self._is_outdated(last):
            return True
        if not last.pages_to_retry and last.sitemaps_read:
            return False
        return last.finished_runs == 1 or self._clock() - (store.fact(_READ_AT_FACT) or 0) > _RETRY_SECONDS

    def _is_outdated(self, crawl_pass: CrawlPass) -> bool:
        # A time in the future means that the clock was wrong, so the age is unknown.
        return abs(self._clock() - crawl_pass.started_at) > MAX_AGE

    def _read(
        self, store: SiteStore, options: CrawlOptions, question: SiteQuestion, deadline: Deadline, *, refresh: bool
    ) -> None:
        last = store.last_pass()
        resume = last is not None and not refresh and not self._is_outdated(last)
        if resume and not self._has_room(store):
            return
        if last and resume:
            # The pass may have begun with another spelling of the root, and would not go on under this one.
            options = options.with_root(last.selection["root_url"])
        # If there is no time to revalidate every page, those in the answer matter most.
        first = [] if resume else [result.url for result in answer_from(store, question, self._guard).results]
        store.set_fact(_READ_AT_FACT, self._clock())
        store.set_fact(_WAS_WHOLE_FACT, _was_read_to_its_end(store))
        if not resume:
            store.set_fact(_PAGE_SECONDS_FACT, self._page_seconds)
        crawl = StoredCrawl(
            self._reader, options, deadline, store, resume=resume, page_seconds=self._page_seconds, clock=self._clock
        )
        upkeep_due = Deadline(UPKEEP_SECONDS)
        with closing(crawl.changes(first)) as changes:
            for change in changes:
                if self._on_progress:
                    done = crawl.report.pages_found
                    self._on_progress(done, done + crawl.current_pass.pages_queued, change.record.url)
                if upkeep_due.expired:
                    SiteIndex(store).update(deadline)
                    upkeep_due = Deadline(UPKEEP_SECONDS)
                    if not self._has_room(store):
                        # This ends the crawl as a cancellation does, with all that it has committed.
                        deadline.cancel()
        stopped = crawl.report.stopped
        if stopped and stopped.kind == "rate_limited":
            self._notes.append(f"Reading stopped: {stopped}.")
        self._notes += crawl.report.notes

    def _has_room(self, store: SiteStore) -> bool:
        store.database.checkpoint()
        self._is_full = not self._folder.make_room(keep=store.folder)
        return not self._is_full

    def _answer(
        self,
        store: SiteStore,
        index: SiteIndex,
        root_url: str,
        part: SitePart,
        question: SiteQuestion,
        failure: DaedraError | None,
    ) -> SiteResponse:
        last = store.last_pass()
        if last and last.start_url:
            self._guard.check_host(host_of(last.start_url))
        answer = answer_from(store, question, self._guard, index, part)
        notes = []
        is_old = answer.checked_at is not None and self._clock() - answer.checked_at > MAX_AGE
        if isinstance(failure, StoreBusyError):
            notes.append("Another call is reading this site.")
        elif failure:
            notes.append(f"The site could not be read now: {failure}.")
        doubted = count_doubted(store.database)
        if doubted:
            notes.append(f"The site seems to be out of order, so stored copies stand in for {doubted:,} of its pages.")
        if answer.checked_at is not None and (failure or is_old or doubted):
            notes.append(f"The answer is from stored pages that are {age_text(self._clock() - answer.checked_at)} old.")
        if self._is_full:
            notes.append(
                f"Only {answer.pages:,} pages were searched: the site is larger than the store's limit of "
                f"{self._folder.max_bytes:,} bytes. Give a folder of the site as the root, or raise DAEDRA_STORE_BYTES."
            )
        elif last is None or not last.finished or not answer.is_indexed:
            known = f", of at least {answer.pages + last.pages_queued:,}" if last and last.pages_queued else ""
            notes.append(f"Pages searched so far: {answer.pages:,}{known}. Ask again to go on reading the site.")
        elif last.pages_queued:
            notes.append(f"Only the first {answer.pages:,} pages are read. Give a folder of the site as the root.")
        is_complete = last is not None and last.has_every_page and answer.is_indexed
        all_notes = (*notes, *self._notes, *answer.notes)
        return SiteResponse(root_url, question.text, answer.results, answer.pages, is_complete, all_notes)


def _was_read_to_its_end(store: SiteStore) -> bool:
    """It stays so while a later pass is revalidating the pages."""
    last = store.last_pass()
    return bool(store.fact(_WAS_WHOLE_FACT) or (last and last.finished and not last.pages_queued))
