"""Pages that need JavaScript, where there is no browser."""

import sys
from contextlib import suppress

import pytest

from daedra import Client, Settings
from daedra.errors import DaedraError, InvalidInputError, NoTextError, RefusedError
from tests.support.browser import DOCSIFY, PROSE, SPECIFICATION, app, recorded_parses, site

UNFILLED = f"<p>{PROSE}</p><p>High water is at {{{{ time }}}}.</p><script src='/app.js'></script>"


@pytest.fixture
def client():
    with Client(Settings(browser="off", allow_private=True, deny_hosts=("localhost",))) as client:
        yield client


@pytest.mark.parametrize(
    ("route", "text"), [("", PROSE), ("#/", PROSE), ("#/fees", "crowns"), ("#/guide/mooring?id=knots", "cleat")]
)
def test_a_docsify_route_leads_to_its_file(client, serve, route, text):
    server = serve(site(DOCSIFY))
    client.fetch(f"{server.url}/#/README")
    page = client.fetch(f"{server.url}/{route}")
    assert (page.via, text in page.content) == ("source", True)


def test_a_fragment_after_the_route_names_a_section(client, serve):
    assert client.fetch(serve(site(DOCSIFY)).url + "/#/guide/mooring#knots").content.startswith("## Knots")


def test_docsifys_own_link_to_a_heading_names_a_section(client, serve):
    url = serve(site(DOCSIFY)).url + "/#/guide/mooring"
    assert client.fetch(f"{url}?id=knots").content.startswith("## Knots")
    whole, of_record = client.fetch(url), client.fetch(f"{url}?id=ab12")
    assert (of_record.content, of_record.notes) == (whole.content, whole.notes)


def test_docsifys_base_path_and_homepage_count(client, serve):
    shell = app("window.$docsify = {basePath: '/docs', homepage: 'start.md'}")
    assert PROSE in client.fetch(serve(site({"/": shell, "/docs/start.md": PROSE})).url).content


def test_a_docsify_site_is_crawled(client, serve):
    server = serve(site(DOCSIFY))
    urls = {page.url.removeprefix(server.url) for page in client.crawl(server.url, exclude=["fees"]).pages}
    assert urls == {"/", "/#/guide/mooring"}


def test_the_shell_is_not_taken_for_a_missing_file(client, serve):
    with pytest.raises(NoTextError, match=r"no file at .*/gone\.md"):
        client.fetch(serve(lambda exchange: exchange.reply(DOCSIFY["/"])).url + "/#/gone")


@pytest.mark.parametrize(
    "page",
    [
        app("SwaggerUIBundle({dom_id: '#root', url: '/api.json'})"),
        app("", '<script src="swagger-initializer.js"></script>'),
        app("", '<redoc spec-url="api.json"></redoc>'),
        app('Redoc.init("api.json")'),
    ],
)
def test_an_api_page_leads_to_its_specification(client, serve, page):
    files = {"/": page, "/api.json": SPECIFICATION, "/swagger-initializer.js": 'SwaggerUIBundle({"url": "api.json"})'}
    read = client.fetch(serve(site(files)).url)
    assert "List the free berths" in read.content
    assert read.notes[0].endswith("/api.json")


def test_a_markdown_twin_is_read_if_the_guard_allows_it(client, serve):
    twin = '<link rel="alternate" type="text/markdown" href="{}">'
    files = {"/": app("", twin.format("page.md")), "/page.md": PROSE}
    server = serve(site(files))
    files["/denied"] = app("", twin.format(f"http://localhost:{server.server_port}/page.md"))
    assert client.fetch(server.url).content.strip() == PROSE
    with pytest.raises(NoTextError) as caught:
        client.fetch(f"{server.url}/denied")
    assert isinstance(caught.value.__cause__, RefusedError)


@pytest.mark.parametrize(
    ("html", "unfilled"),
    [
        (UNFILLED, True),
        (f"<p>{PROSE}</p><div>Loading results…</div><script src=a.js></script>", True),
        (f"<main></main><footer>{PROSE}</footer><script src=a.js></script>", True),
        (f"<p>{PROSE}</p><p>Write <code>{{{{ time }}}}</code>.</p><script src=a.js></script>", False),
        (f"<p>{PROSE * 30}</p><div>Loading comments…</div><script src=a.js></script>", False),
        (f"<p>{PROSE} Write {{{{ time }}}}.</p>", False),
        (f"<p>{PROSE}</p><h2>Loading</h2><p>{PROSE}</p><script src=a.js></script>", False),
    ],
)
def test_unfilled_placeholders_get_a_note(client, serve, html, unfilled):
    notes = client.fetch(serve(site({"/": html})).url).notes
    assert ["filled in by JavaScript" in note and "DAEDRA_BROWSER=off" in note for note in notes] == [True] * unfilled


def test_a_hash_route_that_was_not_rendered_gets_a_note(client, serve):
    server = serve(site({"/": f"<p>{PROSE}</p><script src=a.js></script>"}))
    assert "turned off for this call" in client.fetch(f"{server.url}/#/fees", render="never").notes[0]


def test_without_playwright_the_error_gives_the_install_command(serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright", None)
    server = serve(site({"/": app(""), "/plain": f"<p>{PROSE}"}))
    with Client(Settings(allow_private=True)) as client:
        for path, render in (("/", "auto"), ("/plain", "always")):
            with pytest.raises(DaedraError, match="pip install playwright"):
                client.fetch(server.url + path, render=render)


def test_always_leaves_other_formats_alone(client, serve):
    page = client.fetch(serve(site({"/a.json": SPECIFICATION})).url + "/a.json", render="always")
    assert (page.via, page.notes) == ("local", ())


def test_an_unknown_mode_is_refused(client, serve):
    server = serve(site({}))
    for call in (client.fetch, client.crawl):
        with pytest.raises(InvalidInputError, match="always"):
            call(server.url, render="sometimes")


@pytest.mark.parametrize("html", [app(""), UNFILLED, DOCSIFY["/"]], ids=["shell", "placeholders", "docsify"])
@pytest.mark.parametrize(
    "read",
    [Client.fetch, lambda client, url: client.fetch(url, selector="article"), Client.crawl],
    ids=["fetch", "selector", "crawl"],
)
def test_each_download_is_parsed_once_whichever_routes_are_tried(client, serve, html, read):
    server = serve(site({**DOCSIFY, "/": html}))
    with recorded_parses() as parsed, suppress(DaedraError):
        read(client, server.url)
    # Each route of a docsify site is a download of the same HTML.
    assert parsed.count(html) == [request.route for request in server.requests].count("/") > 0
