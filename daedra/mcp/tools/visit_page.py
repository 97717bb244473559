"""visit_page: one page or document as Markdown."""

from __future__ import annotations

from ..page_text import page_text
from .base import Tool, ToolCall, boolean, integer, string

DEFAULT_MAX_LENGTH = 20_000


def run(call: ToolCall, *, fallback: bool = False) -> str:
    arguments = dict(call.arguments)
    # With a query, the library chooses a length that suits the passages.
    if "query" not in arguments:
        arguments.setdefault("max_length", DEFAULT_MAX_LENGTH)
    page = call.client.fetch(**arguments, fallback=fallback, cancel=call.cancel)
    return page_text(page, show_via=fallback)


TOOL = Tool(
    name="visit_page",
    description="Read a web page, PDF or Office file as Markdown. Long ones come in parts.",
    properties={
        "url": string(),
        "query": string("Only the passages that match these words"),
        "section": string("Only the text under this heading"),
        "start_index": integer("Where the next part starts"),
        "max_length": integer(f"Characters; default {DEFAULT_MAX_LENGTH}"),
        "pages": string("Of a PDF, such as 2-5"),
        "selector": string("CSS"),
        "full": boolean("Keep menus and footers"),
        "include_images": boolean(),
    },
    required=("url",),
    run=run,
)
