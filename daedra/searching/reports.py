"""What each backend did in a search, and the error when none gave results."""

from __future__ import annotations

from collections.abc import Sequence

from ..backends.base import Answer
from ..errors import DaedraError, SearchFailedError
from ..models.query import Query
from ..models.results import BackendReport
from .attempt import status_of
from .run import BackendCall, Phase

_IGNORED = {
    "region": "cannot filter by region",
    "safe_search": "cannot apply strict safe_search",
    "time_range": "cannot filter by time_range",
    "category": "cannot filter by category",
    "domains": "cannot search within a site, so its results were filtered afterwards",
}
_LOOSE = {name: f"cannot be relied on for {name}" for name in _IGNORED} | {
    "domains": "cannot be relied on to search within a site, so its results were filtered afterwards"
}


def report(call: BackendCall, query: Query) -> BackendReport:
    name, outcome, elapsed_ms = call.backend.name, call.outcome, round(call.elapsed * 1000)
    if outcome is None:
        return BackendReport(name, "skipped", detail=call.skipped or "the search ran out of time before its turn")
    if not isinstance(outcome, Answer):
        tries = f" (asked {call.tries} times)" if call.tries > 1 else ""
        return BackendReport(name, status_of(outcome), 0, elapsed_ms, f"{outcome}{tries}")
    definition = call.backend.definition
    details = [outcome.note]
    for ignored in definition.ignored_filters(query):
        details.append((_LOOSE if ignored in definition.loose_filters else _IGNORED)[ignored])
    if removed := len(outcome.hits) - len(call.hits):
        details.append(f"the domain filters removed {removed} of {len(outcome.hits)} results")
    if call.hits and not any(judged.coverage for judged in call.hits):
        details.append("its results have none of the query's words")
    return BackendReport(
        name, "ok" if call.hits else "empty", len(call.hits), elapsed_ms, "; ".join(filter(None, details))
    )


def leaves_doubt(call: BackendCall) -> bool:
    """Whether the backend might have had results that we could not get."""
    return isinstance(call.outcome, DaedraError) or call.skipped_for_health


def is_truly_empty(calls: Sequence[BackendCall], query: Query) -> bool:
    said_empty = any(_confirms_empty(call, query) for call in calls)
    return said_empty and not any(leaves_doubt(call) or call.phase is Phase.WAITING for call in calls)


def _confirms_empty(call: BackendCall, query: Query) -> bool:
    """Results from the whole web that the domain filters removed say nothing about the site that was asked for."""
    if not isinstance(call.outcome, Answer):
        return False
    return not call.outcome.hits or "domains" not in call.backend.definition.ignored_filters(query)


def search_failed(reports: tuple[BackendReport, ...], calls: Sequence[BackendCall], query: Query) -> SearchFailedError:
    confirmed = [call.backend.name for call in calls if _confirms_empty(call, query)]
    groups = {
        "Failed": [
            f"{entry.name} ({entry.status}: {entry.detail})"
            for entry in reports
            if entry.status not in ("empty", "skipped")
        ],
        "Truly empty": confirmed,
        "Found only other sites, and cannot search within one": [
            entry.name for entry in reports if entry.status == "empty" and entry.name not in confirmed
        ],
        "Skipped": [f"{entry.name} ({entry.detail})" for entry in reports if entry.status == "skipped"],
    }
    lines = [f"{label}: {', '.join(items)}." for label, items in groups.items() if items]
    return SearchFailedError(
        "\n".join(["The search failed; this does not mean that nothing matches.", *lines]), reports
    )
