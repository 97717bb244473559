"""The tools as clients see them.

One keyword that a model's vendor refuses fails the request for all tools, so the schemas keep to flat properties with
one type, a description, a string enum, bounds and items. Every word costs tokens in each conversation.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

Schema = dict[str, Any]

_ANNOTATIONS = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True, "openWorldHint": True}


class Tool(NamedTuple):
    name: str
    description: str
    #: The first is the only required one.
    properties: Mapping[str, Schema]
    #: Other names that are accepted for an argument, though not advertised.
    aliases: Mapping[str, str]

    @property
    def required(self) -> str:
        return next(iter(self.properties))

    def definition(self) -> Schema:
        schema = {"type": "object", "properties": self.properties, "required": [self.required]}
        return {"name": self.name, "description": self.description, "inputSchema": schema, "annotations": _ANNOTATIONS}


def _of(type: str, description: str = "", **keywords: object) -> Schema:
    return {"type": type, **({"description": description} if description else {}), **keywords}


def _strings(description: str = "") -> Schema:
    return _of("array", description, items={"type": "string"})


_SEARCH = {
    "query": _of("string"),
    "limit": _of("integer", "Default 10", minimum=1, maximum=100),
    "region": _of("string", "Such as us-en or de"),
    "safe_search": _of("string", enum=["off", "moderate", "strict"]),
    "time_range": _of("string", enum=["day", "week", "month", "year"]),
    "category": _of("string", enum=["web", "news", "code", "reference", "companies", "legal"]),
    "include_domains": _strings(),
    "exclude_domains": _strings(),
    "read": _of("integer", "Add the best passages of this many top results", minimum=0, maximum=5),
}
_PAGE = {
    "url": _of("string"),
    "query": _of("string", "Only the passages that match these words"),
    "section": _of("string", "Only the text under this heading"),
    "start_index": _of("integer", "Where the next part starts"),
    "max_length": _of("integer", "Characters; default 20000"),
    "pages": _of("string", "Of a PDF, such as 2-5"),
    "selector": _of("string", "CSS"),
    "full": _of("boolean", "Keep menus and footers"),
    "include_images": _of("boolean"),
}
_CRAWL = {
    "root_url": _of("string"),
    "max_pages": _of("integer", "Default 25", minimum=1, maximum=500),
    "query": _of("string", "Prefer pages about this"),
    "urls_only": _of("boolean", "List pages without their text"),
    "include": _strings("URL globs, such as */api/*"),
    "exclude": _strings(),
    "depth": _of("integer", "Link layers", minimum=1, maximum=5),
    "concurrency": _of("integer", minimum=1, maximum=16),
    "delay_ms": _of("integer"),
    "ignore_robots": _of("boolean"),
}
_COUNTS = {"num_results": "limit", "max_results": "limit"}

WEB_SEARCH = Tool(
    "web_search", "Search the web on several engines. Returns titles, URLs and snippets.", _SEARCH, _COUNTS
)
SEARCH_DUCKDUCKGO = Tool("search_duckduckgo", "Alias of web_search.", _SEARCH, _COUNTS)
VISIT_PAGE = Tool("visit_page", "Read a web page, PDF or Office file as Markdown. Long ones come in parts.", _PAGE, {})
CRAWL_SITE = Tool(
    "crawl_site", "Read the pages at and below a URL as Markdown.", _CRAWL, {"url": "root_url", "limit": "max_pages"}
)
WEB_EXTRACT = Tool(
    "web_extract",
    "As visit_page, but Firecrawl (if set up) reads a page that is blocked or needs JavaScript.",
    _PAGE,
    {},
)
WEB_SEARCH_PREMIUM = Tool(
    "web_search_premium",
    "Paid search by meaning (Exa). Use when web_search falls short.",
    {"query": _of("string"), "limit": _of("integer", "Default 5", minimum=1, maximum=100)},
    _COUNTS,
)
TOOLS = (WEB_SEARCH, SEARCH_DUCKDUCKGO, VISIT_PAGE, CRAWL_SITE, WEB_EXTRACT, WEB_SEARCH_PREMIUM)
