"""An excerpt says where it is from."""

import pytest

import daedra
from daedra.errors import InvalidInputError
from tests.support.pdf import pdf
from tests.support.pdf import text as drawn

LABELS = b"/PageLabels << /Nums [0 << /S /r >> 2 << /S /D /P (A-) /St 7 >>] >>"
SENTENCES = ["Otters swim.", "Voles dig.", "Herons wait.", "Eels wander."]
BOOK = pdf(*map(drawn, SENTENCES), catalog=LABELS)


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({"query": "herons"}, "This text is from pages 3 (printed as A-7), 4 (printed as A-8)."),
        ({"find": "voles"}, "This text is from page 2 (printed as ii)."),
        ({"start_index": 50}, "This text starts on page 2 (printed as ii)."),
    ],
)
def test_an_excerpt_of_a_pdf_names_its_page_and_the_printed_number(options, note):
    assert daedra.extract(BOOK, **options).notes[-1] == note


@pytest.mark.parametrize(("first", "name"), [(92, "2 (printed as 93)"), (1, "2")])
def test_without_labels_the_footers_tell(first, name):
    pages = [drawn(sentence, y=400) + drawn(str(number), 300, 760) for number, sentence in enumerate(SENTENCES, first)]
    assert daedra.extract(pdf(*pages), find="voles").notes[-1] == f"This text is from page {name}."


def test_a_site_result_leads_to_its_page(serve, tmp_path):
    def respond(exchange):
        if exchange.path == "/book":
            exchange.reply(BOOK, "application/pdf")
        else:
            exchange.reply(b"<h1>Library</h1><p>Read <a href=/book>the book</a> today.", "text/html")

    url = serve(respond).url
    with daedra.Client(daedra.Settings(allow_private=True, store_dir=str(tmp_path))) as client:
        result = client.search_site(f"{url}/", "herons").results[0]
        assert (result.url, result.content) == (f"{url}/book#page=3", "Herons wait.")
        assert (result.page, result.to_dict()["printed_page"]) == (3, "A-7")
        assert client.fetch(result.url).content.startswith("<!-- page 3 -->")


def test_overloaded_methods_can_be_told_apart():
    entries = {"add(int)": "a number", "add(java.lang.String,int)": "a text"}
    body = "".join(f'<section id="{name}"><h3>add</h3><p>Adds {what}.</section>' for name, what in entries.items())
    page = f"<h1>Box</h1>{body}".encode()
    with pytest.raises(InvalidInputError, match=r'"add\(int\)", "add\(String,int\)"'):
        daedra.extract(page, content_type="text/html", section="remove")
    assert daedra.extract(page, content_type="text/html", section="add(String, int)").content.endswith("a text.")
