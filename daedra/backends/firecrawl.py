"""Firecrawl, hosted or self-hosted: its search, and the scrape that reading can fall back on."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..errors import BadReplyError, BlockedError, DaedraError, HttpError, NoTextError
from ..models.pace import Pace
from ..models.query import Query
from ..net.messages import Reply, Request
from ..text.urls import host_of
from .base import Answer, Backend, Context, Hit
from .common.failures import bad_key, error_body, failure, no_credit, rate_limited
from .common.fields import Record, number, records, text, texts, value_at
from .common.query_text import excluded_hosts, hosts, text_or_site, truncated

_API = "https://api.firecrawl.dev/v2"
_KEY_VARIABLE = "FIRECRAWL_API_KEY"


class Firecrawl(Backend):
    name = "firecrawl"
    pace = Pace(5, 60)
    filters = frozenset({"region", "safe_search", "time_range", "domains"})
    key_variable = _KEY_VARIABLE
    url_variable = "FIRECRAWL_API_URL"
    provider = metered = keyless_when_named = last_resort = True

    def build_request(self, query: Query, context: Context) -> Request:
        body: dict[str, Any] = {"query": truncated(text_or_site(query), 500), "limit": query.limit}
        # An older server rejects unknown fields, so unset ones are left out. Only one list of domains is allowed.
        optional = {
            "country": query.region.country,
            "safe": query.safe_search == "strict",
            "tbs": query.time_range and f"qdr:{query.time_range}",
            "includeDomains": hosts(query.include_domains),
            "excludeDomains": not query.include_domains and excluded_hosts(query),
        }
        return _request("search", body | {name: value for name, value in optional.items() if value}, context.key)

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        data = _data(reply)
        if data.get("web") is None:
            return Answer((), "it gives this answer too when the search behind it fails")
        return Answer(
            [Hit(text(hit, "title"), text(hit, "url"), text(hit, "description")) for hit in records(data, "web")]
        )


class Scraped(NamedTuple):
    markdown: str
    title: str
    url: str
    language: str | None


def scrape_request(url: str, *, full: bool, key: str | None, timeout: float) -> Request:
    body = {
        "url": url,
        "formats": ["markdown"],
        "onlyMainContent": not full,
        "timeout": min(max(round(timeout * 1000), 1000), 300_000),
        # Its default accepts any certificate.
        "skipTlsVerification": False,
    }
    return _request("scrape", body, key)


def parse_scrape(reply: Reply) -> Scraped:
    data = _data(reply)
    # A successful scrape may still be of the site's error page.
    status = int(number(data, "metadata", "statusCode") or 200)
    if status >= 400:
        message = f"the site answered it with HTTP {status}"
        raise BlockedError(message) if status in (401, 403, 429) else HttpError(message, status)
    if not (markdown := text(data, "markdown").strip()):
        raise NoTextError("it found no text")
    title, url, language = (next(iter(texts(data, "metadata", name)), "") for name in ("title", "url", "language"))
    return Scraped(markdown, title, url if host_of(url) else "", language or None)


def _request(action: str, body: Record, key: str | None) -> Request:
    return Request(f"{_API}/{action}", headers={"Authorization": f"Bearer {key}"} if key else {}, json=body)


def _data(reply: Reply) -> Record:
    if not reply.ok:
        raise _failure(reply)
    document = reply.json()
    if value_at(document, "success") is False:
        raise HttpError(text(document, "error") or "it reports a failure")
    if not isinstance(data := value_at(document, "data"), dict):
        raise BadReplyError("the reply has no data object; daedra needs version 2 of the API")
    return data


def _failure(reply: Reply) -> DaedraError:
    body = error_body(reply)
    message = text(body, "error")
    if reply.status == 401:
        return bad_key(reply, _KEY_VARIABLE, reply.request.headers.get("Authorization"), message)
    if reply.status == 402:
        return no_credit(reply, _KEY_VARIABLE, message)
    if reply.status == 429:
        return rate_limited(reply, message, number(body, "retry_after_seconds"))
    return failure(reply, message)
