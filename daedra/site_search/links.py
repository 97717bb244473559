"""What a site says about a passage where it links to it, often in plainer words than the passage's own.

"To sort a list in place, use `list.sort`" leads a question about sorting to that method's entry. The links are stored
with the passage that holds them and followed when a question is asked, so pages can be indexed in any order.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import unquote

from ..crawling.scope import page_key
from ..crawling.store.pages import PageRecord, PageStatus, PageTable
from ..excerpts.passages.question import Question
from ..excerpts.passages.score import bm25
from ..excerpts.passages.split import Link, Passage
from ..reading.local_files import is_file_address
from .index import SiteIndex, page_id_of

_WORDS_ON_EACH_SIDE = 10
_TARGETS = 30
# The best link to a target counts in full, and each further one this share of the one before.
_NEXT_LINK_SHARE = 0.5


def link_scores(
    index: SiteIndex,
    pages: PageTable,
    passages: Mapping[int, Passage],
    records: Mapping[int, PageRecord],
    question: Question,
    weights: Mapping[str, float],
) -> dict[int, float]:
    """For the passages that these link to, how well the words around the links match the question."""
    by_address = defaultdict(list)
    for passage_id, passage in passages.items():
        best: dict[str, float] = {}
        for link in passage.links:
            score = bm25(question.count(_words_around(passage.body.text, link)), weights, relative_length=1)
            best[link.address] = max(score, best.get(link.address, 0))
        own_url = records[page_id_of(passage_id)].url
        for address, score in best.items():
            by_address[own_url + address if address.startswith("#") else address].append(score)
    totals = {
        address: sum(score * _NEXT_LINK_SHARE**rank for rank, score in enumerate(sorted(scores, reverse=True)))
        for address, scores in by_address.items()
    }
    found: dict[int, float] = {}
    for address in sorted(filter(totals.get, totals), key=lambda address: -totals[address])[:_TARGETS]:
        url, _, fragment = address.partition("#")
        record = pages.get(url if is_file_address(url) else page_key(url))
        if record and record.status is PageStatus.KEPT and (target := index.passage_at(record.id, unquote(fragment))):
            found.setdefault(target, totals[address])
    return found


def _words_around(text: str, link: Link) -> str:
    before = text[: link.start].rsplit(maxsplit=_WORDS_ON_EACH_SIDE)[-_WORDS_ON_EACH_SIDE:]
    after = text[link.end :].split(maxsplit=_WORDS_ON_EACH_SIDE)[:_WORDS_ON_EACH_SIDE]
    return " ".join((*before, text[link.start : link.end], *after))
