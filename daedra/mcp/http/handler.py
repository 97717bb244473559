"""One connection's requests: who may use which route, and JSON-RPC over those of MCP."""

from __future__ import annotations

import logging
import socket
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any

from ...runtime.deadline import CancelToken
from ...version import VERSION
from ..jsonrpc import (
    INTERNAL_ERROR,
    INVALID_REQUEST,
    MAX_MESSAGE_BYTES,
    METHOD_NOT_FOUND,
    Message,
    RpcError,
    RpcRequest,
    check_batch,
    decode,
    encode,
    read_request,
)
from ..revisions import BATCHING_REVISION, STATELESS_REVISION, VERSION_HEADER, Headers, is_stateless
from .context import ServerContext

_SEARXNG_PATH = "/search"
_FIRECRAWL_PREFIXES = ("/v0/", "/v1/", "/v2/")
_METHODS = {
    "/mcp": ("POST",),
    "/rpc": ("POST",),
    "/health": ("GET", "HEAD"),
    "/metrics": ("GET", "HEAD"),
    "/v2/search": ("POST",),
    "/v2/scrape": ("POST",),
    "/v2/map": ("POST",),
    _SEARXNG_PATH: ("GET", "POST"),
}
_LINGER_SECONDS = 2.0

log = logging.getLogger(__name__)


