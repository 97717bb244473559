"""A page as a sequence of text blocks, and the tree of boxes that hold them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....deadline import Deadline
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
_CELLS = names("td th")
# In these, a button or a custom element is part of the sentence.
_PROSE = HEADINGS | names("p")
_UNBROKEN = names("math pre ruby")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


class Look(NamedTuple):
    """What the markup says of an element. `label` joins its classes, id and other names."""

    tag: str
    label: str
    role: str
    hidden: bool


class Box:
    """An element that breaks the flow of text. It holds blocks `start` to `end` and texts up to `text_end`."""

    __slots__ = ("end", "look", "node", "parent", "start", "text_end")

    def __init__(self, node: Node, parent: Box | None, start: int) -> None:
        self.node = node
        self.look = look_of(node)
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
    if not attrs:
        return Look(node.tag, "", "", False)
    get = attrs.get
    label = get("class", "")
    if len(attrs) == 1 and label:
        return Look(node.tag, label, "", False)
    for name in ("id", "itemprop", "aria-label", "data-testid"):
        if name in attrs:
            label = f"{label} {attrs[name]}"
    hidden = "hidden" in attrs or get("aria-hidden") == "true" or bool(_HIDING_STYLE.search(get("style", "")))
    return Look(node.tag, label, get("role", "").lower(), hidden)


def lay_out(body: Node, deadline: Deadline) -> Layout:  # noqa: C901  # one loop, as it runs for every element
    box = Box(body, None, 0)
    blocks: list[Block] = []
    boxes = [box]
    texts: list[str] = []
    text_count = link_length = steps = 0
    lead: Node | None = None
    # Open elements: the node, what is left of its children, and whether it lies in a link or in unbroken text.
    stack: list[tuple[Node, Iterator[Node | str], bool, bool]] = [(body, iter(body.children), False, False)]
    while stack:
        steps += 1
        if not steps % 4096:
            deadline.check()
        node, children, linked, unbroken = stack[-1]
        entered = None
        for child in children:
            if isinstance(child, str):
                if child and not child.isspace():
                    if not texts:
                        lead = node if node is not box.node and "class" in node.attrs else None
                    texts.append(child)
                    if linked:
                        link_length += len(child.strip()) + 1
            elif child.children and child.tag not in SKIPPED:
                tag = child.tag
                is_link = linked or (tag == "a" and "href" in child.attrs)
                stack.append((child, iter(child.children), is_link, unbroken or tag in _UNBROKEN))
                entered = child
                break
        if entered is None:
            stack.pop()
            if node is not box.node:
                continue
        elif unbroken or entered.tag in _INLINE or not (entered.tag in _BLOCKS or _stands_alone(entered, box)):
            continue
        if texts:
            blocks.append(Block(box, texts, link_length, lead))
            text_count += len(texts)
            texts, link_length = [], 0
        if entered is not None:
            box = Box(entered, box, len(blocks))
            boxes.append(box)
            continue
        box.end, box.text_end = len(blocks), text_count
        if box.start == box.end:
            boxes.pop()
        box = box.parent or box
    return Layout(blocks, boxes)


def _stands_alone(node: Node, box: Box) -> bool:
    """For elements whose display depends on the page. A row of plain cells is one block."""
    if node.tag in _CELLS:
        return any(not isinstance(child, str) and child.tag in _BLOCKS for child in node.children)
    return box.node.tag not in _PROSE
