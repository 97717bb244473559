import itertools
from contextlib import closing
from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daedra.errors import DaedraError, DeadlineError, TooLargeError
from daedra.formats.html.tree.document import Document, absolute, read_json
from daedra.formats.html.tree.parser import parse
from daedra.models.source import MAX_HTML_BYTES
from daedra.runtime.deadline import Deadline
from tests.support.extracting import read


def body_of(html):
    return parse(html, Deadline(60)).children[1]


def shape(node):
    """`<p>a<b>c</b></p>` is `p(ab(c))`."""
    return "".join(child if isinstance(child, str) else f"{child.tag}({shape(child)})" for child in node.children)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>1<p>2<div>3</div>4", "p(1)p(2)div(3)4"),
        ("<ul><li>1<ul><li>2<li>3</ul><li><p>4<li>5</ul>6", "ul(li(1ul(li(2)li(3)))li(p(4))li(5))6"),
        ("<dl><dt>1<dd>2<dt>3</dl>", "dl(dt(1)dd(2)dt(3))"),
        ("<table><tr><td>1<td><p>2<tr><th>3</table>4", "table(tbody(tr(td(1)td(p(2)))tr(th(3))))4"),
        ("<table><td>1<table><td>2</table><td>3", "table(tbody(tr(td(1table(tbody(tr(td(2)))))td(3))))"),
        ("<select><option>1<optgroup><option>2</select>3", "select(option(1)optgroup(option(2)))3"),
        ("<ruby>1<rt>2<rt>3</ruby>", "ruby(1rt(2)rt(3))"),
        ("<h1>1<h2>2</h3>3", "h1(1)h2(2)3"),
        ("<a>1<a>2</a>3", "a(1)a(2)3"),
        ("<title>1</title><meta>2", "2"),
        ("<head><title>1</title><p>2", "p(2)"),
        ("<svg><g><p>1", "svg(g())p(1)"),
    ],
)
def test_omitted_tags_are_supplied_as_browsers_do(html, expected):
    assert shape(body_of(html)) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("1</div>2</span>3", "123"),
        ("1</p>2</br>3", "1p()2br()3"),
        ("<div><table><td>1</div>2</table>3</div>4", "div(table(tbody(tr(td(12))))3)4"),
        ("<b><p>1</b></p>2", "b(p(1))2"),
        ("<p>1</p></body></html><p>2", "p(1)p(2)"),
        ("<div/>1", "div(1)"),
        ("1<script/>2", "1script()2"),
        ("<P>1</p>2", "p(1)2"),
    ],
)
def test_stray_and_misnested_tags_lose_nothing(html, expected):
    assert shape(body_of(html)) == expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("1<!-- <p>2 -->3<!-->4<!-- 5 --!>6", "1346"),
        ("1 < 2 <3 <", "1 < 2 <3 <"),
        ("1<?xml 2?>3<![if 4]>5", "135"),
        ("1<script>2</div></SCRIPT >3", "1script(2</div>)3"),
        ("1<script><!--<script>2</script>--></script>3", "1script(<!--<script>2</script>-->)3"),
        ("<textarea><b>&lt;</textarea>", "textarea(<b><)"),
        ("<math><![CDATA[1<2]]></math>", "math(1<2)"),
        ("<pre>\r\n1\r\n2\0</pre>", "pre(1\n2)"),
        ("&amp;&copy &#x41;&absent;&#" + "9" * 5000 + ";", "&© A&absent;\ufffd"),
    ],
    ids=lambda text: text[:20],
)
def test_text_comments_and_raw_text(html, expected):
    assert shape(body_of(html)) == expected


@pytest.mark.parametrize("rest", ["<!-- 2", "<a", "<a href='2>3", '<a b="2" ', "</a", "<!doctype", "<script>2"])
def test_unterminated_markup_keeps_the_text_before_it(rest):
    assert read(f"<p>1{rest}", "text/html").content == "1"


def test_long_runs_of_attributes_and_stray_brackets_lose_nothing():
    assert shape(body_of(f"<p {'a=b ' * 5000}>{'< ' * 1000}</p>1")) == f"p({'< ' * 1000})1"


def test_attributes():
    link = body_of("""<a HREF="?a=1&copy=2&amp;b" href=2 title='>"' id=x hidden alt="&quot;&eacute;">""").children[0]
    assert link.attrs == {"href": "?a=1&copy=2&b", "title": '>"', "id": "x", "hidden": "", "alt": '"é'}


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize(
    "opening", ["<div>", "<span>", "<div class=a>x", "<table><td>", "<ul><li>", "<b><p></b>", "<h2><i>", "<noscript>"]
)
def test_deep_nesting_needs_no_recursion(opening, full):
    sentence = "The sentence at the very bottom of this page is still there to be read by whoever asks for it."
    assert sentence in read(f"<body>{opening * 3000}{sentence}", "text/html", full=full).content


def test_the_deadline_holds():
    with pytest.raises(DeadlineError):
        parse("<p>1", Deadline(0))