class _RefusalError(Exception):
    def __init__(self, status: HTTPStatus, reason: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status = status
        self.headers = headers or {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # Output is buffered, so that the headers and the body leave in one packet.
    wbufsize = 65_536

    def __init__(self, *args: Any, context: ServerContext) -> None:
        # Set first, because the base class serves the whole connection in its constructor.
        self._context = context
        super().__init__(*args)

    def setup(self) -> None:
        super().setup()
        # The server limits the time for reading; this bounds a write to a client that does not read.
        self.connection.settimeout(self._context.limits.idle_seconds + 1)

    def handle(self) -> None:
        connections, limits = self._context.connections, self._context.limits
        self.handle_one_request()
        while not self.close_connection:
            connections.wait_for_client(self.connection, limits.idle_seconds)
            if not self.rfile.peek(1):  # type: ignore[attr-defined]
                return
            connections.wait_for_client(self.connection, limits.request_seconds)
            self.handle_one_request()

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def version_string(self) -> str:
        return "daedra"

    def log_message(self, format: str, *args: Any) -> None:
        log.debug(format, *args)

    def do_POST(self) -> None:
        self._streaming = False
        self._headers: dict[str, str] = {}
        for name, value in self.headers.items():
            # The values of a repeated header are joined with commas, so that it fails the checks below.
            known = self._headers.get(name.lower())
            self._headers[name.lower()] = value.strip(" \t") if known is None else f"{known}, {value}"
        path = self.path.partition("?")[0].removesuffix("/")
        try:
            self._check_request(path)
            self._route(path, self._read_body())
        except _RefusalError as refusal:
            self._refuse(refusal, path)

    do_GET = do_HEAD = do_DELETE = do_PUT = do_PATCH = do_OPTIONS = do_POST

    def _check_request(self, path: str) -> None:
        access = self._context.access
        reason = access.why_forbidden(self._headers)
        if reason:
            raise _RefusalError(HTTPStatus.FORBIDDEN, reason)
        if path not in _METHODS:
            raise _RefusalError(HTTPStatus.NOT_FOUND, _why_not_found(path))
        if path == _SEARXNG_PATH and access.may_be_from_web_page(self._headers):
            raise _RefusalError(
                HTTPStatus.FORBIDDEN, "browsers may not search; a program with a browser's User-Agent needs a token"
            )
        # Load balancers have no token.
        if path != "/health" and not access.is_authorized(self._headers, any_scheme=path == _SEARXNG_PATH):
            raise _RefusalError(
                HTTPStatus.UNAUTHORIZED, "send Authorization: Bearer TOKEN", {"WWW-Authenticate": "Bearer"}
            )
        if self.command not in _METHODS[path]:
            allowed = ", ".join(_METHODS[path])
            raise _RefusalError(HTTPStatus.METHOD_NOT_ALLOWED, f"{path} takes {allowed}", {"Allow": allowed})

    def _route(self, path: str, body: bytes) -> None:
        if path == "/health":
            self._send(HTTPStatus.OK, encode({"status": "ok", "version": VERSION}))
        elif path == "/metrics":
            self._send(HTTPStatus.OK, self._context.toolbox.client().metrics().encode(), "text/plain; version=0.0.4")
        elif _is_adapted(path):
            self._answer_by_adapter(path, body)
        else:
            self._answer(body, self._headers if path == "/mcp" else None)

    def _read_body(self) -> bytes:
        length = self._headers.get("content-length", "0")
        if "transfer-encoding" in self._headers:
            raise _RefusalError(HTTPStatus.LENGTH_REQUIRED, "send a Content-Length, not chunks")
        if not (length.isascii() and length.isdigit()):
            raise _RefusalError(HTTPStatus.BAD_REQUEST, "Content-Length is not a number")
        if len(length) > 18 or int(length) > MAX_MESSAGE_BYTES:
            raise _RefusalError(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the limit of a body is {MAX_MESSAGE_BYTES} bytes"
            )
        body = self.rfile.read(int(length))
        if len(body) < int(length) or not self._context.connections.begin_serving(self.connection):
            raise ConnectionAbortedError("the request is incomplete")
        return body

    def _answer_by_adapter(self, path: str, body: bytes) -> None:
        from . import adapters
        from .adapters.call import AdapterCall

        toolbox, cancel = self._context.toolbox, CancelToken()
        call = AdapterCall(toolbox.client(), toolbox.tools, self._headers, self.path.partition("?")[2], body, cancel)
        with self._call_slot(), self._context.connections.watching(self.connection, cancel):
            response = adapters.answer(path, call)
        self._send(response.status, encode(response.document), extra=response.headers)

    def _answer(self, body: bytes, headers: Headers) -> None:
        """`headers` is None on /rpc, where MCP's rules for headers, statuses and streams do not hold."""
        status = HTTPStatus.OK
        response: Message | list[Message] | None = None
        try:
            document = decode(body)
            if isinstance(document, list):
                check_batch(document, allowed=(headers or {}).get(VERSION_HEADER) in (None, BATCHING_REVISION))
                answers = [self._answer_in_batch(message) for message in document]
                response = [answer for answer in answers if answer] or None
            else:
                request = read_request(document)
                # Notifications are ignored, even cancellations: without sessions, different clients' ids collide.
                if request and request.id is not None:
                    response = self._dispatch(request, headers)
                    if headers and is_stateless(request, headers):
                        status = _stateless_status(response)
        except RpcError as error:
            stateless = (headers or {}).get(VERSION_HEADER) == STATELESS_REVISION
            status, response = HTTPStatus.BAD_REQUEST, error.response(stateless=stateless)
        if response is None:
            self._send(HTTPStatus.ACCEPTED, b"")
        elif self._streaming:
            self._send_event(response)
        else:
            self._send(status, encode(response))

    def _answer_in_batch(self, message: object) -> Message | None:
        try:
            request = read_request(message)
        except RpcError as error:
            return error.response()
        return self._dispatch(request, None) if request and request.id is not None else None

    def _dispatch(self, request: RpcRequest, headers: Headers) -> Message:
        context = self._context
        if request.method != "tools/call":
            return context.dispatcher.answer(request, headers=headers)
        token = CancelToken()
        # Only the stateless revision treats hanging up as a cancellation.
        cancellable = is_stateless(request, headers)

        def notify(message: Message) -> None:
            try:
                self._send_event(message)
            except OSError:
                if cancellable:
                    token.cancel()

        with self._call_slot(), context.connections.watching(self.connection, token) if cancellable else nullcontext():
            streams = "text/event-stream" in (headers or {}).get("accept", "")
            return context.dispatcher.answer(request, token, notify if streams else None, headers)

    @contextmanager
    def _call_slot(self) -> Iterator[None]:
        if not self._context.call_slots.acquire(blocking=False):
            raise _RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, "too many calls are running", {"Retry-After": "1"})
        try:
            yield
        finally:
            self._context.call_slots.release()

    def _send_headers(self, status: HTTPStatus, headers: Mapping[str, object]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        if self.close_connection or self._context.connections.draining:
            self.send_header("Connection", "close")
        self.end_headers()

    def _send(
        self, status: HTTPStatus, body: bytes, content_type: str = "application/json", extra: Headers = None
    ) -> None:
        type_header = {"Content-Type": content_type} if body else {}
        self._send_headers(status, {**type_header, "Content-Length": len(body), **(extra or {})})
        if self.command != "HEAD":
            self.wfile.write(body)

    def _send_event(self, message: object) -> None:
        if not self._streaming:
            self._streaming = self.close_connection = True
            headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            self._send_headers(HTTPStatus.OK, headers)
        self.wfile.write(b"data: " + encode(message) + b"\n\n")
        self.wfile.flush()

    def _refuse(self, refusal: _RefusalError, path: str) -> None:
        self.close_connection = True
        if _is_adapted(path):
            response = {"success": False, "error": str(refusal)}
        else:
            code = INTERNAL_ERROR if refusal.status >= HTTPStatus.INTERNAL_SERVER_ERROR else INVALID_REQUEST
            stateless = self.headers.get(VERSION_HEADER, "").strip() == STATELESS_REVISION
            response = RpcError(code, str(refusal)).response(stateless=stateless)
        self._send(refusal.status, encode(response), extra=refusal.headers)
        self.wfile.flush()
        # Closing with input unread would reset the connection, and the client might never see the reason.
        self.connection.shutdown(socket.SHUT_WR)
        self._context.connections.wait_for_client(self.connection, _LINGER_SECONDS)
        while self.connection.recv(65_536):
            pass


def _is_adapted(path: str) -> bool:
    """Whether the caller takes this server for Firecrawl or SearXNG."""
    return path == _SEARXNG_PATH or path.startswith(_FIRECRAWL_PREFIXES)


def _why_not_found(path: str) -> str:
    if path.startswith(_FIRECRAWL_PREFIXES):
        return "daedra offers no crawl jobs or other jobs; of Firecrawl's API it has /v2/search, /v2/scrape and /v2/map"
    return "MCP is served at /mcp, by Streamable HTTP; Firecrawl's API is at /v2, and SearXNG's at /search"


def _stateless_status(response: Message) -> HTTPStatus:
    code = response.get("error", {}).get("code")
    if code in (None, INTERNAL_ERROR):
        return HTTPStatus.OK
    return HTTPStatus.NOT_FOUND if code == METHOD_NOT_FOUND else HTTPStatus.BAD_REQUEST
