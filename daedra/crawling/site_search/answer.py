"""From ranked passages to an answer of a given length."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from ...errors import RefusedError
from ...excerpts.passages import GAP, best_passages
from ...excerpts.standalone import StandalonePassage
from ...markdown.outline import shortened
from ...models.site import SiteResult
from ...models.urls import host_of, without_credentials
from ...net.guard import AddressGuard
from ...store.index import SiteIndex
from ...store.site_store import SiteStore
from ...store.sqlite_crawl_state import count_disallowed, count_failures
from .question import Question
from .ranking import RankedPassage, rank_passages

# Drop a passage that scores under this share of the best score.
_MIN_SHARE_OF_BEST = 0.25
# A passage repeats one of another page if they share this much of their words.
_MIN_SHARE_OF_REPEAT = 0.75
# Each result costs its reader an address, a title and headings, so many tiny ones are a poor answer.
_MIN_CHARS_PER_RESULT = 250
_MIN_RESULTS = 3


class Answer(NamedTuple):
    results: tuple[SiteResult, ...]
    #: How many pages were searched, and whether those are all that are stored.
    pages: int
    is_indexed: bool
    #: When the oldest page of the answer, or of the store if nothing matches, was last checked.
    checked_at: float | None
    notes: tuple[str, ...]


class _Quotation:
    """The chosen passages from under one heading or defined term."""

    def __init__(self, best: RankedPassage) -> None:
        self.best = best
        self.passages: dict[int, StandalonePassage] = {}

    def result(self, question: Question) -> SiteResult:
        page, passage = self.best.page, self.best.passage
        url = without_credentials(page.url) + (f"#{passage.fragment}" if passage.fragment else "")
        content = _joined(self.passages)
        if len(content) > question.max_length:
            content = best_passages(content, question.text, question.max_length) or content[: question.max_length]
        return SiteResult(url, page.title, passage.headings, content)


def answer_from(store: SiteStore, question: Question, guard: AddressGuard, index: SiteIndex | None = None) -> Answer:
    """Raises RefusedError if `guard` refuses the host of every page that matches."""
    index = index or SiteIndex(store)
    with store.database.snapshot():
        if not index.exists:
            return Answer((), pages=0, is_indexed=False, checked_at=None, notes=())
        ranking = rank_passages(index, store.pages, question)
        quotations = _choose(_permitted(ranking.passages, guard), index, question.max_length)
        notes = []
        if not quotations:
            notes.append(f'No page matches "{shortened(question.text)}".')
        elif ranking.missing_words:
            notes.append(f"No page has these words: {shortened(', '.join(ranking.missing_words))}.")
        failed = count_failures(store.database)
        if failed:
            notes.append(f"Pages that could not be read: {failed:,}.")
        if count_disallowed(store.database):
            notes.append("robots.txt keeps some pages out.")
        checks = [quotation.best.page.checked_at for quotation in quotations]
        return Answer(
            results=tuple(quotation.result(question) for quotation in quotations),
            pages=index.size().pages,
            is_indexed=index.pages_waiting() == 0,
            checked_at=min(checks) if checks else store.pages.oldest_check(),
            notes=tuple(notes),
        )


def age_text(seconds: float) -> str:
    for unit, unit_seconds in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * unit_seconds:
            return f"{int(seconds / unit_seconds)} {unit}"
    return "under 2 minutes"


def _permitted(ranked: list[RankedPassage], guard: AddressGuard) -> list[RankedPassage]:
    hosts = {url: host_of(url) for url in {each.page.url for each in ranked}}
    refusals = {}
    for host in set(hosts.values()):
        try:
            guard.check_host(host)
        except RefusedError as error:
            refusals[host] = error
    permitted = [each for each in ranked if hosts[each.page.url] not in refusals]
    if refusals and not permitted:
        raise next(iter(refusals.values()))
    return permitted


def _choose(ranked: list[RankedPassage], index: SiteIndex, max_length: int) -> list[_Quotation]:
    """Best first, with at most `max_length` characters in all."""
    quotations: dict[tuple[int, int], _Quotation] = {}
    quoted_words: list[tuple[int, set[str]]] = []
    chars_left = max_length
    max_results = max(max_length // _MIN_CHARS_PER_RESULT, _MIN_RESULTS)
    for candidate in ranked:
        if candidate.score < _MIN_SHARE_OF_BEST * ranked[0].score:
            break
        key = (candidate.page.id, candidate.passage.division)
        if key not in quotations and len(quotations) == max_results:
            continue
        quotation = quotations.get(key) or _Quotation(candidate)
        room = chars_left + len(_joined(quotation.passages))
        passages = quotation.passages | {candidate.id: candidate.passage}
        if len(_joined(passages)) > room:
            if not quotations:
                # Even the best passage is too long, so a part of it is the whole answer.
                quotation.passages = passages
                return [quotation]
            continue
        own_words = set(f"{candidate.passage.term} {candidate.passage.text}".split())
        if any(page_id != candidate.page.id and _repeats(own_words, other) for page_id, other in quoted_words):
            continue
        # The best passage may fill the answer with its table or code block. The others must leave room.
        with_block = passages | _whole_block(index, candidate, room if not quotations else room // 2)
        quotation.passages = with_block if len(_joined(with_block)) <= room else passages
        quotations[key] = quotation
        quoted_words.append((candidate.page.id, own_words))
        chars_left = room - len(_joined(quotation.passages))
    return list(quotations.values())


def _repeats(words: set[str], other_words: set[str]) -> bool:
    return len(words & other_words) >= _MIN_SHARE_OF_REPEAT * len(words | other_words)


def _whole_block(index: SiteIndex, candidate: RankedPassage, max_chars: int) -> dict[int, StandalonePassage]:
    """Every piece of the table or code block that the passage is a piece of; nothing if that is too long."""
    pieces = {candidate.id: candidate.passage}
    first = last = candidate.id
    while sum(len(piece.text) for piece in pieces.values()) <= max_chars:
        if pieces[first].opening and (previous := index.passages([first - 1])):
            pieces |= previous
            first -= 1
            continue
        following = index.passages([last + 1]).get(last + 1)
        if following is None or not following.opening:
            return pieces
        last += 1
        pieces[last] = following
    return {}


def _joined(passages: dict[int, StandalonePassage]) -> str:
    """The passages in page order under their term, with a mark at each gap, and every table and fence valid."""
    if not passages:
        return ""
    ids = sorted(passages)
    runs = [[passages[ids[0]]]]
    for previous_id, passage_id in pairwise(ids):
        if passage_id != previous_id + 1:
            runs.append([])
        runs[-1].append(passages[passage_id])
    texts = []
    for run in runs:
        text = "".join(passage.text for passage in run).rstrip()
        texts.append("\n".join(filter(None, (run[0].opening, text, run[-1].closing))))
    body = f"\n\n{GAP}\n\n".join(texts)
    term = runs[0][0].term
    return f"{term}\n\n{body}" if term else body
