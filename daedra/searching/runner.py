"""Runs the attempts of one search on threads."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Protocol

from ..net.transport import Transport
from ..runtime.deadline import Deadline
from .attempt import Attempt, Outcome


class Runner(Protocol):
    """An attempt is known by its deadline."""

    def start(self, attempt: Attempt, deadline: Deadline) -> None: ...

    def wait(self, seconds: float) -> list[tuple[Deadline, Outcome]]:
        """The attempts that have ended, as soon as there is one."""


#: Gives a runner for this search's deadline.
OpenRunner = Callable[[Deadline], AbstractContextManager[Runner]]


@contextmanager
def open_thread_runner(transport: Transport, deadline: Deadline) -> Iterator[Runner]:
    # Loaded first, so that a missing package is not blamed on the backends, nor its import time.
    transport.load(deadline)
    runner = ThreadRunner(transport)
    with deadline.on_cancel(runner.wake):
        yield runner


class ThreadRunner:
    """Each attempt has its own thread, so that one search's hanging backends never queue another's.

    It uses no ThreadPoolExecutor, because all of a process's executors take one lock to start a thread. In a busy
    process, searches waited for that lock past their deadlines.
    """

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._ended: queue.SimpleQueue[tuple[Deadline, Outcome] | None] = queue.SimpleQueue()

    def start(self, attempt: Attempt, deadline: Deadline) -> None:
        def run() -> None:
            self._ended.put((deadline, attempt.run(self._transport, deadline)))

        threading.Thread(target=run, name="daedra-search").start()

    def wait(self, seconds: float) -> list[tuple[Deadline, Outcome]]:
        ended = []
        with suppress(queue.Empty):
            ended.append(self._ended.get(timeout=seconds))
            while True:
                ended.append(self._ended.get_nowait())
        return [item for item in ended if item]

    def wake(self) -> None:
        self._ended.put(None)
