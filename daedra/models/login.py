"""The headers that prove who the caller is, and the one origin that may see them."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote_to_bytes, urlsplit

from ..errors import InvalidInputError
from ..text.urls import without_credentials

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
# These describe the connection or the body, so a caller's value would break the exchange.
_RESERVED_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "accept-encoding", "upgrade")


@dataclass(frozen=True)
class Login:
    #: The scheme, host and port.
    origin: str
    #: Names in lower case, and their values.
    headers: tuple[tuple[str, str], ...] = field(repr=False)

    @classmethod
    def of(cls, url: str, headers: object) -> Login | None:
        """The login for the origin of `url`: `headers`, and the address's `user:password@`. None without either."""
        checked = {} if headers is None else _checked_headers(headers)
        parts = urlsplit(url)
        if parts.username or parts.password:
            user_and_password = unquote_to_bytes(f"{parts.username or ''}:{parts.password or ''}")
            checked.setdefault("authorization", "Basic " + b64encode(user_and_password).decode())
        return cls(origin_of(url), tuple(sorted(checked.items()))) if checked else None

    def covers(self, url: str) -> bool:
        """Whether `url` is on this origin, or on the same host and port after an upgrade from http to https."""
        return origin_of(url) in (self.origin, self.origin.replace("http://", "https://", 1))

    def headers_for(self, url: str, chosen_by: Collection[str] = ()) -> dict[str, str]:
        """The headers, unless `url` is on another origin or another site chose it. `chosen_by` holds origins."""
        is_sent = self.covers(url) and all(is_same_site(origin, url) for origin in chosen_by)
        return dict(self.headers) if is_sent else {}


def origin_of(url: str) -> str:
    parts = urlsplit(without_credentials(url))
    return f"{parts.scheme}://{parts.netloc}"


def is_same_site(url: str, other: str) -> bool:
    """Whether two addresses have one origin, but for `www.` and for http or https. Sites redirect between those."""
    first, second = (origin_of(address).partition("://")[2].removeprefix("www.") for address in (url, other))
    return first == second


def _checked_headers(headers: object) -> dict[str, str]:
    """No error quotes a value, or a name that is not valid: either may be a secret."""
    if not isinstance(headers, Mapping):
        raise InvalidInputError(f"headers must be a mapping from name to value, not {type(headers).__name__}")
    checked = {}
    for name, value in headers.items():
        if not isinstance(name, str) or not _HEADER_NAME.fullmatch(name.strip()):
            raise InvalidInputError("a header's name must be one word without a colon, such as Authorization")
        if name.strip().lower() in _RESERVED_HEADERS:
            raise InvalidInputError(f"the {name} header is set by daedra; leave it out")
        if not (isinstance(value, str) and value.strip().isascii() and value.strip().isprintable()):
            raise InvalidInputError(f"the value of the {name} header must be one line of ASCII text")
        checked[name.strip().lower()] = value.strip()
    return checked
