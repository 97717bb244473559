"""Several backends' results as one ranking: reciprocal rank fusion, weighted by the query's words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

from ..models.details import Details, byline
from ..models.results import SearchResult
from ..text.printable import short_line
from ..text.urls import host_of, without_tracking
from .catalog import ConfiguredBackend
from .classify import result_type
from .duplicates import group_duplicates
from .relevance import JudgedHit

# Far below the usual 60, with which any two votes would outrank an engine's first result.
RANK_OFFSET = 3
#: An engine whose results are mostly on topic is trusted for this many, even if they use other words.
TRUSTED_RANKS = 3
_TRUSTED_WEIGHT = 0.6
_MAX_BYLINE_LENGTH = 400
_ARTICLE_DETAILS = frozenset({"doi", "arxiv_id", "publisher"})
# Details that describe each other, and so must come from the same backend.
_KEY_GROUPS = (("authors", "author_count"), ("license", "license_url"), ("image_url", "width", "height"))


class BackendRanking(NamedTuple):
    backend: ConfiguredBackend
    hits: Sequence[JudgedHit]
    weight: float = 1.0


class _Vote(NamedTuple):
    backend: ConfiguredBackend
    judged: JudgedHit
    relevant: bool
    score: float


def merge(rankings: Iterable[BackendRanking], limit: int) -> tuple[SearchResult, ...]:
    votes: list[_Vote] = []
    for backend, hits, weight in rankings:
        trusted = backend.definition.provider or 2 * sum(judged.on_topic for judged in hits) >= len(hits)
        for rank, judged in enumerate(hits, 1):
            relevant = judged.on_topic or (trusted and rank <= TRUSTED_RANKS)
            match = 0.8 + 0.2 * judged.coverage if judged.on_topic else _TRUSTED_WEIGHT + 0.2 * judged.coverage
            votes.append(_Vote(backend, judged, relevant, weight * match / (RANK_OFFSET + rank)))
    groups = group_duplicates([vote.judged.hit for vote in votes])
    pages = [[votes[position] for position in group] for group in groups]
    return tuple(map(_result, sorted(pages, key=_standing, reverse=True)[:limit]))


def _standing(votes: list[_Vote]) -> tuple[bool, float]:
    by_index: defaultdict[str, float] = defaultdict(float)
    for vote in votes:
        by_index[vote.backend.index] = max(by_index[vote.backend.index], vote.score)
    return any(vote.relevant for vote in votes), sum(by_index.values())


def _result(votes: list[_Vote]) -> SearchResult:
    hits = [vote.judged.hit for vote in sorted(votes, key=lambda vote: vote.score, reverse=True)]
    described = max((vote.judged for vote in votes), key=_description_quality)
    details = merge_details(hit.details for hit in hits)
    url = next((hit.url for hit in hits if hit.url.startswith("https:")), hits[0].url)
    source = hits[0].publisher_url or url
    return SearchResult(
        title=next((hit.title for hit in hits if not hit.title.endswith(("…", "..."))), hits[0].title),
        url=without_tracking(url),
        description=described.hit.description or short_line(byline(details), _MAX_BYLINE_LENGTH),
        type="article" if hits[0].publisher_url or details.keys() & _ARTICLE_DETAILS else result_type(url),
        source=host_of(source),
        published_date=next((hit.published for hit in hits if hit.published), None),
        backends=tuple(dict.fromkeys(vote.backend.name for vote in votes)),
        details=details,
    )


def _description_quality(judged: JudgedHit) -> tuple[bool, float, int]:
    return bool(judged.hit.description), judged.coverage, len(judged.hit.description)


def merge_details(best_first: Iterable[Details]) -> Details:
    """Each value from the first that has it, except the citations: every service counts only those that it knows."""
    merged: dict[str, Any] = {}
    for details in best_first:
        taken = {name for group in _KEY_GROUPS if group[0] in merged for name in group}
        for name, value in details.items():
            if name not in taken:
                merged.setdefault(name, value)
        if "citations" in details:
            merged["citations"] = max(merged["citations"], details["citations"])
    return cast(Details, merged)
