"""The engines that answer with a page or a feed."""

import pytest

from daedra.backends import Hit
from daedra.errors import BadReplyError, BlockedError, QueryRejectedError, RateLimitedError
from tests.backends.offline import HITS, parsed, request_of
from tests.support import engines

FILTERS = {"region": "de-de", "safe_search": "strict", "time_range": "w"}


def test_brave_request():
    request = request_of("brave", "!g tides", **FILTERS)
    assert (request.url, request.params) == (
        "https://search.brave.com/search",
        {"q": '"!g" tides', "source": "web", "tf": "pw"},
    )
    assert request.headers["Cookie"] == "safesearch=strict; country=de; ui_lang=de-de; useLocation=0; summarizer=0"
    assert "country=all" in request_of("brave").headers["Cookie"]


def test_brave_reads_dates_and_other_snippets_and_drops_ads():
    page = """
        <div class="snippet" data-type="web"><a class="l1" href="/a/redirect?x"><div class="title">Ad</div></a></div>
        <div class="snippet" data-type="web"><a class="l1" href="https://a.org/"><div class="title">A</div></a>
          <div class="generic-snippet"><span class="t-secondary">22 April 2021 -</span> Ti<b>de</b>s</div></div>
        <div class="snippet" data-type="web"><a class="l1" href="https://b.org/"><div class="title">B</div></a>
          <div class="inline-qa-answer">No results found</div></div>"""
    assert parsed("brave", page).hits == [
        Hit("A", "https://a.org/", "Tides", "2021-04-22"),
        Hit("B", "https://b.org/", "No results found"),
    ]


@pytest.mark.parametrize("link", ["/go/v1/abc", "https://search.brave.com/go/v1#abc"])
def test_brave_cloaked_links_are_a_block(link):
    with pytest.raises(BlockedError, match="encrypted"):
        parsed("brave", engines.brave([("Tide mill", link, "")]))


def test_brave_honours_retry_after_on_a_403():
    with pytest.raises(RateLimitedError) as caught:
        parsed("brave", "", 403, headers={"retry-after": "90"})
    assert caught.value.retry_after == 90


def test_bing_request():
    request = request_of("bing", **FILTERS)
    assert request.url == "https://www.bing.com/search"
    assert request.params == {"q": "tide mill", "setlang": "de", "cc": "de", "adlt": "strict", "filters": 'ex1:"ez2"'}
    assert request.headers["User-Agent"].startswith("Mozilla/5.0")
    assert request_of("bing", time_range="y").params["filters"] == 'ex1:"ez5_20157_20522"'
    assert not any("cc" in request_of("bing", region=region).params for region in ("us", "cn", "ru", "wt-wt"))


def test_bing_reads_both_layouts_and_drops_ads():
    page = """<ol id="b_results">
        <li class="b_ad"><ul><li class="b_algo"><h2><a href="https://ad.org/">Tide mill ad</a></h2></li></ul></li>
        <li class="b_algo"><h2><a href="https://www.bing.com/aclk?ld=1">Tide mill ad</a></h2></li>
        <li class="b_algo"><a class="tilk" href="https://x.org/">x</a>
          <a href="https://a.org/"><div><h2>Tide mill</h2></div></a>
          <p><span class="algoSlug_icon">WEB</span>Sep 13, 2023 · Old</p></li></ol><script>turnstile</script>"""
    assert parsed("bing", page).hits == [Hit("Tide mill", "https://a.org/", "Old", "2023-09-13")]


def test_bing_no_results_notice_outranks_filler_and_a_challenge_is_a_block():
    assert not parsed("bing", engines.bing(HITS).replace("<li", '<li class="b_no"></li><li', 1)).hits
    with pytest.raises(BlockedError, match="CAPTCHA"):
        parsed("bing", '<div class="captcha"><div id="turnstile-widget"></div></div>')


def ten_results(name, *titles):
    hits = [(titles[n % len(titles)], f"https://site.example/{n}", "") for n in range(10)]
    return engines.results_reply(name, hits)[0]


