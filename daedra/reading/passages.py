"""The passages of a text that best answer a query, ranked by BM25."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..words import fold, key_terms, stem
from .inline import without_addresses
from .outline import Layout, Span
from .page import Heading
from .paging import end_of_part

GAP = "[…]"
PASSAGE_CHARS = 600
MIN_DEFAULT_BUDGET = 1500
MAX_DEFAULT_BUDGET = 20_000

# BM25's usual constants.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
_SEPARATOR = "\n\n"
_GAP_COST = len(GAP) + len(_SEPARATOR)


@dataclass(frozen=True)
class _Passage:
    span: Span
    #: The headings that it stands under.
    trail: tuple[Heading, ...]


def default_budget(text: str) -> int:
    """A tenth of the text, but enough for an answer and no more than a model wants at once."""
    return min(max(len(text) // 10, MIN_DEFAULT_BUDGET), MAX_DEFAULT_BUDGET)


def best_passages(markdown: str, query: str, budget: int) -> str:
    """At most `budget` characters, in page order and under their headings; empty if no word of the query occurs."""
    return passages_of(Layout(markdown), query, budget)


def passages_of(layout: Layout, query: str, budget: int) -> str:
    passages = list(_split(layout, max(1, min(PASSAGE_CHARS, budget // 2))))
    scores = _scores(layout, passages, key_terms(query))
    ranked = sorted((index for index, score in enumerate(scores) if score), key=lambda index: -scores[index])
    chosen, room = [], budget - _GAP_COST
    for index in ranked:
        cost = passages[index].span.end - passages[index].span.start + _GAP_COST
        if cost <= room:
            chosen.append(index)
            room -= cost
    return f"\n\n{GAP}\n\n".join(layout.text[slice(*passages[index].span)].strip() for index in sorted(chosen))[:budget]


def _split(layout: Layout, size: int) -> Iterator[_Passage]:
    start = 0
    while start < len(layout.text):
        end = end_of_part(layout, start, size)
        yield _Passage(Span(start, end), ())
        start = end


def _scores(layout: Layout, passages: list[_Passage], wanted: list[str]) -> list[float]:
    texts = [fold(without_addresses(layout.text[slice(*passage.span)])) for passage in passages]
    counts = [Counter(t for t in map(stem, re.findall(r"\w+", text)) if t in wanted) for text in texts]
    spread = Counter(term for count in counts for term in count)
    return [
        sum(math.log(1 + len(counts) / spread[term]) * n / (n + _SATURATION) for term, n in count.items())
        for count in counts
    ]
