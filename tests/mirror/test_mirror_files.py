"""A mirror's files: their names, the user's own, failed writes, and a folder of the first release."""

import errno
import os
import re
import unicodedata
from pathlib import Path
from urllib.parse import quote

import pytest

from daedra.errors import ConfigError
from daedra.mirror.index_file import write_address_list
from tests.crawling.changing_site import status
from tests.crawling.site import leaves, page
from tests.mirror.mirrors import MirroredSite, contents, counts

#: Written by 135e994, with the site's address replaced.
RELEASED_FOLDER = Path(__file__).with_name("released_folder")


@pytest.fixture
def site_of(serve, tmp_path):
    def site_of(*paths, folder="out"):
        (tmp_path / folder).mkdir()
        return MirroredSite(serve, {"/": page("home", *paths), **leaves(*paths)}, tmp_path / folder)

    return site_of


def test_every_name_is_valid_and_distinct_on_windows_and_macos(site_of, tmp_path):
    paths = ["/x%2F..y", "/a/b", "/a-b", "/A/B", "/a?b", "/INDEX", "/nul", "/CON.txt", "/end.", "/.git", "/a%3Ab%2A"]
    paths += [quote(path) for path in ("/com¹", "/" + "語" * 100, "/straße", "/strasse", "/한", "/\u1112\u1161\u11ab")]
    web = site_of(*paths)
    assert web.mirror().added == len(paths) + 1
    names = web.names()
    assert len({unicodedata.normalize("NFD", name.casefold()) for name in names}) == len(paths) + 2
    for name in names:
        assert re.fullmatch(r"\w[\w.-]*(?<!\.)\.md", name)
        assert not re.match(r"(con|nul|com¹)\.", name)
        assert len(name.encode()) < 140
    assert os.listdir(tmp_path) == ["out"]


def test_names_do_not_depend_on_the_order_of_arrival_and_then_never_change(site_of, tmp_path):
    web = site_of("/a/b", "/a-b")
    web.mirror(concurrency=1)
    first = contents(web.folder)
    web.routes["/"] = page("home", "/a-b", "/a/b")
    web.folder = tmp_path / "other"
    web.mirror(concurrency=1)
    assert contents(web.folder) == first
    web.routes |= {"/": page("home", "/A/B"), **leaves("/A/B")}
    web.mirror()
    assert contents(web.folder)["a-b.md"] == first["a-b.md"]


def test_a_title_puts_no_control_character_into_a_file(site_of):
    web = site_of("/a")
    web.routes["/a"] = page("red\x1b[31m\x07 \x9b \u202e line\u2028---\nurl: x")
    web.mirror()
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|\\\\u00", web.text("a.md") + web.text("index.md"))
    assert counts(web.mirror()) == {"unchanged": 2}


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_the_users_own_files_are_left_alone(site_of, tmp_path):
    web = site_of("/readme", "/notes", "/link", "/a")
    own = {"README.md": b"mine", "notes.md": b"\xff mine", "index.md": b"# My index"}
    for name, data in own.items():
        (web.folder / name).write_bytes(data)
    (tmp_path / "outside").write_text("")
    (web.folder / "link.md").symlink_to(tmp_path / "outside")
    assert web.mirror().index.name == "index-2.md"
    own["my-copy.md"] = (web.folder / "a.md").read_bytes()
    (web.folder / "my-copy.md").write_bytes(own["my-copy.md"])
    web.routes = {"/": page("home")}
    assert web.mirror(prune=True, force=True).pruned == 4
    assert web.names() == sorted([*own, "link.md", "home.md", "index-2.md"])
    assert ({name: (web.folder / name).read_bytes() for name in own}, (tmp_path / "outside").read_text()) == (own, "")


def test_an_edit_is_never_lost(site_of):
    web = site_of("/a", "/b", "/c")
    web.mirror()
    for name in ("a.md", "b.md", "c.md"):
        (web.folder / name).write_text(web.text(name) + "My remark.\n")
    web.routes |= {"/a": page("new a"), "/b": status(404)}
    notes = " ".join(web.mirror(prune=True).crawl.notes)
    assert [name for name in web.names() if "My remark" in web.text(name)] == ["a.md.edited", "b.md", "c.md"]
    assert ("new a" in web.text("a.md"), "a.md.edited" in notes, "b.md" in notes) == (True, True, True)


