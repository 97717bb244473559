"""A page as a sequence of text blocks, and the tree of boxes that hold them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....models.deadline import Deadline
from ..document import NEVER_TEXT
from ..dom import HEADINGS, Node, names

SKIPPED = NEVER_TEXT | {"noscript"}
_BLOCKS = HEADINGS | names(
    """address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form header hgroup legend li main menu nav ol p pre search section summary table tbody tfoot thead tr ul"""
)
_INLINE = names(
    """a abbr b bdi bdo big br cite code data del dfn em font i img input ins kbd mark math nobr picture q ruby s samp
    small source span strike strong sub sup time tt u var wbr"""
)
_CONTENT = names("article footer h1 main p section")
_CELLS = names("td th")
# In these, a button or a custom element is part of the sentence.
_PROSE = HEADINGS | names("p")
_UNBROKEN = names("math pre ruby")
_MENUS = names("nav ul")
_MENU_LABEL = re.compile("menu|nav", re.IGNORECASE)
_NAMING = ("id", "itemprop", "aria-label", "data-testid")
_TELLING = names("aria-hidden hidden role style").union(_NAMING)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


#: What the markup says of an element: its tag, its classes and other names, its role, and whether it is hidden.
Look = tuple[str, str, str, bool]


class Box:
    """An element that breaks the flow of text. It holds blocks `start` to `end` and texts up to `text_end`."""

    __slots__ = ("end", "label", "look", "node", "parent", "start", "text_end")

    def __init__(self, node: Node, parent: Box | None, start: int) -> None:
        self.node = node
        self.look = look_of(node)
        self.label = self.look[1]
        self.parent = parent
        self.start = self.end = start
        self.text_end = 0


class Block:
    """A run of inline content, made of `pieces` of the page's non-blank texts."""

    __slots__ = ("box", "lead", "link_size", "pieces", "size", "text")

    def __init__(self, box: Box, texts: list[str], link_length: int, lead: Node | None) -> None:
        self.box = box
        self.pieces = len(texts)
        self.text = text = " ".join(" ".join(texts).split())
        #: Length in characters, with those of denser scripts counting for more.
        self.size = len(text) if text.isascii() else (len(text) + len(text.encode(errors="replace"))) // 2
        self.link_size = min(self.size, (link_length * self.size + len(text) - 1) // len(text))
        #: The inline element around the first words, if it has a class.
        self.lead = lead


class Layout(NamedTuple):
    blocks: list[Block]
    #: Those with text, parents before children.
    boxes: list[Box]


def look_of(node: Node) -> Look:
    attrs = node.attrs
    label = attrs.get("class", "")
    if _TELLING.isdisjoint(attrs):
        return node.tag, label, "", False
    for name in _NAMING:
        if name in attrs:
            label = f"{label} {attrs[name]}"
    hidden = "hidden" in attrs or attrs.get("aria-hidden") == "true"
    hidden = hidden or ("style" in attrs and bool(_HIDING_STYLE.search(attrs["style"])))
    return node.tag, label, attrs.get("role", "").lower(), hidden


def lay_out(body: Node, deadline: Deadline) -> Layout:  # noqa: C901  # one loop, as it runs for every element
    box = Box(body, None, 0)
    blocks: list[Block] = []
    boxes = [box]
    texts: list[str] = []
    text_count = link_length = 0
    lead: Node | None = None
    node, children, linked, unbroken = body, iter(body.children), False, False
    # The same four for each element around this one.
    stack: list[tuple[Node, Iterator[Node | str], bool, bool]] = []
    while True:
        for child in children:
            if isinstance(child, str):
                if child and not child.isspace():
                    if not texts:
                        lead = node if node is not box.node and "class" in node.attrs else None
                    texts.append(child)
                    if linked:
                        link_length += len(child.strip()) + 1
            elif child.children and (tag := child.tag) not in SKIPPED:
                stack.append((node, children, linked, unbroken))
                node, children = child, iter(child.children)
                if tag == "a" and "href" in child.attrs:
                    linked = True
                is_box = not unbroken and tag not in _INLINE and (tag in _BLOCKS or _stands_alone(child, box))
                if is_box:
                    if texts:
                        blocks.append(Block(box, texts, link_length, lead))
                        text_count += len(texts)
                        texts, link_length = [], 0
                    box = Box(child, box, len(blocks))
                    boxes.append(box)
                    if not len(boxes) % 1024:
                        deadline.check()
                if tag in _UNBROKEN or (is_box and tag in _MENUS and _is_menu(box)):
                    unbroken = True
                break
        else:
            if node is box.node:
                if texts:
                    blocks.append(Block(box, texts, link_length, lead))
                    text_count += len(texts)
                    texts, link_length = [], 0
                box.end, box.text_end = len(blocks), text_count
                if box.parent is None:
                    return Layout(blocks, boxes)
                if box.start == box.end:
                    boxes.pop()
                box = box.parent
            node, children, linked, unbroken = stack.pop()


def _is_menu(box: Box) -> bool:
    """A menu is judged as one block, which spares a third of the work."""
    if box.node.tag == "ul":
        return bool(_MENU_LABEL.search(box.label))
    # A page that forgets to end its `nav` has all the rest inside it.
    return not any(isinstance(child, Node) and child.tag in _CONTENT for child in box.node.children)


def _stands_alone(node: Node, box: Box) -> bool:
    """For elements whose display depends on the page. A row of plain cells is one block."""
    if node.tag in _CELLS:
        return any(not isinstance(child, str) and child.tag in _BLOCKS for child in node.children)
    return box.node.tag not in _PROSE
