"""Marginalia, an engine for the small, non-commercial web."""

from __future__ import annotations

from urllib.parse import quote

from ..models.pace import Pace
from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.failures import bad_key, failure, rate_limited
from .common.fields import records, text
from .common.query_text import keywords, truncated

_LANGUAGES = ("sv", "fr", "de", "fa")
_NSFW_TIERS = {"off": 0, "moderate": 1, "strict": 2}
_MINUTE_COOLDOWN, _DAILY_COOLDOWN = 60, 3600


class Marginalia(Backend):
    name = "marginalia"
    paging = Paging("page", ends_at_short_reply=True)
    pace = Pace(1, 5)
    # The allowance without a key is shared by the whole world, so there is nothing to count.
    quota_with_key = Quota(2000, "day")
    metered_with_key = True
    key_variable = "MARGINALIA_API_KEY"

    def applied_filters(self, query: Query) -> frozenset[str]:
        # Its tier for strict safe search is not documented, and it knows a page's age only by a guessed year.
        applied = {
            "region": query.region.language in ("en", *_LANGUAGES),
            "domains": bool(_site_operator(query)),
        }
        return frozenset(filter(applied.get, applied))

    def build_request(self, query: Query, context: Context) -> Request:
        # It discards a query of twelve terms, and refuses one of 1,000 characters.
        terms = truncated(keywords(query), 700) + _site_operator(query)
        parameters: dict[str, str | int] = {"count": query.limit, "nsfw": _NSFW_TIERS[query.safe_search]}
        if query.region.language in _LANGUAGES:
            parameters["lang"] = query.region.language
        if context.key:
            url = "https://api2.marginalia-search.com/search"
            return Request(url, {"query": terms, **parameters}, {"API-Key": context.key})
        # On the new API the whole world shares one daily allowance for the key `public`.
        return Request(f"https://api.marginalia.nu/public/search/{quote(terms, safe='')}", parameters)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if reply.status in (429, 503):
            daily = reply.headers.get("api-remaining-daily-capacity") == "0" or reply.body.startswith(b"Daily Limit")
            raise rate_limited(reply, "daily limit" if daily else "", _DAILY_COOLDOWN if daily else _MINUTE_COOLDOWN)
        if reply.status == 401 and context.key:
            raise bad_key(reply, self.key_variable, context.key)
        if not reply.ok:
            raise failure(reply)
        found = records(reply.json(), "results")
        return Answer([Hit(text(hit, "title"), text(hit, "url"), text(hit, "description")) for hit in found])


def _site_operator(query: Query) -> str:
    """It takes one site, which cannot be a top-level domain. Without `*.` it would leave out the subdomains."""
    if len(query.include_domains) != 1 or "." not in query.include_domains[0].host:
        return ""
    return f" site:*.{query.include_domains[0].host.removeprefix('www.')}"
