"""Refreshing a mirror, pruning it, its links, and searching it."""

import hashlib
import os
import shutil
import threading

import pytest

from daedra import CancelToken, Client, DaedraError, Settings
from daedra.errors import InvalidInputError, StoreError
from tests.crawling.changing_site import redirect, status
from tests.crawling.site import leaves, page
from tests.mirror.mirrors import MirroredSite, contents, counts, with_text

ALL_NAMES = ["a.md", "b.md", "c.md", "home.md", "index.md"]


@pytest.fixture
def web(serve, tmp_path):
    return MirroredSite(serve, {"/": page("home", "/a", "/b", "/c"), **leaves("/a", "/b", "/c")}, tmp_path / "out")


def test_front_matter_has_the_time_and_the_hash_of_the_text(web):
    result = web.mirror()
    assert (counts(result), web.names(), result.index) == ({"added": 4}, ALL_NAMES, web.folder / "index.md")
    front_matter, body = web.text("a.md").split("---\n\n")
    _, url, title, fetched, digest = front_matter.splitlines()
    assert (url, title, fetched[:12]) == (f'url: "{web.url}/a"', 'title: "leaf /a"', 'fetched: "20')
    assert digest == f'sha256: "{hashlib.sha256(body.encode()).hexdigest()}"'
    assert result.crawl.pages[1].markdown.strip() == body.strip()


def test_an_unchanged_site_sends_no_body_and_no_file_is_touched(web):
    web.mirror()
    before = web.stamps()
    assert (counts(web.mirror()), web.bodies_sent, web.stamps()) == ({"unchanged": 4}, [], before)


def test_a_later_run_rewrites_only_what_changed(web):
    web.mirror()
    before = web.stamps()
    web.routes |= {"/a": page("new a", "/d"), "/b": status(410), **leaves("/d")}
    result = web.mirror()
    assert counts(result) == {"added": 1, "changed": 1, "unchanged": 2, "gone": 1}
    assert {name for name, stamp in web.stamps().items() if before.get(name) != stamp} == {"a.md", "d.md", "index.md"}
    assert "# Gone from the site\n\n- [leaf /b](b.md)" in web.text("index.md")
    assert "--prune removes them" in result.crawl.notes[0]


def test_without_max_pages_a_refresh_covers_the_whole_folder(web):
    paths = [f"/{number}" for number in range(40)]
    web.routes |= {"/": page("home", *paths[:30]), **leaves(*paths)}
    assert counts(web.mirror(max_pages=35)) == {"added": 31}
    web.routes["/"] = page("home", *paths)
    assert counts(web.mirror()) == {"added": 4, "unchanged": 31}
    web.mirror(max_pages=2)
    assert counts(web.mirror()) == {"unchanged": 35}
    shutil.rmtree(web.folder / ".daedra")
    assert len(web.mirror().crawl.pages) == 35


def test_a_deleted_file_comes_back_without_a_download(web):
    web.mirror()
    before = contents(web.folder)
    (web.folder / "a.md").unlink()
    web.mirror()
    assert (contents(web.folder), web.bodies_sent) == (before, [])


def test_prune_removes_only_pages_that_answer_404_or_410(web):
    web.mirror()
    web.routes |= {"/": page("home"), "/a": status(404), "/b": status(403), "/c": redirect("/")}
    assert web.mirror(prune=True).pruned == 1
    assert web.names() == ["b.md", "c.md", "home.md", "index.md"]
    assert "a.md" not in web.text("index.md")


def test_prune_asks_again_for_pages_that_were_gone_earlier(web):
    web.mirror()
    web.routes |= {"/": page("home"), "/a": status(404), "/b": status(404)}
    web.mirror()
    web.routes |= leaves("/b")
    assert (web.mirror(prune=True).pruned, web.names()) == (1, ALL_NAMES[1:])


@pytest.mark.parametrize("narrower", [{"max_pages": 1}, {"exclude": "b"}, {"root": "/a"}])
def test_a_narrower_run_prunes_nothing_outside_it_and_the_index_lists_the_whole_folder(web, narrower):
    web.mirror()
    web.routes["/b"] = status(404)
    web.mirror()
    web.mirror(prune=True, **narrower)
    assert web.names() == ALL_NAMES
    assert all(f"]({name})" in web.text("index.md") for name in ALL_NAMES[:-1])


@pytest.mark.parametrize("code", [404, 500])
def test_an_outage_changes_nothing(web, code):
    web.mirror()
    before, routes = web.stamps(), web.routes
    web.routes = dict.fromkeys(routes, status(code))
    with pytest.raises(DaedraError):
        web.mirror(prune=True, timeout=1 if code == 500 else 30)
    web.routes = routes
    assert (web.stamps(), counts(web.mirror(prune=True))) == (before, {"unchanged": 4})


def test_nothing_is_pruned_while_the_root_fails(web):
    web.mirror()
    web.routes |= {"/": status(404), "/a": status(404)}
    assert "Nothing was pruned" in web.mirror(prune=True).crawl.notes[0]
    assert web.names() == ALL_NAMES


