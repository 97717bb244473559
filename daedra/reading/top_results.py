"""A search's `read=`: the best passages of the top results, fetched in parallel and within one size budget."""

from __future__ import annotations

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace

from ..errors import DaedraError
from ..excerpts.view import View, narrow
from ..models.deadline import Deadline
from ..models.results import SearchResponse, SearchResult
from ..models.urls import clean_url
from ..net.downloader import DownloadPolicy
from .job import ReadRequest
from .reader import Reader

MAX_READ = 5
#: The most characters of passages, for all results together and for one.
TOTAL_BUDGET = 12_000
PAGE_BUDGET = 6_000
#: A slow page is given up after this long, or after half the time that is left, so that the next can be tried.
PAGE_SECONDS = 8.0
# For each page that is wanted, at most this many results are tried.
_CANDIDATES_PER_PAGE = 4


def read_top_results(
    response: SearchResponse, count: int, words: str, reader: Reader, deadline: Deadline
) -> SearchResponse:
    """Give `count` results their `content`. One that fails gets a `read_error`, and the next is read instead."""
    results = list(response.results)
    view = View(query=words, max_length=min(PAGE_BUDGET, TOTAL_BUDGET // count))
    page_seconds = min(PAGE_SECONDS, max(deadline.remaining() / 2, 1.0))
    unread_indexes = list(range(min(len(results), count * _CANDIDATES_PER_PAGE)))
    running: dict[Future[SearchResult], int] = {}
    # A deadline of their own lets the reads be cancelled at the end without cancelling the caller's.
    reads_deadline = Deadline(deadline.seconds, deadline)
    pool = ThreadPoolExecutor(count, thread_name_prefix="daedra-read")
    try:
        still_needed = count
        while not (reads_deadline.expired or reads_deadline.cancelled):
            while unread_indexes and len(running) < still_needed:
                index = unread_indexes.pop(0)
                future = pool.submit(_read, results[index], view, reader, Deadline(page_seconds, reads_deadline))
                running[future] = index
            if not running:
                break
            for future in wait(running, reads_deadline.remaining(), FIRST_COMPLETED).done:
                index = running.pop(future)
                results[index] = future.result()
                if results[index].content is not None:
                    still_needed -= 1
    finally:
        reads_deadline.cancel()
        pool.shutdown(wait=False)
    if deadline.cancelled:
        deadline.check()
    for index in running.values():
        results[index] = replace(results[index], read_error="timeout: the search ran out of time")
    return replace(response, results=tuple(results))


def _read(result: SearchResult, view: View, reader: Reader, deadline: Deadline) -> SearchResult:
    try:
        page = reader.read(ReadRequest(clean_url(result.url)), deadline, DownloadPolicy(max_retries=0))
        passages = narrow(page, view)
        return replace(result, content=passages.content, notes=passages.notes)
    except DaedraError as error:
        return replace(result, read_error=f"{error.kind}: {error}")
