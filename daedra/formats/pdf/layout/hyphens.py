"""Joining lines. The document's own words show whether a hyphen at the end of a line belongs to its word."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ....markdown import Run
from ..blocks import PdfBlock, PdfParagraph, PdfTable, RunLines, cell_text
from ..text.characters import HANGUL, SOFT_HYPHEN, UNSPACED_SCRIPT, joins_without_space
from .korean import KoreanSpacing

_HYPHENS = "-\N{HYPHEN}"
_DASHES = "–—"
_PUNCTUATION = ".,;:!?()[]\"'“”‘’«»"
_FIRST_WORD = re.compile(r"[\w-]{0,60}")
_UNFINISHED_URL = re.compile(r"(?:https?:|www\.)\S*[/_=?&-]$|https?:$")
_URL_UP_TO_DOT = re.compile(r"(?:https?:|www)\S*\.$")
_REST_OF_URL = re.compile(r"[a-z0-9-]+[./]\w")
_MAX_WORD_CHARS = 200
# A shorter part may be a syllable that only happens to be a word too.
_MIN_WORD_CHARS = 4
# These follow a suspended hyphen, as in "pre- and post-war".
_CONJUNCTIONS = ("and", "or", "und", "oder")
# English words that take a hyphen far more often than they begin or end a longer word.
_FIRST_PARTS = frozenset({"self", "well", "non", "half", "cross", "high", "low", "long", "third", "so", "two", "three"})
_LAST_PARTS = frozenset({"based", "specific", "related", "known", "defined", "oriented", "free", "level", "driven"})

_UNSPACED_NEIGHBOUR = re.compile(r"[\d%“”‘’…—，。、；：！？（）「」《》]")


class LineJoiner:
    def __init__(self, blocks: Sequence[PdfBlock]) -> None:
        self._blocks = blocks
        words: set[str] = set()
        for text in (block.text for block in blocks if not isinstance(block, PdfTable)):
            # The second half of a broken word must not count as a word.
            pairs = pairwise(["", *text.lower().split()])
            words.update(word for before, word in pairs if not before.endswith("-"))
        self._words = {word.strip(_PUNCTUATION) for word in words}

    def join(self, lines: RunLines) -> list[Run]:
        runs: list[Run] = []
        for line in lines:
            if runs and line:
                last = runs.pop()
                runs += self._line_end(last, line[0])
            runs += line
        return [
            run._replace(text=run.text.replace(SOFT_HYPHEN, "")) if SOFT_HYPHEN in run.text else run for run in runs
        ]

    def _line_end(self, last: Run, following: Run) -> list[Run]:
        """The last run of a line as it reads once joined: with a space added, a hyphen removed, or unchanged."""
        before, after = last.text, following.text
        word = before.rpartition(" ")[2][-_MAX_WORD_CHARS:]
        if before.endswith((" ", SOFT_HYPHEN)) or joins_without_space(before, after):
            return [last]
        if _splits_url(word, last, following):
            return [last]
        if not (word.isascii() and after[:1].isascii()) and self._splits_east_asian_text(word, after):
            return [last]
        if len(word) < 2 or word[-1] not in _HYPHENS + _DASHES:
            return _with_space(last, following)
        head, tail = word[:-1], _first_word(after)
        if after.partition(" ")[0] in _CONJUNCTIONS and not self._is_known(head + tail):
            return _with_space(last, following)
        if word[-1] in _HYPHENS and head[-1].isalpha() and not last.code and self._is_one_word(head, tail):
            return [last._replace(text=before[:-1])]
        return [last]

    def _splits_east_asian_text(self, word: str, after: str) -> bool:
        """Korean has spaces between words, but a line may end within one. Chinese has none around numbers either."""
        if HANGUL.match(after) and word[-1:].isalnum():
            return self._korean.is_within_word(word, after)
        ends = word[-1:] + after[:1]
        return bool(UNSPACED_SCRIPT.search(ends) and _UNSPACED_NEIGHBOUR.search(ends))

    @cached_property
    def _korean(self) -> KoreanSpacing:
        paragraphs = (block for block in self._blocks if isinstance(block, PdfParagraph))
        return KoreanSpacing([[cell_text([line]) for line in paragraph.lines] for paragraph in paragraphs])

    def _is_known(self, word: str) -> bool:
        return word.lower().strip(_PUNCTUATION) in self._words

    def _is_one_word(self, head: str, tail: str) -> bool:
        """Whether the hyphen between `head` and `tail` is only there because the line ended."""
        if self._is_known(head + tail):
            return True
        same_case = tail.isupper() if head[-2:].isupper() else tail.islower()
        if self._is_known(f"{head}-{tail}") or not same_case or "-" in head + tail:
            return False
        head = head.lower().strip(_PUNCTUATION)
        if len(head) < 2 or tail in _LAST_PARTS:
            return False
        if len(tail) < _MIN_WORD_CHARS:
            return True
        both_are_words = len(head) >= _MIN_WORD_CHARS and head in self._words and tail in self._words
        return not both_are_words and head not in _FIRST_PARTS


def _splits_url(last_word: str, last: Run, following: Run) -> bool:
    if _UNFINISHED_URL.search(last_word):
        return True
    if _URL_UP_TO_DOT.search(last_word) and _REST_OF_URL.match(following.text):
        return True
    if not last.url or last.url != following.url:
        return False
    next_word, _, _ = following.text.partition(" ")
    return last_word + next_word in last.url


def _with_space(last: Run, following: Run) -> list[Run]:
    """The space is within the run if its style goes on, so that a link or a code span stays whole."""
    if last._replace(text=following.text) == following:
        return [last._replace(text=last.text + " ")]
    return [last, Run(" ")]


def _first_word(text: str) -> str:
    match = _FIRST_WORD.match(text)
    return match[0] if match else ""
