"""Requests under one deadline: proxies, redirects, the size cap and the address guard."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_network
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, urlsplit

from ..errors import ConfigError, DeadlineError, HttpError, InvalidInputError, RefusedError, UnreachableError
from ..models.login import Login
from ..runtime.deadline import Deadline
from ..runtime.optional import dependencies_of
from ..runtime.preloading import preload
from ..settings import Settings
from ..text.urls import DEFAULT_PORTS, clean_url, host_matches, host_of
from .guard import AddressGuard, parse_address
from .logins import OperatorLogins
from .messages import OpeningCheck, Reply, Request
from .sockets import resolve
from .socks_proxy import is_socks

if TYPE_CHECKING:
    from .adapter import Adapter

MAX_REDIRECTS = 10
# Only these follow a redirect to another origin. Any other header may hold a key.
_CROSS_ORIGIN_HEADERS = ("user-agent", "accept", "accept-language")
_PROXIED_LOOKUP_SECONDS = 2.0

log = logging.getLogger(__name__)


class Transport:
    """Thread-safe.

    A client has two: one without a guard for the services that the operator configured, and one with a guard for all
    other addresses. They are separate so that a guarded request never reuses a connection that was not checked.
    """

    def __init__(self, settings: Settings, guard: AddressGuard | None = None) -> None:
        self._settings = settings
        self._guard = guard
        self._logins = OperatorLogins(settings)
        self._adapter: Adapter | None = None
        self._lock = threading.Lock()

    def send(
        self,
        request: Request,
        deadline: Deadline,
        *,
        max_bytes: int,
        follow: Callable[[str], bool] = lambda url: True,
        login: Login | None = None,
        anonymous: bool = False,
        check_opening: OpeningCheck | None = None,
    ) -> Reply:
        """Return the last reply, whatever its status. A redirect is followed if `follow(target)` is true.

        Cookies are kept for this chain of redirects only. A login, given here or by the operator, is added to each
        request on its origin and to no other, unless another site chose the address (`Request.chosen_by`). A redirect
        is such a choice. An `anonymous` request gets neither.
        """
        adapter = self.load(deadline)
        cookies = adapter.new_cookie_jar()
        current = replace(request, headers={"User-Agent": self._settings.user_agent, **request.headers})
        login_withheld = False
        for _ in range(MAX_REDIRECTS + 1):
            deadline.check()
            proxy = self._proxy_for(current.url)
            self._check_host(current.url, deadline, proxied=bool(proxy))
            login_headers = {} if anonymous else self.login_headers(current.url, login, current.chosen_by)
            if current.chosen_by and not login_headers and self.login_headers(current.url, login):
                login_withheld = True
            outgoing = replace(current, headers={**current.headers, **login_headers})
            reply = adapter.exchange(
                outgoing, deadline, proxy=proxy, cookies=cookies, max_bytes=max_bytes, check_opening=check_opening
            )
            log.debug("%s %s: HTTP %d, %d bytes", current.method, host_of(current.url), reply.status, len(reply.body))
            reply = replace(reply, chosen_by=current.chosen_by, login_withheld=login_withheld)
            target = reply.location
            if target is None or not follow(target):
                return replace(reply, request=request)
            current = replace(_redirected(current, reply.status, target), chosen_by=reply.choosers)
        raise too_many_redirects()

    def login_headers(self, url: str, login: Login | None = None, chosen_by: Collection[str] = ()) -> dict[str, str]:
        """What the operator's files and `login` add to a request for `url`. Services get neither file."""
        headers = self._logins.headers_for(url, chosen_by) if self._guard else {}
        return headers | login.headers_for(url, chosen_by) if login else headers

    def has_login_for(self, url: str) -> bool:
        """Whether the operator's files add a header or a cookie to a request for `url`."""
        return bool(self._logins.headers_for(url))

    def logins_digest(self) -> str:
        """Stands for all that the operator's files hold."""
        return self._logins.digest()

    def load(self, deadline: Deadline) -> Adapter:
        """Import the HTTP libraries, if this is the first use."""
        preload(f"{__package__}.adapter", deadline.check)
        with self._lock, dependencies_of("Using the network"):
            if self._adapter is None:
                from .adapter import Adapter

                self._adapter = Adapter(self._guard, self._settings.ca_bundle)
            return self._adapter

    def close(self) -> None:
        with self._lock:
            if self._adapter:
                self._adapter.close()

    def _check_host(self, url: str, deadline: Deadline, *, proxied: bool) -> None:
        if self._guard is None:
            return
        host = host_of(url)
        self._guard.check_host(host)
        if proxied and not self._guard.allow_private:
            # The proxy resolves the name, so we cannot see which address it connects to.
            # The best we can do is to check what the name resolves to here.
            with suppress(UnreachableError, DeadlineError):
                resolve(host, 0, Deadline(_PROXIED_LOOKUP_SECONDS, deadline), self._guard)
            deadline.check()

    def _proxy_for(self, url: str) -> str | None:
        parts = urlsplit(url)
        proxy = self._settings.https_proxy if parts.scheme == "https" else self._settings.http_proxy
        port = parts.port or DEFAULT_PORTS.get(parts.scheme, 0)
        if not proxy:
            return None
        if any(_no_proxy_matches(entry, host_of(url), port) for entry in self._settings.no_proxy.split(",")):
            return None
        if not host_of(proxy) and not is_socks(proxy):
            variable = f"{parts.scheme.upper()}_PROXY"
            raise ConfigError(f"{variable} must be an http://, https://, socks5:// or socks5h:// address")
        return proxy


def too_many_redirects() -> HttpError:
    return HttpError(f"too many redirects (more than {MAX_REDIRECTS}); the site probably redirects in a loop")


def _no_proxy_matches(entry: str, host: str, port: int) -> bool:
    """Whether an entry of NO_PROXY (`*`, a domain, host:port, an address or a range) covers the host."""
    address = parse_address(host)
    if address:
        with suppress(ValueError):
            return address in ip_network(entry.strip("[]"), strict=False)
    domain = entry.lower().lstrip("*.").removesuffix(f":{port}")
    return entry == "*" or (bool(domain) and host_matches(host, domain))


def _redirected(request: Request, status: int, target: str) -> Request:
    """The request to send after a redirect."""
    try:
        url = clean_url(target)
    except InvalidInputError as error:
        raise RefusedError(f"the redirect was not followed: {error}") from error
    before, after = urlsplit(request.url), urlsplit(url)
    if not _may_share_secrets(before, after):
        headers = {name: value for name, value in request.headers.items() if name.lower() in _CROSS_ORIGIN_HEADERS}
        return Request(url, headers=headers)
    url = after._replace(netloc=before.netloc).geturl()  # A password in the first address still applies.
    if status in (307, 308):  # These two keep the method and the body.
        return replace(request, url=url, params={})
    return Request(url, headers=request.headers)


def _may_share_secrets(before: SplitResult, after: SplitResult) -> bool:
    """Whether a redirect stays on the same origin, or only upgrades it from http to https."""
    is_downgrade = before.scheme == "https" and after.scheme == "http"
    return before.hostname == after.hostname and before.port == after.port and not is_downgrade
