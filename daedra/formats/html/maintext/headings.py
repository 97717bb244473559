"""Rules for headings, and for the lines that stand under the page's title."""

from __future__ import annotations

from itertools import compress

from .regions import DECLARED_CONTENT, REGION, is_landmark
from .selection import INSERTS, MAX_HEADING_DISTANCE, BlockSelection

# A heading with a higher probability stays even without any text under it.
_SURE_PROBABILITY = 0.85
# A byline, a date, a picture's caption and a row of buttons may stand between a title and its lead.
_MAX_LEAD_DISTANCE = 7
_MIN_LEAD_SIZE = 70
# Other pages than stories have no byline to be taken for a lead, and may say in a few words what they are.
_MIN_SUBTITLE_SIZE = 25
_MIN_LEAD_PROBABILITY = 0.2
# A lead and the first paragraph that open with the same characters are one text, written twice.
_OPENING_LENGTH = 60


def add_headings(selection: BlockSelection) -> None:
    """Keep the headings of kept text. This runs backwards, so that a kept heading keeps the one above it too."""
    # For each level, the first kept block before the next heading of that level or a higher one.
    nearest: list[int | None] = [None] * 6
    for index in reversed(range(len(selection.blocks))):
        level = 6
        if selection.page.is_heading[index]:
            level = int(selection.blocks[index].tag[1]) - 1
            text = nearest[level]
            if text is not None and not selection.keep[index]:
                selection.keep[index] = _is_heading_of(selection, index, text)
            nearest[level:] = [None] * (6 - level)
        if selection.keep[index]:
            nearest[:level] = [index] * level


def _is_heading_of(selection: BlockSelection, heading: int, text: int) -> bool:
    """Whether the block at the first index is the heading of the block at the second."""
    regions, group = selection.regions[heading], selection.page.contexts[heading].group
    if is_landmark(regions) or regions & REGION["hidden"] & ~selection.regions[text]:
        return False
    if heading != selection.page.title_index and regions & INSERTS & ~selection.regions[text]:
        return False
    if group.depth and text < group.end:
        return True
    if heading == selection.page.title_index:
        return selection.eligible[heading]
    return text - heading <= MAX_HEADING_DISTANCE and (selection.eligible[heading] or bool(regions & REGION["control"]))


def add_title(selection: BlockSelection) -> None:
    """Keep the page's own heading, which may stand in a banner far from the text, unless a copy of it is kept."""
    title = selection.page.title_index
    if title is None or selection.keep[title] or not any(selection.keep[title:]):
        return
    block, regions = selection.blocks[title], selection.regions[title]
    if is_landmark(regions) or regions & REGION["hidden"] or (block.link_size and not regions & DECLARED_CONTENT):
        return
    if regions & DECLARED_CONTENT or block.text.lower() in selection.page.claims.titles:
        selection.keep[title] = all(kept.text != block.text for kept in compress(selection.blocks, selection.keep))


def add_lead(selection: BlockSelection) -> None:
    """Keep the summary between a page's title and its text. The model doubts it, as it has markup of its own."""
    title, blocks = selection.page.title_index, selection.blocks
    if title is None:
        return
    other_regions = REGION["figure"] | (INSERTS & ~selection.regions[title])
    for index in range(title + 1, min(title + 1 + _MAX_LEAD_DISTANCE, len(blocks))):
        block = blocks[index]
        min_size = _MIN_SUBTITLE_SIZE if block.tag == "p" and not selection.is_story else _MIN_LEAD_SIZE
        if block.size - 2 * block.link_size < min_size or selection.regions[index] & other_regions:
            continue
        if selection.eligible[index] and selection.probabilities[index] > _MIN_LEAD_PROBABILITY:
            opening = block.text[:_OPENING_LENGTH]
            selection.keep[index] |= not any(kept.text.startswith(opening) for kept in compress(blocks, selection.keep))
        return


def drop_empty_headings(selection: BlockSelection) -> None:
    """The heading of a box of teasers or comments may be all that was kept of it."""
    page = selection.page
    # The level of the next kept block: 7 for text, and 0 at the end of the page.
    next_level = 0
    for index in reversed(selection.kept()):
        block = selection.blocks[index]
        level = int(block.tag[1]) if page.is_heading[index] else 7
        if level < 7 and next_level <= level and index != page.title_index and not block.link_size:
            lost_its_text = index + 1 < len(selection.blocks) and not selection.keep[index + 1]
            if lost_its_text and selection.probabilities[index] < _SURE_PROBABILITY:
                selection.keep[index] = False
                continue
        next_level = level
