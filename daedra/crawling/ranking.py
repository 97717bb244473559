"""How promising an address is, judged before its page is read. Nothing here keeps state."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from ..models.crawl import Candidate, Rank
from ..text.words import key_terms, terms
from .scope import Scope

_DATED_URL = re.compile(
    r"""(?:19|20)\d\d[-/_]\d\d?(?:[-/_]\d\d?)?(?:/?$|/?\?|&)   # ends in a date, such as /2024/05
    |[?&](?:year|month|week|day|date|ym)=                      # has a date parameter
    |/calendars?(?:/\d+/?$|\?.*\d)                             # is a numbered page of a calendar""",
    re.IGNORECASE | re.VERBOSE,
)
# Documents often repeat the site's pages.
_DOCUMENT_PATH = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|epub|rtf|csv|txt)$", re.IGNORECASE)
# Pages that serve to use a site, and have no content of their own.
_UTILITY_PAGE = re.compile(
    r"/(?:genindex[^/]*|py-modindex|search|log-?(?:in|out)|sign-?(?:in|up)|register|cart|print|404)(?:\.\w+)?(?:\?|$)",
    re.IGNORECASE,
)
# A word in the address usually names the page's subject, so it counts for more than one in a link's text.
_URL_MATCH_WEIGHT = 2


class Ranker:
    """`found_on` is the page that has the link, or None for an entry of a sitemap or of llms.txt."""

    def __init__(self, scope: Scope, query: str | None) -> None:
        self._scope = scope
        self._query_terms = set(key_terms(query or ""))

    def rank(self, url: str, key: str, link_text: str, found_on: Candidate | None, discovery_order: int) -> Rank:
        path = urlsplit(url).path
        return Rank(
            unwanted=not self._scope.is_wanted(url),
            negated_relevance=-self.relevance(key, link_text),
            low_value=self._is_low_value(url, path, key, found_on),
            outside_start_folder=not f"{path}/".startswith(f"{self._scope.start}/"),
            unlisted=found_on is not None,
            depth=found_on.rank.depth + 1 if found_on else 1,
            path_depth=_path_depth(key),
            discovery_order=discovery_order,
        )

    def calendar_steps(self, url: str, found_on: Candidate | None) -> int:
        if found_on and self._is_dated(url) and self._is_dated(found_on.url):
            return found_on.calendar_steps + 1
        return 0

    def relevance(self, key: str, link_text: str) -> int:
        if not self._query_terms:
            return 0
        _host, _, after_host = key.partition("/")
        in_url = self._query_terms.intersection(terms(after_host))
        in_link_text = self._query_terms.intersection(terms(link_text))
        return _URL_MATCH_WEIGHT * len(in_url) + len(in_link_text)

    def _is_low_value(self, url: str, path: str, key: str, found_on: Candidate | None) -> bool:
        if _UTILITY_PAGE.search(key):
            return True
        if found_on is None:
            return False
        # Sorting, filtering and paging give a page endless variants that differ only in the query string.
        is_variant = path == urlsplit(found_on.url).path
        return is_variant or self._is_dated(url) or bool(_DOCUMENT_PATH.search(path))

    def _is_dated(self, url: str) -> bool:
        # A date in the crawled folder's own name says nothing about the pages in it.
        return bool(_DATED_URL.search(url, len(self._scope.origin + self._scope.path)))


def best_of(first: Rank, second: Rank) -> Rank:
    """The better value of each field, since each link to a page may add something in its favour."""
    return Rank._make(map(min, first, second))


def _path_depth(key: str) -> int:
    address, question_mark, _query = key.partition("?")
    return address.count("/") + (1 if question_mark else 0)
