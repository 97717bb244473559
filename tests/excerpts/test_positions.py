"""Positions stay with their text when it is cut, cleaned or continued."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra import Client, Settings
from daedra.excerpts.view import View, narrow
from daedra.markdown.page_markers import join_pages
from daedra.models.page import Page
from daedra.models.positions import Edits, PageStart, Positions, Span
from tests.support.pdf import lines, pdf

HTML = (
    '<h1>Mill</h1><p>See <a href="https://example.org/a">the guide</a>.\U000e0041\U000e0042</p><ul>'
    '<li>Parts<ul><li>Flags<h2>Flags</h2><dl><dt id="grind"><code>--grind</code></dt><dd>Makes flour.</dd></dl>'
    "<p>Then sift.</p></li></ul></li></ul>"
)


def paged():
    filler = "Plain words fill this paragraph. " * 25
    pages = [
        (3, f"# Herons\n\n{filler}"),
        (4, ""),
        (5, f"{filler}\n\n# Otters\n\nThey swim."),
        (6, f"{filler}Voles dig."),
    ]
    content, positions = join_pages(pages, markers=True)
    return Page("", "", content, 0, (), "", "pdf", positions=positions)


def page_number(page, words):
    return page.positions.page_at(page.content.index(words)).number


@pytest.mark.parametrize("view", [View(), View(links=False), View(section="Flags"), View(start_index=9)])
def test_ids_and_terms_follow_their_text(view):
    page = narrow(Client(Settings()).extract(HTML.encode(), content_type="text/html", full=True), view)
    [term] = page.positions.terms
    assert page.content[term.start : term.end].split() == ["**`--grind`**", "Makes", "flour."]
    assert page.positions.ids["grind"] == term.start


@pytest.mark.parametrize(
    "view", [View(), View(section="Otters"), View(start_index=1200), View(query="swim voles", max_length=1000)]
)
def test_an_excerpt_knows_its_pages_also_without_their_markers(view):
    excerpt = narrow(paged(), view)
    assert (page_number(excerpt, "They swim"), page_number(excerpt, "Voles dig")) == (5, 6)
    for number, marker, _ in excerpt.positions.pages:
        assert excerpt.content[marker.start : marker.end] in ("", f"<!-- page {number} -->")


def test_a_cell_that_looks_like_a_marker_starts_no_page():
    page = Client(Settings()).extract(b"<!-- page 9 -->\n\nText.", content_type="text/csv")
    assert page.positions.pages == ()


def test_a_pdf_of_one_page_has_a_page_but_no_marker():
    page = Client(Settings()).extract(pdf(lines(["The only page of this file."])))
    assert page.positions.pages == (PageStart(1, Span(0, 0)),)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.text("x", max_size=3)), max_size=5))
def test_an_index_outside_the_edits_keeps_its_character(steps):
    text, replacements, position = "".join(map(chr, range(0x400, 0x430))), [], 0
    for skipped, removed, new in steps:
        replacements.append((position + skipped, position + skipped + removed, new))
        position += skipped + removed
    edits = Edits(replacements)
    edited = edits.apply(text)
    moved = edits.move(Positions({letter: index for index, letter in enumerate(text)}))
    assert all(edited[index] == letter for letter, index in moved.ids.items() if letter in edited)
