"""Search that reads: the best passages of the top results, fetched at once and within one budget."""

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
#: Characters of passages for all results together, and for one.
TOTAL_BUDGET, PAGE_BUDGET = 12_000, 6_000
#: A page that hangs gives up its place after this long, or after half the time that is left.
PAGE_SECONDS = 8.0
_FAILURES_PER_PLACE = 3


def read_top_results(
    response: SearchResponse, count: int, words: str, reader: Reader, deadline: Deadline
) -> SearchResponse:
    """Give `count` results their `content`. One that fails gets a `read_error`, and the next takes its place."""
    results = list(response.results)
    view = View(query=words, max_length=min(PAGE_BUDGET, TOTAL_BUDGET // count))
    page_seconds = min(PAGE_SECONDS, max(deadline.remaining() / 2, 1.0))
    unread = list(range(min(len(results), count * (1 + _FAILURES_PER_PLACE))))
    running: dict[Future[SearchResult], int] = {}
    reading = Deadline(deadline.seconds, deadline)
    pool = ThreadPoolExecutor(count, thread_name_prefix="daedra-read")
    try:
        places = count
        while not (reading.expired or reading.cancelled):
            while unread and len(running) < places:
                position = unread.pop(0)
                running[pool.submit(_read, results[position], view, reader, Deadline(page_seconds, reading))] = position
            if not running:
                break
            for future in wait(running, reading.remaining(), FIRST_COMPLETED).done:
                result = results[running.pop(future)] = future.result()
                places -= result.content is not None
    finally:
        reading.cancel()
        pool.shutdown(wait=False)
    if deadline.cancelled:
        deadline.check()
    for position in running.values():
        results[position] = replace(results[position], read_error="timeout: the search ran out of time")
    return replace(response, results=tuple(results))


def _read(result: SearchResult, view: View, reader: Reader, deadline: Deadline) -> SearchResult:
    try:
        page = reader.read(ReadRequest(clean_url(result.url)), deadline, DownloadPolicy(max_retries=0))
        passages = narrow(page, view)
        return replace(result, content=passages.content, notes=passages.notes)
    except DaedraError as error:
        return replace(result, read_error=f"{error.kind}: {error}")
