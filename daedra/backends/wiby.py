"""Wiby, an index of small hobby pages."""

from __future__ import annotations

import html

from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import failure
from .common.fields import Record, records, text
from .common.query_text import keywords, truncated


class Wiby(Backend):
    name = "wiby"
    categories = ("reference",)
    pace = Pace(2, 4)
    paging = Paging("p")
    probe = "computer history"

    def applied_filters(self, query: Query) -> frozenset[str]:
        # Its time filter is not used: it goes by the day on which a page was indexed.
        return frozenset({"safe_search", "domains"} if _site_operator(query) else {"safe_search"})

    def build_request(self, query: Query, context: Context) -> Request:
        parameters = {"q": truncated(keywords(query, 5), 200) + _site_operator(query)}
        if query.safe_search == "off":
            # The filter is off whenever this parameter is there, whatever its value.
            parameters["nsfw"] = "1"
        return Request("https://wiby.me/json/", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise failure(reply)
        return Answer([_hit(page) for page in records(reply.json())])


def _site_operator(query: Query) -> str:
    """It takes one host, and has no OR."""
    return f" site:{query.include_domains[0].host}" if len(query.include_domains) == 1 else ""


def _hit(page: Record) -> Hit:
    # Every field is escaped, the address too.
    title, url, snippet, about = (
        html.unescape(text(page, name)) for name in ("Title", "URL", "Snippet", "Description")
    )
    return Hit(title, url, snippet.strip() or about)
