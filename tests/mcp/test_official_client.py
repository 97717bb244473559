import asyncio
import json
import sys
from contextlib import ExitStack

import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.mcp.servers import SERVE, http_process
from tests.support.sites import PARAGRAPHS


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25"), ("2026-07-28",) * 2])
def test_it_lists_searches_reads_and_crawls(web, transport, mode, version):
    progress = []

    async def on_progress(done, total, message):
        progress.append(done)

    async def session(connection):
        async with Client(connection, mode=mode) as client:
            assert client.protocol_version == version
            assert (await client.list_tools()).tools[0].name == "web_search"
            found = await client.call_tool("web_search", {"query": "tides", "limit": 3})
            assert len(json.loads(found.content[0].text)["data"]) == 3
            assert PARAGRAPHS[0] in (await client.call_tool("visit_page", {"url": f"{web.url}/mill/"})).content[0].text
            assert (await client.call_tool("web_search", {})).is_error
            await client.call_tool("crawl_site", {"root_url": f"{web.url}/site/"}, progress_callback=on_progress)

    with ExitStack() as stack:
        if transport == "http":
            connection = streamable_http_client(stack.enter_context(http_process(web.env))[1])
        else:
            parameters = StdioServerParameters(command=SERVE[0], args=SERVE[1:], env=web.env)
            connection = stdio_client(parameters, errlog=sys.__stderr__)
        asyncio.run(session(connection))
    assert progress[:2] == [1, 2]