def test_html_past_the_limit_is_refused():
    with pytest.raises(TooLargeError, match="10,000,000"):
        read(b"<html>".ljust(MAX_HTML_BYTES + 1), "text/html")


TAGS = """a b body button code dd div dl dt footer h1 h2 head img li main math nav noscript ol p pre script select svg
table td template th title tr ul"""
ATTRIBUTES = [
    "",
    "/",
    " hidden",
    " href",
    " href=#",
    " href=' '",
    " class=menu",
    " colspan=0",
    " id=root",
    " role=table",
]
PIECES = st.one_of(
    st.builds("<{}{}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES)),
    st.sampled_from(TAGS.split()).map("</{}>".format),
    st.sampled_from(["<!--", "-->", "<", "&#", "\n", " ", "1", "A sentence that is long enough to be prose. " * 9]),
    st.text(max_size=5),
)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=40).map("".join), st.booleans())
def test_any_markup_gives_a_page_or_an_error_that_was_meant(html, full):
    try:
        assert read(f"<!doctype html>{html}", "text/html", full=full, include_images=full).content.strip()
    except DaedraError as error:
        assert error.__cause__ is None


def test_a_tag_past_the_limit_is_refused():
    with pytest.raises(TooLargeError, match="a tag of more than 500,000"):
        body_of(f"<p {'a=b ' * 400_000}>")


def test_long_values_comments_and_scripts_are_not_long_tags():
    long = "a " * 400_000
    assert shape(body_of(f'<p title="{long}">1<!--{long}-->2<style><a {long}</style>3')) == f"p(12style(<a {long})3)"


def test_the_garbage_collector_is_left_alone(monkeypatch):
    monkeypatch.setattr("gc.disable", lambda: pytest.fail("the collector belongs to the host program"))
    assert read("<p>1", "text/html").content == "1"


@pytest.mark.parametrize("token", ["<br>", "</b>", "<!a>", "< "])
def test_the_deadline_holds_after_a_long_comment(token):
    """Each reading of this clock takes a second, and there are too few chunks to use the time up."""
    deadline = Deadline(100, clock=itertools.count().__next__)
    with pytest.raises(DeadlineError):
        parse(f"<!--{'<' * 1_000_000}-->{token * 200}", deadline)


def test_repeated_tags_give_elements_of_their_own():
    body = body_of('<p class="a">1</p><p class="a">2</p><svg><g/><g/></svg><xmp><p></p></xmp><xmp><p></p></xmp>')
    assert shape(body) == "p(1)p(2)svg(g()g())xmp(<p></p>)xmp(<p></p>)"
    first, second = body.children[:2]
    first.attrs["class"] = "changed"
    assert second.attrs == {"class": "a"}


def test_tags_that_agree_up_to_a_quoted_bracket_keep_their_own_values():
    body = body_of('<p title="a>b">1</p><p title="a>c">2</p>')
    assert [node.attrs["title"] for node in body.children] == ["a>b", "a>c"]


def test_a_tag_with_an_open_quote_is_not_read_as_on_an_earlier_page():
    body_of('<p title= "a>1</p>')
    assert body_of('<p title= "a>b">1</p>').children[0].attrs == {"title": "a>b"}


def test_known_tags_in_a_script_stay_text():
    body = body_of("<b>1</b></scrİpt><script>a</scrİpt><b>2</b></script><b>3</b>")
    assert shape(body) == "b(1)script(a</scrİpt><b>2</b>)b(3)"


def test_html_parser_still_calls_the_undocumented_methods_that_are_overridden():
    """Without `updatepos`, the text of an unterminated title would be the whole page."""
    root = parse("<meta name=a><!-- b --><title>c</title><title>unended", Deadline(60))
    assert shape(root) == "head(meta()title(c)title(unended))body()"


@pytest.mark.parametrize("scripts", [1, 30])
def test_json_ld_with_too_many_values_is_left_out_and_the_rest_is_read(scripts):
    script = '<script type="application/ld+json">{}</script>'.format
    lists = script("[" + "[]," * (3_000_000 // scripts) + "[]]") * scripts
    with closing(Document(lists + script('{"name": "Kettle"}'), Deadline(60))) as document:
        assert document.json_ld_scripts == [{"name": "Kettle"}]


def test_embedded_json_with_too_many_values_is_not_read():
    assert read_json("[" + "[]," * 3_000_000 + "[]]") is None


@pytest.mark.parametrize(
    "base", ["https://a.org", "https://a.org/", "http://a.org/b/c.html?d=/e#/f", "https://a.org/b//../c;d", "", "x:y"]
)
@pytest.mark.parametrize("reference", ["g.html", "g.html#h", "../g/", ".", "..#h", "g//h", "../../../g", "g#", "g?h"])
def test_relative_addresses_are_resolved_as_urljoin_does(base, reference):
    assert absolute(base, reference) == urljoin(base, reference)
