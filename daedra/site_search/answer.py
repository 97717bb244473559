"""From a question to an answer of a given length, out of the passages that rank best."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from ..crawling.store.site_store import SiteStore
from ..crawling.store.sqlite_crawl_state import count_disallowed, failed_pages
from ..errors import InvalidInputError, RefusedError
from ..excerpts.passages import best_passages
from ..excerpts.passages.question import MAX_PHRASINGS, Question
from ..excerpts.passages.quote import MIN_PIECE_CHARS, Quotation, best_sentences
from ..excerpts.passages.split import Passage
from ..markdown.outline import shortened
from ..models.query import MAX_QUERY_LENGTH
from ..models.site import SiteResult
from ..net.guard import AddressGuard
from ..runtime.arguments import optional_text, texts, whole_number
from ..text.printable import printable_line
from ..text.urls import host_of
from .index import SiteIndex
from .ranking import RankedPassage, rank_passages
from .site_parts import WHOLE_SITE, SitePart

_MAX_ANSWER_CHARS = 1_000_000
# A passage repeats one of another page if they share this much of their words.
_MIN_SHARE_OF_REPEAT = 0.75
# Each result costs its reader an address, a title and headings, so many tiny ones are a poor answer.
_MIN_CHARS_PER_RESULT = 250
_MIN_RESULTS = 3
# The best passages are quoted whole. This last share of an answer holds only the best sentences of the others, which
# gives about three times as many of them a chance.
_SHARE_FOR_SENTENCES = 0.5
_ONLY_HEADING = re.compile(r"#{1,6} [^\n]*\s*")


class SiteQuestion(Question):
    """Raises InvalidInputError."""

    def __init__(self, query: str, max_length: int, phrasings: Sequence[str] = ()) -> None:
        text = printable_line(optional_text("query", query) or "")
        if not text or len(text) > MAX_QUERY_LENGTH:
            raise InvalidInputError(f"query must be a question or some words, of at most {MAX_QUERY_LENGTH} characters")
        others = texts("phrasings", phrasings, MAX_PHRASINGS, MAX_QUERY_LENGTH)
        super().__init__(text, [line for line in map(printable_line, others) if line])
        #: The most characters that the answer's passages may have in all.
        self.max_length = whole_number("max_length", max_length, 1, _MAX_ANSWER_CHARS)


class SiteAnswer(NamedTuple):
    results: tuple[SiteResult, ...]
    #: How many pages were searched, and whether those are all that are stored.
    pages: int
    is_indexed: bool
    #: When the oldest page of the answer, or of the store if nothing matches, was last checked.
    checked_at: float | None
    notes: tuple[str, ...]


class _Choice(NamedTuple):
    """The chosen passages from under one heading or defined term, and in a PDF from one page."""

    best: RankedPassage
    quotation: Quotation

    def result(self, question: SiteQuestion) -> SiteResult:
        page, passage = self.best.page, self.best.passage
        url = passage.address(page.url)
        content, _ = self.quotation.write()
        if len(content) > question.max_length:
            content = best_passages(content, self.best.wording.text, question.max_length) or content
            content = content[: question.max_length]
        return SiteResult(url, page.title, passage.headings, content, passage.page, passage.printed_page or None)


def answer_from(
    store: SiteStore,
    question: SiteQuestion,
    guard: AddressGuard | None,
    index: SiteIndex | None = None,
    part: SitePart = WHOLE_SITE,
) -> SiteAnswer:
    """Raises RefusedError if `guard` refuses the host of every page that matches. Files have no host and no guard."""
    index = index or SiteIndex(store)
    with store.database.snapshot():
        if not index.exists:
            return SiteAnswer((), pages=0, is_indexed=False, checked_at=None, notes=())
        ranking = rank_passages(index if part.page_ids is None else index.within(part.page_ids), store.pages, question)
        if part.first_page:
            on_page = rank_passages(index.within([part.first_page]), store.pages, question).passages
            ranking = ranking._replace(passages=_with_first(on_page, ranking.passages, question.max_length))
        choices = _choose(_permitted(ranking.passages, guard) if guard else ranking.passages, index, question)
        choices.sort(key=lambda choice: (choice.best.page.id != part.first_page, -choice.best.fused_score))
        notes = []
        if not choices:
            notes.append(f'No page matches "{shortened(question.text)}".')
        elif ranking.missing_words:
            notes.append(f"No page has these words: {shortened(', '.join(ranking.missing_words))}.")
            if ranking.nearest_words:
                pairs = ", ".join(f'"{near}" for "{word}"' for word, near in ranking.nearest_words.items())
                notes.append(f"The site's nearest words were searched for too: {pairs}.")
        if choices:
            # Such a note says that the text came from OCR, or where the rest of it is.
            best_page = choices[0].best.page
            notes += [f"On the first result's page: {note}" for note in store.pages.page(best_page).notes]
        failed = len(failed_pages(store.database))
        if failed:
            notes.append(f"Pages that could not be read: {failed:,}.")
        last = store.last_pass()
        if last and last.partial_pages:
            notes.append(f"Long documents that were read only in part: {last.partial_pages:,}.")
        if count_disallowed(store.database):
            notes.append("robots.txt keeps some pages out.")
        checks = [choice.best.page.checked_at for choice in choices]
        return SiteAnswer(
            results=tuple(choice.result(question) for choice in choices),
            pages=index.size().pages if part.page_ids is None else len(part.page_ids),
            is_indexed=index.pages_waiting() == 0,
            checked_at=min(checks) if checks else store.pages.oldest_check(),
            notes=tuple(notes),
        )


def age_text(seconds: float) -> str:
    for unit, unit_seconds in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * unit_seconds:
            return f"{int(seconds / unit_seconds)} {unit}"
    return "under 2 minutes"


def _with_first(on_page: list[RankedPassage], ranked: list[RankedPassage], max_length: int) -> list[RankedPassage]:
    """The page's best passages lead. They take about half of the answer, since it may lie on another page."""
    first: dict[int, RankedPassage] = {}
    chars = 0
    for each in on_page:
        chars += len(each.passage.body.text)
        if first and chars > max_length // 2:
            break
        first[each.id] = each
    return [*first.values(), *(each for each in ranked if each.id not in first)]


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


