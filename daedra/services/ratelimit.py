"""The token bucket that holds a backend to its pace.

It is written here because its state must be shared between processes.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..models.pace import Pace


@dataclass
class TokenBucket:
    """Counts the tokens spent, not those left, so that a new bucket is full at any pace."""

    spent: float = 0

    def age(self, seconds: float, pace: Pace) -> None:
        self.spent = max(0.0, min(self.spent, pace.requests) - seconds * pace.requests / pace.seconds)

    def wait(self, pace: Pace) -> float:
        """Seconds until there is a token."""
        missing = self.spent + 1 - pace.requests
        return missing * pace.seconds / pace.requests if missing > 1e-6 else 0.0

    def take(self) -> None:
        self.spent += 1
