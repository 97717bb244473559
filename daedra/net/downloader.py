"""The one retry loop for downloads. Callers differ only in the policy that they give it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ..errors import DaedraError, HttpError, RateLimitedError, UnreachableError
from ..models.login import Login
from ..models.source import MAX_BODY_BYTES
from ..runtime.deadline import Deadline
from .backoff import FIRST_BACKOFF, backoff, fits
from .messages import OpeningCheck, Reply, Request
from .transport import Transport

# A wrong name or port is more likely than an outage, and should not take the whole deadline to report.
_UNREACHABLE_RETRIES = 2

#: Called with the target of a redirect before it is followed. It raises to forbid that.
RedirectCheck = Callable[[str], None]


class DownloadPolicy:
    """Which addresses may be requested, at what pace, with which login, and which failures are tried again.

    This one allows every address at once and retries transient failures. A crawl overrides it to be polite.
    `max_retries=None` retries until the deadline or `retry_seconds` is reached.
    """

    #: No retry starts later than this after the first attempt.
    retry_seconds = 60.0

    def __init__(self, max_retries: int | None = None, login: Login | None = None) -> None:
        self.login = login
        self.max_retries = max_retries

    def check_url(self, url: str) -> None:
        """Raise to forbid a request. Called for the first address and for each redirect."""

    @contextmanager
    def attempt(self, deadline: Deadline) -> Iterator[Deadline]:
        """Surrounds one attempt, with its redirects, and yields the deadline for it."""
        yield deadline

    def wait_before_redirect(self, deadline: Deadline) -> None:
        """Return when the request that follows a redirect may be sent."""

    def retry_delay(self, error: DaedraError, attempts: int, deadline: Deadline) -> float | None:
        """The seconds to wait before another attempt, or None to give up."""
        retry_after = retry_after_of(error)
        if isinstance(error, RateLimitedError):
            if retry_after is None:
                return None
            delay = max(retry_after, FIRST_BACKOFF)
        elif not error.transient or (isinstance(error, UnreachableError) and attempts > _UNREACHABLE_RETRIES):
            return None
        else:
            delay = max(retry_after or 0, backoff(attempts))
        return delay if fits(delay, deadline) else None


class Downloader:
    """Thread-safe. `error_for` turns a reply whose status is not 2xx into the error that it stands for."""

    def __init__(
        self, transport: Transport, error_for: Callable[[Reply], DaedraError], check_opening: OpeningCheck | None = None
    ) -> None:
        self._check_opening = check_opening
        self._transport = transport
        self._error_for = error_for

    def download(
        self, request: Request, deadline: Deadline, policy: DownloadPolicy, check_redirect: RedirectCheck | None = None
    ) -> Reply:
        """A successful reply. Otherwise the error of the last attempt is raised."""
        policy.check_url(request.url)
        retry_deadline = Deadline(policy.retry_seconds, deadline)
        attempts = 0
        while True:
            attempts += 1
            try:
                return self._attempt(request, deadline, policy, check_redirect)
            except DaedraError as error:
                if policy.max_retries is not None and attempts > policy.max_retries:
                    raise
                delay = policy.retry_delay(error, attempts, retry_deadline)
                if delay is None:
                    raise
            deadline.sleep(delay)

    def exchange(self, request: Request, deadline: Deadline, *, login: Login | None, anonymous: bool) -> Reply:
        """One reply, whatever its status, with no retry and no redirect. A rendered page decides on those itself."""
        return self._transport.send(
            request, deadline, max_bytes=MAX_BODY_BYTES, follow=lambda target: False, login=login, anonymous=anonymous
        )

    def has_operator_login(self, url: str) -> bool:
        """Whether the operator's files add a header or a cookie to a request for `url`."""
        return bool(self._transport.login_headers(url))

    def _attempt(
        self, request: Request, deadline: Deadline, policy: DownloadPolicy, check_redirect: RedirectCheck | None
    ) -> Reply:
        follow = partial(_follow_redirect, policy, check_redirect, deadline)
        with policy.attempt(deadline) as attempt_deadline:
            reply = self._transport.send(
                request,
                attempt_deadline,
                max_bytes=MAX_BODY_BYTES,
                follow=follow,
                login=policy.login,
                check_opening=self._check_opening,
            )
            if not reply.ok:
                raise self._error_for(reply)
            return reply


def retry_after_of(error: DaedraError) -> float | None:
    """The seconds that the server asked us to wait, if it did."""
    return error.retry_after if isinstance(error, HttpError | RateLimitedError) else None


def _follow_redirect(
    policy: DownloadPolicy, check_redirect: RedirectCheck | None, deadline: Deadline, target: str
) -> bool:
    if check_redirect:
        check_redirect(target)
    policy.check_url(target)
    policy.wait_before_redirect(deadline)
    return True
