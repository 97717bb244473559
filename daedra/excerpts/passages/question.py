"""A question, taken apart into what is looked for in a passage."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from ...text.words import fold, is_unspaced, key_terms, stem, words

#: Each phrasing costs as much time as the question.
MAX_PHRASINGS = 8
_MAX_TERMS = 32
# Russian and Greek words have many endings. Their first letters serve as a stem, and need no rules for each language.
_CYRILLIC_OR_GREEK = re.compile("[\u0370-\u03ff\u0400-\u052f]{5}")
# The weight of a word that only starts with a term, such as `abbreviation` for the term `abbrev`.
_PREFIX_WEIGHT = 0.5
_MIN_PREFIX_CHARS = 4
_OPERATOR = re.compile(r"(?<![^\s`'\"])(?!--+\s)([-+*/<>=~!@#%^&|:]{2,4})(?![^\s`'\"?,.])")
# Each operator costs a pass over all passages of a site.
_MAX_OPERATORS = 2
_ASKS_FOR_DEFINITION = re.compile(r"what(?: is| are|.s) ", re.IGNORECASE)
_MAX_DEFINED_TERMS = 3
# It finds "a mill is a ...", "mills (TM) are ..." and the abbreviation in "tide mill (TM)".
_AFTER_DEFINED_TERM = r"(?:\w*[`*)]* (?:\([^()]{1,40}\) )?(?:is an? |is the |are )|s?\))"
# Words joined by signs, or with signs before or after them: `os.path`, `max_wal_size`, `--force`, `C++`.
_IDENTIFIER = re.compile(r"(?<![\w-])--?[a-z][\w-]*|\b[a-z](?:\+\+|#)|\w+(?:(?:\.|::)\w+)+|\w*_\w+", re.ASCII)


def leading_letters(word: str) -> str | None:
    """The first five letters of a folded Cyrillic or Greek word, by which it is matched. None for other words."""
    letters = _CYRILLIC_OR_GREEK.match(word)
    return letters[0] if letters and word.isalpha() else None


def _term_of(word: str) -> str:
    return leading_letters(word) or stem(word)


class Question:
    """Its terms are the stems of its key words. They are counted in a text without splitting that into words."""

    def __init__(self, text: str, phrasings: Sequence[str] = ()) -> None:
        self.text = text = text.strip()
        #: The same question in other words.
        self.phrasings = [Question(phrasing) for phrasing in phrasings if phrasing != text]
        stems = key_terms(text)[:_MAX_TERMS]
        key_words = [word for word in words(text) if stem(word) in stems]
        #: For each term, a word of the question that has it as its stem.
        self.words = {_term_of(word): word for word in key_words}
        terms = list(self.words)
        #: Such as `:=`, which are counted like terms. A question without words is one as a whole.
        self.operators: list[str] = _OPERATOR.findall(text)[:_MAX_OPERATORS] if terms or not text else [text]
        self.identifiers: list[str] = list(dict.fromkeys(_IDENTIFIER.findall(fold(text))))[:_MAX_TERMS]
        #: As `count`. Many passages share their headings.
        self.count_in_heading = cache(self.count)

        # A stem is the start of its word, so only the words that start with it need to be stemmed.
        self._ascii_terms = {
            term: re.compile(rf"{term}(?<![a-z0-9]{term})[a-z0-9]*") for term in terms if term.isascii()
        }
        # Other terms match as substrings, which suits both inflected languages and those written without spaces.
        self._other_terms = [term for term in terms if not term.isascii() and not leading_letters(term)]
        self._word_starts = {term: re.compile(rf"{term}(?<!\w{term})") for term in terms if leading_letters(term)}
        self._identifier_patterns = {
            name: re.compile(rf"(?<![\w-]){re.escape(name)}(?![a-z_+#]|-\w)") for name in self.identifiers
        }
        in_order = [_term_of(word) for word in key_words if not is_unspaced(word)]
        # Two terms in a row are a phrase. In a text, up to two short words may stand between them.
        self._pair_patterns = {
            (first, second): re.compile(rf"{first}\w*\W+(?:\w{{1,4}}\W+){{0,2}}{second}")
            for first, second in pairwise(in_order[: 2 * _MAX_TERMS])
        }
        asks_for_definition = _ASKS_FOR_DEFINITION.match(text) and len(self.words) <= _MAX_DEFINED_TERMS
        defined = in_order[-1:] if asks_for_definition else []
        self._definition_patterns = {term: re.compile(term + _AFTER_DEFINED_TERM) for term in defined}
        #: Whether a passage can score for more than its terms and their pairs.
        self.has_bonuses = bool(defined or self.identifiers or self.operators)

    def count(self, markdown: str, folded: str = "") -> dict[str, float]:
        """How often each term and operator occurs, for those that do. `folded` is `fold(markdown)`, if known."""
        text = folded or fold(markdown)
        counts: dict[str, float] = {}
        for term in self._other_terms:
            if term in text:
                counts[term] = text.count(term)
        for term, pattern in self._word_starts.items():
            if term in text:
                counts[term] = len(pattern.findall(text))
        for term, pattern in self._ascii_terms.items():
            if term in text:
                prefix_weight = _PREFIX_WEIGHT if len(term) >= _MIN_PREFIX_CHARS else 0
                counts[term] = sum(1 if stem(word) == term else prefix_weight for word in pattern.findall(text))
        for operator in self.operators:
            counts[operator] = markdown.count(operator)
        return {term: count for term, count in counts.items() if count} if counts else counts

    def identifiers_in(self, folded_text: str) -> list[str]:
        patterns = self._identifier_patterns.items()
        return [name for name, pattern in patterns if name in folded_text and pattern.search(folded_text)]

    def terms_defined_in(self, folded_text: str) -> list[str]:
        """For a question such as "What is a tide mill?", its last term if the text seems to define it."""
        return [term for term, pattern in self._definition_patterns.items() if pattern.search(folded_text)]

    def pairs_in(self, folded_text: str) -> list[tuple[str, str]]:
        """The pairs of terms that follow each other both in the question and in the text."""
        patterns = self._pair_patterns.items()
        return [pair for pair, pattern in patterns if pair[1] in folded_text and pattern.search(folded_text)]
