"""One HTTP exchange through requests and urllib3. No other module imports them.

An adapter is used without a Session, so there is no .netrc, no shared cookie jar and no reading of the environment.
The pool classes override urllib3's private `_new_conn`, `_get_conn` and `_put_conn`; the transport's tests cover that.
"""

from __future__ import annotations

import http.client
import os
import re
import socket
import ssl
import string
import threading
import zlib
from collections.abc import Iterator
from contextvars import ContextVar
from http import HTTPStatus
from http.cookiejar import CookieJar
from typing import Any
from urllib.parse import quote

import requests
import urllib3
from requests.adapters import DEFAULT_CA_BUNDLE_PATH, HTTPAdapter  # type: ignore[attr-defined, unused-ignore]
from requests.cookies import extract_cookies_to_jar
from requests.structures import CaseInsensitiveDict
from urllib3.connection import HTTPConnection, HTTPSConnection

from ..errors import (
    BadReplyError,
    CertificateError,
    ConfigError,
    DaedraError,
    DeadlineError,
    InvalidInputError,
    NetworkError,
    NotHttpError,
    TooLargeError,
    UnreachableError,
)
from ..runtime.deadline import Deadline
from ..text.urls import host_of, without_credentials
from . import polling
from .decompression import ENCODINGS, decompress
from .guard import AddressGuard
from .header_repair import HeadersTooLargeError, TolerantResponse
from .messages import REDIRECT_STATUSES, OpeningCheck, Reply, Request
from .sockets import SocketWatchdog
from .socks_proxy import SocksProxy, is_socks

_VALIDATOR_HEADERS = ("if-none-match", "if-modified-since")
_CHUNK_BYTES = 65_536
_OPENING_BYTES = 1024
_MAX_ENCODINGS = 5
_MAX_REASON_CHARS = 120
_POOLED_HOSTS = 32
_CONNECTIONS_PER_HOST = 32
_LIBRARY_ERRORS = (OSError, ValueError, zlib.error, urllib3.exceptions.HTTPError, http.client.HTTPException)

# urllib3 passes no argument of ours to its connections, so they find the current request's watchdog here.
_watchdog: ContextVar[SocketWatchdog] = ContextVar("watchdog")


class _WatchedConnection(HTTPConnection):
    response_class = TolerantResponse

    def _new_conn(self) -> socket.socket:
        return _watchdog.get().connect(self._dns_host.strip("[]"), self.port)


class _WatchedTlsConnection(_WatchedConnection, HTTPSConnection):
    pass


class _WatchedPool(urllib3.HTTPConnectionPool):
    ConnectionCls: Any = _WatchedConnection

    def _get_conn(self, timeout: float | None = None) -> Any:
        connection: Any = super()._get_conn(timeout)
        if connection.sock:
            _watchdog.get().watch(connection.sock)
        return connection

    def _put_conn(self, conn: Any) -> None:
        watchdog = _watchdog.get(None)
        if watchdog:
            watchdog.unwatch()
        super()._put_conn(conn)


class _WatchedTlsPool(_WatchedPool, urllib3.HTTPSConnectionPool):
    ConnectionCls = _WatchedTlsConnection


