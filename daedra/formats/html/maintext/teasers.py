"""Teasers for other stories that the model took for part of this one."""

from __future__ import annotations

import re
from collections import defaultdict

from .groups import BlockGroup, GroupedBlocks, LinkKind
from .selection import BlockSelection

_TEASER_LABEL = re.compile(
    r"""\W*(?:
        related(?:\ \w+)? | read(?:\ (?:more|also|next))? | also(?:\ read)? | see\ also | more | recommended
      | don.t\ miss | lesetipp
      | lesen\ sie\ (?:auch|hier) | lies\ auch | auch\ (?:interessant|lesenswert) | mehr\ (?:zum\ thema|dazu)
      | (?:[àa]\ )?(?:lire|voir)\ (?:aussi|également) | (?:lee|lea|vea|ver)\ (?:también|más)
      | [tl]e\ puede\ interesar | (?:leia|veja)\ (?:também|mais) | leggi\ anche | lees\ ook
      | (?:czytaj|zobacz)\ (?:także|też|również|więcej) | читайте\ также | baca\ juga
    )\ ?[:|>»–-]""",
    re.IGNORECASE | re.VERBOSE,
)
_MIN_HEADLINE_SIZE = 15
_MIN_CAPITALS_SIZE = 30
_MIN_CARDS = 3
_MAX_CARD_SIZE = 800
# With less text before them, the cards may be what the page is for.
_MIN_STORY_SIZE = 1000


def _is_headline(page: GroupedBlocks, index: int) -> bool:
    """Whether most of a block is a link to another page of the site."""
    block = page.blocks[index]
    is_link = page.link_kinds[index] == LinkKind.SAME_SITE and 2 * block.link_size > block.size
    return is_link and block.size > _MIN_HEADLINE_SIZE and index != page.title_index


def drop_teaser_lines(selection: BlockSelection) -> None:
    """A line such as "Read more: ..." between the paragraphs."""
    page, keep = selection.page, selection.keep
    for index in selection.kept():
        if _is_headline(page, index):
            block = page.blocks[index]
            is_in_capitals = block.tag == "p" and block.size > _MIN_CAPITALS_SIZE and block.text.isupper()
            if is_in_capitals or _TEASER_LABEL.match(block.text):
                keep[index] = False


def drop_teaser_cards(selection: BlockSelection) -> None:
    """Like elements, each with a headline and a summary, after the element that holds the title and the story."""
    page, keep = selection.page, selection.keep
    if page.title_index is None:
        return
    kept_sizes = selection.kept_sizes()
    story = page.contexts[page.title_index].group
    while story.depth and kept_sizes[story.end] - kept_sizes[story.start] < _MIN_STORY_SIZE:
        story = story.parent
    cards: dict[tuple[BlockGroup, int], list[BlockGroup]] = defaultdict(list)
    for group in page.groups:
        is_small = page.size_sums[group.end] - page.size_sums[group.start] < _MAX_CARD_SIZE
        if group.start >= story.end and is_small and any(_is_headline(page, group.start + n) for n in (0, 1)):
            cards[group.parent, group.path].append(group)
    for (parent, _), like in cards.items():
        if len(like) >= _MIN_CARDS:
            # The box's own heading goes with them.
            if parent.start >= story.end and page.is_heading[parent.start]:
                keep[parent.start] = False
            for card in like:
                keep[card.start : card.end] = [False] * (card.end - card.start)
