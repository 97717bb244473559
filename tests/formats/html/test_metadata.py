import json

import pytest

from tests.support.extracting import read

URL = "https://example.org/docs/page"


def page(head="", body="<p>Some text.</p>", root=""):
    return read(f"<html {root}><head>{head}</head><body>{body}</body></html>", "text/html", URL, anchors=True)


def meta(name, content):
    return f'<meta name="{name}" content="{content}">'


def linked(*items):
    return f'<script type="application/ld+json">{json.dumps({"@graph": items})}</script>'


@pytest.mark.parametrize(
    ("head", "body", "title"),
    [
        ("<title> Tides &amp;\n moons </title>" + meta("og:title", "Other"), "<h1>Heading</h1>", "Tides & moons"),
        ("<title></title>" + meta("og:title", "Tides"), "<h1>Heading</h1>", "Tides"),
        (linked({"@type": "NewsArticle", "headline": "Tides"}), "<h1>Heading</h1>", "Tides"),
        ("", "<svg><title>Logo</title></svg><h1>Tides</h1>", "Tides"),
        ("", "<p>Text</p>", "page"),
    ],
)
def test_title(head, body, title):
    assert page(head, body).title == title


@pytest.mark.parametrize(
    ("head", "body", "title", "site_name"),
    [
        ("<title>Tide tables | Harbour News</title>", "", "Tide tables", "Harbour News"),
        (
            "<title>Harbour News: Tide tables</title>" + meta("og:site_name", "Harbour News"),
            "",
            "Tide tables",
            "Harbour News",
        ),
        ("<title>Tide tables - Example.org</title>", "", "Tide tables", "Example.org"),
        (
            "<title>tide — Tables — Mill 3.1 manual</title>",
            "<h1>tide — Tables¶</h1>",
            "tide — Tables",
            "Mill 3.1 manual",
        ),
        ("<title>Spring tides - what they are</title>", "", "Spring tides - what they are", None),
        (
            "<title>How the tides turn - Mill Blog</title>",
            "<h1>Mill Blog</h1><h2>How the tides turn</h2>",
            "How the tides turn",
            "Mill Blog",
        ),
        (
            "<title>Tides explained in 5 minutes</title>",
            "<h1>Why tides are explained so badly</h1>",
            "Why tides are explained so badly",
            None,
        ),
    ],
)
def test_the_sites_name_is_kept_apart_from_the_title(head, body, title, site_name):
    found = page(head, f"{body}<p>Some text.</p>")
    assert (found.title, found.site_name) == (title, site_name)


@pytest.mark.parametrize(
    ("byline", "author", "published"),
    [
        ("<p class=byline>By <a>Harbour Office</a> on March 5, 2024</p>", "Harbour Office", "2024-03-05"),
        ("<p>Von Hafenamt Nord</p><p>5. März 2024, 10:12 Uhr</p>", "Hafenamt Nord", "2024-03-05"),
        ("<span class=auteur>Par Capitainerie</span> <span>le 1er août 2024</span>", "Capitainerie", "2024-08-01"),
        ("<p>5 de diciembre de 2024</p>", None, "2024-12-05"),
        ("<p>2024年3月5日</p>", None, "2024-03-05"),
        ("<p>25/03/2024</p>", None, "2024-03-25"),
        ("<p>03/04/2024</p>", None, None),
        ("<p class=date>Updated March 5, 2024</p>", None, None),
        ("<p>The mill burned down on 5 March 1924, and was rebuilt over the following ten years.</p>", None, None),
        ("<p>By the time that the tide turns, the pond is full.</p>", None, None),
    ],
)
def test_the_byline_gives_author_and_date(byline, author, published):
    found = page(body=f"<h1>Tides</h1>{byline}<p>Some text.</p>")
    assert (found.author, found.published) == (author, published)


@pytest.mark.parametrize(
    ("shown", "published"), [("March 4, 2024", "2024-03-04"), ("<b>Updated:</b> June 1, 2024", "2024-03-05")]
)
def test_the_date_by_the_heading_outranks_a_stated_one_unless_it_is_an_update(shown, published):
    head = meta("article:published_time", "2024-03-05T02:00:00Z")
    assert page(head, f"<h1>Tides</h1><p>{shown}</p><p>Some text.</p>").published == published


def test_comments_give_neither_author_nor_date_but_the_address_gives_a_date():
    comment = "<div class=comment><b class=author>Visitor</b><time datetime=2025-01-02>later</time></div>"
    found = read(f"<p>Some text.</p>{comment}", "text/html", "https://example.org/2024/03/05/tides")
    assert (found.author, found.published) == (None, "2024-03-05")


@pytest.mark.parametrize(
    ("head", "author"),
    [
        (meta("Author", "Harbour Office"), "Harbour Office"),
        (meta("citation_author", "First, A.") + meta("citation_author", "Second, B."), "First, A.; Second, B."),
        (linked({"@type": "Article", "author": [{"name": "First"}, "Second"]}), "First, Second"),
        (linked({"@type": "Article", "author": {"@id": "#a"}}, {"@id": "#a", "name": "First"}), "First"),
        (linked({"@type": "Review", "author": "A customer"}), None),
        (meta("article:author", "https://example.org/profile"), None),
        ('<script type="application/ld+json">{broken</script>', None),
        (linked({"@type": ["Article", 1], "author": {"name": [1], "@id": {}}}), None),
    ],
)
def test_author(head, author):
    assert page(head).author == author


