"""A query in the form that a service can take: as keywords, with site operators, within a length, free of commands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from ...errors import QueryRejectedError
from ...models.query import DAYS_IN_RANGE, Query
from ...text.language import stop_words
from ...text.urls import Site
from ...text.words import STOPWORDS, fold

_PHRASE_OR_WORD = re.compile(r'-?"[^"]*"|\S+')
_STRAIGHT_QUOTES = str.maketrans("“”„’", '"""\'')
# Punctuation to strip from both ends of a word. The marks of C++, C#, .NET and -excluded stay.
_PUNCTUATION = "!?¿¡,;:()[]{}<>'\"`*~\\|&=。、？！"
_CONTRACTION = re.compile(r"'(?:s|re|m|ve|d|ll)$")
_QUESTION_WORDS = ("how", "what", "what's", "when", "where", "which", "who", "why")
_FILLER_WORDS = frozenset(
    {
        "am",
        "best",
        "between",
        "explain",
        "find",
        "get",
        "learn",
        "need",
        "please",
        "tell",
        "use",
        "using",
        "want",
        "way",
    }
)
# In a query this short every word counts: `python with statement`.
_SHORT_QUERY = 3


def text_or_site(query: Query) -> str:
    """The query's text or, for a bare `site:`, the site's name."""
    return query.text or query.include_domains[0].host


def keywords(query: Query, most: int = 6) -> str:
    """At most `most` words, for a service that matches all words. Raises QueryRejectedError if there are none."""
    tokens = [token for token in map(_without_punctuation, _tokens(text_or_site(query))) if re.search(r"\w", token)]
    if not tokens:
        raise QueryRejectedError("it searches for words, and the query has only symbols")
    is_sentence = len(tokens) > _SHORT_QUERY or (tokens[0].lower() in _QUESTION_WORDS and not tokens[0].isupper())
    kept = _without_stop_words(tokens, stop_words(query.text)) if is_sentence else tokens
    if sum(len(token.split()) for token in kept) <= most:
        return " ".join(kept)
    words = list(dict.fromkeys(word for token in kept for word in token.replace('"', "").split()))
    most_specific = sorted(words, key=_specificity, reverse=True)[:most]
    return " ".join(word for word in words if word in most_specific)


def _without_stop_words(tokens: list[str], ignored: frozenset[str]) -> list[str]:
    # Capitals mark a name, as in `CAN bus` or `who is Will Smith`, unless every word has them.
    marks_names = any(token.islower() for token in tokens)

    def is_name(token: str, position: int) -> bool:
        if not marks_names or token == "I":
            return False
        # Any sentence starts with a capital, so the first word is a name only if it is an acronym.
        return token[0].isupper() if position > 0 else len(token) > 1 and token.isupper()

    kept = [
        token
        for position, token in enumerate(tokens)
        if is_name(token, position) or _CONTRACTION.sub("", fold(token)) not in ignored
    ]
    had_stop_words = len(kept) < len(tokens)
    if had_stop_words and len(kept) > 2:
        kept = [token for token in kept if token not in _FILLER_WORDS] or kept
    return kept or tokens


def _tokens(text: str) -> list[str]:
    return _PHRASE_OR_WORD.findall(text.translate(_STRAIGHT_QUOTES))


def _is_phrase(token: str) -> bool:
    return token.lstrip("-").startswith('"') and token.endswith('"') and token.count('"') == 2


def _without_punctuation(token: str) -> str:
    if _is_phrase(token):
        return re.sub(r"(?<![^\s\"])!+", "", token)
    return token.replace('"', "").lstrip(_PUNCTUATION).rstrip(_PUNCTUATION + ".")


def _specificity(word: str) -> tuple[bool, bool, int]:
    """A sort key: names and identifiers rank highest, then long words; stop words and -excluded words lowest."""
    is_search_term = word.lower() not in STOPWORDS and not word.startswith("-")
    is_name_or_identifier = not (word.isalpha() and word.islower()) and not word.isdigit()
    return is_search_term, is_name_or_identifier, len(word)


