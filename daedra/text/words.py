"""Text as comparable words, for judging results and ranking passages."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

# Scripts written without spaces (Thai, Lao, kana, Han), and Hangul, which joins particles to the word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Python's \w leaves out the vowel signs of Indic scripts, which would cut their words apart.
_TOKEN = re.compile(f"([{_UNSPACED}]+)|((?:[^\\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
# Combining accents, and the vowel marks of Hebrew and Arabic.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
# Unicode normalisation does not reduce these to plain letters.
_STROKED_LETTERS = {"đ": "d", "ł": "l", "ø": "o", "ı": "i", "æ": "ae", "œ": "oe"}
_ENGLISH_ENDING = re.compile(r"(?<=[a-z]{3})(?:ations?|ings?|ions?|ies|ied|ers?|ed|es|ly|e|y|(?<![su])s)$")
# Exclusions and operators say nothing about what a good result contains.
_OPERATOR_OR_EXCLUSION = re.compile(
    r'(?<!\S)(?:-(?:"[^"]*"|[^\W\d]\S+)|(?:filetype|ext|lang|language|after|before):\S+|(?:OR|AND)(?!\S)|in(?:title|url):)'
)
_WORD_IN_CAPITALS = re.compile(r"\b[A-Z]{2,}\b|(?<=\w )A\b")
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")

#: What `spell_out_languages` writes for C++, C# and F#.
SPELLED_OUT_LANGUAGES = frozenset({"cpp", "csharp", "fsharp"})
STOPWORDS = frozenset(
    re.findall(
        r"\w+",
        """a about an and any are as at be been but by can could did do does for from had has have how i if in into is
        it its me my of on or our s should so some t than that the their them then there these they this to was we
        were what when where which who whom whose why will with would you your""",
    )
)


def fold(text: str) -> str:
    """Lower case without accents, so that `Hà Nội` equals `ha noi`."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    # On text beyond ASCII, this is many times faster than `str.translate`.
    for letter, plain in _STROKED_LETTERS.items():
        bare = bare.replace(letter, plain)
    return unicodedata.normalize("NFC", bare)


def words(text: str) -> list[str]:
    """The folded words of a text. Unspaced scripts give overlapping pairs of characters."""
    found: list[str] = []
    for unspaced, word in _TOKEN.findall(fold(text)):
        if word:
            found.append(word)
        else:
            found.extend(unspaced[start : start + 2] for start in range(max(1, len(unspaced) - 1)))
    return found


def is_unspaced(word: str) -> bool:
    """Whether a word that `words` returned is in a script written without spaces."""
    return bool(_UNSPACED_START.match(word))


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """A folded word without its common English ending: `cached`, `caches` and `caching` give `cach`."""
    root = _ENGLISH_ENDING.sub("", word)
    # English doubles these consonants before an ending, as in `stopped`.
    ends_in_double_consonant = len(root) > 3 and root.endswith(("bb", "gg", "mm", "nn", "pp", "tt"))
    return root[:-1] if ends_in_double_consonant else root


def terms(text: str) -> list[str]:
    """The stems of a text's words."""
    return [stem(word) for word in words(text)]


def spell_out_languages(text: str) -> str:
    """C++, C# and F# as they are written in addresses. `words` would reduce them all to one letter."""
    text = re.sub(r"(?i)(?<![a-z0-9])c(?:\+\+|plusplus)", "cpp ", text)
    return re.sub(r"(?i)(?<![a-z0-9])([cf])[#♯]", r"\1sharp ", text)


def sought_text(query: str) -> str:
    """A query without its operators and excluded words."""
    return _OPERATOR_OR_EXCLUSION.sub(" ", query)


def key_terms(query: str) -> list[str]:
    """The distinct stems that carry a query's meaning; all of them if it has only stop words."""
    all_words = words(query)
    stop_words = STOPWORDS
    if not query.isupper():
        # In capitals a stop word is a name, as in `CAN bus` or `vitamin A`.
        stop_words = STOPWORDS - {word.lower() for word in _WORD_IN_CAPITALS.findall(query)}
    meaningful = [word for word in all_words if word not in stop_words]
    return list(dict.fromkeys(stem(word) for word in meaningful or all_words))
