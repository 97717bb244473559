"""A search as the caller asked for it, checked and in one spelling."""

from __future__ import annotations

from dataclasses import dataclass

from ..text.urls import Site
from .regions import WORLD, Region

MAX_QUERY_LENGTH = 2000
MAX_LIMIT = 100
MAX_PAGE = 50
SAFE_SEARCH_LEVELS = ("off", "moderate", "strict")
DAYS_IN_RANGE = {"d": 1, "w": 7, "m": 30, "y": 365}
RANGE_NAMES = {"d": "day", "w": "week", "m": "month", "y": "year"}


@dataclass(frozen=True)
class Query:
    """`text` is the query without its `site:` operators, which have joined the domain filters. It may be empty."""

    text: str
    limit: int = 10
    region: Region = WORLD
    safe_search: str = "moderate"
    #: `d`, `w`, `m`, `y` or None.
    time_range: str | None = None
    category: str = "web"
    include_domains: tuple[Site, ...] = ()
    exclude_domains: tuple[Site, ...] = ()

    def allows(self, url: str) -> bool:
        """Whether the domain filters let this address through."""
        if any(site.contains(url) for site in self.exclude_domains):
            return False
        return not self.include_domains or any(site.contains(url) for site in self.include_domains)
