"""Joining chosen pieces of one text, in its order and with a mark at each gap."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping
from itertools import pairwise

from ...models.positions import Span
from ..lead_ins import lead_in_before
from .question import Question
from .split import Passage, Piece

GAP = "[…]"
#: With less room left than this, an answer is full.
MIN_PIECE_CHARS = 60
_BLOCK_GAP = f"\n\n{GAP}\n\n"
_MIN_SENTENCE_CHARS = 120
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.\.)(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z`(\[])|\n\n|[。！？]")
_NOT_PROSE = re.compile(r"```|~~~|^(?:[ |>]|[-*+] |\d+\. )", re.MULTILINE)


class Quotation:
    def __init__(self) -> None:
        #: The written text is no longer than this.
        self.length = 0
        self._pieces: set[Piece] = set()
        self._starts: set[int] = set()
        self._ends: set[int] = set()

    @classmethod
    def with_gaps_at_ends(cls, text: str) -> Quotation:
        """One that also marks what it leaves out before its first piece and after its last."""
        quotation = cls()
        first, last = len(text) - len(text.lstrip()), len(text.rstrip())
        quotation.add([Piece(-1, text.rfind("\n", 0, first) + 1, ""), Piece(last, last + 1, "")], len(_BLOCK_GAP))
        return quotation

    def add(self, pieces: Iterable[Piece], max_length: int) -> bool:
        """Add all the pieces if the quotation then still fits, and return whether it does."""
        new = set(pieces) - self._pieces
        starts = {piece.start for piece in new} - self._starts
        ends = {piece.end for piece in new} - self._ends
        # Each piece but the first has a gap before it, unless another ends where it starts.
        gaps = len(starts - ends - self._ends) - len(ends & self._starts) - (0 if self._pieces else 1)
        length = self.length + sum(len(piece.text) for piece in new) + gaps * len(_BLOCK_GAP)
        if length > max_length:
            return False
        self.length = length
        self._pieces |= new
        self._starts |= starts
        self._ends |= ends
        return True

    def write(self, row_starts: Container[int] = ()) -> tuple[str, list[tuple[Span, int]]]:
        """The text, and for each stretch of it the span that it came from and where it starts now.

        No gap is marked before a piece that starts at one of `row_starts`, so that chosen rows make one table.
        """
        written: list[str] = []
        sources = []
        length = 0
        pieces = sorted(self._pieces, key=lambda piece: (piece.start, -piece.end))
        position = pieces[0].start
        for start, end, text, is_inside_block in pieces:
            if start > position:
                # A blank line would end a table.
                gap = f"\n{GAP}\n" if is_inside_block else _BLOCK_GAP
                before = written.pop() if written else ""
                if start in row_starts:
                    written.append(before.rstrip("\r\n") + "\n")
                else:
                    written.append(before.rstrip() + gap if before else gap.lstrip())
                length += len(written[-1]) - len(before)
            # Pieces can overlap, as the head of a table does with its first passage.
            overlap = max(position - start, 0)
            if text[overlap:]:
                written.append(text[overlap:])
                sources.append((Span(start + overlap, start + max(overlap, len(text.rstrip()))), length))
                length += len(written[-1])
            position = max(position, end)
        return "".join(written).rstrip(), sources


def best_sentences(passage: Passage, question: Question, weights: Mapping[str, float]) -> Passage:
    """Cut down to the sentence that matches best, and more after it if that is short. Only plain prose is cut."""
    body, text = passage.body, passage.body.text
    if body.is_inside_block or _NOT_PROSE.search(text):
        return passage
    bounds = [0, *(match.end() for match in _SENTENCE_END.finditer(text.rstrip())), len(text)]

    def weight(sentence: tuple[int, int]) -> float:
        start, end = sentence
        return sum(weights[term] * min(times, 1) for term, times in question.count(text[start:end]).items())

    start, end = max(pairwise(bounds), key=weight)
    later = (bound for bound in bounds if bound >= max(end, start + _MIN_SENTENCE_CHARS))
    end = next((bound for bound in later if not lead_in_before(text, bound)), len(text))
    piece = Piece(body.start + start, body.start + end if end < len(text) else body.end, text[start:end])
    paragraph_start = text.rfind("\n\n", 0, start) + len("\n\n")
    lead_in = lead_in_before(text, paragraph_start)
    # A lead-in in code or bold names what the sentence describes. A plain one is seldom worth its room here.
    if lead_in and text[lead_in.start] in "`*":
        label = Piece(body.start + lead_in.start, body.start + paragraph_start, text[lead_in.start : paragraph_start])
        return passage._replace(body=piece, context=(*passage.context, label))
    return passage._replace(body=piece)
