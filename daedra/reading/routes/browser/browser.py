"""A client's one browser: started on first use, closed when idle, and replaced when it crashes."""

from __future__ import annotations

import atexit
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ....errors import CancelledError
from ....runtime.deadline import Deadline
from ....settings import Settings
from .messages import Tab
from .program import find_program

if TYPE_CHECKING:
    from .session import BrowserSession

MAX_TABS = 4
IDLE_SECONDS = 60.0


class Browser:
    """Thread-safe. Raises ConfigError if there is no browser to start."""

    def __init__(self, settings: Settings) -> None:
        self._program = find_program(settings.browser)
        self._user_agent = settings.user_agent
        self._free_tabs = threading.Semaphore(MAX_TABS)
        self._lock = threading.Lock()
        self._closed = False
        self.session: BrowserSession | None = None
        self._process_id = os.getpid()
        atexit.register(self.close)
        _browsers.add(self)

    @contextmanager
    def opened(self, tab: Tab, deadline: Deadline) -> Iterator[BrowserSession]:
        """Load the tab in a context of its own, once fewer than MAX_TABS are open."""
        with deadline.holding(self._free_tabs):
            session = self._open(tab)
            try:
                yield session
            finally:
                session.close(tab)

    def close(self) -> None:
        atexit.unregister(self.close)
        if os.getpid() != self._process_id:
            return  # A forked child is exiting. The browser is its parent's.
        with self._lock:
            self._closed = True
        if self.session:
            self.session.stop()

    def _open(self, tab: Tab) -> BrowserSession:
        from .session import BrowserSession

        with self._lock:
            if self._closed:
                raise CancelledError("cancelled")
            while self.session is None or not self.session.open(tab):
                if self.session:
                    # Stopping a frozen browser takes seconds, which this caller should not lose.
                    threading.Thread(target=self.session.stop, name="daedra-browser-stop").start()
                self.session = BrowserSession(self._program, self._user_agent, IDLE_SECONDS)
            return self.session


_browsers: weakref.WeakSet[Browser] = weakref.WeakSet()


def _stop_idle_browsers() -> None:
    """A forked child would hold the pipes to Playwright's driver, which could then not end before the child does."""
    for browser in list(_browsers):
        if browser.session:
            browser.session.stop_if_idle()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_stop_idle_browsers, after_in_child=_browsers.clear)
