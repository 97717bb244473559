"""What Bing's page and feed have in common: their filters, and decoy results.

To a client that it distrusts, Bing sends well-formed results for the first word of the query, or for something else
altogether. Nothing in the markup gives them away; only the words do.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import unquote

from ...errors import BlockedError
from ...models.query import DAYS_IN_RANGE, Query
from ...text.language import stop_words
from ...text.urls import Site
from ...text.words import SPELLED_OUT_LANGUAGES, is_unspaced, sought_text, spell_out_languages, stem, words
from ..base import Hit

#: One word alone, or a run of an unspaced script as its pairs of characters.
Word = tuple[str, ...]

_RECENT = {"d": "ez1", "w": "ez2", "m": "ez3"}
# Common query words that real results often do not contain.
_GENERIC_WORDS = frozenset(
    {"best", "top", "good", "cheap", "new", "latest", "recent", "current", "today", "now", "near", "vs", "versus"}
    | {"example", "examples", "meaning", "define", "explain", "explained", "official", "website", "docs", "not"}
    | {"please", "way", "get", "use", "using", "make", "find", "need", "want", "pdf", "free", "online"}
)
_SHORT_QUERY = 3
_MAX_WORDS_NEEDED = 6
_FEW_RESULTS = 5
# Words are compared by this many first letters, so that their inflections match.
_ROOT_LENGTH = 5


def filter_parameters(query: Query, now: datetime) -> dict[str, str]:
    parameters = {"adlt": query.safe_search}
    if query.time_range:
        today = int(now.timestamp() // 86_400)
        span = _RECENT.get(query.time_range) or f"ez5_{today - DAYS_IN_RANGE['y']}_{today}"
        parameters["filters"] = f'ex1:"{span}"'
    return parameters


def check_for_decoys(hits: Sequence[Hit], query: Query) -> None:
    """Raises BlockedError if too many of the query's words occur in no result at all."""
    if not hits:
        return
    sought = _significant_words(spell_out_languages(query.text))
    if not sought:
        # A bare `site:` query has no words to compare, but its results must be on that site.
        if query.include_domains and not any(
            Site(site.host).contains(hit.url) for site in query.include_domains for hit in hits
        ):
            raise BlockedError("decoy results: none is on the site that was asked for")
        return
    found = _words_found(sought, hits)
    if len(found) < _needed(len(sought), query.text, len(hits)) and not _has_one_synonym(sought, found, hits, query):
        raise BlockedError(f"decoy results: they mention only {len(found)} of the query's {len(sought)} words")


def _words_found(sought: Sequence[Word], hits: Sequence[Hit]) -> list[Word]:
    shown = " ".join(f"{hit.title} {hit.description} {unquote(hit.url[:200])}"[:1000] for hit in hits)
    present = set(words(spell_out_languages(shown)))
    text = " ".join(present)
    return [word for word in sought if _occurs(word, present, text)]


def _has_one_synonym(sought: Sequence[Word], found: Sequence[Word], hits: Sequence[Hit], query: Query) -> bool:
    """Whether the results of a three-word query seem to have another word for one of them, as `repair` for `fix`.

    Most results then have both of the other words, while a decoy has the second only here and there.
    """
    missing = [word[0] for word in sought if word not in found]
    if len(sought) != _SHORT_QUERY or len(missing) != 1:
        return False
    # A name has no synonym. Capitals mark one, except at the start, or where every word has them.
    typed = query.text.split()
    if any(token.islower() for token in typed):
        names = words(" ".join(token for token in typed[1:] if token[0].isupper()))
        if missing[0] in names:
            return False
    with_both = [hit for hit in hits if len(_words_found(found, [hit])) == len(found)]
    return missing[0] not in SPELLED_OUT_LANGUAGES and 2 * len(with_both) >= len(hits)


def _significant_words(text: str) -> list[Word]:
    runs = [tuple(filter(is_unspaced, words(chunk))) for chunk in sought_text(text).split()]
    ignored = stop_words(text) | _GENERIC_WORDS
    plain = [word for word in words(sought_text(text)) if not is_unspaced(word) and word not in ignored]
    found = [*filter(None, runs), *((word,) for word in plain if len(word) > 1 and not word.isdigit())]
    # Numbers and single letters count only where there is nothing else, as in `1984` or `R vs C`.
    return list(dict.fromkeys(found or [(word,) for word in plain]))


def _needed(count: int, text: str, results: int) -> int:
    """How many of the query's `count` significant words must occur somewhere in the results."""
    if " OR " in text:
        return 1
    has_few_results = results < _FEW_RESULTS
    if count <= _SHORT_QUERY:
        # Other languages have stop words and inflections that are not known here.
        one_may_be_missing = count == _SHORT_QUERY and (not text.isascii() or has_few_results)
        return count - 1 if one_may_be_missing else count
    at_least = 2 if has_few_results else 3
    return min(max(at_least, math.ceil(count / 2)), _MAX_WORDS_NEEDED)


def _occurs(pieces: Word, present: set[str], text: str) -> bool:
    word = pieces[0]
    if word in SPELLED_OUT_LANGUAGES:
        return word in present
    if is_unspaced(word):
        # About half of the pairs span two words and may occur on no page, so a third of them is enough.
        return 3 * sum(pair in text for pair in pieces) >= len(pieces)
    # A root of three letters occurs inside many words, so it must be a whole stem. A longer one may be in a compound.
    root = stem(word)[:_ROOT_LENGTH]
    if (
        word in present
        or (len(root) > 3 and root in text)
        or (len(root) == 3 and any(stem(w) == root for w in present))
    ):
        return True
    from difflib import get_close_matches

    # Bing corrects spelling.
    return len(word) >= _ROOT_LENGTH and bool(get_close_matches(word, present, 1, 0.8))
