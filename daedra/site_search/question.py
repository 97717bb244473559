"""A question to a site, taken apart into what the index is asked for and what the ranking looks for."""

from __future__ import annotations

import re
from itertools import pairwise

from ..errors import InvalidInputError
from ..excerpts.bm25 import MAX_TERMS, TermCounter
from ..models.query import MAX_QUERY_LENGTH
from ..runtime.arguments import optional_text, whole_number
from ..text.printable import printable_line
from ..text.words import fold, is_unspaced, key_terms, stem, words
from .index import names_with_signs

_MAX_ANSWER_CHARS = 1_000_000
_OPERATOR = re.compile(r"(?<![^\s`'\"])(?!--+\s)([-+*/<>=~!@#%^&|:]{2,4})(?![^\s`'\"?,.])")
# Each operator costs a pass over all passages.
_MAX_OPERATORS = 2
_ASKS_FOR_DEFINITION = re.compile(r"what(?: is| are|.s) ", re.IGNORECASE)
_MAX_DEFINED_TERMS = 3
# It finds "a mill is a ...", "mills (TM) are ..." and the abbreviation in "tide mill (TM)".
_AFTER_DEFINED_TERM = r"(?:\w*[`*)]* (?:\([^()]{1,40}\) )?(?:is an? |is the |are )|s?\))"
# Words joined by signs, or with signs before or after them: `os.path`, `max_wal_size`, `--force`, `C++`.
_IDENTIFIER = re.compile(r"(?<![\w-])--?[a-z][\w-]*|\b[a-z](?:\+\+|#)|\w+(?:(?:\.|::)\w+)+|\w*_\w+", re.ASCII)


class Question:
    """Raises InvalidInputError."""

    def __init__(self, query: str, max_length: int) -> None:
        text = printable_line(optional_text("query", query) or "")
        if not text or len(text) > MAX_QUERY_LENGTH:
            raise InvalidInputError(f"query must be a question or some words, of at most {MAX_QUERY_LENGTH} characters")
        self.text = text
        #: The most characters that the answer's passages may have in all.
        self.max_length = whole_number("max_length", max_length, 1, _MAX_ANSWER_CHARS)
        self.counter = TermCounter(text)
        terms = key_terms(text)[:MAX_TERMS]
        all_words = words(text)
        #: For each term, a word of the question that has it as its stem. The index does its own stemming.
        self.words = {stem(word): word for word in all_words if stem(word) in terms}
        identifiers = list(dict.fromkeys(_IDENTIFIER.findall(fold(text))))[:MAX_TERMS]
        #: For each identifier, the phrase that the index has for it.
        self.identifiers = {name: (names_with_signs(name) or [name])[0] for name in identifiers}
        self._identifier_patterns = {
            name: re.compile(rf"(?<![\w-]){re.escape(name)}(?![a-z_+#]|-\w)") for name in identifiers
        }
        #: Operators such as `:=`, which the index leaves out. A question without words is one as a whole.
        self.operators = _OPERATOR.findall(text)[:_MAX_OPERATORS] if self.words else [text]
        in_order = [stem(word) for word in all_words if stem(word) in terms and not is_unspaced(word)]
        # Two terms in a row are a phrase. In a text, up to two short words may stand between them.
        self._pair_patterns = {
            (first, second): re.compile(rf"{first}\w*\W+(?:\w{{1,4}}\W+){{0,2}}{second}")
            for first, second in pairwise(in_order[: 2 * MAX_TERMS])
        }
        self._definition_patterns = {}
        if _ASKS_FOR_DEFINITION.match(text) and 0 < len(self.words) <= _MAX_DEFINED_TERMS and in_order:
            last = in_order[-1]
            self._definition_patterns[last] = re.compile(last + _AFTER_DEFINED_TERM)

    @property
    def phrases(self) -> list[str]:
        return [*self.words.values(), *self.identifiers.values()]

    def identifiers_in(self, folded_text: str) -> list[str]:
        patterns = self._identifier_patterns.items()
        return [name for name, pattern in patterns if name in folded_text and pattern.search(folded_text)]

    def terms_defined_in(self, folded_text: str) -> list[str]:
        """For a question such as "What is a tide mill?", its last term if the text seems to define it."""
        return [term for term, pattern in self._definition_patterns.items() if pattern.search(folded_text)]

    def pairs_in(self, folded_text: str) -> list[tuple[str, str]]:
        """The pairs of terms that follow each other both in the question and in the text."""
        return [pair for pair, pattern in self._pair_patterns.items() if pattern.search(folded_text)]
