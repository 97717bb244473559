"""What a mirror says has changed, what it keeps of the past, and who may read it."""

import os
import stat

import pytest

from daedra import CancelToken, Change
from daedra.mirror import change_log
from tests.cli.test_mirror import ENV
from tests.crawling.changing_site import status
from tests.crawling.site import leaves, page, sitemap
from tests.mirror.mirrors import MirroredSite, counts, with_text
from tests.support.web import run_daedra


@pytest.fixture
def web(serve, tmp_path):
    paths = ["/a", "/b", "/c"]
    web = MirroredSite(serve, {"/": page("home", *paths, "/broken"), **leaves(*paths)}, tmp_path / "out")
    web.mirror()
    return web


def add_text(web, path, text):
    web.routes[path] = with_text(web.routes[path], f"<p>{text}</p>")


def edit_file(web, name, old, new):
    assert old in web.text(name)
    (web.folder / name).write_text(web.text(name).replace(old, new))


def test_each_page_that_is_not_unchanged_is_listed(web):
    assert web.mirror().changes == ()
    web.routes |= {"/": page("home", "/a", "/c", "/d"), "/b": status(404), "/c": status(403), **leaves("/d")}
    add_text(web, "/a", "The pond is full.")
    result = web.mirror()
    added, changed, gone, failed = result.changes
    assert (added, gone) == (Change(f"{web.url}/d", "added"), Change(f"{web.url}/b", "gone"))
    assert (changed.url, changed.diff.splitlines()[-1]) == (f"{web.url}/a", "+The pond is full.")
    assert (failed.url, failed.status, "403" in failed.reason, result.stale) == (f"{web.url}/c", "failed", True, 1)
    assert result.to_dict()["mirror"]["changes"][0] == {"url": added.url, "status": "added", "diff": ""}


def test_a_resumed_run_lists_the_changes_of_the_whole_pass(web):
    for path in ("/a", "/c"):
        add_text(web, path, "The pond is full.")
    cancel = CancelToken()
    web.mirror(concurrency=1, cancel=cancel, on_progress=lambda done, *_: done == 2 and cancel.cancel())
    result = web.mirror()
    assert (result.resumed, ["+The pond" in change.diff for change in result.changes]) == (True, [True, True])


def test_another_tracking_parameter_is_no_change_and_keeps_the_previous_text(web):
    original = web.routes["/a"]
    for campaign in ("spring", "summer"):
        link = f'<a href="https://example.org/?utm_campaign={campaign}">the shop</a>'
        web.routes["/a"] = with_text(original, f"<p>Flour is sold by the sack, all year round, in {link}.</p>")
        result = web.mirror()
    assert (counts(result), result.changes) == ({"unchanged": 4}, ())
    assert "Flour" not in web.text(".daedra/previous/a.md")


def test_diffs_past_their_limit_are_said_to_be_left_out(web, monkeypatch):
    monkeypatch.setattr(change_log, "_MAX_DIFF_CHARS", 10)
    for path in ("/a", "/b"):
        add_text(web, path, "The pond is full.")
    result = web.mirror()
    assert ([bool(change.diff) for change in result.changes], "left out" in result.crawl.notes[0]) == (
        [True, False],
        True,
    )


def test_the_command_shows_changes_and_diffs_and_fails_if_a_page_stays_old(web):
    args = ("crawl", web.url, "--output", web.folder)
    add_text(web, "/a", "The pond is full.")
    done = run_daedra(ENV, *args, "--diff")
    assert (done.returncode, f"changed: {web.url}/a" in done.stderr) == (0, True)
    assert "\n+The pond is full.\n" in done.stdout
    web.routes |= dict.fromkeys(["/a", "/b", "/c"], status(404))
    assert run_daedra(ENV, *args, "--prune").returncode == 1
    assert (run_daedra(ENV, *args, "--prune", "--force").returncode, web.names()) == (0, ["home.md", "index.md"])


def test_a_previous_version_expires(web):
    for path in ("/a", "/b"):
        add_text(web, path, "The pond is full.")
    web.mirror()
    os.utime(web.folder / ".daedra/previous/a.md", (0, 0))
    web.mirror()
    assert os.listdir(web.folder / ".daedra/previous") == ["b.md"]


@pytest.mark.parametrize(("old", "new"), [('"leaf /a"', '"Mine"'), ("fetched:", 'notes: "Mine"\nfetched:')])
def test_an_edit_to_the_front_matter_stays_until_the_page_changes(web, old, new):
    edit_file(web, "a.md", old, new)
    for _ in range(2):
        assert (counts(web.mirror()), "Mine" in web.text("a.md")) == ({"unchanged": 4}, True)
    add_text(web, "/a", "The pond is full.")
    web.mirror()
    assert ("Mine" in web.text("a.md.edited"), "Mine" in web.text("a.md")) == (True, False)


def test_an_edit_to_the_index_stays_until_the_index_changes(web):
    edit_file(web, "index.md", "# Pages", "Mine\n\n# Pages")
    web.mirror()
    assert "Mine" in web.text("index.md")
    web.routes["/a"] = status(404)
    assert "index.md.edited" in web.mirror().crawl.notes[-1]
    assert ("Mine" in web.text("index.md.edited"), "Mine" in web.text("index.md")) == (True, False)


@pytest.mark.skipif(os.name != "posix", reason="needs permissions")
@pytest.mark.parametrize("is_new", [True, False])
def test_only_the_owner_can_read_a_mirror_made_with_a_login(web, tmp_path, is_new):
    if is_new:
        web.folder = tmp_path / "private"
    web.routes |= leaves("/broken")
    web.mirror(headers={"X-Token": "secret"})
    assert {stat.S_IMODE((web.folder / name).stat().st_mode) for name in web.names()} == {0o600}


def test_an_etag_with_a_byte_above_127_is_sent_back(web):
    etag = '"caf\xe9\x85"'

    def respond(exchange):
        is_current = exchange.headers.get("If-None-Match") == etag
        return exchange.reply(status=304) if is_current else exchange.reply(page("leaf /a"), headers={"ETag": etag})

    web.routes["/a"] = respond
    web.mirror()
    assert counts(web.mirror()) == {"unchanged": 4}
    assert [seen.headers["If-None-Match"] for seen in web.server.requests if seen.path == "/a"] == [etag]


def test_a_mirror_of_a_sitemap_reads_it_as_a_sitemap_again(serve, tmp_path):
    web = MirroredSite(serve, {"/pages.xml": sitemap("BASE/", "BASE/a"), **leaves("/", "/a", "/b")}, tmp_path)
    web.mirror("/pages.xml")
    web.routes["/pages.xml"] = sitemap("BASE/", "BASE/a", "BASE/b")
    assert counts(web.mirror("/pages.xml")) == {"added": 1, "unchanged": 2}
