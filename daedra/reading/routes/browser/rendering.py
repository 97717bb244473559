"""Rendering one page, on the caller's thread: serve its requests until its text settles."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from queue import Empty
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from ....errors import DaedraError, DeadlineError, NoTextError
from ....formats.drawing import page_notes
from ....formats.html.diagnosis import script_shell, source_files
from ....formats.html.tree.document import Document
from ....formats.picture_size import size_of
from ....models.picture import Picture
from ....models.scripts import ScriptReport
from ....net.messages import Reply
from ....runtime.deadline import Deadline
from ....runtime.preloading import preload
from ....text.urls import hash_route, without_credentials
from ...job import ReadJob
from ...sign_in import check_not_sign_in
from ..base import RouteReply, RouteResources
from .browser import Browser
from .messages import PageRequest, PageResponse, Screenshot, Snapshot, Tab
from .traffic import Traffic, is_cross_origin

if TYPE_CHECKING:
    from .session import BrowserSession

#: The most that one page may take, even in a crawl that has an hour.
MAX_SECONDS = 30.0
#: A page whose text never settles is taken as it is after this long.
SETTLE_SECONDS = 10.0
# Quiet time is counted in the page's reports and not by the clock, so a page that is still computing is not quiet.
_QUIET_REPORTS = 3
# A page that still looks unfinished gets about three seconds more.
_QUIET_REPORTS_IF_UNFINISHED = 60
# This fraction of the caller's time is left for converting the page, or for another route.
_RESERVED_TIME = 0.15
_CONNECTIONS = 6
_POLL_SECONDS = 0.005
# Browsers and docsify ask for these in case they exist.
_OPTIONAL_FILES = ("/favicon.ico", "/_sidebar.md", "/_navbar.md", "/_coverpage.md")
_UNFILLED_NOTE = "The page still showed placeholders after its scripts ran, so parts of it may be missing."
_CONTENT_TYPE = "text/html; charset=utf-8"
_SWAGGER_NOTE = "Swagger UI hides each operation's parameters and replies. They are in the specification"
_UNSETTLED_NOTE = "The page was still loading or changing when it was read, so parts of it may be missing."
_FRAMES_NOTE = "Frames from other sites are not loaded, and are empty in the picture."

_Result = TypeVar("_Result")


def render(browser: Browser, job: ReadJob, resources: RouteResources) -> RouteReply:
    """Render `job.last_reply`."""
    return _retrying_if_lost(job, lambda document: _render_once(browser, document, job, resources))


def take_picture(browser: Browser, job: ReadJob, resources: RouteResources, screen: int) -> Picture:
    """One screen of `job.last_reply`, counted from 1."""
    return _retrying_if_lost(job, lambda document: _take_picture_once(browser, document, job, resources, screen))


def _retrying_if_lost(job: ReadJob, attempt: Callable[[Reply], _Result]) -> _Result:
    """If the browser is lost on the way, a new one tries once more."""
    preload(f"{__package__}.session", job.deadline.check)
    from .session import BrowserLostError

    document = job.last_reply
    assert document is not None
    with suppress(BrowserLostError):
        return attempt(document)
    return attempt(document)


def _take_picture_once(
    browser: Browser, document: Reply, job: ReadJob, resources: RouteResources, screen: int
) -> Picture:
    tab = Tab(document.url + job.request.hash_route, screen)
    traffic = Traffic(document, job, resources)
    with browser.opened(tab, job.deadline) as session, closing(_PageLoad(session, tab, traffic, job.deadline)) as load:
        settled = load.wait()
        load.check_not_sign_in(document)
        screenshot = load.screenshot()
    notes = list(page_notes(screen, screenshot.screens))
    if not settled:
        notes.append(_UNSETTLED_NOTE)
    if load.failures:
        notes.append(f"The page may be incomplete: {load.failure_summary()}.")
    if load.has_unloaded_frame:
        notes.append(_FRAMES_NOTE)
    width, height = size_of(screenshot.png)
    return Picture(screenshot.png, "image/png", width, height, tuple(notes))


def _render_once(browser: Browser, document: Reply, job: ReadJob, resources: RouteResources) -> RouteReply:
    tab = Tab(document.url + job.request.hash_route)
    traffic = Traffic(document, job, resources)
    with browser.opened(tab, job.deadline) as session, closing(_PageLoad(session, tab, traffic, job.deadline)) as load:
        settled = load.wait()
    load.check_not_sign_in(document)
    failures = load.failure_summary()
    shown = load.diagnosis()
    if shown.scripts.is_shell:
        raise NoTextError("the page shows no text even after its scripts ran" + (failures and f"; {failures}"))
    notes = []
    if not settled:
        notes.append(_UNSETTLED_NOTE)
    elif shown.scripts.has_placeholders:
        notes.append(_UNFILLED_NOTE)
    if shown.is_swagger_ui:
        notes.append(f"{_SWAGGER_NOTE}: {shown.specification}" if shown.specification else f"{_SWAGGER_NOTE}.")
    if failures:
        notes.append(f"The page may be incomplete: {failures}.")
    return RouteReply(
        load.url,
        load.html.encode(errors="replace"),
        _CONTENT_TYPE,
        notes=tuple(notes),
        no_store=traffic.no_store,
        hash_route=hash_route(load.url),
        partial=not settled,
        incomplete=bool(failures) or shown.scripts.has_placeholders,
        is_all_content=shown.is_swagger_ui,
    )


class _Diagnosis(NamedTuple):
    scripts: ScriptReport
    is_swagger_ui: bool
    specification: str | None


class _PageLoad:
    def __init__(self, session: BrowserSession, tab: Tab, traffic: Traffic, call_deadline: Deadline) -> None:
        self._session = session
        self._tab = tab
        self._traffic = traffic
        self._call_deadline = call_deadline
        self._deadline = Deadline(min(MAX_SECONDS, call_deadline.remaining() * (1 - _RESERVED_TIME)), call_deadline)
        self._pool = ThreadPoolExecutor(_CONNECTIONS, thread_name_prefix="daedra-render")
        self._downloads: dict[Future[PageResponse], PageRequest] = {}
        self._quiet_reports = 0
        self._first_report_at: float | None = None
        self._diagnosis: _Diagnosis | None = None
        self.url = tab.url
        self.html = ""
        self.failures: list[str] = []
        self.has_unloaded_frame = False

    def wait(self) -> bool:
        """Returns whether the page settled. Raises DeadlineError if it showed nothing in time."""
        while not self._deadline.expired:
            self._call_deadline.check()
            self._deliver_downloads()
            try:
                event = self._tab.events.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if isinstance(event, DaedraError):
                self._call_deadline.check()
                raise event
            if isinstance(event, PageRequest):
                self._start_download(event)
                continue
            assert isinstance(event, Snapshot)
            self._record(event)
            if self._is_settled():
                return True
            if self._has_waited_enough():
                return False
        if not self.html:
            raise DeadlineError(f"the page's scripts had not finished loading after {self._deadline.seconds:.1f} s")
        return False

    def screenshot(self) -> Screenshot:
        self._session.take_screenshot(self._tab)
        while True:
            self._call_deadline.check()
            with suppress(Empty):
                event = self._tab.events.get(timeout=_POLL_SECONDS)
                if isinstance(event, DaedraError):
                    raise event
                if isinstance(event, Screenshot):
                    return event

    def check_not_sign_in(self, document: Reply) -> None:
        body = self.html.encode(errors="replace")
        shown = replace(document, url=self.url, headers={"content-type": _CONTENT_TYPE}, body=body)
        check_not_sign_in(document.url, shown)

    def failure_summary(self) -> str:
        """Empty if no request failed."""
        if not self.failures:
            return ""
        return f"{len(self.failures)} of its requests failed, the first being {self.failures[0]}"

    def diagnosis(self) -> _Diagnosis:
        """Of the page as it is now. Its HTML is parsed again only after it has changed."""
        if self._diagnosis is None:
            is_swagger_ui = "opblock-summary" in self.html
            with closing(Document(self.html, self._call_deadline, self.url)) as document:
                specification = source_files.shown_specification(document) if is_swagger_ui else None
                self._diagnosis = _Diagnosis(script_shell.report(document), is_swagger_ui, specification)
        return self._diagnosis

    def close(self) -> None:
        self._deadline.cancel()
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _start_download(self, request: PageRequest) -> None:
        if self._traffic.is_needed(request):
            self._downloads[self._pool.submit(self._traffic.respond, request, self._deadline)] = request
        else:
            self.has_unloaded_frame |= request.kind == "document"
            self._session.answer(self._tab, request, None)

    def _deliver_downloads(self) -> None:
        for future in [future for future in self._downloads if future.done()]:
            request = self._downloads.pop(future)
            self._quiet_reports = 0
            response = None
            try:
                response = future.result()
            except DaedraError as error:
                if request.is_navigation:
                    raise
                self._add_failure(request, str(error))
            if response and response.status in (401, 403) and is_cross_origin(request):
                self._add_failure(request, f"HTTP {response.status}; daedra sends no login to a page's other origins")
            elif response and response.status >= 400:
                self._add_failure(request, f"HTTP {response.status}")
            self._session.answer(self._tab, request, response)

    def _add_failure(self, request: PageRequest, reason: str) -> None:
        # The query may hold a token.
        url = without_credentials(request.url).partition("?")[0]
        matters = request.kind != "stylesheet" or self._tab.screen
        if matters and not url.endswith(_OPTIONAL_FILES):
            self.failures.append(f"{url[:200]} ({reason})")

    def _record(self, snapshot: Snapshot) -> None:
        self._first_report_at = self._first_report_at or time.monotonic()
        self._quiet_reports = 0 if snapshot.busy or self._downloads else self._quiet_reports + 1
        self.url = snapshot.url
        if snapshot.html is not None and snapshot.html != self.html:
            self.html, self._diagnosis = snapshot.html, None

    def _is_settled(self) -> bool:
        if self._quiet_reports == _QUIET_REPORTS:
            return not self._looks_unfinished()
        return self._quiet_reports >= _QUIET_REPORTS_IF_UNFINISHED

    def _has_waited_enough(self) -> bool:
        assert self._first_report_at is not None
        if time.monotonic() - self._first_report_at < SETTLE_SECONDS:
            return False
        # A page that has nothing to show yet may use all its time for a slow download.
        return not (self._downloads and self._looks_unfinished())

    def _looks_unfinished(self) -> bool:
        return self.diagnosis().scripts.is_unfinished
