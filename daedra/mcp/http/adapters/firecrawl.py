"""Firecrawl's /v2/search, /v2/scrape and /v2/map."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from datetime import datetime, timezone
from typing import Any, NamedTuple

from ....crawling.options import MAX_PAGES
from ....errors import DaedraError, DeadlineError, ExtractionError, InvalidInputError
from ....models.page import Page
from ....models.query import DAYS_IN_RANGE
from ....models.regions import country_region
from ....models.results import SearchResult
from ....reading.reader import FETCH_SECONDS
from ....runtime.arguments import MAX_SECONDS as MAX_TIMEOUT_SECONDS
from ....runtime.arguments import choice, shown, texts, whole_number
from ....runtime.deadline import CancelToken, Deadline
from ....searching.run import SEARCH_SECONDS
from ....text.urls import clean_url, hash_route, without_credentials
from ...jsonrpc import RpcError, decode
from ...tool import MAX_SECONDS
from .call import AdapterCall, Document, RequestFields

_SOURCES = ("web", "news", "images")
_FORMATS = ("markdown", "links")
_TIME_RANGES = [f"qdr:{letter}" for letter in DAYS_IN_RANGE]
#: For each page of a search, which may have a hundred.
_MAX_RESULT_LENGTH = 100_000
#: Clients send these unasked. Certificates are checked whatever `skipTlsVerification` says.
_HARMLESS_FIELDS = (
    "origin",
    "integration",
    "fastMode",
    "blockAds",
    "removeBase64Images",
    "ignoreInvalidURLs",
    "skipTlsVerification",
)
#: Filters and promises of privacy or safety. Without them the result would be wrong, so a warning is not enough.
_REFUSED_FIELDS = (
    "actions",
    "categories",
    "checkPromptInjection",
    "enterprise",
    "excludeTags",
    "lockdown",
    "redactPII",
    "threatProtection",
    "zeroDataRetention",
)


class _ScrapeOptions(NamedTuple):
    formats: list[str]
    #: For `Client.fetch`.
    arguments: dict[str, Any]
    #: The POSIX time before which the caller wants no copy to have been read.
    oldest: float
    warnings: list[str]


def scrape(call: AdapterCall) -> Document:
    call.require_tool("visit_page", "web_extract")
    fields = _json_fields(call)
    url = fields.required_text("url")
    timeout = _seconds_allowed(call, fields, FETCH_SECONDS)
    options = _scrape_options(fields)
    # `clean_url` takes only web addresses, so no file is read, whatever DAEDRA_FOLDERS allows over MCP.
    page = call.client.fetch(_without_anchor(clean_url(url)), **options.arguments, timeout=timeout, cancel=call.cancel)
    return {"success": True, "data": _scraped(page, url, options)}


def search(call: AdapterCall) -> Document:
    call.require_tool("web_search", "search_duckduckgo")
    fields = _json_fields(call)
    query = fields.required_text("query")
    deadline = Deadline(_seconds_allowed(call, fields, FETCH_SECONDS), call.cancel)
    country = fields.take("country", "")
    arguments: dict[str, Any] = {
        "limit": fields.take("limit", 10),
        "region": country_region(country).code if country else "wt-wt",
        "safe_search": "strict" if fields.take("safe", False) else "moderate",
        "include_domains": fields.take("includeDomains", []),
        "exclude_domains": fields.take("excludeDomains", []),
    }
    time_ranges, warnings = _sources(fields)
    options = None
    if "scrapeOptions" in fields:
        call.require_tool("visit_page", "web_extract")
        options = _scrape_options(RequestFields(fields.take("scrapeOptions", {})))
        warnings += options.warnings
    warnings += _check_unread(fields)

    data = {}
    for source, time_range in time_ranges.items():
        timeout = min(_remaining(deadline), call.client.settings.timeout or SEARCH_SECONDS)
        response = call.client.search(
            query, **arguments, category=source, time_range=time_range, timeout=timeout, cancel=call.cancel
        )
        data[source] = [_result(result, source, rank) for rank, result in enumerate(response.results, 1)]
    if options:
        entries = [*data.get("web", []), *data.get("news", [])]
        warnings += _add_pages(call, entries, options._replace(warnings=[]), deadline)
    return {"success": True, "data": data, **_warning(warnings)}


def map_site(call: AdapterCall) -> Document:
    call.require_tool("crawl_site")
    fields = _json_fields(call)
    url = clean_url(fields.required_text("url"))
    limit = whole_number("limit", fields.take("limit", 5000), 1, MAX_PAGES)
    query = fields.take("search", "")
    timeout = _seconds_allowed(call, fields, MAX_SECONDS)
    if fields.take("sitemap", "include") != "include":
        raise InvalidInputError("daedra always uses both the sitemap and the links; leave sitemap out")
    warnings = _check_unread(fields)

    crawl = call.client.crawl(url, max_pages=limit, query=query, urls_only=True, timeout=timeout, cancel=call.cancel)
    warnings += crawl.notes
    if crawl.errors:
        first = crawl.errors[0]
        warnings.append(f"{len(crawl.errors)} of the pages could not be read, such as {first.url}: {first.error}.")
    if crawl.blocked_by_robots:
        warnings.append(f"robots.txt forbids {len(crawl.blocked_by_robots)} of the pages.")
    if not crawl.pages:
        error_type = DeadlineError if crawl.stopped == "timeout" else ExtractionError
        raise error_type(" ".join(["No page could be listed.", *warnings]))
    links = [{"url": page.url, "title": page.title} for page in crawl.pages]
    return {"success": True, "links": links, **_warning(warnings)}


def _json_fields(call: AdapterCall) -> RequestFields:
    try:
        sent = decode(call.body)
    except RpcError as error:
        raise InvalidInputError(str(error)) from error
    if not isinstance(sent, dict):
        raise InvalidInputError(f"the body must be a JSON object, not {shown(sent)}")
    return RequestFields(sent)


def _without_anchor(address: str) -> str:
    """With an anchor daedra would give only its section, but Firecrawl's clients expect the whole page."""
    page, _, fragment = address.partition("#")
    # A fragment such as `#gid=2` or `#/guide` chooses what is read.
    return address if "=" in fragment or hash_route(address) else page


