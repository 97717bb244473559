"""The circuit breaker that keeps searches away from a failing backend.

It is written here because its state must be shared between processes.
"""

from __future__ import annotations

from dataclasses import dataclass

FAILURES_TO_OPEN = 3
FIRST_PAUSE = 30.0
LONGEST_PAUSE = 900.0


def doubled(pause: float) -> float:
    return min(LONGEST_PAUSE, pause * 2 or FIRST_PAUSE)


@dataclass
class Breaker:
    #: In a row.
    failures: int = 0
    #: The length of the current pause; 0 while closed.
    pause: float = 0
    #: Seconds until a probe may pass.
    wait: float = 0

    def age(self, seconds: float) -> None:
        self.wait = max(0.0, self.wait - seconds)

    def pass_request(self, seconds: float) -> bool:
        """Let a request through; true if it is the probe. Others wait for as long as the probe may take."""
        if self.pause:
            self.wait = max(self.wait, seconds)
        return bool(self.pause)

    def succeed(self) -> None:
        self.failures, self.pause, self.wait = 0, 0, 0

    def fail(self, *, probe: bool) -> None:
        self.failures += 1
        # Requests that were already under way when it opened do not lengthen the pause.
        if probe or (not self.pause and self.failures >= FAILURES_TO_OPEN):
            self.wait = self.pause = doubled(self.pause)

    def abandon_probe(self) -> None:
        """The probe showed nothing either way, so the next request may try."""
        self.wait = 0
