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
from .classify import query_topics
from .lineup import Choice
from .merge import Ranking, merge
from .order import auto_order, chain_order, ignores_filter, in_category, standing
from .race import Entry, Phase, Race
from .reports import is_truly_empty, leaves_doubt, report, search_failed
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
    choice: Choice
    strategy: str


@dataclass(frozen=True)
class Found:
    response: SearchResponse
    #: Seconds in the cache.
    ttl: float


class Searcher:
    def __init__(
        self, transport: Transport, board: HealthTracker, user_agent: str, on_report: Callable[[BackendReport], None]
    ) -> None:
        self._transport, self._board, self._user_agent, self._on_report = transport, board, user_agent, on_report

    def search(self, search: Search, deadline: Deadline) -> Found:
        """Raises SearchFailedError if there are no results and the backends could not all confirm that."""
        # Loaded first, so that a missing package is not blamed on the backends, nor its import time.
        self._transport.load()
        runner = ThreadRunner(self._transport, len(search.choice.members))
        try:
            with deadline.on_cancel(runner.wake):
                return self.search_with(runner, search, deadline)
        finally:
            runner.close()

    def search_with(self, runner: Runner, search: Search, deadline: Deadline) -> Found:
        deadline.check()
        query, entries = search.query, self._race(runner, search, deadline)
        results = merge((_ranking(entry, search) for entry in entries), query.limit)
        # Those that were not needed are left out; those that were needed and never reached are not.
        reports = tuple(report(entry, query) for entry in entries if entry.phase is not Phase.WAITING or not results)
        for backend_report in reports:
            self._on_report(backend_report)
        if not results and not is_truly_empty(entries, query):
            raise search_failed(reports, entries, query)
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
        return Found(response, _ttl(entries, response))

    def _race(self, runner: Runner, search: Search, deadline: Deadline) -> list[Entry]:
        query, choice, strategy = search.query, search.choice, search.strategy
        standings = {member: standing(state) for member, state in self._board.states(choice.members).items()}
        race = Race(
            query,
            auto_order(query, choice, standings) if strategy == "auto" else chain_order(query, choice),
            board=self._board,
            runner=runner,
            deadline=deadline,
            user_agent=self._user_agent,
            patient=strategy == "chain",
            listed=choice.listed,
        )
        try:
            if strategy == "chain":
                run_chain(race)
            elif strategy == "all":
                run_all(race, choice)
            else:
                Auto(race, choice, standings).run()
        finally:
            race.finish()
        return race.entries


def _ranking(entry: Entry, search: Search) -> Ranking:
    member = entry.member
    weight = (
        1.0
        if member.definition.provider or in_category(member, search.query, search.choice)
        else _OTHER_CATEGORY_WEIGHT
    )
    return Ranking(member, entry.hits, weight * (_IGNORED_FILTER_WEIGHT if ignores_filter(member, search.query) else 1))


def _ttl(entries: list[Entry], response: SearchResponse) -> float:
    """The shortest time among the backends that contributed, and none for an answer that failures left thin."""
    useful = [entry.member for entry in entries if entry.useful]
    # Some engine blocks nearly every search, so with two indexes heard, half the limit is not thin.
    enough = response.limit / (2 if len({member.index for member in useful}) > 1 else 1)
    complete = any(member.definition.provider for member in useful) or (useful and len(response.results) >= enough)
    if not complete and any(map(leaves_doubt, entries)):
        return 0
    names = {name for result in response.results for name in result.backends}
    return min(e.member.ttl for e in entries if e.member.name in names or (not names and e.outcome is not None))
