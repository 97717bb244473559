"""A plain request to the site itself."""

from __future__ import annotations

from http import HTTPStatus
from typing import NamedTuple

from ...errors import HttpError
from ...models.login import Login
from ...net.messages import Reply, Request
from ...runtime.deadline import Deadline
from ..job import DIRECT, ReadJob, ReadRequest
from ..sign_in import check_not_sign_in
from .base import Route, RouteReply, RouteResources

ACCEPT_HTML = "text/html, application/xhtml+xml, */*;q=0.8"
ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"


class _DownloadKey(NamedTuple):
    """All that is sent to the site, and so all that can change its reply."""

    url: str
    accept: str
    login: Login | None
    chosen_by: frozenset[str]


class DirectRoute(Route):
    name = DIRECT
    label = "A plain request"
    third_party = False

    def __init__(self, resources: RouteResources) -> None:
        super().__init__(resources)
        # Downloads are cached as well as pages, so that other pages of a PDF or another selector need no new one.
        self._cached_download = resources.cache.cached(lambda reply: 0 if reply.no_store else self.cache_seconds)(
            self._download
        )

    def accepts(self, job: ReadJob) -> bool:
        return True

    def get(self, url: str, job: ReadJob) -> RouteReply:
        chosen_by = job.choosers if job.last_reply else job.request.chosen_by
        key = _DownloadKey(url, _accept_header(job.request), job.request.login, chosen_by)
        if job.first_reply and url == job.request.url:
            reply = job.first_reply
        elif job.cache_downloads:
            reply = self._cached_download(key, job.deadline, job)
        else:
            reply = self._download(key, job.deadline, job)
        check_not_sign_in(job.request.url, reply)
        job.last_reply, job.last_conversion = reply, None
        return RouteReply(
            reply.url,
            reply.body,
            reply.headers.get("content-type"),
            no_store=reply.no_store,
            refresh=reply.headers.get("refresh"),
        )

    def _download(self, key: _DownloadKey, deadline: Deadline, job: ReadJob) -> Reply:
        request = Request(key.url, headers={"Accept": key.accept}, chosen_by=key.chosen_by)
        try:
            return self.resources.downloader.download(request, deadline, job.policy, job.before_redirect)
        except HttpError as error:
            # Some servers refuse any request that mentions a type they do not have.
            if error.status != HTTPStatus.NOT_ACCEPTABLE or key.accept == ACCEPT_HTML:
                raise
        return self._download(key._replace(accept=ACCEPT_HTML), deadline, job)


def _accept_header(request: ReadRequest) -> str:
    """A site's own Markdown is preferred, unless the options need parts that only the HTML has."""
    return ACCEPT_HTML if request.wants_plain_page else ACCEPT_MARKDOWN
