"""From the arguments of a search to a Query: checking them, and taking the `site:` operators out of its text."""

from __future__ import annotations

import re

from ..errors import InvalidInputError
from ..models.query import DAYS_IN_RANGE, MAX_LIMIT, MAX_QUERY_LENGTH, RANGE_NAMES, SAFE_SEARCH_LEVELS, Query
from ..models.regions import parse_region
from ..runtime.arguments import choice, listed, shown, whole_number
from ..text.printable import printable_line
from ..text.urls import Site

MAX_DOMAINS = 100

# Models guess at these values, and none of their guesses here is ambiguous.
_RANGE_ALIASES = {name: letter for letter, name in RANGE_NAMES.items()} | {"24h": "d", "today": "d"}
_SAFE_ALIASES = {
    "none": "off",
    "false": "off",
    "medium": "moderate",
    "on": "strict",
    "true": "strict",
    "high": "strict",
}
# The first branch passes over quoted phrases, in which "site:" is text.
_SITE_OPERATOR = re.compile(r'"[^"]*"|(?:(?<!\S)OR )?(?<![^\s(])(-?)site:("[^"\s]+"|[^\s()"]+)', re.IGNORECASE)


def parse_query(
    text: object,
    *,
    limit: object = 10,
    region: object = None,
    safe_search: object = "moderate",
    time_range: object = None,
    category: str = "web",
    include_domains: object = (),
    exclude_domains: object = (),
) -> Query:
    """Raises InvalidInputError, naming the argument and its valid values.

    `category` is taken as it is: the caller checks it against the table in categories.py.
    """
    words, named_sites, banned_sites = _split_site_operators(_clean_text(text))
    included = _narrowest(named_sites, _sites("include_domains", include_domains))
    if not words and not included:
        raise InvalidInputError("the query has only exclusions; add words to search for")
    any_time = time_range is None or str(time_range).strip().lower() in ("", "any", "all", "none")
    return Query(
        text=words,
        limit=whole_number("limit", limit, 1, MAX_LIMIT),
        region=parse_region(region),
        safe_search=choice("safe_search", safe_search, SAFE_SEARCH_LEVELS, _SAFE_ALIASES),
        time_range=None if any_time else choice("time_range", time_range, DAYS_IN_RANGE, _RANGE_ALIASES),
        category=category,
        include_domains=included,
        exclude_domains=(*banned_sites, *_sites("exclude_domains", exclude_domains)),
    )


def _clean_text(text: object) -> str:
    if not isinstance(text, str):
        raise InvalidInputError(f"the query must be text, not {shown(text)}")
    if len(text) > MAX_QUERY_LENGTH:
        raise InvalidInputError(f"the query has {len(text)} characters; the limit is {MAX_QUERY_LENGTH}")
    cleaned = printable_line(text)
    if not cleaned:
        raise InvalidInputError("the query is empty; give some words to search for")
    return cleaned


def _split_site_operators(text: str) -> tuple[str, tuple[Site, ...], tuple[Site, ...]]:
    included: list[Site] = []
    excluded: list[Site] = []

    def take(match: re.Match[str]) -> str:
        if match[2] is None:
            return match[0]
        try:
            (excluded if match[1] else included).append(Site.parse(match[2].strip('",;')))
        except InvalidInputError:
            return match[0]
        return ""

    rest = _SITE_OPERATOR.sub(take, text)
    if included or excluded:
        rest = re.sub(r"(?<!\S)\(\s*\)(?!\S)", "", rest)
    return " ".join(rest.split()), tuple(included), tuple(excluded)


def _sites(name: str, value: object) -> tuple[Site, ...]:
    domains = listed(name, value)
    if len(domains) > MAX_DOMAINS:
        raise InvalidInputError(f"{name} has {len(domains)} entries; the limit is {MAX_DOMAINS}")
    return tuple(map(Site.parse, domains))


def _narrowest(first: tuple[Site, ...], second: tuple[Site, ...]) -> tuple[Site, ...]:
    """The sites that satisfy both lists."""
    if not first or not second:
        return first or second
    common = [b if a.covers(b) else a for a in first for b in second if a.covers(b) or b.covers(a)]
    if not common:
        raise InvalidInputError("the query's site: and include_domains have no site in common; drop one of them")
    return tuple(dict.fromkeys(common))
