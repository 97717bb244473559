"""The services' state, which processes share through one SQLite file.

The file never fails a search: on any trouble the store goes on in memory, from the last state that it saw, and tries
the file again later. The requests that it counted meanwhile are then added to the file's counts.

Only a thread of the store's own uses the file, so that a caller can stop waiting at its deadline. That thread writes
all the waiting changes together. Each call of SQLite gives up the GIL, and in a busy process it takes milliseconds to
get it back, so writing them one by one would let the queue grow to seconds.
"""

from __future__ import annotations

import logging
import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..errors import ConfigError, DeadlineError
from ..runtime.deadline import Clock, Deadline
from .state import Result, ServiceState, StateStore
from .state_file import StateFile, is_busy
from .usage import QuotaUsage

_RETRY_SECONDS = 30.0
_FLUSH_SECONDS = 0.25
# Starting a thread is slow in a busy process, so the store's thread waits this long for more work.
_IDLE_SECONDS = 0.2

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Task:
    """Something that the store's thread is asked to do. With neither a change nor a read, it only marks a place."""

    key: str = ""
    change: Callable[[ServiceState], Any] | None = None
    reads: bool = False
    result: Any = None
    error: Exception | None = None
    is_done: bool = False
    #: Set when it is done, and when its caller is cancelled.
    wake_up: threading.Event = field(default_factory=threading.Event)


