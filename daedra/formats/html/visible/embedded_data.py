"""The text of a page that comes only as data for its scripts or for search engines."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from ..tree.document import NOT_SHOWN, Document, json_text, objects_in, read_json, types_of
from ..tree.node import Node
from ..tree.parser import parse
from .nextjs import markup_of, next_js_content
from .reveal import MAX_NOTICE_LENGTH

_JSON_LD_TEXT_KEYS = ("articleBody", "text", "description")
_IGNORED_TYPES = ("organization", "website", "webpage", "person", "imageobject", "business", "application")


def embedded_content(document: Document) -> Node:
    """The page's text as its embedded data gives it: the posts of a forum thread, JSON-LD, or the data of Next.js."""
    markups = ["".join(_preloaded_posts(document)) or "".join(_json_ld_texts(document))]
    # The data of Next.js repeats what the page shows, so it is of use only if the page shows next to nothing.
    if not document.shows_more_than(MAX_NOTICE_LENGTH):
        markups.append(next_js_content(document))
    trees = [parse(markup, document.deadline) for markup in markups if markup]
    return max(trees, key=lambda tree: len(tree.text(NOT_SHOWN)), default=Node("div"))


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
