"""Content that a page holds back for its scripts to show."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from ..document import Document, json_text, objects_in, read_json, squeeze, types_of
from ..dom import Node, parse
from .layout import SKIPPED

# Longer than any "please enable JavaScript", shorter than an article.
_LONGEST_NOTICE = 300
_LINKED_TEXT = ("articleBody", "text", "description")
_NOT_THE_SUBJECT = ("organization", "website", "webpage", "person", "imageobject", "videoobject", "business")


def reveal(document: Document) -> None:
    """Show what a browser would show once its scripts had run, or what stands in for that."""
    for node in document.all("template"):
        if "shadowrootmode" in node.attrs or "shadowroot" in node.attrs:
            node.tag = "div"
    for node in document.all("div"):
        # React streams a late part of the page in a hidden element with such an id.
        if "hidden" in node.attrs and node.attrs.get("id", "").startswith("S:"):
            del node.attrs["hidden"]
    fallbacks = {node: len(squeeze(node.text(SKIPPED))) for node in document.all("noscript")}
    fallbacks = {node: length for node, length in fallbacks.items() if length > _LONGEST_NOTICE}
    if fallbacks and not document.shows_more_than(sum(fallbacks.values())):
        for node in fallbacks:
            node.tag = "div"


def embedded_content(document: Document) -> Node | None:
    """The page's text as its embedded data gives it: the posts of a forum thread, or JSON-LD."""
    markup = "".join(_preloaded_posts(document)) or "".join(_linked_texts(document))
    return parse(markup, document.deadline).children[-1] if markup else None  # type: ignore[return-value]


def _preloaded_posts(document: Document) -> Iterator[str]:
    """Discourse hands its scripts a JSON object of JSON texts, in which `cooked` is the HTML of a post."""
    holders = [
        node for tag in ("div", "script") for node in document.all(tag) if node.attrs.get("id") == "data-preloaded"
    ]
    for node in holders[:1]:
        stores = read_json(node.attrs.get("data-preloaded") or node.text())
        for store in stores.values() if isinstance(stores, dict) else ():
            for post in objects_in(read_json(store) if isinstance(store, str) else store):
                if cooked := json_text(post.get("cooked")):
                    yield f"<article><p><b>{escape(json_text(post.get('username')))}</b></p>{cooked}</article>"


def _linked_texts(document: Document) -> Iterator[str]:
    seen = set()
    for item in document.linked_data:
        text = next(filter(None, (json_text(item.get(key)) for key in _LINKED_TEXT)), "")
        if text and text not in seen and not types_of(item).endswith(_NOT_THE_SUBJECT):
            seen.add(text)
            if heading := json_text(item.get("headline")) or json_text(item.get("name")):
                yield f"<h2>{escape(heading)}</h2>"
            is_markup = "</" in text or "<br" in text or "<p>" in text
            yield (
                f"<div>{text}</div>"
                if is_markup
                else "".join(f"<p>{line.replace('<', '&lt;')}</p>" for line in text.splitlines())
            )
