"""Sending the requests that a site reader asks for."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from ...errors import BadReplyError, CancelledError, DaedraError, HttpError
from ...models.login import Login
from ...net.downloader import DownloadPolicy
from ...net.guard import AddressGuard
from ...net.messages import Reply, Request
from ...runtime.deadline import Deadline
from ...text.urls import host_of
from ..http_errors import is_gone
from ..job import ReadJob
from ..sites.base import ApiCall, FinalError, SiteContext, SiteDocument, Steps
from .base import RouteReply, RouteResources

# A service that hangs must leave time for the plain page, or for converting what has been read.
_SHARE_OF_TIME_PER_CALL = 2 / 3
#: No reading sends more requests than this, whatever a reader or a chain of "next" links asks for.
MAX_CALLS = 100


class _CallKey(NamedTuple):
    service: str | None
    request: str
    login: Login | None
    chosen_by: frozenset[str]


class _Answered(NamedTuple):
    reply: Reply
    cooldown_seconds: float


class SiteCaller:
    """Thread-safe. Replies are cached, so that a second try at a partial thread asks only for what is missing."""

    def __init__(self, resources: RouteResources) -> None:
        self._resources = resources
        settings = resources.settings
        # Where an address leads is judged by the transport that connects to it. Here only the lists count.
        self._lists = AddressGuard(True, settings.allow_hosts, settings.deny_hosts)
        self._cached_send = resources.cache.cached(lambda reply: settings.cache_ttl)(self._send)

    def context(self, job: ReadJob, url: str) -> SiteContext:
        return SiteContext(
            options=job.request.options,
            deadline=job.deadline,
            fragment=job.request.fragment,
            page=job.first_reply,
            refresh_url=None if url == job.request.url else url,
            services_with_key=self._resources.services.names_with_key,
        )

    def check_lists(self, url: str) -> None:
        """Raise RefusedError if the allow or deny list forbids the address."""
        self._lists.check_host(host_of(url))

    def run(self, steps: Steps[SiteDocument | None], job: ReadJob) -> RouteReply | None:
        """Run a reader to its end. Raises DaedraError or FinalError."""
        try:
            document = self._drive(steps, job)
            if document is None:
                return None
            reply = _route_reply(document, job.request.url)
        except (DaedraError, FinalError):
            raise
        except Exception as error:
            raise BadReplyError(f"its reply could not be read ({type(error).__name__}: {error})") from error
        try:
            self.check_lists(reply.base_url or reply.url)
        except DaedraError as error:
            raise FinalError(error) from None
        return reply

    def _drive(self, steps: Steps[SiteDocument | None], job: ReadJob) -> SiteDocument | None:
        try:
            call = next(steps)
            for _ in range(MAX_CALLS):
                try:
                    reply = self._answer(call, job)
                except CancelledError:
                    raise
                except DaedraError as error:
                    call = steps.throw(error)
                else:
                    call = steps.send(reply)
        except StopIteration as finished:
            document: SiteDocument | None = finished.value
            return document
        raise BadReplyError(f"it needs more than {MAX_CALLS} requests")

    def _answer(self, call: ApiCall, job: ReadJob) -> Reply:
        self.check_lists(call.request.url)
        request = call.request
        sent = repr((request.full_url, request.headers, request.form, request.json))
        key = _CallKey(call.service, sent, job.request.login, job.choosers if call.service is None else frozenset())
        deadline = Deadline(job.deadline.remaining() * _SHARE_OF_TIME_PER_CALL, job.deadline)
        try:
            return self._cached_send(key, deadline, call)
        except HttpError as error:
            if call.not_found and is_gone(error):
                raise FinalError(HttpError(f"{call.not_found} (HTTP {error.status})", error.status)) from None
            raise

    def _send(self, key: _CallKey, deadline: Deadline, call: ApiCall) -> Reply:
        if call.service is None:
            policy = DownloadPolicy(max_retries=1, login=key.login)
            return self._resources.downloader.download(replace(call.request, chosen_by=key.chosen_by), deadline, policy)

        def build_request(service_key: str | None) -> Request:
            return call.add_key(call.request, service_key) if call.add_key and service_key else call.request

        def parse(reply: Reply) -> _Answered:
            cooldown_seconds = call.check(reply) or 0
            # The key stays out of the cache, and away from the reader.
            return _Answered(replace(reply, request=call.request), cooldown_seconds)

        answered = self._resources.services.call(
            call.service,
            build_request,
            parse,
            deadline,
            max_bytes=call.max_bytes,
            cooldown=lambda answered: answered.cooldown_seconds,
        )
        return answered.reply


def _route_reply(document: SiteDocument, asked_url: str) -> RouteReply:
    body = document.body
    return RouteReply(
        url=document.url or asked_url,
        body=body.encode(errors="replace") if isinstance(body, str) else body,
        content_type=document.content_type,
        title=document.title,
        notes=tuple(document.notes),
        author=document.author,
        published=document.published,
        base_url=document.base_url,
        partial=document.partial,
    )