@pytest.mark.parametrize("name", ["bing", "bing-rss"])
@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("harbour ferry timetable Oslo winter", ["Harbour: meaning", "What is a harbour?"]),
        ("dental clinic Leeds", ["Dental clinic in Perth", "Dental care"]),
        ("primary care miami", ["Primary Clothing", "Primary school", "Primary colours", "Primary care"]),
        ("site:a.org", ["Anything"]),
        ("C++ tutorial", ["C# tutorial", "The C tutorial"]),
        ("c# async streams", ["Async streams in C++"]),
        ("C# vs F#", ["C# in depth"]),
        ("nginx", ["Shop deals"]),
        ("1984", ["Shop deals"]),
        ("how to use R", ["Shop deals for users"]),
        ("the best way to get a new car", ["Gift cards"]),
        ("如何在阳台种植番茄", ["如何的意思", "如何造句"]),
    ],
)
def test_decoy_results_are_a_block(name, query, titles):
    with pytest.raises(BlockedError, match="decoy"):
        parsed(name, ten_results(name, *titles), text=query)


@pytest.mark.parametrize("name", ["bing", "bing-rss"])
@pytest.mark.parametrize(
    ("query", "titles"),
    [
        (
            "why does my sourdough bread keep collapsing after baking overnight",
            ["Sourdough bread collapsed", "Bake it"],
        ),
        ("best running shoes 2026", ["Shoes for runners"]),
        ("python tutorial pdf please", ["The Python Tutorial"]),
        ("pyhton tutorial", ["The Python Tutorial"]),
        ("météo à Besançon", ["Meteo Besancon"]),
        ("погода в Москве", ["Москва: прогноз погоды"]),
        ("如何在阳台种植番茄", ["阳台番茄种植方法"]),
        ("서울에서 맛집", ["서울 맛집 추천"]),
        ("jaguar -car filetype:pdf site:a.org", ["Jaguar"]),
        ("kayak OR canoe", ["Kayaks"]),
        ("site:site.example/docs", ["Anything"]),
        ("fix leaking faucet", ["How to repair a leaking faucet"]),
        ("Python sort hashmap", ["Sorting a dictionary in Python", "Python: sort by value", "Dictionaries"]),
        ("C++ tutorial", ["C++20 tutorial"]),
        ("csharp records", ["Records in C#"]),
    ],
)
def test_honest_results_pass(name, query, titles):
    assert len(parsed(name, ten_results(name, *titles), text=query).hits) == 10


def test_bing_rss_request():
    request = request_of("bing-rss")
    assert request.url == "https://www.bing.com/search"
    assert request.params == {"format": "rss", "q": "tide mill", "mkt": "en-US", "setlang": "en", "adlt": "moderate"}
    assert request_of("bing-rss", region="uk-en").params["mkt"] == "en-GB"


def test_bing_rss_resolves_no_entity():
    with pytest.raises(BadReplyError, match="entities"):
        parsed("bing-rss", '<!DOCTYPE rss [<!ENTITY a "b">]><rss><channel/></rss>')


def test_google_news_request():
    request = request_of("google-news", "tides site:a.org", region="uk-en", time_range="m")
    assert request.url == "https://news.google.com/rss/search"
    assert request.params == {"q": "tides site:a.org when:30d", "hl": "en-GB", "gl": "GB", "ceid": "GB:en"}


def test_google_news_removes_exactly_the_publisher():
    item = """<item><title>Tides - and why - The A - B Post</title><link>https://news.google.com/rss/articles/C</link>
        <pubDate>Mon, 02 Mar 2026 08:00:00 GMT</pubDate>
        <source url="https://post.example">The A - B Post</source></item>"""
    [hit] = parsed("google-news", engines.feed(item)).hits
    assert (hit.title, hit.published, hit.publisher_url) == ("Tides - and why", "2026-03-02", "https://post.example")


def test_google_news_refusals():
    with pytest.raises(BlockedError):
        parsed("google-news", "", 503)
    with pytest.raises(QueryRejectedError, match="no feed"):
        parsed("google-news", "", url="https://news.google.com/rss/unsupported?q=x")


