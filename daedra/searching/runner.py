"""Runs the attempts of one search on threads."""

from __future__ import annotations

import queue
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Protocol

from ..models.deadline import Deadline
from ..net.transport import Transport
from .attempt import Attempt, Outcome


class Runner(Protocol):
    """An attempt is known by its deadline."""

    def start(self, attempt: Attempt, deadline: Deadline) -> None: ...

    def wait(self, seconds: float) -> list[tuple[Deadline, Outcome]]:
        """The attempts that have ended, as soon as there is one."""


#: Gives a runner for this number of backends and this search's deadline.
OpenRunner = Callable[[int, Deadline], AbstractContextManager[Runner]]


@contextmanager
def open_thread_runner(transport: Transport, backends: int, deadline: Deadline) -> Iterator[Runner]:
    # Loaded first, so that a missing package is not blamed on the backends, nor its import time.
    transport.load(deadline)
    runner = ThreadRunner(transport, backends)
    try:
        with deadline.on_cancel(runner.wake):
            yield runner
    finally:
        runner.close()


class ThreadRunner:
    """Each search has its own threads, so that one search's hanging backends never queue another's."""

    def __init__(self, transport: Transport, backends: int) -> None:
        self._transport = transport
        # Twice as many, since an attempt that is overdue may still hold its thread when its retry starts.
        self._pool = ThreadPoolExecutor(2 * backends, thread_name_prefix="daedra-search")
        self._ended: queue.SimpleQueue[tuple[Deadline, Outcome] | None] = queue.SimpleQueue()

    def start(self, attempt: Attempt, deadline: Deadline) -> None:
        self._pool.submit(lambda: self._ended.put((deadline, attempt.run(self._transport, deadline))))

    def wait(self, seconds: float) -> list[tuple[Deadline, Outcome]]:
        ended = []
        with suppress(queue.Empty):
            ended.append(self._ended.get(timeout=seconds))
            while True:
                ended.append(self._ended.get_nowait())
        return [item for item in ended if item]

    def wake(self) -> None:
        self._ended.put(None)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
