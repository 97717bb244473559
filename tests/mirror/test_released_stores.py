"""A mirror and a stored site of format 1 open whole. Folders of 135e994 are in test_mirror_files.py.

2b106bc wrote `released_stores.zip` from the site below, with `Client.mirror` and `Client.search_site`. The site's
address is part of what is stored, so it is reached through a loopback server that acts as the proxy.
"""

import hashlib
import os
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from daedra import Client, Settings
from daedra.crawling.scope import page_key
from daedra.crawling.store.site_store import FILE_NAME, SiteStore
from tests.mirror.mirrors import contents, counts
from tests.support.pdf import lines, pdf

ROOT = "http://mill.test/docs/"
PAGES = {
    "": '<h1>The mill</h1><p>Read about <a href="tides">the tides</a>, <a href="options">the options</a>, '
    '<a href="old">the old wheel</a> and <a href="plan.pdf">the plan</a> of this tide mill.</p>',
    "tides": "<h1>Tides</h1><p>The pond fills at the flood, and the wheel turns for five hours at the ebb.</p>",
    "options": '<h1>Options</h1><dl><dt id="dry">--dry-run</dt><dd>Turn the stones without any grain.</dd></dl>'
    "<p>Every other option grinds barley, and cannot be undone afterwards.</p>",
    "old": "<h1>The old wheel</h1><p>It was made of elm, and rotted away within thirty winters.</p>",
    "plan.pdf": pdf(lines(["The ground floor has the stones."]), lines(["The loft holds the hopper."])),
}
ANSWERS = {"five hours": "tides", "without any grain": "options", "elm": "old", "hopper": "plan.pdf"}


class ReleasedSite:
    def __init__(self, serve, folder):
        self.pages, self.bodies_sent, self.folder = dict(PAGES), [], folder
        proxy = serve(self._respond).url
        self.client = Client(Settings(allow_private=True, http_proxy=proxy, store_dir=str(folder / "sites")))

    def _respond(self, exchange):
        name = exchange.path.removeprefix(ROOT)
        body = self.pages.get(name)
        if body is None:
            return exchange.reply(status=404)
        is_pdf = isinstance(body, bytes)
        etag = f'"{hashlib.sha256((name if is_pdf else body).encode()).hexdigest()}"'
        if exchange.headers.get("If-None-Match") == etag:
            return exchange.reply(status=304)
        self.bodies_sent.append(name)
        if is_pdf:
            return exchange.reply(body, "application/pdf", headers={"ETag": etag})
        return exchange.reply(f"<html><main>{body}</main></html>", headers={"ETag": etag})

    def answers(self, root):
        urls = {query: self.client.search_site(root, query).results[0].url for query in ANSWERS}
        return {query: url.removeprefix(ROOT).partition("#")[0] for query, url in urls.items()}


@pytest.fixture
def web(serve, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("released_stores.zip")) as archive:
        archive.extractall(tmp_path)
    return ReleasedSite(serve, tmp_path)


def format_of(folder):
    (path,) = folder.rglob(FILE_NAME)
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_a_mirror_is_refreshed_without_a_download_and_then_has_format_2(web):
    folder = web.folder / "mirror"
    before = contents(folder)
    assert format_of(folder) == 1
    result = web.client.mirror(ROOT, folder)
    assert (counts(result), result.crawl.notes, web.bodies_sent, format_of(folder)) == ({"unchanged": 5}, (), [], 2)
    assert contents(folder) | {"index.md": before["index.md"]} == before
    assert web.answers(folder) == ANSWERS


def test_its_pages_have_their_positions(web):
    with SiteStore(web.folder / "mirror/.daedra") as store:
        options, plan = (store.pages.page(store.pages.get(page_key(ROOT + name))) for name in ("options", "plan.pdf"))
    (term,) = options.positions.terms
    assert options.content[term.start : term.end].strip().endswith("without any grain.")
    assert (options.positions.ids["dry"], [page.number for page in plan.positions.pages]) == (term.start, [1, 2])


def test_its_first_refresh_tells_changes_and_keeps_edits(web):
    folder = web.folder / "mirror"
    for name, old in (("docs-options.md", '"Options"'), ("index.md", "# Pages")):
        (folder / name).write_text((folder / name).read_text().replace(old, old[:-1] + " of mine" + old[-1]))
    web.pages["tides"] = PAGES["tides"].replace("five", "six")
    del web.pages["old"]
    result = web.client.mirror(ROOT, folder, prune=True)
    assert [(change.status, "for six hours" in change.diff) for change in result.changes] == [
        ("changed", True),
        ("gone", False),
    ]
    assert sorted(os.listdir(folder / ".daedra/previous")) == ["docs-old.md", "docs-tides.md"]
    assert all("of mine" in (folder / name).read_text() for name in ("docs-options.md", ".daedra/originals/index.md"))


def test_a_stored_site_answers_and_is_refreshed_without_a_download(web):
    assert (format_of(web.folder / "sites"), web.answers(ROOT)) == (1, ANSWERS)
    response = web.client.search_site(ROOT, "elm", refresh=True)
    assert (response.pages, response.complete, web.bodies_sent, format_of(web.folder / "sites")) == (5, True, [], 2)


@pytest.mark.parametrize("name", ["mirror", "sites"])
def test_a_read_only_store_answers_as_it_is(web, monkeypatch, name):
    # Permissions do not stop the superuser, whom tests may run as.
    monkeypatch.setattr(os, "access", lambda path, mode: not mode & os.W_OK)
    assert web.answers(web.folder / name if name == "mirror" else ROOT) == ANSWERS
    assert (format_of(web.folder / name), web.bodies_sent) == (1, [])