def test_windows_line_ends_are_no_edit(site_of):
    web = site_of("/a")
    web.mirror()
    for name in web.names():
        (web.folder / name).write_text(web.text(name), encoding="utf-8-sig", newline="\r\n")
    web.routes["/a"] = page("new a")
    web.mirror()
    assert (web.names(), "new a" in web.text("a.md")) == (["a.md", "home.md", "index.md"], True)


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), PermissionError(13, "In use")])
def test_a_failed_write_keeps_the_good_file_and_the_next_run_makes_up_for_it(site_of, monkeypatch, error):
    web = site_of("/a")
    web.mirror()
    before, replace = contents(web.folder), os.replace
    web.routes["/a"] = page("new a")

    def failing_replace(source, target):
        if target.name == "a.md":
            raise error
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", failing_replace)
        if isinstance(error, PermissionError):
            assert "open in another program" in web.mirror().crawl.notes[0]
        else:
            with pytest.raises(ConfigError, match="No space left"):
                web.mirror()
    assert contents(web.folder) == before
    web.mirror()
    assert "new a" in web.text("a.md")


def test_a_list_of_addresses_and_an_index_do_not_replace_each_other(site_of):
    web = site_of("/a")
    web.mirror()
    for _ in range(2):
        assert write_address_list(web.folder, web.crawl(urls_only=True)).name == "index-2.md"
    assert (web.mirror().index.name, f"{web.url}/a" in web.text("index-2.md")) == ("index.md", True)


@pytest.fixture
def released(site_of):
    web = site_of("/a-b", "/a/b", "/con", "/old", "/unlinked")
    for path in RELEASED_FOLDER.iterdir():
        (web.folder / path.name).write_text(path.read_text().replace("https://example.org", web.url))
    return web


def test_a_folder_of_the_first_release_is_taken_over(released):
    web = released
    first_lines = {name: web.text(name).splitlines()[:2] for name in web.names()}
    web.routes |= {"/": page("home", "/a-b", "/a/b", "/con"), "/con": page("new con"), "/old": status(404)}
    assert counts(web.mirror()) == {"changed": 1, "unchanged": 4, "gone": 1}
    assert {name: web.text(name).splitlines()[:2] for name in web.names()} == first_lines
    assert ("sha256: " in web.text("unlinked.md"), "new con" in web.text("page-con.md")) == (True, True)
    assert (counts(web.mirror(prune=True)), web.bodies_sent) == ({"unchanged": 5, "pruned": 1}, [])


def test_edits_to_files_of_the_first_release_survive_rewriting_and_pruning(released):
    web = released
    edited = {name: web.text(name) + "\nMy own remark.\n" for name in ("unlinked.md", "old.md")}
    for name, text in edited.items():
        (web.folder / name).write_text(text, encoding="utf-8")
    web.routes["/old"] = status(404)
    result = web.mirror(prune=True)
    assert (result.pruned, ".daedra/originals" in result.crawl.notes[-1]) == (1, True)
    web.routes["/unlinked"] = page("new unlinked")
    assert not any("originals" in note for note in web.mirror().crawl.notes)
    assert {name: web.text(f".daedra/originals/{name}") for name in edited} == edited


def test_a_short_run_on_a_folder_of_the_first_release_loses_none_of_its_pages(released):
    web = released
    before = contents(web.folder)
    web.mirror(max_pages=1, prune=True)
    untouched = before.keys() - {"home.md", "index.md"}
    assert all(
        contents(web.folder)[name] == before[name] and f"]({name})" in web.text("index.md") for name in untouched
    )
    assert web.client.search_site(web.folder, "unlinked").results[0].url == f"{web.url}/unlinked"


def test_a_file_that_the_first_release_left_empty_is_filled(released):
    names = released.names()
    for name in ("old.md", "index.md"):
        (released.folder / name).write_text("")
    released.mirror()
    assert (released.names(), "leaf /old" in released.text("old.md")) == (names, True)


def test_a_mirror_that_lost_its_store_is_taken_over_too(site_of):
    web = site_of("/a/b", "/a-b")
    web.mirror()
    before = web.stamps()
    (web.folder / ".daedra").rename(web.folder.with_name("lost"))
    assert (counts(web.mirror()), web.stamps()) == ({"unchanged": 3}, before)
