import threading

import pytest

from daedra import Settings
from daedra.mcp.http.server import McpServer
from tests.mcp.servers import Web
from tests.support.web import environment, unpaced


@pytest.fixture
def web(serve):
    web = Web()
    web.server = serve(web)
    web.url = web.server.url
    web.env = environment(web.url, DAEDRA_ALLOW_PRIVATE="1", **unpaced())
    yield web
    web.release.set()


@pytest.fixture
def start(web):
    servers = []

    def start(limits=None, **variables):
        servers.append(McpServer(Settings.from_env(web.env | variables), "127.0.0.1", 0, limits))
        threading.Thread(target=servers[-1].serve_forever, args=(0.02,), daemon=True).start()
        return servers[-1].url

    yield start
    web.release.set()
    assert all(server.drain(10) for server in servers)
