"""Whether a page leaves all of its text, or a part of it, to its scripts."""

from __future__ import annotations

import re

from ....models.scripts import ScriptReport
from ..tree.document import NOT_SHOWN, Document, squeeze
from ..tree.lookahead import short_text
from ..tree.node import HEADINGS
from .source_files import source_files

# The ids of the elements that JavaScript frameworks render into.
_MOUNT_POINTS = frozenset({"___gatsby", "__next", "__nuxt", "app", "app-root", "react-root", "root", "svelte"})
_PLACEHOLDER = re.compile(
    r"(?:enable|requires?|needs?|turn on|without|activate) javascript|javascript (?:is )?(?:disabled|required|must)"
    r"|\A\W*(?:loading|please wait)\b(?:\W*|[^.]{0,30}(?:\.\.|…)\W*|\W+please wait\W*)\Z",
    re.IGNORECASE,
)
# About the length of a splash screen or a bare menu.
_MAX_SHELL_TEXT = 300
_MAX_TEXT_BESIDE_MOUNT = 30
# A page with more text than this has its content. What it still loads is a widget, such as comments.
_MAX_UNFILLED_TEXT = 1500
_NOT_PROSE = NOT_SHOWN | {"code", "kbd", "pre", "samp"}
_NOT_CONTENT = NOT_SHOWN | {"aside", "footer", "header", "nav"}
# "Loading" as a heading, a link or a cell is the page's subject, not its state.
_NOT_STATUS = _NOT_CONTENT | _NOT_PROSE | HEADINGS | {"a", "button", "dt", "th"}
_TEMPLATE_EXPRESSION = re.compile(r"\{\{\s*[\w$][^{}]{0,100}\}\}|\$\{\w+\.[\w.]{1,60}\}|<%=[^%]{1,100}%>")
_TEMPLATE_ATTRIBUTES = frozenset({"ng-app", "ng-cloak", "data-ng-app", "v-cloak", "v-for", "v-if"})
_TEXT_BINDINGS = ("ng-bind", "v-text", "x-text")
_LOADING = re.compile(r"(?:loading|please wait)(?:\W*|\b[^.]{0,30}(?:\.\.|…)\W*)", re.IGNORECASE)
_CONTENT_IDS = _MOUNT_POINTS | {"content", "main", "redoc-container", "swagger-ui"}
_CONTENT_TAGS = ("main", "app-root", "redoc", "router-view")


def report(document: Document) -> ScriptReport:
    """For a tree that no later stage has changed yet."""
    has_little_text = not document.shows_more_than(_MAX_SHELL_TEXT)
    return ScriptReport(
        runs_scripts=bool(document.programs()),
        is_shell=has_little_text and is_shell(document, squeeze(document.body.text(NOT_SHOWN))),
        has_placeholders=_has_placeholders(document),
        source_files=source_files(document),
    )


def is_shell(document: Document, text: str) -> bool:
    """Whether the page leaves its content to scripts. `text` is all that it gives without them."""
    if len(text) > _MAX_SHELL_TEXT:
        return False
    if not text:
        return bool(document.programs()) or any(
            "javascript" in node.text().lower() for node in document.all("noscript")[:8]
        )
    if not document.programs():
        return False
    if _PLACEHOLDER.search(text) or (len(text) <= _MAX_TEXT_BESIDE_MOUNT and _has_empty(document, _MOUNT_POINTS)):
        return True
    # YouTube's application holds the links of its footer from the start.
    has_application = any(node.tag.endswith("-app") for node in document.body.child_elements())
    outside_links = document.body.walk(NOT_SHOWN | {"a"})
    return has_application and not any(
        isinstance(item, str) and item.strip() and "©" not in item for item in outside_links
    )


def _has_placeholders(document: Document) -> bool:
    """Whether the page shows places that scripts have yet to fill: `{{ name }}`, "Loading…" or an empty container."""
    if not document.programs():
        return False
    if _has_more_content_than(document, _MAX_UNFILLED_TEXT):
        # A long page with braces in its prose is more often about templates than one itself.
        return _has_template_attributes(document) and _shows_template_expression(document)
    if any(node.attrs.get("aria-busy") == "true" for node in document.having("aria-busy")):
        return True
    if any(not node.children for name in _TEXT_BINDINGS for node in document.having(name)):
        return True
    texts = (squeeze(item) for item in document.body.walk(_NOT_STATUS) if isinstance(item, str))
    return (
        any(map(_LOADING.fullmatch, texts))
        or _shows_template_expression(document)
        or _has_empty(document, _CONTENT_IDS, _CONTENT_TAGS)
    )


def _has_more_content_than(document: Document, characters: int) -> bool:
    for item in document.body.walk(_NOT_CONTENT):
        if isinstance(item, str):
            characters -= len(item.strip())
            if characters < 0:
                return True
    return False


def _has_template_attributes(document: Document) -> bool:
    nodes = (node for tag in ("html", "body", "div", "li", "tr") for node in document.all(tag))
    return any(not _TEMPLATE_ATTRIBUTES.isdisjoint(node.attrs) for node in nodes)


def _shows_template_expression(document: Document) -> bool:
    return bool(_TEMPLATE_EXPRESSION.search(document.body.text(_NOT_PROSE)))


def _has_empty(document: Document, ids: frozenset[str], tags: tuple[str, ...] = ()) -> bool:
    """Whether a `div` with one of these ids, or an element with one of these tags, is empty."""
    containers = [node for node in document.all("div") if node.attrs.get("id") in ids]
    containers += [node for tag in tags for node in document.all(tag)]
    return any(short_text(node) == "" for node in containers)
