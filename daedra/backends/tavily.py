"""Tavily's search for agents. Named in a list of backends, it also works without a key."""

from __future__ import annotations

import re
from typing import Any

from ..errors import DaedraError, HttpError
from ..models.query import RANGE_NAMES, Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.failures import bad_key, error_body, failure, no_credit, rate_limited
from .common.fields import iso_date, number, records, text
from .common.query_text import excluded_hosts, hosts, text_or_site, truncated
from .common.snippets import best_snippet

_MAX_RESULTS = 20
_MAX_QUERY_LENGTH = 400
_PLAN_LIMIT, _SPENDING_LIMIT, _NO_CAPACITY = 432, 433, 434
# It knows countries by their English names.
_COUNTRY_NAMES = """
    AR argentina, AT austria, AU australia, BE belgium, BG bulgaria, BR brazil, CA canada, CH switzerland, CL chile,
    CN china, CO colombia, CZ czech republic, DE germany, DK denmark, EE estonia, ES spain, FI finland, FR france,
    GB united kingdom, GR greece, HR croatia, HU hungary, ID indonesia, IE ireland, IL israel, IN india, IS iceland,
    IT italy, JP japan, KR south korea, LT lithuania, LV latvia, MX mexico, MY malaysia, NL netherlands, NO norway,
    NZ new zealand, PE peru, PH philippines, PK pakistan, PL poland, PT portugal, RO romania, RU russia,
    SA saudi arabia, SE sweden, SG singapore, SI slovenia, SK slovakia, TH thailand, TR turkey, TW taiwan,
    UA ukraine, US united states, VN vietnam, ZA south africa"""
_COUNTRIES = dict(re.findall(r"([A-Z]{2}) ([a-z ]+)", _COUNTRY_NAMES))


class Tavily(Backend):
    name = "tavily"
    key_variable = "TAVILY_API_KEY"
    provider = metered = keyless_when_named = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        # Its safe search is for enterprise plans only.
        applied = {"time_range": True, "domains": True, "region": _country(query), "category": query.category == "news"}
        return frozenset(filter(applied.get, applied))

    def build_request(self, query: Query, context: Context) -> Request:
        body: dict[str, Any] = {
            "query": truncated(text_or_site(query), _MAX_QUERY_LENGTH),
            "max_results": min(query.limit, _MAX_RESULTS),
        }
        optional = {
            "topic": "news" if query.category == "news" else None,
            "country": _country(query),
            "time_range": RANGE_NAMES.get(query.time_range or ""),
            "include_domains": hosts(query.include_domains),
            "exclude_domains": excluded_hosts(query),
        }
        body |= {name: value for name, value in optional.items() if value}
        headers = {"Authorization": f"Bearer {context.key}"} if context.key else {"X-Tavily-Access-Mode": "keyless"}
        return Request("https://api.tavily.com/search", headers=headers, json=body)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise self._failure(reply, context)
        hits = [
            Hit(
                text(hit, "title"),
                text(hit, "url"),
                best_snippet(text(hit, "content"), query.text),
                iso_date(text(hit, "published_date")),
            )
            for hit in records(reply.json(), "results")
        ]
        return Answer(hits)

    def _failure(self, reply: Reply, context: Context) -> DaedraError:
        body = error_body(reply)
        # The keyless mode has errors of another shape.
        message = text(body, "detail", "error") or text(body, "detail") or text(body, "error", "message")
        if (wait := number(body, "error", "retry_after_seconds")) is not None:
            return rate_limited(reply, message, wait)
        if reply.status == 401:
            return bad_key(reply, self.key_variable, context.key, message)
        if reply.status in (_PLAN_LIMIT, _SPENDING_LIMIT):
            return no_credit(reply, self.key_variable, message)
        if reply.status == _NO_CAPACITY:
            return HttpError(f"the service has no capacity (HTTP {reply.status})", reply.status, transient=True)
        return failure(reply, message)


def _country(query: Query) -> str | None:
    """A country is refused for any topic but the general one."""
    return None if query.category == "news" else _COUNTRIES.get(query.region.country)
