"""The operator's logins: a JSON file of headers for each origin, and a cookies.txt in Netscape's format."""

from __future__ import annotations

import hashlib
import json
import re
import time
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from ..errors import ConfigError, InvalidInputError
from ..models.login import Login, is_same_site
from ..settings import Settings
from ..text.decoding import decode
from ..text.urls import clean_url, host_matches, host_of

# http.cookiejar reads this format too, but it refuses a file without the opening comment, takes an expiry of 0 for
# the past, and quotes the cookie in its errors.
_COOKIE_LINE = re.compile(
    r"(?:#HttpOnly_)?(?P<domain>\S+)\s+(?P<subdomains>TRUE|FALSE)\s+(?P<path>/\S*)\s+(?P<secure>TRUE|FALSE)"
    r"(?:\s+(?P<expires>-?\d{1,20})(?:\.\d+)?|\t)\s(?P<name>[!-~]*)(?:\s+(?P<value>.*))?",
    re.IGNORECASE,
)


class _Cookie(NamedTuple):
    domain: str
    includes_subdomains: bool
    path: str
    https_only: bool
    #: Seconds since 1970; 0 or less for a cookie without an end.
    expires: int
    #: `name=value`
    text: str

    def is_sent_to(self, scheme: str, host: str, path: str) -> bool:
        host_fits = host_matches(host, self.domain) if self.includes_subdomains else host == self.domain
        path_fits = f"{path}/".startswith(self.path.rstrip("/") + "/")
        has_expired = 0 < self.expires < time.time()
        return host_fits and path_fits and not has_expired and (scheme == "https" or not self.https_only)

    def is_shared_by(self, origin: str, url: str) -> bool:
        """Whether this cookie for `url` is also the login of `origin`, as one for a domain is of all hosts in it."""
        is_in_domain = self.includes_subdomains and host_matches(host_of(origin), self.domain)
        return is_same_site(origin, url) or (is_in_domain and urlsplit(origin).port == urlsplit(url).port)


class OperatorLogins:
    """Each file is read on first use. Raises ConfigError for one that cannot be read."""

    def __init__(self, settings: Settings) -> None:
        self._headers_file = settings.headers_file
        self._cookies_file = settings.cookies_file

    def headers_for(self, url: str, chosen_by: Collection[str] = ()) -> dict[str, str]:
        """The headers, Cookie among them, that a request to `url` carries. Names are in lower case.

        `chosen_by` is that of the `Request`.
        """
        headers: dict[str, str] = {}
        for login in self._logins:
            headers |= login.headers_for(url, chosen_by)
        if self._cookies:
            parts, host = urlsplit(url), host_of(url)
            cookies = [
                cookie.text
                for cookie in self._cookies
                if cookie.is_sent_to(parts.scheme, host, parts.path)
                and all(cookie.is_shared_by(origin, url) for origin in chosen_by)
            ]
            if cookies:
                headers["cookie"] = "; ".join(filter(None, [headers.get("cookie"), *cookies]))
        return headers

    def digest(self) -> str:
        """Differs for any other headers or cookies, so that pages read with these can be kept apart."""
        logins = [(login.origin, login.headers) for login in self._logins]
        return hashlib.sha256(repr((logins, self._cookies)).encode()).hexdigest()

    @cached_property
    def _logins(self) -> list[Login]:
        if not self._headers_file:
            return []
        problem = f"the headers file {self._headers_file} (DAEDRA_HEADERS)"
        try:
            document = json.loads(_read(self._headers_file, problem))
            if not isinstance(document, dict):
                raise InvalidInputError('write it as {"https://example.org": {"Authorization": "Bearer ..."}}')
            logins = [Login.of(_origin(origin), headers) for origin, headers in document.items()]
        except ValueError as error:
            raise ConfigError(f"{problem} is not valid: {error}") from None
        return [login for login in logins if login]

    @cached_property
    def _cookies(self) -> list[_Cookie]:
        if not self._cookies_file:
            return []
        problem = f"the cookies file {self._cookies_file}"
        cookies = []
        for number, untrimmed in enumerate(_read(self._cookies_file, problem).splitlines(), 1):
            line = untrimmed.strip()
            if not line or (line.startswith("#") and not line.startswith("#HttpOnly_")):
                continue
            match = _COOKIE_LINE.fullmatch(line)
            if not match:
                raise ConfigError(f"line {number} of {problem} is not a cookie in Netscape's cookies.txt format")
            cookies.append(
                _Cookie(
                    domain=match["domain"].lower().lstrip("."),
                    includes_subdomains=match["subdomains"].upper() == "TRUE",
                    path=match["path"],
                    https_only=match["secure"].upper() == "TRUE",
                    expires=int(match["expires"] or 0),
                    text=f"{match['name']}={match['value'] or ''}",
                )
            )
        # As in a browser, the cookie with the longer path comes first.
        return sorted(cookies, key=lambda cookie: len(cookie.path), reverse=True)


def _origin(text: str) -> str:
    url = clean_url(text)
    if urlsplit(url).path != "/":
        raise InvalidInputError(f"headers apply to a whole origin, so give {host_of(url)} without a path")
    return url


def _read(path: str, description: str) -> str:
    try:
        return decode(Path(path).read_bytes(), None, is_html=False).text
    except OSError as error:
        raise ConfigError(f"cannot read {description}: {error.strerror}") from error
