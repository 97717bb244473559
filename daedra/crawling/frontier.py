"""The addresses that a crawl knows and has not read yet, best first."""

from __future__ import annotations

import heapq
import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urlsplit

from ..reading.source import Anchor
from ..words import key_terms, terms
from .scope import Scope, page_key

MAX_KNOWN = 100_000
# How many pages of a calendar are reached from its other pages.
_CALENDAR_STEPS = 3
_DATED = re.compile(
    r"(?:19|20)\d\d[-/_]\d\d?(?:[-/_]\d\d?)?(?:/?$|/?\?|&)|[?&](?:year|month|week|day|date|ym)=|/calendars?[/?].*\d",
    re.I,
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub|rtf|csv|txt)$", re.I)
_FURNITURE = re.compile(
    r"/(?:genindex[^/]*|py-modindex|search|log-?(?:in|out)|sign-?(?:in|up)|register|cart|print|404)(?:\.\w+)?(?:\?|$)",
    re.I,
)
_TITLE_LENGTH = 200


class Rank(NamedTuple):
    """Lower is better, field by field."""

    #: It does not match `include`, and is read only for its links.
    unwanted: bool
    #: Minus how well its address and link text match the query.
    relevance: int
    #: One of a series that may have no end, a site's furniture, or a document, which often repeats the pages.
    doubtful: bool
    unlisted: bool
    layer: int
    path_depth: int
    arrival: int


class Candidate(NamedTuple):
    rank: Rank
    url: str
    key: str
    text: str = ""


class Frontier:
    def __init__(self, scope: Scope, query: str | None, depth: int | None) -> None:
        self._scope, self._depth = scope, depth
        self._terms = set(key_terms(query or ""))
        self._heap: list[Candidate] = []
        self._pending: dict[str, Candidate] = {}
        self._taken: set[str] = set()
        self._arrivals = itertools.count(1)
        self._calendar_steps = 0
        self._found_wanted = False

    def __len__(self) -> int:
        return len(self._pending)

    def add_listed(self, entry: Anchor) -> None:
        """An entry of a sitemap or of llms.txt counts as one link away from the root."""
        self._add(entry, 1, None)

    def add_links(self, links: Iterable[Anchor], page_url: str, page_layer: int) -> None:
        if self._depth is None or page_layer < self._depth:
            for link in links:
                self._add(link, page_layer + 1, page_url)

    def take(self, key: str) -> None:
        """That page need not be read any more."""
        self._taken.add(key)
        self._pending.pop(key, None)

    def pop(self) -> Candidate | None:
        while self._heap:
            candidate = heapq.heappop(self._heap)
            # Pages outside `include` are read only until they have led to one inside.
            if self._pending.get(candidate.key) is candidate:
                self.take(candidate.key)
                if not (candidate.rank.unwanted and self._found_wanted):
                    return candidate
        return None

    def put_back(self, candidate: Candidate) -> None:
        self._pending[candidate.key] = candidate
        heapq.heappush(self._heap, candidate)

    def _add(self, link: Anchor, layer: int, found_on: str | None) -> None:
        url = self._scope.address(link.url)
        if url is None or (key := page_key(url)) in self._taken:
            return
        known = self._pending.get(key)
        if known is None and not self._has_room_for(url, found_on):
            return
        text = link.text[:_TITLE_LENGTH]
        rank = Rank(
            unwanted=not self._scope.is_wanted(url),
            relevance=-self._matches(key, text),
            doubtful=bool(_FURNITURE.search(key)) or (found_on is not None and _is_doubtful(url, found_on)),
            unlisted=found_on is not None,
            layer=layer,
            path_depth=key.partition("?")[0].count("/") + ("?" in key),
            arrival=next(self._arrivals),
        )
        self._found_wanted |= not rank.unwanted
        if known:
            # Each link to a page may add something in its favour.
            rank = Rank._make(map(min, rank, known.rank))
            if rank == known.rank and (known.text or not text):
                return
            url, text = known.url, known.text or text
        self.put_back(Candidate(rank, url, key, text))

    def _matches(self, key: str, text: str) -> int:
        """A word in the address names the page's subject, and counts twice."""
        if not self._terms:
            return 0
        return 2 * len(self._terms.intersection(terms(key.partition("/")[2]))) + len(
            self._terms.intersection(terms(text))
        )

    def _has_room_for(self, url: str, found_on: str | None) -> bool:
        if found_on and _DATED.search(url) and _DATED.search(found_on):
            self._calendar_steps += 1
            if self._calendar_steps > _CALENDAR_STEPS:
                return False
        return len(self._pending) + len(self._taken) < MAX_KNOWN


def _is_doubtful(url: str, found_on: str) -> bool:
    """Sorting, filtering and paging give a page endless variants that differ only in the query."""
    path = urlsplit(url).path
    return path == urlsplit(found_on).path or bool(_DATED.search(url) or _DOCUMENT.search(path))
