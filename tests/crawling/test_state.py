"""A crawl's state always tells which pages are left, which is what resuming it depends on."""

import subprocess
import sys

import pytest

from daedra.crawling import crawler
from daedra.crawling.scope import page_key
from daedra.crawling.state import CrawlPass, CrawlState
from daedra.models.crawl import CandidateStatus
from tests.crawling.site import leaves, page


@pytest.fixture
def state(monkeypatch):
    state = CrawlState(CrawlPass({}, started_at=0))
    monkeypatch.setattr(crawler, "CrawlState", lambda crawl_pass: state)
    return state


@pytest.mark.parametrize("options", [{}, {"urls_only": True, "depth": 1}, {"include": ["a"], "depth": 1}])
def test_a_finished_crawl_leaves_no_page_queued_or_started(site, state, options):
    routes = {
        "/": page("home", "/a", "/copy", "/moved", "/gone", "/private"),
        "/a": page("a"),
        "/copy": page("a"),
        "/moved": lambda exchange: exchange.reply(status=301, headers={"Location": "/"}),
        "/robots.txt": "User-agent: *\nDisallow: /private",
    }
    result = site(routes).crawl(**options)
    assert set(state.positions) == {found.url for found in result.pages}
    assert state.candidates.counts.total() == state.candidates.counts[CandidateStatus.DONE] > 1


def test_an_interrupted_crawl_knows_which_pages_were_under_way(site, state):
    web = site({"/": page("home", "/a", "/slow"), "/slow": lambda exchange: exchange.hang(), **leaves("/a")})
    pages = web.client.iter_crawl(web.url)
    assert [next(pages).title, next(pages).title] == ["home", "leaf /a"]
    pages.close()
    statuses = [state.candidates.get(page_key(web.url + path)).status for path in ("/a", "/slow")]
    assert statuses == [CandidateStatus.DONE, CandidateStatus.STARTED]


def test_a_plain_crawl_needs_no_sqlite(site):
    web = site({"/": page("home", "/a"), **leaves("/a")})
    script = (
        "import sys; sys.modules['sqlite3'] = None; import daedra; "
        "print(len(daedra.Client(daedra.Settings(allow_private=True)).crawl(sys.argv[1]).pages))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, web.url], text=True) == "2\n"
