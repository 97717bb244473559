"""Firecrawl's own Python client, against `daedra serve --transport http`."""

import pytest

from tests.mcp.servers import http_process
from tests.support import example_site
from tests.support.web import environment, unpaced

firecrawl = pytest.importorskip("firecrawl")


@pytest.mark.parametrize("token", ["", "a-secret"])
def test_it_searches_reads_and_maps(serve, token):
    site = serve(lambda exchange: example_site.respond(exchange, site)).url
    variables = {"DAEDRA_ALLOW_PRIVATE": "1", "DAEDRA_ALLOW_HOSTS": "127.0.0.1", "DAEDRA_HTTP_TOKEN": token}
    with http_process(environment(site, **variables, **unpaced())) as (_, url):
        api_url = url.removesuffix("/mcp")
        client = firecrawl.Firecrawl(api_key=token or "any", api_url=api_url)

        found = client.search("tide mill", limit=2)
        assert [(hit.title, hit.url) for hit in found.web] == [
            ("The tide mill", f"{site}/mill/"),
            ("Tides", f"{site}/mill/tides"),
        ]
        assert found.warning is None
        read = client.search("tide mill", limit=1, scrape_options={"formats": ["markdown"]})
        assert "two granite stones" in read.web[0].markdown

        page = client.scrape(f"{site}/mill/tides", formats=["markdown"])
        assert "| Spring | 4.2 m | 6 hours |" in page.markdown and page.warning is None
        assert (page.metadata.title, page.metadata.source_url) == ("Tides", f"{site}/mill/tides")

        assert {link.url for link in client.map(f"{site}/mill/").links} == {
            f"{site}/mill/{name}" for name in ("", "tides", "repairs")
        }

        with pytest.raises(Exception, match="HTTP 404"):
            client.scrape(f"{site}/mill/gone")
        with pytest.raises(Exception, match="no crawl jobs"):
            client.start_crawl(f"{site}/mill/")
        if token:
            with pytest.raises(Exception, match="Unauthorized"):
                firecrawl.Firecrawl(api_key="wrong", api_url=api_url).search("tide mill")
