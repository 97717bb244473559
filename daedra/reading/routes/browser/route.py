"""When a page is rendered, and what the Reader gets of it."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from ....errors import CancelledError
from ....models.picture import Picture
from ...job import BROWSER, ReadJob
from ...scripts import wants_rendering
from ..base import Route, RouteReply, RouteResources

if TYPE_CHECKING:
    from .browser import Browser


class BrowserRoute(Route):
    """It starts from the reply that the direct route got, so it is never used after a block."""

    name = BROWSER
    label = "The browser"
    third_party = False

    def __init__(self, resources: RouteResources) -> None:
        super().__init__(resources)
        self._browser: Browser | None = None
        self._closed = False
        self._lock = threading.Lock()

    def accepts(self, job: ReadJob) -> bool:
        return job.request.render != "never" and wants_rendering(job)

    def get(self, url: str, job: ReadJob) -> RouteReply:
        from .rendering import render

        return render(self._shared_browser(), job, self.resources)

    def picture(self, job: ReadJob, page: int) -> Picture:
        """One screen of `job.last_reply`."""
        from .rendering import take_picture

        return take_picture(self._shared_browser(), job, self.resources, page)

    def _shared_browser(self) -> Browser:
        from .browser import Browser

        with self._lock:
            if self._closed:
                raise CancelledError("cancelled")
            if self._browser is None:
                self._browser = Browser(self.resources.settings)
            return self._browser

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._browser:
            self._browser.close()