class Adapter(HTTPAdapter):
    """Pools of kept-alive connections, whose addresses were all checked by `guard`, if there is one."""

    def __init__(self, guard: AddressGuard | None, ca_bundle: str | None) -> None:
        super().__init__(pool_connections=_POOLED_HOSTS, pool_maxsize=_CONNECTIONS_PER_HOST)
        self.poolmanager.pool_classes_by_scheme = {"http": _WatchedPool, "https": _WatchedTlsPool}
        self._guard = guard
        self._ca_bundle = ca_bundle
        self._tls: ssl.SSLContext | None = None
        self._lock = threading.RLock()

    @staticmethod
    def new_cookie_jar() -> CookieJar:
        return CookieJar()

    def exchange(
        self,
        request: Request,
        deadline: Deadline,
        *,
        proxy: str | None,
        cookies: CookieJar,
        max_bytes: int,
        check_opening: OpeningCheck | None = None,
    ) -> Reply:
        """Send one request and read its whole reply. Redirects are not followed."""
        prepared = _prepare(request, cookies)
        if proxy and is_socks(proxy):
            # A SOCKS proxy only carries the connection, so requests need not know of it.
            watchdog, proxies = SocketWatchdog(deadline, self._guard, SocksProxy(proxy)), {}
        elif proxy:
            # The operator chose the proxy, so its address is trusted.
            watchdog, proxies = SocketWatchdog(deadline, None), {"all": proxy}
        else:
            watchdog, proxies = SocketWatchdog(deadline, self._guard), {}
        token = _watchdog.set(watchdog)
        try:
            timeout = deadline.remaining() + 1
            with watchdog.running(), self.send(prepared, stream=True, timeout=timeout, proxies=proxies) as response:
                extract_cookies_to_jar(cookies, prepared, response.raw)  # type: ignore[no-untyped-call, unused-ignore]
                body = _read_body(response, deadline, max_bytes, check_opening if response.ok else None)
        except (DaedraError, *_LIBRARY_ERRORS) as error:
            _raise_if_stopped(watchdog, deadline)
            if isinstance(error, DaedraError):
                raise
            raise _translate(error, host_of(request.url)) from error
        finally:
            _watchdog.reset(token)
        # A body without a declared length looks complete even if the watchdog closed the connection early.
        _raise_if_stopped(watchdog, deadline)
        return Reply(request, without_credentials(request.full_url), response.status_code, _headers(response), body)

    def proxy_manager_for(self, proxy: str, **proxy_kwargs: Any) -> Any:
        with self._lock:
            if proxy.startswith("https:"):
                proxy_kwargs["proxy_ssl_context"] = self._tls_context()
            manager = super().proxy_manager_for(proxy, **proxy_kwargs)  # type: ignore[no-untyped-call, unused-ignore]
            manager.pool_classes_by_scheme = self.poolmanager.pool_classes_by_scheme
            return manager

    def build_connection_pool_key_attributes(self, request: Any, verify: Any, cert: Any = None) -> Any:
        host, _ = super().build_connection_pool_key_attributes(request, verify, cert)
        pool_options = {"ssl_context": self._tls_context()} if host["scheme"] == "https" else {}
        return host, pool_options

    def cert_verify(self, conn: Any, url: Any, verify: Any, cert: Any) -> None:
        """Do nothing: the shared TLS context verifies. requests would load the CA bundle for each connection."""

    def _tls_context(self) -> ssl.SSLContext:
        with self._lock:
            if self._tls is None:
                bundle = self._ca_bundle or DEFAULT_CA_BUNDLE_PATH
                context = urllib3.util.create_urllib3_context()
                if polling.IS_NEEDED:
                    context.sslsocket_class = polling.PollingTlsSocket
                try:
                    # SSL_CERT_DIR may list several folders.
                    folders = [path for path in (bundle, *bundle.split(os.pathsep)) if os.path.isdir(path)]
                    for folder in dict.fromkeys(folders):
                        context.load_verify_locations(capath=folder)
                    if not folders:
                        context.load_verify_locations(cafile=bundle)
                except OSError as error:
                    reason = f"cannot load the CA bundle {bundle} (REQUESTS_CA_BUNDLE or SSL_CERT_*): {error.strerror}"
                    raise ConfigError(reason) from error
                self._tls = context
            return self._tls


def _prepare(request: Request, cookies: CookieJar) -> requests.PreparedRequest:
    headers = CaseInsensitiveDict({"Accept": "*/*", "Accept-Encoding": "gzip, deflate"})
    headers.update(request.headers)
    for name, value in headers.items():
        # Checked here because the library's own error would quote the value, which may be a key.
        # An ETag may have bytes above 127. http.client reads and writes them as Latin-1, so they go back as they came.
        checked = re.sub("[\x80-\xff]", "", value) if name.lower() in _VALIDATOR_HEADERS else value
        if not (checked.isascii() and checked.isprintable()):
            raise InvalidInputError(f"the {name} header must be one line of ASCII text")
    jar: Any = cookies
    given_cookies = headers.pop("Cookie", "")
    try:
        prepared = requests.Request(
            request.method, request.full_url, headers, data=request.form or request.body, json=request.json, cookies=jar
        ).prepare()
    except ValueError as error:
        raise InvalidInputError(f"cannot request {without_credentials(request.url)}: not a valid address") from error
    if given_cookies:
        prepared.headers["Cookie"] = _merge_cookies(given_cookies, str(prepared.headers.get("Cookie", "")))
    return prepared


def _merge_cookies(given: str, received: str) -> str:
    """A cookie that the site set during the redirects replaces the user's cookie of the same name."""
    newer = [cookie for cookie in received.split("; ") if cookie]
    names = {cookie.partition("=")[0] for cookie in newer}
    kept = [cookie for cookie in given.split("; ") if cookie.partition("=")[0] not in names]
    return "; ".join(kept + newer)


def _headers(response: requests.Response) -> dict[str, str]:
    headers = {name.lower(): value for name, value in response.headers.items()}
    if "location" in headers:
        # Some servers send the header twice, and requests would join both values into one address.
        location = response.raw.headers.getlist("location")[0]
        # http.client reads header bytes as Latin-1; escaping them keeps the address that the server meant.
        headers["location"] = quote(location.strip(), string.punctuation, encoding="latin-1")
    return headers


