"""Ranking a site's passages for a question. The index finds the candidates; they are then scored in full here."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from ..crawling.store.pages import PageRecord, PageTable
from ..excerpts.bm25 import HEADING_WEIGHT, OUTER_HEADING_WEIGHT, bm25_score, idf
from ..excerpts.standalone import StandalonePassage
from ..text.words import fold
from .index import IndexSize, SiteIndex, page_id_of
from .page_kinds import page_weights
from .question import Question

# The index gives this many matches. Once indexes and older versions are marked down, the best are scored in full,
# and the very best bring their neighbours along.
_MATCHES = 300
_SCORED = 60
_WITH_NEIGHBOURS = 20
# Two terms that stand together as in the question add this share of the weight of the commoner one.
_PAIR_WEIGHT = 0.3
# An identifier as it was typed adds this share of its weight: in the text, and in the heading or defined term.
_IDENTIFIER_WEIGHT = 0.5
_DEFINED_IDENTIFIER_WEIGHT = 1.0
# Each passage gains this share of the score of its page as a whole.
_PAGE_WEIGHT = 0.4
# In that score, a term in the page's title counts as this many uses.
_TITLE_USES = 3
# For a question such as "What is X?", a sentence that defines X adds this share of its weight.
_DEFINITION_WEIGHT = 0.4
# A passage with more of its text in links than this is a list of contents.
_MAX_LINK_SHARE = 0.6
_CONTENTS_WEIGHT = 0.5
# A passage gains these shares of its neighbours' scores. They are half of those within one page, because here the
# page's own score lifts neighbours too.
_PREVIOUS_WEIGHT = 0.15
_NEXT_WEIGHT = 0.08


class RankedPassage(NamedTuple):
    id: int
    passage: StandalonePassage
    page: PageRecord
    score: float


class Ranking(NamedTuple):
    #: Best first.
    passages: list[RankedPassage]
    #: The words of the question that no page has.
    missing_words: list[str]
    #: For each term of the question: the rarer it is on the site, the higher.
    term_weights: dict[str, float]


def rank_passages(index: SiteIndex, pages: PageTable, question: Question) -> Ranking:
    matches = index.best_matches(question.phrases, _MATCHES) if question.words else {}
    size = index.size()
    operator_weights = {}
    for operator in question.operators:
        with_operator = index.containing(operator, _MATCHES)
        operator_weights[operator] = idf(len(with_operator), size.passages)
        for passage_id in with_operator:
            matches[passage_id] = matches.get(passage_id, 0) + operator_weights[operator]
    records = pages.kept_among({page_id_of(passage_id) for passage_id in matches})
    weights = page_weights({page_id: record.url for page_id, record in records.items()}, question.text)
    current = [passage_id for passage_id in matches if page_id_of(passage_id) in records]
    best = sorted(current, key=lambda passage_id: -matches[passage_id] * weights[page_id_of(passage_id)])[:_SCORED]
    if not best:
        return Ranking([], [], {})
    neighbours = [passage_id + step for passage_id in best[:_WITH_NEIGHBOURS] for step in (-1, 1)]
    passages = index.passages({*best, *neighbours})
    scorer = _Scorer(index, size, question, {page_id_of(each): records[page_id_of(each)].title for each in best})
    own_scores = {
        passage_id: scorer.passage_score(passage, records[page_id_of(passage_id)].title)
        for passage_id, passage in passages.items()
    }
    ranked = []
    for passage_id, passage in passages.items():
        page_id = page_id_of(passage_id)
        score = own_scores[passage_id]
        score += sum(weight for operator, weight in operator_weights.items() if operator in passage.term + passage.text)
        for neighbour_id, share in ((passage_id - 1, _PREVIOUS_WEIGHT), (passage_id + 1, _NEXT_WEIGHT)):
            if neighbour_id in passages and passages[neighbour_id].division == passage.division:
                score += share * own_scores[neighbour_id]
        if score == 0 and passage_id not in matches:
            continue
        score = (score + _PAGE_WEIGHT * scorer.page_scores[page_id]) * weights[page_id]
        if passage.link_share > _MAX_LINK_SHARE:
            score *= _CONTENTS_WEIGHT
        ranked.append(RankedPassage(passage_id, passage, records[page_id], score))
    ranked.sort(key=lambda each: (-each.score, each.page.url, each.id))
    return Ranking(ranked, scorer.missing_words, scorer.weights)


class _Scorer:
    def __init__(self, index: SiteIndex, size: IndexSize, question: Question, titles: dict[int, str]) -> None:
        """`titles` has the pages whose passages will be scored, by their ids."""
        page_ids = titles.keys()
        # Many passages share their headings.
        self._count_in_heading = cache(question.counter.count)
        self._question = question
        self._average_chars = size.chars / size.passages
        spreads = {term: index.spread(word, page_ids) for term, word in question.words.items()}
        self.weights = {term: idf(spread.passages, size.passages) for term, spread in spreads.items()}
        self.missing_words = [question.words[term] for term, spread in spreads.items() if spread.passages == 0]
        self._identifier_weights = {
            name: idf(index.spread(phrase, ()).passages, size.passages) for name, phrase in question.identifiers.items()
        }
        #: BM25 again, with a page as the text and each of its passages that has a term as one use of that term.
        self.page_scores = {}
        for page_id, passages in index.passages_per_page(page_ids).items():
            in_title = self._count_in_heading(titles[page_id])
            counts = {
                term: spread.in_pages[page_id] + _TITLE_USES * in_title.get(term, 0) for term, spread in spreads.items()
            }
            self.page_scores[page_id] = bm25_score(counts, self.weights, passages * size.pages / size.passages)
        if not question.words:
            self.weights[question.text] = 1.0

    def passage_score(self, passage: StandalonePassage, title: str) -> float:
        question = self._question
        heading = passage.own_heading
        counts = question.counter.count(passage.text)
        for term in self._count_in_heading(heading):
            counts[term] = counts.get(term, 0) + HEADING_WEIGHT
        for outer_heading in (title, *passage.outer_headings):
            for term in self._count_in_heading(outer_heading):
                counts[term] = counts.get(term, 0) + OUTER_HEADING_WEIGHT
        score = bm25_score(counts, self.weights, len(passage.text) / self._average_chars)

        # Markdown escapes some of the signs in an identifier.
        folded_heading = fold(heading).replace("\\", "")
        folded_text = folded_heading + "\n" + fold(passage.text).replace("\\", "")
        for first, second in question.pairs_in(folded_text):
            score += _PAIR_WEIGHT * min(self.weights[first], self.weights[second])
        for term in question.terms_defined_in(folded_text):
            score += _DEFINITION_WEIGHT * self.weights[term]
        for name in question.identifiers_in(folded_text):
            score += _IDENTIFIER_WEIGHT * self._identifier_weights[name]
        for name in question.identifiers_in(folded_heading):
            score += _DEFINED_IDENTIFIER_WEIGHT * self._identifier_weights[name]
        return score
