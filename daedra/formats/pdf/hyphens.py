"""Joining lines. The document's own words tell a hyphen that broke a word from one that belongs to it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...markdown import Run
from .blocks import Lines
from .scripts import unspaced

_HYPHENS = "-\u2010"
_SOFT_HYPHEN = "\xad"
_PUNCTUATION = ".,;:!?()[]\"'“”‘’«»"
_WORD_START = re.compile(r"[\w-]{0,60}")
_URL_TO_GO_ON = re.compile(r"(?:https?:|www\.)\S*[/_=?&-]$|https?:$")
_URL_UP_TO_DOT = re.compile(r"(?:https?:|www)\S*\.$")
_REST_OF_URL = re.compile(r"[a-z0-9-]+[./]\w")
# English words that take a hyphen far more often than they begin or end a longer word.
_FIRST_PARTS = frozenset({"self", "well", "non", "half", "cross", "high", "low", "long", "third", "so", "two", "three"})
_LAST_PARTS = frozenset({"based", "specific", "related", "known", "defined", "oriented", "free", "level", "driven"})


class LineJoiner:
    def __init__(self, texts: Iterable[str]) -> None:
        words: set[str] = set()
        for text in texts:
            tokens = text.lower().split()
            # The halves of broken words are no evidence of anything.
            words.update(token for before, token in zip(["", *tokens], tokens, strict=False) if before[-1:] != "-")
        self._words = {word.strip(_PUNCTUATION) for word in words}

    def join(self, lines: Lines) -> list[Run]:
        runs: list[Run] = []
        for line in lines:
            if runs and line:
                last, first = runs[-1], line[0]
                ending, gap = self._ending(last, first)
                runs[-1] = last._replace(text=ending + gap * (last[1:] == first[1:]))
                if gap and last[1:] != first[1:]:
                    runs.append(Run(gap))
            runs += line
        return [
            run._replace(text=run.text.replace(_SOFT_HYPHEN, "")) if _SOFT_HYPHEN in run.text else run for run in runs
        ]

    def _ending(self, last: Run, first: Run) -> tuple[str, str]:
        """The end of a line as it reads once joined, and the space after it."""
        before, after = last.text, first.text
        word = before.rpartition(" ")[2][-200:]
        if before.endswith(_SOFT_HYPHEN) or unspaced(before, after) or _URL_TO_GO_ON.search(word):
            return before, ""
        if _URL_UP_TO_DOT.search(word) and _REST_OF_URL.match(after):
            return before, ""
        if last.url and last.url == first.url and word + after.partition(" ")[0] in last.url:
            return before, ""
        if len(word) < 2 or word[-1] not in _HYPHENS + "–—":
            return before, " "
        if after.partition(" ")[0] in ("and", "or", "und", "oder") and not self._knows(word[:-1], after):
            return before, " "
        breaks_word = word[-1] in _HYPHENS and word[-2].isalpha() and not last.code and self._breaks(word[:-1], after)
        return before[:-1] if breaks_word else before, ""

    def _knows(self, head: str, after: str, between: str = "") -> bool:
        return (head + between + _first_word(after)).lower().strip(_PUNCTUATION) in self._words

    def _breaks(self, head: str, after: str) -> bool:
        if self._knows(head, after):
            return True
        tail = _first_word(after)
        same_case = tail.islower() != head[-2:].isupper() and (tail.islower() or tail.isupper())
        if self._knows(head, after, "-") or not same_case or "-" in head + tail:
            return False
        head = head.lower().strip(_PUNCTUATION)
        two_words = min(len(head), len(tail)) > 3 and head in self._words and tail in self._words
        return not (two_words or len(head) < 2 or (head in _FIRST_PARTS and len(tail) > 3) or tail in _LAST_PARTS)


def _first_word(text: str) -> str:
    match = _WORD_START.match(text)
    return match[0] if match else ""
