"""Fitted weights for the words in a page's markup and text, such as `sidebar`, `entry` and `subscribe`."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from .layout import Hints
from .regions import REGION_OF_WORD

_IDENTIFIER_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_TEXT_WORD = re.compile(r"[^\W\d]+|\d|[^\w\s]")
_MAX_IDENTIFIERS_LENGTH = 300
# The first words of a block are enough to recognise boilerplate.
_SCORED_TEXT_LENGTH = 80
#: The weights of a markup word, in the order in which the model stores them.
MARKUP_WEIGHTS = ("as_block", "as_container", "standalone")


class MarkupScore(NamedTuple):
    """How strongly an element's markup suggests main text, in tenths of log-odds."""

    #: What the element adds to the score of a block, when it holds only that block.
    as_block: float
    #: What it adds to the score of each block, when it holds several.
    as_container: float
    #: The score of the element without regard to its ancestors or its text.
    standalone: float
    #: The flags of the regions that it declares.
    regions: int


def markup_words(hints: Hints) -> set[str]:
    words = set(map(str.lower, _IDENTIFIER_WORD.findall(hints.identifiers, 0, _MAX_IDENTIFIERS_LENGTH)))
    words.add(f"<{hints.tag}>")
    if hints.role:
        words.add(f"={hints.role}")
    if hints.hidden:
        words.add("!hidden")
    return words


def text_words(text: str) -> list[str]:
    """The words at the start of a text. The first is given again, marked, since "Read" says most in that place."""
    words = _TEXT_WORD.findall(text[:_SCORED_TEXT_LENGTH].lower())
    if words:
        words.append("^" + words[0])
    return words


class Lexicon:
    """A score is a sum of weights over the square root of their number, so that a long class list does not dominate."""

    def __init__(self, markup: dict[str, list[int]], text: dict[str, int]) -> None:
        self._markup = markup
        self._text = text
        self._cached_markup_score = lru_cache(maxsize=4096)(self._markup_score)

    def markup_score(self, hints: Hints) -> MarkupScore:
        # The cache outlives the page, so it must not hold long strings.
        if len(hints.tag) + len(hints.identifiers) + len(hints.role) > _MAX_IDENTIFIERS_LENGTH:
            return self._markup_score(hints)
        return self._cached_markup_score(hints)

    def text_score(self, words: list[str]) -> float:
        """`words` come from `text_words`."""
        return float(sum(map(self._text.get, words, repeat(0))) / (len(words) or 1) ** 0.5)

    def _markup_score(self, hints: Hints) -> MarkupScore:
        words = markup_words(hints)
        as_block = as_container = standalone = regions = 0
        for word in words:
            if word in self._markup:
                block_weight, container_weight, standalone_weight = self._markup[word]
                as_block += block_weight
                as_container += container_weight
                standalone += standalone_weight
            if word in REGION_OF_WORD:
                regions |= REGION_OF_WORD[word]
        divisor = len(words) ** 0.5
        return MarkupScore(as_block / divisor, as_container / divisor, standalone / divisor, regions)
