"""Reduce a page to its main text."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ....runtime.deadline import Deadline
from ..tree.document import NOT_SHOWN, Document
from ..tree.node import Node
from . import attachments, captions, clutter, gaps, headings
from .claims import claims_of
from .groups import GroupedBlocks
from .layout import BlockLayout, lay_out
from .model import shipped_model
from .selection import BlockSelection
from .short_parts import short_parts
from .teasers import teasers

_CELLS = ("td", "th")


def keep_main_text(document: Document, *, with_figures: bool = False) -> None:
    """Remove everything but the main text from the document's body. `with_figures` keeps its pictures' captions."""
    for node in document.all("noscript"):
        # `reveal` has renamed those that hold content. The rest hold a notice, or the copy of an image.
        if node.tag == "noscript" and node.text(NOT_SHOWN).strip():
            node.children = []
    layout = lay_out(document.body, document.deadline)
    if not layout.blocks:
        return
    model = shipped_model()
    page = GroupedBlocks(layout, model.lexicon, claims_of(document))
    keep = choose(page, model.probabilities(page, document.deadline), with_figures=with_figures)
    prune(layout, keep, document.deadline)


def choose(page: GroupedBlocks, probabilities: list[float], *, with_figures: bool = False) -> list[bool]:
    """For each block, whether it is main text. The rules correct the model's choice in this order."""
    selection = BlockSelection(page, probabilities)
    gaps.keep_plain_page(selection)
    gaps.fill_document(selection)
    gaps.fill_prose(selection)
    if not page.is_story:
        gaps.fill_template(selection)
    attachments.add_notes(selection)
    attachments.add_code_and_formulas(selection)
    attachments.add_definitions(selection)
    for index in short_parts(page, selection.keep):
        selection.keep[index] = True
    gaps.fill_lists(selection)
    gaps.fill_quotes(selection)
    headings.add_headings(selection)
    headings.add_title(selection)
    if page.is_story:
        headings.add_lead(selection)
    else:
        headings.add_subtitle(selection)
    headings.add_price(selection)
    clutter.drop_duplicates(selection)
    clutter.drop_advert_labels(selection)
    if page.is_story:
        for index in list(teasers(page, selection.keep)):
            selection.keep[index] = False
        if not with_figures:
            captions.drop_photo_captions(selection)
        clutter.drop_picture_credits(selection)
        clutter.drop_teaser_labels(selection)
        clutter.drop_closing_appeals(selection)
    headings.drop_empty_headings(selection)
    if with_figures:
        captions.add_figures(selection)
    return selection.keep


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
