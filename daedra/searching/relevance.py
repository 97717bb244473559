"""How well a result matches the words of a query."""

from __future__ import annotations

import math
from typing import NamedTuple
from urllib.parse import unquote

from ..backends.base import Hit
from ..text.words import is_unspaced, key_terms, sought_text, spell_out_languages, terms

_MOST_TERMS_NEEDED = 5
_SHORTEST_PREFIX = 5


class JudgedHit(NamedTuple):
    hit: Hit
    #: The share of the query's words that it has.
    coverage: float
    on_topic: bool


class Judge:
    def __init__(self, query_text: str) -> None:
        self._terms = key_terms(spell_out_languages(sought_text(query_text)))
        # Both words of a short query, but only a part of a long one: a snippet has no room for more.
        self._needed = min(len(self._terms), 1 + math.ceil(len(self._terms) / 3), _MOST_TERMS_NEEDED)

    def __call__(self, hit: Hit) -> JudgedHit:
        if not self._terms:
            return JudgedHit(hit, 1.0, True)
        address = unquote(hit.url[:200].partition("//")[2])
        # People search for a paper by its author, and a picture's words may all be in its tags.
        names = " ".join((*hit.details.get("authors", ()), *hit.details.get("tags", ())))
        present = set(terms(spell_out_languages(f"{hit.title} {hit.description} {address} {names}")))
        joined = " ".join(present)
        found = sum(term in present or _occurs_within(term, joined) for term in self._terms)
        return JudgedHit(hit, found / len(self._terms), found >= self._needed)


def _occurs_within(term: str, text: str) -> bool:
    """Compounds and inflections that the English stemmer misses, and a lone CJK character inside a pair."""
    if len(term) >= _SHORTEST_PREFIX:
        return term[: max(_SHORTEST_PREFIX, len(term) - 2)] in text
    return is_unspaced(term) and term in text
