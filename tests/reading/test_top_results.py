import threading

from daedra import Client
from daedra.reading.top_results import TOTAL_BUDGET
from tests.support.engines import results_reply
from tests.support.sites import ARTICLE, PARAGRAPHS
from tests.support.web import settings_for


def search(serve, respond, paths, *, allow_private="1", **options):
    site = serve(respond)
    found = [("Barley stones", f"{site.url}/{path}", f"Snippet of {path}") for path in paths]
    engine = serve(lambda exchange: exchange.reply(*results_reply("mwmbl", found)))
    client = Client(settings_for(engine.url, DAEDRA_ALLOW_PRIVATE=allow_private))
    return client.search("barley stones", backends=["mwmbl"], **options).results, site


def test_the_top_results_are_read_at_once(serve):
    together = threading.Barrier(3, timeout=10)
    results, site = search(serve, lambda exchange: (together.wait(), exchange.reply(ARTICLE)), "abcde", read=3)
    assert [PARAGRAPHS[2] in (result.content or "") for result in results] == [True] * 3 + [False] * 2
    assert len(site.requests) == 3
    assert "content" in results[0].to_dict()


def test_a_page_that_was_read_is_not_downloaded_again(serve):
    site = serve(lambda exchange: exchange.reply(ARTICLE))
    engine = serve(lambda exchange: exchange.reply(*results_reply("mwmbl", [("Barley stones", site.url, "")])))
    with Client(settings_for(engine.url, DAEDRA_ALLOW_PRIVATE="1")) as client:
        client.search("barley stones", backends=["mwmbl"], read=1)
        client.fetch(site.url)
    assert len(site.requests) == 1


def test_a_page_that_fails_keeps_its_snippet_and_gives_its_place_to_the_next(serve):
    results, _ = search(serve, lambda ex: ex.reply(ARTICLE, status=500 if ex.path == "/a" else 200), "abcd", read=2)
    assert [bool(result.content) for result in results] == [False, True, True, False]
    assert (results[0].description, results[0].read_error[:10]) == ("Snippet of a", "http_error")


def test_a_page_that_hangs_gives_its_place_within_the_deadline(serve):
    results, _ = search(serve, lambda ex: ex.hang() if ex.path == "/a" else ex.reply(ARTICLE), "ab", read=1, timeout=3)
    assert results[0].read_error.startswith("timeout")
    assert results[1].content


def test_all_passages_fit_one_budget(serve):
    long_text = "\n\n".join(f"Barley and stones, remark {number}. " * 10 for number in range(500))
    results, _ = search(serve, lambda exchange: exchange.reply(long_text, "text/plain"), "abcde", read=5)
    assert TOTAL_BUDGET / 4 < sum(len(result.content) for result in results) <= TOTAL_BUDGET


def test_a_page_that_does_not_match_says_so(serve):
    results, _ = search(serve, lambda exchange: exchange.reply("About cookies.", "text/plain"), "a", read=1)
    assert results[0].to_dict()["notes"][0].startswith("Nothing matches")


def test_results_pass_the_address_guard(serve):
    results, site = search(serve, lambda exchange: exchange.reply(ARTICLE), "a", read=1, allow_private="0")
    assert results[0].read_error.startswith("refused")
    assert not site.requests
