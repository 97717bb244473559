"""Requests and replies as plain values, so that backends and converters need no HTTP library."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import urlencode, urljoin

from ..errors import BadReplyError
from ..text.decoding import decode

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
# The email package's parser raises on malformed parameters.
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)


def parse_content_type(header: str | None) -> tuple[str, str | None]:
    """The media type in lower case ("" if there is none), and the charset."""
    media_type, charset = re.split("[;,]", header or "", maxsplit=1)[0].strip().lower(), _CHARSET.search(header or "")
    return media_type if "/" in media_type else "", charset[1].lower() if charset else None


@dataclass(frozen=True)
class Request:
    """A GET, or a POST when it has a `form` or `json`. Keys belong in `headers`, which are never shown."""

    url: str
    params: Mapping[str, str | int] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    form: Mapping[str, str] | None = None
    json: Mapping[str, Any] | None = None

    @property
    def method(self) -> str:
        return "GET" if self.form is None and self.json is None else "POST"

    @property
    def full_url(self) -> str:
        return f"{self.url}{'&' if '?' in self.url else '?'}{urlencode(self.params)}" if self.params else self.url


@dataclass(frozen=True)
class Reply:
    """`headers` has lower-case names. `url` is the address that answered, and `body` is decompressed."""

    request: Request
    url: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def media_type(self) -> str:
        return parse_content_type(self.headers.get("content-type"))[0]

    @property
    def charset(self) -> str | None:
        return parse_content_type(self.headers.get("content-type"))[1]

    @property
    def location(self) -> str | None:
        """Where a redirect leads."""
        if self.status not in REDIRECT_STATUSES or not (target := self.headers.get("location")):
            return None
        try:
            return urljoin(self.url, target)
        except ValueError as error:
            raise BadReplyError(f"HTTP {self.status} redirects to an invalid address") from error

    @property
    def retry_after(self) -> float | None:
        """The seconds that Retry-After asks for, as a number or as a date."""
        text = self.headers.get("retry-after", "")
        try:
            wait = float(text)
        except ValueError:
            until, sent = _timestamp(text), _timestamp(self.headers.get("date", ""))
            wait = math.nan if until is None else until - (sent or time.time())
        return max(0.0, wait) if math.isfinite(wait) else None

    def html(self) -> str:
        """The body as text, by the charset of the header or the markup."""
        return decode(self.body, self.charset, is_html=True).text

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError) as error:
            raise BadReplyError(
                f"the reply (HTTP {self.status}, {self.media_type or 'no type'}) is not JSON"
            ) from error


def _timestamp(http_date: str) -> float | None:
    try:
        parsed = parsedate_tz(http_date)
        return mktime_tz(parsed) if parsed else None
    except (ValueError, OverflowError):
        return None
