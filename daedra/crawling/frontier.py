"""The addresses that a crawl knows and has not read yet, best first."""

from __future__ import annotations

import heapq
import itertools
import re
from collections.abc import Iterable
from functools import lru_cache, partial
from typing import NamedTuple
from urllib.parse import urlsplit

from ..models.source import Anchor
from ..text.words import key_terms, terms
from .scope import Scope, page_key

MAX_KNOWN = 100_000
# How many links in a row are followed from one dated page to another.
_CALENDAR_STEPS = 2
_DATED = re.compile(
    r"(?:19|20)\d\d[-/_]\d\d?(?:[-/_]\d\d?)?(?:/?$|/?\?|&)|[?&](?:year|month|week|day|date|ym)=|/calendars?(?:/\d+/?$|\?.*\d)",
    re.I,
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub|rtf|csv|txt)$", re.I)
_FURNITURE = re.compile(
    r"/(?:genindex[^/]*|py-modindex|search|log-?(?:in|out)|sign-?(?:in|up)|register|cart|print|404)(?:\.\w+)?(?:\?|$)",
    re.I,
)
_TITLE_LENGTH = 200
# After this many failures of listed pages, the links are trusted more than the lists.
_STALE_ENTRIES = 10


class Rank(NamedTuple):
    """Lower is better, field by field."""

    #: It does not match `include`, and is read only for its links.
    unwanted: bool
    #: Minus how well its address and link text match the query.
    relevance: int
    #: One of a series that may have no end, a site's furniture, or a document, which often repeats the pages.
    doubtful: bool
    #: Outside the folder that the root's redirect led to.
    elsewhere: bool
    unlisted: bool
    layer: int
    path_depth: int
    arrival: int


class Candidate(NamedTuple):
    rank: Rank
    url: str
    key: str
    text: str = ""
    calendar_steps: int = 0


class Frontier:
    def __init__(self, scope: Scope, query: str | None, depth: int | None) -> None:
        self._scope, self._depth = scope, depth
        self._terms = set(key_terms(query or ""))
        self._heap: list[Candidate] = []
        self._pending: dict[str, Candidate] = {}
        #: The address under which each page was asked for, and another spelling to try if that fails.
        self._taken: dict[str, str] = {}
        self._spellings: dict[str, str] = {}
        self._failed: set[str] = set()
        self._arrivals = itertools.count(1)
        # Every page repeats the site's navigation.
        self._locate = lru_cache(maxsize=2048)(partial(_locate, scope))
        self._stale_entries = 0
        self._lists_wanted = False
        self.left_a_calendar = False

    def __len__(self) -> int:
        return len(self._pending)

    def __contains__(self, key: str) -> bool:
        return key in self._pending

    def add_listed(self, entry: Anchor) -> None:
        """An entry of a sitemap or of llms.txt counts as one link away from the root."""
        self._add(entry, None)

    def add_links(self, links: Iterable[Anchor], page: Candidate) -> None:
        if self.follows_links_of(page):
            for link in links:
                self._add(link, page)

    def follows_links_of(self, page: Candidate) -> bool:
        return self._depth is None or page.rank.layer < self._depth

    def take(self, url: str) -> None:
        """That page need not be read any more."""
        self._taken.setdefault(key := page_key(url), url)
        self._pending.pop(key, None)

    def pop(self) -> Candidate | None:
        while self._heap:
            candidate = heapq.heappop(self._heap)
            if self._pending.get(candidate.key) is candidate:
                del self._pending[candidate.key]
                self._taken[candidate.key] = candidate.url
                # Where the site lists the wanted pages, the others need not be searched for links to them.
                if not (candidate.rank.unwanted and self._lists_wanted):
                    return candidate
        return None

    def put_back(self, candidate: Candidate) -> None:
        self._taken.pop(candidate.key, None)
        self._pending[candidate.key] = candidate
        heapq.heappush(self._heap, candidate)

    def fail(self, candidate: Candidate) -> None:
        """The address gave no page, but another spelling of it still may."""
        self._failed.add(candidate.url)
        self._taken.pop(candidate.key, None)
        if (other := self._spellings.pop(candidate.key, None)) and other not in self._failed:
            self.put_back(candidate._replace(url=other))
        if not candidate.rank.unlisted:
            self._stale_entries += 1
            if self._stale_entries == _STALE_ENTRIES:
                for listed in [each for each in self._pending.values() if not each.rank.unlisted]:
                    self.put_back(listed._replace(rank=listed.rank._replace(doubtful=True)))

    def _add(self, link: Anchor, found_on: Candidate | None) -> None:
        url, key = self._locate(link.url.partition("#")[0])
        if not url or url in self._failed:
            return
        known = self._pending.get(key)
        if url != (known.url if known else self._taken.get(key, url)):
            self._spellings[key] = url
        if key in self._taken or (known is None and len(self._pending) + len(self._taken) >= MAX_KNOWN):
            return
        steps = found_on.calendar_steps + 1 if found_on and self._is_dated(url) and self._is_dated(found_on.url) else 0
        if steps > _CALENDAR_STEPS:
            self.left_a_calendar |= known is None
            return
        text = link.text[:_TITLE_LENGTH]
        rank = self._rank(url, key, text, found_on)
        self._lists_wanted |= found_on is None and not rank.unwanted
        if known:
            # Each link to a page may add something in its favour.
            rank = Rank._make(map(min, rank, known.rank))
            if rank == known.rank and (known.text or not text):
                return
            url, text, steps = known.url, known.text or text, min(steps, known.calendar_steps)
        self.put_back(Candidate(rank, url, key, text, steps))

    def _rank(self, url: str, key: str, text: str, found_on: Candidate | None) -> Rank:
        path = urlsplit(url).path
        # Sorting, filtering and paging give a page endless variants that differ only in the query.
        is_variant = found_on and (path == urlsplit(found_on.url).path or self._is_dated(url) or _DOCUMENT.search(path))
        # A word in the address names the page's subject, and counts twice.
        places = (key.partition("/")[2],) * 2 + (text,) if self._terms else ()
        return Rank(
            unwanted=not self._scope.is_wanted(url),
            relevance=-sum(len(self._terms.intersection(terms(place))) for place in places),
            doubtful=bool(is_variant or _FURNITURE.search(key)),
            elsewhere=not f"{path}/".startswith(f"{self._scope.start}/"),
            unlisted=found_on is not None,
            layer=found_on.rank.layer + 1 if found_on else 1,
            path_depth=key.partition("?")[0].count("/") + ("?" in key),
            arrival=next(self._arrivals),
        )

    def _is_dated(self, url: str) -> bool:
        return bool(_DATED.search(url, len(self._scope.origin + self._scope.path)))


def _locate(scope: Scope, link: str) -> tuple[str, str]:
    url = scope.address(link)
    return (url, page_key(url)) if url else ("", "")


def root_candidate(url: str) -> Candidate:
    return Candidate(Rank(False, 0, False, False, True, 0, 0, 0), url, page_key(url))
