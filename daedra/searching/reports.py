"""What each backend did in a search, and the error when none gave results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..backends.base import Answer
from ..errors import BackendReport, DaedraError, SearchFailedError
from ..models.query import Query
from .attempt import status_of
from .order import is_specialist
from .run import BackendCall, Phase

_IGNORED = {
    "region": "cannot filter by region",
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
    allowed = len(call.hits) + len(call.repeats)
    if call.out_of_range:
        details.append(f"time_range removed {call.out_of_range} of {len(outcome.hits)} results as too old or undated")
    if other_sites := len(outcome.hits) - call.out_of_range - allowed:
        details.append(f"the domain filters removed {other_sites} of {len(outcome.hits)} results")
    if call.hits and not any(judged.coverage for judged in call.hits):
        details.append("its results have none of the query's words")
    return BackendReport(name, "ok" if allowed else "empty", allowed, elapsed_ms, "; ".join(filter(None, details)))


def ruled_out_reports(ruled_out: Mapping[str, str]) -> tuple[BackendReport, ...]:
    return tuple(BackendReport(name, "skipped", detail=f"cannot apply {unmet}") for name, unmet in ruled_out.items())


def leaves_doubt(call: BackendCall) -> bool:
    """Whether the backend might have had results that we could not get."""
    return isinstance(call.outcome, DaedraError) or call.skipped_for_health


def has_only_unrelated_results(calls: Sequence[BackendCall], query: Query) -> bool:
    """Whether all the results are specialists' and off the topic, while a general engine failed or was skipped."""
    general = [call for call in calls if not is_specialist(call.backend, query)]
    if any(call.hits for call in general) or not any(map(leaves_doubt, general)):
        return False
    return not any(call.useful or any(judged.on_topic for judged in call.hits) for call in calls)


def is_truly_empty(calls: Sequence[BackendCall], query: Query) -> bool:
    said_empty = any(_confirms_empty(call, query) for call in calls)
    return said_empty and not any(leaves_doubt(call) or call.phase is Phase.WAITING for call in calls)


def _confirms_empty(call: BackendCall, query: Query) -> bool:
    """Results that our own filters removed say nothing about the site or the time that was asked for."""
    if not isinstance(call.outcome, Answer) or call.out_of_range:
        return False
    return not call.outcome.hits or "domains" not in call.backend.definition.ignored_filters(query)


def search_failed(
    reports: tuple[BackendReport, ...],
    calls: Sequence[BackendCall],
    query: Query,
    ruled_out: Mapping[str, str],
    page: int = 1,
) -> SearchFailedError:
    confirmed = [call.backend.name for call in calls if _confirms_empty(call, query) and not call.hits]
    outdated = [call.backend.name for call in calls if call.out_of_range and not call.hits]
    groups = {
        "Failed": [
            f"{entry.name} ({entry.status}: {entry.detail})"
            for entry in reports
            if entry.status not in ("ok", "empty", "skipped")
        ],
        "Truly empty": confirmed,
        "Found nothing that is dated within the time_range": outdated,
        "Found only other sites, and cannot search within one": [
            entry.name for entry in reports if entry.status == "empty" and entry.name not in confirmed + outdated
        ],
        "Found only unrelated results": [entry.name for entry in reports if entry.status == "ok"],
        "Skipped": [f"{entry.name} ({entry.detail})" for entry in reports if entry.status == "skipped"],
    }
    for name, unmet in ruled_out.items():
        groups.setdefault(f"Not asked, because they cannot apply {unmet}", []).append(name)
    lines = [f"{label}: {', '.join(items)}." for label, items in groups.items() if items]
    if page == 1:
        headline = "The search failed; this does not mean that nothing matches."
    else:
        headline = f"The search for page {page} failed; this does not mean that there are no more results."
    return SearchFailedError("\n".join([headline, *lines]), reports + ruled_out_reports(ruled_out))
