"""A service's state as a plain record, and the store that keeps such records in memory."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ..models.pace import Pace
from ..models.quota import Quota
from ..runtime.deadline import Deadline
from .breaker import Breaker
from .ratelimit import TokenBucket
from .usage import QuotaUsage

Result = TypeVar("Result")


@dataclass
class ServiceState:
    """Pauses are seconds left as of `updated`, never instants, so a clock that jumps back prolongs none of them."""

    updated: float = 0
    bucket: TokenBucket = field(default_factory=TokenBucket)
    breaker: Breaker = field(default_factory=Breaker)
    cooldown: float = 0
    #: `rate_limit` or `key`.
    cooldown_cause: str = "rate_limit"
    #: The length of the last cooldown after a rate limit that named no time. The next one is twice as long.
    last_backoff: float = 0
    #: The fingerprint of the key that was refused.
    refused_key: str = ""
    #: How much longer it counts as having answered lately.
    answered: float = 0
    #: How many times in a row others answered first, and how much longer that count is kept.
    late_times: int = 0
    late_memory: float = 0
    usage: QuotaUsage = field(default_factory=QuotaUsage)
    #: The Unix time at which it last gave results; 0 if it has failed since.
    last_success: float = 0

    def age(self, now: float, pace: Pace, quota: Quota | None) -> None:
        elapsed, self.updated = max(0.0, now - self.updated), now
        self.bucket.age(elapsed, pace)
        self.breaker.age(elapsed)
        if quota:
            self.usage.age(now, quota)
        self.last_success = min(self.last_success, now)
        self.cooldown = max(0.0, self.cooldown - elapsed)
        self.answered = max(0.0, self.answered - elapsed)
        self.late_memory = max(0.0, self.late_memory - elapsed)
        if not self.late_memory:
            self.late_times = 0

    def copy(self) -> ServiceState:
        return replace(self, bucket=replace(self.bucket), breaker=replace(self.breaker), usage=replace(self.usage))


class StateStore:
    """Thread-safe. A store that has to wait for a file raises when the `deadline` passes or is cancelled."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._states: defaultdict[str, ServiceState] = defaultdict(ServiceState)

    def read(self, keys: Sequence[str], deadline: Deadline | None = None) -> list[ServiceState]:
        """Copies of the records."""
        with self._lock:
            return [self._states[key].copy() for key in keys]

    def last_seen(self, key: str) -> ServiceState:
        """A copy of the record as this process last read or wrote it. It never waits."""
        with self._lock:
            return self._states[key].copy()

    def edit(self, key: str, change: Callable[[ServiceState], Result], deadline: Deadline | None = None) -> Result:
        """Apply `change` to the record, atomically. It may be called again, on a newer record."""
        with self._lock:
            return change(self._states[key])

    def edit_later(self, key: str, change: Callable[[ServiceState], object]) -> None:
        """As `edit`, without waiting. Every later call of this store sees the change."""
        self.edit(key, change)

    def flush(self, deadline: Deadline | None = None) -> None:
        """Wait until other processes see the changes too. With a `deadline` it waits only briefly, and never raises."""

    def reset(self) -> None:
        with self._lock:
            self._states.clear()

    @property
    def location(self) -> str | None:
        """The file that holds the state, if any."""
        return None

    @property
    def trouble(self) -> str:
        """Why that file is not in use."""
        return ""

    def close(self) -> None:
        pass
