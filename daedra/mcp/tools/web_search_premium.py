"""web_search_premium: web_search on Exa alone."""

from __future__ import annotations

from ...settings import Settings
from ..tool import Tool, ToolCall, integer, string
from . import web_search

# Fewer than `web_search` gives: Exa is metered, while keyless results are free and uneven, so more of them help.
DEFAULT_LIMIT = 5


def run(call: ToolCall) -> str:
    arguments = {"limit": DEFAULT_LIMIT, "backends": ("exa",), **call.arguments}
    return web_search.run(call._replace(arguments=arguments))


def _has_exa(settings: Settings) -> bool:
    return "EXA_API_KEY" in settings.variables and "exa" not in settings.exclude


TOOL = Tool(
    name="web_search_premium",
    description="Paid search by meaning (Exa). Use when web_search falls short.",
    properties={
        "query": string(),
        "limit": integer(f"Default {DEFAULT_LIMIT}", minimum=1, maximum=100),
        "start_index": integer(),
    },
    required=("query",),
    run=run,
    aliases=web_search.TOOL.aliases,
    is_available=_has_exa,
)
