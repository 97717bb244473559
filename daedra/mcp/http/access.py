"""Who may call the server. The Origin and Host checks keep out web pages, even those that use DNS rebinding."""

from __future__ import annotations

import hmac
import re
from collections.abc import Mapping
from ipaddress import ip_address
from typing import NamedTuple

from ...errors import ConfigError
from ...runtime.arguments import shown
from ...settings import Settings

_LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})
_AUTHORITY = r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+))(?::(?P<port>\d{1,5}))?"
_DEFAULT_PORTS = {"http": "80", "https": "443"}


class Origin(NamedTuple):
    scheme: str
    host: str
    port: str | None


class Access:
    """Raises ConfigError if `address` is not loopback and there is no token, or if an allowed origin is malformed."""

    def __init__(self, settings: Settings, address: str) -> None:
        self._token = settings.http_token
        loopback = ip_address(address).is_loopback
        if not loopback and not self._token:
            raise ConfigError(f"serving on {address} needs a bearer token; set DAEDRA_HTTP_TOKEN")
        self._own_names = _LOOPBACK_NAMES | {address} if loopback else frozenset()
        # None accepts any Host. A server that other machines can reach does not know its names unless they are listed.
        self._hosts: frozenset[str] | None = None
        if loopback or settings.http_hosts:
            self._hosts = _LOOPBACK_NAMES | {address, *settings.http_hosts}
        self._origins: set[Origin] = set()
        for text in settings.http_origins:
            origin = _parse_origin(text.rstrip("/"))
            if origin is None:
                raise ConfigError(f"DAEDRA_HTTP_ORIGINS: {shown(text)} is not like https://app.example.org")
            self._origins.add(origin)

    def why_forbidden(self, headers: Mapping[str, str]) -> str | None:
        if "origin" in headers:
            origin = _parse_origin(headers["origin"])
            if origin is None or not (origin in self._origins or origin.host in self._own_names):
                return "this Origin is not allowed; list it in DAEDRA_HTTP_ORIGINS"
        if "host" in headers and self._hosts is not None:
            authority = re.fullmatch(_AUTHORITY, headers["host"].lower())
            if not authority or (authority["address"] or authority["name"]) not in self._hosts:
                return "this Host is not allowed; list it in DAEDRA_HTTP_HOSTS"
        return None

    def is_authorized(self, headers: Mapping[str, str]) -> bool:
        if not self._token:
            return True
        scheme, _, token = headers.get("authorization", "").partition(" ")
        return hmac.compare_digest(token.strip().encode(), self._token.encode()) and scheme.lower() == "bearer"


def _parse_origin(text: str) -> Origin | None:
    parts = re.fullmatch(rf"(?P<scheme>[a-z][a-z0-9+.-]*)://{_AUTHORITY}", text.lower())
    if parts is None:
        return None
    scheme = parts["scheme"]
    return Origin(scheme, parts["address"] or parts["name"], parts["port"] or _DEFAULT_PORTS.get(scheme))
