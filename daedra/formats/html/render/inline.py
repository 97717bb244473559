"""The elements that stay within a line of text: styles, links and images."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from .... import markdown
from ..tree.document import NEVER_TEXT
from ..tree.lookahead import first_elements
from ..tree.node import HEADINGS, Node, word_set
from ..visible import form_fields
from .code import is_copy_button
from .formulas import formula_in_image
from .links import LinkResolver, footnote_label, frame_source, is_permalink_or_backlink, is_tracking_pixel, media_source
from .writer import BADGE_EDGE, CLASS_CHANGE, ELEMENT_EDGE, PLAIN, SPACE, InlineBuffer, Style, visible_text

_STYLES: dict[str, dict[str, Any]] = {
    **{tag: {"bold": True} for tag in ("b", "strong")},
    **{tag: {"italic": True} for tag in ("cite", "dfn", "em", "i", "var")},
    **{tag: {"strike": True} for tag in ("del", "s", "strike")},
    **{tag: {"code": True} for tag in ("code", "kbd", "samp", "tt")},
    **{tag: {"script": tag} for tag in ("sub", "sup")},
}
_UNSTYLED = word_set("abbr bdi bdo big font ins mark nobr rb ruby u wbr")
_NORMAL_WEIGHT = re.compile(r"font-weight: ?(?:normal|400)")
_SENTENCE_GOES_ON = re.compile(r"\s*[a-z]|[,.;:)]")
_MAX_INLINE_ALT_LENGTH = 60
_MAX_FRAME_TITLE_LENGTH = 100

RenderStep = Node | str | Callable[[], object]


class _CardLink(NamedTuple):
    """A link around a heading and other blocks. Markdown cannot link several blocks, so the heading gets the link."""

    heading: Node
    url: str


@lru_cache(maxsize=1024)
def with_tag_style(style: Style, tag: str) -> Style:
    return style._replace(**_STYLES[tag])


def _title_of_card(link: Node) -> Node | None:
    if len(link.children) == 1 and isinstance(link.children[0], str):
        return None
    return next((node for node in first_elements(link, 40) if node.tag in HEADINGS), None)


class InlineRenderer:
    """Entering an element schedules its children, and after them whatever ends it."""

    def __init__(self, resolver: LinkResolver, include_images: bool) -> None:
        self._resolver = resolver
        self._include_images = include_images
        #: A stack of elements and texts to render, and of functions to call when an element ends.
        self._steps: list[RenderStep] = []
        self._links: dict[str, None] = {}
        self._buffer = InlineBuffer(self._links)
        self._style = PLAIN
        #: The level of the heading that is being written, or 0.
        self._heading_level = 0
        #: True in a table cell or a defined term, where Markdown allows no blocks, so they become lines.
        self._inline_only = False
        #: Whether a style makes the newlines in the text visible.
        self._keeps_lines = False
        #: Ids that no text has followed yet.
        self._pending_ids: list[str] = []
        self._open_items = 0
        self._card: _CardLink | None = None
        self._last_image = ""
        #: The class of the inline element that ended last, until another starts.
        self._ended_class: str | None = None
        self._handlers: dict[str, Callable[[Node], object]] = {
            **dict.fromkeys(NEVER_TEXT | {"rp", "colgroup"}, self._skip),
            **dict.fromkeys(_STYLES, self._styled),
            **dict.fromkeys(_UNSTYLED, self._descend),
            **dict.fromkeys(("label", "option"), self._spaced),
            "a": self._link,
            "button": self._button,
            "frame": self._frame,
            "iframe": self._frame,
            "img": self._image,
            "input": self._input,
            **dict.fromkeys(("audio", "embed", "lite-vimeo", "lite-youtube", "object", "video"), self._media),
            **dict.fromkeys(("mat-icon", "md-icon"), self._skip),
            **dict.fromkeys(("meter", "progress"), self._gauge),
            "select": self._field,
            "svg": self._drawing,
            "q": partial(self._bracketed, "“", "”"),
            "rt": partial(self._bracketed, "(", ")"),
        }

    def _descend(self, node: Node, *then: RenderStep) -> None:
        """Schedule the element's children, and after them the steps in `then`."""
        steps = self._steps
        steps += then[::-1]
        steps += node.children[::-1]

    def _skip(self, node: Node) -> None:
        self._mark_element_edge()

    def _mark_element_edge(self) -> None:
        self._buffer.gap = self._buffer.gap or ELEMENT_EDGE

    def _space(self) -> None:
        self._buffer.separate(SPACE, self._style)

    def _inline(self, node: Node) -> None:
        classes = node.attrs.get("class")
        if classes and self._buffer.gap <= ELEMENT_EDGE:
            follows_other = self._buffer.gap == ELEMENT_EDGE and self._ended_class not in (None, classes)
            if follows_other or (self._buffer.ends_in_code() and not self._style.code):
                self._buffer.gap = CLASS_CHANGE
        self._ended_class = None
        self._mark_element_edge()
        self._steps.append(partial(self._end_inline, classes))
        self._steps += node.children[::-1]

    def _end_inline(self, classes: str | None) -> None:
        self._ended_class = classes
        self._mark_element_edge()

    def _mark_badge_edge(self) -> None:
        if not self._style.code:
            self._buffer.separate(BADGE_EDGE, self._style)

    def _spaced(self, node: Node) -> None:
        self._space()
        self._descend(node, self._space)

    def _bracketed(self, opening: str, closing: str, node: Node) -> None:
        self._descend(node, closing)
        self._steps.append(opening)

    def _styled(self, node: Node) -> None:
        is_bold = node.tag in ("b", "strong")
        if is_bold and (self._heading_level or _NORMAL_WEIGHT.search(node.attrs.get("style", ""))):
            self._descend(node)
        else:
            self._descend_in_style(node, node.tag)

    def _descend_in_style(self, node: Node, tag: str) -> None:
        self._steps.append(partial(self._restore_style, self._style))
        self._steps += node.children[::-1]
        self._style = with_tag_style(self._style, tag)

    def _restore_style(self, style: Style) -> None:
        # The link may have ended meanwhile, with its first block.
        self._style = style if style.url == self._style.url else style.with_url(self._style.url)

    def _set_url(self, url: str | None) -> None:
        self._style = self._style.with_url(url)

    def _add_markup(self, text: str) -> None:
        if text:
            self._buffer.add(text, Style("", url=self._style.url, markup=True))

    def _button(self, node: Node) -> None:
        if not is_copy_button(node):
            self._spaced(node)

    def _input(self, node: Node) -> None:
        self._space()
        if node.attrs.get("type") in ("checkbox", "radio"):
            if form_fields.shows_a_choice(node):
                self._tick("checked" in node.attrs)
        elif self._buffer or self._inline_only:
            # With no words before it, it is most often a box for searching, whose value is a prompt.
            self._field(node)

    def _field(self, node: Node) -> None:
        self._space()
        if value := form_fields.value_of(node):
            self._buffer.add_text(f"[{value}]", self._style)

    def _gauge(self, node: Node) -> None:
        if node.text().strip():
            self._spaced(node)
        else:
            self._field(node)
            self._space()

    def _tick(self, is_ticked: bool) -> None:
        """At the start of an item, the mark waits for the item's text, which may be in a block of its own."""
        mark = form_fields.tick_mark(is_ticked)
        if self._buffer or self._inline_only or not self._open_items:
            self._buffer.add_text(f" {mark}", PLAIN)
        elif not self._buffer.marker.endswith("] "):
            self._buffer.marker += mark

    def _media(self, node: Node) -> None:
        """What these elements hold is for browsers that cannot play them, but an `object` may hold the same as text."""
        self._embedded(media_source(node), node)
        if node.tag == "object":
            self._descend(node)

    def _is_within_sentence(self) -> bool:
        """Whether words precede the current element, and their sentence goes on directly after it."""
        following = self._steps[-1] if self._steps and self._buffer else None
        return isinstance(following, str) and bool(_SENTENCE_GOES_ON.match(following))

    def _drawing(self, node: Node) -> None:
        self._mark_element_edge()
        if "aria-label" in node.attrs and self._is_within_sentence():
            self._picture_as_word(visible_text(node.attrs["aria-label"]))

    def _picture_as_word(self, description: str) -> bool:
        """A symbol, a key or a formula in a sentence, which would not make sense without it."""
        is_short = 0 < len(description) <= _MAX_INLINE_ALT_LENGTH
        return is_short and self._buffer.add_text(f" [{description}]", self._style)

    def _frame(self, node: Node) -> None:
        self._embedded(frame_source(node), node)

    def _embedded(self, source: str | None, node: Node) -> None:
        """Write a link in place of what the element embeds."""
        self._space()
        url = source and self._resolver.resolve(source)
        if url:
            title = visible_text(node.attrs.get("title", ""))[:_MAX_FRAME_TITLE_LENGTH]
            self._buffer.add(f"Embedded: {title}" if title else "Embedded", Style("", url=url))
            self._space()

    def _link(self, node: Node) -> None:
        if node.attrs.get("name"):
            self._pending_ids.append(node.attrs["name"])
        reference = node.attrs.get("href")
        url = self._resolver.resolve(reference) if reference else None
        if reference and "#" in reference:
            is_local = url is None or self._heading_level or self._resolver.stays_on_page(url)
            if is_local and is_permalink_or_backlink(node, in_heading=bool(self._heading_level)):
                return
            label = footnote_label(node, is_superscript=self._style.script == "sup")
            if label:
                self._buffer.add(label, self._style._replace(script=""))
                return
        is_backlink = node.attrs.get("role") == "doc-backlink"
        if url is None or is_backlink or (self._heading_level and self._resolver.stays_on_page(url)):
            self._inline(node)
            return
        self._mark_element_edge()
        self._descend(node, self._end_link)
        title = None if self._inline_only else _title_of_card(node)
        if title is None:
            self._set_url(url)
        elif not self._resolver.stays_on_page(url):
            self._card = _CardLink(heading=title, url=url)

    def _end_link(self) -> None:
        self._set_url(None)
        self._mark_element_edge()

    def _image(self, node: Node) -> None:
        alt = visible_text(node.attrs.get("alt", ""))
        if "emoji" in node.attrs.get("class", "") or "smil" in node.attrs.get("class", ""):
            self._steps.append(alt)
            return
        if formula := formula_in_image(node):
            self._add_markup(formula.markdown())
            return
        is_word = not self._include_images and self._is_within_sentence() and not is_tracking_pixel(node)
        if is_word and self._picture_as_word(alt if "alt" in node.attrs else "picture"):
            return
        self._space()
        if self._include_images and not is_tracking_pixel(node):
            url = self._resolver.image_url(node)
            # A lazy image is often followed by its copy for readers without scripts.
            is_copy = url == self._last_image and node.parent is not None and node.parent.tag == "noscript"
            if url and not is_copy:
                self._add_markup(markdown.image(alt, url))
                self._last_image = url
            elif not url:
                self._buffer.add_text(alt, self._style)
            self._space()
