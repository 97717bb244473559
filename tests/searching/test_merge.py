import pytest

from daedra.backends import Answer, Hit
from daedra.searching.classify import query_topics, result_type
from daedra.searching.relevance import Judge
from daedra.text.language import query_language
from tests.support.simulation import Simulation


def merged(limit=10, **answers):
    script = {name.replace("_", "-"): (0.1, Answer(found)) for name, found in answers.items()}
    return Simulation(script).search(backends=list(script), strategy="all", limit=limit).response.results


def pages(*names, title="Tidal power"):
    return [Hit(title, f"https://{name}.example/") for name in names]


def order(results):
    return [result.source.removesuffix(".example") for result in results]


def test_spellings_of_one_address_become_one_result():
    (result,) = merged(
        mwmbl=[Hit("Tidal power in…", "http://www.sea.example/tides/?utm_source=x")],
        brave=[Hit("Tidal power in full", "https://sea.example/tides?gclid=1", "How it works", "2026-01-02")],
    )
    assert (result.title, result.url, result.description) == (
        "Tidal power in full",
        "https://sea.example/tides",
        "How it works",
    )
    assert (result.backends, result.published_date) == (("mwmbl", "brave"), "2026-01-02")


def test_agreement_between_indexes_raises_a_result():
    assert order(merged(mwmbl=pages("a", "both"), brave=pages("b", "both")))[0] == "both"


def test_one_index_has_one_vote():
    assert order(merged(mwmbl=pages("top"), bing_rss=pages("x", "twice"), bing=pages("y", "twice")))[-1] == "twice"


def test_an_engines_top_result_stays_near_the_top_against_much_agreement():
    shared = pages(*"abcdefghi")
    assert "own" in order(merged(mwmbl=pages("own") + shared, brave=pages("other") + shared))[:5]


def test_off_topic_results_are_ranked_lower_but_kept():
    results = merged(mwmbl=pages("soup", "stew", title="Cooking"), brave=pages("a", "b", "c"))
    assert order(results) == ["a", "b", "c", "soup", "stew"]


def test_a_good_engines_first_result_may_use_other_words():
    assert order(merged(brave=pages("lagoon", title="Swansea lagoon") + pages(*"abcdefgh"))).index("lagoon") in (
        1,
        2,
        3,
    )


def test_a_hidden_link_is_filtered_and_attributed_by_its_publisher():
    hit = Hit("Tidal power", "https://news.google.com/rss/articles/x", publisher_url="https://www.paper.example")
    run = Simulation({"google-news": (0.1, Answer([hit]))}).search(
        backends=["google-news"], include_domains="paper.example"
    )
    assert run.response.results[0].source == "www.paper.example"


@pytest.mark.parametrize(
    ("query", "title", "on_topic"),
    [
        ("thoi tiet Ha Noi", "Thời tiết Hà Nội", True),
        ("東京の天気", "東京の今日の天気予報", True),
        ("東京の天気", "大阪のホテル", False),
        ("猫", "子猫の写真", True),
        ("how do I cache queries", "Query caching", True),
        ("Fahrrad Reparatur", "Fahrradreparaturen in der Nähe", True),
        ("rust -game filetype:pdf", "The Rust book", True),
        ("tidal power", "Power tools", False),
    ],
)
def test_relevance(query, title, on_topic):
    assert Judge(query)(Hit(title, "https://a.example/")).on_topic is on_topic


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("https://x.com/a", "social"),
        ("https://netflix.com/title/1", "video"),
        ("https://dropbox.com/", "other"),
        ("https://x.com.example.org/", "other"),
        ("https://docs.python.org/3/", "documentation"),
        ("https://unix.stackexchange.com/q/1", "forum"),
        ("https://www.amazon.de/dp/1", "shopping"),
        ("https://a.example/blog/x", "article"),
    ],
)
def test_result_types_match_hosts_by_label(url, kind):
    assert result_type(url) == kind


@pytest.mark.parametrize(
    ("query", "language"),
    [
        ("rust", "en"),
        ("東京の天気", "ja"),
        ("北京天气", "zh"),
        ("погода", "ru"),
        ("wie ist das Wetter", "de"),
        ("die hard in a day", "en"),
    ],
)
def test_query_language(query, language):
    assert query_language(query) == language


def test_topics_match_whole_words():
    assert query_topics("Python tutorial on trust") == ("technology", "education")
    assert query_topics("trusty rain") == ()
