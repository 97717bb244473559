"""The steps that show what the page's scripts or a click would show, and remove what stays hidden."""

from __future__ import annotations

from collections.abc import Iterable

from ..tree.document import NOT_SHOWN, Document, squeeze
from ..tree.node import Node
from . import drawn_text, form_fields, hidden_text, repeated_text, roles, tabs, widgets

# Longer than any "please enable JavaScript", shorter than an article on the subject.
MAX_NOTICE_LENGTH = 600


def reveal(document: Document, wanted: Iterable[Node] = ()) -> None:
    """Make the tree hold what a visitor can get to see, and nothing else but the elements in `wanted`."""
    hidden_text.show_with_ancestors(wanted)
    widgets.compose_shadow_trees(document)
    widgets.restore_text(document)
    _inline_frames(document)
    for node in document.having("hidden"):
        # React streams a late part of the page in a hidden element with such an id.
        if "hidden" in node.attrs and node.attrs.get("id", "").startswith("S:"):
            node.attrs = {"id": node.attrs["id"]}
    repeated_text.remove_hover_cards(document)
    tabs.open_tabs(document)
    roles.restore_tables(document)
    roles.restore_names(document)
    drawn_text.write_out_diagrams(document)
    hidden_text.remove_unseen_text(document)
    repeated_text.remove_second_copies(document)
    form_fields.list_priced_options(document)
    drawn_text.join_cents(document)
    drawn_text.complete_file_names(document)
    roles.restore_paragraphs(document)
    _reveal_noscript(document)


def _inline_frames(document: Document) -> None:
    """Read the HTML that the page itself holds for a frame, or for browsers without frames."""
    sources = {node: node.attrs["srcdoc"] for node in document.all("iframe") if node.attrs.get("srcdoc")}
    sources |= {node: node.text() for node in document.all("noframes")}
    for node, markup in sources.items():
        inner = Document(markup, document.deadline)
        hidden_text.remove_unseen_text(inner)
        if node.tag == "noframes":
            is_notice = not inner.shows_more_than(MAX_NOTICE_LENGTH) and "frame" in inner.body.text().lower()
            node.replace_content("div", {}, [] if is_notice else inner.body.children)
        elif not node.attrs.get("src"):
            node.replace_content("div", {}, inner.body.children)


def _reveal_noscript(document: Document) -> None:
    """Unhide `noscript` content that the page has no other copy of."""
    texts = {node: squeeze(node.text(NOT_SHOWN)) for node in document.all("noscript")}
    fallbacks = {
        node: len(text)
        for node, text in texts.items()
        if len(text) > MAX_NOTICE_LENGTH or (text and "javascript" not in text.lower())
    }
    if fallbacks and not document.shows_more_than(sum(fallbacks.values())):
        for node in fallbacks:
            node.tag = "div"