class SharedStore(StateStore):
    """The file is opened on first use."""

    def __init__(self, folder: str, clock: Clock = time.monotonic) -> None:
        super().__init__()
        self._file = StateFile(folder)
        self._clock = clock
        self._file_lock = threading.Lock()
        self._trouble = ""
        self._retry_at = -math.inf
        #: The requests that were counted while the file could not be used, for each key that changed meanwhile.
        #: Until they are written the file is not read, since its older records would replace those in memory.
        self._unsaved_usage: dict[str, QuotaUsage] = {}
        #: Guards the three below.
        self._changed = threading.Condition()
        self._tasks: list[_Task] = []
        self._thread: threading.Thread | None = None
        self._is_closing = False

    def read(self, keys: Sequence[str], deadline: Deadline | None = None) -> list[ServiceState]:
        self._run(_Task(reads=True), deadline)
        return super().read(keys)

    def edit(self, key: str, change: Callable[[ServiceState], Result], deadline: Deadline | None = None) -> Result:
        result: Result = self._run(_Task(key, change), deadline)
        return result

    def edit_later(self, key: str, change: Callable[[ServiceState], object]) -> None:
        self._submit(_Task(key, change))

    def flush(self, deadline: Deadline | None = None) -> None:
        if self._thread or self._unsaved_usage:
            marker = _Task()
            self._submit(marker)
            _wait_for(marker, Deadline(_FLUSH_SECONDS, deadline) if deadline else None)

    def reset(self) -> None:
        """Delete the file, which also clears a damaged one. Other processes notice and open the new one."""
        self.flush()
        with self._file_lock:
            self._trouble, self._retry_at = "", -math.inf
            self._unsaved_usage.clear()
            super().reset()
            try:
                self._file.delete()
            except OSError as error:
                # Windows cannot delete a file that another process has open.
                if not (isinstance(error, PermissionError) and self._delete_records()):
                    raise ConfigError(f"cannot reset the state in {self.location}: {error.strerror}") from error

    def _delete_records(self) -> bool:
        with self._tolerating_trouble():
            self._file.delete_records()
            return True
        return False

    @property
    def location(self) -> str:
        return self._file.path

    @property
    def trouble(self) -> str:
        return self._trouble

    def close(self) -> None:
        """The store can still be used afterwards, and then opens the file again."""
        self.flush()
        with self._changed:
            self._is_closing = True
            self._changed.notify()
        with self._file_lock:
            self._file.close()

    def _run(self, task: _Task, deadline: Deadline | None) -> Any:
        self._submit(task)
        _wait_for(task, deadline)
        if deadline and not task.is_done:
            with self._changed:
                if task in self._tasks:
                    self._tasks.remove(task)
            if deadline.cancelled:
                deadline.check()
            raise DeadlineError(f"timed out after {deadline.seconds:g} s, waiting for the shared state")
        if task.error:
            raise task.error
        return task.result

    def _submit(self, task: _Task) -> None:
        with self._changed:
            self._tasks.append(task)
            self._is_closing = False
            self._changed.notify()
            if self._thread is None:
                # Not a daemon, so that a program that ends now still writes what it has learnt.
                thread = threading.Thread(target=self._work, name="daedra-state", daemon=False)
                thread.start()
                self._thread = thread

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._tasks or self._is_closing, _IDLE_SECONDS)
                tasks, self._tasks = self._tasks, []
                if not tasks:
                    self._thread = None
                    return
            with self._file_lock:
                self._carry_out(tasks)
            for task in tasks:
                task.is_done = True
                task.wake_up.set()

    def _carry_out(self, tasks: Sequence[_Task]) -> None:
        unwritten: defaultdict[str, list[_Task]] = defaultdict(list)
        for task in tasks:
            if task.change:
                unwritten[task.key].append(task)
        if self._clock() >= self._retry_at:
            with self._tolerating_trouble():
                if self._unsaved_usage:
                    self._save_usage()
                if unwritten:
                    self._write(unwritten)
                if any(task.reads for task in tasks):
                    self._load()
        for key, tasks_of_key in unwritten.items():
            super().edit(key, partial(self._apply_in_memory, key, tasks_of_key))
        if not self._trouble:
            self._file.wait_for_locks(True)

    def _apply_in_memory(self, key: str, tasks: Sequence[_Task], state: ServiceState) -> None:
        before = replace(state.usage)
        _apply(tasks, state)
        after = state.usage
        if after.period_start > before.period_start:
            before = QuotaUsage()
        new = QuotaUsage(after.period_start, after.requests - before.requests, after.checks - before.checks)
        self._unsaved_usage.setdefault(key, QuotaUsage()).add(new)

    def _save_usage(self) -> None:
        for key, _ in self._file.edit({key: partial(_add_usage, usage) for key, usage in self._unsaved_usage.items()}):
            del self._unsaved_usage[key]
        self._trouble = ""

    def _write(self, unwritten: dict[str, list[_Task]]) -> None:
        """Takes each key out of `unwritten` once its tasks' changes are in the file."""
        for key, state in self._file.edit({key: partial(_apply, tasks) for key, tasks in unwritten.items()}):
            del unwritten[key]
            with self._lock:
                self._states[key] = state
        self._trouble = ""

    def _load(self) -> None:
        states = self._file.read()
        with self._lock:
            self._states = defaultdict(ServiceState, states)
        self._trouble = ""

    @contextmanager
    def _tolerating_trouble(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # sqlite3 may be missing, so its error types cannot be named here.
            self._file.close()
            self._trouble = str(error)
            if is_busy(error):
                # A lock may end at any moment, and until we notice, each process spends the quotas on its own. So every
                # use tries the file again, but without waiting.
                self._file.wait_for_locks(False)
            else:
                self._retry_at = self._clock() + _RETRY_SECONDS
            log.info("cannot use %s (%s); keeping the backends' state in memory", self.location, error)


def _apply(tasks: Sequence[_Task], state: ServiceState) -> None:
    for task in tasks:
        assert task.change
        try:
            task.result, task.error = task.change(state), None
        except Exception as error:  # It belongs to the task's caller, and must not end the store's thread.
            task.error = error


def _add_usage(usage: QuotaUsage, state: ServiceState) -> None:
    state.usage.add(usage)


def _wait_for(task: _Task, deadline: Deadline | None) -> None:
    """Until the task is done, or the deadline has passed or is cancelled."""
    if deadline is None:
        task.wake_up.wait()
        return
    with deadline.on_cancel(task.wake_up.set):
        while not (task.wake_up.wait(deadline.remaining()) or deadline.expired):
            pass