def _choose(ranked: list[RankedPassage], index: SiteIndex, question: SiteQuestion) -> list[_Choice]:
    """Best first, with at most `question.max_length` characters in all."""
    choices: dict[tuple[int, int, int | None], _Choice] = {}
    quoted_ids: set[int] = set()
    quoted_words: list[tuple[int, set[str]]] = []
    chars_left = question.max_length
    max_results = max(question.max_length // _MIN_CHARS_PER_RESULT, _MIN_RESULTS)
    for candidate in ranked:
        if choices and chars_left < MIN_PIECE_CHARS:
            break
        passage = candidate.passage
        key = (candidate.page.id, passage.division, passage.page)
        if candidate.id in quoted_ids or (key not in choices and len(choices) == max_results):
            continue
        # A heading without text only points to its page, which says nothing new once that page is quoted.
        if _ONLY_HEADING.fullmatch(passage.body.text) and any(page_id == key[0] for page_id, *_ in choices):
            continue
        own_words = set(f"{passage.term} {passage.body.text}".split())
        elsewhere = (words for page_id, words in quoted_words if page_id != candidate.page.id)
        if any(len(own_words & words) >= _MIN_SHARE_OF_REPEAT * len(own_words | words) for words in elsewhere):
            continue
        if candidate.is_brief or chars_left < _SHARE_FOR_SENTENCES * question.max_length:
            passage = best_sentences(passage, candidate.wording, candidate.term_weights)
        choice = choices.get(key) or _Choice(candidate, Quotation())
        room = chars_left + choice.quotation.length
        # The best passage may fill the answer with its table or code block. The others must leave room.
        block = _whole_block(index, candidate, chars_left // 2 if choices else chars_left)
        if block and choice.quotation.add((piece for each in block.values() for piece in each.pieces), room):
            quoted_ids.update(block)
        elif not choice.quotation.add(passage.pieces, room):
            if choices:
                continue
            # Even the best passage is too long, so a part of it is the whole answer.
            choice.quotation.add(passage.pieces, sys.maxsize)
            return [choice]
        choices[key] = choice
        quoted_words.append((candidate.page.id, own_words))
        chars_left = room - choice.quotation.length
    return list(choices.values())


def _whole_block(index: SiteIndex, candidate: RankedPassage, max_chars: int) -> dict[int, Passage]:
    """Every passage of the table or code block that this one is a part of; nothing if that is too long."""
    passages = {candidate.id: candidate.passage}
    first = last = candidate.id
    while sum(len(passage.body.text) for passage in passages.values()) <= max_chars:
        if passages[first].body.is_inside_block and (previous := index.passages([first - 1])):
            passages |= previous
            first -= 1
            continue
        following = index.passages([last + 1]).get(last + 1)
        if following is None or not following.body.is_inside_block:
            return passages if first < last else {}
        last += 1
        passages[last] = following
    return {}
