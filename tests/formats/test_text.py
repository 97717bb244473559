import pytest

from tests.support.extracting import markdown_page, read

FRENCH = "Le garçon a déjà mangé à la crêperie, près de l'hôtel où sa mère était née.\n" * 3


@pytest.mark.parametrize(
    ("text", "content_type", "format_name"),
    [
        ("List<int> xs = new();  \r\n\t// a &amp; b\r\n", "text/plain", "text"),
        ('<p align="center">x</p>\n\n*  a\n', "text/markdown", "markdown"),
        ('{"b":1,  "a":"\\u00e9"}', "application/json", "json"),
        ('Report\r\r;a;"b|c"\r1,5;007\r', "text/csv", "csv"),
        ("<a>\n <b x='&lt;'/></a>", "application/xml", "xml"),
    ],
)
def test_text_passes_through_unchanged(text, content_type, format_name):
    page = read(text, content_type)
    assert (page.content, page.format, page.encoding, page.notes) == (text, format_name, "utf-8", ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_declares_the_encoding(encoding):
    page = read(FRENCH.encode(encoding), "application/octet-stream")
    assert (page.content, page.notes) == (FRENCH, ())


def test_a_guessed_encoding_is_stated_with_the_way_to_override_it():
    page = read(FRENCH.encode("cp1252"))
    assert page.encoding in page.notes[0]
    assert "--content-type" in page.notes[0]


@pytest.mark.parametrize(
    ("encoding", "content_type"),
    [
        ("latin-1", 'Text/Plain; Charset="ISO-8859-1"'),
        ("utf-16-be", "text/csv;charset=utf-16be"),
        ("cp850", "charset=cp850"),
    ],
)
def test_a_charset_overrides_the_guess(encoding, content_type):
    page = read(FRENCH.encode(encoding), content_type)
    assert (page.content, page.notes) == (FRENCH, ())


def test_markdown_gives_its_title_and_links():
    page = markdown_page(
        "# The *tool*\n\n[A](a.md) ![logo](logo.png) [![badge](b.svg)](https://ci.example/b) <https://c.example/>\n"
        "[W](https://w.example/A_(b)) [mail](mailto:a@example.org) [ref]\n\n[ref]: /r\n\n```\nf[0](x)\n```\n"
    )
    assert page.title == "The tool"
    assert page.links == (
        "https://example.org/docs/a.md",
        "https://ci.example/b",
        "https://c.example/",
        "https://w.example/A_(b)",
        "https://example.org/r",
    )


def test_front_matter_gives_the_title():
    assert markdown_page('---\ntitle: "Set up"\n---\n\nText.').title == "Set up"
