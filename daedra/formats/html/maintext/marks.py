"""The blocks that hold a price, an author's name, a date or a fact that the page declares."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ..currencies import CURRENCY_AFTER, CURRENCY_BEFORE, PRICE_WORDS
from ..declared.shown import word_pairs
from .claims import PageClaims
from .layout import BlockLayout

_NAMED_VALUE = re.compile(
    rf"""(?P<price>{"|".join(PRICE_WORDS)})
    | (?P<avatar>avatar)
    | (?P<author>author(?!i)|user[-_]?(?:name|details|link|info)|nick|poster|posted-?by|creator|byline|user(?!\S))
    | (?P<date>(?<![a-z])(?:post)?(?:date|time|age\b))""",
    re.VERBOSE,
)
_PROFILE_ADDRESS = re.compile(
    r"[/?](?:u|users?|members?|memberlist|profiles?|people|author|action=profile)[/.?;]|/[~@]\w"
)
_AMOUNT = re.compile(rf"\d ?{CURRENCY_AFTER}|{CURRENCY_BEFORE} ?\d")
_DIGIT = re.compile(r"\d")
_COUNT = re.compile(r"[\d.,]+k?(?: |$)")
# An element that is named for a price may also hold the product's name, which may have digits.
_BARE_AMOUNT = re.compile(r"\D{0,15}\d[\d\W]*\D{0,10}")
# A price further into a text is only mentioned there.
_OPENING_LENGTH = 100
# A longer block is a text, whatever its markup calls it.
MAX_VALUE_SIZE = 120
# Only the start of a class or an address is searched, which bounds the cost and the size of the cache.
_MAX_NAME_LENGTH = 100
_MAX_ADDRESS_LENGTH = 200
# Classes that differ only further on, such as `post-content-odd` and `post-content-even`, name the same thing.
_FIRST_NAME_LENGTH = 13
# A page words its ingredients a little differently from its data, for instance with the units spelled out.
_MIN_DECLARED_SHARE = 0.6


class Marks(NamedTuple):
    """The indexes of blocks."""

    prices: set[int]
    #: For each, a name for its markup, which tells a post's author from the people who only liked the post.
    authors: dict[int, str]
    dates: set[int]
    #: Those with code among their words, as the names in a reference have.
    code: set[int]
    #: Those that show the description, an ingredient or a step that the page declares.
    declared: set[int]


def find_marks(layout: BlockLayout, claims: PageClaims) -> Marks:
    blocks = layout.blocks
    prices = {index for index, block in enumerate(blocks) if _has_amount(block.text)}
    marks = Marks(prices, {}, set(), set(), set())
    boxes = [(box.start, box.node) for box in layout.boxes if box.end - box.start == 1 and box.hints.identifiers]
    short = {index for index, block in enumerate(blocks) if block.size <= MAX_VALUE_SIZE}
    for index, node in [each for each in boxes + layout.inlines if each[0] in short]:
        attrs, text = node.attrs, blocks[index].text
        name = attrs.get("itemprop") or attrs.get("class")
        value = _value_named(name[:_MAX_NAME_LENGTH]) if name else None
        is_profile = not value and "href" in attrs and _PROFILE_ADDRESS.search(attrs["href"], 0, _MAX_ADDRESS_LENGTH)
        if value == "author" or is_profile:
            # A single letter stands in for a picture, and a number is a count of the author's posts.
            if len(text) > 1 and not _COUNT.match(text):
                marks.authors.setdefault(index, first_name(blocks[index].box.hints.identifiers) + blocks[index].tag)
        elif value == "price" and _BARE_AMOUNT.fullmatch(text):
            prices.add(index)
        elif value == "date" or node.tag == "time":
            marks.dates.add(index)
    marks.code.update(index for index, node in layout.inlines if node.tag == "code")
    if claims.facts:
        for index, block in enumerate(blocks):
            pairs = word_pairs(block.text[: 2 * _OPENING_LENGTH])
            if sum(map(claims.facts.__contains__, pairs)) > _MIN_DECLARED_SHARE * len(pairs):
                marks.declared.add(index)
    return marks


def _has_amount(text: str) -> bool:
    # Most texts have no digit, which is far quicker to find out.
    digit = _DIGIT.search(text, 0, _OPENING_LENGTH)
    return bool(digit and _AMOUNT.search(text, max(digit.start() - len("USD. "), 0), _OPENING_LENGTH))


def first_name(identifiers: str) -> str:
    """An element's first class, or else its id, without the number that tells one post from the next."""
    return identifiers[:_FIRST_NAME_LENGTH].lstrip().partition(" ")[0].rstrip("0123456789")


@lru_cache(maxsize=4096)
def _value_named(name: str) -> str | None:
    found = _NAMED_VALUE.search(name.lower())
    return found.lastgroup if found else None
