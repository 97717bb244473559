"""A progress bar on the terminal's last line."""

from __future__ import annotations

import shutil
import sys
import time
from datetime import timedelta

from ..runtime.deadline import Clock
from ..text.printable import printable
from .terminal import takes_escapes

_BAR_WIDTH = 20
_REDRAW_SECONDS = 0.1


class ProgressBar:
    """Draws nothing unless stderr is a terminal."""

    def __init__(self, *, quiet: bool, clock: Clock = time.monotonic) -> None:
        self._is_shown = takes_escapes(sys.stderr) and not quiet
        self._clock = clock
        # The rate counts from the first page, since a resumed crawl starts with pages that took no time now.
        self._first_done = 0
        self._first_at: float | None = None
        self._drawn_at: float | None = None

    def update(self, done: int, total: int, url: str) -> None:
        now = self._clock()
        if self._first_at is None:
            self._first_done, self._first_at = done, now
        if self._drawn_at is None or now - self._drawn_at >= _REDRAW_SECONDS:
            seconds = now - self._first_at
            rate = (done - self._first_done) / seconds if seconds else 0
            self._draw(f"{_figures(done, max(done, total), rate)}  {url.encode('ascii', 'replace').decode()}")
            self._drawn_at = now

    def clear(self) -> None:
        self._draw("")
        self._drawn_at = None

    def _draw(self, line: str) -> None:
        if self._is_shown:
            fitting = printable(line)[: shutil.get_terminal_size().columns - 1]
            print(f"\r\x1b[K{fitting}", end="", file=sys.stderr, flush=True)


def _figures(done: int, total: int, rate: float) -> str:
    filled = _BAR_WIDTH * done // max(total, 1)
    count = f"[{'#' * filled:-<{_BAR_WIDTH}}] {done:,}/{total:,}"
    if not rate:
        return count
    return f"{count}  {rate:.1f} pages/s  {timedelta(seconds=round((total - done) / rate))} left"
