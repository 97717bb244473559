"""crawl_site: the pages at and below an address, as JSON."""

from __future__ import annotations

from ...errors import InvalidInputError
from ...runtime.arguments import whole_number
from ...text.fitting import byte_length
from ..jsonrpc import compact
from ..tool import MAX_SECONDS, Tool, ToolCall, boolean, integer, string, string_list


def run(call: ToolCall) -> str:
    from ...crawling.shortening import shorten_result

    arguments = dict(call.arguments)
    start = whole_number("start_index", arguments.pop("start_index", 0), 0, 500)
    if start and (kept := call.kept()):
        document, positions = kept
    else:
        timeout = min(call.client.settings.timeout or MAX_SECONDS, MAX_SECONDS)
        result = call.client.crawl(**arguments, timeout=timeout, cancel=call.cancel, on_progress=call.progress)
        document, positions = result.to_dict(), {page.url: page.positions for page in result.pages}
        if start:
            document["notes"].append("The site was crawled again, so the order of its pages may have changed.")
    if start and start >= len(document["pages"]):
        raise InvalidInputError(f"start_index {start} is past the end: the crawl has {len(document['pages'])} pages")
    reply = shorten_result(document, positions, call.max_bytes, arguments.get("query"), start, length_of=byte_length)
    if "next_index" in reply:
        call.keep((document, positions))
    return compact(reply)


TOOL = Tool(
    name="crawl_site",
    description="Read the pages at and below a URL as Markdown. To answer a question, use search_site.",
    properties={
        "root_url": string(),
        "max_pages": integer("Default 25", minimum=1, maximum=500),
        "query": string("Prefer pages about this"),
        "urls_only": boolean("List pages without their text"),
        "start_index": integer("The reply's next_index, for more pages"),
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
