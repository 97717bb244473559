"""When `search_site` reads a site, and how its store behaves."""

import json
import math
import os
import sqlite3
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest

from daedra import CancelToken, Client, Settings
from daedra.client import SITE_SEARCH_SECONDS
from daedra.crawling import visitor
from daedra.crawling.store.database import write_lock
from daedra.crawling.store.site_store import FILE_NAME, SiteStore
from daedra.errors import CancelledError, HttpError, RefusedError, StoreError
from daedra.formats.pdf.ocr import scans
from daedra.models.positions import PageStart, Positions, Span
from daedra.site_search import index, searcher
from daedra.site_search.store_folder import StoreFolder
from tests.crawling.changing_site import ChangingSite, status
from tests.crawling.site import page
from tests.formats.pdf.test_scans import picture, saved, scan
from tests.support.pdf import lines
from tests.support.web import environment, run_daedra

DAY = 86_400


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def new_site(serve, folder, monkeypatch):
    monkeypatch.setattr(visitor, "_PAGE_RETRIES", 0)

    def new_site():
        routes = {"/": page("home", "/oats", "/rye"), "/oats": page("oats"), "/rye": page("rye")}
        web = ChangingSite(serve, routes, store_dir=str(folder))
        web.ask = partial(web.client.search_site, web.url)
        return web

    return new_site


@pytest.fixture
def web(new_site):
    return new_site()


@pytest.fixture
def skip_ahead(monkeypatch):
    real = searcher.SiteSearcher
    return lambda seconds: monkeypatch.setattr(
        searcher, "SiteSearcher", partial(real, clock=lambda: time.time() + seconds)
    )


def client_for(folder, **settings):
    return Client(Settings(**{"allow_private": True, "store_dir": str(folder)} | settings))


def titles(response):
    return [result.title for result in response.results]


def test_a_stored_site_costs_no_request_even_in_another_client(web, folder):
    web.ask("oats")
    web.forget_requests()
    assert titles(client_for(folder).search_site(web.url, "rye")) == ["rye"]
    assert web.server.requests == []


def test_a_call_answers_from_what_it_has_and_the_next_carries_on(web):
    web.routes["/rye"] = lambda exchange: exchange.hang()
    first = web.ask("oats", timeout=2)
    assert (titles(first), first.pages, first.complete) == (["oats"], 2, False)
    assert first.notes == ("Pages searched so far: 2, of at least 3. Ask again to go on reading the site.",)
    web.routes["/rye"] = page("rye")
    web.forget_requests()
    second = web.ask("rye")
    assert (titles(second), second.complete, web.asked) == (["rye"], True, ["/rye"])


def test_a_resumed_call_reads_first_what_fits_its_own_question(web):
    names = [f"/grain{number}" for number in range(40)]
    web.routes = {"/": page("home", *names, "/spelt"), **{name: page(name) for name in [*names, "/spelt"]}}
    cancel = CancelToken()
    with pytest.raises(CancelledError):
        web.ask("oats", cancel=cancel, on_progress=lambda done, known, url: done == 2 and cancel.cancel())
    read = []
    web.ask("spelt", on_progress=lambda done, known, url: read.append(url))
    assert read.index(f"{web.url}/spelt") < 20


@pytest.mark.parametrize("refresh", [True, False])
def test_refresh_or_a_days_age_revalidates(web, skip_ahead, refresh):
    web.ask("oats")
    web.routes |= {"/oats": page("millet"), "/rye": status(404)}
    web.forget_requests()
    skip_ahead(0 if refresh else DAY + 1)
    assert titles(web.ask("oats rye millet", refresh=refresh)) == ["millet"]
    assert web.bodies_sent == ["/oats"]


def test_an_unreachable_site_is_answered_from_the_store_with_its_age(web, skip_ahead):
    web.ask("oats")
    web.routes["/robots.txt"] = lambda exchange: exchange.reset()
    skip_ahead(3 * DAY + 5)
    response = web.ask("oats")
    assert titles(response) == ["oats"]
    assert response.notes[0].startswith("The site could not be read now")
    assert response.notes[1] == "The answer is from stored pages that are 3 days old."


def test_a_failing_page_is_said_and_retried_once_at_once_and_then_rarely(web, skip_ahead):
    web.routes["/rye"] = status(503)
    responses = [web.ask("oats") for _ in range(3)]
    assert web.asked.count("/rye") == 2
    assert {(each.complete, each.notes) for each in responses} == {(False, ("Pages that could not be read: 1.",))}
    web.routes["/rye"] = page("rye")
    skip_ahead(601)
    assert (web.ask("rye").complete, web.ask("rye").notes) == (True, ())


def test_a_site_that_gives_nothing_raises_and_leaves_nothing(web, folder):
    web.routes.clear()
    with pytest.raises(HttpError, match="404"):
        web.ask("oats")
    assert os.listdir(folder) == []


