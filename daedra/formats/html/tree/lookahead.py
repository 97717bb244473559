"""Inspect only the start of an element, so that doing it at every level of a deep tree takes linear time."""

from __future__ import annotations

from .document import NEVER_TEXT
from .node import Node

_MAX_SHORT_TEXT = 200
_MAX_SIBLINGS = 200


def first_items(node: Node, limit: int) -> list[Node | str]:
    """The element and the first nodes and texts inside it, `limit` in all, in document order."""
    found: list[Node | str] = []
    pending: list[Node | str] = [node]
    while pending and len(found) < limit:
        item = pending.pop()
        found.append(item)
        if not isinstance(item, str) and item.tag not in NEVER_TEXT:
            pending += item.children[:limit][::-1]
    return found


def first_elements(node: Node, limit: int) -> list[Node]:
    return [item for item in first_items(node, limit) if not isinstance(item, str)]


def siblings_beside(node: Node, *, before: bool = True) -> list[Node]:
    """The elements directly before and after this one, with at most white space between. None in a very long row."""
    siblings = node.parent.children[:_MAX_SIBLINGS] if node.parent else []
    if node not in siblings:
        return []
    index = siblings.index(node)
    sides = [siblings[max(index - 2, 0) : index][::-1] if before else [], siblings[index + 1 : index + 3]]
    nearest = [next((each for each in side if isinstance(each, Node) or each.strip()), None) for side in sides]
    return [each for each in nearest if isinstance(each, Node)]


def short_text(node: Node, limit: int = 16) -> str | None:
    """The text of a small element; None for a large one."""
    items = node.children if len(node.children) == 1 and isinstance(node.children[0], str) else first_items(node, limit)
    text = "".join([item[:_MAX_SHORT_TEXT] for item in items if isinstance(item, str)])
    return text.strip() if len(items) < limit and len(text) < _MAX_SHORT_TEXT else None
