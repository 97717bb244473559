"""The pace of a crawl's requests, which all its threads share."""

from __future__ import annotations

import threading
import time

from ..errors import DeadlineError, RateLimitedError
from ..models.deadline import Clock, Deadline

#: A site that asks for a longer pause ends the crawl.
LONGEST_PAUSE = 120.0
_UNSTATED_PAUSE = 1.0
_FIRST_SPACING, _WIDEST_SPACING = 0.25, 5.0
_RECOVERY = 0.9


class Throttle:
    """Thread-safe. `delay` is the least time between the starts of two requests."""

    def __init__(self, delay: float, clock: Clock = time.monotonic) -> None:
        self.delay = delay
        self._clock = clock
        self._lock = threading.Lock()
        self._last_start = self._paused_until = float("-inf")
        self._spacing = 0.0

    def wait(self, deadline: Deadline) -> None:
        """Raises at once if this request's turn would come too late."""
        while wait := self.take_turn():
            if self._paused_until - self._clock() > min(LONGEST_PAUSE, deadline.remaining()):
                raise CrawlPausedError(f"the site asks for a pause of {wait:.0f} s", wait)
            if wait >= deadline.remaining():
                raise OutOfTimeError(
                    f"at {self.delay:g} s between requests (Crawl-delay or delay_ms), the next is after the deadline"
                )
            deadline.sleep(wait)

    def take_turn(self) -> float:
        """0 if a request may start now, which is then counted; otherwise the seconds to wait."""
        with self._lock:
            now = self._clock()
            wait = max(self._last_start + max(self.delay, self._spacing), self._paused_until) - now
            if wait <= 0:
                self._last_start = now
            return max(wait, 0.0)

    def forget_turns(self) -> None:
        self._last_start = float("-inf")

    def slow_down(self, retry_after: float | None) -> None:
        with self._lock:
            now = self._clock()
            # Refusals of requests that were already under way are the same event.
            if now >= self._paused_until:
                self._spacing = min(max(2 * self._spacing, _FIRST_SPACING), _WIDEST_SPACING)
            self._paused_until = max(
                self._paused_until, now + (_UNSTATED_PAUSE if retry_after is None else retry_after)
            )

    def recover(self) -> None:
        with self._lock:
            self._spacing *= _RECOVERY


class CrawlPausedError(RateLimitedError):
    """The site wants a longer pause than the crawl can make."""


class OutOfTimeError(DeadlineError):
    """No further request can start before the deadline."""
