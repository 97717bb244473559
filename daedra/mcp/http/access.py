"""Who may call the server. The Origin and Host checks keep out web pages, even those that use DNS rebinding."""

from __future__ import annotations

import base64
import hmac
import re
from collections.abc import Mapping
from contextlib import suppress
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

    def may_be_from_web_page(self, headers: Mapping[str, str]) -> bool:
        """For a route that acts on a GET, which any page can send without an Origin, as the address of an image."""
        # Browsers leave Sec-Fetch-Site out if they are old, or if a plain http address is not a loopback one. A page
        # cannot change their User-Agent. Some programs borrow that name, and a token tells them from a page.
        return "sec-fetch-site" in headers or (not self._token and headers.get("user-agent", "").startswith("Mozilla/"))

    def is_authorized(self, headers: Mapping[str, str], *, any_scheme: bool = False) -> bool:
        """SearXNG's clients have no bearer tokens, so `any_scheme` also takes an X-API-Key or a Basic password."""
        if not self._token:
            return True
        scheme, _, credentials = headers.get("authorization", "").partition(" ")
        sent = [credentials.strip().encode()] if scheme.lower() == "bearer" else []
        if any_scheme:
            sent.append(headers.get("x-api-key", "").encode())
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    sent.append(base64.b64decode(credentials).partition(b":")[2])
        return any(hmac.compare_digest(token, self._token.encode()) for token in sent)


def _parse_origin(text: str) -> Origin | None:
    parts = re.fullmatch(rf"(?P<scheme>[a-z][a-z0-9+.-]*)://{_AUTHORITY}", text.lower())
    if parts is None:
        return None
    scheme = parts["scheme"]
    return Origin(scheme, parts["address"] or parts["name"], parts["port"] or _DEFAULT_PORTS.get(scheme))