def _check_unread(fields: RequestFields) -> list[str]:
    return fields.check_unread(harmless=_HARMLESS_FIELDS, refused=_REFUSED_FIELDS)


def _seconds_allowed(call: AdapterCall, fields: RequestFields, default: float) -> float:
    """A caller cannot have more than the operator allows, or than the server waits for when it stops."""
    most = min(call.client.settings.timeout or MAX_SECONDS, MAX_SECONDS)
    if "timeout" not in fields:
        return min(call.client.settings.timeout or default, most)
    milliseconds = whole_number("timeout", fields.take("timeout", 0), 1, MAX_TIMEOUT_SECONDS * 1000)
    return min(milliseconds / 1000, most)


def _remaining(deadline: Deadline) -> float:
    """The client takes no timeout of 0. With the least one it reports that the time has run out."""
    return max(deadline.remaining(), 0.001)


def _typed_entries(fields: RequestFields, name: str, default: str) -> list[RequestFields]:
    """A list whose entries are objects with a `type`, or only the name of that type."""
    return [
        RequestFields(entry if isinstance(entry, dict) else {"type": entry}) for entry in fields.take(name, [default])
    ]


def _sources(fields: RequestFields) -> tuple[dict[str, str | None], list[str]]:
    """The time range of each source to search, and any warnings."""
    common_tbs = fields.take("tbs", "")
    time_ranges, warnings = {}, []
    for source in _typed_entries(fields, "sources", "web"):
        name = choice("source", source.take("type", ""), _SOURCES)
        tbs = source.take("tbs", common_tbs)
        time_ranges[name] = choice("tbs", tbs, _TIME_RANGES).removeprefix("qdr:") if tbs else None
        warnings += _check_unread(source)
    return time_ranges, warnings


