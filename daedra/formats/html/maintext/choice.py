"""Reduce a page to its main text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, count
from typing import NamedTuple

from ....runtime.deadline import Deadline
from ..declared.markup import Item
from ..tree.document import NOT_SHOWN, Document
from ..tree.node import Node, word_set
from . import attachments, captions, clutter, gaps, headings, posts, records, teasers, witness
from .claims import claims_of
from .groups import GroupedBlocks
from .layout import BlockLayout, lay_out
from .model import shipped_model
from .selection import BlockSelection

_CELLS = ("td", "th")
_ELEMENTS_PER_DEADLINE_CHECK = 64
# These can hold a line that sets a post apart from the one before.
_POST_TAGS = word_set("article blockquote div section td")
_ANY, _STORIES, _OTHERS = (True, False), (True,), (False,)
#: The rules that correct the model's choice, in order, each with the values of `is_story` that it is for.
#: benchmarks/main_text_rules.py shows what each earns.
RULES: dict[Callable[[BlockSelection], None], tuple[bool, ...]] = {
    witness.drop_notices: _ANY,
    witness.choose_again: _ANY,
    gaps.keep_plain_page: _ANY,
    posts.add_posts: _ANY,
    gaps.fill_document: _ANY,
    gaps.fill_between_paragraphs: _OTHERS,
    attachments.add_attachments: _ANY,
    attachments.add_questions: _ANY,
    attachments.add_details: _ANY,
    posts.add_short_posts: _OTHERS,
    gaps.fill_lists: _ANY,
    witness.add_recipe: _ANY,
    records.add_names: _OTHERS,
    records.add_cells: _OTHERS,
    records.add_rows: _ANY,
    records.add_products: _ANY,
    records.drop_other_products: _ANY,
    headings.add_lead: _ANY,
    headings.add_headings: _ANY,
    headings.add_title: _ANY,
    witness.add_price: _ANY,
    records.add_variants: _ANY,
    records.add_labels: _OTHERS,
    posts.add_reviewers: _OTHERS,
    clutter.drop_duplicates: _ANY,
    clutter.drop_advert_labels: _ANY,
    teasers.drop_teaser_lines: _STORIES,
    teasers.drop_teaser_cards: _STORIES,
    captions.drop_photo_captions: _STORIES,
    clutter.drop_picture_credits: _STORIES,
    clutter.drop_teaser_labels: _STORIES,
    clutter.drop_closing_appeals: _STORIES,
    headings.drop_empty_headings: _ANY,
    captions.add_figures: _ANY,
}


def keep_main_text(document: Document, subject: Item | None, *, with_figures: bool = False) -> None:
    """Remove everything but the main text from the document's body.

    `subject` is what the page declares that it is about. `with_figures` keeps the captions of its pictures.
    """
    for node in document.all("noscript"):
        # `reveal` has renamed those that hold content. The rest hold a notice, or the copy of an image.
        if node.tag == "noscript" and node.text(NOT_SHOWN).strip():
            node.children = []
    layout = lay_out(document.body, document.deadline)
    if not layout.blocks:
        return
    model = shipped_model()
    page = GroupedBlocks(layout, model.lexicon, claims_of(document, subject))
    selection = choose(page, model.probabilities(page, document.deadline), with_figures=with_figures)
    prune(layout, selection.keep, document.deadline)
    for post in selection.posts:
        _set_apart(post, selection)


def choose(page: GroupedBlocks, probabilities: list[float], *, with_figures: bool = False) -> BlockSelection:
    selection = BlockSelection(page, probabilities, with_figures=with_figures)
    for rule, is_for in RULES.items():
        if selection.is_story in is_for:
            rule(selection)
    return selection


def _set_apart(post: range, selection: BlockSelection) -> None:
    """Put a rule at the start of the outermost element that opens with the post."""
    boxes = selection.page.boxes_from(post.start, post.stop)
    first = next((index for index in post if selection.keep[index]), post.stop)
    for box in boxes:
        if box.start <= first < box.end <= post.stop and box.node.tag in _POST_TAGS:
            box.node.children.insert(0, Node("hr", parent=box.node))
            return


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
    position, steps = 0, count()
    while stack:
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
                if not next(steps) % _ELEMENTS_PER_DEADLINE_CHECK:
                    deadline.check()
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
