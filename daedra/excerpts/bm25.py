"""Scoring texts against a query by BM25, without splitting each text into words."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence

from ..text.words import fold, key_terms, stem

# BM25's k1 and b, at their usual values.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# The weight of a word that only starts with a term, such as `abbreviation` for the term `abbrev`.
_PREFIX_WEIGHT = 0.5
_MIN_PREFIX_CHARS = 4
MAX_TERMS = 32


class TermCounter:
    """Counts the terms of one query in any number of texts."""

    def __init__(self, query: str) -> None:
        terms = key_terms(query)[:MAX_TERMS]
        # A stem is the start of its word, so only the words that start with it need to be stemmed.
        self._ascii_terms = {
            term: re.compile(rf"{term}(?<![a-z0-9]{term})[a-z0-9]*") for term in terms if term.isascii()
        }
        # Other terms match as substrings, which suits both inflected languages and those written without spaces.
        self._other_terms = [term for term in terms if not term.isascii()]
        self._literal = "" if terms else query.strip()

    def count(self, markdown: str) -> dict[str, float]:
        """How often each term of the query occurs."""
        text = fold(markdown)
        counts = {term: float(text.count(term)) for term in self._other_terms}
        for term, pattern in self._ascii_terms.items():
            if term in text:
                prefix_weight = _PREFIX_WEIGHT if len(term) >= _MIN_PREFIX_CHARS else 0
                counts[term] = sum(1 if stem(word) == term else prefix_weight for word in pattern.findall(text))
        # A query without words, such as the operator :=, is searched for as it is.
        if self._literal:
            counts[self._literal] = markdown.count(self._literal)
        return {term: count for term, count in counts.items() if count}


def bm25(counts: Sequence[dict[str, float]], lengths: Sequence[int]) -> list[float]:
    """The score of each text, from its counts of terms and its length."""
    document_frequency = Counter(term for count in counts for term in count)
    idf = {
        term: math.log(1 + (len(counts) - found + 0.5) / (found + 0.5)) for term, found in document_frequency.items()
    }
    average_length = max(sum(lengths), 1) / max(len(lengths), 1)
    scores = []
    for count, length in zip(counts, lengths, strict=True):
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / average_length)
        scores.append(sum(idf[term] * times / (times + damping) for term, times in count.items()))
    return scores
