"""Content that is in the HTML, but that only the page's scripts would show."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from ..document import Document, json_text, objects_in, read_json, squeeze, types_of
from ..dom import Node
from ..parser import parse
from .layout import SKIPPED

# Longer than any "please enable JavaScript", shorter than an article on the subject.
_MAX_NOTICE_LENGTH = 600
_JSON_LD_TEXT_KEYS = ("articleBody", "text", "description")
_IGNORED_TYPES = ("organization", "website", "webpage", "person", "imageobject", "business", "application")


def reveal(document: Document) -> None:
    """Unhide shadow DOM, streamed parts, and `noscript` content that the page has no other copy of."""
    for node in document.all("template"):
        if "shadowrootmode" in node.attrs or "shadowroot" in node.attrs:
            node.tag = "div"
    for node in document.all("div"):
        # React streams a late part of the page in a hidden element with such an id.
        if "hidden" in node.attrs and node.attrs.get("id", "").startswith("S:"):
            node.attrs = {"id": node.attrs["id"]}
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
    """The page's text as its embedded data gives it: the posts of a forum thread, or JSON-LD."""
    markup = "".join(_preloaded_posts(document)) or "".join(_json_ld_texts(document))
    return parse(markup, document.deadline)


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
            if "</" in text or "<br" in text or "<p>" in text:
                yield f"<div>{text}</div>"
            else:
                yield from (f"<p>{line.replace('<', '&lt;')}</p>" for line in text.splitlines())
