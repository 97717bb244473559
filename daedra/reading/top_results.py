"""A search's `read=`: the best passages of the top results, fetched in parallel and within one size budget."""

from __future__ import annotations

import math
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import zip_longest

from ..errors import DaedraError
from ..excerpts.passages.question import Question
from ..excerpts.view import View, WholePage, narrow
from ..models.page import LoadedPage, Page
from ..models.results import SearchResponse
from ..net.downloader import DownloadPolicy
from ..runtime.deadline import Deadline
from ..text.fitting import share
from ..text.urls import clean_url
from .job import ReadRequest
from .reader import Reader
from .sign_in import LOGIN_WITHHELD

MAX_READ = 5
#: By default the passages have PAGE_BUDGET characters for each page that is wanted, and at most TOTAL_BUDGET in all.
TOTAL_BUDGET = 12_000
PAGE_BUDGET = 6_000
#: A slow page is given up after this long, or after half the time that is left, so that the next can be tried.
PAGE_SECONDS = 8.0
# For each page that is wanted, at most this many results are tried.
_CANDIDATES_PER_PAGE = 4
# A page is judged by its best passages of this length: query words that stand far apart say little.
_SAMPLE_LENGTH = 1500
# With this exponent, a page that has half of the query gets an eighth of the text of one that has all of it.
_EXPONENT = 3
# Each place further down the results lowers a page's weight by this factor.
_RANK_FACTOR = 0.8
# Even a page off the topic gets enough to show what it is.
_MIN_LENGTH = 200
# Whoever can place a result chooses its address, so it gets no login. This stands for them, and is no site's origin.
_CHOSEN_BY_SEARCH = frozenset({"https://search.invalid"})


def read_top_results(
    response: SearchResponse, count: int, words: str, reader: Reader, deadline: Deadline, max_length: int | None = None
) -> SearchResponse:
    """Give `count` results their `content`. One that fails gets a `read_error`, and the next is read instead."""
    results = list(response.results)
    pages: dict[int, LoadedPage] = {}
    page_seconds = min(PAGE_SECONDS, max(deadline.remaining() / 2, 1.0))
    unread_indexes = list(range(min(len(results), count * _CANDIDATES_PER_PAGE)))
    running: dict[Future[LoadedPage], int] = {}
    # A deadline of their own lets the reads be cancelled at the end without cancelling the caller's.
    reads_deadline = Deadline(deadline.seconds, deadline)
    pool = ThreadPoolExecutor(count, thread_name_prefix="daedra-read")
    try:
        while not (reads_deadline.expired or reads_deadline.cancelled):
            while unread_indexes and len(running) + len(pages) < count:
                index = unread_indexes.pop(0)
                future = pool.submit(_read, results[index].url, reader, Deadline(page_seconds, reads_deadline))
                running[future] = index
            if not running:
                break
            for future in wait(running, reads_deadline.remaining(), FIRST_COMPLETED).done:
                index = running.pop(future)
                try:
                    pages[index] = future.result()
                except DaedraError as error:
                    results[index] = replace(results[index], read_error=f"{error.kind}: {error}")
    finally:
        reads_deadline.cancel()
        pool.shutdown(wait=False)
    if deadline.cancelled:
        deadline.check()
    for index in running.values():
        results[index] = replace(results[index], read_error="timeout: the search ran out of time")
    budget = max_length or min(TOTAL_BUDGET, PAGE_BUDGET * count)
    in_order = [pages[index] for index in sorted(pages)]
    whole_pages = [reader.whole_page(loaded, deadline) for loaded in in_order]
    excerpts = passages_by_relevance([loaded.page for loaded in in_order], words, budget, whole_pages)
    for index, excerpt in zip(sorted(pages), excerpts, strict=True):
        results[index] = replace(
            results[index], content=excerpt.content, notes=excerpt.notes, positions=excerpt.positions
        )
    return replace(response, results=tuple(results))


def _read(url: str, reader: Reader, deadline: Deadline) -> LoadedPage:
    request = ReadRequest(clean_url(url), chosen_by=_CHOSEN_BY_SEARCH)
    loaded = reader.read(request, deadline, DownloadPolicy(max_retries=0))
    if not reader.downloader.has_operator_login(loaded.page.url):
        return loaded
    notes = (*loaded.page.notes, f"The page may show less than it would to you: {LOGIN_WITHHELD}.")
    return loaded._replace(page=replace(loaded.page, notes=notes))


def passages_by_relevance(
    pages: Sequence[Page], query: str, budget: int, whole_pages: Sequence[WholePage] = ()
) -> list[Page]:
    """The best passages of each page, together at most `budget` characters. `pages` are in the order of their rank."""
    if not pages:
        return []
    relevance = _relevance(pages, query)
    weights = [max(value, 0.01) ** _EXPONENT * _RANK_FACTOR**rank for rank, value in enumerate(relevance)]
    minimum = min(_MIN_LENGTH, budget // len(pages))
    lengths = [max(0, len(page.content) - minimum) for page in pages]
    shares = share(lengths, weights, budget - minimum * len(pages))
    return [
        narrow(page, View(query=query, max_length=max(1, minimum + extra)), whole_page=whole_page)
        for page, extra, whole_page in zip_longest(pages, shares, whole_pages)
    ]


def _relevance(pages: Sequence[Page], query: str) -> list[float]:
    """How much of the query each page's best passages hold, from 0 to 1. A word that few pages have counts for more."""
    question = Question(query)
    samples = [narrow(page, View(query=query, max_length=_SAMPLE_LENGTH)).content for page in pages]
    terms_of_page = [set(question.count(sample)) for sample in samples]
    rarity = {
        term: math.log(1 + len(pages) / sum(term in terms for terms in terms_of_page))
        for term in set().union(*terms_of_page)
    }
    total = sum(rarity.values()) or 1
    return [sum(rarity[term] for term in terms) / total for terms in terms_of_page]
