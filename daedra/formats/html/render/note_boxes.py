"""Boxes that interrupt a section with a heading of their own, whichever generator made them."""

from __future__ import annotations

import re
from itertools import pairwise

from ..tree.document import Document
from ..tree.lookahead import short_text
from ..tree.node import Node, word_set

#: Set on such a box. The parser gives attributes' names in lower case, so no page can set it.
NOTE_BOX = "NOTE_BOX"
_BOX_TAGS = word_set("aside div section")
_BOX_NAME = re.compile(
    r"(?<![a-z])(?:alert|aside|callout|caution|hint|important|info(?:box)?|note(?:box|card)?|notice|sidebar|tip|warning)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_NOTE_TITLE = re.compile(r"\W*(?:attention|caution|danger|hint|important|note|tip|warning)\W*", re.IGNORECASE)
_PROSE = word_set("blockquote dl ol p pre table ul")
_MAX_LEVELS = 3


def mark_note_boxes(document: Document) -> None:
    """A box is told from a section by the prose after it, which has no heading and so goes on with the text before."""
    boxes: set[Node] = set()
    for tag in ("h2", "h3", "h4", "h5"):
        for heading in document.all(tag):
            boxes.update(_named_wrappers(heading))
    for holder in {box.parent for box in boxes}:
        document.deadline.check()
        for box, following in pairwise(holder.child_elements()[1:] if holder else []):
            if box in boxes and following.tag in _PROSE:
                box.attrs[NOTE_BOX] = ""


def _named_wrappers(heading: Node) -> list[Node]:
    """The elements that open with this heading, if it or they are named as a note."""
    wrappers: list[Node] = []
    node = heading
    while len(wrappers) < _MAX_LEVELS and node.parent and node.parent.tag in _BOX_TAGS and _is_first(node, node.parent):
        node = node.parent
        wrappers.append(node)
    if wrappers and _NOTE_TITLE.fullmatch(short_text(heading, 4) or ""):
        return wrappers
    return [
        each
        for each in wrappers
        if each.tag == "aside" or _BOX_NAME.search(f"{each.attrs.get('class', '')[:200]} {each.attrs.get('role', '')}")
    ]


def _is_first(node: Node, parent: Node) -> bool:
    """White space and an empty element, such as an icon, may precede it."""
    for child in parent.children[:4]:
        if child is node:
            return True
        if child.strip() if isinstance(child, str) else (child.children and child.tag != "svg"):
            break
    return False
