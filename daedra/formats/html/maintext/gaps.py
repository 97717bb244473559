"""Rules that close the gaps in a text, and keep its lists and quotations whole."""

from __future__ import annotations

import re
from collections import Counter
from itertools import compress
from operator import or_

from ..tree.node import HEADINGS, word_set
from . import captions
from .groups import BlockGroup, prefix_sums
from .regions import REGION
from .selection import CONTROL_OR_HIDDEN, INSERTS, SENTENCE_SIZE, BlockSelection, is_prose

_TEXT_TAGS = HEADINGS | word_set("blockquote caption dd dt li p pre summary td tr")
_LISTS = word_set("dl ol table ul")
_ITEMS = word_set("dd dt li tr")
_NOT_PARAGRAPHS = CONTROL_OR_HIDDEN | REGION["dialog"] | REGION["figure"] | REGION["nav"]
_CODE_IDENTIFIER = re.compile(r"(?<!\S)(?:highlight|code|code-?block|codemirror|cm-content)(?!\S)", re.IGNORECASE)
# A page with less text than this is kept whole: dropping some would gain little and might lose the point.
_SMALL_PAGE_SIZE = 1200
# If a smaller share of the elements has a class or an id, the model has too little evidence.
_MIN_NAMED_SHARE = 0.1
_NEARLY_ALL = 0.9
# Below this probability a fragment is dropped even from the middle of a document.
_MIN_GAP_PROBABILITY = 0.25
_MIN_STORY_GAP_PROBABILITY = 0.35
_MAX_GAP = 10
# Below this probability a block is dropped even from a small or plain page.
_MIN_PLAIN_PROBABILITY = 0.15
# A page with fewer blocks has hardly any template around its text.
_FEW_BLOCKS = 20
# An item of more blocks than this is a card or a post, which has boilerplate of its own.
_BLOCKS_PER_ITEM = 2
# Drop a list if under this share of its text was selected.
_MIN_LIST_SHARE = 0.2


def keep_plain_page(selection: BlockSelection) -> None:
    """A small page, or one without class names, is kept whole, except for declared boilerplate."""
    boxes = selection.page.box_contexts
    is_plain = len([box for box in boxes if box.hints.identifiers]) < _MIN_NAMED_SHARE * len(boxes)
    kept, content = selection.kept_sizes()[-1], selection.eligible_sizes[-1]
    is_small = max(content, kept) < _SMALL_PAGE_SIZE
    if kept < SENTENCE_SIZE or ((is_plain or is_small) and len(selection.blocks) < _FEW_BLOCKS):
        selection.keep = list(map(or_, selection.keep, selection.eligible))
    elif (is_plain or is_small) and not selection.is_story:
        for index in compress(range(len(selection.blocks)), selection.eligible):
            selection.keep[index] |= selection.probabilities[index] > _MIN_PLAIN_PROBABILITY


def fill_document(selection: BlockSelection) -> None:
    """Where nearly all of a region is main text, so are the gaps in it."""
    kept, eligible = selection.kept_sizes(), selection.eligible_sizes
    for group in selection.page.groups:
        start, end = group.start, group.end
        inside = kept[end] - kept[start]
        if 2 * inside > kept[-1] and inside > _NEARLY_ALL * (eligible[end] - eligible[start]):
            chosen = list(compress(range(start, end), selection.keep[start:end]))
            # Ignore a region that holds all of the text, since it cannot tell one block from another.
            shared = selection.regions[chosen[0]] & selection.regions[chosen[-1]]
            for index in range(chosen[0], chosen[-1]):
                if not selection.keep[index] and selection.eligible[index]:
                    selection.keep[index] = _fills_gap(selection, index, selection.regions[index] & ~shared)
            return


def _fills_gap(selection: BlockSelection, index: int, regions: int) -> bool:
    block, probability = selection.blocks[index], selection.probabilities[index]
    if captions.is_caption(regions):
        return captions.explains_figure(block)
    if regions & REGION["named_overlay"] and regions & INSERTS:
        return False
    if is_prose(block):
        # In a story, this may be an appeal to subscribe or a box about the author.
        return not (selection.is_story and regions & INSERTS & ~REGION["named_comments"])
    if regions & INSERTS or selection.posts or selection.page.is_repeated_link(index):
        return False
    if selection.is_story:
        return probability > _MIN_STORY_GAP_PROBABILITY and block.tag in _TEXT_TAGS and 2 * block.link_size < block.size
    return probability > _MIN_GAP_PROBABILITY


def fill_between_paragraphs(selection: BlockSelection) -> None:
    """Paragraphs between two others of a text are part of it, whatever the class of their element says."""
    page = selection.page
    last_kept: dict[tuple[BlockGroup, int], int] = {}
    for index in selection.kept():
        place = page.contexts[index].group, page.contexts[index].path
        gap, last_kept[place] = range(last_kept.get(place, index) + 1, index), index
        if 0 < len(gap) <= _MAX_GAP and not any(selection.regions[each] & _NOT_PARAGRAPHS for each in gap):
            blocks = page.blocks[gap.start : index]
            if all(is_prose(block) or (block.tag == "p" and not block.link_size) for block in blocks):
                selection.add(gap)


def fill_lists(selection: BlockSelection) -> None:
    """Keep all or none of a list, a table, a quotation or a code listing."""
    kept, sizes = selection.kept_sizes(), selection.page.size_sums
    boxes = [
        box
        for box in selection.page.layout.boxes[1:]
        if 0 < kept[box.end] - kept[box.start] < sizes[box.end] - sizes[box.start]
    ]
    if not boxes:
        return
    item_starts = Counter([box.start for box in selection.page.boxes_of(*_ITEMS)])
    items = prefix_sums([item_starts.get(index, 0) for index in range(len(selection.blocks))])
    handled_until = 0
    for box in boxes:
        start, end = box.start, box.end
        if start < handled_until:
            continue
        if box.node.tag in _LISTS:
            is_unit = end - start <= _BLOCKS_PER_ITEM * (items[end] - items[start])
        elif box.node.tag == "blockquote":
            is_unit = not selection.posts
        else:
            is_unit = bool(_CODE_IDENTIFIER.search(box.hints.identifiers))
        if is_unit:
            has_prose = any(map(is_prose, compress(selection.blocks[start:end], selection.keep[start:end])))
            is_wanted = has_prose or kept[end] - kept[start] > _MIN_LIST_SHARE * (sizes[end] - sizes[start])
            for index in range(start, end):
                is_control_or_hidden = selection.regions[index] & CONTROL_OR_HIDDEN & ~selection.regions[start]
                selection.keep[index] = is_wanted and (selection.keep[index] or not is_control_or_hidden)
            handled_until = end
