"""search_duckduckgo: web_search under the name that older prompts and scripts use."""

from . import web_search

TOOL = web_search.TOOL._replace(
    name="search_duckduckgo", description="Alias of web_search, with all its arguments.", listed=("query", "limit")
)
