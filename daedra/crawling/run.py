"""A crawl's course: the root, the site's own lists, and then links until the budget is spent."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import count, islice
from urllib.parse import urljoin

from ..errors import CancelledError, DaedraError, DeadlineError, RefusedError
from ..models.deadline import Deadline
from ..models.page import Page
from ..models.urls import without_credentials
from ..net.messages import Reply
from ..reading.reader import Reader
from .discovery import Discovery
from .frontier import Candidate, Frontier, root_candidate
from .ledger import Ledger
from .options import CrawlOptions
from .results import CrawledPage
from .robots import KeptOutError
from .scope import Scope, page_key
from .sitemaps import is_sitemap
from .throttle import CrawlPausedError, OutOfTimeError
from .visitor import Visit, Visitor

# Failures and duplicates cost no page of the budget, so something else must end a site that has only those.
_VISITS_PER_PAGE, _SPARE_VISITS = 3, 50
# Workers notice a cancellation only between steps, and a converter may be in a long one.
_POLL_SECONDS = 0.1
# One visit may start early, before better pages are known, for this many pages of the budget.
_ROOM_PER_GUESS = 8


class _AlreadyReadError(DaedraError):
    """A redirect leads to a page that the crawl has."""


class Run:
    """All choices are made on the caller's thread; the pool only downloads and converts."""

    _scope: Scope
    _frontier: Frontier

    def __init__(self, reader: Reader, options: CrawlOptions, deadline: Deadline, ledger: Ledger) -> None:
        self._options, self._ledger = options, ledger
        self._deadline = Deadline(deadline.seconds, deadline)
        self._visitor = Visitor(reader, options, self._deadline)
        self._pool = ThreadPoolExecutor(2 * options.concurrency, thread_name_prefix="daedra-crawl")
        self._running: dict[Future[Visit], tuple[Candidate, int]] = {}
        self._visits, self._most_visits = 0, _VISITS_PER_PAGE * options.max_pages + _SPARE_VISITS
        self._places = count(1)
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
        if self._ledger.stopped and self._options.urls_only:
            yield from self._listed(filter(lambda known: not known.rank.unwanted, self._allowed()))
        elif self._ledger.room and not self._ledger.stopped:
            self._ledger.notes += self._why_no_more()

    def _begin(self) -> Iterator[CrawledPage]:
        options = self._options
        discovery = Discovery(self._visitor, self._pool, options.concurrency, self._deadline)
        # This raises if the site cannot be reached or its rules are unknown.
        if self._visitor.allows(options.root_url) and options.max_pages > 1 and "sitemap" not in options.root_url:
            discovery.ask_ahead(Scope(options.root_url, options.root_url, (), ()))
        root = self._read_root()
        # A sitemap may list pages anywhere on its site, and then those are what was asked for.
        start, depth = (
            (root.url, options.depth) if isinstance(root, Visit) else (urljoin(root.url, "/"), options.depth or 1)
        )
        self._scope = Scope(options.root_url, start, options.include, options.exclude)
        self._frontier = Frontier(self._scope, options.query, depth)
        self._frontier.take(options.root_url)
        if isinstance(root, Visit):
            self._root_failure = root.outcome if isinstance(root.outcome, DaedraError) else None
            yield from self._settle(root, root_candidate(root.url), place=0)
        if self._ledger.room:
            for entry in discovery.listed_pages(self._scope, root if isinstance(root, Reply) else None):
                self._frontier.add_listed(entry)
            self._ledger.sitemap_found = discovery.sitemap_found
            self._ledger.notes += discovery.notes

    def _read_root(self) -> Visit | Reply:
        """A Reply if the root is a sitemap."""
        url = self._options.root_url
        try:
            reply = self._visitor.download(url)
        except DaedraError as error:
            return Visit(error.url if isinstance(error, KeptOutError) else url, error)
        if is_sitemap(reply.body, self._deadline):
            return reply
        return self._visitor.visit(url, lambda target: None, reply)

    def _follow(self) -> Iterator[CrawledPage]:
        while self._ledger.room:
            if self._options.urls_only:
                yield from self._list_if_enough_are_known()
            yield from self._start_visits()
            if not self._running:
                return
            done, _ = wait(self._running, min(self._deadline.remaining(), _POLL_SECONDS), FIRST_COMPLETED)
            for future in sorted(done, key=lambda future: self._running[future][1]):
                yield from self._settle(future.result(), *self._running.pop(future))
            if self._ledger.room:
                self._deadline.check()

    def _start_visits(self) -> Iterator[CrawledPage]:
        options, ledger = self._options, self._ledger
        # Spare visits keep the connections busy while pages are converted, but are chosen with less knowledge.
        spare = min(options.concurrency - 1, ledger.room // _ROOM_PER_GUESS)
        while len(self._running) < min(options.concurrency + spare, ledger.room) and self._visits < self._most_visits:
            if ledger.stopped or not (candidate := next(self._allowed(), None)):
                return
            if not self._is_due(candidate):
                self._frontier.put_back(candidate)
                return
            if self._frontier.follows_links_of(candidate) or not (options.urls_only or candidate.rank.unwanted):
                self._visits += 1
                future = self._pool.submit(self._visitor.visit, candidate.url, self._check_hop)
                self._running[future] = candidate, next(self._places)
            elif not candidate.rank.unwanted:
                yield from self._listed([candidate])

    def _is_due(self, candidate: Candidate) -> bool:
        """The pages that are being read may lead to better ones, so a poor one must not fill the budget first."""
        if candidate.rank.unwanted:
            return all(running.rank.unwanted for running, _ in self._running.values())
        is_poor = self._options.query and not candidate.rank.relevance
        return not is_poor or len(self._running) <= self._ledger.room // _ROOM_PER_GUESS

    def _allowed(self) -> Iterator[Candidate]:
        while candidate := self._frontier.pop():
            if self._visitor.allows(candidate.url):
                yield candidate
            elif not candidate.rank.unwanted:
                self._ledger.record_failure(candidate.url, KeptOutError(candidate.url))
                self._frontier.fail(candidate)

    def _list_if_enough_are_known(self) -> Iterator[CrawledPage]:
        """To map a site, pages are read only for the sake of their links."""
        room = self._ledger.room
        if self._running or len(self._frontier) < room:
            return
        best = list(islice(self._allowed(), room))
        seeks_match = self._options.query and best and not best[0].rank.relevance
        if len(best) < room or best[-1].rank.unwanted or seeks_match:
            for candidate in best:
                self._frontier.put_back(candidate)
        else:
            yield from self._listed(best)

    def _listed(self, candidates: Iterable[Candidate]) -> Iterator[CrawledPage]:
        for candidate in islice(candidates, self._ledger.room):
            self._ledger.places[candidate.url] = next(self._places)
            yield CrawledPage(candidate.url, candidate.text)

    def _check_hop(self, target: str) -> None:
        if self._scope.address(target) is None:
            raise RefusedError(f"it redirects out of the crawl's scope, to {without_credentials(target)}")
        if page_key(target) in self._ledger.read:
            raise _AlreadyReadError

    def _settle(self, visit: Visit, candidate: Candidate, place: int) -> Iterator[CrawledPage]:
        page, ledger = visit.outcome, self._ledger
        # A duplicate or a page without text may still be the only way to others. Links in the text go first.
        in_text = set(page.links) if isinstance(page, Page) else set()
        links = sorted(visit.anchors, key=lambda link: link.url not in in_text)
        self._frontier.add_links(links, candidate._replace(url=visit.url))
        if isinstance(page, Page):
            self._frontier.take(page.url)
            if self._scope.is_wanted(page.url) and ledger.is_new(page, self._scope, self._is_coming):
                ledger.places[page.url] = place
                self.keep(page)
                text = () if self._options.urls_only else (page.content, page.links, page.notes)
                yield CrawledPage(page.url, page.title, *text)
        elif isinstance(page, OutOfTimeError | CrawlPausedError):
            # The requests that are under way may still finish.
            ledger.stopped = page
            self._frontier.put_back(candidate)
        elif isinstance(page, DeadlineError | CancelledError) and (self._deadline.expired or self._deadline.cancelled):
            self._frontier.put_back(candidate)
        elif not isinstance(page, _AlreadyReadError):
            ledger.record_failure(visit.url, page)
            self._frontier.fail(candidate)

    def _is_coming(self, key: str) -> bool:
        return key in self._frontier or any(running.key == key for running, _ in self._running.values())

    def _why_no_more(self) -> Iterator[str]:
        scope, found = self._scope, len(self._ledger.places)
        if self._visits >= self._most_visits:
            yield f"The crawl gave up after {self._visits} requests: most gave no new page."
        if self._frontier.left_a_calendar:
            yield "A series of dated pages looked like an endless calendar, and was not followed to its end."
        if not found and (self._options.include or self._options.exclude):
            yield "No page passes include and exclude. They take globs such as */api/*, not regular expressions."
        elif found == 1 and not self._visits:
            place = without_credentials(scope.origin + scope.path)
            advice = f"; to get its neighbours, crawl {place.rpartition('/')[0]}/" if scope.path else ""
            yield f"No link or sitemap leads to another page at or below {place}/{advice}"
