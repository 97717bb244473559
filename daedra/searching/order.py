"""The order in which a search takes its backends."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import takewhile

from ..models.query import Query
from ..services.state import ServiceState
from .lineup import Choice, Member

LATE_TIMES_TO_LOSE_PLACE = 3
#: A backend's standing, in the order in which a search takes them.
PROVEN, UNTRIED, LATE = range(3)


def standing(state: ServiceState) -> int:
    if state.late_times >= LATE_TIMES_TO_LOSE_PLACE:
        return LATE
    return PROVEN if state.answered else UNTRIED


def in_category(member: Member, query: Query, choice: Choice) -> bool:
    return choice.named or query.category in member.definition.categories


def ignores_filter(member: Member, query: Query) -> bool:
    """Whether it would ignore a time range or strict safe search. Neither can be enforced on the results."""
    return not {"time_range", "safe_search"}.isdisjoint(member.definition.ignored_filters(query))


def chain_order(query: Query, choice: Choice) -> list[Member]:
    """The configured order. Unless the user wrote it, keyless backends that honour the filters move up."""
    if choice.listed:
        return list(choice.members)
    keyless = (member for member in choice.members if not member.definition.provider)
    preferred = iter(sorted(keyless, key=lambda member: ignores_filter(member, query)))
    return [member if member.definition.provider else next(preferred) for member in choice.members]


def leading_providers(query: Query, choice: Choice) -> list[Member]:
    """The providers that `auto` asks singly before any keyless backend."""
    providers = [
        member for member in choice.members if member.definition.provider and not member.definition.last_resort
    ]
    # Otherwise a general provider would answer every search for companies or court opinions.
    specialists = [
        member for member in providers if query.category in member.definition.categories and query.category != "web"
    ]
    at_head = takewhile(lambda member: member.definition.provider, choice.members)
    general = [
        member for member in at_head if member in providers and (choice.named or "web" in member.definition.categories)
    ]
    return general if choice.named else list(dict.fromkeys(specialists + general))


def auto_order(query: Query, choice: Choice, standings: Mapping[Member, int]) -> list[Member]:
    leaders = leading_providers(query, choice)

    def place(member: Member) -> tuple[bool, bool, bool, bool, int]:
        backend = member.definition
        preference = (False, 0) if backend.metered else (ignores_filter(member, query), standings[member])
        return backend.last_resort, not in_category(member, query, choice), backend.metered, *preference

    return leaders + sorted((member for member in choice.members if member not in leaders), key=place)
