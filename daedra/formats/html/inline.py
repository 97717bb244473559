"""The elements that stay within a line of text: styles, links and images."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from ... import markdown
from .code import is_copy_button
from .document import NEVER_TEXT
from .dom import HEADINGS, Node, names
from .links import Resolver, is_furniture, is_tracking_pixel, note_label
from .lookahead import first_elements
from .writer import BORDER, PLAIN, SEAM, SPACE, Line, Style, visible

_STYLES: dict[str, dict[str, Any]] = {
    **{tag: {"bold": True} for tag in ("b", "strong")},
    **{tag: {"italic": True} for tag in ("cite", "dfn", "em", "i", "var")},
    **{tag: {"strike": True} for tag in ("del", "s", "strike")},
    **{tag: {"code": True} for tag in ("code", "kbd", "samp", "tt")},
    **{tag: {"script": tag} for tag in ("sub", "sup")},
}
_UNMARKED = names("abbr bdi bdo big font ins mark nobr rb ruby u wbr")
_NORMAL_WEIGHT = re.compile(r"font-weight: ?(?:normal|400)")

Step = Node | str | Callable[[], object]


@lru_cache(maxsize=1024)
def _restyled(style: Style, tag: str) -> Style:
    return style._replace(**_STYLES[tag])


def _title_of_card(link: Node) -> Node | None:
    if len(link.children) == 1 and isinstance(link.children[0], str):
        return None
    return next((node for node in first_elements(link, 40) if node.tag in HEADINGS), None)


class InlineRenderer:
    """Entering an element schedules its children, and after them whatever ends it."""

    def __init__(self, resolver: Resolver, include_images: bool) -> None:
        self._resolver = resolver
        self._include_images = include_images
        #: What is still to do, last first.
        self._steps: list[Step] = []
        self._links: dict[str, None] = {}
        self._line = Line(self._links)
        self._style = PLAIN
        #: The level of the heading that the line belongs to, or 0.
        self._level = 0
        #: In a cell or a term, where blocks become lines.
        self._flat = False
        #: Ids that no text has followed yet.
        self._ids: list[str] = []
        #: A link around a card belongs to the card's heading.
        self._card: tuple[Node, str] | None = None
        self._last_image = ""
        #: The class of the inline element that ended last, until another starts.
        self._ended_class: str | None = None
        self._by_tag: dict[str, Callable[[Node], object]] = {
            **dict.fromkeys(NEVER_TEXT | {"rp", "colgroup"}, self._skip),
            **dict.fromkeys(_STYLES, self._styled),
            **dict.fromkeys(_UNMARKED, self._descend),
            **dict.fromkeys(("label", "option"), self._apart),
            "a": self._link,
            "button": self._button,
            "img": self._image,
            "input": self._input,
            "q": partial(self._enclosed, "“", "”"),
            "rt": partial(self._enclosed, "(", ")"),
        }

    def _descend(self, node: Node, *then: Step) -> None:
        steps = self._steps
        steps += then[::-1]
        steps += node.children[::-1]

    def _skip(self, node: Node) -> None:
        self._seam()

    def _seam(self) -> None:
        self._line.gap = self._line.gap or SEAM

    def _space(self) -> None:
        self._line.separate(SPACE, self._style)

    def _inline(self, node: Node) -> None:
        classes = node.attrs.get("class")
        if self._line.gap == SEAM and classes and self._ended_class not in (None, classes):
            self._line.gap = BORDER
        self._ended_class = None
        self._seam()
        self._descend(node, partial(self._end_inline, classes))

    def _end_inline(self, classes: str | None) -> None:
        self._ended_class = classes
        self._seam()

    def _apart(self, node: Node) -> None:
        self._space()
        self._descend(node, self._space)

    def _enclosed(self, opening: str, closing: str, node: Node) -> None:
        self._descend(node, closing)
        self._steps.append(opening)

    def _styled(self, node: Node) -> None:
        is_bold = node.tag in ("b", "strong")
        if is_bold and (self._level or _NORMAL_WEIGHT.search(node.attrs.get("style", ""))):
            self._descend(node)
        else:
            self._descend_in_style(node, node.tag)

    def _descend_in_style(self, node: Node, tag: str) -> None:
        self._descend(node, partial(self._restore_style, self._style))
        self._style = _restyled(self._style, tag)

    def _restore_style(self, style: Style) -> None:
        # The link may have ended meanwhile, with its first block.
        self._style = style if style.url == self._style.url else style._replace(url=self._style.url)

    def _set_url(self, url: str | None) -> None:
        self._style = Style(*self._style[:6], url)

    def _add_markup(self, text: str) -> None:
        if text:
            self._line.add(text, Style("", url=self._style.url, markup=True))

    def _button(self, node: Node) -> None:
        if not is_copy_button(node):
            self._apart(node)

    def _input(self, node: Node) -> None:
        self._space()
        if node.attrs.get("type") == "checkbox" and "disabled" in node.attrs and not self._line:
            self._steps.append("[x] " if "checked" in node.attrs else "[ ] ")

    def _link(self, node: Node) -> None:
        if name := node.attrs.get("name"):
            self._ids.append(name)
        reference = node.attrs.get("href")
        url = self._resolver.resolve(reference) if reference else None
        if reference and "#" in reference:
            is_local = url is None or self._level or self._resolver.stays_on_page(url)
            if is_local and is_furniture(node, in_heading=bool(self._level)):
                return
            if label := note_label(node, raised=self._style.script == "sup"):
                self._line.add(label, self._style._replace(script=""))
                return
        is_way_back = node.attrs.get("role") == "doc-backlink"
        if url is None or is_way_back or (self._level and self._resolver.stays_on_page(url)):
            self._inline(node)
            return
        self._seam()
        self._descend(node, self._end_link)
        title = None if self._flat else _title_of_card(node)
        if title is None:
            self._set_url(url)
        elif not self._resolver.stays_on_page(url):
            self._card = title, url

    def _end_link(self) -> None:
        self._set_url(None)
        self._seam()

    def _image(self, node: Node) -> None:
        alt = visible(node.attrs.get("alt", ""))
        if "emoji" in node.attrs.get("class", "") or "smil" in node.attrs.get("class", ""):
            self._steps.append(alt)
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
                self._line.add_text(alt, self._style)
            self._space()
