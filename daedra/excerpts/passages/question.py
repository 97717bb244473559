"""A question, taken apart into what is looked for in a passage."""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise

from ...text.words import fold, is_unspaced, key_terms, stem, words

_MAX_TERMS = 32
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


class Question:
    """Its terms are the stems of its key words. They are counted in a text without splitting that into words."""

    def __init__(self, text: str) -> None:
        self.text = text = text.strip()
        terms = key_terms(text)[:_MAX_TERMS]
        key_words = [word for word in words(text) if stem(word) in terms]
        #: For each term, a word of the question that has it as its stem.
        self.words = {stem(word): word for word in key_words}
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
        self._other_terms = [term for term in terms if not term.isascii()]
        self._identifier_patterns = {
            name: re.compile(rf"(?<![\w-]){re.escape(name)}(?![a-z_+#]|-\w)") for name in self.identifiers
        }
        in_order = [stem(word) for word in key_words if not is_unspaced(word)]
        # Two terms in a row are a phrase. In a text, up to two short words may stand between them.
        self._pair_patterns = {
            (first, second): re.compile(rf"{first}\w*\W+(?:\w{{1,4}}\W+){{0,2}}{second}")
            for first, second in pairwise(in_order[: 2 * _MAX_TERMS])
        }
        asks_for_definition = _ASKS_FOR_DEFINITION.match(text) and len(self.words) <= _MAX_DEFINED_TERMS
        defined = in_order[-1:] if asks_for_definition else []
        self._definition_patterns = {term: re.compile(term + _AFTER_DEFINED_TERM) for term in defined}

    def count(self, markdown: str, folded: str = "") -> dict[str, float]:
        """How often each term and operator occurs, for those that do. `folded` is `fold(markdown)`, if known."""
        text = folded or fold(markdown)
        counts = {term: float(text.count(term)) for term in self._other_terms}
        for term, pattern in self._ascii_terms.items():
            if term in text:
                prefix_weight = _PREFIX_WEIGHT if len(term) >= _MIN_PREFIX_CHARS else 0
                counts[term] = sum(1 if stem(word) == term else prefix_weight for word in pattern.findall(text))
        for operator in self.operators:
            counts[operator] = markdown.count(operator)
        return {term: count for term, count in counts.items() if count}

    def identifiers_in(self, folded_text: str) -> list[str]:
        patterns = self._identifier_patterns.items()
        return [name for name, pattern in patterns if name in folded_text and pattern.search(folded_text)]

    def terms_defined_in(self, folded_text: str) -> list[str]:
        """For a question such as "What is a tide mill?", its last term if the text seems to define it."""
        return [term for term, pattern in self._definition_patterns.items() if pattern.search(folded_text)]

    def pairs_in(self, folded_text: str) -> list[tuple[str, str]]:
        """The pairs of terms that follow each other both in the question and in the text."""
        return [pair for pair, pattern in self._pair_patterns.items() if pattern.search(folded_text)]
