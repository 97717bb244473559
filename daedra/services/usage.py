"""Counting requests against a quota, so that it lasts for its whole period.

Half of a quota can be spent at once. The other half is released evenly over the period, so a busy start never leaves
the end of the period without requests.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..models.quota import Quota

#: This many requests are available at once in any case: a quota that small is not worth spreading.
_ALWAYS_AVAILABLE = 10
#: Health checks may use one request in this many.
_REQUESTS_PER_CHECK = 10
_HOUR = 3600.0


@dataclass
class QuotaUsage:
    #: The Unix time at which the counted period began.
    period_start: float = 0
    requests: int = 0
    #: How many of `requests` were health checks.
    checks: int = 0
    #: The start and the count of the period that the clock was in before. A clock that was wrong returns to it.
    previous_start: float = 0
    previous_requests: int = 0

    def age(self, now: float, quota: Quota) -> None:
        start, _ = quota.period_at(now)
        if start == self.period_start:
            return
        counted_before = self.previous_requests if start == self.previous_start else 0
        has_jumped_back = start < self.period_start
        # After two jumps back in a row, the latest period is still the one to remember.
        if not (has_jumped_back and self._is_behind):
            self.previous_start, self.previous_requests = self.period_start, self.requests
        self.period_start = start
        if has_jumped_back:
            self.requests = max(self.requests, counted_before)
        else:
            self.requests, self.checks = counted_before, 0

    def count(self, requests: int, checks: int) -> None:
        self.requests += requests
        self.checks += checks
        # Nobody knows which of the two times is right, so the requests count in both periods.
        if self._is_behind:
            self.previous_requests += requests

    @property
    def _is_behind(self) -> bool:
        """Whether the clock has jumped back from a later period."""
        return self.previous_start > self.period_start

    def add(self, other: QuotaUsage) -> None:
        """Add requests that were counted elsewhere, unless their period is over."""
        if other.period_start > self.period_start:
            self.previous_start, self.previous_requests = self.period_start, self.requests
            self.period_start, self.requests, self.checks = other.period_start, 0, 0
        if other.period_start == self.period_start:
            self.count(other.requests, other.checks)

    def left(self, quota: Quota) -> int:
        return max(0, quota.requests - self.requests)

    def wait(self, quota: Quota, now: float) -> float:
        """Seconds until the next request may be sent."""
        return _wait(self.requests, quota, now)

    def check_wait(self, quota: Quota, now: float) -> float:
        """Seconds until the share of the health checks allows one more."""
        return _wait(self.checks, quota._replace(requests=quota.requests // _REQUESTS_PER_CHECK), now)


def check_interval(quota: Quota | None, now: float) -> float:
    """For how many seconds a success makes a health check unnecessary; 0 if the quota can afford hourly checks.

    At this interval the checks of a working service use half of their share. The rest is for when it fails.
    """
    if quota is None:
        return 0
    start, end = quota.period_at(now)
    interval = 2 * _REQUESTS_PER_CHECK * (end - start) / quota.requests
    return min(interval, end - start) if interval > _HOUR else 0


def _wait(used: int, quota: Quota, now: float) -> float:
    start, end = quota.period_at(now)
    if used >= quota.requests:
        return end - now
    at_once = max(quota.requests // 2, _ALWAYS_AVAILABLE)
    if used < at_once:
        return 0
    reserve = quota.requests - at_once
    # One step more than there are requests, so that the last is released before the period ends.
    step = (end - start) / (reserve + 1)
    return max(0.0, start + (used - at_once + 1) * step - now)
