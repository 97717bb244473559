"""A search from start to end: order the backends, run the strategy, merge, report, and cut the list into pages.

Each page is made from the one before it, and takes the next results of one list that only grows. So pages neither
repeat nor skip a result, and a new process that gets the same replies makes the same pages.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from typing import NamedTuple

from ..backends.base import Hit
from ..errors import BackendReport
from ..models.query import Query
from ..models.results import SearchResponse, SearchResult
from ..runtime.cache import Cache
from ..runtime.deadline import Deadline
from ..services.health import HealthTracker
from ..text.language import query_language
from .attempt import Cursor
from .catalog import ConfiguredBackend, Selection
from .classify import query_topics
from .filters import ruled_out
from .hedging import Auto
from .merge import BackendRanking, merge
from .order import auto_order, in_category, track_record
from .own_instance import ask_own_instance_first
from .paging import advance, has_failed
from .reports import has_only_unrelated_results, is_truly_empty, leaves_doubt, report, ruled_out_reports, search_failed
from .run import BackendCall, Phase, SearchRun
from .runner import OpenRunner
from .strategies import run_all, run_chain

_OTHER_CATEGORY_WEIGHT = 0.7
#: How many times the backends are asked for more to fill one page.
_MAX_ROUNDS = 10


@dataclass(frozen=True)
class Search:
    """Everything that decides a search's list of results, and so its key in the cache."""

    #: The query as it was typed.
    typed: str
    query: Query
    selection: Selection
    strategy: str


@dataclass(frozen=True)
class ResultsPage:
    """One page of a search, and what is needed to make the next."""

    response: SearchResponse
    #: Seconds in the cache.
    ttl: float
    #: The merged results that come after this page.
    remaining: tuple[SearchResult, ...]
    #: Every hit so far, by which repeats are recognised.
    known: tuple[Hit, ...]
    #: The backends that may have more, by name.
    cursors: Mapping[str, Cursor]
    #: Shared by the pages of one list. A cached later page is then never mixed with a newer first page.
    list_id: object = field(default_factory=object)


class _PageKey(NamedTuple):
    list_id: object
    number: int


