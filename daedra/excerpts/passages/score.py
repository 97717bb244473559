"""How well a passage answers a question: BM25, with more for phrases, identifiers, definitions and neighbours."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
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
# Within one text, drop a passage that scores under this share of the best score.
_MIN_SHARE_OF_BEST = 0.15
# In fusing rankings, a passage gets 1 / (this + its rank) from each. The usual 60 rewards a middling place in all of
# them; an answer has room for about ten passages, so here the first places must stand out.
_RANK_OFFSET = 2
# A phrasing weighs as much as the question, but all of them together no more than this.
_MAX_PHRASINGS_WEIGHT = 2
# If the question finds none of a phrasing's best passages, that phrasing is probably about something else.
_COMPARED_PASSAGES = 20
_UNRELATED_WEIGHT = 0.3
# So many of the question's own best passages get their room first, whatever the phrasings find, and so many stay whole.
_KEPT_FIRST = 2
_KEPT_WHOLE = 8


class Ranked(NamedTuple):
    #: The passage's number in its text, or its id in an index.
    id: int
    passage: Passage
    #: The question or the phrasing that found it.
    wording: Question
    #: For each term of that wording: the rarer it is, the higher.
    term_weights: Mapping[str, float]
    #: It owes its place to a phrasing. Its best sentences will do, and push less of the question's own answer out.
    is_brief: bool = False
    #: What the wordings give it together, or 0 without phrasings. An answer shows its highest first.
    fused_score: float = 0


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


class ScoredText(NamedTuple):
    """The text of a passage that counts for its score. A question and its phrasings share it."""

    body: str
    folded: str
    heading: str
    outer_headings: tuple[str, ...]


def scored_text(passage: Passage, title: str = "") -> ScoredText:
    body, outer = without_addresses(passage.body.text), passage.outer_headings
    # A table's caption and head say what its later rows are about, as a heading does.
    of_block = passage.context[bool(passage.term) :] if passage.body.is_inside_block else ()
    heading = "\n".join((passage.own_heading, *(piece.text for piece in of_block)))
    return ScoredText(body, fold(body), without_addresses(heading), (title, *outer) if title else outer)


def match(question: Question, text: ScoredText) -> Match | None:
    """None if the passage has nothing of the question."""
    body, folded, heading, outer_headings = text
    counts = question.count(body, folded)
    for term in question.count_in_heading(heading):
        counts[term] = counts.get(term, 0) + _HEADING_USES
    for outer_heading in outer_headings:
        for term in question.count_in_heading(outer_heading):
            counts[term] = counts.get(term, 0) + _OUTER_HEADING_USES
    if not counts and not question.identifiers:
        return None
    pairs = question.pairs_in(f"{fold(heading)}\n{folded}") if len(counts) > 1 else ()
    if not question.has_bonuses:
        return Match(counts, len(body), pairs)
    # Markdown escapes some of the signs in an identifier.
    folded_heading = fold(heading).replace("\\", "")
    folded = folded_heading + "\n" + folded.replace("\\", "")
    bonuses = [(term, _DEFINITION_WEIGHT) for term in question.terms_defined_in(folded)]
    bonuses += [(name, _IDENTIFIER_WEIGHT) for name in question.identifiers_in(folded)]
    bonuses += [(operator, _IDENTIFIER_WEIGHT) for operator in question.operators if operator in folded]
    bonuses += [(name, _DEFINED_IDENTIFIER_WEIGHT) for name in question.identifiers_in(folded_heading)]
    return Match(counts, len(body), pairs, bonuses) if counts or bonuses else None


def from_neighbours(number: int, passages: Mapping[int, Passage], scores: Mapping[int, float]) -> float:
    """What a passage gains from those next to it under the same heading. Passages are numbered in page order."""
    return sum(
        share * scores[other]
        for other, share in ((number - 1, _PREVIOUS_WEIGHT), (number + 1, _NEXT_WEIGHT))
        if other in scores and passages[other].division == passages[number].division
    )


def rank_within_text(question: Question, passages: list[Passage], deadline: Deadline) -> list[Ranked]:
    """Those that are worth quoting for the question or its phrasings, best first."""
    texts = [scored_text(passage) for passage in passages]
    own, *others = (_ranking(each, passages, texts, deadline) for each in (question, *question.phrasings))
    return fuse(own, others)


def _ranking(question: Question, passages: list[Passage], texts: list[ScoredText], deadline: Deadline) -> list[Ranked]:
    """For one wording. A word weighs by how rare it is among these passages."""
    matches = {}
    for number, text in enumerate(texts):
        deadline.check()
        if found := match(question, text):
            matches[number] = found
    if not any(each.counts for each in matches.values()):
        return []
    having = Counter(name for each in matches.values() for name in {*each.counts, *dict(each.bonuses)})
    names = (*question.words, *question.identifiers, *question.operators)
    weights = {name: idf(having[name], len(passages)) for name in names}
    average_length = sum(len(text.body) for text in texts) / len(texts)
    own = {number: each.score(weights, average_length) for number, each in matches.items()}
    numbered = dict(enumerate(passages))
    near = sorted({number + step for number in own for step in (-1, 0, 1)} & numbered.keys())
    scores = {each: (own.get(each, 0) + from_neighbours(each, numbered, own)) * passages[each].weight for each in near}
    lowest = _MIN_SHARE_OF_BEST * max(scores.values())
    order = sorted((number for number in near if scores[number] > lowest), key=lambda number: -scores[number])
    return [Ranked(number, passages[number], question, weights) for number in order]


def fuse(of_question: list[Ranked], of_phrasings: Sequence[list[Ranked]]) -> list[Ranked]:
    """One ranking from those of a question and its phrasings. It goes by rank, since their scores do not compare."""
    of_phrasings = [ranking for ranking in of_phrasings if ranking]
    if not of_phrasings:
        return of_question
    own = [each.id for each in of_question]
    scores = {number: 1 / (_RANK_OFFSET + rank) for rank, number in enumerate(own)}
    whole = set(own[:_KEPT_WHOLE])
    for ranking in of_phrasings:
        weight = min(1, _MAX_PHRASINGS_WEIGHT / len(of_phrasings))
        if {each.id for each in ranking[:_COMPARED_PASSAGES]}.isdisjoint(own):
            weight *= _UNRELATED_WEIGHT
        else:
            whole.add(ranking[0].id)
        for rank, each in enumerate(ranking):
            scores[each.id] = scores.get(each.id, 0) + weight / (_RANK_OFFSET + rank)
    # A passage keeps the wording that ranks it highest.
    by_id: dict[int, Ranked] = {}
    for same_rank in zip_longest(of_question, *of_phrasings):
        for each in filter(None, same_rank):
            by_id.setdefault(each.id, each)
    order = list(dict.fromkeys([*own[:_KEPT_FIRST], *sorted(scores, key=lambda number: -scores[number])]))
    # If the question finds little, the phrasings take no room from it.
    whole.update(order[:_KEPT_WHOLE] if len(own) <= _KEPT_FIRST else ())
    return [by_id[number]._replace(is_brief=number not in whole, fused_score=scores[number]) for number in order]


def idf(texts_with_term: int, texts: int) -> float:
    """A term's weight: the rarer it is, the higher."""
    return math.log(1 + (texts - texts_with_term + 0.5) / (texts_with_term + 0.5))


def bm25(counts: Mapping[str, float], weights: Mapping[str, float], relative_length: float) -> float:
    """The score of one text. `relative_length` is its length divided by that of the average text."""
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_length)
    return sum(weights[term] * times / (times + damping) for term, times in counts.items())
