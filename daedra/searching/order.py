"""The order in which a search takes its backends."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import takewhile

from ..models.query import Query
from ..services.state import ServiceState
from .catalog import ConfiguredBackend, Selection

LATE_TIMES_TO_LOSE_PLACE = 3
#: Track records, best first: it gave results lately; nothing is known; others keep answering before it.
PROVEN, UNTRIED, LATE = range(3)


def track_record(state: ServiceState) -> int:
    if state.late_times >= LATE_TIMES_TO_LOSE_PLACE:
        return LATE
    return PROVEN if state.answered else UNTRIED


def in_category(backend: ConfiguredBackend, query: Query, selection: Selection) -> bool:
    return selection.named or query.category in backend.definition.categories


def ignores_filter(backend: ConfiguredBackend, query: Query) -> bool:
    """Whether it would ignore a time range or strict safe search. Neither can be enforced on the results."""
    return not {"time_range", "safe_search"}.isdisjoint(backend.definition.ignored_filters(query))


def chain_order(query: Query, selection: Selection) -> list[ConfiguredBackend]:
    """The configured order. Unless the user wrote it, keyless backends that honour the filters move up."""
    if selection.listed:
        return list(selection.backends)
    keyless = (backend for backend in selection.backends if not backend.definition.provider)
    preferred = iter(sorted(keyless, key=lambda backend: ignores_filter(backend, query)))
    return [backend if backend.definition.provider else next(preferred) for backend in selection.backends]


def leading_providers(query: Query, selection: Selection) -> list[ConfiguredBackend]:
    """The providers that `auto` asks singly before any keyless backend."""
    providers = [
        backend for backend in selection.backends if backend.definition.provider and not backend.definition.last_resort
    ]
    # Otherwise a general provider would answer every search for companies or court opinions.
    specialists = [
        backend for backend in providers if query.category in backend.definition.categories and query.category != "web"
    ]
    at_head = takewhile(lambda backend: backend.definition.provider, selection.backends)
    general = [
        backend
        for backend in at_head
        if backend in providers and (selection.named or "web" in backend.definition.categories)
    ]
    return general if selection.named else list(dict.fromkeys(specialists + general))


def auto_order(
    query: Query, selection: Selection, track_records: Mapping[ConfiguredBackend, int]
) -> list[ConfiguredBackend]:
    leaders = leading_providers(query, selection)

    def place(backend: ConfiguredBackend) -> tuple[bool, bool, bool, bool, int]:
        definition = backend.definition
        preference = (False, 0) if definition.metered else (ignores_filter(backend, query), track_records[backend])
        return definition.last_resort, not in_category(backend, query, selection), definition.metered, *preference

    return leaders + sorted((backend for backend in selection.backends if backend not in leaders), key=place)
