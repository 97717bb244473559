"""Connecting through a SOCKS proxy, with PySocks."""

from __future__ import annotations

import socket
from urllib.parse import unquote, urlsplit

from ..errors import ConfigError
from ..runtime.optional import dependencies_of

_SCHEMES = ("socks4", "socks4a", "socks5", "socks5h")
_DEFAULT_PORT = 1080


def is_socks(proxy: str) -> bool:
    return proxy.lower().partition("://")[0] in _SCHEMES


class SocksProxy:
    def __init__(self, url: str) -> None:
        try:
            self._parts = urlsplit(url)
            self.port = self._parts.port or _DEFAULT_PORT
        except ValueError:
            raise ConfigError("the SOCKS proxy's address must look like socks5h://host:1080") from None
        self.host = self._parts.hostname or ""
        #: Whether the proxy looks names up. Otherwise daedra does, and gives it the address that the guard checked.
        self.resolves_names = self._parts.scheme in ("socks4a", "socks5h")

    def new_socket(self, family: int, proxy_address: str) -> socket.socket:
        """A socket whose `connect` goes through the proxy at this IP address."""
        with dependencies_of("A SOCKS proxy"):
            import socks
        sock = socks.socksocket(socket.AddressFamily(family))
        sock.set_proxy(
            socks.SOCKS5 if self._parts.scheme.startswith("socks5") else socks.SOCKS4,
            proxy_address,
            self.port,
            rdns=self.resolves_names,
            username=unquote(self._parts.username or "") or None,
            password=unquote(self._parts.password or "") or None,
        )
        return sock
