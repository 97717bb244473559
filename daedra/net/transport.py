"""Requests under one deadline: proxies, redirects, the size cap and the address guard."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_network
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from ..dependencies.optional import dependencies_of
from ..errors import ConfigError, DeadlineError, HttpError, InvalidInputError, RefusedError, UnreachableError
from ..models.deadline import Deadline
from ..models.urls import DEFAULT_PORTS, clean_url, host_matches, host_of
from ..settings import Settings
from .guard import AddressGuard, parse_address
from .messages import Reply, Request
from .sockets import resolve

if TYPE_CHECKING:
    from .adapter import Adapter

MAX_REDIRECTS = 10
# Any other header may hold a key, and stays with the origin that it was meant for.
_PORTABLE_HEADERS = ("user-agent", "accept", "accept-language")
_PROXIED_LOOKUP_SECONDS = 2.0

log = logging.getLogger(__name__)


class Transport:
    """Thread-safe. Endpoints that the operator configured go through a transport without a guard, and other URLs
    through one with it, so that neither reuses the other's connections.
    """

    def __init__(self, settings: Settings, guard: AddressGuard | None = None) -> None:
        self._settings = settings
        self._guard = guard
        self._adapter: Adapter | None = None
        self._lock = threading.Lock()

    def send(
        self, request: Request, deadline: Deadline, *, max_bytes: int, follow: Callable[[str], bool] = lambda url: True
    ) -> Reply:
        """Return the reply, whatever its status, after the redirects whose target `follow` accepts.

        Cookies last for this chain of redirects only.
        """
        adapter = self.load()
        cookies = adapter.new_cookie_jar()
        hop = replace(request, headers={"User-Agent": self._settings.user_agent, **request.headers})
        for _ in range(MAX_REDIRECTS + 1):
            deadline.check()
            proxy = self._proxy_for(hop.url)
            self._check(hop.url, deadline, proxied=bool(proxy))
            reply = adapter.exchange(hop, deadline, proxy=proxy, cookies=cookies, max_bytes=max_bytes)
            log.debug("%s %s: HTTP %d, %d bytes", hop.method, host_of(hop.url), reply.status, len(reply.body))
            target = reply.location
            if target is None or not follow(target):
                return replace(reply, request=request)
            hop = _redirected(hop, reply.status, target)
        raise too_many_redirects()

    def load(self) -> Adapter:
        """Import the HTTP libraries, if this is the first use."""
        with self._lock, dependencies_of("Using the network"):
            if self._adapter is None:
                from .adapter import Adapter

                self._adapter = Adapter(self._guard, self._settings.ca_bundle)
            return self._adapter

    def close(self) -> None:
        with self._lock:
            if self._adapter:
                self._adapter.close()

    def _check(self, url: str, deadline: Deadline, *, proxied: bool) -> None:
        if self._guard is None:
            return
        host = host_of(url)
        self._guard.check_host(host)
        if proxied and not self._guard.allow_private:
            # The proxy resolves the name, so the address cannot be pinned. The local resolver's word is all there is.
            with suppress(UnreachableError, DeadlineError):
                resolve(host, 0, Deadline(_PROXIED_LOOKUP_SECONDS, deadline), self._guard)
            deadline.check()

    def _proxy_for(self, url: str) -> str | None:
        parts = urlsplit(url)
        proxy = self._settings.https_proxy if parts.scheme == "https" else self._settings.http_proxy
        port = parts.port or DEFAULT_PORTS.get(parts.scheme, 0)
        if not proxy or any(_exempts(entry, host_of(url), port) for entry in self._settings.no_proxy.split(",")):
            return None
        if not host_of(proxy):
            variable = f"{parts.scheme.upper()}_PROXY"
            raise ConfigError(f"{variable} must be an http:// or https:// address; SOCKS proxies are not supported")
        return proxy


def too_many_redirects() -> HttpError:
    return HttpError(f"too many redirects (more than {MAX_REDIRECTS}); the site probably redirects in a loop")


def _exempts(entry: str, host: str, port: int) -> bool:
    """Whether an entry of NO_PROXY (`*`, a domain, host:port, an address or a range) covers the host."""
    if address := parse_address(host):
        with suppress(ValueError):
            return address in ip_network(entry.strip("[]"), strict=False)
    domain = entry.lower().lstrip("*.").removesuffix(f":{port}")
    return entry == "*" or (bool(domain) and host_matches(host, domain))


def _redirected(request: Request, status: int, target: str) -> Request:
    try:
        url = clean_url(target)
    except InvalidInputError as error:
        raise RefusedError(f"the redirect was not followed: {error}") from error
    before, after = urlsplit(request.url), urlsplit(url)
    same_origin = before.scheme in (after.scheme, "http") and (before.hostname, before.port) == (
        after.hostname,
        after.port,
    )
    if not same_origin:
        return Request(url, headers={k: v for k, v in request.headers.items() if k.lower() in _PORTABLE_HEADERS})
    url = after._replace(netloc=before.netloc).geturl()  # A password in the address still applies.
    return replace(request, url=url, params={}) if status in (307, 308) else Request(url, headers=request.headers)
