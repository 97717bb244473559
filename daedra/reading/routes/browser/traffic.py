"""Answering a page's requests from daedra's own transport, so that each passes the guard and the limits."""

from __future__ import annotations

import json
import re
import threading
from dataclasses import replace
from urllib.parse import urldefrag

from ....errors import RefusedError, TooLargeError
from ....models.login import Login, origin_of
from ....models.source import MAX_BODY_BYTES
from ....net.messages import Reply, Request
from ....net.transport import MAX_REDIRECTS, too_many_redirects
from ....runtime.deadline import Deadline
from ....text.urls import clean_url
from ...http_errors import error_for
from ...job import ReadJob
from ..base import RouteResources
from .messages import PageRequest, PageResponse

MAX_REQUESTS = 500
_CODE_KINDS = ("script", "stylesheet")
# The transport sets these itself.
_OWN_HEADERS = ("accept-encoding", "connection", "content-length", "host", "user-agent")
# The first three describe the body as it was sent. A content security policy could stop the watching script.
_DROPPED_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "content-security-policy", "location")
_ALLOW_ORIGIN = "access-control-allow-origin"
# The transport joins repeated headers with commas. A comma in a cookie's date is not followed by `name=`.
_BETWEEN_COOKIES = re.compile(r", (?=[^;,=\s]+=)")


class Traffic:
    """The requests of one page. Thread-safe."""

    def __init__(self, document: Reply, job: ReadJob, resources: RouteResources) -> None:
        self._document: Reply | None = document
        self._site = origin_of(document.url)
        # Every origin that the tab has been to may have chosen the next address.
        self._choosers = job.choosers | document.choosers
        self._job = job
        self._resources = resources
        self._lock = threading.Lock()
        self._requests = 0
        self._bytes = 0
        self.no_store = document.no_store

    def is_needed(self, request: PageRequest) -> bool:
        """A frame of another origin is not read, and reading a page is no reason to PUT or DELETE."""
        if request.kind == "document" and not request.is_navigation:
            return origin_of(request.url) == origin_of(request.initiator)
        return request.method in ("GET", "HEAD", "POST")

    def respond(self, request: PageRequest, deadline: Deadline) -> PageResponse:
        if request.is_navigation:
            return self._navigate(request, deadline)
        # Chromium would follow a redirect without asking us, and fail. So it only gets the last reply.
        # A script then does not learn its final address, so the relative imports of a redirected module may fail.
        current = request
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._send(current, deadline)
            if reply.location is None:
                _check_readable(request, reply)
                return _response(reply)
            current = _redirected(current, reply.status, reply.location)
        raise too_many_redirects()

    def _navigate(self, request: PageRequest, deadline: Deadline) -> PageResponse:
        if self._document:
            document, self._document = self._document, None
            # The browser would guess another encoding than daedra does.
            headers = {**document.headers, "content-type": "text/html; charset=utf-8"}
            return _response(replace(document, headers=headers, body=document.html().encode(errors="replace")))
        self._job.before_redirect(request.url)
        self._job.policy.check_url(request.url)
        self._job.policy.wait_before_redirect(deadline)
        reply = self._send(request, deadline)
        with self._lock:
            self._choosers |= reply.choosers
        if reply.location:
            # Forwarding by script gives the next document its true address.
            target = json.dumps(clean_url(reply.location)).replace("<", "\\u003c")
            headers = {**reply.headers, "content-type": "text/html"}
            body = f"<script>location.replace({target})</script>".encode()
            return _response(replace(reply, status=200, headers=headers, body=body))
        if not reply.ok:
            raise error_for(reply)
        if "html" not in reply.media_type:
            raise RefusedError(f"the page forwards to a file; read that by its own address, {reply.url}")
        return _response(reply)

    def _send(self, request: PageRequest, deadline: Deadline) -> Reply:
        url = urldefrag(clean_url(request.url)).url
        if origin_of(url) == self._site:
            self._job.policy.check_url(url)
        with self._lock:
            self._requests += 1
            if self._requests > MAX_REQUESTS or self._bytes > MAX_BODY_BYTES:
                raise TooLargeError(f"a page may load {MAX_REQUESTS} files and {MAX_BODY_BYTES / 1e6:g} MB")
        # A page must not act with the user's login on another origin.
        is_own_origin = origin_of(url) == origin_of(request.initiator)
        with_login = is_own_origin or (request.is_navigation and request.method == "GET")
        login = self._job.request.login
        cache = self._resources.cache
        key = (url, request.headers.get("cookie"), origin_of(request.initiator), login, self._choosers)
        is_code = request.kind in _CODE_KINDS
        reply: Reply | None = cache.get(Traffic._send, key) if is_code else None
        if reply is None:
            reply = self._download(url, request, deadline, login, with_login)
            if is_code and reply.ok and not reply.no_store and "set-cookie" not in reply.headers:
                # The pages of an app share their scripts, which are often megabytes.
                cache.put(Traffic._send, key, reply, self._resources.settings.cache_ttl)
        with self._lock:
            self._bytes += len(reply.body)
            if reply.no_store and is_own_origin and not is_code:
                self.no_store = True
        return reply

    def _download(
        self, url: str, request: PageRequest, deadline: Deadline, login: Login | None, with_login: bool
    ) -> Reply:
        headers = {
            name.title(): value
            for name, value in request.headers.items()
            if name not in _OWN_HEADERS and not name.startswith((":", "sec-ch-")) and value.isascii()
        }
        body = (request.body or b"") if request.method == "POST" else None
        return self._resources.downloader.exchange(
            Request(url, headers=headers, body=body, chosen_by=self._choosers),
            deadline,
            login=login,
            anonymous=not with_login,
        )


def is_cross_origin(request: PageRequest) -> bool:
    return origin_of(request.url) != origin_of(request.initiator)


def _redirected(request: PageRequest, status: int, target: str) -> PageRequest:
    if origin_of(target) != origin_of(request.url):
        headers = {name: value for name, value in request.headers.items() if name in ("accept", "origin")}
        return replace(request, url=target, method="GET", headers=headers, initiator="")
    return replace(request, url=target, method=request.method if status in (307, 308) else "GET")


def _check_readable(request: PageRequest, reply: Reply) -> None:
    """The browser does not see a redirect to another origin, so its rule for reading one is applied here."""
    is_public = request.kind in (*_CODE_KINDS, "image") or (
        request.kind != "document" and _ALLOW_ORIGIN in reply.headers
    )
    if origin_of(reply.url) != origin_of(request.url) and not is_public:
        raise RefusedError("it redirects to another origin, which does not let the page read it")


def _response(reply: Reply) -> PageResponse:
    headers = {name: value for name, value in reply.headers.items() if name not in _DROPPED_HEADERS}
    # Where this header is missing, Playwright adds one that lets the page read any other site's reply.
    headers.setdefault(_ALLOW_ORIGIN, "https://nobody.invalid")
    if "set-cookie" in headers:
        headers["set-cookie"] = _BETWEEN_COOKIES.sub("\n", headers["set-cookie"])
    return PageResponse(reply.status, headers, reply.body)
