"""What a link, an image or a frame leads to, and which links are permalinks or footnote references."""

from __future__ import annotations

import re
from functools import cached_property

from ....markdown import is_safe_url
from ..tree.document import absolute
from ..tree.lookahead import short_text
from ..tree.node import Node

# Each relative link grows by the base address. Once that has added so many characters, later links become plain text.
_RESOLVING_BUDGET = 20_000_000
_LINK_SYMBOLS = re.compile("[¶#§🔗⚓↩↑^∞\u200b\ufe0e\ufe0f\\s]+")
_PERMALINK_LABEL = re.compile(
    r"permalink|permanent link|(?:copy |direct |anchor )?link (?:to|for) |section titled|(?:link|anchor)$",
    re.IGNORECASE,
)
_FOOTNOTE_LABEL = re.compile(r"\[?\s*(\d{1,4}|[a-z*†‡]|note \d{1,4})\s*\]?")
_FOOTNOTE_HINT = re.compile(r"foot-?note|noteref|#fn|#_?ftn|#cite_note", re.IGNORECASE)
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLAIN_PATH = re.compile(r"(?:/[\w%~+-][\w%~+.,-]*)+/?(?:[?#][\w=&%.+-]+)?", re.ASCII)
_FRAME_SOURCES = ("data-src", "data-lazy-src", "src")
# Frames for adverts, statistics, consent and buttons.
_NOT_CONTENT_FRAME = re.compile(
    r"doubleclick|googlesyndication|googletagmanager|adsystem|captcha|consent|safeframe|/plugins/(?:like|share|page)"
    r"|(?<![a-z])(?:ads?|advert\w*|adserver|analytics|banner|buttons?|pixel|tracking|likes?|subscribe)(?![a-z])",
    re.IGNORECASE,
)
_PLAYERS = {"lite-vimeo": "https://vimeo.com/", "lite-youtube": "https://www.youtube.com/watch?v="}
_TINY = re.compile(r"\s*[0-9](?:px)?\s*")


class LinkResolver:
    def __init__(self, base_url: str | None) -> None:
        self._base = base_url or ""
        self._page = self._base.partition("#")[0]
        self._budget = _RESOLVING_BUDGET

    @cached_property
    def _origin(self) -> str:
        return (absolute(self._base, "/") or "").removesuffix("/")

    def resolve(self, reference: str) -> str | None:
        """None for an address that leads nowhere, or holds a script or inline data."""
        reference = reference.strip()
        if reference.startswith(("https://", "http://")):
            return reference
        self._budget -= len(self._base)
        if self._budget < 0 or reference in ("#", "#!") or not is_safe_url(reference):
            return None
        if reference[0] == "#":
            return self._page + reference
        return self._origin + reference if _PLAIN_PATH.fullmatch(reference) else absolute(self._base, reference)

    def stays_on_page(self, url: str) -> bool:
        page, mark, _ = url.partition("#")
        return bool(mark) and page == self._page

    def image_url(self, image: Node) -> str | None:
        """Lazy loading keeps the real address in another attribute, and a placeholder in `src`."""
        attrs = image.attrs
        candidates = [attrs.get(name, "") for name in (*_LAZY_SOURCES, "src")]
        sets = [attrs.get(name, "") for name in _SOURCE_SETS]
        if image.parent and image.parent.tag == "picture":
            sets += [child.attrs.get("srcset", "") for child in image.parent.children[:8] if isinstance(child, Node)]
        candidates += [listed.split(maxsplit=1)[0].rstrip(",") for listed in sets if listed.strip()]
        return next(filter(None, map(self.resolve, filter(None, candidates))), None)


def is_tracking_pixel(image: Node) -> bool:
    return {image.attrs.get("width"), image.attrs.get("height")} <= {"0", "1"} and "data-src" not in image.attrs


def is_permalink_or_backlink(link: Node, *, in_heading: bool) -> bool:
    """Whether a link to a fragment is a heading's permalink or a footnote's backlink."""
    text = short_text(link)
    if not text:
        return False
    if _LINK_SYMBOLS.fullmatch(text):
        return True
    classes = link.attrs.get("class", "")
    return (in_heading or "anchor" in classes or "headerlink" in classes) and bool(_PERMALINK_LABEL.match(text))


def footnote_label(link: Node, *, is_superscript: bool) -> str | None:
    """`[3]` for a link to a fragment that refers to a footnote."""
    match = _FOOTNOTE_LABEL.fullmatch(short_text(link) or "")
    if not match:
        return None
    is_superscript = is_superscript or any(isinstance(child, Node) and child.tag == "sup" for child in link.children)
    hints = " ".join(link.attrs.get(name, "") for name in ("href", "class", "role"))
    return f"[{match[1]}]" if is_superscript or _FOOTNOTE_HINT.search(hints) else None


def frame_source(frame: Node) -> str | None:
    """The address of a frame, as written, if what it shows is part of the page's content."""
    attrs = frame.attrs
    sources = [attrs.get(name, "").strip() for name in _FRAME_SOURCES]
    source = next((each for each in sources if each and not each.startswith(("about:", "data:", "javascript:"))), None)
    if source is None or any(_TINY.fullmatch(attrs.get(side, "")) for side in ("width", "height")):
        return None
    names = (source.partition("?")[0], attrs.get("id", ""), attrs.get("name", ""))
    return None if any(_NOT_CONTENT_FRAME.search(name[:500]) for name in names) else source


def media_source(node: Node) -> str | None:
    """The address of a recording or a document that the page embeds. A video without controls is a decoration."""
    attrs = node.attrs
    if node.tag in _PLAYERS:
        return _PLAYERS[node.tag] + attrs["videoid"] if attrs.get("videoid") else None
    if node.tag in ("audio", "video"):
        sources = [each.attrs.get("src") for each in (node, *node.child_elements()) if each.tag != "track"]
        source = next(filter(None, sources), "")
        return source if "controls" in attrs and source and not source.startswith("blob:") else None
    source = attrs.get("data") or attrs.get("src", "")
    is_repeated = node.parent is not None and node.parent.attrs.get("data") == source
    return source if "pdf" in f"{attrs.get('type')} {source}".lower() and not is_repeated else None
