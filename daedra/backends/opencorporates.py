"""Company records from OpenCorporates. It matches names, not questions."""

from __future__ import annotations

from ..errors import DaedraError
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import bad_key, error_body, failure, no_credit, rate_limited
from .common.fields import iso_date, joined, records, text, value_at
from .common.query_text import keywords, range_start


class OpenCorporates(Backend):
    name = "opencorporates"
    categories = ("companies",)
    paging = Paging("page", ends_at_short_reply=True)
    pace = Pace(1, 1)
    ttl = 3600
    filters = frozenset({"region", "time_range"})
    key_variable = "OPENCORPORATES_API_TOKEN"
    provider = metered = True
    probe = "national bank"

    def build_request(self, query: Query, context: Context) -> Request:
        # The default order is alphabetical.
        parameters: dict[str, str | int] = {"q": keywords(query, 8), "order": "score", "per_page": query.limit}
        if query.region.country:
            parameters["country_code"] = query.region.country.lower()
        if query.time_range:
            start = range_start(query.time_range, context.now)
            parameters["incorporation_date"] = f"{start:%Y-%m-%d}:{context.now:%Y-%m-%d}"
        # As a parameter, the token would end up in the logs of proxies.
        headers = {"Accept": "application/json", "X-API-TOKEN": context.key or ""}
        return Request("https://api.opencorporates.com/v0.4/companies/search", parameters, headers)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise self._failure(reply, context)
        return Answer([_hit(entry.get("company")) for entry in records(reply.json(), "results", "companies")])

    def _failure(self, reply: Reply, context: Context) -> DaedraError:
        message = text(error_body(reply), "error", "message")
        if reply.status == 401:
            return bad_key(reply, self.key_variable, context.key, message)
        if reply.status in (403, 429) and message:
            # Either status can mean either thing.
            too_fast = reply.status == 429 or reply.retry_after is not None or "rate limit" in message.lower()
            used_up = any(word in message.lower() for word in ("quota", "daily", "monthly"))
            return (
                rate_limited(reply, message)
                if too_fast and not used_up
                else no_credit(reply, self.key_variable, message)
            )
        return failure(reply, message)


def _hit(company: object) -> Hit:
    def labelled(label: str, name: str) -> str:
        return text(company, name) and f"{label} {text(company, name)}"

    description = joined(
        text(company, "company_type"),
        joined(labelled("no.", "company_number"), labelled("in", "jurisdiction_code"), separator=" "),
        text(company, "current_status") or ("inactive" if value_at(company, "inactive") is True else ""),
        labelled("incorporated", "incorporation_date"),
        labelled("dissolved", "dissolution_date"),
        text(company, "registered_address_in_full"),
    )
    incorporated = iso_date(text(company, "incorporation_date"))
    return Hit(text(company, "name"), text(company, "opencorporates_url"), description, incorporated)
