"""Rules that check the choice against what the page says of itself, in its title, description and declared data."""

from __future__ import annotations

import re
from collections import Counter
from itertools import compress
from operator import or_

from .layout import TextBlock
from .regions import REGION, is_landmark
from .selection import CONTROL_OR_HIDDEN, SENTENCE_SIZE, BlockSelection, is_prose

_WORD = re.compile(r"\w+")
_MIN_KEYWORDS = 3
_MAX_MISSING_SHARE = 0.7
# A rating and a few labels may stand between a name and its price. A shop may put its pictures and options there too.
_MAX_PRICE_DISTANCE = 8
_MAX_PRICE_DISTANCE_IN_SHOP = 40
# An ingredient may have a block each for its amount, its unit, its name and a remark.
_MAX_ROW_BLOCKS = 4
_LIKELY_PROBABILITY = 0.5
# A front page has none of its keywords anywhere, but the summaries in its other teasers are more likely than this.
_MIN_SECOND_PROBABILITY = 0.3
# Under the title of a story, a price with a lower probability is an advertisement.
_MIN_STORY_PRICE_PROBABILITY = 0.2
_NOTICES = REGION["dialog"] | REGION["named_consent"]
_OTHER_SUBJECTS = REGION["named_related"] | REGION["named_comments"] | REGION["hidden"]


def drop_notices(selection: BlockSelection) -> None:
    """A cookie notice may be all the prose there is. It is the page's text only if the title is about it too."""
    page, title = selection.page, selection.page.title_index
    notices = {each for each in selection.kept() if selection.regions[each] & _NOTICES and not selection.eligible[each]}
    if notices and title is not None and not selection.regions[title] & _NOTICES:
        words = {word for index in notices for word in _words_of(page.blocks[index])}
        title_words = _words_of(page.blocks[title])
        if 2 * sum(word in words for word in title_words) < len(title_words):
            selection.choose([0 if index in notices else each for index, each in enumerate(selection.probabilities)])


def choose_again(selection: BlockSelection) -> None:
    """A choice without the page's title and keywords is wrong. Choose from the rest too, if that has some of them."""
    page, first_choice, title = selection.page, selection.keep, selection.page.title_index
    missing = page.claims.keywords
    if len(missing) < _MIN_KEYWORDS or (title is not None and first_choice[title]):
        return
    tolerated = _MAX_MISSING_SHARE * len(missing)
    for block in compress(page.blocks, first_choice):
        missing.difference_update(_words_of(block))
        if len(missing) <= tolerated:
            return
    selection.choose([0 if kept else each for kept, each in zip(first_choice, selection.probabilities, strict=True)])
    is_better = any(
        each == title
        or (selection.probabilities[each] > _MIN_SECOND_PROBABILITY and is_prose(page.blocks[each]))
        or missing.intersection(_words_of(page.blocks[each]))
        for each in selection.kept()
    )
    selection.keep = list(map(or_, first_choice, selection.keep)) if is_better else first_choice


def _words_of(block: TextBlock) -> list[str]:
    return _WORD.findall(block.text.lower())


def add_recipe(selection: BlockSelection) -> None:
    """Keep the ingredients and steps that a recipe declares, with the rest of their rows and lists."""
    page, regions = selection.page, selection.regions
    if page.claims.subject_kind != "recipe":
        return
    # The data may name an ingredient in other words than its row does.
    likely_rows = {
        index
        for index, block in enumerate(page.blocks)
        if block.tag in ("li", "tr")
        and block.link_size < block.size
        and selection.probabilities[index] > _LIKELY_PROBABILITY
    }
    declared = [
        each
        for each in page.marks.declared | likely_rows
        if not (is_landmark(regions[each]) or regions[each] & _OTHER_SUBJECTS)
    ]
    shown = {page.blocks[index].text for index in selection.kept()}
    for path, count in Counter([page.contexts[index].path for index in sorted(declared)]).items():
        indexes = page.indexes_by_path[path]
        texts = {page.blocks[index].text for index in indexes}
        # Many pages have the recipe again, for printing or for another size of screen.
        is_copy = texts <= shown and not any(selection.keep[index] for index in indexes)
        if count > 1 and 2 * count >= len(indexes) and not is_copy:
            shown |= texts
            selection.add(indexes)
            for row in {page.contexts[index].group for index in indexes}:
                if row.end - row.start <= _MAX_ROW_BLOCKS:
                    selection.add(each for each in range(row.start, row.end) if not regions[each] & CONTROL_OR_HIDDEN)


def add_price(selection: BlockSelection) -> None:
    """Keep the price that the page declares, or else the first under its title. The model doubts so short a block.

    The other prices under the title stay with it, as it may be a former price, an estimate or an opening bid.
    """
    page, title = selection.page, selection.page.title_index
    if title is None or not selection.keep[title]:
        return
    prices = [each for each in sorted(page.marks.prices - selection.other_products) if selection.eligible[each]]
    plain = [each for each in prices if not page.blocks[each].link_size]
    declared = [
        each for each in plain if each > title - _MAX_PRICE_DISTANCE and page.claims.is_price_in(page.blocks[each].text)
    ]
    below = _prices_below(selection, title, plain) or _prices_below(selection, title, prices)[:1]
    if declared:
        selection.keep[declared[0]] |= not any(selection.keep[index] for index in declared)
    else:
        selection.add(below[:1])
    for main in (declared or below)[:1]:
        last = min(main + 1, title + _MAX_PRICE_DISTANCE)
        selection.add(each for each in below if each <= last and selection.is_plain(each, main))


def _prices_below(selection: BlockSelection, title: int, prices: list[int]) -> list[int]:
    """The short lines near the title. One that is a link as a whole leads to another product."""
    page = selection.page
    reach = _MAX_PRICE_DISTANCE_IN_SHOP if "product" in page.claims.kinds else _MAX_PRICE_DISTANCE
    return [
        each
        for each in prices
        if title < each <= title + reach
        and page.blocks[each].link_size < page.sizes[each] < SENTENCE_SIZE
        and not (selection.is_story and _is_advertisement(selection, each, title))
    ]


def _is_advertisement(selection: BlockSelection, index: int, title: int) -> bool:
    return selection.probabilities[index] < _MIN_STORY_PRICE_PROBABILITY or not selection.is_plain(index, title)
