"""The differences between two Markdown texts that a reader would notice, as a unified diff."""

from __future__ import annotations

import re
import textwrap
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

from ..text.urls import without_tracking
from .inline_reader import rewrite_addresses
from .outline import changed_outside_code

_CONTEXT_LINES = 2
# A longer line is split into sentences, and a longer sentence into clauses.
_LONG_LINE = 160
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.!?।؟]) |(?<=\w\d[.!?]) (?=[^\Wa-z])|(?<=[。！？])")
_CLAUSE_END = re.compile(r"(?<=[,;:،]) |(?<=[，；、])")
_SPACES_WITHIN_LINE = re.compile(r"(?<=\S)[^\S\n]+")
# difflib's time grows with the square of the lines or worse, so it is given no more pairs of lines than this.
_MAX_LINE_PAIRS = 250_000


def reads_the_same(old: str, new: str) -> bool:
    """Whether `readable_diff` would be empty."""
    return old == new or _lines(old) == _lines(new)


def readable_diff(old: str, new: str, name: str) -> str:
    """Empty lines, runs of spaces and tracking parameters in links do not count.

    A long paragraph is shown as a line for each sentence, so the diff is for reading and not for `patch`.
    """
    old_lines, new_lines = _lines(old), _lines(new)
    if old_lines == new_lines:
        return ""
    diff = [f"--- {name}", f"+++ {name}"]
    for hunk in _LineMatcher(old_lines, new_lines).get_grouped_opcodes(_CONTEXT_LINES):
        diff.append(f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@")
        for action, old_start, old_end, new_start, new_end in hunk:
            diff += [(" " if action == "equal" else "-") + line for line in old_lines[old_start:old_end]]
            if action != "equal":
                diff += [f"+{line}" for line in new_lines[new_start:new_end]]
    return "\n".join(diff) + "\n"


def page_diff(url: str, old: tuple[str, str], new: tuple[str, str]) -> str:
    """Each page is given as its title and its Markdown. A new title is shown as a first line."""
    if old[0] == new[0]:
        return readable_diff(old[1], new[1], url)
    return readable_diff(f"Title: {old[0]}\n{old[1]}", f"Title: {new[0]}\n{new[1]}", url)


def _lines(markdown: str) -> list[str]:
    text = changed_outside_code(markdown, _as_noticed)
    return [piece for line in text.split("\n") for piece in _pieces(line.rstrip()) if piece]


def _as_noticed(prose: str) -> str:
    return _SPACES_WITHIN_LINE.sub(" ", rewrite_addresses(prose, lambda address, is_image: without_tracking(address)))


def _pieces(line: str) -> Iterator[str]:
    """Cutting at punctuation keeps an edit from moving the cuts in the rest of the paragraph."""
    if len(line) <= _LONG_LINE or line.startswith("|"):
        yield line
        return
    for sentence in _SENTENCE_END.split(line):
        for clause in _CLAUSE_END.split(sentence) if len(sentence) > 2 * _LONG_LINE else [sentence]:
            if len(clause) > 2 * _LONG_LINE:
                yield from textwrap.wrap(clause, _LONG_LINE, break_long_words=False, break_on_hyphens=False)
            else:
                yield clause


def _range(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


class _LineMatcher(SequenceMatcher[str]):
    """A patience diff: lines that each text has once are matched first, and difflib matches those between them."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for match in self._matches():
            last = blocks[-1] if blocks else None
            if last and (last.a + last.size, last.b + last.size) == (match.a, match.b):
                blocks[-1] = last._replace(size=last.size + match.size)
            elif match.size:
                blocks.append(match)
        return [*blocks, Match(len(self._old), len(self._new), 0)]

    def _matches(self) -> Iterator[Match]:
        old_start = new_start = 0
        for old_end, new_end in [*_unique_pairs(self._old, self._new), (len(self._old), len(self._new))]:
            for match in _matches_between(self._old[old_start:old_end], self._new[new_start:new_end]):
                yield Match(old_start + match.a, new_start + match.b, match.size)
            if old_end < len(self._old):
                yield Match(old_end, new_end, 1)
            old_start, new_start = old_end + 1, new_end + 1


def _matches_between(old: list[str], new: list[str]) -> list[Match]:
    if not (old and new):
        return []
    if len(old) * len(new) <= _MAX_LINE_PAIRS:
        return SequenceMatcher(None, old, new).get_matching_blocks()
    head = _equal_at_start(old, new)
    tail = _equal_at_start(old[head:][::-1], new[head:][::-1])
    return [Match(0, 0, head), Match(len(old) - tail, len(new) - tail, tail)]


def _equal_at_start(old: list[str], new: list[str]) -> int:
    count = min(len(old), len(new))
    return next((index for index in range(count) if old[index] != new[index]), count)


def _unique_pairs(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The indexes of the most lines that each text has once, and that come in the same order in both."""
    old_counts, new_counts = Counter(old), Counter(new)
    new_indexes = {line: index for index, line in enumerate(new) if new_counts[line] == old_counts[line] == 1}
    # For each length, the last pair of the best series of that length; and for each pair, the one before it.
    ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for old_index, line in enumerate(old):
        if line in new_indexes:
            pair = (old_index, new_indexes[line])
            length = bisect_left(ends, pair[1], key=lambda end: end[1])
            before[pair] = ends[length - 1] if length else None
            ends[length : length + 1] = [pair]
    series = ends[-1:]
    while series and (earlier := before[series[-1]]):
        series.append(earlier)
    return series[::-1]
