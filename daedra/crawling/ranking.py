"""How promising an address is, judged before its page is read. Nothing here keeps state."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from ..models.crawl import Candidate, Rank
from ..text.words import key_terms, terms
from .scope import Scope
from .tool_pages import tool_of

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
        # Where all pages share one path, all are of low value, and a tool's page must still come after the articles.
        is_tool = "?" in url and tool_of(url) is not None
        return Rank(
            unwanted=not self._scope.is_wanted(url),
            negated_relevance=-self.relevance(key, link_text),
            low_value=is_tool or self._is_low_value(url, path, key, found_on),
            outside_start_folder=is_tool or not f"{path}/".startswith(f"{self._scope.start}/"),
            unlisted=found_on is not None,
            depth=found_on.rank.depth + 1 if found_on else 1,
            path_depth=_path_depth(key),
            discovery_order=discovery_order,
        )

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
        return is_variant or self._scope.is_dated(url) or bool(_DOCUMENT_PATH.search(path))


def best_of(first: Rank, second: Rank) -> Rank:
    """The better value of each field, since each link to a page may add something in its favour."""
    return Rank._make(map(min, first, second))


def _path_depth(key: str) -> int:
    address, question_mark, _query = key.partition("?")
    return address.count("/") + (1 if question_mark else 0)
