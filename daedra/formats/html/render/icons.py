"""Icons that say yes or no."""

from __future__ import annotations

import re

from ..tree.lookahead import first_elements, short_text
from ..tree.node import Node

_CROSS = re.compile(r"(?<![a-z])(?:cross|times|xmark|(?:bi|feather|icon|lucide|octicon)-x)(?![a-z])")
# Outside a cell of its own, these words more often name a button.
_CROSS_IN_CELL = re.compile(rf"{_CROSS.pattern}|(?<![a-z])(?:cancel|close)(?![a-z])")
_TICK = re.compile(r"(?<![a-z])(?:check|checkmark|done|tick)(?![a-z])")
_NAMING_ATTRIBUTES = ("class", "data-icon", "href", "src", "xlink:href")


def icon_label(cell: Node) -> str:
    """What a cell without text says through an icon, such as a tick."""
    inside = first_elements(cell, 10)
    drawings = [node for node in inside if node.tag == "svg"]
    inside += [part for drawing in drawings for part in drawing.child_elements()[:3]]
    labels = [node.attrs.get(name) for node in inside for name in ("aria-label", "alt", "title")]
    labels += [node.text() for node in inside if node.tag == "title"]
    if label := next(filter(None, labels), ""):
        return label
    # An icon font draws the word that its element holds.
    names = " ".join([*[_names(node) for node in inside if node.tag != "a"], short_text(cell) or ""])
    is_control = any(node.tag in ("a", "button") for node in inside)
    if (_CROSS if is_control else _CROSS_IN_CELL).search(names):
        return "✗"
    if _TICK.search(names):
        return "✓"
    return "[unnamed icon]" if drawings and not is_control else ""


def starts_with_cross(item: Node) -> bool:
    """Whether a list's item is marked as what a product lacks. A tick is not written, as it is often a mere bullet."""
    for child in item.children[:2]:
        if isinstance(child, Node):
            is_icon = child.tag == "svg" or (child.tag in ("i", "span") and not child.children)
            return is_icon and bool(_CROSS.search(_names(child)))
        if child.strip():
            break
    return False


def _names(node: Node) -> str:
    return " ".join([node.attrs.get(name, "")[-200:] for name in _NAMING_ATTRIBUTES])
