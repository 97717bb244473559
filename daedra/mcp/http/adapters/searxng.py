"""SearXNG's /search, as JSON."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl

from ....errors import InvalidInputError
from ....models.query import MAX_PAGE, SAFE_SEARCH_LEVELS
from ....models.regions import language_region
from ....models.results import SearchResult
from ....runtime.arguments import choice, whole_number
from .call import AdapterCall, Document, RequestFields

_CATEGORIES = {
    "general": "web",
    "web": "web",
    "news": "news",
    "images": "images",
    "it": "code",
    "science": "papers",
    "scientific publications": "papers",
    "books": "books",
}
# These only change how SearXNG's own web page looks. `engines` is not obeyed either, but gets a warning: the engines
# that clients name are the ones that block servers.
_HARMLESS_FIELDS = ("theme", "image_proxy", "autocomplete", "results_on_new_tab")
_FAILED_STATUSES = ("blocked", "rate_limited", "timeout", "error")


def search(call: AdapterCall) -> Document:
    call.require_tool("web_search", "search_duckduckgo")
    fields = _form_fields(call)
    query = fields.required_text("q")
    if fields.take("format", "html") != "json":
        raise InvalidInputError("daedra has no search page; send format=json")
    category, warnings = _category(fields.take("categories", "general"))
    pageno = fields.take("pageno", "1")
    page = whole_number("pageno", int(pageno) if re.fullmatch("[0-9]{1,9}", pageno) else pageno, 1, MAX_PAGE)
    safe_search = SAFE_SEARCH_LEVELS[int(choice("safesearch", fields.take("safesearch", "1"), ("0", "1", "2")))]
    language = fields.take("language", "all")
    region = "wt-wt" if language in ("all", "auto") else language_region(language).code
    time_range = fields.take("time_range", "")
    warnings += fields.check_unread(harmless=_HARMLESS_FIELDS)

    response = call.client.search(
        query,
        page=page,
        region=region,
        safe_search=safe_search,
        time_range=time_range,
        category=_CATEGORIES[category],
        cancel=call.cancel,
    )
    first_rank = (page - 1) * response.limit + 1
    return {
        "query": query,
        "results": [_result(result, rank, category) for rank, result in enumerate(response.results, first_rank)],
        "answers": [],
        "corrections": [],
        "infoboxes": [],
        "suggestions": [],
        "unresponsive_engines": [
            [report.name, report.status] for report in response.backends if report.status in _FAILED_STATUSES
        ],
        **({"warning": " ".join(warnings)} if warnings else {}),
    }


def _form_fields(call: AdapterCall) -> RequestFields:
    """Those of the address, and of a posted form."""
    # http.server has read the address as Latin-1, also where a client sent UTF-8 without escapes.
    form = call.query_string.encode("latin-1") + b"&" + call.body
    try:
        return RequestFields(dict(parse_qsl(form.decode(), errors="strict")))
    except UnicodeDecodeError:
        raise InvalidInputError("the form is not in UTF-8") from None


def _category(listed: str) -> tuple[str, list[str]]:
    """The category to search, and a warning if more were asked for."""
    first, *others = listed.strip(", ").split(",")
    category = choice("category", first, _CATEGORIES)
    return category, [f"Only the first category, {category}, was searched."] if others else []


def _result(result: SearchResult, rank: int, category: str) -> Document:
    pictures = {"img_src": result.details.get("image_url"), "thumbnail": result.details.get("thumbnail_url")}
    return {
        "url": result.url,
        "title": result.title,
        "content": result.description,
        # Clients sort by it.
        "score": 1 / rank,
        "publishedDate": result.published_date,
        "category": category,
        "engine": result.backends[0],
        "engines": list(result.backends),
        **{name: url for name, url in pictures.items() if url},
    }
