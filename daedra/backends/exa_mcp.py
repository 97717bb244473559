"""Exa's search, through its keyless MCP server. The results come as one text."""

from __future__ import annotations

import re

from ..models.query import Query
from ..models.quota import Quota
from ..net.messages import Reply, Request
from .base import Answer, Backend, Context, Hit
from .common.fields import iso_date
from .common.hosted_mcp import not_results, result_texts, tool_request, tool_result
from .common.query_text import text_or_site
from .common.snippets import best_snippet, without_markdown

_NO_RESULTS = "No search results found"
_RESULT_START = r"Title: [^\n]*(?:\n[^\n]+){0,3}?\nURL: "
# Pages have lines of `---` too, so one separates results only where a title and an address follow.
_SEPARATOR = rf"\n\n---\n\n(?={_RESULT_START})"
# The notice of its rate limit can arrive in a successful result.
_LIMIT_NOTICE = r"(?s)You['’]ve hit Exa['’]s free MCP rate limit.*"
_UNKNOWN = "N/A"


class ExaMcp(Backend):
    name = "exa-mcp"
    index = "exa"
    quota = Quota(50, "day")
    small_allowance = True
    filtered_by_date = True

    def applied_filters(self, query: Query) -> frozenset[str]:
        return frozenset({"category"} if query.category == "news" else ())

    def build_request(self, query: Query, context: Context) -> Request:
        # The server takes `category:NAME` in a query as a command.
        terms = re.sub(r"(?i)\b(category):", r"\1 ", text_or_site(query))
        if query.category == "news":
            terms = f"category:news {terms}"
        return tool_request("https://mcp.exa.ai/mcp", "web_search_exa", {"query": terms, "numResults": query.limit})

    def parse(self, reply: Reply, query: Query, context: Context) -> Answer:
        result = tool_result(reply)
        listings = [part for part in result_texts(result) if re.match(_RESULT_START, part)]
        if listings:
            return Answer([_hit(entry, query) for listing in listings for entry in re.split(_SEPARATOR, listing)])
        if "".join(result_texts(result)).startswith(_NO_RESULTS):
            return Answer(())
        raise not_results(reply, result)


def _hit(entry: str, query: Query) -> Hit:
    header, *excerpt = re.split(r"\n(?:Highlights|Text):", entry, maxsplit=1)
    title, _, other_lines = header.removeprefix("Title: ").partition("\nURL: ")
    url = other_lines.partition("\n")[0]
    published = iso_date(other_lines.partition("\nPublished: ")[2].partition("\n")[0])
    snippet = best_snippet(without_markdown(re.sub(_LIMIT_NOTICE, "", "".join(excerpt))), query.text)
    return Hit("" if title == _UNKNOWN else title, url, snippet, published)