class Searcher:
    def __init__(
        self,
        open_runner: OpenRunner,
        health: HealthTracker,
        cache: Cache,
        user_agent: str,
        on_report: Callable[[BackendReport], None],
    ) -> None:
        self._open_runner = open_runner
        self._health = health
        self._user_agent = user_agent
        self._on_report = on_report
        self._cached_first_page = cache.cached(lambda page: page.ttl)(self._first_page)
        self._cached_next_page = cache.cached(lambda page: page.ttl)(self._next_page)

    def search(self, search: Search, page_number: int, deadline: Deadline) -> ResultsPage:
        """Raises SearchFailedError if the page has no results and the backends could not confirm that."""
        page = self._cached_first_page(search, deadline)
        for number in range(2, page_number + 1):
            page = self._cached_next_page(_PageKey(page.list_id, number), deadline, search, page)
        return page

    def _first_page(self, search: Search, deadline: Deadline) -> ResultsPage:
        query = search.query
        unfit = ruled_out(query, search.selection)
        backends = [backend for backend in search.selection.backends if backend.name not in unfit]
        cursors = {backend.name: Cursor(query.limit) for backend in backends}
        calls = self._ask_backends(search, cursors, (), deadline)
        results = () if has_only_unrelated_results(calls, query) else _merged(calls, search)
        # Those that were not needed are left out; those that were needed and never reached are not.
        reports = self._reports([call for call in calls if call.phase is not Phase.WAITING or not results], query)
        if not results and not is_truly_empty(calls, query):
            raise search_failed(reports, calls, query, unfit)
        if search.selection.named or not results:
            reports += ruled_out_reports(unfit)
        # A later page is no reason to turn to another category, or to spend on a backend that the first did without.
        names = {call.backend.name for call in calls if call.useful}
        names |= {backend.name for backend in backends if _is_usual_source(backend, search)}
        # The operator's own instance stays in any category, since it is what keeps later pages from the public engines.
        names |= {backend.name for backend in backends if backend.definition.own_instance}
        cursors = {name: cursor for name, cursor in advance(cursors, calls).items() if name in names and results}
        remaining = results[query.limit :]
        response = SearchResponse(
            query=search.typed,
            results=results[: query.limit],
            backends=reports,
            timestamp=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            region=query.region.code,
            safe_search=query.safe_search,
            limit=query.limit,
            time_range=query.time_range,
            language=query_language(query.text),
            topics=query_topics(query.text),
            has_more=bool(remaining or cursors),
        )
        return ResultsPage(response, _ttl(calls, response), remaining, _hits(calls), cursors)

    def _next_page(self, key: _PageKey, deadline: Deadline, search: Search, previous: ResultsPage) -> ResultsPage:
        query = search.query
        results, known, cursors, ttl = previous.remaining, previous.known, previous.cursors, previous.ttl
        reports = {entry.name: entry for entry in previous.response.backends}
        failed: list[BackendCall] = []
        for _ in range(_MAX_ROUNDS):
            failed_names = {call.backend.name for call in failed}
            to_ask = {name: cursor for name, cursor in cursors.items() if name not in failed_names}
            if len(results) >= query.limit or not to_ask or deadline.expired:
                break
            calls = self._ask_backends(search, to_ask, known, deadline)
            asked = [call for call in calls if call.phase is not Phase.WAITING]
            reports |= {entry.name: entry for entry in self._reports(asked, query)}
            results += _merged(calls, search)
            known += _hits(calls)
            cursors = advance(cursors, calls)
            ttl = min([ttl, *(call.backend.ttl for call in calls if call.hits)])
            failed += filter(has_failed, calls)
        if not results and cursors:
            if not failed:
                deadline.check()
            raise search_failed(tuple(report(call, query) for call in failed), failed, query, {}, page=key.number)
        remaining = results[query.limit :]
        response = replace(
            previous.response,
            results=results[: query.limit],
            backends=tuple(reports.values()),
            page=key.number,
            has_more=bool(remaining or cursors),
        )
        return ResultsPage(response, ttl, remaining, known, cursors, key.list_id)

    def _ask_backends(
        self, search: Search, cursors: Mapping[str, Cursor], known: Sequence[Hit], deadline: Deadline
    ) -> list[BackendCall]:
        """Run the strategy on the backends that have a cursor. Repeats of `known` hits do not count as results."""
        query, strategy = search.query, search.strategy
        backends = tuple(backend for backend in search.selection.backends if backend.name in cursors)
        selection = replace(search.selection, backends=backends)
        with self._open_runner(deadline) as runner:
            deadline.check()
            states = self._health.states(backends, deadline)
            track_records = {backend: track_record(state) for backend, state in states.items()}
            order = auto_order(query, selection, track_records) if strategy == "auto" else backends
            run = SearchRun(
                query,
                [BackendCall(backend, cursors[backend.name]) for backend in order],
                health=self._health,
                runner=runner,
                deadline=deadline,
                user_agent=self._user_agent,
                known=known,
                wait_for_rate_limits=strategy == "chain",
                listed=selection.listed,
            )
            try:
                if strategy != "all":
                    ask_own_instance_first(run, selection)
                if strategy == "chain":
                    run_chain(run)
                elif strategy == "all":
                    run_all(run, selection)
                else:
                    Auto(run, selection, track_records).run()
            finally:
                run.finish()
        return run.calls

    def _reports(self, calls: Sequence[BackendCall], query: Query) -> tuple[BackendReport, ...]:
        reports = tuple(report(call, query) for call in calls)
        for backend_report in reports:
            self._on_report(backend_report)
        return reports


def _is_usual_source(backend: ConfiguredBackend, search: Search) -> bool:
    return in_category(backend, search.query, search.selection) and not backend.asked_singly


def _hits(calls: Sequence[BackendCall]) -> tuple[Hit, ...]:
    return tuple(judged.hit for call in calls for judged in call.hits)


def _merged(calls: Sequence[BackendCall], search: Search) -> tuple[SearchResult, ...]:
    return merge([_ranking(call, search) for call in calls], limit=sum(len(call.hits) for call in calls))


def _ranking(call: BackendCall, search: Search) -> BackendRanking:
    backend = call.backend
    weight = 1.0
    if not backend.definition.provider and not in_category(backend, search.query, search.selection):
        weight *= _OTHER_CATEGORY_WEIGHT
    return BackendRanking(backend, call.hits, weight)


def _ttl(calls: list[BackendCall], response: SearchResponse) -> float:
    """The shortest cache time of the backends that gave results; 0 if failures may have left results out."""
    useful = [call.backend for call in calls if call.useful]
    # Some engine blocks nearly every search, so half the limit counts as complete if two indexes answered.
    indexes = {backend.index for backend in useful}
    enough = response.limit / 2 if len(indexes) > 1 else response.limit
    complete = any(backend.definition.provider for backend in useful) or (useful and len(response.results) >= enough)
    if not complete and any(map(leaves_doubt, calls)):
        return 0
    if response.results:
        return min(call.backend.ttl for call in calls if call.hits)
    return min(call.backend.ttl for call in calls if call.outcome is not None)
