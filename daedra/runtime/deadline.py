"""Cancellation and time limits, handed down from a call to everything that it starts."""

from __future__ import annotations

import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..errors import CancelledError, DeadlineError, InvalidInputError
from .arguments import shown

Clock = Callable[[], float]

_POLL_SECONDS = 0.05


class CancelToken:
    """Pass one as `cancel=` and call `cancel()` from any thread to end that call with a CancelledError."""

    def __init__(self, parent: CancelToken | None = None) -> None:
        if parent is not None and not isinstance(parent, CancelToken):
            raise InvalidInputError(f"cancel, or a token's parent, must be a daedra.CancelToken, not {shown(parent)}")
        self._event = threading.Event()
        self._lock = threading.Lock()
        self._callbacks: list[Callable[[], object]] = []
        self._children: weakref.WeakSet[CancelToken] = weakref.WeakSet()
        # Tokens refer to their children weakly. This reference keeps the parent alive, so that cancelling the
        # grandparent still reaches this token.
        self._parent = parent
        if parent is not None:
            parent.adopt(self)

    def adopt(self, child: CancelToken) -> None:
        """Cancel `child` together with this token."""
        with self._lock:
            self._children.add(child)
        if self.cancelled:
            child.cancel()

    @property
    def cancelled(self) -> bool:
        return self._event.is_set()

    def cancel(self) -> None:
        with self._lock:
            if self.cancelled:
                return
            self._event.set()
            listeners = [*self._callbacks, *(child.cancel for child in self._children)]
        for listener in listeners:
            listener()

    @contextmanager
    def on_cancel(self, callback: Callable[[], object]) -> Iterator[None]:
        """Call `callback` if the token is cancelled before or during the block."""
        with self._lock:
            self._callbacks.append(callback)
            already_cancelled = self.cancelled
        try:
            if already_cancelled:
                callback()
            yield
        finally:
            with self._lock:
                self._callbacks.remove(callback)


class Deadline(CancelToken):
    """A time limit that never outlasts its parent's, and is cancelled with it.

    `on_check` is called at each check of this deadline, and of those made from it.
    """

    def __init__(
        self,
        seconds: float,
        parent: CancelToken | None = None,
        *,
        clock: Clock = time.monotonic,
        on_check: Callable[[], None] | None = None,
    ) -> None:
        super().__init__(parent)
        self.seconds: float = seconds
        self._clock: Clock = parent._clock if isinstance(parent, Deadline) else clock
        self._on_check: Callable[[], None] | None = on_check
        if on_check is None and isinstance(parent, Deadline):
            self._on_check = parent._on_check
        self._end: float = self._clock() + seconds
        if isinstance(parent, Deadline) and parent._end < self._end:
            self.seconds = parent.seconds
            self._end = parent._end

    def share(self, fraction: float) -> Deadline:
        """A deadline after this fraction of the remaining time. Its error still names the caller's timeout."""
        shorter = Deadline(self.remaining() * fraction, self)
        shorter.seconds = self.seconds
        return shorter

    def remaining(self) -> float:
        return max(0.0, self._end - self._clock())

    @property
    def expired(self) -> bool:
        return self._clock() >= self._end

    def check(self) -> None:
        """Raise if the work should stop. Cheap enough for the inner loop of a parser."""
        if self._on_check:
            self._on_check()
        if self.cancelled:
            raise CancelledError("cancelled")
        if self.expired:
            raise DeadlineError(f"timed out after {self.seconds:g} s")

    def sleep(self, seconds: float) -> None:
        """Wait, but raise as soon as the work should stop."""
        self._event.wait(min(seconds, self.remaining()))
        self.check()

    @contextmanager
    def holding(self, semaphore: threading.Semaphore) -> Iterator[None]:
        """As `with semaphore`, but the wait for it raises as soon as the work should stop."""
        while not semaphore.acquire(timeout=_POLL_SECONDS):
            self.check()
        try:
            yield
        finally:
            semaphore.release()
