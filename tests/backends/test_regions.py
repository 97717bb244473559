"""Regions and limits, as each service's own sources spell them."""

import pytest

from daedra.searching.parsing import parse_query
from tests.backends.offline import BACKENDS, request_of


@pytest.mark.parametrize(
    ("region", "language"),
    [("cn", "lang_zh-CN"), ("tw", "lang_zh-TW"), ("hk", "lang_zh-TW"), ("he-IL", "lang_iw"), ("br", "lang_pt")],
)
def test_google_language(region, language):
    assert request_of("google", region=region).params["lr"] == language


@pytest.mark.parametrize(
    ("region", "edition", "interface"),
    [
        ("pt-BR", "BR:pt-419", "pt-BR"),
        ("pt-PT", "PT:pt-150", "pt-PT"),
        ("cn", "CN:zh-Hans", "zh-CN"),
        ("tw", "TW:zh-Hant", "zh-TW"),
        ("mx", "MX:es-419", "es-419"),
        ("es-ES", "ES:es", "es-ES"),
    ],
)
def test_google_news_edition(region, edition, interface):
    parameters = request_of("google-news", region=region).params
    assert (parameters["ceid"], parameters["hl"]) == (edition, interface)


@pytest.mark.parametrize(("name", "region"), [("brave", "cz"), ("brave-api", "cz"), ("google-news", "dk")])
def test_a_region_that_the_service_lacks_is_not_claimed(name, region):
    assert BACKENDS[name].ignored_filters(parse_query("x", region=region)) == ("region",)
    assert BACKENDS[name].ignored_filters(parse_query("x", region="de")) == ()


def test_brave_is_not_sent_a_country_that_it_lacks():
    assert "country=all; ui_lang=en-us" in request_of("brave", region="cz").headers["Cookie"]


@pytest.mark.parametrize(("region", "language"), [("cz", "cs"), ("ua", "uk"), ("hi-IN", "hi"), ("gr", None)])
def test_brave_api_language(region, language):
    assert request_of("brave-api", region=region).params.get("search_lang") == language


def test_tavily_gets_at_most_400_characters():
    assert request_of("tavily", "word " * 200).json["query"] == " ".join(["word"] * 80)


def test_marginalia_searches_subdomains_and_cannot_search_a_top_level_domain():
    assert request_of("marginalia", "mill site:www.a.org", key="k").params["query"] == "mill site:*.a.org"
    assert BACKENDS["marginalia"].ignored_filters(parse_query("mill site:gov")) == ("domains",)
