"""Ranking a site's passages for a question. The index finds the candidates; they are then scored in full here."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from ..crawling.store.pages import PageRecord, PageTable
from ..excerpts.passages.question import Question
from ..excerpts.passages.score import Ranked, bm25, from_neighbours, fuse, idf, match, scored_text
from ..excerpts.passages.split import Passage
from .index import SiteIndex, names_with_signs, page_id_of
from .links import link_scores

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
# A passage gains this share of the score of the words around the links that lead to it.
_LINK_WEIGHT = 1.0
# Drop a passage that scores under this share of the best score.
_MIN_SHARE_OF_BEST = 0.25
# A shorter word is near to too many others. Each word costs a pass over a part of the site's vocabulary.
_MIN_CORRECTED_CHARS = 5
_MAX_CORRECTED_WORDS = 3
_INDEX_WEIGHT = 0.3
_RELEASE_NOTES_WEIGHT = 0.6
_OTHER_VERSION_WEIGHT = 0.6

_INDEX_PATH = re.compile(r"/(?:genindex[^/]*|py-modindex|bookindex|contents|toc|sitemap)(?:\.\w+)?/?$")
_RELEASE_NOTES = re.compile(r"what.?s.?new|change.?log|rel(?:ease)?.?notes|/(?:changes|releases?)\b|\brelease[- ]\d")
_ASKS_ABOUT_RELEASES = re.compile(
    r"\b(?:versions?|releases?d?|changelog|changed|added|introduced in|new in|deprecated)\b"
)
_VERSION_FOLDER = re.compile(
    r"/(v?\d{1,2}(?:\.(?:\d{1,3}|x)){0,2}|latest|stable|current|dev(?:el)?|next|nightly)(?=/.)"
)
_CURRENT = ("stable", "current", "latest")


class RankedPassage(NamedTuple):
    """As `Ranked`, with its page."""

    id: int
    passage: Passage
    wording: Question
    term_weights: Mapping[str, float]
    is_brief: bool
    fused_score: float
    page: PageRecord


class Ranking(NamedTuple):
    #: Best first.
    passages: list[RankedPassage]
    #: The words of the question that no page has.
    missing_words: list[str]
    #: For some of those, the site's nearest word, which was searched for too.
    nearest_words: dict[str, str]


def rank_passages(index: SiteIndex, pages: PageTable, question: Question) -> Ranking:
    """The passages that are worth quoting for the question or its phrasings."""
    missing = [word for word in question.words.values() if not index.has(word)]
    misspelled = [word for word in missing if word.isalpha() and len(word) >= _MIN_CORRECTED_CHARS]
    nearest = {word: near for word in misspelled[:_MAX_CORRECTED_WORDS] if (near := index.nearest_word(word))}
    corrected = Question(" ".join((question.text, *nearest.values()))) if nearest else question
    own, *others = (_rank(index, pages, each, question) for each in (corrected, *question.phrasings))
    fused = fuse(own, others)
    records = pages.kept_among({page_id_of(each.id) for each in fused})
    ranked = [RankedPassage(*each, records[page_id_of(each.id)]) for each in fused]
    return Ranking(ranked, missing, nearest)


def _rank(index: SiteIndex, pages: PageTable, question: Question, original: Question) -> list[Ranked]:
    """For one wording. The version that the `original` question names counts for its phrasings too."""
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
    factors = page_weights({page_id: record.url for page_id, record in records.items()}, original.text)
    current = [passage_id for passage_id in found if page_id_of(passage_id) in records]
    best = sorted(current, key=lambda passage_id: -found[passage_id] * factors[page_id_of(passage_id)])[:_SCORED]
    if not best:
        return []

    neighbours = [passage_id + step for passage_id in best[:_WITH_NEIGHBOURS] for step in (-1, 1)]
    passages = index.passages({*best, *neighbours})
    spreads = {term: index.spread(word, records.keys()) for term, word in question.words.items()}
    weights |= {term: idf(spread.passages, size.passages) for term, spread in spreads.items()}
    weights |= {name: idf(index.spread(phrase, ()).passages, size.passages) for name, phrase in identifiers.items()}
    linked = link_scores(index, pages, passages, records, question, weights)
    passages |= index.passages(linked.keys() - passages.keys())
    if new_pages := set(map(page_id_of, linked)) - records.keys():
        records |= pages.kept_among(new_pages)
        factors = page_weights({page_id: record.url for page_id, record in records.items()}, original.text)

    titles = {page_id: index.title_of(records[page_id]) for page_id in set(map(page_id_of, passages))}
    # BM25 again, with a page as the text and each of its passages that has a term as one use of that term.
    page_scores = {}
    for page_id, length in index.passages_per_page(set(map(page_id_of, passages))).items():
        in_title = question.count_in_heading(titles[page_id])
        counts = {term: each.in_pages[page_id] + _TITLE_USES * in_title.get(term, 0) for term, each in spreads.items()}
        page_scores[page_id] = bm25(counts, weights, length * size.pages / size.passages)

    own_scores = {}
    for passage_id, passage in passages.items():
        if matched := match(question, scored_text(passage, titles[page_id_of(passage_id)])):
            own_scores[passage_id] = matched.score(weights, size.chars / size.passages)
    scores = {}
    for passage_id, passage in passages.items():
        page_id = page_id_of(passage_id)
        score = own_scores.get(passage_id, 0) + _NEIGHBOUR_WEIGHT * from_neighbours(passage_id, passages, own_scores)
        score += _LINK_WEIGHT * linked.get(passage_id, 0)
        if score or passage_id in found:
            scores[passage_id] = (score + _PAGE_WEIGHT * page_scores[page_id]) * factors[page_id] * passage.weight
    lowest = _MIN_SHARE_OF_BEST * max(scores.values())
    order = sorted(scores, key=lambda each: (-scores[each], records[page_id_of(each)].url, each))
    return [Ranked(each, passages[each], question, weights) for each in order if scores[each] >= lowest]


def page_weights(urls: Mapping[int, str], question: str) -> dict[int, float]:
    """For each page that matches the question, a factor of at most 1 for its passages' scores."""
    question = question.lower()
    asked_words = {word.strip(".").removeprefix("v") for word in re.findall(r"[\w.]+", question)}
    wants_release_notes = bool(_ASKS_ABOUT_RELEASES.search(question))
    weights = {}
    versions: dict[str, dict[int, str]] = {}
    for page_id, url in urls.items():
        path = urlsplit(url).path.lower()
        weights[page_id] = 1.0
        if _INDEX_PATH.search(path):
            weights[page_id] = _INDEX_WEIGHT
        elif _RELEASE_NOTES.search(path) and not wants_release_notes:
            weights[page_id] = _RELEASE_NOTES_WEIGHT
        folder = _VERSION_FOLDER.search(path)
        versions.setdefault(_VERSION_FOLDER.sub("", path, count=1), {})[page_id] = folder[1] if folder else ""
    for same_page in versions.values():
        preferred = max(same_page.values(), key=lambda version: _preference(version, asked_words))
        for page_id, version in same_page.items():
            if version != preferred:
                weights[page_id] *= _OTHER_VERSION_WEIGHT
    return weights


def _preference(version: str, asked_words: set[str]) -> tuple[bool, bool, list[int]]:
    """Highest for the version that the question names, then the current one, then the highest number."""
    is_asked_for = version.removeprefix("v") in asked_words
    is_current = version == "" or version in _CURRENT
    return is_asked_for, is_current, [int(number) for number in re.findall(r"\d+", version)]
