"""A crawl's course: the root, the site's own lists, and then links until the budget is spent."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from urllib.parse import urljoin

from ..deadline import Deadline
from ..errors import CancelledError, DaedraError, DeadlineError, RefusedError
from ..net.messages import Reply
from ..reading.fetcher import Fetcher
from ..reading.page import Page
from ..urls import without_credentials
from .discovery import Discovery
from .frontier import Candidate, Frontier
from .ledger import Ledger
from .options import CrawlOptions
from .results import CrawledPage
from .robots import KeptOutError
from .scope import Scope, page_key
from .sitemaps import sitemap_entries
from .throttle import CrawlPausedError, OutOfTimeError
from .visitor import Visit, Visitor

# Failures and duplicates cost no page of the budget, so something else must end a site that has only those.
_VISITS_PER_PAGE, _SPARE_VISITS = 3, 50
# Workers notice a cancellation only between steps, and a converter may be in a long one.
_POLL_SECONDS = 0.1


class _AlreadyReadError(DaedraError):
    """A redirect leads to a page that the crawl has."""


class Run:
    """All choices are made on the caller's thread; the pool only downloads and converts."""

    _scope: Scope
    _frontier: Frontier

    def __init__(self, fetcher: Fetcher, options: CrawlOptions, deadline: Deadline, ledger: Ledger) -> None:
        self._options, self._ledger = options, ledger
        self._deadline = Deadline(deadline.seconds, deadline)
        self._visitor = Visitor(fetcher, options, self._deadline)
        self._pool = ThreadPoolExecutor(options.concurrency, thread_name_prefix="daedra-crawl")
        self._running: dict[Future[Visit], tuple[Candidate, int]] = {}
        self._visits = 0
        self._root_failure: DaedraError | None = None
        self.keep: Callable[[Page], None] = lambda page: None
        self.finished = False

    def pages(self) -> Generator[CrawledPage]:
        try:
            yield from self._begin()
            yield from self._follow()
        except (CancelledError, DeadlineError, CrawlPausedError) as error:
            self._ledger.stopped = error
        finally:
            self._deadline.cancel()
            self._pool.shutdown(wait=False, cancel_futures=True)
        self.finished = True
        if not self._ledger.places and (error_for_all := self._root_failure or self._ledger.stopped):
            raise error_for_all

    def _begin(self) -> Iterator[CrawledPage]:
        options = self._options
        root = self._read_root()
        # A sitemap may list pages anywhere on its site, and then those are what was asked for.
        start, depth = (
            (root.url, options.depth) if isinstance(root, Visit) else (urljoin(root.url, "/"), options.depth or 1)
        )
        self._scope = Scope(options.root_url, start, options.include, options.exclude)
        self._frontier = Frontier(self._scope, options.query, depth)
        self._frontier.take(page_key(options.root_url))
        if isinstance(root, Visit):
            if isinstance(root.outcome, DaedraError) and not isinstance(root.outcome, KeptOutError):
                self._root_failure = root.outcome
            yield from self._settle(root, layer=0, place=0)
        if self._ledger.room:
            discovery = Discovery(self._visitor, self._scope, self._pool, options.concurrency, self._deadline)
            for entry in discovery.listed_pages(root if isinstance(root, Reply) else None):
                self._frontier.add_listed(entry)
            self._ledger.sitemap_found = discovery.sitemap_found
            if discovery.incomplete:
                self._ledger.notes.append("The sitemaps are too many or too slow; only a part of them was read.")
        if self._ledger.room and not self._frontier:
            place = without_credentials(self._scope.origin + self._scope.path)
            self._ledger.notes.append(f"No link or sitemap leads to another page at or below {place}/.")

    def _read_root(self) -> Visit | Reply:
        """A Reply if the root is a sitemap."""
        url = self._options.root_url
        # If the site cannot be reached or its rules are unknown, there is nothing to go on with.
        self._visitor.allows(url)
        try:
            reply = self._visitor.download(url)
        except DaedraError as error:
            return Visit(error.url if isinstance(error, KeptOutError) else url, error)
        if next(sitemap_entries(reply.body, self._deadline), None):
            return reply
        return self._visitor.visit(url, lambda target: None, reply)

    def _follow(self) -> Iterator[CrawledPage]:
        while self._ledger.room:
            if self._options.urls_only:
                yield from self._list_if_enough_are_known()
            self._start_visits()
            if not self._running:
                return
            done, _ = wait(self._running, min(self._deadline.remaining(), _POLL_SECONDS), FIRST_COMPLETED)
            for future in sorted(done, key=lambda future: self._running[future][1]):
                candidate, place = self._running.pop(future)
                yield from self._settle(future.result(), candidate.rank.layer, place)
            if self._ledger.room:
                self._deadline.check()

    def _start_visits(self) -> None:
        options = self._options
        most_visits = _VISITS_PER_PAGE * options.max_pages + _SPARE_VISITS
        while len(self._running) < min(options.concurrency, self._ledger.room) and not self._ledger.stopped:
            if self._visits == most_visits and not self._running and self._frontier:
                self._ledger.notes.append(f"The crawl gave up after {most_visits} requests: most gave no new page.")
            if self._visits == most_visits or not (candidate := next(self._allowed(), None)):
                return
            self._visits += 1
            future = self._pool.submit(self._visitor.visit, candidate.url, self._check_hop)
            self._running[future] = candidate, self._visits

    def _allowed(self) -> Iterator[Candidate]:
        while candidate := self._frontier.pop():
            if self._visitor.allows(candidate.url):
                yield candidate
            else:
                self._ledger.record_failure(candidate.url, KeptOutError(candidate.url))
                self._deadline.check()

    def _list_if_enough_are_known(self) -> Iterator[CrawledPage]:
        """To map a site, pages are read only for the sake of their links."""
        if self._running or len(self._frontier) < self._ledger.room:
            return
        best = list(islice(self._allowed(), self._ledger.room))
        if len(best) < self._ledger.room or best[-1].rank.unwanted:
            for candidate in best:
                self._frontier.put_back(candidate)
            return
        for place, candidate in enumerate(best, self._visits + 1):
            self._ledger.places[candidate.url] = place
            yield CrawledPage(candidate.url, candidate.text)

    def _check_hop(self, target: str) -> None:
        if self._scope.address(target) is None:
            raise RefusedError(f"it redirects out of the crawl's scope, to {without_credentials(target)}")
        if page_key(target) in self._ledger.read:
            raise _AlreadyReadError

    def _settle(self, visit: Visit, layer: int, place: int) -> Iterator[CrawledPage]:
        page, ledger = visit.outcome, self._ledger
        if isinstance(page, OutOfTimeError | CrawlPausedError):
            # The requests that are under way may still finish.
            ledger.stopped = page
        elif isinstance(page, DeadlineError | CancelledError) and (self._deadline.expired or self._deadline.cancelled):
            pass
        elif isinstance(page, DaedraError):
            if not isinstance(page, _AlreadyReadError):
                ledger.record_failure(visit.url, page)
                self._frontier.add_links(visit.anchors, visit.url, layer)
        elif ledger.is_new(page, self._scope):
            self._frontier.take(page_key(page.url))
            in_text = set(page.links)
            self._frontier.add_links(sorted(visit.anchors, key=lambda link: link.url not in in_text), page.url, layer)
            if self._scope.is_wanted(page.url):
                ledger.places[page.url] = place
                self.keep(page)
                text = () if self._options.urls_only else (page.content, page.links, page.notes)
                yield CrawledPage(page.url, page.title, *text)
