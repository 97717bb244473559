"""A cache bounded in bytes, applied as a decorator. Identical calls that overlap share one run."""

from __future__ import annotations

import functools
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from ..errors import DaedraError
from ..models.deadline import Clock, Deadline

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Rest = ParamSpec("Rest")

_MISSING: Any = object()


class _Entry(NamedTuple):
    value: Any
    size: int
    expires: float


@dataclass
class _Run:
    """A call in progress. If it ends with neither value nor error, a waiting caller takes over."""

    waiting: list[threading.Event] = field(default_factory=list)
    value: Any = _MISSING
    error: DaedraError | None = None


class Cache:
    """Thread-safe. When it is full, the entries used longest ago go first."""

    def __init__(self, max_bytes: int, clock: Clock = time.monotonic) -> None:
        self._max_bytes = max_bytes
        self._clock = clock
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._runs: dict[Hashable, _Run] = {}
        self.size = 0

    def cached(
        self, ttl: Callable[[Any], float]
    ) -> Callable[
        [Callable[Concatenate[Key, Deadline, Rest], Value]], Callable[Concatenate[Key, Deadline, Rest], Value]
    ]:
        """Decorate `function(key, deadline, ...)`. Only `key` identifies a call, and errors are never kept.

        `ttl(value)` gives the seconds to keep a value; 0 does not keep it.
        """

        def decorate(
            function: Callable[Concatenate[Key, Deadline, Rest], Value],
        ) -> Callable[Concatenate[Key, Deadline, Rest], Value]:
            @functools.wraps(function)
            def wrapper(key: Key, deadline: Deadline, /, *args: Rest.args, **kwargs: Rest.kwargs) -> Value:
                value: Value = self._get(
                    (function, key), deadline, lambda: function(key, deadline, *args, **kwargs), ttl
                )
                return value

            return wrapper

        return decorate

    def get(self, function: Callable[..., Any], key: Hashable) -> Any:
        """The decorated function's cached answer for `key`, or None. The function is not called."""
        with self._lock:
            value = self._fresh((function, key))
        return None if value is _MISSING else value

    def put(self, function: Callable[..., Any], key: Hashable, value: object, seconds: float) -> None:
        """Make `value` the decorated function's answer for `key`, in place of any older one."""
        self._store((function, key), value, seconds)

    def _get(self, key: Hashable, deadline: Deadline, compute: Callable[[], Any], ttl: Callable[[Any], float]) -> Any:
        while True:
            with self._lock:
                if (value := self._fresh(key)) is not _MISSING:
                    return value
                if (run := self._runs.get(key)) is None:
                    run = self._runs[key] = _Run()
                    break
                run.waiting.append(ended := threading.Event())
            with deadline.on_cancel(ended.set):
                ended.wait(deadline.remaining())
            if run.value is not _MISSING:
                return run.value
            if run.error:
                raise run.error
            deadline.check()
        return self._lead(key, run, deadline, compute, ttl)

    def _lead(
        self, key: Hashable, run: _Run, deadline: Deadline, compute: Callable[[], Any], ttl: Callable[[Any], float]
    ) -> Any:
        # What this caller's own cancellation or time limit cut short is no answer for the others.
        try:
            value = compute()
            if not (deadline.cancelled or deadline.expired):
                run.value = value
            self._store(key, value, ttl(value))
            return value
        except DaedraError as error:
            if not (deadline.cancelled or deadline.expired):
                run.error = error
            raise
        finally:
            with self._lock:
                del self._runs[key]
            for ended in run.waiting:
                ended.set()

    def _fresh(self, key: Hashable) -> Any:
        entry = self._entries.get(key)
        if entry is None:
            return _MISSING
        if entry.expires <= self._clock():
            self.size -= self._entries.pop(key).size
            return _MISSING
        self._entries.move_to_end(key)
        return entry.value

    def _store(self, key: Hashable, value: Any, seconds: float) -> None:
        if seconds <= 0 or not self._max_bytes or (size := size_of((key, value))) > self._max_bytes:
            return
        with self._lock:
            if older := self._entries.pop(key, None):
                self.size -= older.size
            self._entries[key] = _Entry(value, size, self._clock() + seconds)
            self.size += size
            while self.size > self._max_bytes:
                self.size -= self._entries.popitem(last=False)[1].size


def size_of(value: object) -> int:
    """The memory that a value holds through its tuples, dictionaries and dataclasses."""
    total, pending = 0, [value]
    while pending:
        item = pending.pop()
        total += sys.getsizeof(item)
        if isinstance(item, tuple | list):
            pending.extend(item)
        elif isinstance(item, dict):
            pending.extend(item.values())
        elif hasattr(item, "__dataclass_fields__"):
            pending.append(vars(item))
    return total
