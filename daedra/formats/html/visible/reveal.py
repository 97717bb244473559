"""Content that is in the HTML, but that only the page's scripts would show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from html import escape

from ..maintext.layout import SKIPPED
from ..tree.document import Document, json_text, objects_in, read_json, squeeze, types_of
from ..tree.node import Node
from ..tree.parser import parse
from . import hidden_text, tabs, widgets
from .nextjs import markup_of, next_js_content

# Longer than any "please enable JavaScript", shorter than an article on the subject.
_MAX_NOTICE_LENGTH = 600
_JSON_LD_TEXT_KEYS = ("articleBody", "text", "description")
_IGNORED_TYPES = ("organization", "website", "webpage", "person", "imageobject", "business", "application")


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
    tabs.open_tabs(document)
    hidden_text.remove_unseen_text(document)
    _reveal_noscript(document)


def _inline_frames(document: Document) -> None:
    """Read the HTML that the page itself holds for a frame, or for browsers without frames."""
    sources = {node: node.attrs["srcdoc"] for node in document.all("iframe") if node.attrs.get("srcdoc")}
    sources |= {node: node.text() for node in document.all("noframes")}
    for node, markup in sources.items():
        inner = Document(markup, document.deadline)
        hidden_text.remove_unseen_text(inner)
        if node.tag == "noframes":
            is_notice = not inner.shows_more_than(_MAX_NOTICE_LENGTH) and "frame" in inner.body.text().lower()
            node.replace_content("div", {}, [] if is_notice else inner.body.children)
        elif not node.attrs.get("src"):
            node.replace_content("div", {}, inner.body.children)


def _reveal_noscript(document: Document) -> None:
    """Unhide `noscript` content that the page has no other copy of."""
    texts = {node: squeeze(node.text(SKIPPED)) for node in document.all("noscript")}
    fallbacks = {
        node: len(text)
        for node, text in texts.items()
        if len(text) > _MAX_NOTICE_LENGTH or (text and "javascript" not in text.lower())
    }
    if fallbacks and not document.shows_more_than(sum(fallbacks.values())):
        for node in fallbacks:
            node.tag = "div"


def embedded_content(document: Document) -> Node:
    """The page's text as its embedded data gives it: the posts of a forum thread, JSON-LD, or the data of Next.js."""
    markups = ["".join(_preloaded_posts(document)) or "".join(_json_ld_texts(document))]
    # The data of Next.js repeats what the page shows, so it is of use only if the page shows next to nothing.
    if not document.shows_more_than(_MAX_NOTICE_LENGTH):
        markups.append(next_js_content(document))
    trees = [parse(markup, document.deadline) for markup in markups]
    return max(trees, key=lambda tree: len(tree.text(SKIPPED)))


def _preloaded_posts(document: Document) -> Iterator[str]:
    """Discourse hands its scripts a JSON object of JSON texts, in which `cooked` is the HTML of a post."""
    candidates = document.all("div") + document.all("script")
    holder = next((node for node in candidates if node.attrs.get("id") == "data-preloaded"), None)
    stores = holder and read_json(holder.attrs.get("data-preloaded") or holder.text())
    for store in stores.values() if isinstance(stores, dict) else ():
        for post in objects_in(read_json(store) if isinstance(store, str) else store):
            cooked = json_text(post.get("cooked"))
            if cooked:
                yield f"<article><p><b>{escape(json_text(post.get('username')))}</b></p>{cooked}</article>"


def _json_ld_texts(document: Document) -> Iterator[str]:
    seen = set()
    for item in document.json_ld:
        text = next(filter(None, (json_text(item.get(key)) for key in _JSON_LD_TEXT_KEYS)), "")
        if text and text not in seen and not types_of(item).endswith(_IGNORED_TYPES):
            seen.add(text)
            heading = json_text(item.get("headline")) or json_text(item.get("name"))
            if heading:
                yield f"<h2>{escape(heading)}</h2>"
            yield markup_of(text)
