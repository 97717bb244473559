"""web_search: results as JSON."""

from __future__ import annotations

from ...searching.categories import CATEGORIES
from ..jsonrpc import compact
from .base import Tool, ToolCall, integer, string, string_list


def run(call: ToolCall) -> str:
    response = call.client.search(**call.arguments, cancel=call.cancel)
    return compact(response.to_dict())


TOOL = Tool(
    name="web_search",
    description="Search the web on several engines. Returns titles, URLs and snippets.",
    properties={
        "query": string(),
        "limit": integer("Default 10", minimum=1, maximum=100),
        "region": string("Such as us-en or de"),
        "safe_search": string(enum=["off", "moderate", "strict"]),
        "time_range": string(enum=["day", "week", "month", "year"]),
        "category": string(enum=list(CATEGORIES)),
        "include_domains": string_list(),
        "exclude_domains": string_list(),
        "read": integer("Add the best passages of this many top results", minimum=0, maximum=5),
    },
    required=("query",),
    run=run,
    aliases={"num_results": "limit", "max_results": "limit"},
)
