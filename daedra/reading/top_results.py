"""A search's `read=`: the best passages of the top results, fetched in parallel and within one size budget."""

from __future__ import annotations

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace

from ..errors import DaedraError
from ..excerpts.sharing import passages_by_relevance
from ..models.page import Page
from ..models.results import SearchResponse
from ..net.downloader import DownloadPolicy
from ..runtime.deadline import Deadline
from ..text.urls import clean_url
from .job import ReadRequest
from .reader import Reader

MAX_READ = 5
#: By default the passages have PAGE_BUDGET characters for each page that is wanted, and at most TOTAL_BUDGET in all.
TOTAL_BUDGET = 12_000
PAGE_BUDGET = 6_000
#: A slow page is given up after this long, or after half the time that is left, so that the next can be tried.
PAGE_SECONDS = 8.0
# For each page that is wanted, at most this many results are tried.
_CANDIDATES_PER_PAGE = 4


def read_top_results(
    response: SearchResponse, count: int, words: str, reader: Reader, deadline: Deadline, max_length: int | None = None
) -> SearchResponse:
    """Give `count` results their `content`. One that fails gets a `read_error`, and the next is read instead."""
    results = list(response.results)
    pages: dict[int, Page] = {}
    page_seconds = min(PAGE_SECONDS, max(deadline.remaining() / 2, 1.0))
    unread_indexes = list(range(min(len(results), count * _CANDIDATES_PER_PAGE)))
    running: dict[Future[Page], int] = {}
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
    excerpts = passages_by_relevance([pages[index] for index in sorted(pages)], words, budget)
    for index, excerpt in zip(sorted(pages), excerpts, strict=True):
        results[index] = replace(results[index], content=excerpt.content, notes=excerpt.notes)
    return replace(response, results=tuple(results))


def _read(url: str, reader: Reader, deadline: Deadline) -> Page:
    page = reader.read(ReadRequest(clean_url(url)), deadline, DownloadPolicy(max_retries=0))
    # A search converts no more of a long document, so it need not hold the file's bytes.
    return replace(page, remainder=None)
