"""The tree beside that of html5lib, which implements the HTML standard."""

import html5lib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daedra.formats.html.tree import parser
from daedra.runtime.deadline import Deadline


def own_events(html):
    """The tree as a flat list of start tags, single characters and end tags."""

    def events(node):
        yield node.tag, node.attrs
        for child in node.children:
            yield from child if isinstance(child, str) else events(child)
        yield f"/{node.tag}"

    return list(events(parser.parse(html, Deadline(60))))


def standard_events(html):
    def events(element):
        if isinstance(element.tag, str):  # that of a comment is a function
            tag = element.tag.rpartition("}")[2].lower()
            yield tag, {name.lower(): value for name, value in element.attrib.items()}
            yield from element.text or ""
            for child in element:
                yield from events(child)
                yield from child.tail or ""
            yield f"/{tag}"

    return list(events(html5lib.parse(html)))


def assert_conforms(body):
    html = f"<!doctype html><body>{body}"
    assert own_events(html) == standard_events(html)


def joined(pieces, max_size=4):
    return st.lists(pieces, max_size=max_size).map("".join)


TEXT = st.sampled_from(
    ["one", " two ", "é中", "a < b ", "1 > 0", "&amp;", "&copy=", "&#x41;", "&absent;", "R&D ", "--!>"]
)
COMMENTS = st.sampled_from(
    [
        *("<!-- <p> -->", "<!-->", "<!--->", "<!-- a --!>", "<!-- a -- > b -->", "<!-- a <!-->", "<?xml a?>", "</>"),
        *("</ p>", "<![if a]>", "<![endif]-->", "<![a b>", "<![CDATA[a]]>", "<!a>", "<!--[if IE]><p><![endif]-->"),
    ]
)
RAW_TEXT = st.builds(
    "<{0}>{1}</{0}{2}>".format,
    st.sampled_from(["script", "STYLE", "title", "textarea", "iframe", "noembed", "noframes"]),
    joined(st.sampled_from(["a", "<b>", "</p>", "&lt;", "<![a", "</ script>", "-- >", "--!>", "<!-- a -->", '"'])),
    st.sampled_from(["", " ", " a", "/"]),
)
FOREIGN = st.sampled_from(
    [
        '<svg viewBox="0 0 1 1"><g><circle r="1"/><title>a</title></g></svg>',
        "<svg/>",
        "<math><mi>a</mi><![CDATA[a<b]]><![CDATA[a>b]]></math>",
        "<script><!--\nwrite('<script></script>')\n--></script>",
    ]
)
ATTRIBUTES = joined(
    st.sampled_from(
        [
            " hidden",
            " id=a",
            " ID='b'",
            ' title = "<b>"',
            ' href="?a&copy=1&amp;b&lt"',
            " alt='\"&eacute;-- >'",
            ' x=""',
        ]
    ),
    max_size=3,
)
TAGS = "<div> </div> <p> </p> <li> </li> <ul> </ul> <h1> </h2> <dd> <span> </span> a"


def element(tags, content, *, end_is_optional=False):
    forms = ["<{0}{1}>{2}</{0}>", "<{0}{1}>{2}"] if end_is_optional else ["<{0}{1}>{2}</{0}>"]
    return st.builds(str.format, st.sampled_from(forms), st.sampled_from(tags.split()), ATTRIBUTES, content)


INLINE = st.recursive(
    TEXT | COMMENTS | RAW_TEXT | FOREIGN | st.sampled_from(["<br>", "<br/>", "<img src=a/>", "<a href=/a/>a</a>"]),
    lambda inner: element("span b em code", joined(inner)),
    max_leaves=4,
)


def containers(inner):
    content = joined(inner)
    cells = joined(element("td th", content, end_is_optional=True))
    return st.one_of(
        element("div section blockquote", content),
        element("ul ol", joined(element("li", content, end_is_optional=True))),
        element("dl", joined(element("dt dd", content, end_is_optional=True))),
        element("table", joined(element("tr", cells, end_is_optional=True))),
    )


BLOCKS = st.recursive(
    INLINE | element("p", joined(INLINE), end_is_optional=True) | element("h1 h2 pre", joined(INLINE)),
    containers,
    max_leaves=8,
)


@settings(max_examples=100)
@given(joined(BLOCKS))
def test_pages_with_omitted_end_tags_give_the_standard_tree(body):
    assert_conforms(body)


@settings(max_examples=200)
@given(joined(st.sampled_from(TAGS.split()), 14))
def test_tags_in_any_order_give_the_standard_tree(body):
    assert_conforms(body)


@pytest.mark.parametrize("rest", ["<", "</", "<a", "<a b='c>d", "<!-- a", "<script>a<b", "<title>a&lt;", "&am", "<![a"])
def test_a_page_that_is_cut_short_gives_the_standard_tree(rest):
    assert_conforms(f"<p>a{rest}")


@pytest.mark.parametrize("chunk_length", [1, 7, 50])
def test_chunks_do_not_change_the_tree(monkeypatch, chunk_length):
    monkeypatch.setattr(parser, "_CHUNK_LENGTH", chunk_length)
    long = "<b>\n&amp;" * 30
    assert_conforms(f'<p title="{long}">&eacute;\n<!--{long}--><script>{long}</script><textarea>{long}</textarea>a' * 2)


@pytest.mark.parametrize("body", ["<b>1<p>2</b>3</p>", "<p><i>1<p>2", "<table>1<tr><td>2</table>", "<tr><td>1<td>2"])
def test_where_the_standard_moves_or_copies_elements_the_text_is_the_same(body):
    def text(events):
        return [event for event in events if len(event) == 1]

    assert text(own_events(body)) == text(standard_events(body))
