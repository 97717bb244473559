"""A page as a sequence of text blocks, and the tree of boxes that hold them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....runtime.deadline import Deadline
from ..tree.document import NOT_SHOWN
from ..tree.node import HEADINGS, Node, word_set

_BLOCKS = HEADINGS | word_set(
    """address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form header hgroup legend li main menu nav ol p pre search section summary table tbody tfoot thead tr ul"""
)
_INLINE = word_set(
    """a abbr b bdi bdo big br cite code data del dfn em font i img input ins kbd mark math nobr picture q ruby s samp
    small source span strike strong sub sup time tt u var wbr"""
)
_CONTENT = word_set("article footer h1 main p section")
_FIELDS = word_set("input select textarea")
# Tabs and menus are often built from these, so they are no sign of a form.
_UNTYPED_INPUTS = word_set("checkbox hidden radio")
_CELLS = word_set("td th")
# These say what their text is even without attributes.
_TELLING_TAGS = word_set("code time")
# In these, a button or a custom element is part of the sentence.
_SENTENCE_TAGS = HEADINGS | word_set("p")
# Nothing inside these starts a new block.
_SINGLE_BLOCK = word_set("math pre ruby")
_MENUS = word_set("nav ul")
_TEXT_LANDMARKS = word_set("article main")
_MIN_BLOCKS_BEFORE_FOOTER = 20
_MAX_FOOTER_DEPTH = 12
_MENU_IDENTIFIER = re.compile("menu|nav", re.IGNORECASE)
_IDENTIFYING_ATTRIBUTES = ("id", "itemprop", "aria-label", "data-testid")
_HINT_ATTRIBUTES = word_set("aria-hidden hidden role style").union(_IDENTIFYING_ATTRIBUTES)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


class Hints(NamedTuple):
    """What an element's markup says about its purpose."""

    tag: str
    #: Its classes, id and other names, separated by spaces.
    identifiers: str
    role: str
    hidden: bool


_NO_HINTS = Hints("", "", "", False)


class LayoutBox:
    """An element that breaks the flow of text. It holds the blocks from `start` to `end`."""

    __slots__ = ("end", "hints", "node", "parent", "start", "text_end")

    def __init__(self, node: Node, parent: LayoutBox | None, start: int) -> None:
        self.node = node
        #: Read only when the box turns out to have text.
        self.hints = _NO_HINTS
        self.parent = parent
        self.start = self.end = start
        #: How many non-blank text nodes the page has up to the end of this box.
        self.text_end = 0