def test_calls_at_once_read_each_page_once(web, folder):
    with ThreadPoolExecutor(4) as pool:
        responses = list(pool.map(lambda _: client_for(folder).search_site(web.url, "rye"), range(4)))
    assert [(titles(each), each.complete) for each in responses] == [(["rye"], True)] * 4
    assert sorted(web.asked) == ["/", "/oats", "/rye"]


def test_a_call_that_cannot_write_answers_from_what_is_there(web, folder):
    web.ask("oats")
    with write_lock(next(folder.iterdir())):
        response = web.ask("oats", refresh=True, timeout=0.3)
    assert (titles(response), response.notes[0]) == (["oats"], "Another call is reading this site.")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_only_search_site_writes_and_its_files_are_private(web, folder):
    web.client.fetch(web.url)
    web.crawl()
    assert not folder.exists()
    web.ask("oats")
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*")]} == {0}


@pytest.mark.parametrize(
    "settings", [{"allow_private": False}, {"deny_hosts": ["127.0.0.1"]}, {"allow_hosts": ["example.org"]}]
)
def test_the_guard_applies_to_stored_pages(web, folder, settings):
    web.ask("oats")
    with pytest.raises(RefusedError):
        client_for(folder, **settings).search_site(web.url, "oats")


@pytest.mark.parametrize("by_file", [False, True])
def test_pages_read_with_a_login_are_not_served_without_it(web, folder, tmp_path, by_file):
    web.routes["/rye"] = lambda exchange: exchange.reply(
        page("secret" if "Authorization" in exchange.headers else "public")
    )
    (tmp_path / "headers").write_text(f'{{"{web.url}": {{"Authorization": "Bearer hunter2"}}}}')
    member = client_for(folder, headers_file=str(tmp_path / "headers") if by_file else None)
    response = member.search_site(web.url if by_file else web.url.replace("//", "//ann:hunter2@"), "secret")
    assert titles(response) == ["secret"]
    assert titles(web.ask("secret public")) == ["public"]
    assert "hunter2" not in repr(response)
    assert not any(b"hunter2" in path.read_bytes() for path in folder.glob("*/*"))


def test_past_the_limit_the_least_recently_used_site_goes_and_no_other_folder(new_site, folder):
    first, second, third = new_site(), new_site(), new_site()
    for web in (first, second, first):
        web.ask("oats")
    SiteStore(folder / "mirror").close()
    sites = StoreFolder(str(folder), 0)
    room_for_two = int(2.5 * sites.sites()[0].bytes)
    client_for(folder, store_bytes=room_for_two).search_site(third.url, "oats")
    assert [site.root for site in sites.sites()] == [f"{third.url}/", f"{first.url}/"]
    assert (folder / "mirror" / FILE_NAME).exists()


def test_a_site_larger_than_the_limit_is_read_no_further(web, folder, monkeypatch):
    monkeypatch.setattr(searcher, "UPKEEP_SECONDS", 0)
    response = client_for(folder, store_bytes=1000).search_site(web.url, "home")
    assert (titles(response), response.complete) == (["home"], False)
    assert "DAEDRA_STORE_BYTES" in response.notes[0]


def make_newer(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b"rubbish" * 999), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (make_newer, "newer daedra"),
    ],
)
def test_a_damaged_or_newer_file_is_named_and_kept_until_removed_and_other_sites_work(new_site, folder, spoil, message):
    web, other = new_site(), new_site()
    web.ask("oats")
    (path,) = folder.glob(f"*/{FILE_NAME}")
    spoil(path)
    spoiled = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        web.ask("oats")
    assert titles(other.ask("oats")) == ["oats"]
    assert path.read_bytes() == spoiled

    env = environment(web.url, DAEDRA_STORE_DIR=str(folder))
    left = json.loads(run_daedra(env, "-f", "json", "store", "--remove", f"{web.url}/index.html").stdout)
    assert [site["root"] for site in left["data"]] == [f"{other.url}/"]
    assert titles(web.ask("oats")) == ["oats"]


def test_a_full_disk_loses_nothing(web, monkeypatch):
    web.ask("oats")
    web.routes["/rye"] = page("millet").replace("</main>", "<p>Millet and more millet.</p>" * 2000 + "</main>")
    connect = sqlite3.connect

    def connect_to_full_disk(*args, **options):
        connection = connect(*args, **options)
        if options.get("uri"):
            connection.execute("PRAGMA max_page_count = 1")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect_to_full_disk)
        response = web.ask("rye", refresh=True)
    assert (titles(response), "disk is full" in response.notes[0]) == (["rye"], True)
    assert titles(web.ask("millet")) == ["millet"]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_store_is_searched_when_not_a_byte_can_be_written(web, folder):
    web.ask("oats")
    env = environment(web.url, DAEDRA_STORE_DIR=str(folder), DAEDRA_ALLOW_PRIVATE="1")
    command = ("sh", "-c", 'ulimit -f 0; exec "$@"', "sh", sys.executable, "-B", "-m", "daedra")
    document = run_daedra(env, "-f", "json", "search-site", web.url, "rye", "--refresh", command=command).json()
    assert (document["data"][0]["title"], "disk is full" in document["metadata"]["notes"][0]) == ("rye", True)


