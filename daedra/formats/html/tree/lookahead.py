"""Inspect only the start of an element, so that doing it at every level of a deep tree takes linear time."""

from __future__ import annotations

from .document import NEVER_TEXT
from .node import Node

_MAX_SHORT_TEXT = 200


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


def short_text(node: Node, limit: int = 16) -> str | None:
    """The text of a small element; None for a large one."""
    items = node.children if len(node.children) == 1 and isinstance(node.children[0], str) else first_items(node, limit)
    text = "".join([item[:_MAX_SHORT_TEXT] for item in items if isinstance(item, str)])
    return text.strip() if len(items) < limit and len(text) < _MAX_SHORT_TEXT else None
