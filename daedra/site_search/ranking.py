"""Ranking a site's passages for a question. The index finds the candidates; they are then scored in full here."""

from __future__ import annotations

from typing import NamedTuple

from ..crawling.store.pages import PageRecord, PageTable
from ..excerpts.passages.question import Question
from ..excerpts.passages.score import bm25, from_neighbours, idf, match
from ..excerpts.passages.split import Passage
from .index import SiteIndex, names_with_signs, page_id_of
from .page_kinds import page_weights

# The index gives this many matches. Once indexes and older versions are marked down, the best are scored in full,
# and the very best bring their neighbours along.
_MATCHES = 300
_SCORED = 60
_WITH_NEIGHBOURS = 20
# Each passage gains this share of the score of its page as a whole.
_PAGE_WEIGHT = 0.4
# In that score, a term in the page's title counts as this many uses.
_TITLE_USES = 3
# Neighbours count for less than within one page, because here the page's own score lifts them too.
_NEIGHBOUR_WEIGHT = 0.5


class RankedPassage(NamedTuple):
    id: int
    passage: Passage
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
    size = index.size()
    identifiers = {name: (names_with_signs(name) or [name])[0] for name in question.identifiers}
    # The index is given whole words, since it does its own stemming. It leaves operators out.
    found = index.best_matches([*question.words.values(), *identifiers.values()], _MATCHES) if question.words else {}
    weights = {}
    for operator in question.operators:
        with_operator = index.containing(operator, _MATCHES)
        weights[operator] = idf(len(with_operator), size.passages)
        for passage_id in with_operator:
            found[passage_id] = found.get(passage_id, 0) + weights[operator]
    records = pages.kept_among({page_id_of(passage_id) for passage_id in found})
    factors = page_weights({page_id: record.url for page_id, record in records.items()}, question.text)
    current = [passage_id for passage_id in found if page_id_of(passage_id) in records]
    best = sorted(current, key=lambda passage_id: -found[passage_id] * factors[page_id_of(passage_id)])[:_SCORED]
    if not best:
        return Ranking([], [], {})

    page_ids = set(map(page_id_of, best))
    spreads = {term: index.spread(word, page_ids) for term, word in question.words.items()}
    weights |= {term: idf(spread.passages, size.passages) for term, spread in spreads.items()}
    weights |= {name: idf(index.spread(phrase, ()).passages, size.passages) for name, phrase in identifiers.items()}
    # BM25 again, with a page as the text and each of its passages that has a term as one use of that term.
    page_scores = {}
    for page_id, length in index.passages_per_page(page_ids).items():
        in_title = question.count_in_heading(records[page_id].title)
        counts = {term: each.in_pages[page_id] + _TITLE_USES * in_title.get(term, 0) for term, each in spreads.items()}
        page_scores[page_id] = bm25(counts, weights, length * size.pages / size.passages)

    neighbours = [passage_id + step for passage_id in best[:_WITH_NEIGHBOURS] for step in (-1, 1)]
    passages = index.passages({*best, *neighbours})
    average_chars = size.chars / size.passages
    own_scores = {
        passage_id: match(question, passage, records[page_id_of(passage_id)].title).score(weights, average_chars)
        for passage_id, passage in passages.items()
    }
    ranked = []
    for passage_id, passage in passages.items():
        page_id = page_id_of(passage_id)
        score = own_scores[passage_id] + _NEIGHBOUR_WEIGHT * from_neighbours(passage_id, passages, own_scores)
        if score or passage_id in found:
            score = (score + _PAGE_WEIGHT * page_scores[page_id]) * factors[page_id] * passage.weight
            ranked.append(RankedPassage(passage_id, passage, records[page_id], score))
    ranked.sort(key=lambda each: (-each.score, each.page.url, each.id))
    return Ranking(ranked, [question.words[term] for term, each in spreads.items() if not each.passages], weights)
