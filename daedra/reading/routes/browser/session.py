"""One run of the browser program. Playwright's objects work only on the thread that made them, which is this one."""

from __future__ import annotations

import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from ....errors import ConfigError, DaedraError, ExtractionError
from ....runtime.optional import dependencies_of
from .messages import PageRequest, PageResponse, Screenshot, Snapshot, Tab
from .program import can_use_sandbox, isolation_flags
from .watcher import REPORT_FUNCTION, SCRIPT

with dependencies_of("Rendering"):
    from playwright import sync_api as playwright

_POLL_MS = 10
_SKIPPED_KINDS = frozenset({"media", "texttrack", "manifest", "ping", "eventsource"})
_KINDS_ONLY_FOR_PICTURES = frozenset({"image", "font"})
_SCREEN: playwright.ViewportSize = {"width": 1280, "height": 1024}
# Screens overlap, because a fixed header may cover the top of each.
_SCREEN_STEP = 900
_KEEP_SCROLLED = "if (window === top) setInterval(() => scrollTo({top: %d, behavior: 'instant'}), 50)"
_COUNT_SCREENS = f"1 + Math.max(0, Math.ceil((document.scrollingElement.scrollHeight - innerHeight) / {_SCREEN_STEP}))"
# Other tabs wait while a picture is taken.
_SCREENSHOT_MS = 10_000
# No call to a healthy browser takes this long, since none waits for a page's scripts.
_STALL_SECONDS = 30.0
_STOP_SECONDS = 5.0


class BrowserLostError(ExtractionError):
    """The browser crashed or was stopped. A new one may succeed."""


