"""How well a passage answers a question: BM25, with more for phrases, identifiers, definitions and neighbours."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...markdown.inline_reader import without_addresses
from ...runtime.deadline import Deadline
from ...text.words import fold
from .question import Question
from .split import Passage

# BM25's k1 and b, at their usual values.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# A term in a passage's own heading counts as this many uses, and so does one in the headings above that.
_HEADING_USES = 1.0
_OUTER_HEADING_USES = 0.2
# Two terms that stand together as in the question add this share of the weight of the commoner one.
_PAIR_WEIGHT = 0.3
# An identifier as it was typed adds this share of its weight: in the text, and in the heading or defined term.
_IDENTIFIER_WEIGHT = 0.5
_DEFINED_IDENTIFIER_WEIGHT = 1.0
# For a question such as "What is X?", a sentence that defines X adds this share of its weight.
_DEFINITION_WEIGHT = 0.4
# A passage gains these shares of its neighbours' scores, because an answer is often next to the words of the
# question: an example follows its description, and a rule follows its name.
_PREVIOUS_WEIGHT = 0.3
_NEXT_WEIGHT = 0.15


class Match(NamedTuple):
    """What one passage has of a question."""

    #: The uses of each term and operator, with those in the headings.
    counts: dict[str, float]
    length: int
    pairs: Sequence[tuple[str, str]] = ()
    #: Terms, identifiers and operators, each with the share of its weight that it adds to the score.
    bonuses: Sequence[tuple[str, float]] = ()

    def score(self, weights: Mapping[str, float], average_length: float) -> float:
        """`weights` has the `idf` of each term, identifier and operator, in the page or site that is searched."""
        score = bm25(self.counts, weights, self.length / average_length)
        score += sum(_PAIR_WEIGHT * min(weights[first], weights[second]) for first, second in self.pairs)
        return score + sum(share * weights[name] for name, share in self.bonuses)


def match(question: Question, passage: Passage, title: str = "") -> Match:
    text, heading = without_addresses(passage.body.text), without_addresses(passage.own_heading)
    folded = fold(text)
    counts = question.count(text, folded)
    for term in question.count_in_heading(heading):
        counts[term] = counts.get(term, 0) + _HEADING_USES
    for outer_heading in (title, *passage.outer_headings):
        for term in question.count_in_heading(outer_heading):
            counts[term] = counts.get(term, 0) + _OUTER_HEADING_USES
    if not counts and not question.identifiers:
        return Match(counts, len(text))
    # Markdown escapes some of the signs in an identifier.
    folded_heading = fold(heading).replace("\\", "")
    folded = folded_heading + "\n" + folded.replace("\\", "")
    bonuses = [(term, _DEFINITION_WEIGHT) for term in question.terms_defined_in(folded)]
    bonuses += [(name, _IDENTIFIER_WEIGHT) for name in question.identifiers_in(folded)]
    bonuses += [(operator, _IDENTIFIER_WEIGHT) for operator in question.operators if operator in folded]
    bonuses += [(name, _DEFINED_IDENTIFIER_WEIGHT) for name in question.identifiers_in(folded_heading)]
    return Match(counts, len(text), question.pairs_in(folded) if len(counts) > 1 else (), bonuses)


def from_neighbours(number: int, passages: Mapping[int, Passage], scores: Mapping[int, float]) -> float:
    """What a passage gains from those next to it under the same heading. Passages are numbered in page order."""
    return sum(
        share * scores[other]
        for other, share in ((number - 1, _PREVIOUS_WEIGHT), (number + 1, _NEXT_WEIGHT))
        if other in passages and passages[other].division == passages[number].division
    )


def rank_within_text(question: Question, passages: list[Passage], deadline: Deadline) -> list[tuple[float, Passage]]:
    """Those that score at all, best first. A word weighs by how rare it is among these passages."""
    matches = []
    for passage in passages:
        deadline.check()
        matches.append(match(question, passage))
    if not any(each.counts for each in matches):
        return []
    having = Counter(name for each in matches for name in {*each.counts, *dict(each.bonuses)})
    names = (*question.words, *question.identifiers, *question.operators)
    weights = {name: idf(having[name], len(passages)) for name in names}
    average_length = sum(each.length for each in matches) / len(matches)
    own = {number: each.score(weights, average_length) for number, each in enumerate(matches)}
    numbered = dict(enumerate(passages))
    scores = [(own[number] + from_neighbours(number, numbered, own)) * each.weight for number, each in numbered.items()]
    return sorted((each for each in zip(scores, passages, strict=True) if each[0]), key=lambda each: -each[0])


def idf(texts_with_term: int, texts: int) -> float:
    """A term's weight: the rarer it is, the higher."""
    return math.log(1 + (texts - texts_with_term + 0.5) / (texts_with_term + 0.5))


def bm25(counts: Mapping[str, float], weights: Mapping[str, float], relative_length: float) -> float:
    """The score of one text. `relative_length` is its length divided by that of the average text."""
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_length)
    return sum(weights[term] * times / (times + damping) for term, times in counts.items())
