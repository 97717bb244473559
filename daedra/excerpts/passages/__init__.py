"""The passages that best answer a question: `split` a text, `score` its passages, and `quote` the best.

This module does that for one text. Site search takes the same steps, with an index between the first two.

One text is ranked without SQLite's FTS5: an index would not pay for one question, and `query` must work without it.
"""

from __future__ import annotations

from collections.abc import Collection

from ...markdown.outline import Layout
from ...models.positions import Positions, Span
from .question import Question
from .quote import MIN_PIECE_CHARS, Quotation, best_sentences
from .score import match, rank_within_text, scored_text
from .split import PASSAGE_CHARS, Passage, cut, piece_of, split_text

_MIN_PASSAGE_CHARS = 100
# With phrasings, passages are cut to their best sentences once this share of the answer is full.
_SHARE_FOR_WHOLE_PASSAGES = 0.8


def best_passages(markdown: str, query: str, budget: int, positions: Positions | None = None) -> str:
    """At most `budget` characters, in page order and under their headings; empty if no word of the query occurs."""
    return passages_of(Layout(markdown, positions), Question(query), budget)[0]


def passages_of(
    layout: Layout,
    question: Question,
    budget: int,
    *,
    size: int = PASSAGE_CHARS,
    head: Span | None = None,
    needed: Collection[str] = (),
) -> tuple[str, Positions]:
    """As `best_passages`, with their positions.

    `head` is quoted too, such as the line that names the columns of CSV. If terms are `needed`, only the passages that
    have one of them are quoted.
    """
    size = min(size, max(budget // 2, _MIN_PASSAGE_CHARS))
    passages = split_text(layout, size, budget) if budget > 0 else []
    ranked = rank_within_text(question, passages, layout.deadline)
    if needed:
        ranked = [each for each in ranked if _has_any(each.passage, question, needed)]
    if not ranked:
        return "", Positions()
    best = ranked[0].passage
    quotation = Quotation.with_gaps_at_ends(layout.text)
    if not quotation.add((*best.above, *best.pieces), budget):
        # The budget is too small for the passage with its headings, so its best part is given alone.
        parts = cut(layout, Span(best.body.start, best.body.end), budget)
        span = max(parts, key=lambda part: len(ranked[0].wording.count(layout.text[part.start : part.end])))
        return layout.text[span.start : span.end], layout.positions.within(span)
    if head:
        quotation.add([piece_of(layout, head)], budget)
    # Several wordings have more good passages than fit. For one wording, whole passages answer more often.
    is_crowded = question.phrasings and sum(len(each.passage.body.text) for each in ranked) > budget
    for each in ranked[1:]:
        passage = each.passage
        if is_crowded and (each.is_brief or quotation.length >= _SHARE_FOR_WHOLE_PASSAGES * budget):
            if budget - quotation.length < MIN_PIECE_CHARS:
                break
            passage = best_sentences(passage, each.wording, each.term_weights)
        quotation.add((*passage.above, *passage.pieces), budget)
    text, sources = quotation.write()
    return text, layout.positions.of_excerpt(sources)


def _has_any(passage: Passage, question: Question, terms: Collection[str]) -> bool:
    matches = (match(wording, scored_text(passage)) for wording in (question, *question.phrasings))
    return any(term in each.counts for each in matches if each for term in terms)
