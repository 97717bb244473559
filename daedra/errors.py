"""Every error that daedra raises. Callers and the search policy decide by type and `kind`, never by message.

DaedraError
├── InvalidInputError      invalid_input
│   └── QueryRejectedError
├── ConfigError            config
│   ├── CredentialError
│   └── StoreError
├── RefusedError           refused
├── BlockedError           blocked
│   └── SignInRequiredError
├── RateLimitedError       rate_limited
├── DeadlineError          timeout
│   └── BusyError
├── CancelledError         cancelled
├── NetworkError           network
│   ├── UnreachableError
│   │   └── UnknownHostError
│   ├── CertificateError
│   └── NotHttpError
├── HttpError              http_error
│   └── BadReplyError
│       └── LayoutChangedError
├── TooLargeError          too_large
├── UnsupportedError       unsupported
├── ExtractionError        extraction
│   └── NoTextError
└── SearchFailedError      search_failed
"""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any


class DaedraError(Exception):
    """The root of every error. `transient` says whether the same request may succeed a moment later."""

    kind = "error"
    transient = False

    def to_dict(self) -> dict[str, Any]:
        return {"type": "error", "kind": self.kind, "message": str(self)}


class InvalidInputError(DaedraError, ValueError):
    """An argument is wrong."""

    kind = "invalid_input"


class QueryRejectedError(InvalidInputError):
    """A healthy search service will not take this query."""


class ConfigError(DaedraError):
    """A setting is wrong or a needed package is missing."""

    kind = "config"


class CredentialError(ConfigError):
    """A service refused the key, or its account has no credit left."""


class StoreError(ConfigError):
    """The store of a site cannot be used: it is damaged, from a newer daedra or read-only, or its disk is full."""


class RefusedError(DaedraError):
    """Our own policy forbids the address."""

    kind = "refused"


class BlockedError(DaedraError):
    """The other side refused us: a CAPTCHA, a 403, or decoy results."""

    kind = "blocked"

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class SignInRequiredError(BlockedError):
    """The site sent its sign-in form in place of the page."""


class RateLimitedError(DaedraError):
    """The other side asks us to slow down, for `retry_after` seconds if it said how long."""

    kind = "rate_limited"

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class DeadlineError(DaedraError):
    """The time allowed ran out."""

    kind = "timeout"


class BusyError(DeadlineError):
    """The time ran out because the document had to wait for its turn behind other large ones."""


class CancelledError(DaedraError):
    """The caller no longer wants the answer."""

    kind = "cancelled"


class NetworkError(DaedraError):
    """No complete reply arrived."""

    kind = "network"
    transient = True


class UnreachableError(NetworkError):
    """The host has no address, or nothing listens there."""


class UnknownHostError(UnreachableError):
    """The host has no address."""


class CertificateError(NetworkError):
    """The server's TLS certificate could not be verified."""

    transient = False


class NotHttpError(NetworkError):
    """Something other than a web server answered."""

    transient = False


class HttpError(DaedraError):
    """The reply reports a failure. Unless `transient` is given, 408 and any 5xx but 501 count as transient."""

    kind = "http_error"
    #: How many seconds the server says that its outage will last.
    retry_after: float | None = None

    def __init__(self, message: str, status: int | None = None, *, transient: bool | None = None) -> None:
        super().__init__(message)
        self.status = status
        outage = status is not None and (status == 408 or (status >= 500 and status != 501))
        self.transient = outage if transient is None else transient


class BadReplyError(HttpError):
    """The reply does not have the shape that the service documents."""


class LayoutChangedError(BadReplyError):
    """An engine's page seems to hold results, but its parser finds none."""


class TooLargeError(DaedraError):
    """The input is past a stated limit."""

    kind = "too_large"


class UnsupportedError(DaedraError):
    """The content is of a kind that daedra does not read."""

    kind = "unsupported"


class ExtractionError(DaedraError):
    """The content is of a known kind but could not be read."""

    kind = "extraction"


class NoTextError(ExtractionError):
    """The content is valid but holds no text: a JavaScript shell, a scan, an empty page."""


@dataclass(frozen=True)
class BackendReport:
    """What one backend did for one search. A response and a SearchFailedError both carry these."""

    name: str
    #: `ok`, `empty`, `blocked`, `rate_limited`, `timeout`, `error`, `skipped` or `cancelled`.
    status: str
    results: int = 0
    elapsed_ms: int = 0
    detail: str = ""

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class SearchFailedError(DaedraError):
    """No backend gave results, and at least one could not say that there are none."""

    kind = "search_failed"

    def __init__(self, message: str, backends: tuple[BackendReport, ...] = ()) -> None:
        super().__init__(message)
        self.backends = backends

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"metadata": {"backends": [report.to_dict() for report in self.backends]}}


def with_message(error: DaedraError, message: str) -> DaedraError:
    """A copy. Callers that shared a request share its error too, so the original must not change."""
    changed = copy.copy(error)
    changed.args = (message,)
    return changed
