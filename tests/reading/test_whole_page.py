"""`query` and `find` reach the text that was left out of a page's main text."""

import pytest

from daedra import Client, Settings
from daedra.excerpts.answer import OUTSIDE_MARKER
from daedra.mcp.toolbox import Toolbox
from daedra.reading import whole_page

PARAGRAPH = "<p>The mill grinds barley between two granite stones, and the tide turns its wheel twice a day. " * 3
PAGE = (
    "<title>Mill</title><nav><a href=/>Home</a></nav>"
    f"<article><h1>Mill</h1><h2>Stones</h2>{PARAGRAPH * 4}<h2>Wheel</h2><p>The wheel is made of oak.</article>"
    "<footer><h3>Contact</h3><p>Our t&eacute;l&eacute;phone is 555 0100. <a href=/map>Map</a></footer>"
    "<p hidden>Smuggled brandy"
).encode()


@pytest.fixture
def client():
    with Client(Settings(allow_private=True)) as client:
        yield client


@pytest.fixture
def site(serve):
    return serve(lambda exchange: exchange.reply(PAGE, "text/html"))


def test_words_outside_the_main_text_cost_no_second_download(client, site):
    assert "555" not in client.fetch(site.url).content
    page = client.fetch(site.url, query="telephone of the mill")
    main, _, outside = page.content.partition(OUTSIDE_MARKER)
    assert ("barley" in main, "barley" in outside, "### Contact" in outside, "555" in outside) == (1, 0, 1, 1)
    assert "from the rest of the page" in page.notes[-1]
    assert f"{site.url}/map" in page.links
    assert client.fetch(site.url, find="555 0100").matches == 1
    assert len(site.requests) == 1


def test_nor_for_a_page_that_may_not_be_kept(serve):
    site = serve(lambda exchange: exchange.reply(PAGE, "text/html"))
    with Client(Settings(allow_private=True, cache_bytes=0)) as client:
        assert "555" in client.fetch(site.url, query="telephone").content
    assert len(site.requests) == 1


def test_hidden_text_stays_out_of_reach(client):
    assert client.extract(PAGE, find="brandy").matches == 0
    assert client.extract(PAGE, query="brandy").notes[0].startswith("Nothing matches")


def test_a_very_short_answer_does_not_say_that_nothing_matches(client):
    assert "from the rest of the page" in client.extract(PAGE, query="telephone", max_length=20).notes[-1]


def test_a_section_is_not_widened(client):
    page = client.extract(PAGE, section="Stones", find="555")
    assert (page.matches, page.notes[-1]) == (0, '"555" does not occur in this section.')
    assert client.extract(PAGE, section="Stones", query="telephone").notes[-1].startswith("Nothing in this section")


@pytest.mark.parametrize("query", [None, "granite stones", "granite zeppelin"])
def test_the_rest_is_not_converted_without_need(client, monkeypatch, query):
    monkeypatch.setattr(whole_page, "extract_page", lambda *args, **options: pytest.fail("converted again"))
    assert "granite" in client.extract(PAGE, query=query).content


def test_a_page_that_a_crawl_left_in_the_cache_is_searched_whole_too(client, site):
    client.crawl(f"{site.url}/", max_pages=1)
    assert client.fetch(f"{site.url}/", find="555 0100").matches == 1


@pytest.mark.parametrize("arguments", [{"query": "number", "phrasings": ["telephone"]}, {"find": "555"}])
def test_several_pages_over_mcp(site, arguments):
    urls = [f"{site.url}/a", f"{site.url}/b"]
    text = Toolbox(Settings(allow_private=True)).call("visit_page", {"urls": urls, **arguments}, None, None).text
    assert (text.count("is 555 0100"), len(site.requests)) == (2, 2)