def test_google_request():
    request = request_of("google", **FILTERS)
    assert request.url == "https://www.google.com/wml/search"
    assert request.params == {
        "q": "tide mill",
        "sca_esv": "1",
        "ie": "utf8",
        "oe": "utf8",
        "hl": "en",
        "lr": "lang_de",
        "cr": "countryDE",
        "safe": "high",
        "tbs": "qdr:w",
    }
    assert request.headers["User-Agent"].startswith("Nokia")
    assert (request.headers["Accept"], request.headers["Cookie"]) == ("*/*", "CONSENT=YES+")


def test_google_reads_the_phone_layout_by_shape_when_its_classes_change():
    page = engines.google(HITS).replace("class=", "data-was=")
    assert parsed("google", page).hits == [Hit(*hit) for hit in HITS]


def test_google_reads_the_desktop_layout_and_drops_ads():
    page = """<div id="tads"><a href="https://ad.org/"><h3>Ad</h3></a></div><div id="search"><div id="rso">
        <div class="tF2Cxc"><a href="https://a.org/"><h3>A</h3></a><div class="VwiC3b">/sorry/ enablejs</div></div>
        <div class="tF2Cxc"><a href="/search?q=more"><h3>More</h3></a></div></div></div>"""
    assert parsed("google", page).hits == [Hit("A", "https://a.org/", "/sorry/ enablejs")]
    notice = '<div id="search"></div><div id="botstuff"><p role="heading">Nichts für <em>x</em></p></div>'
    assert not parsed("google", notice).hits


@pytest.mark.parametrize(
    ("page", "status", "words"),
    [
        ('<form id="captcha-form"></form>IP address: 192.0.2.1', 429, "CAPTCHA$"),
        ('<form action="https://consent.google.com/save"></form>', 200, "consent"),
        ('<a href="https://support.google.com/websearch/answer/16515119">x</a>', 200, "newer browser"),
        ('<div id="yvlrue"></div>', 200, "JavaScript"),
        ('<div id="rso"><a href="/goto?url=abc"><h3>A</h3></a></div>', 200, "encrypted"),
        ("<title>did not match any documents</title>", 200, "soft block"),
    ],
)
def test_google_blocks(page, status, words):
    with pytest.raises(BlockedError, match=words):
        parsed("google", page, status, text="did not match any documents")


def test_duckduckgo_request():
    request = request_of("duckduckgo", "!w tides", region="en-GB", safe_search="off", time_range="d")
    assert (request.method, request.url) == ("POST", "https://html.duckduckgo.com/html/")
    assert request.form == {"q": '"!w" tides', "b": "", "kl": "uk-en", "kp": "-2", "df": "d"}
    assert (request.headers["Referer"], request.headers["Sec-Fetch-Mode"]) == (request.url, "navigate")
    assert len(request_of("duckduckgo", "word " * 300).form["q"]) <= 499
    assert [request_of("duckduckgo", region=code).form["kl"] for code in ("it-CH", "ke-sw")] == ["ch-de", "wt-wt"]


@pytest.mark.parametrize(("body", "status"), [("", 202), ("", 403), ("", 200), ('<form id="challenge-form">', 200)])
def test_duckduckgo_tries_lite_once(body, status):
    lite = parsed("duckduckgo", body, status)
    assert (lite.url, lite.form["q"]) == ("https://lite.duckduckgo.com/lite/", "tide mill")
    with pytest.raises(BlockedError):
        parsed("duckduckgo", body, status, request=lite)


def test_duckduckgo_lite_keeps_each_snippet_with_its_link():
    page = """<table><tr class="result-sponsored"><td><a class="result-link" href="https://ad.org/">Ad</a></td></tr>
        <tr><td><a class="result-link"
          href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fduckduckgo.com%2Fy.js%3Fa">Ad</a></td></tr>
        <tr><td><a class="result-link" href="https://a.org/">A</a></td></tr>
        <tr><td><a class="result-link" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fb.org%2F%2541">B</a></td></tr>
        <tr><td class="result-snippet">About B</td></tr>
        <tr><td><span class="timestamp">2026-01-17T00:00:00.0000000</span></td></tr></table>"""
    assert parsed("duckduckgo", page).hits == [
        Hit("A", "https://a.org/"),
        Hit("B", "https://b.org/%41", "About B", "2026-01-17"),
    ]