def test_nothing_is_pruned_without_the_login_of_an_earlier_run(web):
    web.mirror(headers={"X-Token": "secret"})
    web.routes["/a"] = status(404)
    assert "earlier run had a login" in web.mirror(prune=True).crawl.notes[0]
    assert web.mirror(prune=True, headers={"X-Token": "secret"}).pruned == 1


def test_of_two_equal_pages_the_one_with_the_file_is_kept_even_if_it_is_read_last(web):
    web.routes["/b"] = web.routes["/a"]
    web.mirror(concurrency=1)
    web.routes["/"] = page("home", "/b", "/a", "/c")
    assert counts(web.mirror(concurrency=1)) == {"unchanged": 3}
    assert web.names() == ["a.md", "c.md", "home.md", "index.md"]


def test_a_page_that_was_renamed_without_a_redirect_gets_its_new_file(web):
    web.mirror()
    web.routes |= {"/": page("home", "/new", "/b", "/c"), "/new": web.routes["/a"], "/a": status(404)}
    assert counts(web.mirror(prune=True)) == {"added": 1, "unchanged": 3, "gone": 1, "pruned": 1}


def test_a_cancelled_run_has_an_index_and_the_next_reads_only_the_rest(web):
    cancel = CancelToken()
    first = web.mirror(concurrency=1, cancel=cancel, on_progress=lambda done, *_: done == 2 and cancel.cancel())
    assert (first.crawl.stopped, "](a.md)" in web.text("index.md")) == ("cancelled", True)
    second = web.mirror()
    assert (second.resumed, counts(second), sorted(web.asked)) == (True, {"added": 4}, ["/b", "/c"])
    assert len(second.crawl.pages) == 4


def test_a_second_writer_is_refused(web):
    errors = []

    def mirror_too():
        with pytest.raises(StoreError, match="another daedra") as caught:
            web.client.mirror(web.url, web.folder)
        errors.append(caught.value)

    def on_progress(*_):
        thread = threading.Thread(target=mirror_too)
        thread.start()
        thread.join()

    assert (counts(web.mirror(on_progress=on_progress)), len(errors)) == ({"added": 4}, 4)


LINKS = """<p>See <a href="/b#part">the other page</a>, <a href="https://example.org/b">another site</a> and
<a href="/missing">a broken link</a>, which all belong to this sentence of the page.</p><pre>[code](BASE/b)</pre>"""


def test_relative_links_follow_the_pages_that_have_files(web):
    web.routes["/"] = with_text(web.routes["/"], LINKS.replace("BASE", web.url))
    web.mirror(relative_links=True)
    for link in ["page](b.md#part)", "(https://example.org/b)", f"({web.url}/missing)", f"[code]({web.url}/b)"]:
        assert link in web.text("home.md")
    before = web.stamps()
    web.mirror(relative_links=True)
    assert web.stamps() == before
    web.routes["/b"] = status(404)
    web.mirror(relative_links=True, prune=True)
    assert f"page]({web.url}/b#part)" in web.text("home.md")


def test_another_style_of_links_needs_no_download_and_reaches_the_whole_folder(web):
    web.routes["/a"] = with_text(web.routes["/a"], LINKS)
    web.mirror()
    absolute = contents(web.folder)["a.md"]
    result = web.mirror(links=False, max_pages=1)
    assert ("See the other page, another site" in web.text("a.md"), web.bodies_sent) == (True, [])
    assert counts(result) == {"unchanged": 1}
    web.mirror(max_pages=1)
    assert contents(web.folder)["a.md"] == absolute


def test_a_plain_crawl_can_leave_links_out(web):
    web.routes["/"] = with_text(web.routes["/"], LINKS)
    (home,) = web.crawl(max_pages=1, links=False).pages
    assert ("See the other page, another" in home.markdown, "https://example.org/b" in home.links) == (True, True)


@pytest.mark.parametrize(
    "options", [{"urls_only": True}, {"links": False, "relative_links": True}, {"max_pages": 10**6}]
)
def test_wrong_options_are_refused_before_anything_is_written(web, options):
    with pytest.raises(InvalidInputError):
        web.mirror(**options)
    assert not web.folder.exists()


def test_a_large_mirror_returns_addresses_without_text(web):
    pages = web.mirror(max_pages=100_000).crawl.pages
    assert [(bool(found.title), found.markdown) for found in pages] == [(True, "")] * 4


@pytest.mark.parametrize("readable_store", [True, False])
def test_a_copy_is_searched_read_only_and_without_a_request(web, tmp_path, monkeypatch, readable_store):
    web.routes["/b"] = with_text(web.routes["/b"], "<p>The tide mill grinds barley twice a day, at the ebb.</p>")
    web.mirror()
    copy = shutil.copytree(web.folder, tmp_path / "copy")
    before = {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()}
    web.forget_requests()
    # Permissions do not stop the superuser, whom tests may run as.
    forbidden = os.W_OK if readable_store else os.R_OK | os.W_OK
    monkeypatch.setattr(os, "access", lambda path, mode: not (".daedra" in str(path) and mode & forbidden))
    response = Client(Settings()).search_site(copy, "when is barley ground")
    assert (response.results[0].url, response.complete, web.server.requests) == (f"{web.url}/b", readable_store, [])
    assert {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()} == before
