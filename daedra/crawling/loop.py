"""The loop of a crawl: read the root, then the site's sitemaps, then follow links until there are enough pages."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import NamedTuple
from urllib.parse import urljoin

from ..errors import CancelledError, DaedraError, DeadlineError, RefusedError
from ..markdown.outline import Layout
from ..models.crawl import Candidate
from ..models.page import Page
from ..net.messages import Reply
from ..net.throttle import LongPauseError, OutOfTimeError
from ..reading.reader import Reader
from ..runtime.deadline import Deadline
from ..text.urls import without_credentials
from .discovery import Discovery
from .duplicates import DuplicateFilter
from .frontier import Frontier, candidate_limit, root_candidate
from .options import CrawlOptions
from .report import CrawlReport
from .results import CrawledPage
from .robots import RobotsDisallowedError
from .scope import Scope
from .sitemaps import is_sitemap
from .state import CrawlState
from .visitor import Visit, Visitor

# Failures and duplicates do not count towards max_pages, so a limit on visits ends a site that gives only those.
_VISITS_PER_PAGE = 3
_EXTRA_VISITS = 50
# How often the loop checks for cancellation. A worker that is converting a page may not notice it for a while.
_POLL_SECONDS = 0.1


class AlreadyReadError(DaedraError):
    """A redirect leads to a page that the crawl has already read."""


class _RunningVisit(NamedTuple):
    candidate: Candidate
    #: The page's position in the result.
    position: int


class CrawlRun:
    """The Frontier chooses pages on the caller's thread; the pool's threads only download and convert them."""

    # These are set once the root has been read, because its redirect decides the scope.
    _scope: Scope
    _frontier: Frontier
    _duplicates: DuplicateFilter

    def __init__(self, reader: Reader, options: CrawlOptions, deadline: Deadline, state: CrawlState) -> None:
        self._options = options
        self._progress = state.progress
        self._state = state
        # A deadline of its own lets the crawl cancel its requests without cancelling the caller's work.
        self._deadline = Deadline(deadline.seconds, deadline)
        self._visitor = Visitor(reader, options, self._deadline)
        self._pool = ThreadPoolExecutor(2 * options.concurrency, thread_name_prefix="daedra-crawl")
        self._running: dict[Future[Visit], _RunningVisit] = {}
        self._max_visits = _VISITS_PER_PAGE * options.max_pages + _EXTRA_VISITS
        self._root_failure: DaedraError | None = None
        self._discovery_timed_out = False
        self.report = CrawlReport(state, options)
        #: Called with each page of the result that was downloaded.
        self.on_page: Callable[[Page], None] = lambda page: None
        self.finished = False

    def pages(self) -> Generator[CrawledPage]:
        report = self.report
        try:
            yield from self._read_root_and_sitemaps()
            yield from self._read_queue()
        except (CancelledError, DeadlineError, LongPauseError) as error:
            report.stopped = error
        finally:
            self._deadline.cancel()
            self._pool.shutdown(wait=False, cancel_futures=True)
        self.finished = True
        failure = self._root_failure or report.stopped
        if failure and not report.pages_found:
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

    def _read_root_and_sitemaps(self) -> Iterator[CrawledPage]:
        options = self._options
        discovery = Discovery(self._visitor, self._pool, options.concurrency, self._deadline)
        # This raises if the site cannot be reached or its robots.txt cannot be read.
        root_is_allowed = self._visitor.allows(options.root_url)
        if root_is_allowed and options.max_pages > 1 and "sitemap" not in options.root_url:
            discovery.prefetch(Scope(options.root_url, options.root_url, include=(), exclude=()))
        root = self._read_root()
        if isinstance(root, Reply):
            root_sitemap = root
            # The caller asked for the pages that this sitemap lists, and they may be anywhere on its site.
            self._set_scope(urljoin(root.url, "/"), max_depth=options.depth or 1)
        else:
            root_sitemap = None
            self._set_scope(root.url, max_depth=options.depth)
            if isinstance(root.outcome, DaedraError):
                self._root_failure = root.outcome
            yield from self._handle_visit(root, root_candidate(root.url), position=0)
        if self.report.pages_needed:
            for entry in discovery.listed_pages(self._scope, root_sitemap, options.max_pages):
                self._frontier.add_listed(entry)
            self._progress.sitemap_found = discovery.sitemap_found
            self._discovery_timed_out = discovery.timed_out
            self.report.notes += discovery.notes

    def _read_root(self) -> Visit | Reply:
        """The root's page, or its unconverted reply if it is a sitemap."""
        url = self._options.root_url
        try:
            reply = self._visitor.download(url)
        except DaedraError as error:
            return Visit(error.url if isinstance(error, RobotsDisallowedError) else url, error)
        if is_sitemap(reply.body, self._deadline):
            return reply
        return self._visitor.visit(url, lambda target: None, reply)

    def _set_scope(self, start_url: str, max_depth: int | None) -> None:
        options = self._options
        self._scope = Scope(options.root_url, start_url, options.include, options.exclude)
        self._duplicates = DuplicateFilter(self._state, self._scope)
        self._frontier = Frontier(
            self._state, self._scope, options, max_depth=max_depth, robots_allow=self._visitor.allows
        )
        self._frontier.skip(options.root_url)

    def _read_queue(self) -> Iterator[CrawledPage]:
        while self.report.pages_needed:
            if self._options.urls_only and not self._running:
                yield from self._list_without_visit(self._frontier.final_selection(self.report.pages_needed))
            yield from self._start_visits()
            if not self._running:
                return
            done, _ = wait(self._running, min(self._deadline.remaining(), _POLL_SECONDS), FIRST_COMPLETED)
            for future in sorted(done, key=lambda future: self._running[future].position):
                running = self._running.pop(future)
                yield from self._handle_visit(future.result(), running.candidate, running.position)
            if self.report.pages_needed:
                self._deadline.check()

    def _start_visits(self) -> Iterator[CrawledPage]:
        while not self.report.stopped and self._progress.visits < self._max_visits:
            running = [visit.candidate for visit in self._running.values()]
            candidate = self._frontier.next_to_start(running, self.report.pages_needed)
            if candidate is None:
                return
            if self._frontier.needs_visit(candidate):
                self._progress.visits += 1
                future = self._pool.submit(self._visitor.visit, candidate.url, self._check_redirect)
                self._running[future] = _RunningVisit(candidate, self.report.next_position())
            elif candidate.rank.unwanted:
                self._frontier.finish(candidate)
            else:
                yield from self._list_without_visit([candidate])

    def _list_without_visit(self, candidates: Iterable[Candidate]) -> Iterator[CrawledPage]:
        for candidate in islice(candidates, self.report.pages_needed):
            self._frontier.finish(candidate)
            self.report.add_page(candidate.url, self.report.next_position())
            yield CrawledPage(candidate.url, title=candidate.link_text)

    def _check_redirect(self, target: str) -> None:
        """Runs on a worker's thread, and raises if the redirect is not to be followed."""
        if self._scope.address(target) is None:
            raise RefusedError(f"it redirects out of the crawl's scope, to {without_credentials(target)}")
        if self._duplicates.was_read(target):
            raise AlreadyReadError

    def _follow_links(self, visit: Visit, candidate: Candidate) -> None:
        # Links in the main text go before those of the navigation.
        main_text_links = set(visit.outcome.links) if isinstance(visit.outcome, Page) else set()
        links = sorted(visit.anchors, key=lambda link: link.url not in main_text_links)
        self._frontier.add_links(links, found_on=candidate._replace(url=visit.url))

    def _handle_visit(self, visit: Visit, candidate: Candidate, position: int) -> Iterator[CrawledPage]:
        # Even a duplicate or a page without text may be the only way to other pages, so its links are followed.
        self._follow_links(visit, candidate)
        outcome = visit.outcome
        if isinstance(outcome, DaedraError):
            self._handle_error(outcome, visit.url, candidate)
            return
        self._frontier.finish(candidate)
        self._frontier.skip(outcome.url)
        if self._scope.is_wanted(outcome.url) and self._duplicates.accept(outcome):
            self.report.add_page(outcome.url, position)
            self.on_page(outcome)
            yield crawled_page(outcome, self._options)

    def _handle_error(self, error: DaedraError, url: str, candidate: Candidate) -> None:
        crawl_is_over = self._deadline.expired or self._deadline.cancelled
        if isinstance(error, OutOfTimeError | LongPauseError):
            # No further visit starts, but those that are running may still finish.
            self.report.stopped = error
            self._frontier.requeue(candidate)
        elif isinstance(error, DeadlineError | CancelledError) and crawl_is_over:
            self._frontier.requeue(candidate)
        elif isinstance(error, AlreadyReadError):
            self._frontier.finish(candidate)
        else:
            self.report.add_failure(url, error)
            self._frontier.fail(candidate)

    def _reasons_for_few_pages(self) -> Iterator[str]:
        visits = self._progress.visits
        if visits >= self._max_visits:
            yield f"The crawl gave up after {visits} requests: most gave no new page."
        if self._progress.calendar_cut_short:
            yield "A series of dated pages looked like an endless calendar, and was not followed to its end."
        if self.report.pages_found == 0 and (self._options.include or self._options.exclude):
            yield "No page passes include and exclude. They take globs such as */api/*, not regular expressions."
        elif self.report.pages_found == 1 and visits == 0:
            folder = without_credentials(self._scope.origin + self._scope.path)
            advice = f"; to get its neighbours, crawl {folder.rpartition('/')[0]}/" if self._scope.path else ""
            yield f"No link or sitemap leads to another page at or below {folder}/{advice}"


def crawled_page(page: Page, options: CrawlOptions) -> CrawledPage:
    if options.urls_only:
        return CrawledPage(page.url, page.title)
    text = page.content if options.links else Layout(page.content).without_links()
    return CrawledPage(page.url, page.title, text, page.links, page.notes)
