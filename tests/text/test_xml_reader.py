from xml.etree.ElementTree import fromstring, tostring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.text.xml_reader import MAX_DEPTH, XmlError, XmlText, read_tree, stream_texts


def streamed(*chunks):
    return list(stream_texts(chunks, lambda: None))


def test_a_valid_document_gives_the_tree_of_the_standard_library():
    text = "<?xml version='1.0'?><!-- <x> --><a k='&lt;&#65;'>1<b>&amp;amp;<![CDATA[&amp;<]]></b>2<c/></a>"
    tree = read_tree(text)
    assert (tostring(tree.root), tree.error) == (tostring(fromstring(text)), None)


@pytest.mark.parametrize(
    "prolog",
    [
        "<!DOCTYPE a [<!ENTITY e 'expanded'>]>",
        "<!DOCTYPE a [<!ENTITY e '<b>expanded</b>'><!-- it's <c> -->]>",
        "<!DOCTYPE a [<!ENTITY e 'expanded'>]><!-- <![CDATA[ -->",
        "<!DOCTYPE a [<!ENTITY e 'expanded'><!ENTITY f '<![CDATA['><!ATTLIST a d CDATA '&e;'>]>",
    ],
)
def test_an_entity_stays_as_it_was_written(prolog):
    text = f"{prolog}<a k='&e;'>&e;</a>"
    root = read_tree(text).root
    assert (root.tag, root.attrib, root.text) == ("a", {"k": "&e;"}, "&e;")
    assert streamed(text) == [XmlText(("a",), "&e;")]


def test_a_false_cdata_marker_after_the_root_tag_expands_nothing():
    tree = read_tree("<!DOCTYPE a [<!ENTITY e 'expanded'>]><a><!-- <![CDATA[ --><b>&e;</b></a>")
    assert b"expanded" not in tostring(tree.root)


PARTS = {
    "&": "&",
    "&amp;": "&",
    "&eacute;": "é",
    "&#x41;": "A",
    "&#0;": "",
    "\x0b": "",
    "&unknown;": "&unknown;",
    "<![CDATA[&amp;<i>]]]>": "&amp;<i>]",
    "] ": "] ",
}


@given(st.lists(st.sampled_from(sorted(PARTS)), max_size=8), st.integers(1, 12))
def test_the_text_does_not_depend_on_where_chunks_end(parts, size):
    rest = "<x:b>." + "".join(parts) + "</x:b> </a>"
    chunks = [rest[start : start + size] for start in range(0, len(rest), size)]
    assert streamed("<a>", *chunks) == [XmlText(("a", "b"), "." + "".join(PARTS[part] for part in parts))]


@pytest.mark.parametrize(
    ("rest", "message"),
    [("<c>cut", "truncated"), ("<c></d>", "mismatched tag"), ("<c>" * MAX_DEPTH, "nested more than")],
)
def test_what_precedes_an_error_is_kept(rest, message):
    text = f"<a><b>whole</b>{rest}"
    tree = read_tree(text)
    assert (tree.root.findtext("b"), tree.unclosed[1].tag) == ("whole", "c")
    assert message in str(tree.error)
    stream = stream_texts([text], lambda: None)
    assert next(stream).text == "whole"
    with pytest.raises(XmlError, match=message):
        next(stream)


@pytest.mark.parametrize("start", ["<a>", "<a><b k='", "<a><!--"])
def test_a_stream_refuses_endless_text(start):
    with pytest.raises(XmlError, match="without a tag"):
        streamed(start, *["x" * 100_000] * 20)


def test_the_deadline_stops_both_ways_of_reading():
    def expired():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        read_tree("<a/>", expired)
    with pytest.raises(TimeoutError):
        list(stream_texts(["<a/>"], expired))
