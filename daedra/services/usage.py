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

    def age(self, now: float, quota: Quota) -> None:
        start, _ = quota.period_at(now)
        # If the clock has jumped back into an earlier period, the counts stay.
        if start > self.period_start:
            self.requests = self.checks = 0
        self.period_start = start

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