class BrowserSession:
    """The public methods may be called from any thread. They queue work for the session's thread."""

    def __init__(self, program: str, user_agent: str, idle_seconds: float) -> None:
        self._program = program
        self._user_agent = user_agent
        self._idle_seconds = idle_seconds
        self._commands: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._lock = threading.Lock()
        self._tabs: set[Tab] = set()
        self._ended = False
        self._last_active = time.monotonic()
        self.process_id: int | None = None
        # Only the session's thread uses these three.
        self._browser: playwright.Browser
        self._pages: dict[Tab, playwright.Page] = {}
        self._waiting: dict[Tab, dict[PageRequest, playwright.Route]] = {}
        self._thread = threading.Thread(target=self._run, name="daedra-browser", daemon=True)

    def open(self, tab: Tab) -> bool:
        """False if this session is over, and another is needed."""
        with self._lock:
            is_stalled = time.monotonic() - self._last_active > _STALL_SECONDS
            if self._ended or is_stalled:
                return False
            self._tabs.add(tab)
            self._commands.put(partial(self._open, tab))
            if self._thread.ident is None:
                self._thread.start()
        return True

    def answer(self, tab: Tab, request: PageRequest, response: PageResponse | None) -> None:
        """None makes the request fail."""
        self._commands.put(partial(self._answer, tab, request, response))

    def take_screenshot(self, tab: Tab) -> None:
        """It arrives among the tab's events."""
        self._commands.put(partial(self._take_screenshot, tab))

    def close(self, tab: Tab) -> None:
        with self._lock:
            self._tabs.discard(tab)
        self._commands.put(partial(self._close, tab))

    def stop(self) -> None:
        """End the program, by force if it does not respond."""
        self._end(BrowserLostError("the browser was stopped"))
        self._commands.put(lambda: None)
        if self._thread.is_alive():
            self._thread.join(_STOP_SECONDS)
        if self._thread.is_alive() and self.process_id:
            with suppress(OSError):
                os.kill(self.process_id, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._thread.join(_STOP_SECONDS)

    def stop_if_idle(self) -> None:
        with self._lock:
            if self._tabs:
                return
            self._ended = True
        self.stop()

    def _end(self, error: DaedraError) -> None:
        with self._lock:
            self._ended = True
            for tab in self._tabs:
                tab.events.put(error)
            self._tabs.clear()

    def _run(self) -> None:
        try:
            with socket.socket() as dead_proxy, playwright.sync_playwright() as driver:
                # A port that is bound without listening refuses connections, and no other program can take it.
                dead_proxy.bind(("127.0.0.1", 0))
                self._launch(driver, dead_proxy.getsockname()[1])
                try:
                    self._serve()
                finally:
                    for tab in list(self._pages):
                        self._close(tab)
                self._browser.close()
        except Exception as error:  # Playwright raises a plain Exception when its driver dies.
            if self.process_id is None:
                self._end(_launch_error(self._program, error))
        finally:
            self._end(BrowserLostError("the browser crashed"))

    def _launch(self, driver: playwright.Playwright, dead_port: int) -> None:
        self._browser = driver.chromium.launch(
            executable_path=self._program,
            args=isolation_flags(dead_port),
            chromium_sandbox=can_use_sandbox(),
            timeout=_STALL_SECONDS * 1000,
        )
        self._browser.on("disconnected", lambda browser: self._end(BrowserLostError("the browser crashed")))
        processes = self._browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
        self.process_id = next(process["id"] for process in processes if process["type"] == "browser")

    def _serve(self) -> None:
        idle_since = time.monotonic()
        while not self._ended:
            self._last_active = time.monotonic()
            try:
                command = self._commands.get(block=not self._pages, timeout=min(1.0, self._idle_seconds))
            except Empty:
                self._receive_events()
            else:
                command()
                idle_since = time.monotonic()
            with self._lock:
                if not self._tabs and time.monotonic() - idle_since > self._idle_seconds:
                    self._ended = True

    def _receive_events(self) -> None:
        """Playwright calls its handlers only while one of its own calls is waiting."""
        if not self._pages:
            return
        tab, page = next(iter(self._pages.items()))
        try:
            page.wait_for_timeout(_POLL_MS)
        except playwright.Error:
            self._lose(tab, "the page crashed or closed itself")

    def _open(self, tab: Tab) -> None:
        if tab not in self._tabs:
            return  # Its caller has given up already.
        context = self._browser.new_context(
            user_agent=self._user_agent,
            service_workers="block",
            accept_downloads=False,
            viewport=_SCREEN if tab.screen else None,
        )
        page = self._pages[tab] = context.new_page()
        self._waiting[tab] = {}
        page.on("crash", lambda page: tab.events.put(ExtractionError("the page crashed the browser's tab")))
        page.expose_binding(REPORT_FUNCTION, partial(_report, tab))
        page.add_init_script(SCRIPT)
        if tab.screen and tab.screen > 1:
            page.add_init_script(_KEEP_SCROLLED % ((tab.screen - 1) * _SCREEN_STEP))
        context.route("**/*", lambda route: self._intercept(tab, page, route))
        # Unlike `goto`, this returns at once, and so leaves this thread free to answer the request.
        page.evaluate("url => { setTimeout(() => location.replace(url)) }", tab.url)

    def _intercept(self, tab: Tab, page: playwright.Page, route: playwright.Route) -> None:
        request = None
        # The tab may close at any moment, which fails Playwright's calls.
        with suppress(playwright.Error):
            request = _page_request(route.request, page, tab)
        if request and tab in self._waiting:
            self._waiting[tab][request] = route
            tab.events.put(request)
        else:
            _end_route(route, None, "failed")

    def _answer(self, tab: Tab, request: PageRequest, response: PageResponse | None) -> None:
        if route := self._waiting.get(tab, {}).pop(request, None):
            _end_route(route, response)

    def _take_screenshot(self, tab: Tab) -> None:
        if tab not in self._pages:
            return
        # The screenshot would wait for fonts that are still loading. Later requests of this tab fail at once.
        for route in self._waiting.pop(tab, {}).values():
            _end_route(route, None)
        page = self._pages[tab]
        try:
            # Unlike `evaluate`, this has a timeout, for a page that runs an endless loop.
            screens = page.wait_for_function(_COUNT_SCREENS, timeout=_SCREENSHOT_MS).json_value()
            png = page.screenshot(timeout=_SCREENSHOT_MS, animations="disabled")
        except playwright.Error:
            tab.events.put(ExtractionError("the page did not respond when its picture was taken"))
        else:
            tab.events.put(Screenshot(png, screens if isinstance(screens, int) else 1))

    def _lose(self, tab: Tab, reason: str) -> None:
        # If the whole browser is gone, closing finds that out, and its error reaches the tab first.
        self._close(tab)
        tab.events.put(ExtractionError(reason))

    def _close(self, tab: Tab) -> None:
        for route in self._waiting.pop(tab, {}).values():
            _end_route(route, None)
        page = self._pages.pop(tab, None)
        if page:
            with suppress(playwright.Error):
                page.context.close()


def _page_request(request: playwright.Request, page: playwright.Page, tab: Tab) -> PageRequest | None:
    """None for one that the page's text, or its picture if one is wanted, cannot depend on."""
    frame = request.frame
    if request.resource_type in _SKIPPED_KINDS or frame.page is not page:
        return None
    if request.resource_type in _KINDS_ONLY_FOR_PICTURES and not tab.screen:
        return None
    loads_document = request.is_navigation_request()
    asking = frame.parent_frame if loads_document and frame.parent_frame else frame
    while asking.parent_frame and asking.url.startswith("about:"):
        asking = asking.parent_frame
    return PageRequest(
        url=request.url,
        method=request.method,
        headers=request.all_headers(),
        body=request.post_data_buffer,
        kind=request.resource_type,
        initiator=asking.url,
        is_navigation=loads_document and frame.parent_frame is None,
    )


def _end_route(route: playwright.Route, response: PageResponse | None, failure: str = "aborted") -> None:
    """Every route must come here: Playwright keeps a task for each, and prints a warning if one is left pending."""
    if response:
        with suppress(playwright.Error):
            route.fulfill(status=response.status, headers=dict(response.headers), body=response.body)
            return
    with suppress(playwright.Error):
        route.abort(failure)
        return
    # The request or its tab is gone, so nothing is sent. This call ends the task without asking the browser.
    with suppress(playwright.Error):
        route.fallback()


def _report(tab: Tab, source: dict[str, Any], html: object = None, busy: object = True) -> None:
    frame = source["frame"]
    if frame.parent_frame is None and isinstance(html, str | None):
        tab.events.put(Snapshot(frame.url, html, bool(busy)))


def _launch_error(program: str, error: Exception) -> ConfigError:
    reason = str(error).partition("\n")[0][:200]
    if "sandboxing failed" in str(error) or "No usable sandbox" in str(error):
        reason = "its sandbox needs user namespaces, or the package chromium-sandbox"
    return ConfigError(f"{program} did not start: {reason}")
