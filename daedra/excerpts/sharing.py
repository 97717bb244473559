"""The passages of several pages, with more room for the pages that match the query best."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..models.page import Page
from ..text.fitting import share
from .passages.question import Question
from .view import View, narrow

# A page is judged by its best passages of this length: query words that stand far apart say little.
_SAMPLE_LENGTH = 1500
# With this exponent, a page that has half of the query gets an eighth of the text of one that has all of it.
_EXPONENT = 3
# Each place further down the results lowers a page's weight by this factor.
_RANK_FACTOR = 0.8
# Even a page off the topic gets enough to show what it is.
_MIN_LENGTH = 200


def passages_by_relevance(pages: Sequence[Page], query: str, budget: int) -> list[Page]:
    """The best passages of each page, together at most `budget` characters. `pages` are in the order of their rank."""
    if not pages:
        return []
    relevance = _relevance(pages, query)
    weights = [max(value, 0.01) ** _EXPONENT * _RANK_FACTOR**rank for rank, value in enumerate(relevance)]
    minimum = min(_MIN_LENGTH, budget // len(pages))
    lengths = [max(0, len(page.content) - minimum) for page in pages]
    shares = share(lengths, weights, budget - minimum * len(pages))
    return [
        narrow(page, View(query=query, max_length=max(1, minimum + extra)))
        for page, extra in zip(pages, shares, strict=True)
    ]


def _relevance(pages: Sequence[Page], query: str) -> list[float]:
    """How much of the query each page's best passages hold, from 0 to 1. A word that few pages have counts for more."""
    question = Question(query)
    samples = [narrow(page, View(query=query, max_length=_SAMPLE_LENGTH)).content for page in pages]
    terms_of_page = [{term for term, count in question.count(sample).items() if count} for sample in samples]
    rarity = {
        term: math.log(1 + len(pages) / sum(term in terms for terms in terms_of_page))
        for term in set().union(*terms_of_page)
    }
    total = sum(rarity.values()) or 1
    return [sum(rarity[term] for term in terms) / total for terms in terms_of_page]
