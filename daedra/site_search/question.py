"""A caller's question to a site."""

from __future__ import annotations

from ..errors import InvalidInputError
from ..excerpts.passages.question import Question
from ..models.query import MAX_QUERY_LENGTH
from ..runtime.arguments import optional_text, whole_number
from ..text.printable import printable_line

_MAX_ANSWER_CHARS = 1_000_000


class SiteQuestion(Question):
    """Raises InvalidInputError."""

    def __init__(self, query: str, max_length: int) -> None:
        text = printable_line(optional_text("query", query) or "")
        if not text or len(text) > MAX_QUERY_LENGTH:
            raise InvalidInputError(f"query must be a question or some words, of at most {MAX_QUERY_LENGTH} characters")
        super().__init__(text)
        #: The most characters that the answer's passages may have in all.
        self.max_length = whole_number("max_length", max_length, 1, _MAX_ANSWER_CHARS)
