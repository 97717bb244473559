"""A search from start to end: order the backends, run the strategy, merge and report."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone

from ..models.deadline import Deadline
from ..models.query import Query
from ..models.results import BackendReport, SearchResponse
from ..net.transport import Transport
from ..services.health import HealthTracker
from ..text.language import query_language
from .catalog import Selection
from .classify import query_topics
from .merge import Ranking, merge
from .order import auto_order, chain_order, ignores_filter, in_category, track_record
from .reports import is_truly_empty, leaves_doubt, report, search_failed
from .run import BackendCall, Phase, SearchRun
from .runner import Runner, ThreadRunner
from .strategies import Auto, run_all, run_chain

_OTHER_CATEGORY_WEIGHT = 0.7
_IGNORED_FILTER_WEIGHT = 0.4


@dataclass(frozen=True)
class Search:
    """Everything that decides a search's answer, and so its key in the cache."""

    #: The query as it was typed.
    typed: str
    query: Query
    selection: Selection
    strategy: str


@dataclass(frozen=True)
class CacheableResponse:
    response: SearchResponse
    #: Seconds in the cache.
    ttl: float


class Searcher:
    def __init__(
        self, transport: Transport, health: HealthTracker, user_agent: str, on_report: Callable[[BackendReport], None]
    ) -> None:
        self._transport, self._health, self._user_agent, self._on_report = transport, health, user_agent, on_report

    def search(self, search: Search, deadline: Deadline) -> CacheableResponse:
        """Raises SearchFailedError if there are no results and the backends could not all confirm that."""
        # Loaded first, so that a missing package is not blamed on the backends, nor its import time.
        self._transport.load()
        runner = ThreadRunner(self._transport, len(search.selection.backends))
        try:
            with deadline.on_cancel(runner.wake):
                return self.search_with(runner, search, deadline)
        finally:
            runner.close()

    def search_with(self, runner: Runner, search: Search, deadline: Deadline) -> CacheableResponse:
        deadline.check()
        query, calls = search.query, self._ask_backends(runner, search, deadline)
        results = merge((_ranking(call, search) for call in calls), query.limit)
        # Those that were not needed are left out; those that were needed and never reached are not.
        reports = tuple(report(call, query) for call in calls if call.phase is not Phase.WAITING or not results)
        for backend_report in reports:
            self._on_report(backend_report)
        if not results and not is_truly_empty(calls, query):
            raise search_failed(reports, calls, query)
        response = SearchResponse(
            query=search.typed,
            results=results,
            backends=reports,
            timestamp=datetime.now(timezone.utc).isoformat(timespec="seconds"),
            region=query.region.code,
            safe_search=query.safe_search,
            limit=query.limit,
            time_range=query.time_range,
            language=query_language(query.text),
            topics=query_topics(query.text),
        )
        return CacheableResponse(response, _ttl(calls, response))

    def _ask_backends(self, runner: Runner, search: Search, deadline: Deadline) -> list[BackendCall]:
        query, selection, strategy = search.query, search.selection, search.strategy
        track_records = {
            backend: track_record(state) for backend, state in self._health.states(selection.backends).items()
        }
        run = SearchRun(
            query,
            auto_order(query, selection, track_records) if strategy == "auto" else chain_order(query, selection),
            health=self._health,
            runner=runner,
            deadline=deadline,
            user_agent=self._user_agent,
            wait_for_rate_limits=strategy == "chain",
            listed=selection.listed,
        )
        try:
            if strategy == "chain":
                run_chain(run)
            elif strategy == "all":
                run_all(run, selection)
            else:
                Auto(run, selection, track_records).run()
        finally:
            run.finish()
        return run.calls


def _ranking(call: BackendCall, search: Search) -> Ranking:
    backend = call.backend
    weight = (
        1.0
        if backend.definition.provider or in_category(backend, search.query, search.selection)
        else _OTHER_CATEGORY_WEIGHT
    )
    return Ranking(
        backend, call.hits, weight * (_IGNORED_FILTER_WEIGHT if ignores_filter(backend, search.query) else 1)
    )


def _ttl(calls: list[BackendCall], response: SearchResponse) -> float:
    """The shortest cache time of the backends that gave results; 0 if failures may have left results out."""
    useful = [call.backend for call in calls if call.useful]
    # Some engine blocks nearly every search, so half the limit counts as complete if two indexes answered.
    indexes = {backend.index for backend in useful}
    enough = response.limit / 2 if len(indexes) > 1 else response.limit
    complete = any(backend.definition.provider for backend in useful) or (useful and len(response.results) >= enough)
    if not complete and any(map(leaves_doubt, calls)):
        return 0
    names = {name for result in response.results for name in result.backends}
    if names:
        return min(call.backend.ttl for call in calls if call.backend.name in names)
    return min(call.backend.ttl for call in calls if call.outcome is not None)
