"""The loop of a crawl: read the root, then the site's sitemaps, then follow links until there are enough pages."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urljoin

from ..errors import CancelledError, DaedraError, DeadlineError, NoTextError
from ..models.crawl import Candidate, CandidateStatus, Rank
from ..models.page import Page
from ..net.messages import Reply
from ..net.throttle import LongPauseError
from ..text.urls import without_credentials
from .discovery import Discovery
from .duplicates import AlreadyReadError
from .frontier import Frontier, candidate_limit
from .options import CrawlOptions
from .outcomes import Outcomes, Recorder
from .results import CrawledPage, CrawlReport, crawled_page
from .scope import Scope, page_key
from .sessions import SessionIds
from .state import CrawlState
from .visitor import Visit, Visitor

if TYPE_CHECKING:
    from .review import Review

# Failures and duplicates do not count towards max_pages, so a limit on visits ends a site that gives only those.
_VISITS_PER_PAGE = 3
_EXTRA_VISITS = 50
# How often the loop checks for cancellation. A worker that is converting a page may not notice it for a while.
_POLL_SECONDS = 0.1
# Copies that wait for their original are held in memory, and if a site has moved, every page is such a copy.
_MAX_WAITING_COPIES = 100


class _Started(NamedTuple):
    candidate: Candidate
    #: The page's position in the result.
    position: int


class CrawlLoop:
    """Chooses pages and records them on the caller's thread. The pool's threads only download and convert them."""

    # These are set once the root has been read, because its redirect decides the scope.
    _scope: Scope
    _frontier: Frontier
    _outcomes: Outcomes

    def __init__(
        self,
        options: CrawlOptions,
        state: CrawlState,
        visitor: Visitor,
        recorder: Recorder,
        review: Review | None = None,
    ) -> None:
        self._options = options
        self._state = state
        self._progress = state.progress
        self._pass = state.crawl_pass
        self._visitor = visitor
        self._recorder = recorder
        self._review = review
        self._session_ids = SessionIds(state, visitor)
        self._deadline = visitor.deadline
        self._pool = ThreadPoolExecutor(2 * options.concurrency, thread_name_prefix="daedra-crawl")
        self._running: dict[Future[Visit], _Started] = {}
        #: By the key of the original that they wait for.
        self._waiting_copies: dict[str, list[tuple[Visit, _Started]]] = {}
        # The visits of earlier calls must not use up this one's allowance.
        self._max_visits = state.progress.visits + _VISITS_PER_PAGE * options.max_pages + _EXTRA_VISITS
        self._root_failure: DaedraError | None = None
        self.report = CrawlReport(state, options)
        self.finished = False

    def pages(self, first: Iterable[str] = ()) -> Generator[CrawledPage]:
        """Each page of the result, once it is recorded. The addresses in `first` go to the head of the queue."""
        report = self.report
        try:
            if self._pass.start_url and self._pass.sitemaps_read:
                self._resume(self._pass.start_url)
            else:
                yield from self._read_root_and_sitemaps()
            self._frontier.reorder(first)
            yield from self._read_queue()
            while self._waiting_copies or (self._review and self._review.has_held_visits):
                # The copies go first, since they show which of the pages that are gone have only moved.
                for key in list(self._waiting_copies):
                    yield from self._record_copies_of(key)
                yield from self._record_held_visits()
                yield from self._read_queue()
        except (CancelledError, DeadlineError, LongPauseError) as error:
            report.stopped = error
            if not isinstance(error, CancelledError):
                yield from self._record_held_visits()
        finally:
            self._deadline.cancel()
            self._pool.shutdown(wait=False, cancel_futures=True)
        self.finished = True
        failure = self._root_failure or report.stopped
        if failure and not report.pages_found and not self._state.pages_held:
            raise failure
        if report.stopped and self._options.urls_only:
            yield from self._list_without_visit(self._frontier.remaining_wanted())
        elif report.pages_needed and not report.stopped:
            report.notes += self._reasons_for_few_pages()
        elif not report.pages_needed and self._frontier.has_wanted_pages_left():
            report.notes.append(f"The crawl stopped at max_pages ({self._options.max_pages:,}); more pages remain.")
        if self._progress.links_dropped:
            report.notes.append(
                f"The site has more than {candidate_limit(self._options):,} addresses, and further ones were passed "
                "over. To reach them, crawl one folder at a time, or use exclude."
            )

    # Starting

    def _resume(self, start_url: str) -> None:
        # This raises if the site cannot be reached, before every queued page fails for that reason.
        self._visitor.allows(start_url)
        self._set_scope(start_url, self._pass.max_depth)
        self.report.notes += self._pass.sitemap_notes

    def _read_root_and_sitemaps(self) -> Iterator[CrawledPage]:
        options = self._options
        discovery = Discovery(self._visitor, self._pool, options.concurrency, self._deadline)
        # This raises if the site cannot be reached or its robots.txt cannot be read.
        root_is_allowed = self._visitor.allows(options.root_url)
        if root_is_allowed and options.max_pages > 1 and "sitemap" not in options.root_url:
            discovery.prefetch(Scope(options.root_url, options.root_url, include=(), exclude=()))
        root = self._visitor.visit_root(options.root_url)
        if isinstance(root, Reply):
            root_sitemap = root
            # The caller asked for the pages that this sitemap lists, and they may be anywhere on its site.
            self._set_scope(urljoin(root.url, "/"), max_depth=options.depth or 1)
        else:
            root_sitemap = None
            yield from self._handle_root(self._session_ids.cleaned(root))
        needs_pages = self.report.pages_needed > 0
        if needs_pages:
            for entry in discovery.listed_pages(self._scope, root_sitemap, options.max_pages):
                self._frontier.add_listed(entry)
            self._progress.sitemap_found = discovery.sitemap_found
            self.report.notes += discovery.notes
        # A page that was removed is usually no longer linked, so only asking for it shows that it is gone.
        for record in self._recorder.known_pages():
            self._frontier.add_stored(record)
        self.report.notes += self._visitor.robots(self._scope.origin).notes
        self._pass.root_failed = self._root_failure is not None and not isinstance(self._root_failure, NoTextError)
        self._pass.sitemaps_read = not (needs_pages and discovery.timed_out)
        self._pass.sitemap_notes = list(self.report.notes)

    def _handle_root(self, root: Visit) -> Iterator[CrawledPage]:
        """An outage may lead the root anywhere, so the scope of the last pass holds until the new root is believed."""
        last_start = self._pass.start_url
        if isinstance(root.outcome, DaedraError):
            self._root_failure = root.outcome
        elif last_start and self._review:
            candidate = Candidate(page_key(last_start), last_start, Rank(unlisted=True), CandidateStatus.STARTED)
            if self._review.holds(root, candidate, position=0):
                self._state.candidates.put(candidate)
                self._set_scope(last_start, max_depth=self._options.depth)
                return
        has_failed = self._root_failure and not isinstance(self._root_failure, NoTextError)
        self._set_scope(last_start if last_start and has_failed else root.url, max_depth=self._options.depth)
        candidate = Candidate(page_key(root.url), root.url, Rank(unlisted=True))
        yield from self._handle_visit(root, _Started(candidate, position=0))

    def _set_scope(self, start_url: str, max_depth: int | None) -> None:
        options = self._options
        self._pass.start_url, self._pass.max_depth = start_url, max_depth
        self._scope = Scope(options.root_url, start_url, options.include, options.exclude)
        self._frontier = Frontier(self._state, self._scope, options, self._visitor.allows)
        self._frontier.skip(options.root_url)
        self._outcomes = Outcomes(self._state, self._scope, self._frontier, self._recorder, self.report, self._deadline)

    # Visiting

    def _read_queue(self) -> Iterator[CrawledPage]:
        while self.report.pages_needed:
            if self._options.urls_only and not self._running:
                yield from self._list_without_visit(self._frontier.final_selection(self.report.pages_needed))
            yield from self._start_visits()
            if not self._running:
                return
            done, _ = wait(self._running, min(self._deadline.remaining(), _POLL_SECONDS), FIRST_COMPLETED)
            for future in sorted(done, key=lambda future: self._running[future].position):
                yield from self._handle_visit(future.result(), self._running.pop(future))
            if self.report.pages_needed:
                self._deadline.check()

    def _start_visits(self) -> Iterator[CrawledPage]:
        while not self.report.stopped and self._progress.visits < self._max_visits:
            running = [started.candidate for started in self._running.values()]
            candidate = self._frontier.next_to_start(running, self.report.pages_needed)
            if candidate is None:
                return
            if self._frontier.needs_visit(candidate):
                self._progress.visits += 1
                future = self._pool.submit(self._visitor.visit, candidate.url, self._check_redirect)
                self._running[future] = _Started(candidate, self.report.next_position())
            elif candidate.rank.unwanted:
                self._frontier.finish(candidate)
            else:
                yield from self._list_without_visit([candidate])

    def _list_without_visit(self, candidates: Iterable[Candidate]) -> Iterator[CrawledPage]:
        for candidate in islice(candidates, self.report.pages_needed):
            self._frontier.finish(candidate)
            self._state.positions[candidate.url] = self.report.next_position()
            yield CrawledPage(candidate.url, title=candidate.link_text)

    def _check_redirect(self, target: str) -> None:
        """Runs on a worker's thread, and raises if the redirect is not to be followed."""
        self._scope.check_redirect(target)
        if self._outcomes.duplicates.was_read(target):
            raise AlreadyReadError(target)

    # Recording

    def _handle_visit(self, visit: Visit, started: _Started) -> Iterator[CrawledPage]:
        """Of pages with the same text the first is kept, so a copy waits until its original has been read."""
        if not self.report.pages_needed:
            # A copy that had waited took the last place.
            self._frontier.requeue(started.candidate)
            return
        if self._session_ids.learn_from(visit, self._scope):
            self._recorder.record_session_parameters(self._pass.session_parameters)
        visit = self._session_ids.cleaned(visit)
        original = self._original_of(visit.outcome, started) if isinstance(visit.outcome, Page) else None
        copies = self._waiting_copies
        if (
            original
            and self._outcomes.duplicates.will_be_read(original)
            and sum(map(len, copies.values())) < _MAX_WAITING_COPIES
        ):
            self._outcomes.follow_links(visit, started.candidate)
            copies.setdefault(original, []).append((visit, started))
        else:
            yield from self._record(visit, started)
            yield from self._record_copies_of(started.candidate.key)

    def _original_of(self, page: Page, started: _Started) -> str | None:
        if original := self._recorder.original_of(page):
            return original
        named = self._outcomes.duplicates.canonical_key(page)
        if named is None or named == started.candidate.key or started.position == 0:
            return None
        self._frontier.put_first(named)
        return named

    def _record_copies_of(self, key: str) -> Iterator[CrawledPage]:
        for visit, started in self._waiting_copies.pop(key, ()):
            if self.report.pages_needed:
                yield from self._record(visit, started)
            else:
                self._frontier.requeue(started.candidate)

    def _record_held_visits(self) -> Iterator[CrawledPage]:
        if not (self._review and self._review.has_held_visits):
            return
        for visit, candidate, position in self._review.release(is_stopped=bool(self.report.stopped)):
            if visit is None:
                self._frontier.requeue(candidate)
                continue
            if position == 0 and isinstance(visit.outcome, Page):
                self._set_scope(visit.url, self._pass.max_depth)
            elif position == 0:
                self._pass.root_failed = True
            yield from self._record(visit, _Started(candidate, position), is_reviewed=True)

    def _record(self, visit: Visit, started: _Started, *, is_reviewed: bool = False) -> Iterator[CrawledPage]:
        outcome, candidate = visit.outcome, started.candidate
        if isinstance(outcome, Page) and outcome.partial and self._outcomes.is_out_of_time and self._state.is_resumable:
            # The next call has time for the whole page.
            self._frontier.requeue(candidate)
            return
        if self._review and not is_reviewed and self._review.holds(visit, candidate, started.position):
            return
        # Even a duplicate or a page without text may be the only way to other pages, so its links are followed.
        self._outcomes.follow_links(visit, candidate)
        if isinstance(outcome, DaedraError):
            self._outcomes.record_error(visit, outcome, candidate)
        elif self._outcomes.record_page(visit, outcome, candidate, started.position):
            yield crawled_page(outcome, self._options)

    def _reasons_for_few_pages(self) -> Iterator[str]:
        visits = self._progress.visits
        if visits >= self._max_visits:
            yield f"The crawl gave up after {visits} requests: most gave no new page."
        if self._progress.calendar_cut_short:
            yield "A series of dated pages looked like an endless calendar, and was not followed to its end."
        if count := self._progress.tool_pages:
            yield f"Views that the site marks as noindex, such as editors and histories, were left out: {count:,}."
        if self.report.pages_found == 0 and (self._options.include or self._options.exclude):
            yield "No page passes include and exclude. They take globs such as */api/*, not regular expressions."
        elif self.report.pages_found == 1 and visits == 0:
            folder = without_credentials(self._scope.origin + self._scope.path)
            advice = f"; to get its neighbours, crawl {folder.rpartition('/')[0]}/" if self._scope.path else ""
            yield f"No link or sitemap leads to another page at or below {folder}/{advice}"
