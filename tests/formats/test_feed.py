import pytest

from daedra.errors import ExtractionError
from tests.support.extracting import read

URL = "https://example.org/blog/feed"


def rss(items, prolog=""):
    return f"{prolog}<rss version='2.0'><channel><title>News</title>{items}</channel></rss>"


def test_rss_is_a_list_of_entries():
    page = read(
        rss(
            """<link>https://example.org/</link><language>en</language><description>All of it</description>
            <image><title>Logo</title></image>
            <item><title>Using List&lt;int&gt; &amp;#8211; *why*</title><link> /one </link>
              <pubDate>Tue, 03 Mar 2026 09:30:00 GMT</pubDate><dc:creator>Editor</dc:creator>
              <enclosure url="/one.mp3" type="audio/mpeg"/>
              <description><![CDATA[<h1>Start</h1><p>Read <a href="more?a&amp;b">more</a>.</p>]]></description></item>
            <item><guid>https://example.org/two</guid><description># no heading</description></item>"""
        ),
        url=URL,
    )
    assert page.content == (
        "# [News](https://example.org/)\n\nAll of it\n\n"
        "## [Using List\\<int> – \\*why\\*](https://example.org/one)\n\n"
        "2026-03-03T09:30:00+00:00 · Editor · [audio/mpeg](https://example.org/one.mp3)\n\n"
        "### Start\n\nRead [more](https://example.org/more?a&b).\n\n"
        "## [Untitled](https://example.org/two)\n\n\\# no heading"
    )
    assert (page.format, page.title, page.language, len(page.links)) == ("feed", "News", "en", 5)


@pytest.mark.parametrize("prefix", ["", "a:"])
def test_atom_with_each_type_of_text(prefix):
    body = """<@feed xmlns="http://www.w3.org/2005/Atom" xml:base="/site/"><@title type="html">A &lt;b>b&lt;/b></@title>
        <@entry><@title type="text">&lt;br> tags</@title><@link rel="edit" href="edit"/><@link href="one"/>
          <@updated>2026-01-02T03:04:05Z</@updated>
          <@author><@name>One</@name><@uri>x</@uri></@author><@author><@name>Two</@name></@author>
          <@content type="xhtml"><x:div>Some <x:em>text</x:em></x:div></@content></@entry></@feed>"""
    assert read(body.replace("@", prefix), url=URL).content == (
        "# A b\n\n## [\\<br> tags](https://example.org/site/one)\n\n2026-01-02T03:04:05Z · One, Two\n\nSome *text*"
    )


def test_rss_1_in_its_declared_encoding():
    body = """<?xml version="1.0" encoding="Shift_JIS"?><rdf:RDF xmlns="http://purl.org/rss/1.0/">
        <channel><title>新着</title></channel><item><title>天気</title><dc:date>2026-01-02</dc:date></item></rdf:RDF>"""
    page = read(body.encode("shift_jis"))
    assert (page.content, page.notes) == ("# 新着\n\n## 天気\n\n2026-01-02", ())


def test_full_gives_the_whole_text_in_place_of_the_summary():
    body = rss("<item><description>Short</description><content:encoded>The long text</content:encoded></item>")
    assert read(body).content.endswith("Short")
    assert "full" in read(body).notes[0]
    assert read(body, full=True).content.endswith("The long text")


def test_common_slips_are_forgiven():
    body = rss("<item><title>Q&A\x0b &eacute;t&#233;&#0;</title></item>", "\n <?xml version='1.0'?>") + "<b>Notice"
    page = read(body)
    assert (page.content, page.notes) == ("# News\n\n## Q&A été", ())


def test_entities_are_never_resolved(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    prolog = f"<!DOCTYPE rss [<!ENTITY a 'hidden'><!ENTITY b '&a;&a;'><!ENTITY c SYSTEM '{secret.as_uri()}'>]>"
    content = read(rss("<item><title>&b; &c;</title><enclosure url='https://a.example/&a;'/></item>", prolog)).content
    assert "hidden" not in content
    assert "&b;" in content


@pytest.mark.parametrize(("rest", "fault"), [("<item><title>Tw", "truncated"), ("<item></b>", "damaged")])
def test_a_broken_feed_keeps_its_whole_entries_and_says_so(rest, fault):
    page = read(f"<rss><channel><item><title>One</title></item>{rest}")
    assert page.content == "## One"
    assert fault in page.notes[0]
    with pytest.raises(ExtractionError, match=fault):
        read(f"<rss><channel>{rest}")


def test_an_empty_feed_says_so():
    assert read(rss("")).notes == ("The feed has no entries.",)


def test_a_huge_tag_ends_the_feed_but_a_huge_text_does_not():
    def feed(content):
        return read(f"<rss><channel><item><title>One</title></item><item>{content}</item></channel></rss>".encode())

    page = feed(f"<x y='{'a' * 6_000_000}'/>")
    assert "One" in page.content and "a tag has more than" in page.notes[0]
    assert not feed(f"<title>Two</title><x><![CDATA[{'a' * 6_000_000}]]></x>").notes
