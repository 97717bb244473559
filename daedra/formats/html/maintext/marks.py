"""The blocks that hold a price, an author's name, a date or a fact that the page declares."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from .claims import PageClaims, word_pairs
from .layout import BlockLayout

_NAMED_VALUE = re.compile(
    r"""(?P<price>price|preis|prix|precio|prezzo|preco)
    | (?P<avatar>avatar)
    | (?P<author>author(?!i)|user[-_]?(?:name|details|link|info)|nick|poster|posted-?by|creator|byline|user(?!\S))
    | (?P<date>(?<![a-z])(?:post)?(?:date|time|age\b))""",
    re.VERBOSE,
)
_PROFILE_ADDRESS = re.compile(
    r"[/?](?:u|users?|members?|memberlist|profiles?|people|author|action=profile)[/.?;]|/[~@]\w"
)
_AMOUNT = re.compile(
    r"""\d(?: (?<=[$€£¥₹₩₺₱]\d) | (?<=[$€£¥₹₩₺₱]\ \d) | (?<=\b(?:USD|EUR|GBP|CHF|AUD|CAD|Rs\.)\ \d)
    | \ ?(?:[€£円元₽₴₫]|(?:USD|EUR|CHF|SEK|kr|zł|Kč|Ft|lei|руб|грн)\b))""",
    re.VERBOSE,
)
_COUNT = re.compile(r"[\d.,]+k?(?: |$)")
# An element that is named for a price may also hold the product's name, which may have digits.
_BARE_AMOUNT = re.compile(r"\D{0,15}\d[\d\W]*\D{0,10}")
# A price further into a text is only mentioned there.
_OPENING_LENGTH = 100
# A longer block is a text, whatever its markup calls it.
MAX_VALUE_SIZE = 120
_MAX_NAME_LENGTH = 100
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
    prices = {index for index, block in enumerate(blocks) if _AMOUNT.search(block.text, 0, _OPENING_LENGTH)}
    marks = Marks(prices, {}, set(), set(), set())
    boxes = [(box.start, box.node) for box in layout.boxes if box.end - box.start == 1 and box.hints.identifiers]
    short = {index for index, block in enumerate(blocks) if block.size <= MAX_VALUE_SIZE}
    for index, node in [each for each in boxes + layout.inlines if each[0] in short]:
        attrs, text = node.attrs, blocks[index].text
        name = attrs.get("itemprop") or attrs.get("class")
        value = _value_named(name[:_MAX_NAME_LENGTH]) if name else None
        if value == "author" or (not value and "href" in attrs and _PROFILE_ADDRESS.search(attrs["href"], 0, 200)):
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


def first_name(identifiers: str) -> str:
    """An element's first class, or else its id, without the number that tells one post from the next."""
    return identifiers[:13].lstrip().partition(" ")[0].rstrip("0123456789")


@lru_cache(maxsize=4096)
def _value_named(name: str) -> str | None:
    found = _NAMED_VALUE.search(name.lower())
    return found.lastgroup if found else None
