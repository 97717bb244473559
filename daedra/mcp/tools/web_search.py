"""web_search: results as JSON."""

from __future__ import annotations

from ...searching.categories import CATEGORIES
from ..tool import Tool, ToolCall, integer, string, string_list


def run(call: ToolCall) -> str:
    from ..search_reply import search_reply

    return search_reply(call)


TOOL = Tool(
    name="web_search",
    description="Search the web on several engines. Returns titles, URLs and snippets.",
    properties={
        "query": string(),
        "limit": integer("Default 10", minimum=1, maximum=100),
        "page": integer("2 for the next results", minimum=1, maximum=50),
        "start_index": integer(),
        "region": string("Such as us-en or de"),
        "safe_search": string(enum=["off", "moderate", "strict"]),
        "time_range": string(enum=["day", "week", "month", "year"]),
        "category": string(enum=list(CATEGORIES)),
        "include_domains": string_list(),
        "exclude_domains": string_list(),
        "read": integer("Add the best passages of this many top results", minimum=0, maximum=5),
        "max_length": integer("Characters for read"),
    },
    required=("query",),
    run=run,
    aliases={"num_results": "limit", "max_results": "limit"},
)
