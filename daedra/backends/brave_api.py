"""The Brave Search API."""

from __future__ import annotations

import re

from ..errors import DaedraError
from ..models.query import Query
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit, Paging
from .common.brave_index import COUNTRIES, brave_filters
from .common.failures import bad_key, error_body, failure, no_credit, rate_limited
from .common.fields import Record, from_markup, iso_date, records, text, value_at
from .common.query_text import with_sites

_MAX_RESULTS = 20
# Any other language fails the request.
_LANGUAGE_CODES = """
    ar bg bn ca cs da de en es et eu fi fr gl gu he hi hr hu is it kn ko lt lv ml mr ms nl pa pl ro ru sk sl sr sv ta
    te th tr uk vi"""
_LANGUAGES = {code: code for code in _LANGUAGE_CODES.split()}
_LANGUAGES |= {"ja": "jp", "no": "nb", "pt": "pt-pt", "zh": "zh-hans"}
_VARIANTS = {"pt-BR": "pt-br", "zh-TW": "zh-hant", "zh-HK": "zh-hant", "zh-MO": "zh-hant", "en-GB": "en-gb"}


class BraveApi(Backend):
    name = "brave-api"
    paging = Paging("offset", second=1)
    index = "brave"
    key_variable = "BRAVE_API_KEY"
    provider = metered = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        return brave_filters(query)

    def build_request(self, query: Query, context: Context) -> Request:
        _, country, language = query.region
        parameters: dict[str, str | int] = {
            "q": with_sites(query.text, query, 400, 50),
            "count": min(query.limit, _MAX_RESULTS),
            "safesearch": query.safe_search,
            "country": country if country in COUNTRIES else "ALL",
            "result_filter": "web",
            "text_decorations": "false",
        }
        if search_language := _VARIANTS.get(f"{language}-{country}") or _LANGUAGES.get(language):
            parameters["search_lang"] = search_language
        if query.time_range:
            parameters["freshness"] = f"p{query.time_range}"
        headers = {"Accept": "application/json", "X-Subscription-Token": context.key or ""}
        return Request("https://api.search.brave.com/res/v1/web/search", parameters, headers)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        if not reply.ok:
            raise self._failure(reply, context)
        document = reply.json()
        if value_at(document, "query") is not None and document.get("web") is None:
            return Answer(())
        return Answer([_hit(result) for result in records(document, "web", "results")])

    def _failure(self, reply: Reply, context: Context) -> DaedraError:
        body = error_body(reply)
        code, message = text(body, "error", "code"), text(body, "error", "detail")
        if code == "SUBSCRIPTION_TOKEN_INVALID" or reply.status == 401:
            return bad_key(reply, self.key_variable, context.key, message)
        if code == "QUOTA_LIMITED" or reply.status == 402:
            return no_credit(reply, self.key_variable, message)
        if code == "RATE_LIMITED" or reply.status == 429:
            # The first of the two figures is for the limit per second.
            reset = re.match(r"\d{1,9}", reply.headers.get("x-ratelimit-reset", ""))
            if reset:
                return rate_limited(reply, message, max(1.0, float(reset[0])))
            return rate_limited(reply, message, 1.0 if code else None)
        return failure(reply, message)


def _hit(result: Record) -> Hit:
    description = from_markup(text(result, "description"))
    return Hit(text(result, "title"), text(result, "url"), description, iso_date(text(result, "page_age")))
