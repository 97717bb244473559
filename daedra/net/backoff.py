"""How long to wait before trying again."""

from __future__ import annotations

from ..models.deadline import Deadline

FIRST_BACKOFF = 0.4
LONGEST_BACKOFF = 2.0
_REQUEST_ALLOWANCE = 0.25


def backoff(tries: int) -> float:
    return min(FIRST_BACKOFF * 2.0 ** (tries - 1), LONGEST_BACKOFF)


def fits(wait: float, deadline: Deadline) -> bool:
    """Whether a wait leaves time for the request after it."""
    return wait + _REQUEST_ALLOWANCE < deadline.remaining()