def search_terms(query: Query, most: int) -> list[str]:
    """Words, "phrases" and -exclusions without the syntax of fields, groups, wildcards and operators.

    Raises QueryRejectedError if nothing is left to search for.
    """
    plain = re.sub(r"[:()\[\]{}*?~^|!\\/<>=&]", " ", keywords(query, most))
    tokens = re.findall(r'-?"[^"]*"|[^\s"]+', plain)
    found = [token for token in tokens if re.search(r"\w", token) and token not in ("AND", "OR", "NOT", "ANDNOT")]
    if not wanted_terms(found):
        raise QueryRejectedError("it searches for words, and the query has only symbols, operators or exclusions")
    return found


def wanted_terms(terms: Sequence[str]) -> list[str]:
    return [term for term in terms if not term.startswith("-")]


def excluded_terms(terms: Sequence[str]) -> list[str]:
    return [term.lstrip("-") for term in terms if term.startswith("-")]


def boolean_query(query: Query, most: int, *, prefix: str = "", exclusion: str = "NOT") -> str:
    """Such as `a AND "b c" NOT d`, with `prefix` before each term. The user's own `OR` is kept."""
    terms = search_terms(query, most)
    alternatives = {_without_punctuation(second) for first, second in pairwise(_tokens(query.text)) if first == "OR"}
    groups: list[list[str]] = []
    for term in wanted_terms(terms):
        if groups and term in alternatives:
            groups[-1].append(prefix + term)
        else:
            groups.append([prefix + term])
    wanted = " AND ".join(group[0] if len(group) == 1 else f"({' OR '.join(group)})" for group in groups)
    return wanted + "".join(f" {exclusion} {prefix}{term}" for term in excluded_terms(terms))


def without_commands(text: str, markers: str = "!\\") -> str:
    """Quote each word that starts with one of `markers`, such as a `!bang`, so that it is searched for."""

    def as_literal(token: str) -> str:
        if _is_phrase(token):
            return re.sub(rf"(?<=\s)[{re.escape(markers)}]+|!+(?=\s)", "", token)
        # `g!` is a bang too.
        return '"' + token.replace('"', "") + '"' if token[0] in markers or token[-1] == "!" else token

    return " ".join(map(as_literal, _tokens(text)))


def truncated(text: str, characters: int, words: int | None = None) -> str:
    """Cut at a word where there is one, and leave no quote open."""
    short = " ".join(text.split()[:words])
    if len(short) > characters:
        short = short[: characters + 1].rpartition(" ")[0] or short[:characters]
    return "".join(short.rsplit('"', 1)) if short != text and short.count('"') % 2 else short


def with_sites(text: str, query: Query, characters: int = 1000, words: int = 200) -> str:
    """The text with `site:` operators, within a service's limits. The client filters by those that do not fit."""
    wanted = " OR ".join(f"site:{_operand(site)}" for site in query.include_domains)
    wanted = f"({wanted})" if len(query.include_domains) > 1 else wanted
    if len(wanted) > characters // 2 or len(wanted.split()) > words // 2:
        wanted, text = "", text or text_or_site(query)
    room = characters - len(wanted) - 1 if wanted else characters
    full = f"{truncated(text, room, words - len(wanted.split()))} {wanted}".strip()
    for site in query.exclude_domains:
        longer = f"{full} -site:{_operand(site)}"
        if len(longer) <= characters and len(longer.split()) <= words:
            full = longer
    return full


def _operand(site: Site) -> str:
    return str(site).replace(" ", "%20")


def hosts(sites: Iterable[Site]) -> list[str]:
    return list(dict.fromkeys(site.host for site in sites))


def excluded_hosts(query: Query) -> list[str]:
    """Excluding the host of a path would exclude too much, so those are left to the client."""
    return hosts(site for site in query.exclude_domains if not site.path)


def range_start(time_range: str, now: datetime) -> datetime:
    return now - timedelta(days=DAYS_IN_RANGE[time_range])
