"""The pace of requests to one site, which all the threads of a crawl or a batch share."""

from __future__ import annotations

import math
import threading
import time

from ..errors import DeadlineError, RateLimitedError
from ..runtime.deadline import Clock, Deadline

# All times are in seconds. A site that asks for a longer pause than this is given up.
_MAX_PAUSE = 120.0
# The pause after a rate limit that came without Retry-After.
_DEFAULT_PAUSE = 1.0
# A rate limit also adds a delay between requests, which doubles with each further one and shrinks with each success.
_MIN_BACKOFF = 0.25
_MAX_BACKOFF = 5.0
_BACKOFF_DECAY = 0.9


class LongPauseError(RateLimitedError):
    """The site asks for a longer pause than the caller can wait."""


class OutOfTimeError(DeadlineError):
    """No further request can start before the deadline."""


class Throttle:
    """Thread-safe. `delay` is the least time between the starts of two requests."""

    def __init__(self, delay: float, clock: Clock = time.monotonic) -> None:
        self.delay = delay
        self._clock = clock
        self._lock = threading.Lock()
        self._last_start = -math.inf
        self._paused_until = -math.inf
        self._backoff = 0.0

    def wait(self, deadline: Deadline) -> None:
        """Wait until a request may start. Raises at once if that would be too late."""
        while seconds := self.try_start():
            if self._paused_until - self._clock() > min(_MAX_PAUSE, deadline.remaining()):
                raise LongPauseError(f"the site asks for a pause of {seconds:.0f} s", seconds)
            if seconds >= deadline.remaining():
                raise OutOfTimeError(
                    f"at {self.delay:g} s between requests (Crawl-delay or delay_ms), the next is after the deadline"
                )
            deadline.sleep(seconds)

    def try_start(self) -> float:
        """If a request may start now, record it and return 0; otherwise return the seconds to wait."""
        with self._lock:
            now = self._clock()
            earliest_start = max(self._last_start + max(self.delay, self._backoff), self._paused_until)
            if earliest_start > now:
                return earliest_start - now
            self._last_start = now
            return 0.0

    def skip_next_delay(self) -> None:
        self._last_start = -math.inf

    def slow_down(self, retry_after: float | None) -> None:
        """Record a rate limit."""
        with self._lock:
            now = self._clock()
            # A rate limit during the pause answers a request that was already under way, so it does not count again.
            if now >= self._paused_until:
                self._backoff = min(max(2 * self._backoff, _MIN_BACKOFF), _MAX_BACKOFF)
            pause = _DEFAULT_PAUSE if retry_after is None else retry_after
            self._paused_until = max(self._paused_until, now + pause)

    def recover(self) -> None:
        """Record a success."""
        with self._lock:
            self._backoff *= _BACKOFF_DECAY
