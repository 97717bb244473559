"""Reading a reply's headers as browsers do.

http.client drops every header after a malformed line, and refuses more than 100. Both occur on real sites.
"""

from __future__ import annotations

import http.client
import re
from collections import deque
from typing import Any

_MAX_HEADER_BYTES = 500_000
_MAX_HEADERS = 98
_HEADER_LINE = re.compile(rb"(?P<name>[!-9;-~]+)[ \t]*:(?P<value>.*)", re.DOTALL)
# When there are too many headers, those that decide how the reply is read are kept first.
_ESSENTIAL = re.compile(
    rb"(?:content-(?:type|length|encoding|disposition)|transfer-encoding|connection|location|refresh|retry-after"
    rb"|cache-control|etag|last-modified|date|www-authenticate|cf-mitigated|memento-datetime):",
    re.IGNORECASE,
)


class HeadersTooLargeError(http.client.HTTPException):
    pass


class TolerantResponse(http.client.HTTPResponse):
    def begin(self) -> None:
        stream = self.fp
        repairing: Any = _RepairingStream(stream)
        self.fp = repairing
        try:
            super().begin()
        finally:
            # The attribute is None if the response has closed itself.
            if self.fp is repairing:
                self.fp = stream


class _RepairingStream:
    """Gives a status line as it is, and then that reply's header lines repaired."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._lines: deque[bytes] = deque()
        self._headers_are_next = False

    def readline(self, limit: int = -1) -> bytes:
        if self._headers_are_next:
            self._headers_are_next = False
            self._lines.extend([*self._read_headers(), b"\r\n"])
        if self._lines:
            return self._lines.popleft()
        self._headers_are_next = True
        status_line: bytes = self._stream.readline(limit)
        return status_line

    def close(self) -> None:
        self._stream.close()

    def _read_headers(self) -> list[bytes]:
        headers: list[bytes] = []
        bytes_left = _MAX_HEADER_BYTES
        while True:
            line = self._stream.readline(bytes_left)
            bytes_left -= len(line)
            if not bytes_left:
                raise HeadersTooLargeError(f"its headers are larger than {_MAX_HEADER_BYTES // 1000} kB")
            if not line:
                raise http.client.IncompleteRead(b"")
            if line in (b"\r\n", b"\n"):
                break
            # http.client would take a lone carriage return for the end of a line.
            line = line.rstrip().replace(b"\r", b" ")
            match = _HEADER_LINE.fullmatch(line)
            if match and match["name"].lower() == b"transfer-encoding" and b"chunked" in match["value"].lower():
                # With any other spelling, http.client would return the sizes of the chunks as text.
                headers.insert(0, b"Transfer-Encoding: chunked")
            elif match:
                headers.append(match["name"] + b": " + match["value"].strip())
            elif headers and line.startswith((b" ", b"\t")):
                headers[-1] += b" " + line.strip()
        if len(headers) > _MAX_HEADERS:
            headers.sort(key=lambda header: not _ESSENTIAL.match(header))
        return [header + b"\r\n" for header in headers[:_MAX_HEADERS]]
