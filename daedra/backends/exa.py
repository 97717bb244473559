"""Exa's search by meaning."""

from __future__ import annotations

from typing import Any

from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.failures import bad_key, error_body, failure, no_credit
from .common.fields import Record, iso_date, records, text, texts
from .common.query_text import excluded_hosts, hosts, range_start, text_or_site


class Exa(Backend):
    name = "exa"
    pace = Pace(10, 1)
    filters = frozenset({"region", "safe_search", "time_range", "domains"})
    # Its time filter lets pages without a date through.
    filtered_by_date = True
    key_variable = "EXA_API_KEY"
    provider = metered = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        return self.filters | {"category"} if query.category == "news" else self.filters

    def build_request(self, query: Query, context: Context) -> Request:
        body: dict[str, Any] = {
            "query": text_or_site(query),
            "type": "auto",
            "numResults": query.limit,
            # Without this there is no snippet at all.
            "contents": {"highlights": {"maxCharacters": 400}},
        }
        start = query.time_range and range_start(query.time_range, context.now)
        optional = {
            "includeDomains": hosts(query.include_domains),
            "excludeDomains": excluded_hosts(query),
            "startPublishedDate": start and f"{start:%Y-%m-%dT%H:%M:%S}.000Z",
            "userLocation": query.region.country,
            "moderation": query.safe_search == "strict",
            "category": "news" if query.category == "news" else None,
        }
        body |= {name: value for name, value in optional.items() if value}
        return Request("https://api.exa.ai/search", headers={"x-api-key": context.key or ""}, json=body)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            message = text(error_body(reply), "error")
            if reply.status == 401:
                raise bad_key(reply, self.key_variable, context.key, message)
            raise no_credit(reply, self.key_variable, message) if reply.status == 402 else failure(reply, message)
        return Answer([_hit(result) for result in records(reply.json(), "results")])


def _hit(result: Record) -> Hit:
    description = " … ".join(texts(result, "highlights")) or text(result, "summary") or text(result, "text")
    return Hit(text(result, "title"), text(result, "url"), description, iso_date(text(result, "publishedDate")))
