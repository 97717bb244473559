"""The order in which a search takes its backends."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import takewhile

from ..models.query import Query
from .lineup import Choice, Member


def in_category(member: Member, query: Query, choice: Choice) -> bool:
    return choice.named or query.category in member.backend.categories


def ignores_filter(member: Member, query: Query) -> bool:
    """Whether it would ignore a time range or strict safe search. Neither can be enforced on the results."""
    return not {"time_range", "safe_search"}.isdisjoint(member.backend.ignored_filters(query))


def chain_order(query: Query, choice: Choice) -> list[Member]:
    """The configured order. Unless the user wrote it, keyless backends that honour the filters move up."""
    if choice.listed:
        return list(choice.members)
    keyless = (member for member in choice.members if not member.backend.provider)
    preferred = iter(sorted(keyless, key=lambda member: ignores_filter(member, query)))
    return [member if member.backend.provider else next(preferred) for member in choice.members]


def leading_providers(query: Query, choice: Choice) -> list[Member]:
    """The providers that `auto` asks singly before any keyless backend."""
    providers = [member for member in choice.members if member.backend.provider and not member.backend.last_resort]
    # Otherwise a general provider would answer every search for companies or court opinions.
    specialists = [
        member for member in providers if query.category in member.backend.categories and query.category != "web"
    ]
    at_head = takewhile(lambda member: member.backend.provider, choice.members)
    general = [
        member for member in at_head if member in providers and (choice.named or "web" in member.backend.categories)
    ]
    return general if choice.named else list(dict.fromkeys(specialists + general))


def auto_order(query: Query, choice: Choice, standings: Mapping[Member, int]) -> list[Member]:
    leaders = leading_providers(query, choice)

    def place(member: Member) -> tuple[bool, bool, bool, bool, int]:
        backend = member.backend
        preference = (False, 0) if backend.metered else (ignores_filter(member, query), standings[member])
        return backend.last_resort, not in_category(member, query, choice), backend.metered, *preference

    return leaders + sorted((member for member in choice.members if member not in leaders), key=place)