def test_a_store_that_cannot_be_made_names_its_variable(web, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="DAEDRA_STORE_DIR"):
        client_for(tmp_path / "file" / "sites").search_site(web.url, "oats")


def test_the_text_before_a_change_is_kept(web, folder):
    web.ask("oats")
    web.routes["/rye"] = page("millet")
    web.ask("oats", refresh=True)
    with closing(sqlite3.connect(next(folder.rglob(FILE_NAME)))) as database:
        ((url, markdown),) = database.execute("SELECT url, markdown FROM previous")
    assert (url, "about rye" in markdown) == (f"{web.url}/rye", True)


def test_a_sqlite_without_fts5_is_named_before_any_request(web, monkeypatch):
    monkeypatch.setattr(index, "_CREATE", index._CREATE.replace("fts5", "fts5_missing"))
    with pytest.raises(StoreError, match="needs SQLite with FTS5"):
        web.ask("oats")
    assert web.server.requests == []


def test_an_index_of_another_version_is_made_again_without_a_request(web, monkeypatch):
    web.ask("oats")
    web.forget_requests()
    monkeypatch.setattr(index, "INDEX_VERSION", 999)
    assert (titles(web.ask("oats")), web.server.requests) == (["oats"], [])


def test_pages_stored_by_release_1_open_whole(web, folder):
    web.ask("oats")
    web.forget_requests()
    markdown = "# prune\n\n**`--dry-run`**  \nOnly list them.\n\nFiles are deleted permanently."
    markdown += "\n\n<!-- page 2 -->\n\nEnd."
    details = (
        b'{"word_count": 9, "timestamp": "2026-12-31T11:45:52+00:00", "format": "html", "author": null, '
        b'"published": null, "language": null, "canonical_url": null, "via": "local", "links": [], "notes": [], '
        b'"anchors": [], "targets": {"dry": 9, "term at 9": 42}}'
    )
    [path] = folder.rglob(FILE_NAME)
    with SiteStore(path.parent) as store, store.writing():
        record = next(store.pages.records())
        statement = "UPDATE contents SET markdown = ?, details = ? WHERE id = ?"
        store.database.execute(statement, markdown, zlib.compress(details), record.id)
        store.set_fact("index_version", 4)
        store.database.commit()
        stored = store.pages.page(record)
    assert stored.content == markdown
    assert stored.positions == Positions({"dry": 9}, (Span(9, 42),), (PageStart(2, Span(76, 91)),))
    assert web.ask("only list").results[0].url.endswith("#dry")
    assert web.ask("deleted permanently").results[0].content.startswith("Files are deleted")
    assert web.server.requests == []


def test_a_stored_page_keeps_its_positions_and_data(web, folder):
    web.ask("oats")
    positions = Positions({"dry": 1}, (Span(1, 3),), (PageStart(7, Span(0, 0)),))
    [path] = folder.rglob(FILE_NAME)
    with SiteStore(path.parent) as store, store.writing():
        record = next(store.pages.records())
        changed = replace(store.pages.page(record), positions=positions, data=({"@type": "Recipe", "name": "Oats"},))
        store.pages.put(record.key, changed, status=record.status, validators=record.validators, now=0, depth=0)
        assert store.pages.page(record) == changed


def test_one_page_has_less_time_than_a_call():
    assert searcher._PAGE_SECONDS + searcher._MAX_ANSWER_SECONDS < SITE_SEARCH_SECONDS


def test_a_scan_that_takes_too_long_is_stored_in_part_and_not_read_again(web, monkeypatch):
    def never_finish(picture, deadline):
        deadline.sleep(math.inf)

    monkeypatch.setattr(scans, "find_tesseract", lambda settings: "tesseract")
    monkeypatch.setattr(scans, "Tesseract", lambda *args: SimpleNamespace(read=never_finish, languages="eng"))
    monkeypatch.setattr(searcher, "_PAGE_SECONDS", 2)
    text_page = lines(["Spelt is ground on Mondays."] * 12)
    body = scan(b"/Filter /DCTDecode", saved(picture(), "JPEG"), text_page, b"")
    web.routes["/"] = page("home", "/scan.pdf")
    web.routes["/scan.pdf"] = lambda exchange: exchange.reply(body, "application/pdf")

    response = web.ask("spelt")
    assert response.results[0].url.startswith(f"{web.url}/scan.pdf")
    assert "Long documents that were read only in part: 1." in response.notes
    web.forget_requests()
    assert (web.ask("spelt").notes, web.server.requests) == (response.notes, [])
