"""Take the blocks that were not chosen out of the tree."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ....runtime.deadline import Deadline
from ..tree.document import NOT_SHOWN
from ..tree.node import Node
from .layout import BlockLayout

_CELLS = ("td", "th")


class _OpenElement(NamedTuple):
    node: Node
    remaining_children: Iterator[Node | str]
    #: The index of its first non-blank text node in the page.
    start: int


def prune(layout: BlockLayout, keep: list[bool], deadline: Deadline) -> None:
    """`keep` has an entry for each block. An element without text, such as an image, stays if text beside it does."""
    keep_text = [kept for block, kept in zip(layout.blocks, keep, strict=True) for _ in range(block.text_count)]
    kept_before = list(accumulate(keep_text, initial=0))
    text_ends = {box.node: box.text_end for box in layout.boxes}
    stack = [_detach_children(layout.boxes[0].node, 0)]
    position = 0
    while stack:
        deadline.check()
        node, remaining_children, start = stack[-1]
        for child in remaining_children:
            if isinstance(child, str):
                is_blank = not child or child.isspace()
                if is_blank or keep_text[position]:
                    node.children.append(child)
                if not is_blank:
                    position += 1
                continue
            end = text_ends.get(child)
            if end is not None and kept_before[end] - kept_before[position] in (0, end - position):
                # The whole box is kept or dropped. An empty element in place of a dropped one
                # keeps its neighbours apart, and the cells after it in their columns.
                stand_in = Node(child.tag, child.attrs, node) if child.tag in _CELLS else Node("div", parent=node)
                node.children.append(child if keep_text[position] else stand_in)
                position = end
            elif child.children and child.tag not in NOT_SHOWN:
                stack.append(_detach_children(child, position))
                break
            elif child.tag in _CELLS or any(keep_text[max(0, position - 1) : position + 1]):
                node.children.append(child)
        else:
            stack.pop()
            is_wanted = kept_before[position] > kept_before[start] or (position == start and node.children)
            is_wanted = is_wanted or node.tag in _CELLS
            if stack and is_wanted:
                stack[-1].node.children.append(node)


def _detach_children(node: Node, start: int) -> _OpenElement:
    children, node.children = node.children, []
    return _OpenElement(node, iter(children), start)
