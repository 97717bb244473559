"""From ranked passages to an answer of a given length."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from ..crawling.crawl_pass import CrawlPass
from ..crawling.store.site_store import SiteStore
from ..crawling.store.sqlite_crawl_state import count_disallowed, count_failures
from ..errors import RefusedError
from ..excerpts.passages import GAP, best_passages
from ..excerpts.standalone import StandalonePassage
from ..markdown.outline import shortened
from ..models.site import SiteResult
from ..net.guard import AddressGuard
from ..text.urls import host_of, without_credentials
from .index import SiteIndex
from .question import Question
from .ranking import RankedPassage, rank_passages

# Drop a passage that scores under this share of the best score.
_MIN_SHARE_OF_BEST = 0.25
# A passage repeats one of another page if they share this much of their words.
_MIN_SHARE_OF_REPEAT = 0.75
# Each result costs its reader an address, a title and headings, so many tiny ones are a poor answer.
_MIN_CHARS_PER_RESULT = 250
_MIN_RESULTS = 3
_MIN_PIECE_CHARS = 60
# The best passages are quoted whole. This last share of the answer holds only the best sentences of the others, which
# gives about three times as many of them a chance.
_SHARE_FOR_SENTENCES = 0.5
_MIN_SENTENCE_CHARS = 120
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\.\.\.)(?<!e\.g\.)(?<!i\.e\.) (?=[A-Z`(\[])|\n\n|[。！？]")
_ONLY_HEADING = re.compile(r"#{1,6} [^\n]*\s*")
_NOT_PROSE = re.compile(r"```|~~~|^(?:[ |>]|[-*+] |\d+\. )", re.MULTILINE)


class SiteAnswer(NamedTuple):
    results: tuple[SiteResult, ...]
    #: How many pages were searched, and whether those are all that are stored.
    pages: int
    is_indexed: bool
    #: When the oldest page of the answer, or of the store if nothing matches, was last checked.
    checked_at: float | None
    notes: tuple[str, ...]


class _PassagePart(NamedTuple):
    """A passage, or some sentences of one."""

    passage: StandalonePassage
    gap_before: bool = False
    gap_after: bool = False


class _Quotation:
    """The chosen passages from under one heading or defined term."""

    def __init__(self, best: RankedPassage) -> None:
        self.best = best
        self.pieces: dict[int, _PassagePart] = {}

    def result(self, question: Question) -> SiteResult:
        page, passage = self.best.page, self.best.passage
        url = without_credentials(page.url) + (f"#{passage.fragment}" if passage.fragment else "")
        content = _joined(self.pieces)
        if len(content) > question.max_length:
            content = best_passages(content, question.text, question.max_length) or content[: question.max_length]
        return SiteResult(url, page.title, passage.headings, content)


def answer_from(
    store: SiteStore, question: Question, guard: AddressGuard, index: SiteIndex | None = None
) -> SiteAnswer:
    """Raises RefusedError if `guard` refuses the host of every page that matches."""
    index = index or SiteIndex(store)
    with store.database.snapshot():
        if not index.exists:
            return SiteAnswer((), pages=0, is_indexed=False, checked_at=None, notes=())
        ranking = rank_passages(index, store.pages, question)
        quotations = _choose(_permitted(ranking.passages, guard), index, question, ranking.term_weights)
        notes = []
        if not quotations:
            notes.append(f'No page matches "{shortened(question.text)}".')
        elif ranking.missing_words:
            notes.append(f"No page has these words: {shortened(', '.join(ranking.missing_words))}.")
        if quotations:
            # Such a note says that the text came from OCR, or where the rest of it is.
            best_page = quotations[0].best.page
            notes += [f"On the first result's page: {note}" for note in store.pages.page(best_page).notes]
        failed = count_failures(store.database)
        if failed:
            notes.append(f"Pages that could not be read: {failed:,}.")
        last = CrawlPass.of(store)
        if last and last.partial_pages:
            notes.append(f"Long documents that were read only in part: {last.partial_pages:,}.")
        if count_disallowed(store.database):
            notes.append("robots.txt keeps some pages out.")
        checks = [quotation.best.page.checked_at for quotation in quotations]
        return SiteAnswer(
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


def _choose(
    ranked: list[RankedPassage], index: SiteIndex, question: Question, term_weights: dict[str, float]
) -> list[_Quotation]:
    """Best first, with at most `question.max_length` characters in all."""
    quotations: dict[tuple[int, int], _Quotation] = {}
    quoted_words: list[tuple[int, set[str]]] = []
    chars_left = question.max_length
    max_results = max(question.max_length // _MIN_CHARS_PER_RESULT, _MIN_RESULTS)
    for candidate in ranked:
        if candidate.score < _MIN_SHARE_OF_BEST * ranked[0].score or (quotations and chars_left < _MIN_PIECE_CHARS):
            break
        key = (candidate.page.id, candidate.passage.division)
        quotation = quotations.get(key) or _Quotation(candidate)
        if candidate.id in quotation.pieces or (key not in quotations and len(quotations) == max_results):
            continue
        # A heading without text only points to its page, which says nothing new once that page is quoted.
        if _ONLY_HEADING.fullmatch(candidate.passage.text) and any(page_id == key[0] for page_id, _ in quotations):
            continue
        piece = _PassagePart(candidate.passage)
        if chars_left < _SHARE_FOR_SENTENCES * question.max_length:
            piece = _best_sentences(candidate.passage, question, term_weights)
        room = chars_left + len(_joined(quotation.pieces))
        pieces = quotation.pieces | {candidate.id: piece}
        if len(_joined(pieces)) > room:
            if quotations:
                continue
            # Even the best passage is too long, so a part of it is the whole answer.
            quotation.pieces = pieces
            return [quotation]
        own_words = set(f"{candidate.passage.term} {candidate.passage.text}".split())
        if any(page_id != candidate.page.id and _repeats(own_words, other) for page_id, other in quoted_words):
            continue
        # The best passage may fill the answer with its table or code block. The others must leave room.
        with_block = pieces | _whole_block(index, candidate, chars_left // 2 if quotations else chars_left)
        quotation.pieces = with_block if len(_joined(with_block)) <= room else pieces
        quotations[key] = quotation
        quoted_words.append((candidate.page.id, own_words))
        chars_left = room - len(_joined(quotation.pieces))
    return list(quotations.values())


def _best_sentences(passage: StandalonePassage, question: Question, term_weights: dict[str, float]) -> _PassagePart:
    """The sentence that matches best, and more after it if it is short. Only plain prose is cut."""
    text = passage.text
    if passage.opening or _NOT_PROSE.search(text):
        return _PassagePart(passage)
    bounds = [0, *(match.end() for match in _SENTENCE_END.finditer(text.rstrip())), len(text)]

    def weight(sentence: tuple[int, int]) -> float:
        start, end = sentence
        counts = question.counter.count(text[start:end])
        return sum(term_weights[term] * min(times, 1) for term, times in counts.items())

    start, end = max(pairwise(bounds), key=weight)
    end = next((bound for bound in bounds if bound >= max(end, start + _MIN_SENTENCE_CHARS)), len(text))
    return _PassagePart(passage._replace(text=text[start:end]), gap_before=start > 0, gap_after=end < len(text))


def _repeats(words: set[str], other_words: set[str]) -> bool:
    return len(words & other_words) >= _MIN_SHARE_OF_REPEAT * len(words | other_words)


def _whole_block(index: SiteIndex, candidate: RankedPassage, max_chars: int) -> dict[int, _PassagePart]:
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
            return {passage_id: _PassagePart(passage) for passage_id, passage in pieces.items()} if first < last else {}
        last += 1
        pieces[last] = following
    return {}


def _joined(pieces: dict[int, _PassagePart]) -> str:
    """The passages in page order under their term, with a mark at each gap, and every table and fence valid."""
    if not pieces:
        return ""
    ids = sorted(pieces)
    runs = [[pieces[ids[0]].passage]]
    for previous_id, passage_id in pairwise(ids):
        if passage_id != previous_id + 1 or pieces[previous_id].gap_after or pieces[passage_id].gap_before:
            runs.append([])
        runs[-1].append(pieces[passage_id].passage)
    texts = []
    for run in runs:
        text = "".join(passage.text for passage in run).rstrip()
        texts.append("\n".join(filter(None, (run[0].opening, text, run[-1].closing))))
    body = f"\n\n{GAP}\n\n".join(texts)
    term = runs[0][0].term
    return f"{term}\n\n{body}" if term else body
