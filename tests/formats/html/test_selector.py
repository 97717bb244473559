import pytest

from daedra.errors import DeadlineError, ExtractionError, InvalidInputError
from daedra.formats.html.tree.parser import parse
from daedra.formats.html.tree.selector import select
from daedra.runtime.deadline import Deadline

PAGE = '<div id=Top class="a b"><p>one<p lang=fr>two<div class=a>three</div></div><ul><li>x<li>x<li>y</ul>'


def texts(css, html=PAGE):
    return [node.text() for node in select(parse(html, Deadline(30)), css, Deadline(30))]


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("#Top > p", ["one", "two"]),
        ("p + p", ["two"]),
        ("li:last-child, P[lang^=f]", ["two", "y"]),
        ("div:not(.b)", ["three"]),
        ("ul:has(li) li:nth-child(-n+2)", ["x", "x"]),
        ("p:-soup-contains(one)", ["one"]),
        (":root", ["onetwothreexxy"]),
    ],
)
def test_matches_come_in_page_order_with_omitted_end_tags_supplied(css, expected):
    assert texts(css) == expected


def test_a_match_inside_another_is_not_repeated():
    assert texts(".a") == ["onetwothree"]


@pytest.mark.parametrize("css", ["", "p[", "//div", "p::before", "p:nope", "@media", ":is(" * 450, "p," * 2000])
def test_invalid_css_is_named(css):
    with pytest.raises(InvalidInputError, match="invalid"):
        texts(css)


def test_no_match_is_named():
    with pytest.raises(ExtractionError, match="'table' matches nothing"):
        texts("table")


def test_deep_nesting():
    assert texts("div > b", "<div>" * 5000 + "<b>deep") == ["deep"]


def test_the_deadline_holds():
    with pytest.raises(DeadlineError):
        select(parse(PAGE, Deadline(30)), "p", Deadline(0))
