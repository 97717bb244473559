"""Take the blocks that were not chosen out of the tree."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ....models.deadline import Deadline
from ..dom import Node
from .layout import SKIPPED, Layout


class _Open(NamedTuple):
    node: Node
    rest: Iterator[Node | str]
    #: The number of its first text.
    start: int


def prune(layout: Layout, keep: list[bool], deadline: Deadline) -> None:
    """What has no text, such as a picture or a formula, stays if a text beside it does."""
    texts = [kept for block, kept in zip(layout.blocks, keep, strict=True) for _ in range(block.pieces)]
    kept_before = list(accumulate(texts, initial=0))
    text_ends = {box.node: box.text_end for box in layout.boxes}
    stack = [_opened(layout.boxes[0].node, 0)]
    position = 0
    while stack:
        deadline.check()
        node, rest, start = stack[-1]
        for child in rest:
            if isinstance(child, str):
                is_blank = not child or child.isspace()
                if is_blank or texts[position]:
                    node.children.append(child)
                position += not is_blank
                continue
            end = text_ends.get(child)
            if end is not None and kept_before[end] - kept_before[position] in (0, end - position):
                # An empty element in place of a dropped one keeps its neighbours apart.
                node.children.append(child if texts[position] else Node("div", parent=node))
                position = end
            elif child.children and child.tag not in SKIPPED:
                stack.append(_opened(child, position))
                break
            elif any(texts[max(0, position - 1) : position + 1]):
                node.children.append(child)
        else:
            stack.pop()
            is_wanted = kept_before[position] > kept_before[start] or (position == start and node.children)
            if stack and is_wanted:
                stack[-1].node.children.append(node)


def _opened(node: Node, start: int) -> _Open:
    children, node.children = node.children, []
    return _Open(node, iter(children), start)
