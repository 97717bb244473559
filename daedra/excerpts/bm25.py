"""Scoring texts against a query by BM25, without cutting each of them into words."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence

from ..text.words import fold, key_terms, stem

# BM25's usual constants.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# What a longer word counts for that only starts with a term, as `abbreviation` does with `abbrev`.
_PREFIX_WEIGHT = 0.5
_MIN_PREFIX_CHARS = 4
MAX_TERMS = 32


class Scorer:
    def __init__(self, query: str) -> None:
        terms = key_terms(query)[:MAX_TERMS]
        # A stem is the start of its word, so only words that start so need a closer look.
        self._english = {term: re.compile(rf"{term}(?<![a-z0-9]{term})[a-z0-9]*") for term in terms if term.isascii()}
        # Other words are found wherever they stand, which serves inflected and unspaced languages alike.
        self._foreign = [term for term in terms if not term.isascii()]
        self._literal = "" if terms else query.strip()

    def count(self, markdown: str) -> dict[str, float]:
        """How often each term of the query occurs."""
        text = fold(markdown)
        counts = {term: float(text.count(term)) for term in self._foreign}
        for term, pattern in self._english.items():
            if term in text:
                partly = _PREFIX_WEIGHT * (len(term) >= _MIN_PREFIX_CHARS)
                counts[term] = sum(1 if stem(word) == term else partly for word in pattern.findall(text))
        # An operator such as := has no words.
        if self._literal:
            counts[self._literal] = markdown.count(self._literal)
        return {term: count for term, count in counts.items() if count}


def bm25(counts: Sequence[dict[str, float]], lengths: Sequence[int]) -> list[float]:
    """The score of each text, from its counts of terms and its length."""
    spread = Counter(term for count in counts for term in count)
    rarity = {term: math.log(1 + (len(counts) - found + 0.5) / (found + 0.5)) for term, found in spread.items()}
    usual_length = max(sum(lengths), 1) / max(len(lengths), 1)
    scores = []
    for count, length in zip(counts, lengths, strict=True):
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / usual_length)
        scores.append(sum(rarity[term] * times / (times + damping) for term, times in count.items()))
    return scores
