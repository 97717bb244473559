"""Which hits are the same page, paper or picture."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ..backends.base import Hit
from ..text.urls import canonical
from ..text.words import words

# Engines cut titles, and add the site to them.
_TITLE_START = 16
# Shorter titles, such as "Editorial" or "Reply to comments", are used again and again.
_MIN_PAPER_TITLE_WORDS = 4
_MIN_NAME_LENGTH = 2


def group_duplicates(hits: Sequence[Hit]) -> list[list[int]]:
    """The positions of the hits, grouped by what they stand for, in the order of first appearance.

    Sameness carries over: a hit with both a DOI and an arXiv id joins those that have only one of them.
    """
    group_at = [[position] for position in range(len(hits))]

    def join(first: int, second: int) -> None:
        if group_at[first] is not group_at[second]:
            joined = sorted(group_at[first] + group_at[second])
            for position in joined:
                group_at[position] = joined

    first_with: dict[Hashable, int] = {}
    for position, hit in enumerate(hits):
        for identity in _identities(hit):
            join(first_with.setdefault(identity, position), position)

    # arXiv often lacks the DOI of a preprint's article, and the publisher's record never has the arXiv id.
    by_title: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for position, hit in enumerate(hits):
        title = tuple(words(hit.title)) if "doi" in hit.details or "arxiv_id" in hit.details else ()
        if len(title) < _MIN_PAPER_TITLE_WORDS:
            continue
        for earlier in by_title[title]:
            together = [hits[member] for member in group_at[earlier] + group_at[position]]
            if _first_author(hits[earlier]) & _first_author(hit) and not _have_different_ids(together):
                join(earlier, position)
        by_title[title].append(position)
    return [group for position, group in enumerate(group_at) if group[0] == position]


def _identities(hit: Hit) -> Iterator[Hashable]:
    address = canonical(hit.url)
    yield "address", address
    # Some servers ignore a path's letter case. The title tells whether this one does.
    yield "address in any case", address.lower(), hit.title[:_TITLE_START]
    if "doi" in hit.details:
        yield "doi", hit.details["doi"]
    if "arxiv_id" in hit.details:
        yield "arxiv", hit.details["arxiv_id"]
    if "image_url" in hit.details:
        yield "picture", canonical(hit.details["image_url"])


def _first_author(hit: Hit) -> set[str]:
    """The parts of the name without initials, since services write `Ada Byron`, `A. Byron` or `Byron A`."""
    name = " ".join(hit.details.get("authors", ())[:1])
    return {part for part in words(name) if len(part) >= _MIN_NAME_LENGTH}


def _have_different_ids(hits: Sequence[Hit]) -> bool:
    dois = {hit.details["doi"] for hit in hits if "doi" in hit.details}
    arxiv_ids = {hit.details["arxiv_id"] for hit in hits if "arxiv_id" in hit.details}
    return len(dois) > 1 or len(arxiv_ids) > 1
