"""Pictures, books, news and documentation."""

import pytest

from daedra.errors import QueryRejectedError
from tests.backends.offline import parsed, request_of
from tests.support.engines import feed


def test_openverse_request_stays_within_the_keyless_page():
    assert request_of("openverse", limit=50).params == {"q": "tide mill", "page_size": 20}
    assert request_of("openverse", safe_search="off").params["mature"] == "true"


@pytest.mark.parametrize(("code", "name"), [("by-sa", "CC BY-SA 1.0"), ("cc0", "CC0 1.0")])
def test_openverse_picture(code, name):
    picture = {
        "foreign_landing_url": "https://a.example/p",
        "url": "https://a.example/p.jpg",
        "width": 8,
        "height": None,
    }
    picture |= {"creator": "Ada\x1b[2J", "license": code, "license_version": "1.0", "tags": [{"name": "mill"}]}
    (hit,) = parsed("openverse", {"results": [picture]}).hits
    assert hit.url == "https://a.example/p"
    assert hit.details == {
        "image_url": "https://a.example/p.jpg",
        "width": 8,
        "creator": "Ada [2J",
        "license": name,
        "tags": ("mill",),
    }


def test_commons_request():
    assert request_of("commons", "insource:mill*").params["gsrsearch"] == ("insource mill filetype:bitmap|drawing")


def test_commons_picture_is_credited_without_hidden_text():
    artist = '<a href="/x">Ada &amp; Co</a><div style="display: none;"><div>en</div>label QS:Len</div>'
    metadata = {"Artist": {"value": artist}, "LicenseShortName": {"value": "CC0"}, "ImageDescription": {"value": 1.2}}
    file = {
        "descriptionurl": "https://a.example/f",
        "url": "https://a.example/f.tif?utm_source=x",
        "extmetadata": metadata,
    }
    (hit,) = parsed("commons", {"query": {"pages": [{"title": "File:St. Mill.tiff", "imageinfo": [file]}]}}).hits
    assert (hit.title, hit.description) == ("St. Mill", "Ada & Co · CC0")
    assert hit.details == {"image_url": "https://a.example/f.tif", "creator": "Ada & Co", "license": "CC0"}


def test_openlibrary_request():
    parameters = request_of("openlibrary", "Dune: [Messiah]", region="fr", time_range="y").params
    assert (parameters["q"], parameters["language"]) == ("Dune Messiah first_publish_year:[2026 TO *]", "fre")
    for refused in ("It", "The"):
        with pytest.raises(QueryRejectedError, match="three characters"):
            request_of("openlibrary", refused)


def test_openlibrary_book():
    book = {"key": "/works/OL1W", "title": "Mills", "subtitle": "a history", "author_name": ["Ada Weir", "Ada Weir"]}
    (hit,) = parsed("openlibrary", {"docs": [book | {"first_publish_year": 1956, "cover_i": 7}]}).hits
    assert (hit.title, hit.url) == ("Mills: a history", "https://openlibrary.org/works/OL1W")
    assert (hit.details["authors"], hit.published) == (("Ada Weir",), "1956")
    assert hit.details["thumbnail_url"] == "https://covers.openlibrary.org/b/id/7-M.jpg"


def article(date):
    return (
        "<item><title>Mill reopens</title><link>http://www.bing.com/news/apiclick.aspx?ref=x&amp;"
        f"url=https%3a%2f%2fnews.example%2fa%2520b&amp;c=1</link><pubDate>{date} 08:00:00 GMT</pubDate>"
        "<News:Source>The Tide</News:Source><News:Image>/th?id=1</News:Image></item>"
    )


def test_bing_news_links_lead_to_the_publisher():
    (hit,) = parsed("bing-news", feed(article("Mon, 09 Mar 2026"))).hits
    assert (hit.url, hit.published) == ("https://news.example/a%20b", "2026-03-09")
    assert hit.details == {"publisher": "The Tide", "thumbnail_url": "https://www.bing.com/th?id=1"}


def test_bing_news_request_and_dates():
    parameters = request_of("bing-news", time_range="w", region="de").params
    assert parameters == {"q": "tide mill", "format": "rss", "mkt": "de-DE", "qft": 'interval="8"'}
    answer = parsed("bing-news", feed(article("Mon, 09 Mar 2026") + article("Sun, 01 Mar 2026")), time_range="w")
    assert [hit.published for hit in answer.hits] == ["2026-03-09", "2026-03-01"]


@pytest.mark.parametrize(("region", "locale"), [("wt-wt", "en-US"), ("it", "en-US"), ("pt", "pt-BR"), ("tw", "zh-TW")])
def test_mdn_sends_only_locales_that_exist(region, locale):
    assert request_of("mdn", region=region).params["locale"] == locale


def test_mdn_limits_the_query_in_bytes_and_keeps_titles_as_text():
    assert request_of("mdn", "語" * 100).params["q"] == "語" * 66
    (hit,) = parsed("mdn", {"documents": [{"title": "<dialog>", "mdn_url": "/en-US/docs/dialog"}]}).hits
    assert (hit.title, hit.url) == ("<dialog>", "https://developer.mozilla.org/en-US/docs/dialog")
