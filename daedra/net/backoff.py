"""How long to wait before trying again."""

from __future__ import annotations

from ..runtime.deadline import Deadline

FIRST_BACKOFF = 0.4
LONGEST_BACKOFF = 2.0
# A request with less time than this is not worth sending.
_MIN_REQUEST_SECONDS = 0.25


def backoff(attempts: int) -> float:
    """The seconds to wait after this many failed attempts. They double each time, up to a limit."""
    return min(FIRST_BACKOFF * 2.0 ** (attempts - 1), LONGEST_BACKOFF)


def fits(wait: float, deadline: Deadline) -> bool:
    """Whether a wait leaves time for the request after it."""
    return wait + _MIN_REQUEST_SECONDS < deadline.remaining()
