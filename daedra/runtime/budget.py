"""A limited amount that threads share, in the order in which they asked."""

from __future__ import annotations

import math
import threading
import time
from dataclasses import dataclass

from .deadline import Clock, Deadline


@dataclass
class _Share:
    wanted: int = 0
    held: int = 0
    lapses_at: float = math.inf


class Budget:
    """Thread-safe. A holder is any object that stands for one user of the budget.

    The holder that came first never waits. So an amount above the limit is served too, and holders that each need
    more cannot wait for one another for ever.
    """

    def __init__(self, limit: int, clock: Clock = time.monotonic) -> None:
        self._clock = clock
        self.limit = limit
        self.reset()

    def reset(self) -> None:
        """Forget all holders. A forked child needs this, since their threads do not exist there."""
        self._changed = threading.Condition()
        self._shares: dict[object, _Share] = {}

    @property
    def held(self) -> int:
        with self._changed:
            return sum(share.held for share in self._shares.values())

    @property
    def waiting(self) -> int:
        """How many holders are waiting."""
        with self._changed:
            return sum(1 for share in self._shares.values() if share.wanted > share.held)

    def try_acquire(self, holder: object, amount: int) -> bool:
        """Raise the holder's share to `amount` if that fits. If not, the holder has its place in the queue."""
        with self._changed:
            now = self._clock()
            self._shares = {other: share for other, share in self._shares.items() if share.lapses_at > now}
            share = self._shares.setdefault(holder, _Share())
            share.wanted = max(share.held, amount)
            if share.wanted > share.held and not self._fits(share):
                return False
            share.held = share.wanted
            return True

    def acquire(self, holder: object, amount: int, deadline: Deadline) -> None:
        """Wait until the holder's share can be raised to `amount`. Call `release` even if this raises."""
        with deadline.on_cancel(self._wake_all), self._changed:
            deadline.check()
            while not self.try_acquire(holder, amount):
                next_lapse = min(share.lapses_at for share in self._shares.values())
                self._changed.wait(min(next_lapse - self._clock(), deadline.remaining()))
                deadline.check()

    def charge(self, holder: object, amount: int) -> None:
        """Raise the holder's share without waiting, for an amount that is in use already."""
        with self._changed:
            share = self._shares.setdefault(holder, _Share())
            share.held = share.wanted = max(share.held, amount)

    def release_after(self, holder: object, seconds: float) -> None:
        """Let the holder's share lapse, unless it is released before."""
        with self._changed:
            self._shares[holder].lapses_at = self._clock() + seconds
            self._changed.notify_all()

    def release(self, holder: object) -> None:
        """Give up the holder's share or its place in the queue, if it has either."""
        with self._changed:
            if self._shares.pop(holder, None):
                self._changed.notify_all()

    def _fits(self, share: _Share) -> bool:
        """What earlier holders still wait for counts as taken, so that smaller amounts cannot keep them waiting."""
        shares = list(self._shares.values())
        place = next(index for index, other in enumerate(shares) if other is share)
        total = sum(other.wanted for other in shares[: place + 1]) + sum(other.held for other in shares[place + 1 :])
        return place == 0 or total <= self.limit

    def _wake_all(self) -> None:
        with self._changed:
            self._changed.notify_all()
