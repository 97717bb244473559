"""A SearXNG instance of the operator's."""

from __future__ import annotations

from ..errors import BlockedError, HttpError
from ..models.pace import Pace
from ..models.query import RANGE_NAMES, SAFE_SEARCH_LEVELS, Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import error_body, failure, rate_limited
from .common.fields import Record, iso_date, records, split_leading_date, text, value_at
from .common.query_text import with_sites, without_commands
from .common.scraping import accept_language

# A placeholder, which the configured address always replaces.
_URL = "https://searxng.invalid/search"
_CATEGORIES = {"news": "news", "code": "it"}
# Words that start with these pick engines, a language or a timeout.
_COMMANDS = "!:<"
_LIMITER_ADVICE = "turn its limiter off, or add this client to pass_ip in limiter.toml"


class SearXng(Backend):
    name = "searxng"
    pace = Pace(30, 1)
    paging = Paging("pageno")
    ttl = 120
    filters = frozenset({"region", "safe_search", "time_range"})
    loose_filters = frozenset({"domains"})
    url_variable = "SEARXNG_URL"
    provider = True
    own_instance = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        return self.filters | {"category"} if query.category in _CATEGORIES else self.filters

    def build_request(self, query: Query, context: Context) -> Request:
        parameters: dict[str, str | int] = {
            "q": with_sites(without_commands(query.text, _COMMANDS), query, 2000, 400),
            "format": "json",
            "safesearch": SAFE_SEARCH_LEVELS.index(query.safe_search),
        }
        if query.region.country:
            parameters["language"] = f"{query.region.language}-{query.region.country}"
        if query.time_range:
            parameters["time_range"] = RANGE_NAMES[query.time_range]
        if query.category in _CATEGORIES:
            parameters["categories"] = _CATEGORIES[query.category]
        # Its limiter refuses a client that lacks either header, or accepts only JSON.
        return Request(_URL, parameters, {"Accept": "*/*", "Accept-Language": accept_language(query)})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if reply.status == 403:
            raise HttpError("SearXNG's JSON output is off (HTTP 403); add json to search.formats in its settings.yml")
        if reply.status == 429:
            raise rate_limited(reply, _LIMITER_ADVICE)
        if not reply.ok:
            raise failure(reply, text(error_body(reply), "error"))
        if reply.body.lstrip().startswith(b"<"):
            raise BlockedError(f"the reply is a page, not JSON; check the address, {_LIMITER_ADVICE}")
        document = reply.json()
        hits = [_hit(result) for result in records(document, "results")]
        down = _engines_down(document)
        if down and not hits:
            raise HttpError(f"SearXNG has no results, and its engines failed: {down}")
        return Answer(hits, f"some of its engines failed: {down}" if down else "")


def _hit(result: Record) -> Hit:
    snippet, leading_date = split_leading_date(text(result, "content"))
    return Hit(
        text(result, "title"), text(result, "url"), snippet, iso_date(text(result, "publishedDate")) or leading_date
    )


def _engines_down(document: object) -> str:
    """The reasons are translated, so they are only shown."""
    listed = value_at(document, "unresponsive_engines")
    pairs = listed if isinstance(listed, list) else []
    return ", ".join(": ".join(map(str, pair)) if isinstance(pair, list) else str(pair) for pair in pairs)
