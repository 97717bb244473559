"""The tools read `file:` addresses only below DAEDRA_FOLDERS."""

import os

import pytest

from daedra import Client, Settings
from daedra.errors import ConfigError, InvalidInputError
from daedra.mcp.toolbox import Toolbox
from tests.crawling.changing_site import ChangingSite
from tests.support.pdf import pdf, text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")


@pytest.fixture
def papers(tmp_path):
    papers = tmp_path / "papers"
    for folder in (papers / ".git", tmp_path / "papers-private"):
        folder.mkdir(parents=True)
        (folder / "secret.txt").write_text("The word is hunter2.")
    (papers / "my tides.pdf").write_bytes(pdf(text("It is high."), text("The neap is low.")))
    (papers / "out").symlink_to(tmp_path / "papers-private")
    (papers / "loop").symlink_to("loop")
    return papers


@pytest.fixture
def call(papers, tmp_path):
    settings = Settings(folders=[papers], store_dir=str(tmp_path / "s"), allow_private=True, allow_hosts=["127.0.0.1"])
    toolbox = Toolbox(settings)
    return lambda tool, **arguments: toolbox.call(tool, arguments, None, None)


def test_a_result_can_be_visited(call, papers):
    address = f"{papers.as_uri()}/my%20tides.pdf#page=2"
    assert f"\n{address}\n" in call("search_site", root_url=papers.as_uri(), query="neap word").text
    for tool in ("visit_page", "web_extract"):
        page = call(tool, url=address, archive=True).text
        assert "The neap is low." in page and "high" not in page
    assert "It is high." in call("visit_page", url=str(papers / "my tides.pdf")).text


@pytest.mark.parametrize(
    "rest",
    [
        "-private/secret.txt",
        "-private/missing.txt",
        "/../papers-private/secret.txt",
        "/%2e%2e%2fpapers-private/secret.txt",
        "/out/secret.txt",
        "/out",
        "/out/..",
        "/loop/../out/secret.txt",
        "/.git/secret.txt",
        "/.git",
    ],
)
def test_nothing_outside_or_hidden_is_read(call, papers, rest):
    for name in (papers.as_uri() + rest, str(papers) + rest):
        for reply in (call("visit_page", url=name), call("search_site", root_url=name, query="word")):
            assert reply.failed and "hunter2" not in reply.text
    assert call("visit_page", url=papers.as_uri() + rest).text.startswith("Error (refused)")


def test_a_bare_name_gets_its_address_and_is_not_taken_for_a_host(call, papers):
    (papers / "rent.csv").write_text("month,rent")
    for reply in (
        call("visit_page", url="rent.csv"),
        call("visit_page", urls=["rent.csv", "my tides.pdf"]),
        call("search_site", root_url="rent.csv", query="rent"),
    ):
        assert f"give it as {papers.as_uri()}/rent.csv" in reply.text
    for name in ("out/secret.txt", ".git/secret.txt"):
        assert "local name" not in call("visit_page", url=name).text


def test_what_is_no_ordinary_file_is_not_opened(call, papers):
    os.mkfifo(papers / "pipe")
    for rest in ("/pipe", "", "/missing", "/a%00b", "/" + "n" * 5000, "/\ud800"):
        assert call("visit_page", url=papers.as_uri() + rest).failed
        assert rest == "" or call("search_site", root_url=papers.as_uri() + rest, query="word").failed


def test_files_and_pages_go_together_but_no_page_leads_to_a_file(call, papers, serve):
    address = (papers / "my tides.pdf").as_uri()
    routes = {
        "/": f'<html><main><p>The mill is old. <a href="{address}">Tides</a></p></main>',
        "/moved": lambda exchange: exchange.redirect(address),
        "/refresh": f'<html><meta http-equiv="refresh" content="0; url={address}">',
    }
    web = ChangingSite(serve, routes)
    both = call("visit_page", urls=[address, web.url, "file:///elsewhere"]).text
    assert both.index("neap") < both.index("The mill is old.") < both.index("Error (refused)")
    for path in ("/moved", "/refresh"):
        assert call("visit_page", url=web.url + path).failed
    assert "neap" not in call("crawl_site", root_url=web.url).text
    assert call("crawl_site", root_url=address).failed
    with pytest.raises(InvalidInputError):
        Client(Settings(folders=[papers])).fetch(address)


def test_a_mirror_is_asked_but_not_through_a_link(call, papers, serve, tmp_path):
    web = ChangingSite(serve, {"/": "<html><main><p>Barley is ground.</p></main>"})
    web.client.mirror(web.url, papers / "mirror")
    assert f"\n{web.url}/\n" in call("search_site", root_url=(papers / "mirror").as_uri(), query="barley").text
    (papers / "mirror").rename(tmp_path / "mirror")
    (papers / ".daedra").symlink_to(tmp_path / "mirror" / ".daedra")
    assert "is ground" not in call("search_site", root_url=papers.as_uri(), query="barley").text


def test_the_setting(papers):
    assert Toolbox(Settings()).call("visit_page", {"url": f"{papers.as_uri()}/my tides.pdf"}, None, None).failed
    assert papers.as_uri() in Toolbox(Settings(folders=[papers])).tools["search_site"].description
    assert Settings.from_env({"DAEDRA_FOLDERS": "/a b:/c, d, /e"}).folders == ("/a b", "/c, d", "/e")
    with pytest.raises(ConfigError, match="whole path"):
        Settings.from_env({"DAEDRA_FOLDERS": "."})
