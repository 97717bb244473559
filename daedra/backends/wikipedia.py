"""Wikipedia's full-text search, in the region's language."""

from __future__ import annotations

import re
from urllib.parse import quote

from ..errors import HttpError, QueryRejectedError
from ..models.pace import Pace
from ..models.query import DAYS_IN_RANGE, Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.failures import failure, rate_limited
from .common.fields import Record, from_markup, records, text, value_at
from .common.query_text import keywords, truncated

_MAX_QUERY_LENGTH = 300
_OUTAGES = ("cirrussearch-too-busy-error", "cirrussearch-backend-error", "maxlag", "readonly")


class Wikipedia(Backend):
    name = "wikipedia"
    categories = ("reference",)
    # Wikimedia allows a client without a contact 10 requests in any minute: 3 at once and 7 more.
    pace = Pace(3, 26)
    pace_with_contact = Pace(1, 1)
    filters = frozenset({"region"})
    # Its time filter uses the last edit, which says little about the subject's age.
    loose_filters = frozenset({"time_range"})

    def build_request(self, query: Query, context: Context) -> Request:
        edited = f" lasteditdate:>=now-{DAYS_IN_RANGE[query.time_range]}d" if query.time_range else ""
        # These would be wildcards, or name a namespace or a command such as insource:.
        terms = re.sub(r"[*?~:\\]", " ", keywords(query))
        parameters: dict[str, str | int] = {
            "action": "query",
            "list": "search",
            "format": "json",
            "srsearch": truncated(terms, _MAX_QUERY_LENGTH - len(edited)) + edited,
            "srlimit": query.limit,
            "srenablerewrites": 1,
        }
        return Request(f"{_site(query)}/w/api.php", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if reply.status == 429 or (reply.status == 503 and reply.retry_after is not None):
            raise rate_limited(reply, "DAEDRA_CONTACT earns a higher limit")
        if not reply.ok:
            raise failure(reply)
        document = reply.json()
        if value_at(document, "error"):
            code, info = text(document, "error", "code"), text(document, "error", "info")
            if code == "ratelimited":
                raise rate_limited(reply, info)
            if code == "cirrussearch-query-too-long":
                raise QueryRejectedError(info)
            raise HttpError(f"{code}: {info}", transient=code in _OUTAGES)
        return Answer([_hit(article, query) for article in records(document, "query", "search")])


def _site(query: Query) -> str:
    return f"https://{query.region.language or 'en'}.wikipedia.org"


def _hit(article: Record, query: Query) -> Hit:
    title = text(article, "title")
    path = quote(title.replace(" ", "_"), safe="/:(),!*@$;", errors="replace")
    return Hit(title, path and f"{_site(query)}/wiki/{path}", from_markup(text(article, "snippet")))
