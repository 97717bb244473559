"""The MCP tools. Each is a module with its schema and the code that runs it.

They are all imported before the server can list them, so they import the rest of daedra only while they run.
"""

from . import crawl_site, search_duckduckgo, search_site, visit_page, web_extract, web_search, web_search_premium

#: In the order in which clients list them.
TOOLS = (
    web_search.TOOL,
    search_duckduckgo.TOOL,
    visit_page.TOOL,
    search_site.TOOL,
    crawl_site.TOOL,
    web_extract.TOOL,
    web_search_premium.TOOL,
)
