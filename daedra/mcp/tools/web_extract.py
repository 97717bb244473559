"""web_extract: visit_page, with Firecrawl as the fallback."""

from __future__ import annotations

from ..tool import PictureReply, ToolCall
from . import visit_page


def run(call: ToolCall) -> str | PictureReply:
    return visit_page.run(call, fallback=True)


TOOL = visit_page.TOOL._replace(
    name="web_extract",
    description="As visit_page, with all its arguments, but Firecrawl (if set up) reads a blocked or JavaScript page.",
    run=run,
    names_folders=False,
    listed=("url", "query", "start_index"),
)
