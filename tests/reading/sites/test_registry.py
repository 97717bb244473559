"""What holds for every site reader."""

import ast
import subprocess
import sys

import pytest

from daedra import DaedraError
from daedra.reading.sites import Address
from daedra.reading.sites.registry import REGISTRY
from tests.support.sites import ARTICLE
from tests.support.web import ROOT

EXAMPLES = [pytest.param(reader, url, id=url) for reader in REGISTRY for url in reader.examples]
NO_OPEN_ROUTE = ("reddit", "google-news")


def takers(url):
    return [reader.name for reader in REGISTRY if reader.match(Address.parse(url)) is not None]


def test_the_order_and_that_each_is_in_the_manual():
    names = "github stackexchange hackernews doi pubmed pmc europepmc arxiv google-docs wayback youtube reddit"
    assert [reader.name for reader in REGISTRY] == [*names.split(), "google-news", "discourse"]
    manual = (ROOT / "docs" / "sites.md").read_text(encoding="utf-8")
    assert all(reader.examples and f"| `{reader.name}` |" in manual for reader in REGISTRY)


@pytest.mark.parametrize(("reader", "url"), EXAMPLES)
def test_no_two_readers_overlap(reader, url):
    assert takers(url) == [reader.name]


@pytest.mark.parametrize(("reader", "url"), [case for case in EXAMPLES if not case.values[0].needs_page])
def test_a_host_that_only_looks_alike_is_not_taken(reader, url):
    host = url.split("/")[2]
    for other in (f"{host}.example.org", f"{host}:8443", f"not{'.'.join(host.split('.')[-2:])}"):
        assert takers(url.replace(host, other, 1)) == []


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/octo",
        "https://github.com/topics/python",
        "https://github.com/octo/tides/issues",
        "https://github.com/octo/tides/discussions/1",
        "https://github.com/octo/tides/releases?page=2",
        "https://github.com/octo/tides?tab=MIT-1-ov-file",
        "https://github.com/octo/tides/tree/main/%2e%2e/%2e%2e/user",
        "https://stackoverflow.com/questions/tagged/python",
        "https://news.ycombinator.com/user?id=12",
        "https://arxiv.org/abs/2401.01234",
        "https://docs.google.com/document/d/e/2PACX-1abcdefghijklmnopqrstuvwxyz/pub",
        "https://web.archive.org/web/2020*/example.org",
        "https://www.youtube.com/@tides",
        "https://i.redd.it/picture.png",
        "https://news.google.com/rss/search?q=tides",
    ],
)
def test_other_pages_of_a_site_are_left_alone(url):
    assert takers(url) == []


@pytest.mark.parametrize(("reader", "url"), [case for case in EXAMPLES if case.values[0].name not in NO_OPEN_ROUTE])
@pytest.mark.parametrize(("status", "body"), [(200, {"a": 1}), (200, [1]), (200, "<p"), (429, ""), (501, "")])
def test_a_changed_limited_or_broken_service_never_gives_a_false_page(web, reader, url, status, body):
    page_host = url.split("/")[2]

    def respond(exchange):
        is_page = exchange.path == "/" + url.partition("://")[2]
        exchange.reply(ARTICLE) if is_page else exchange.reply(body, "text/plain", status=status)

    web.server.respond = respond
    # These readers pass on a file, whatever it holds.
    passes_files = "/blob/" in url or page_host in ("docs.google.com", "arxiv.org")
    # For one kind of address, arXiv's reader asks for the page itself.
    may_succeed = (passes_files and status == 200) or "arxiv.org/html" in url
    assert web.fetch(url).via in (("local", reader.name) if may_succeed else ("local",))


@pytest.mark.parametrize(("reader", "url"), EXAMPLES)
def test_a_denied_host_is_refused_without_any_request(web, reader, url):
    with pytest.raises(DaedraError) as caught:
        web.client(DAEDRA_DENY_HOSTS=url.split("/")[2]).fetch(url)
    assert (caught.value.kind, web.asked) == ("refused", [])


def test_readers_do_no_io():
    for path in (ROOT / "daedra" / "reading" / "sites").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
                names = {module.rpartition(".")[2] for module in modules}
                assert not names & {"socket", "time", "transport", "downloader", "cache", "caller"}, path


def test_starting_a_client_loads_no_reader():
    code = "import daedra, sys; daedra.Client(daedra.Settings()); print([m for m in sys.modules if '.sites.' in m])"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert {name.rpartition(".")[2] for name in ast.literal_eval(loaded)} == {"base", "catalog", "services"}
