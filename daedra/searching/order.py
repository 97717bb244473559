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


def is_specialist(backend: ConfiguredBackend, query: Query) -> bool:
    """Whether it searches neither the whole web nor the query's category. The others are the general engines."""
    return {"web", query.category}.isdisjoint(backend.definition.categories)


def leading_backends(query: Query, selection: Selection) -> list[ConfiguredBackend]:
    """The backends that `auto` asks singly before any keyless one."""

    def can_lead(backend: ConfiguredBackend) -> bool:
        # A backend with a small allowance leads only if the user put it first.
        return backend.answers_alone or backend.metered or (selection.listed and backend.asked_singly)

    at_head = [
        backend
        for backend in takewhile(can_lead, selection.backends)
        if not backend.definition.last_resort and (selection.named or "web" in backend.definition.categories)
    ]
    if selection.named or query.category == "web":
        return at_head
    # Otherwise a general provider would answer every search for companies or court opinions.
    of_category = [
        backend
        for backend in selection.backends
        if backend.answers_alone
        and not backend.definition.last_resort
        and query.category in backend.definition.categories
    ]
    return list(dict.fromkeys(of_category + at_head))


def auto_order(
    query: Query, selection: Selection, track_records: Mapping[ConfiguredBackend, int]
) -> list[ConfiguredBackend]:
    leaders = leading_backends(query, selection)

    def place(backend: ConfiguredBackend) -> tuple[int, ...]:
        # The tuples are compared item by item, and False sorts first.
        group = (
            backend.definition.last_resort,
            not in_category(backend, query, selection),
            backend.metered,
            backend.asked_singly,
            is_specialist(backend, query) and not selection.named,
        )
        if backend.metered:
            return group
        return (*group, track_records[backend])

    return leaders + sorted((backend for backend in selection.backends if backend not in leaders), key=place)
