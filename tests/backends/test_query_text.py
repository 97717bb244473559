import pytest

from daedra.backends.common.fields import from_markup, iso_date
from daedra.backends.common.query_text import keywords, truncated, with_sites, without_commands
from daedra.errors import QueryRejectedError
from daedra.searching.parsing import parse_query


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("How do I reverse a list in Python?", "reverse list Python"),
        ("What’s the best way to parse JSON in C++?", "parse JSON C++"),
        ("The Who", "The Who"),
        ("Who is Will Smith", "Will Smith"),
        ("what is a CAN bus", "CAN bus"),
        ("WHO guidelines", "WHO guidelines"),
        ("python with statement", "python with statement"),
        ("comment installer python sur un mac", "installer python mac"),
        ("best buy", "best buy"),
        ("who wrote “to be or not” -film", 'wrote "to be or not" -film'),
        ("!g .NET (C#) std::vector!", "g .NET C# std::vector"),
        (
            "why does small old red TypeError occur inside my useEffect cleanup function",
            "small TypeError inside useEffect cleanup function",
        ),
        ("東京の天気？", "東京の天気"),
        ("site:example.org", "example.org"),
    ],
)
def test_a_question_becomes_its_keywords(typed, sent):
    assert keywords(parse_query(typed)) == sent


def test_symbols_alone_are_no_keywords():
    with pytest.raises(QueryRejectedError, match="only symbols"):
        keywords(parse_query("?? !"))


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("css !important rule", 'css "!important" rule'),
        ("cats g!", 'cats "g!"'),
        ("! lucky \\first", '"!" lucky "\\first"'),
        ('"a !g b" c', '"a g b" c'),
        ("a!b != c", 'a!b "!=" c'),
        ("!", '"!"'),
    ],
)
def test_a_bang_stays_text(typed, sent):
    assert without_commands(typed) == sent


def test_sites_become_operators_and_keep_their_room():
    query = parse_query("one two three -site:c.org", include_domains=["a.org/docs", "b.org"])
    assert with_sites(query.text, query) == "one two three (site:a.org/docs OR site:b.org) -site:c.org"
    assert with_sites("word " * 50, query, 70) == "word " * 7 + "(site:a.org/docs OR site:b.org)"
    assert with_sites(query.text, query, 30) == "one two three -site:c.org"


def test_clipping_leaves_no_quote_open():
    assert truncated('a "long phrase here"', 14) == "a long phrase"
    assert truncated("語" * 20, 5) == "語" * 5


def test_dates_and_markup():
    written = ["2026-02-06T10:00:00.0000000", "Fri, 06 Feb 2026 08:00:00 GMT", "February 6, 2026", "6 Feb 2026"]
    written.append("2026年2月6日")
    assert {iso_date(date) for date in written} == {"2026-02-06"}
    assert {iso_date(date) for date in ("2 days ago", "05/02/2010", "2026-13-40", "")} == {None}
    assert from_markup("<p>a <b>wo</b>rd</p><p>List&lt;T&gt; if a < b</p>") == " a word  List<T> if a < b "