@pytest.mark.parametrize(
    ("stated", "published"),
    [
        ("2024-03-05T23:00:00-05:00", "2024-03-05"),
        ("2024/3/5", "2024-03-05"),
        ("20240305", "2024-03-05"),
        ("March 5th, 2024", "2024-03-05"),
        ("Tue, 05 Mar 2024 10:00:00 GMT", "2024-03-05"),
        ("2024-02-31", None),
        ("0001-01-01", None),
        ("2024", None),
        ("March 2024", None),
        ("yesterday", None),
    ],
)
def test_a_date_is_given_only_if_the_page_names_a_day(stated, published):
    assert page(meta("article:published_time", stated)).published == published


def test_only_a_time_marked_as_the_publication_counts():
    event = '<p>Opens <time datetime="2030-01-01">soon</time></p>'
    assert page(body=event).published is None
    assert page(body=event + '<time class="published" datetime="2024-03-05"></time>').published == "2024-03-05"


@pytest.mark.parametrize(
    ("root", "head", "language"),
    [
        ("lang=de-CH", meta("og:locale", "en_US"), "de-CH"),
        ("", meta("og:locale", "en_US"), "en-US"),
        ("lang", "", None),
    ],
)
def test_language(root, head, language):
    assert page(head, root=root).language == language


def test_addresses_follow_the_base_and_anchors_include_the_navigation():
    found = page(
        '<base href="/v2/"><link rel="canonical" href="tides">',
        '<nav><a href="/">Home</a> <a href="mailto:a@example.org">Mail</a></nav><p><a href="moon">the moon</a>.</p>',
    )
    assert found.canonical_url == "https://example.org/v2/tides"
    assert found.links == ("https://example.org/v2/moon",)
    assert found.anchors == (("https://example.org/", "Home"), ("https://example.org/v2/moon", "the moon"))


@pytest.mark.parametrize("options", [{}, {"full": True}, {"selector": "main"}])
def test_targets_and_encoding_notes_come_with_every_way_of_reading(options):
    html = "<html><main><h1>Café</h1><p>Déjà vu, à la crème brûlée.</p><h2 id=next>Next</h2><p>More.</p></main>"
    found = read(html.encode("cp1252"), "text/html", **options)
    assert found.content[found.positions.ids["next"] :] == "## Next\n\nMore."
    assert "encoding was guessed" in found.notes[0]


def test_a_short_sentence_about_a_day_does_not_date_the_page():
    assert page(body="<h1>The mill</h1><p>On 4 July 1976 the mill burnt.</p>").published is None
    assert page(body="<h1>The mill</h1><p>On 4 July 1976</p>").published == "1976-07-04"


@pytest.mark.parametrize(
    ("markup", "author"),
    [
        ('<dl><dt id="guc-logwriter-delay">logwriter_delay</dt></dl>', None),
        ('<dl><dt id="gauge.Writer.close">close()</dt></dl>', None),
        ('<h2 id="listing-authors">LISTING AUTHORS</h2>', None),
        ('<span class="typewriter">Slack Water</span> <span class="autorotate">Spring Tide</span>', None),
        ('<div class="bibliography"><span class="author">Ada Heron</span></div>', None),
        ("<div><select><option>By Price<option>By Rating</select></div>", None),
        ('<p class="staffWriter">Ada Heron</p>', "Ada Heron"),
        ("<p>By default (without a gauge) the tide is guessed.</p>", None),
        ('<p class="author">Sun Dec 17, 2023</p>', None),
        ('<p>by <a href="/u/heron">heron</a></p>', "heron"),
        ("<dl><dt>Author:</dt><dd>Ada Heron</dd><dt>Release:</dt><dd>0.3</dd></dl>", "Ada Heron"),
        ('<div class="author"><a>heron</a><span class="avatar">H</span></div>', "heron"),
        ('<div class="author"><a class="username">Heron</a><p>Harbour Master</p></div>', "Heron"),
    ],
)
def test_only_a_name_in_a_byline_is_the_author(markup, author):
    assert page(body=f"<h1>Tides</h1>{markup}<p>Some text.</p>").author == author


def test_a_thread_is_not_dated_by_its_last_reply():
    last = "<p>last post by <a>otter</a> <time>Sep 26, 2024</time></p>"
    body = f"<h1>Tides</h1>{last}{'<p>Some text.</p>' * 15}<time>Jan 3, 2024</time>"
    assert page(meta("datePublished", "2024-01-03"), body).published == "2024-01-03"


def test_a_date_within_a_paragraph_does_not_date_the_page():
    example = f"<p>{'The gauge reads many forms. ' * 6}One is <em>1979-02-26 18:30</em>, as in the log.</p>"
    assert page(body=f"<h1>Gauge</h1>{'<p>Some text.</p>' * 15}{example}").published is None
