"""A service's state as a plain record, and the store that keeps such records in memory."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ..models.pace import Pace
from .breaker import Breaker
from .ratelimit import TokenBucket

Result = TypeVar("Result")


@dataclass
class ServiceState:
    """Times are seconds left as of `updated`, never instants, so a clock that jumps back prolongs nothing."""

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

    def age(self, now: float, pace: Pace) -> None:
        elapsed, self.updated = max(0.0, now - self.updated), now
        self.bucket.age(elapsed, pace)
        self.breaker.age(elapsed)
        self.cooldown = max(0.0, self.cooldown - elapsed)
        self.answered = max(0.0, self.answered - elapsed)
        self.late_memory = max(0.0, self.late_memory - elapsed)
        if not self.late_memory:
            self.late_times = 0

    def copy(self) -> ServiceState:
        return replace(self, bucket=replace(self.bucket), breaker=replace(self.breaker))


class StateStore:
    """Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._states: defaultdict[str, ServiceState] = defaultdict(ServiceState)

    def read(self, keys: Sequence[str]) -> list[ServiceState]:
        """Copies of the records."""
        with self._lock:
            return [self._states[key].copy() for key in keys]

    def edit(self, key: str, change: Callable[[ServiceState], Result]) -> Result:
        """Apply `change` to the record, atomically. It may be called again, on a newer record."""
        with self._lock:
            return change(self._states[key])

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
