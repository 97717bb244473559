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
from ...text.words import is_unspaced, sought_text, stem, words
from ..base import Hit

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
    sought = _significant_words(query.text)
    if not hits or not sought:
        return
    present = set(words(" ".join(f"{hit.title} {hit.description} {unquote(hit.url[:200])}"[:1000] for hit in hits)))
    text = " ".join(present)
    found = sum(_occurs(pieces, present, text) for pieces in sought)
    if found < _needed(len(sought), query.text, len(hits)):
        raise BlockedError(f"decoy results: they mention only {found} of the query's {len(sought)} words")


def _significant_words(text: str) -> list[tuple[str, ...]]:
    """Each word alone, and each run of an unspaced script as its pairs of characters."""
    runs = [tuple(filter(is_unspaced, words(chunk))) for chunk in sought_text(text).split()]
    ignored = stop_words(text) | _GENERIC_WORDS
    plain = [word for word in words(sought_text(text)) if not is_unspaced(word) and word not in ignored]
    found = [*filter(None, runs), *((word,) for word in plain if len(word) > 1 and not word.isdigit())]
    # Numbers and single letters count only where there is nothing else, as in `1984` or `C# vs F#`.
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


def _occurs(pieces: tuple[str, ...], present: set[str], text: str) -> bool:
    word = pieces[0]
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
