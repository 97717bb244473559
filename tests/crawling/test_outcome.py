"""Failures, early ends, and shortening the result for a model's context."""

import json

import pytest

from daedra import CancelToken, CrawlResult, DaedraError
from daedra.crawling.results import CrawledPage, FailedPage
from daedra.errors import InvalidInputError
from tests.crawling.site import leaves, page
from tests.support.sites import CHALLENGE

STALLING = {"/": page("home", "/a", "/hang"), "/hang": lambda exchange: exchange.hang(), **leaves("/a")}


def size(document):
    return len(json.dumps(document, ensure_ascii=False, separators=(",", ":")))


def test_a_bad_page_is_an_entry_in_errors(site):
    web = site({"/": page("home", "/gone", "/wall", "/a"), "/wall": CHALLENGE, **leaves("/a")})
    document = web.crawl(concurrency=1).to_dict()
    assert [(error["url"].removeprefix(web.url), error["kind"]) for error in document["errors"]] == [
        ("/gone", "http_error"),
        ("/wall", "blocked"),
    ]
    assert document["summary"] == {"requested": 25, "fetched": 2, "failed": 2}


def test_a_root_that_fails_with_nothing_else_found_is_an_error(site):
    with pytest.raises(DaedraError, match="404"):
        site({}).crawl()


def test_a_deadline_keeps_what_was_fetched(site):
    web = site(STALLING)
    result = web.crawl(timeout=2)
    assert (web.paths(result), result.stopped, result.errors) == (["/", "/a"], "timeout", ())
    assert "time ran out" in result.notes[0]


def test_a_cancellation_keeps_what_was_fetched(site):
    web, token, progress = site(STALLING), CancelToken(), []

    def on_progress(done, total, url):
        progress.append((done, total))
        if done == 2:
            token.cancel()

    result = web.crawl(cancel=token, on_progress=on_progress)
    assert (web.paths(result), result.stopped, progress) == (["/", "/a"], "cancelled", [(1, 25), (2, 25)])


def test_pages_are_streamed_before_the_crawl_ends(site):
    web = site(STALLING)
    crawler = web.client.iter_crawl(web.url)
    assert [next(crawler).title, next(crawler).title] == ["home", "leaf /a"]
    crawler.close()
    assert (list(crawler), crawler.result().stopped) == ([], "cancelled")


def test_crawled_pages_are_in_the_cache(site):
    web = site({"/": page("home", "/a"), **leaves("/a")})
    crawled = web.crawl().pages[1]
    assert web.client.fetch(crawled.url).content == crawled.markdown
    assert web.asked == ["/", "/a"]


def test_long_pages_share_the_characters_and_short_ones_stay_whole():
    texts = ["Short.", 'A "quoted" line.\n\n' * 9000, "語の段落。\n\n" * 20_000]
    pages = tuple(CrawledPage(f"https://a.org/{n}", "T", text, ("https://a.org/",)) for n, text in enumerate(texts))
    result = CrawlResult("https://a.org/", False, 3, pages)
    document = result.to_dict(max_chars=10_000)
    short, *long = document["pages"]
    assert 9000 < size(document) <= 10_000
    assert (short["markdown"], "shortened" in short) == ("Short.", False)
    assert abs(len(long[0]["markdown"]) - len(long[1]["markdown"])) < 20
    for fit, text in zip(long, texts[1:], strict=True):
        assert fit["markdown"].endswith("\n\n")
        assert fit["markdown"] + text[fit["shortened"]["next_index"] :] == text
    assert "visit_page" in document["notes"][0]
    assert result.to_dict(max_chars=10**7) == result.to_dict()


def test_short_pages_are_left_for_the_next_reply_and_never_cut():
    pages = tuple(CrawledPage(f"https://a.org/{n}", "T", "Tide. " * 50) for n in range(200))
    document = CrawlResult("https://a.org/", False, 200, pages).to_dict(max_chars=10_000)
    assert 9000 < size(document) <= 10_000
    assert document["next_index"] == len(document["pages"])
    assert {page["markdown"] for page in document["pages"]} == {"Tide. " * 50}


def test_even_too_many_addresses_fit_and_the_rest_is_counted():
    urls = [f"https://a.org/{'long/' * 20}{n}" for n in range(500)]
    pages, errors = (
        [CrawledPage(url, "T", "x" * 900) for url in urls],
        [FailedPage(url, "e", "network") for url in urls],
    )
    document = CrawlResult("https://a.org/", False, 500, tuple(pages), tuple(errors)).to_dict(max_chars=40_000)
    assert size(document) <= 40_000
    assert f"Only {len(document['pages'])} of 500 entries of pages fit." in document["notes"]


def test_with_a_query_a_long_page_keeps_the_passages_that_match():
    text = "Filler words.\n\n" * 2000 + "The sluice opens at noon."
    result = CrawlResult("https://a.org/", False, 1, (CrawledPage("https://a.org/", "T", text),), query="sluice")
    assert "The sluice opens" in result.to_dict(max_chars=3000)["pages"][0]["markdown"]


def test_a_crawl_replaces_an_older_page_in_the_cache(site):
    web = site({"/": page("before")})
    web.client.fetch(web.url)
    web.routes["/"] = page("after")
    assert web.crawl().pages[0].markdown == web.client.fetch(web.url).content


def test_a_crawl_that_stops_at_its_cap_says_that_pages_remain(site):
    web = site({"/": page("home", "/a", "/b"), **leaves("/a", "/b")})
    assert web.crawl(max_pages=2).notes == ("The crawl stopped at max_pages (2); more pages remain.",)
    assert web.crawl(max_pages=2, urls_only=True).notes == web.crawl(max_pages=2).notes
    assert web.crawl(max_pages=3).notes == ()


def test_only_a_crawl_that_keeps_no_text_may_have_over_500_pages(site):
    web = site({"/": page("home")})
    assert len(list(web.client.iter_crawl(web.url, max_pages=100_000))) == 1
    assert len(web.crawl(max_pages=100_000, urls_only=True).pages) == 1
    with pytest.raises(InvalidInputError, match="iter_crawl"):
        web.crawl(max_pages=501)


def test_addresses_past_the_limit_are_passed_over_with_a_note(site, monkeypatch):
    monkeypatch.setattr("daedra.crawling.frontier.MAX_CANDIDATES", 4)
    result = site({"/": page("home", *(f"/{number}" for number in range(9)))}).crawl(max_pages=2)
    assert "more than 4 addresses" in result.notes[-1]