def _read_body(
    response: requests.Response, deadline: Deadline, max_bytes: int, check_opening: OpeningCheck | None
) -> bytes:
    declared_size = response.raw.length_remaining
    if response.status_code in REDIRECT_STATUSES and (declared_size is None or declared_size > _CHUNK_BYTES):
        # A redirect's body is read only so that the connection can be reused, which is not worth a long download.
        return b""
    too_large = TooLargeError(f"the reply is larger than the limit of {max_bytes / 1e6:g} MB")
    if declared_size is not None and declared_size > max_bytes:
        raise too_large
    _check_not_a_part(response)
    chunks = []
    size = 0
    opening = b""
    for chunk in _body_chunks(response):
        deadline.check()
        size += len(chunk)
        if size > max_bytes:
            raise too_large
        chunks.append(chunk)
        if check_opening:
            opening += chunk[: _OPENING_BYTES - len(opening)]
            check_opening(opening, response.headers.get("content-type"), max(size, declared_size or 0))
    return b"".join(chunks)


def _body_chunks(response: requests.Response) -> Iterator[bytes]:
    """The decompressed body, in the pieces in which it arrives."""
    listed = response.headers.get("content-encoding", "").lower().replace(",", " ").split()
    encodings = [encoding for encoding in listed if encoding != "identity"]
    if len(encodings) > _MAX_ENCODINGS:
        raise BadReplyError(f"the reply is compressed {len(encodings)} times over; the limit is {_MAX_ENCODINGS}")
    is_ours_to_decode = set(encodings) <= set(ENCODINGS)
    chunks: Iterator[bytes] = iter(
        lambda: response.raw.read1(_CHUNK_BYTES, decode_content=not is_ours_to_decode) or b"", b""
    )
    # The header lists them in the order in which they were applied.
    for encoding in reversed(encodings) if is_ours_to_decode else ():
        chunks = decompress(chunks, encoding)
    return chunks


def _check_not_a_part(response: requests.Response) -> None:
    """Some servers answer 206 although no range was asked for. That is harmless if the range is the whole."""
    if response.status_code != HTTPStatus.PARTIAL_CONTENT or "Range" in response.request.headers:
        return
    span = re.fullmatch(r"bytes (\d{1,18})-(\d{1,18})/(\d{1,18})", response.headers.get("content-range", "").strip())
    if span and int(span[2]) - int(span[1]) + 1 < int(span[3]):
        raise BadReplyError(f"the server sent only a part of the content (HTTP 206, {span[0]})")


def _raise_if_stopped(watchdog: SocketWatchdog, deadline: Deadline) -> None:
    deadline.check()
    if watchdog.interrupted:
        raise DeadlineError(f"timed out after {deadline.seconds:g} s")


def _translate(error: BaseException, host: str) -> DaedraError:
    """The libraries' own messages quote whole URLs, so only the root cause is passed on."""
    causes = _causes(error)
    for cause in reversed(causes):
        if isinstance(cause, ssl.SSLCertVerificationError):
            reason = getattr(cause, "verify_message", "it names another host")
            return CertificateError(
                f"the TLS certificate of {host} is not trusted ({reason}); for a private CA, set REQUESTS_CA_BUNDLE"
            )
        if isinstance(cause, urllib3.exceptions.DecodeError | zlib.error):
            return BadReplyError(f"the compressed reply of {host} is damaged")
        if isinstance(cause, http.client.IncompleteRead):
            return NetworkError(f"the reply of {host} was cut short")
        if isinstance(cause, HeadersTooLargeError | http.client.LineTooLong):
            return BadReplyError(f"the reply of {host} cannot be read: {cause}")
        # A connection that closes before any reply is a BadStatusLine too, but also an OSError, and worth a retry.
        if isinstance(cause, http.client.BadStatusLine | http.client.UnknownProtocol) and not isinstance(
            cause, OSError
        ):
            return NotHttpError(f"the reply of {host} is not valid HTTP: it has no status line")
    root_cause = causes[-1]
    reason = "the reply is not valid HTTP"
    if isinstance(root_cause, OSError):
        reason = root_cause.strerror or str(root_cause)
    reason = reason[:_MAX_REASON_CHARS]
    if isinstance(error, requests.exceptions.ProxyError):
        # A proxy refuses the tunnel to a host that is mistyped or forbidden, so retrying until the deadline is no use.
        return UnreachableError(f"the connection to {host} through the proxy failed: {reason}")
    return NetworkError(f"the connection to {host} failed: {reason}")


def _causes(error: BaseException) -> list[BaseException]:
    """The error, its cause, and so on down to the root cause."""
    causes = []
    cause: BaseException | None = error
    while cause is not None and cause not in causes:
        causes.append(cause)
        # Behind a proxy, urllib3 wraps an error without raising it, so the cause is only among the arguments.
        wrapped = (argument for argument in cause.args if isinstance(argument, BaseException))
        cause = cause.__cause__ or cause.__context__ or next(wrapped, None)
    return causes
