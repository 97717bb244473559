import pytest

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
