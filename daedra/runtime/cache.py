"""A cache bounded in bytes, applied as a decorator. Identical calls that overlap in time are computed once.

`functools.lru_cache` has neither of these, nor a lifetime for each value.
"""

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
from .deadline import Clock, Deadline

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Rest = ParamSpec("Rest")

_MISSING: Any = object()


class _CacheEntry(NamedTuple):
    value: Any
    size: int
    expires_at: float


@dataclass
class _PendingCall:
    """A call in progress. If it ends with neither a value nor an error, one of the waiters computes it again."""

    waiters: list[threading.Event] = field(default_factory=list)
    value: Any = _MISSING
    error: DaedraError | None = None


class Cache:
    """Thread-safe. When it is full, the least recently used entries are evicted."""

    def __init__(self, max_bytes: int, clock: Clock = time.monotonic) -> None:
        self._max_bytes = max_bytes
        self._clock = clock
        self._lock = threading.Lock()
        self._entries: OrderedDict[Hashable, _CacheEntry] = OrderedDict()
        self._pending: dict[Hashable, _PendingCall] = {}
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
                value: Value = self._get_or_compute(
                    (function, key), deadline, lambda: function(key, deadline, *args, **kwargs), ttl
                )
                return value

            return wrapper

        return decorate

    def get(self, function: Callable[..., Any], key: Hashable) -> Any:
        """The decorated function's cached answer for `key`, or None. The function is not called."""
        with self._lock:
            value = self._lookup((function, key))
        return None if value is _MISSING else value

    def put(self, function: Callable[..., Any], key: Hashable, value: object, seconds: float) -> None:
        """Make `value` the decorated function's answer for `key`, in place of any older one."""
        self._store((function, key), value, seconds)

    def forget(self, function: Callable[..., Any], key: Hashable) -> None:
        with self._lock:
            entry = self._entries.pop((function, key), None)
            if entry:
                self.size -= entry.size

    def _get_or_compute(
        self, key: Hashable, deadline: Deadline, compute: Callable[[], Any], ttl: Callable[[Any], float]
    ) -> Any:
        while True:
            with self._lock:
                value = self._lookup(key)
                if value is not _MISSING:
                    return value
                call = self._pending.get(key)
                if call is None:
                    call = self._pending[key] = _PendingCall()
                    break
                # Each waiter has an event of its own, so that its cancellation wakes no other.
                wake_up = threading.Event()
                call.waiters.append(wake_up)
            with deadline.on_cancel(wake_up.set):
                wake_up.wait(deadline.remaining())
            if call.value is not _MISSING:
                return call.value
            if call.error:
                raise call.error
            deadline.check()
        return self._compute(key, call, deadline, compute, ttl)

    def _compute(
        self,
        key: Hashable,
        call: _PendingCall,
        deadline: Deadline,
        compute: Callable[[], Any],
        ttl: Callable[[Any], float],
    ) -> Any:
        # If this caller was cancelled or ran out of time, its outcome is not shared: the waiters may have more time.
        try:
            value = compute()
            if not (deadline.cancelled or deadline.expired):
                call.value = value
            self._store(key, value, ttl(value))
            return value
        except DaedraError as error:
            if not (deadline.cancelled or deadline.expired):
                call.error = error
            raise
        finally:
            with self._lock:
                del self._pending[key]
            for wake_up in call.waiters:
                wake_up.set()

    def _lookup(self, key: Hashable) -> Any:
        """The value, or _MISSING if there is none or it has expired. The caller holds the lock."""
        entry = self._entries.get(key)
        if entry is None:
            return _MISSING
        if entry.expires_at <= self._clock():
            self.size -= self._entries.pop(key).size
            return _MISSING
        self._entries.move_to_end(key)
        return entry.value

    def _store(self, key: Hashable, value: Any, seconds: float) -> None:
        if seconds <= 0 or not self._max_bytes:
            return
        size = size_of((key, value))
        if size > self._max_bytes:
            return
        with self._lock:
            older = self._entries.pop(key, None)
            if older:
                self.size -= older.size
            self._entries[key] = _CacheEntry(value, size, self._clock() + seconds)
            self.size += size
            while self.size > self._max_bytes:
                _, evicted = self._entries.popitem(last=False)
                self.size -= evicted.size


def size_of(value: object) -> int:
    """The bytes that a value takes, including what its tuples, lists, dictionaries and dataclasses contain."""
    total = 0
    pending = [value]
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
