"""Rules that check the choice against what the page says of itself, in its title, description and declared data."""

from __future__ import annotations

import re
from collections import Counter

from .regions import REGION, is_landmark
from .selection import CONTROL_OR_HIDDEN, SENTENCE_SIZE, BlockSelection

_WORD = re.compile(r"\w+")
_MIN_KEYWORDS = 3
_MAX_MISSING_SHARE = 0.7
# A rating and a few labels may stand between a name and its price. A shop may put its pictures and options there too.
_MAX_PRICE_DISTANCE = 8
_MAX_PRICE_DISTANCE_IN_SHOP = 40
# An ingredient may have a block each for its amount, its unit, its name and a remark.
_MAX_ROW_BLOCKS = 4
_NOTICES = REGION["dialog"] | REGION["named_consent"]
_OTHER_SUBJECTS = REGION["named_related"] | REGION["named_comments"] | REGION["hidden"]


def drop_notices(selection: BlockSelection) -> None:
    """A cookie notice may be all the prose there is. It is the page's text only if the title is about it too."""
    page, title = selection.page, selection.page.title_index
    notices = {each for each in selection.kept() if selection.regions[each] & _NOTICES and not selection.eligible[each]}
    if notices and title is not None and not selection.regions[title] & _NOTICES:
        words = {word for index in notices for word in _WORD.findall(page.blocks[index].text.lower())}
        title_words = _WORD.findall(page.blocks[title].text.lower())
        if 2 * sum(word in words for word in title_words) < len(title_words):
            selection.choose([0 if index in notices else each for index, each in enumerate(selection.probabilities)])


def choose_again(selection: BlockSelection) -> None:
    """A choice without the page's title and keywords is wrong. Choose from the rest too."""
    page, first_choice = selection.page, selection.kept()
    missing = page.claims.keywords
    if len(missing) < _MIN_KEYWORDS or (page.title_index is not None and selection.keep[page.title_index]):
        return
    tolerated = _MAX_MISSING_SHARE * len(missing)
    for index in first_choice:
        missing.difference_update(_WORD.findall(page.blocks[index].text.lower()))
        if len(missing) <= tolerated:
            return
    selection.choose([0 if kept else each for kept, each in zip(selection.keep, selection.probabilities, strict=True)])
    selection.add(first_choice)


def add_recipe(selection: BlockSelection) -> None:
    """Keep the ingredients and steps that a recipe declares, with the rest of their rows and lists."""
    page, regions = selection.page, selection.regions
    if page.claims.subject_kind != "recipe":
        return
    declared = [
        each for each in page.marks.declared if not (is_landmark(regions[each]) or regions[each] & _OTHER_SUBJECTS)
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
    """Keep the price that the page declares, or else the first under its title. The model doubts so short a block."""
    page, title = selection.page, selection.page.title_index
    if title is None or not selection.keep[title]:
        return
    prices = [
        each
        for each in sorted(page.marks.prices)
        if selection.eligible[each] and not page.blocks[each].link_size and each not in selection.other_products
    ]
    if page.claims.price:
        declared = [
            each
            for each in prices
            if each > title - _MAX_PRICE_DISTANCE and page.claims.is_price_in(page.blocks[each].text)
        ]
        if declared:
            selection.keep[declared[0]] |= not any(selection.keep[index] for index in declared)
            return
    reach = _MAX_PRICE_DISTANCE_IN_SHOP if "product" in page.claims.kinds else _MAX_PRICE_DISTANCE
    selection.add([each for each in prices if title < each <= title + reach and page.sizes[each] < SENTENCE_SIZE][:1])
