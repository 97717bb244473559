import pytest

from daedra.errors import InvalidInputError
from daedra.models.regions import Region, parse_region
from daedra.searching.parsing import parse_query
from daedra.text.urls import Site


@pytest.mark.parametrize(
    ("typed", "region"),
    [
        ("en-US", ("us-en", "US", "en")),
        ("US-EN", ("us-en", "US", "en")),
        ("en_GB.UTF-8", ("uk-en", "GB", "en")),
        ("uk", ("uk-en", "GB", "en")),
        ("de", ("de-de", "DE", "de")),
        ("en", ("us-en", "US", "en")),
        ("ja", ("jp-jp", "JP", "ja")),
        ("pt-BR", ("br-pt", "BR", "pt")),
        ("fr-CA", ("ca-fr", "CA", "fr")),
        ("ca-fr", ("ca-fr", "CA", "fr")),
        ("zh-Hant-TW", ("tw-tzh", "TW", "zh")),
        ("en-NG", ("ng-en", "NG", "en")),
        ("WT-WT", ("wt-wt", "", "")),
    ],
)
def test_region_spellings(typed, region):
    assert parse_region(typed) == Region(*region)


def test_options_take_common_spellings():
    query = parse_query("\ufeff tidal\x1b\n power ", time_range="Week", safe_search="STRICT")
    assert (query.text, query.time_range, query.safe_search) == ("tidal power", "w", "strict")


def test_site_operators_join_the_domain_filters():
    query = parse_query('tides (site:a.example OR SITE:b.example/docs) -site:old.a.example "the site:x.example way"')
    assert query.text == 'tides "the site:x.example way"'
    assert query.include_domains == (Site("a.example"), Site("b.example", "/docs"))
    assert [query.allows(f"https://{host}.example/") for host in ("www.a", "old.a", "b")] == [True, False, False]


def test_site_and_include_domains_must_both_hold():
    assert parse_query("x site:docs.a.example", include_domains="a.example, b.example").include_domains == (
        Site("docs.a.example"),
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (" \n", {}, "the query is empty"),
        (None, {}, "must be text"),
        ("x" * 2001, {}, "the limit is 2000"),
        ("-site:a.example", {}, "only exclusions"),
        ("x", {"limit": 0}, "from 1 to 100"),
        ("x", {"limit": True}, "from 1 to 100"),
        ("x", {"region": "xx-yy"}, "unknown region 'xx-yy'; valid values: wt-wt"),
        ("x", {"time_range": "decade"}, "valid values: d, w, m, y"),
        ("x", {"safe_search": "maybe"}, "valid values: off, moderate, strict"),
        ("x", {"include_domains": ["a/b:c", "%"]}, "not a domain"),
        ("x", {"exclude_domains": [1]}, "list of strings"),
        ("x site:a.example", {"include_domains": ["b.example"]}, "no site in common"),
    ],
)
def test_bad_input_names_the_cause(text, options, message):
    with pytest.raises(InvalidInputError, match=message):
        parse_query(text, **options)