def _scrape_options(fields: RequestFields) -> _ScrapeOptions:
    asked = [entry.required_text("type") for entry in _typed_entries(fields, "formats", "markdown")]
    formats = [name for name in _FORMATS if name in asked]
    lacking = ", ".join(shown(name) for name in asked if name not in _FORMATS)
    if not formats:
        raise InvalidInputError(f"daedra gives the formats markdown and links, not {lacking}")
    arguments = {
        "full": not fields.take("onlyMainContent", True),
        "selector": ", ".join(texts("includeTags", fields.take("includeTags", []), 100, 500)) or None,
    }
    oldest = 0.0
    if "maxAge" in fields:
        milliseconds = whole_number("maxAge", fields.take("maxAge", 0), 0, 2**63)
        # A page's timestamp is in whole seconds.
        oldest = int(datetime.now(timezone.utc).timestamp() - milliseconds / 1000)
    warnings = [f"Left out, because daedra gives only markdown and links: {lacking}."] if lacking else []
    if not fields.take("storeInCache", True):
        warnings.append("storeInCache was not applied: daedra keeps pages in memory for DAEDRA_CACHE_TTL seconds.")
    return _ScrapeOptions(formats, arguments, oldest, warnings + _check_unread(fields))


def _scraped(page: Page, asked_url: str, options: _ScrapeOptions) -> Document:
    warnings = [*options.warnings, *page.notes]
    if page.part and page.part.next_index is not None:
        warnings.append(f"This is only the first {len(page.content):,} characters; scrape the page to get all of it.")
    if datetime.fromisoformat(page.timestamp).timestamp() < options.oldest:
        warnings.append(f"maxAge was not applied: this copy is from the cache, and was read at {page.timestamp}.")
    metadata = {
        "title": page.title,
        "sourceURL": without_credentials(asked_url),
        "url": page.url,
        "statusCode": 200,
        "language": page.language,
        "author": page.author,
        "publishedTime": page.published,
    }
    contents = {"markdown": page.content, "links": list(page.links)}
    chosen = {name: contents[name] for name in options.formats}
    return {**chosen, "metadata": _without_nulls(metadata), **_warning(warnings)}


def _result(result: SearchResult, source: str, rank: int) -> Document:
    details = result.details
    by_source: dict[str, Document] = {
        "web": {"description": result.description},
        "news": {
            "snippet": result.description,
            "date": result.published_date,
            "imageUrl": details.get("thumbnail_url"),
        },
        "images": {
            "imageUrl": details.get("image_url"),
            "imageWidth": details.get("width"),
            "imageHeight": details.get("height"),
        },
    }
    return _without_nulls({"url": result.url, "title": result.title, **by_source[source], "position": rank})


def _add_pages(call: AdapterCall, entries: list[Document], options: _ScrapeOptions, deadline: Deadline) -> list[str]:
    """Add its page to each entry, or else why that could not be read. Returns any warning."""
    seconds = _remaining(deadline)
    # The timeout of `fetch_many` is for each page, so a timer ends the batch as a whole.
    batch = CancelToken(call.cancel)
    timer = threading.Timer(seconds, batch.cancel)
    timer.start()
    try:
        urls = [_without_anchor(entry["url"]) for entry in entries]
        arguments = {**options.arguments, "max_length": _MAX_RESULT_LENGTH, "timeout": seconds}
        pages = list(call.client.fetch_many(urls, cancel=batch, **arguments))
    finally:
        timer.cancel()
    for entry, page in zip(entries, pages, strict=True):
        if isinstance(page, DaedraError):
            reason = "the time ran out" if page.kind == "cancelled" else str(page)
            entry["metadata"] = {"sourceURL": entry["url"], "error": reason}
        else:
            entry |= _scraped(page, entry["url"], options)
    unread = sum(isinstance(page, DaedraError) for page in pages)
    return [f"{unread} of {len(pages)} pages could not be read; each has a metadata.error."] if unread else []


def _warning(sentences: Iterable[str]) -> Document:
    text = " ".join(dict.fromkeys(sentences))
    return {"warning": text} if text else {}


def _without_nulls(document: Document) -> Document:
    return {name: value for name, value in document.items() if value is not None}
