"""crawl_site: the pages at and below an address, as JSON."""

from __future__ import annotations

from ..jsonrpc import compact
from .base import Tool, ToolCall, boolean, integer, string, string_list

# Hosts give up on a call after 60 s.
MAX_SECONDS = 48.0
# Hosts replace a reply of about 50,000 characters with a file.
MAX_CHARS = 40_000


def run(call: ToolCall) -> str:
    timeout = min(call.client.settings.timeout or MAX_SECONDS, MAX_SECONDS)
    result = call.client.crawl(**call.arguments, timeout=timeout, cancel=call.cancel, on_progress=call.progress)
    return compact(result.to_dict(MAX_CHARS))


TOOL = Tool(
    name="crawl_site",
    description="Read the pages at and below a URL as Markdown.",
    properties={
        "root_url": string(),
        "max_pages": integer("Default 25", minimum=1, maximum=500),
        "query": string("Prefer pages about this"),
        "urls_only": boolean("List pages without their text"),
        "include": string_list("URL globs, such as */api/*"),
        "exclude": string_list(),
        "depth": integer("Link layers", minimum=1, maximum=5),
        "concurrency": integer(minimum=1, maximum=16),
        "delay_ms": integer(),
        "ignore_robots": boolean(),
    },
    required=("root_url",),
    run=run,
    aliases={"url": "root_url", "limit": "max_pages"},
)
