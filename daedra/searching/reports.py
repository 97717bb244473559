"""What each backend did in a search, and the error when none gave results."""

from __future__ import annotations

from collections.abc import Sequence

from ..backends.base import Answer
from ..errors import DaedraError, SearchFailedError
from ..models.query import Query
from ..models.results import BackendReport
from .attempt import status_of
from .race import Entry, Phase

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


def report(entry: Entry, query: Query) -> BackendReport:
    name, outcome, elapsed_ms = entry.member.name, entry.outcome, round(entry.elapsed * 1000)
    if outcome is None:
        return BackendReport(name, "skipped", detail=entry.skipped or "the search ran out of time before its turn")
    if not isinstance(outcome, Answer):
        tries = f" (asked {entry.tries} times)" if entry.tries > 1 else ""
        return BackendReport(name, status_of(outcome), 0, elapsed_ms, f"{outcome}{tries}")
    backend = entry.member.definition
    details = [outcome.note]
    for ignored in backend.ignored_filters(query):
        details.append((_LOOSE if ignored in backend.loose_filters else _IGNORED)[ignored])
    if removed := len(outcome.hits) - len(entry.hits):
        details.append(f"the domain filters removed {removed} of {len(outcome.hits)} results")
    if entry.hits and not any(judged.coverage for judged in entry.hits):
        details.append("its results have none of the query's words")
    return BackendReport(
        name, "ok" if entry.hits else "empty", len(entry.hits), elapsed_ms, "; ".join(filter(None, details))
    )


def leaves_doubt(entry: Entry) -> bool:
    """Whether the backend might have had results that we could not get."""
    return isinstance(entry.outcome, DaedraError) or entry.skipped_for_health


def is_truly_empty(entries: Sequence[Entry], query: Query) -> bool:
    said_empty = any(_confirms_empty(entry, query) for entry in entries)
    return said_empty and not any(leaves_doubt(entry) or entry.phase is Phase.WAITING for entry in entries)


def _confirms_empty(entry: Entry, query: Query) -> bool:
    """Results from the whole web that the domain filters removed say nothing about the site that was asked for."""
    if not isinstance(entry.outcome, Answer):
        return False
    return not entry.outcome.hits or "domains" not in entry.member.definition.ignored_filters(query)


def search_failed(reports: tuple[BackendReport, ...], entries: Sequence[Entry], query: Query) -> SearchFailedError:
    confirmed = [entry.member.name for entry in entries if _confirms_empty(entry, query)]
    groups = {
        "Failed": [f"{r.name} ({r.status}: {r.detail})" for r in reports if r.status not in ("empty", "skipped")],
        "Truly empty": confirmed,
        "Found only other sites, and cannot search within one": [
            r.name for r in reports if r.status == "empty" and r.name not in confirmed
        ],
        "Skipped": [f"{r.name} ({r.detail})" for r in reports if r.status == "skipped"],
    }
    lines = [f"{label}: {', '.join(items)}." for label, items in groups.items() if items]
    return SearchFailedError(
        "\n".join(["The search failed; this does not mean that nothing matches.", *lines]), reports
    )
