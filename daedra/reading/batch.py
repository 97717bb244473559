"""Reading many addresses at once, at a pace that each host can bear."""

from __future__ import annotations

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ..errors import DaedraError, InvalidInputError, RateLimitedError
from ..models.login import origin_of
from ..net.throttle import Throttle
from ..runtime.deadline import CancelToken, Deadline
from ..text.urls import clean_url, host_of
from .local_files import web_address

MAX_CONCURRENCY = 32
CONNECTIONS_PER_HOST = 8
_SECONDS_BETWEEN_REQUESTS = 0.01
# Pages wait for those before them to be taken. This many for each thread are enough to work past a slow one.
_READ_AHEAD = 8

Outcome = TypeVar("Outcome")


def checked_addresses(urls: object, *, one_origin: bool) -> list[str]:
    """The addresses as a list. One that is not valid fails later, in its own place."""
    if isinstance(urls, str | bytes) or not isinstance(urls, Iterable):
        raise InvalidInputError(f"urls must be a list of addresses, not {type(urls).__name__}; for one, use fetch")
    addresses = list(urls)
    origins = set()
    for url in addresses if one_origin else ():
        with suppress(InvalidInputError):
            origins.add(origin_of(clean_url(url)))
    if len(origins) > 1:
        raise InvalidInputError(
            f"the headers would go to {len(origins)} different origins; "
            "fetch each origin on its own, or give each its headers in DAEDRA_HEADERS"
        )
    return addresses


@dataclass
class _HostPace:
    connections: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(CONNECTIONS_PER_HOST))
    throttle: Throttle = field(default_factory=lambda: Throttle(_SECONDS_BETWEEN_REQUESTS))


class Batch(Generic[Outcome]):
    """Calls `fetch` for each address. `lifetime` is cancelled when the caller stops iterating."""

    def __init__(self, fetch: Callable[[str], Outcome], lifetime: CancelToken, page_seconds: float) -> None:
        self._fetch = fetch
        self._lifetime = lifetime
        self._page_seconds = page_seconds
        self._hosts: defaultdict[str, _HostPace] = defaultdict(_HostPace)
        self._lock = threading.Lock()

    def read(self, urls: Sequence[str], concurrency: int) -> Iterator[Outcome | DaedraError]:
        pool = ThreadPoolExecutor(concurrency, thread_name_prefix="daedra-batch")
        pending: deque[Future[Outcome | DaedraError]] = deque()
        try:
            for url in urls:
                pending.append(pool.submit(self._read_one, url))
                if len(pending) > concurrency * _READ_AHEAD:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            self._lifetime.cancel()
            pool.shutdown(wait=False, cancel_futures=True)

    def _read_one(self, url: str) -> Outcome | DaedraError:
        try:
            host = host_of(web_address(url))
            with self._lock:
                pace = self._hosts[host]
            with pace.connections:
                return self._fetch_in_turn(url, pace.throttle)
        except DaedraError as error:
            return error

    def _fetch_in_turn(self, url: str, throttle: Throttle) -> Outcome:
        throttle.wait(Deadline(self._page_seconds, self._lifetime))
        try:
            page = self._fetch(url)
        except RateLimitedError as error:
            throttle.slow_down(error.retry_after)
            raise
        throttle.recover()
        return page
