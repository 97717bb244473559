"""Which addresses a crawl queues, and which it reads next. The queue itself is kept in the CrawlState."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from typing import TYPE_CHECKING

from ..models.crawl import Candidate, CandidateStatus, Rank
from ..models.source import Anchor
from ..text.urls import hash_route
from .calendars import STEPS_KEPT, is_too_far
from .options import CrawlOptions
from .ranking import Ranker, best_of
from .scope import Scope, page_key
from .state import CrawlState
from .tool_pages import ToolPages

if TYPE_CHECKING:
    from .store.pages import PageRecord

MAX_CANDIDATES = 100_000
_MAX_LINK_TEXT = 200
# After this many listed pages have failed, the lists count as outdated, and linked pages go first.
_MAX_LISTED_FAILURES = 10
# A visit is speculative if it starts before the running ones have shown their links, which may be better.
# One is allowed for this many pages that the crawl still needs.
_PAGES_PER_SPECULATIVE_VISIT = 8
# Any link to a page gives it a better place in the queue than this.
_LAST_IN_QUEUE = 10**9
# No match between a query and a link is as good as this.
_HIGHEST_RELEVANCE = 10**6


class Frontier:
    """A candidate that is handed out comes back through `finish`, `fail` or `requeue`.

    `robots_allow` says whether robots.txt permits an address.
    """

    def __init__(
        self, state: CrawlState, scope: Scope, options: CrawlOptions, robots_allow: Callable[[str], bool]
    ) -> None:
        self._state = state
        self._candidates = state.candidates
        self._scope = scope
        self._options = options
        self._max_depth = state.crawl_pass.max_depth
        self._robots_allow = robots_allow
        self._tool_pages = ToolPages(state)
        self._ranker = Ranker(scope, options.query)
        # Every page repeats the site's navigation, so most links have been seen before.
        self._url_and_key = lru_cache(maxsize=2048)(partial(_url_and_key, scope))

    # Adding to the queue

    def add_listed(self, entry: Anchor) -> None:
        """Add an entry of a sitemap or of llms.txt. It counts as one link away from the root."""
        self._add(entry, found_on=None)

    def add_links(self, links: Iterable[Anchor], found_on: Candidate, calendar_steps: int) -> None:
        """`calendar_steps` is for those of the links that lead to dated pages."""
        if self._follows_links_of(found_on):
            for link in links:
                self._add(link, found_on, calendar_steps)

    def add_stored(self, record: PageRecord) -> None:
        """Add a page of an earlier pass, behind all others, unless it is known or these options leave it out."""
        is_selected = self._scope.address(record.url) and self._scope.is_wanted(record.url)
        is_within_depth = self._max_depth is None or record.depth <= self._max_depth
        is_known = self._candidates.get(record.key) or record.url in self._state.failed_urls
        if is_selected and is_within_depth and not is_known:
            rank = Rank(
                low_value=True,
                outside_start_folder=True,
                unlisted=True,
                depth=record.depth,
                path_depth=_LAST_IN_QUEUE,
                discovery_order=_LAST_IN_QUEUE + record.id,
            )
            # A stored page stays, but a calendar must not grow from its last page with every pass.
            steps = STEPS_KEPT - 1 if self._scope.is_dated(record.url) else 0
            self._candidates.put(Candidate(record.key, record.url, rank, link_text=record.title, calendar_steps=steps))

    def _add(self, link: Anchor, found_on: Candidate | None, calendar_steps: int = 0) -> None:
        located = self._url_and_key(link.url.partition("#")[0] + hash_route(link.url))
        if located is None:
            return
        url, key = located
        if url in self._state.failed_urls:
            return
        known = self._candidates.get(key)
        if known is None and self._candidates.counts.total() >= candidate_limit(self._options):
            self._state.progress.links_dropped = True
            return
        if known and url not in (known.url, known.alternative_url):
            known = known._replace(alternative_url=url)
            self._candidates.put(known)
        if known and known.status is not CandidateStatus.QUEUED:
            return

        progress = self._state.progress
        if calendar_steps and not self._scope.is_dated(url):
            calendar_steps = 0
        if found_on and calendar_steps and is_too_far(url, found_on.url, calendar_steps):
            if known is None:
                progress.calendar_cut_short = True
            return
        link_text = link.text[:_MAX_LINK_TEXT]
        progress.links_ranked += 1
        rank = self._ranker.rank(url, key, link_text, found_on, discovery_order=progress.links_ranked)
        if not rank.unlisted and not rank.unwanted:
            progress.wanted_page_listed = True

        if known is None:
            self._candidates.put(Candidate(key, url, rank, link_text=link_text, calendar_steps=calendar_steps))
            return
        improved = known._replace(rank=best_of(rank, known.rank), link_text=known.link_text or link_text)
        if improved != known:
            self._candidates.put(improved._replace(calendar_steps=min(calendar_steps, known.calendar_steps)))

    def _follows_links_of(self, candidate: Candidate) -> bool:
        return self._max_depth is None or candidate.rank.depth < self._max_depth

    def reorder(self, first: Iterable[str]) -> None:
        """Order the queue for this call's query, if an earlier call had another, and put `first` at its head."""
        if self._state.crawl_pass.query != self._options.query:
            self._state.crawl_pass.query = self._options.query
            for candidate in self._candidates.queued():
                self._set_relevance(candidate, self._ranker.relevance(candidate.key, candidate.link_text))
        for url in first:
            self.put_first(page_key(url))

    def put_first(self, key: str) -> None:
        if known := self._candidates.get(key):
            self._set_relevance(known, _HIGHEST_RELEVANCE)

    def _set_relevance(self, candidate: Candidate, relevance: int) -> None:
        if candidate.rank.negated_relevance != -relevance:
            self._candidates.put(candidate._replace(rank=candidate.rank._replace(negated_relevance=-relevance)))

    # Choosing from the queue

    def next_to_start(self, running: Collection[Candidate], pages_needed: int) -> Candidate | None:
        """The best candidate; None if there is none, or if it is better to wait for the `running` visits."""
        speculative_visits = pages_needed // _PAGES_PER_SPECULATIVE_VISIT
        # A visit frees its connection while it converts the page, so a few extra visits keep the connections busy.
        extra_visits = min(self._options.concurrency - 1, speculative_visits)
        if len(running) >= min(self._options.concurrency + extra_visits, pages_needed):
            return None
        candidate = next(self._best_first(), None)
        if candidate is None:
            return None
        # The running visits may find better pages, so a poor candidate must not use up the budget first.
        if candidate.rank.unwanted:
            must_wait = any(not other.rank.unwanted for other in running)
        else:
            must_wait = self._misses_query(candidate) and len(running) > speculative_visits
        if must_wait:
            self.requeue(candidate)
            return None
        return candidate

    def needs_visit(self, candidate: Candidate) -> bool:
        """Whether its page must be downloaded, for its text or for its links."""
        needs_text = not self._options.urls_only and not candidate.rank.unwanted
        return needs_text or self._follows_links_of(candidate)

    def final_selection(self, pages_needed: int) -> list[Candidate]:
        """For `urls_only`: the candidates that complete the result, or none if more pages must be read for links."""
        if self._candidates.counts[CandidateStatus.QUEUED] < pages_needed:
            return []
        best = list(islice(self._best_first(), pages_needed))
        if len(best) == pages_needed and not best[-1].rank.unwanted and not self._misses_query(best[0]):
            return best
        for candidate in best:
            self.requeue(candidate)
        return []

    def remaining_wanted(self) -> Iterator[Candidate]:
        """For `urls_only`, when no more pages can be read: the queued candidates that match `include`, best first."""
        for candidate in self._best_first():
            if candidate.rank.unwanted:
                # Unwanted candidates rank last, so only such ones are left.
                self.requeue(candidate)
                return
            yield candidate

    def has_wanted_pages_left(self) -> bool:
        # Unwanted candidates rank last.
        best = self._candidates.best_queued()
        return best is not None and not best.rank.unwanted

    def _best_first(self) -> Iterator[Candidate]:
        """Take candidates from the queue, and drop those that must not or need not be read."""
        while candidate := self._candidates.best_queued():
            # Where the site lists the wanted pages, the others need not be searched for links to them.
            if candidate.rank.unwanted and self._state.progress.wanted_page_listed:
                self.finish(candidate)
            elif self._tool_pages.need_not_be_read(candidate.url):
                self._state.progress.tool_pages += 1
                self.finish(candidate)
            elif self._robots_allow(candidate.url):
                self._set_status(candidate, CandidateStatus.STARTED)
                yield candidate
            elif candidate.rank.unwanted:
                self.finish(candidate)
            else:
                self._state.add_disallowed_url(candidate.url)
                self.fail(candidate)

    def _misses_query(self, candidate: Candidate) -> bool:
        return bool(self._options.query) and candidate.rank.negated_relevance == 0

    # Recording outcomes

    def finish(self, candidate: Candidate) -> None:
        self._set_status(candidate, CandidateStatus.DONE)

    def requeue(self, candidate: Candidate) -> None:
        self._set_status(candidate, CandidateStatus.QUEUED)

    def skip(self, url: str) -> None:
        """Do not hand out this page: the crawl has reached it in another way, such as a redirect."""
        key = page_key(url)
        known = self._candidates.get(key)
        if known is None:
            self._candidates.put(Candidate(key, url, Rank(unlisted=True), CandidateStatus.DONE))
        elif known.status is CandidateStatus.QUEUED:
            self._candidates.put(known._replace(url=url, status=CandidateStatus.DONE))

    def fail(self, candidate: Candidate) -> None:
        """The address gave no page. Another spelling of it may still be tried."""
        self._state.failed_urls.add(candidate.url)
        known = self._candidates.get(candidate.key)
        alternative = known.alternative_url if known else None
        if alternative and alternative not in self._state.failed_urls:
            self._candidates.put(
                candidate._replace(url=alternative, alternative_url=None, status=CandidateStatus.QUEUED)
            )
        else:
            self._candidates.delete(candidate.key)
        if not candidate.rank.unlisted:
            self._state.progress.listed_failures += 1
            if self._state.progress.listed_failures == _MAX_LISTED_FAILURES:
                self._demote_listed()

    def _demote_listed(self) -> None:
        for candidate in self._candidates.queued():
            if not candidate.rank.unlisted:
                self._candidates.put(candidate._replace(rank=candidate.rank._replace(low_value=True)))

    def _set_status(self, candidate: Candidate, status: CandidateStatus) -> None:
        # The stored copy may be newer: a link found during the visit can add an alternative address.
        current = self._candidates.get(candidate.key) or candidate
        self._candidates.put(current._replace(status=status))


def candidate_limit(options: CrawlOptions) -> int:
    """How many addresses a crawl remembers. Some of them turn out to be duplicates, so it needs more than pages."""
    return max(MAX_CANDIDATES, 2 * options.max_pages)


def _url_and_key(scope: Scope, link: str) -> tuple[str, str] | None:
    """None unless the link leads to a page in scope."""
    url = scope.address(link)
    return (url, page_key(url)) if url else None
