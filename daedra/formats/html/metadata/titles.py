"""A page's own title, apart from the name of its site."""

from __future__ import annotations

import re

from ....text.urls import host_of
from ..tree.document import Document, types_of
from ..tree.node import Node
from .sources import creative_works, first, line_of_text, name_of

_SEPARATOR = re.compile(r"( (?:[-–—·•»«›<>/~]|::|--|//|>>) | ?[|｜] ?|: )")
# A dash or a colon also stands inside titles. These separators do not.
_STRONG_SEPARATOR = re.compile(r"[|｜·•»«›]|::")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_MAX_HEADINGS = 12
_MAX_SITE_WORDS = 5
_MIN_HEADING_WORDS = 3


def title_and_site(document: Document) -> tuple[str, str | None]:
    own = first(node.text() for node in document.all("title") if not _is_svg_title(node))
    headline = first(name_of(item.get("headline")) for item in creative_works(document))
    stated = [
        text for text in (own, document.meta.get("og:title"), document.meta.get("twitter:title"), headline) if text
    ]
    site_name = _stated_site_name(document)
    site = _SiteNames(site_name, host_of(document.url or ""))
    stated = [text for text in map(first, ([text] for text in stated)) if text and not site.matches(text)]
    headings = [line_of_text(node) for tag in ("h1", "h2") for node in document.all(tag)[:_MAX_HEADINGS]]
    headings = [heading for heading in headings if _key(heading) and not site.matches(heading)]

    title = first(_part_that_is_a_heading(text, headings) for text in stated)
    title = title or _reworded_heading(document, stated, site)
    title = title or _shortest_form([_without_site(text, site) for text in stated])
    title = title or own or first(line_of_text(node) for node in document.all("h1")[:_MAX_HEADINGS]) or ""
    return title, site_name or _site_beside(title, own or "", site)


class _SiteNames:
    def __init__(self, stated: str | None, host: str) -> None:
        labels = host.removeprefix("www.").split(".")
        self._stated = _key(stated or "")
        self._from_host = {_key(host.removeprefix("www.")), _key(host), *map(_key, labels[:-1])} - {""}

    def matches(self, text: str) -> bool:
        key = _key(text)
        return bool(key) and (
            key == self._stated or key in self._from_host or key.removeprefix("the") in self._from_host
        )


def _stated_site_name(document: Document) -> str | None:
    sites = (name_of(item) for item in document.json_ld if "website" in types_of(item))
    publishers = (name_of(item.get("publisher")) for item in creative_works(document))
    names = [document.meta.get("og:site_name"), *sites, *publishers, document.meta.get("application-name")]
    return first(name for name in names if name and "://" not in name)


def _part_that_is_a_heading(text: str, headings: list[str]) -> str | None:
    """The longest run of the title's parts that the page also shows as a heading."""
    pieces = _SEPARATOR.split(text, maxsplit=8)
    # Separators stand at the odd positions.
    runs = [
        "".join(pieces[start:end]) for start in range(0, len(pieces), 2) for end in range(start + 1, len(pieces) + 1, 2)
    ]
    keys = set(map(_key, headings))
    best = max((run for run in runs if _key(run) in keys), key=len, default="")
    # A short part at the end that is also a heading is usually the site's name in its banner.
    is_banner = not text.startswith(best) and len(best) < max(map(len, pieces))
    return None if is_banner else best


def _reworded_heading(document: Document, stated: list[str], site: _SiteNames) -> str | None:
    """The page's one main heading, if the title only words it differently for search engines."""
    headings = {line_of_text(node) for node in document.all("h1")[:_MAX_HEADINGS]}
    own = [heading for heading in headings if _key(heading) and not site.matches(heading)]
    if len(own) != 1:
        return None
    words = set(_NOT_ALPHANUMERIC.split(own[0].casefold())) - {""}
    shared = words.intersection(_NOT_ALPHANUMERIC.split(" ".join(stated).casefold()))
    return own[0].rstrip("¶#§ ") if len(words) >= _MIN_HEADING_WORDS and len(shared) >= len(words) / 3 else None


def _shortest_form(titles: list[str]) -> str | None:
    """The first title, or another that is its beginning: sites add slogans to <title>, but not to og:title."""
    return min((title for title in titles if title and titles[0].startswith(title)), key=len, default=None)


def _without_site(text: str, site: _SiteNames) -> str:
    pieces = _SEPARATOR.split(text)
    for index in range(2, len(pieces), 2):
        if site.matches(pieces[index]) or site.matches("".join(pieces[index:])):
            return "".join(pieces[: index - 1])
    for index in range(1, len(pieces), 2):
        if site.matches("".join(pieces[:index])):
            return "".join(pieces[index + 1 :])
    if len(pieces) > 1 and _STRONG_SEPARATOR.search(pieces[-2]) and len(pieces[-1].split()) <= _MAX_SITE_WORDS:
        return "".join(pieces[:-2])
    return text


def _site_beside(title: str, own: str, site: _SiteNames) -> str | None:
    """The site's name, from what the title element holds besides the page's title."""
    if not title or title not in own:
        return None
    rest = [part for part in _SEPARATOR.split(own.replace(title, "", 1))[::2] if _key(part)]
    return first([*filter(site.matches, rest), *rest[-1:]])


def _key(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text.casefold())


def _is_svg_title(node: Node) -> bool:
    return node.parent is not None and node.parent.tag in ("svg", "g", "path", "symbol", "a", "circle", "rect")
