"""A question to a folder or a page of a stored site is answered from the store."""

import pytest

from daedra import Client, Settings
from daedra.site_search import searcher
from tests.crawling.changing_site import ChangingSite
from tests.crawling.site import page

TEXTS = {
    "/py/library/": "The library has many modules.",
    "/py/library/os.html": "A long page about processes, which mentions barley once.",
    "/py/library/grain.html": "Barley, barley and more barley. See <a href=/py/library2/#b>barley</a>.",
    "/py/library/install": "Install it before the barley comes.",
    "/py/library2/": "<h2 id=b>Barley</h2><p>Barley grows here, and so does spelt.",
}


@pytest.fixture
def web(serve, tmp_path):
    routes = {path: f"<html><title>{path}</title><main><p>It begins.<p>{text}</main>" for path, text in TEXTS.items()}
    web = ChangingSite(serve, {"/py/": page("home", *routes), **routes}, store_dir=str(tmp_path))
    web.ask = lambda path, query="barley", **options: web.client.search_site(web.url + path, query, **options)
    web.paths = lambda response: [result.url.removeprefix(f"{web.url}/py/") for result in response.results]
    assert web.ask("/py/").complete
    web.forget_requests()
    return web


@pytest.mark.parametrize("root", ["/py/library/", "/py/library", "/py/library/index.html"])
def test_a_folder_is_answered_from_its_own_stored_pages(web, root, tmp_path):
    response = web.ask(root)
    assert sorted(web.paths(response)) == ["library/grain.html", "library/install", "library/os.html"]
    assert (response.root, response.pages, response.complete) == (web.url + root, 4, True)
    assert web.ask(root, "spelt").results == ()
    assert (web.server.requests, len(list(tmp_path.iterdir()))) == ([], 1)


@pytest.mark.parametrize("name", ["os.html", "install"])
def test_a_page_comes_first_and_its_folder_follows(web, name):
    assert web.paths(web.ask(f"/py/library/{name}"))[:2] == [f"library/{name}", "library/grain.html"]
    assert web.server.requests == []


def test_refresh_revalidates_the_stored_site(web):
    web.routes["/py/library/os.html"] += "<p>Millet is new.</p>"
    web.ask("/py/library/", refresh=True)
    assert web.bodies_sent == ["/py/library/os.html"]


def test_a_root_that_the_stored_site_lacks_is_read(web):
    web.routes["/py/unlinked/"] = page("millet")
    assert web.paths(web.ask("/py/unlinked/", "millet")) == ["unlinked/"]


def test_another_reader_does_not_get_the_stored_pages(web, tmp_path):
    client = Client(Settings(store_dir=str(tmp_path), allow_networks=["127.0.0.0/8"]))
    assert client.search_site(f"{web.url}/py/library/", "modules").results
    assert "/py/library/" in web.bodies_sent


def test_a_longer_timeout_gives_a_page_longer_and_reads_a_partial_one_again(web, monkeypatch):
    given = []
    real = searcher.StoredCrawl

    def with_a_partial_page(*args, **options):
        given.append(options["page_seconds"])
        crawl = real(*args, **options)
        crawl.current_pass.partial_pages = 1
        return crawl

    monkeypatch.setattr(searcher, "StoredCrawl", with_a_partial_page)
    web.ask("/py/", refresh=True)
    for timeout in (30, 120, 120):
        web.ask("/py/", timeout=timeout)
    assert given == [20, 80]
