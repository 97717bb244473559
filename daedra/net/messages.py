"""Requests and replies as plain values, so that backends and converters need no HTTP library."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple
from urllib.parse import urlencode, urljoin

from ..errors import BadReplyError
from ..models.login import origin_of
from ..text.decoding import decode

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
# The email package could parse this, but it raises on malformed parameters.
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)

#: Called while a body arrives, with its first bytes, its Content-Type and the least size that it will have. It raises
#: to end a download that would be refused anyway.
OpeningCheck = Callable[[bytes, str | None, int], None]


class ContentType(NamedTuple):
    """Both parts are in lower case. `media_type` is "" if the header names none."""

    media_type: str
    charset: str | None


def parse_content_type(header: str | None) -> ContentType:
    header = (header or "").lower()
    media_type = re.split("[;,]", header, maxsplit=1)[0].strip()
    charset = _CHARSET.search(header)
    return ContentType(media_type if "/" in media_type else "", charset[1] if charset else None)


@dataclass(frozen=True)
class Request:
    """A GET, or a POST when it has a `form`, `json` or `body`. Keys belong in `headers`, which are never shown."""

    url: str
    params: Mapping[str, str | int] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    form: Mapping[str, str] | None = None
    json: Mapping[str, Any] | None = None
    body: bytes | None = field(default=None, repr=False)
    #: The origins whose pages or redirects led to this address; none if the caller named it. The request gets a login
    #: only if that is the login of each of them too, so that no site can read or act on another as the user.
    chosen_by: frozenset[str] = frozenset()

    @property
    def method(self) -> str:
        return "GET" if self.form is None and self.json is None and self.body is None else "POST"

    @property
    def full_url(self) -> str:
        if not self.params:
            return self.url
        separator = "&" if "?" in self.url else "?"
        return self.url + separator + urlencode(self.params)


@dataclass(frozen=True)
class Reply:
    """`headers` has lower-case names. `url` is the address that answered, and `body` is decompressed."""

    request: Request
    url: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    #: As `Request.chosen_by`, for `url`.
    chosen_by: frozenset[str] = frozenset()
    #: There is a login for `url`, or for an address that redirected to it, which `chosen_by` kept from being sent.
    login_withheld: bool = False

    @property
    def choosers(self) -> frozenset[str]:
        """`Request.chosen_by` for any address that this reply names."""
        return self.chosen_by | {origin_of(self.url)}

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def media_type(self) -> str:
        return parse_content_type(self.headers.get("content-type")).media_type

    @property
    def charset(self) -> str | None:
        return parse_content_type(self.headers.get("content-type")).charset

    @property
    def location(self) -> str | None:
        """Where a redirect leads."""
        target = self.headers.get("location")
        if self.status not in REDIRECT_STATUSES or not target:
            return None
        try:
            return urljoin(self.url, target)
        except ValueError as error:
            raise BadReplyError(f"HTTP {self.status} redirects to an invalid address") from error

    @property
    def no_store(self) -> bool:
        """Whether the site forbids keeping this reply."""
        return "no-store" in self.headers.get("cache-control", "").lower()

    @property
    def retry_after(self) -> float | None:
        """The seconds that Retry-After asks for, as a number or as a date."""
        text = self.headers.get("retry-after", "")
        try:
            wait = float(text)
        except ValueError:
            retry_at = _timestamp(text)
            if retry_at is None:
                return None
            # The server's clock is preferred, because ours may differ from it.
            now = _timestamp(self.headers.get("date", "")) or time.time()
            wait = retry_at - now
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
