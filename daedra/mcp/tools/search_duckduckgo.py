"""search_duckduckgo: web_search under the name that older prompts and scripts use."""

from . import web_search

# web_search describes the arguments, so repeating that here would only cost tokens.
_PROPERTIES = {
    name: {keyword: value for keyword, value in schema.items() if keyword != "description"}
    for name, schema in web_search.TOOL.properties.items()
}
TOOL = web_search.TOOL._replace(name="search_duckduckgo", description="Alias of web_search.", properties=_PROPERTIES)
