"""The addresses that a page names: its canonical form, its links, and where it forwards to."""

from __future__ import annotations

import re

from ....models.source import Anchor
from ..tree.document import NEVER_TEXT, Document, squeeze, web_address
from ..tree.node import Node

_REFRESH = re.compile(r"(?P<seconds>\d{1,9}(?:\.\d*)?)?[;, ]*(?:url ?= ?)?(?P<url>.*)", re.IGNORECASE | re.ASCII)
_FORWARDING_SCRIPT = re.compile(
    r"""(?:(?:window|document|top|self)\.)?location(?:\.(?:replace|assign)\s*\(|(?:\.href)?\s*=)\s*"""
    r"""(?P<quote>["'`])(?P<url>[^"'`\s{}]+)(?P=quote)"""
    r"""(?:\s*\+\s*(?:window\.)?location\.(?:search|hash))*[\s);]*"""
)
# A longer timer on a page with text is a session limit or a slide show, not a redirect.
_FORWARDING_SECONDS = 1
# About as much as "This page has moved. If nothing happens, follow this link" under a site's name.
_NOTICE_LENGTH = 400
# Leaving out links inside a link keeps the cost linear.
_NOT_LINK_TEXT = NEVER_TEXT | {"a"}
_SIMPLE_ADDRESS = re.compile(
    r"(?P<origin>https?://[\w.-]+|(?=/))(?:/[\w%~+@-][\w%~+@.,:=-]*)*/?(?:\?[\w%~+@.,:=&/-]+)?(?:#[\w%.:=/-]+)?",
    re.ASCII,
)


def canonical_url(document: Document) -> str | None:
    for node in document.all("link"):
        if "canonical" in node.attrs.get("rel", "").lower().split() and node.attrs.get("href"):
            return web_address(document.base, node.attrs["href"])
    return None


def anchors(document: Document) -> tuple[Anchor, ...]:
    """Every link to a web address, navigation and frames included; each pair of address and text once."""
    origin = (web_address(document.base, "/") or "")[:-1]
    found: dict[tuple[str, str], None] = {}
    resolved: dict[str, str | None] = {}
    for tag, attribute in (("a", "href"), ("area", "href"), ("frame", "src")):
        for count, node in enumerate(document.all(tag)):
            if not count % 1024:
                document.deadline.check()
            if reference := node.attrs.get(attribute):
                if reference not in resolved:
                    resolved[reference] = _join_simple(origin, reference) or web_address(document.base, reference)
                if url := resolved[reference]:
                    found[url, _link_text(node)] = None
    return tuple(map(Anchor._make, found))


def refresh_url(document: Document) -> str | None:
    """Where a meta refresh or a script leads, if forwarding is all that the page is for."""
    refreshes = [node for node in document.all("meta") if node.attrs.get("http-equiv", "").strip().lower() == "refresh"]
    if not refreshes:
        return _script_target(document)
    has_text = document.shows_more_than(_NOTICE_LENGTH)
    fallbacks = _inside_noscript(document) if has_text else set()
    for node in refreshes:
        target = refresh_target(node.attrs.get("content", ""), document.url, document.base, has_text=has_text)
        if target and node not in fallbacks:
            return target
    return None


def refresh_target(instruction: str, url: str | None, base: str | None, *, has_text: bool) -> str | None:
    """The address in an instruction such as `0; url=/next`, unless it only reloads the page or leaves it later."""
    match = _REFRESH.match(squeeze(instruction))
    if not match or not match["seconds"] or (has_text and float(match["seconds"]) > _FORWARDING_SECONDS):
        return None
    return _other_page(match["url"].strip("'\" "), url, base)


def _script_target(document: Document) -> str | None:
    """Only a script that does nothing else counts: a longer one may forward under a condition."""
    for node in document.all("script"):
        match = _FORWARDING_SCRIPT.fullmatch(node.text().strip())
        if match and not document.shows_more_than(_NOTICE_LENGTH):
            return _other_page(match["url"].replace("\\/", "/"), document.url, document.base)
    return None


def _other_page(reference: str, url: str | None, base: str | None) -> str | None:
    target = web_address(base, reference) if reference else None
    return target if target and target.partition("#")[0] != (url or "").partition("#")[0] else None


def _inside_noscript(document: Document) -> set[Node | str]:
    return {item for node in document.all("noscript") for item in node.walk(frozenset({"noscript"}))}


def _join_simple(origin: str, reference: str) -> str | None:
    """Resolve a simple absolute address or path; None for any other. Most links are simple, and urljoin is slow."""
    match = _SIMPLE_ADDRESS.fullmatch(reference)
    if not match:
        return None
    if match["origin"]:
        return reference
    return origin + reference if origin else None


def _link_text(node: Node) -> str:
    if len(node.children) == 1 and isinstance(node.children[0], str):
        text = squeeze(node.children[0])
    else:
        text = squeeze(node.text(_NOT_LINK_TEXT)) or squeeze(
            " ".join([item.attrs.get("alt", "") for item in node.walk(_NOT_LINK_TEXT) if not isinstance(item, str)])
        )
    return text or squeeze(node.attrs.get("aria-label") or node.attrs.get("title") or "")