class TextBlock:
    """A run of inline content, such as a paragraph or a menu entry."""

    __slots__ = ("box", "first_inline", "href", "link_size", "size", "tag", "text", "text_count")

    def __init__(
        self, box: LayoutBox, texts: list[str], link_length: int, href: str, first_inline: Node | None
    ) -> None:
        self.box = box
        self.tag = box.node.tag
        #: How many non-blank text nodes it is made of.
        self.text_count = len(texts)
        self.text = text = " ".join(" ".join(texts).split())
        #: The length in characters. Those of scripts such as Chinese say more, and count for more.
        self.size = len(text) if text.isascii() else (len(text) + len(text.encode(errors="replace"))) // 2
        self.link_size = min(self.size, (link_length * self.size + len(text) - 1) // len(text))
        #: The target of its last link.
        self.href = href if link_length else ""
        #: The inline element around the first words.
        self.first_inline = first_inline


class BlockLayout(NamedTuple):
    blocks: list[TextBlock]
    #: The boxes that have text, parents before children.
    boxes: list[LayoutBox]
    #: For each image, the index of the block that it stands in or before.
    images: list[int]
    #: The same for each field of a form.
    fields: list[int]
    #: The inline elements that have attributes or a telling tag, each with the index of its block.
    inlines: list[tuple[int, Node]]


def hints_of(node: Node) -> Hints:
    attrs = node.attrs
    identifiers = attrs.get("class", "")
    if _HINT_ATTRIBUTES.isdisjoint(attrs):
        return Hints(node.tag, identifiers, "", False)
    for name in _IDENTIFYING_ATTRIBUTES:
        if name in attrs:
            identifiers = f"{identifiers} {attrs[name]}"
    hidden = "hidden" in attrs or attrs.get("aria-hidden") == "true"
    hidden = hidden or ("style" in attrs and bool(_HIDING_STYLE.search(attrs["style"])))
    return Hints(node.tag, identifiers, attrs.get("role", "").lower(), hidden)


def lay_out(body: Node, deadline: Deadline) -> BlockLayout:  # noqa: C901  # one loop, as it runs for every element
    box = LayoutBox(body, None, 0)
    blocks: list[TextBlock] = []
    boxes = [box]
    images: list[int] = []
    fields: list[int] = []
    inlines: list[tuple[int, Node]] = []
    texts: list[str] = []
    href = ""
    text_count = link_length = 0
    first_inline: Node | None = None
    node, children, in_link, in_single_block = body, iter(body.children), False, False
    # The values of these four variables for each ancestor of `node`.
    stack: list[tuple[Node, Iterator[Node | str], bool, bool]] = []
    while True:
        for child in children:
            if isinstance(child, str):
                if child and not child.isspace():
                    if not texts:
                        first_inline = None if node is box.node else node
                    texts.append(child)
                    if in_link:
                        link_length += len(child.strip()) + 1
            elif child.tag == "span" and len(child.children) == 1 and isinstance(text := child.children[0], str):
                # Most elements of highlighted code are like this, so they are read without a step down and up.
                if text and not text.isspace():
                    first_inline = first_inline if texts else child
                    texts.append(text)
                    link_length += len(text.strip()) + 1 if in_link else 0
                if not in_single_block and child.attrs:
                    inlines.append((len(blocks), child))
            elif child.children and (tag := child.tag) not in NOT_SHOWN:
                stack.append((node, children, in_link, in_single_block))
                node, children = child, iter(child.children)
                if tag == "a" and "href" in child.attrs:
                    in_link, href = True, child.attrs["href"]
                is_box = not in_single_block and tag not in _INLINE and (tag in _BLOCKS or _is_box_here(child, box))
                if is_box:
                    if texts:
                        blocks.append(TextBlock(box, texts, link_length, href, first_inline))
                        text_count += len(texts)
                        texts, link_length = [], 0
                    box = LayoutBox(child, box, len(blocks))
                    boxes.append(box)
                    if not len(boxes) % 32:
                        deadline.check()
                    in_single_block = tag in _MENUS and _is_menu(box)
                    if tag == "footer":
                        in_single_block = _is_site_footer(box)
                elif (child.attrs or tag in _TELLING_TAGS) and not in_single_block:
                    inlines.append((len(blocks), child))
                if tag in _SINGLE_BLOCK:
                    in_single_block = True
                break
            elif child.tag == "img":
                images.append(len(blocks))
            elif child.tag in _FIELDS and child.attrs.get("type") not in _UNTYPED_INPUTS:
                fields.append(len(blocks))
        else:
            if node is box.node:
                if texts:
                    blocks.append(TextBlock(box, texts, link_length, href, first_inline))
                    text_count += len(texts)
                    texts, link_length = [], 0
                box.end, box.text_end = len(blocks), text_count
                if box.parent is None:
                    for each in boxes:
                        each.hints = hints_of(each.node)
                    return BlockLayout(blocks, boxes, images, fields, inlines)
                if box.start == box.end:
                    boxes.pop()
                box = box.parent
            node, children, in_link, in_single_block = stack.pop()


def _is_menu(box: LayoutBox) -> bool:
    """A menu is judged as one block, which saves a third of the work."""
    if box.node.tag == "ul":
        return bool(_MENU_IDENTIFIER.search(hints_of(box.node).identifiers))
    # A page that forgets to end its `nav` has all the rest inside it.
    return not any(isinstance(child, Node) and child.tag in _CONTENT for child in box.node.children)


def _is_site_footer(box: LayoutBox) -> bool:
    """The site's footer is never main text, so it is one block too. An early one may be unended and hold the page."""
    if box.start < _MIN_BLOCKS_BEFORE_FOOTER:
        return False
    outer = box.parent
    for _ in range(_MAX_FOOTER_DEPTH):
        if outer is None:
            return True
        if outer.node.tag in _TEXT_LANDMARKS or outer.node.attrs.get("role", "").lower() in _TEXT_LANDMARKS:
            return False
        outer = outer.parent
    return False


def _is_box_here(node: Node, box: LayoutBox) -> bool:
    """Whether a cell, a button or a custom element is a box. A row of cells without blocks in them is one block."""
    if node.tag in _CELLS:
        return any(not isinstance(child, str) and child.tag in _BLOCKS for child in node.children)
    return box.node.tag not in _SENTENCE_TAGS
