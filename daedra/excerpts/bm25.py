"""Scoring texts against a query by BM25, without splitting each text into words.

SQLite's FTS5 is not used. A page is ranked only once, so an index would not pay, and `query` must work where SQLite
lacks FTS5.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ..text.words import fold, key_terms, stem

# BM25's k1 and b, at their usual values.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# The weight of a word that only starts with a term, such as `abbreviation` for the term `abbrev`.
_PREFIX_WEIGHT = 0.5
_MIN_PREFIX_CHARS = 4
MAX_TERMS = 32
#: The weight of a query term in a passage's own heading, and in the headings above that.
HEADING_WEIGHT = 1.0
OUTER_HEADING_WEIGHT = 0.2
#: A passage gains these shares of its neighbours' scores, because an answer is often next to the words of the
#: question: an example follows its description, and a rule follows its name.
PREVIOUS_WEIGHT = 0.3
NEXT_WEIGHT = 0.15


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
    weights = {term: idf(found, len(counts)) for term, found in document_frequency.items()}
    average_length = max(sum(lengths), 1) / max(len(lengths), 1)
    return [bm25_score(count, weights, length / average_length) for count, length in zip(counts, lengths, strict=True)]


def idf(texts_with_term: int, texts: int) -> float:
    """A term's weight: the rarer it is, the higher."""
    return math.log(1 + (texts - texts_with_term + 0.5) / (texts_with_term + 0.5))


def bm25_score(counts: Mapping[str, float], weights: Mapping[str, float], relative_length: float) -> float:
    """The score of one text. `relative_length` is its length divided by that of the average text."""
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_length)
    return sum(weights[term] * times / (times + damping) for term, times in counts.items())
