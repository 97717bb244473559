"""A crawl into a store resumes, and later asks only for what has changed."""

from contextlib import closing
from itertools import islice

import pytest

from daedra.crawling import visitor
from daedra.crawling.options import CrawlOptions
from daedra.crawling.store.site_store import SiteStore
from daedra.crawling.stored_crawl import StoredCrawl
from daedra.errors import DaedraError
from daedra.runtime.deadline import Deadline
from tests.crawling.changing_site import ChangingSite, redirect, status
from tests.crawling.site import leaves, page


@pytest.fixture
def web(serve, monkeypatch):
    monkeypatch.setattr(visitor, "_PAGE_RETRIES", 0)
    return ChangingSite(serve, {"/": page("home", "/a", "/b", "/c"), **leaves("/a", "/b", "/c")})


@pytest.fixture
def run(web, tmp_path):
    """Returns each page's change by its path. `stop_after` interrupts while that many-th page is being handled."""

    def run(stop_after=None, resume=None, **options):
        with SiteStore(tmp_path) as store, store.writing():
            options = CrawlOptions(web.url, **{"max_pages": 1000, "concurrency": 1} | options)
            crawl = StoredCrawl(web.client._reader, options, Deadline(30), store, resume=resume)
            with closing(crawl.changes()) as changes:
                return {each.record.url.removeprefix(web.url): each.status for each in islice(changes, stop_after)}

    return run


def kept(folder):
    with SiteStore(folder) as store:
        return sorted(record.title for record in store.pages.records())


def test_a_later_pass_reports_what_became_of_each_page(web, run, tmp_path):
    assert run() == dict.fromkeys(["/", "/a", "/b", "/c"], "added")
    web.routes |= {"/": page("home", "/a", "/b", "/d"), "/a": page("new a"), **leaves("/d")}
    del web.routes["/c"]
    assert run() == {"/": "unchanged", "/a": "changed", "/b": "unchanged", "/c": "gone", "/d": "added"}
    assert kept(tmp_path) == ["home", "leaf /b", "leaf /d", "new a"]


def test_an_unchanged_site_sends_no_body_even_for_duplicates_redirects_and_empty_pages(web, run):
    web.routes |= {
        "/": page("home", "/a", "/copy", "/moved", "/empty"),
        "/copy": web.routes["/a"],
        "/moved": redirect("/b"),
        "/empty": '<html><frameset><frame src="/c"></frameset></html>',
    }
    first = run()
    web.forget_requests()
    assert run() == dict.fromkeys(first, "unchanged")
    assert web.bodies_sent == []


def test_an_interrupted_run_resumes_with_the_page_that_it_had_not_finished(web, run):
    assert list(run(stop_after=3)) == ["/", "/a", "/b"]
    web.forget_requests()
    assert run() == {"/b": "added", "/c": "added"}
    assert web.asked == ["/b", "/c"]


@pytest.mark.parametrize("code", [403, 500, 503])
def test_only_404_and_410_mean_gone(web, run, tmp_path, code):
    run()
    web.routes |= {"/a": status(code), "/b": status(410)}
    assert run() == {"/": "unchanged", "/b": "gone", "/c": "unchanged"}
    assert kept(tmp_path) == ["home", "leaf /a", "leaf /c"]


def test_a_narrower_run_and_an_outage_take_nothing_away(web, run, tmp_path):
    run()
    assert run(include=["a"]) == {"/a": "unchanged"}
    web.routes = dict.fromkeys(web.routes, status(503))
    with pytest.raises(DaedraError, match="503"):
        run()
    assert len(kept(tmp_path)) == 4


def test_a_page_that_moved_is_kept_under_its_new_address_only(web, run, tmp_path):
    run()
    web.routes |= {"/new": web.routes["/a"], "/a": redirect("/new")}
    assert run()["/new"] == "added"
    assert kept(tmp_path).count("leaf /a") == 1


def test_a_resumed_pass_retries_the_failures_that_may_pass(web, run, tmp_path):
    web.routes |= {"/a": status(503), "/b": status(404)}
    run()
    web.routes |= leaves("/a", "/b")
    assert run(resume=True) == {"/a": "added"}


def test_a_pass_that_stops_at_its_cap_knows_that_pages_remain(run, tmp_path):
    run(max_pages=2)
    with SiteStore(tmp_path) as store:
        assert store.last_pass().pages_queued == 2
