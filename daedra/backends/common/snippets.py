"""The part of a long excerpt that matches the query. Excerpts often start with a page's menus."""

from __future__ import annotations

import re
from collections import Counter

from ...text.words import key_terms, sought_text, spell_out_languages, terms

SNIPPET_LENGTH = 400
_MAX_EXCERPT_LENGTH = 12_000
_MAX_PIECES = 1000
_MIN_SENTENCE_TERMS = 6


def best_snippet(excerpt: str, query_text: str) -> str:
    """The excerpt from the sentence or line where the best match starts. The client cuts it to length."""
    if len(excerpt) <= SNIPPET_LENGTH:
        return excerpt
    pieces = _pieces(excerpt[:_MAX_EXCERPT_LENGTH])
    wanted = set(key_terms(spell_out_languages(sought_text(query_text))))
    piece_terms = [terms(spell_out_languages(piece)) for piece in pieces]
    matches = [wanted.intersection(found) for found in piece_terms]

    visible_matches = _visible_matches(pieces, matches)

    def score(start: int) -> tuple[int, bool, bool, bool]:
        """Most of the query's words in view; then a sentence, not a menu entry; then the opening; then a match."""
        is_sentence = len(piece_terms[start]) >= _MIN_SENTENCE_TERMS
        return visible_matches[start], is_sentence, start == 0, bool(matches[start])

    best = max(range(len(pieces)), key=score, default=0)
    return ("… " if best > 0 else "") + " ".join(pieces[best:])


def _visible_matches(pieces: list[str], matches: list[set[str]]) -> list[int]:
    """For each piece, how many different words of the query a snippet that starts there would show."""
    counts = []
    in_view: Counter[str] = Counter()
    end = length = 0
    for start, piece in enumerate(pieces):
        while end < len(pieces) and length + len(pieces[end]) <= SNIPPET_LENGTH:
            in_view.update(matches[end])
            length += len(pieces[end]) + 1
            end += 1
        counts.append(sum(1 for count in in_view.values() if count > 0))
        in_view.subtract(matches[start])
        length -= len(piece) + 1
    return counts


def _pieces(text: str) -> list[str]:
    """Lines and sentences. A long one is split further, so that a match at its end can come into view."""
    sentences = re.split(r"\n|(?<=[.!?])\s|(?<=[。！？।])", text)
    parts = (part for sentence in sentences for part in re.findall(r".{1,300}(?:\s|$)|.{1,300}", sentence))
    return [part.strip() for part in parts if part.strip()][:_MAX_PIECES]


def without_markdown(markdown: str) -> str:
    """Removes images, links' addresses, rules and the marks of headings, lists, bold text and code."""
    text = re.sub(r"!\[[^\[\]]*\]\([^()\s]*\)", "", markdown[:_MAX_EXCERPT_LENGTH])
    text = re.sub(r"\[([^\[\]]*)\]\((?:https?:|[/#])[^()\s]*\)", r"\1", text)
    text = re.sub(r"(?m)^[ \t]*(?:#{1,6} |[*-] |```\w*$|-{3,}$)", "", text)
    return re.sub(r"(?<!\w)\*\*(\S[^*\n]*)\*\*", r"\1", text).replace("`", "")
