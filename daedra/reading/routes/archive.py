"""The Wayback Machine's newest capture, for a page that is gone."""

from __future__ import annotations

from dataclasses import replace

from ...errors import UnknownHostError
from ...text.urls import host_of
from ..http_errors import is_gone
from ..job import ReadJob
from ..privacy import is_plainly_private
from ..sites.base import FinalError
from .base import Route, RouteDeclined, RouteReply, RouteResources
from .site_calls import SiteCaller


def could_have_helped(job: ReadJob) -> bool:
    """Whether the error should mention the archive, which the caller did not ask for."""
    request = job.request
    is_crawl = request.options.anchors
    is_secret = request.has_credentials or is_plainly_private(host_of(request.url))
    return _no_longer_exists(job) and not (request.archive or is_crawl or is_secret)


def _no_longer_exists(job: ReadJob) -> bool:
    """A block, a paywall or an outage is no reason to ask the archive."""
    error = job.direct_error
    missing = isinstance(error, UnknownHostError) or is_gone(error)
    return missing and host_of(job.request.url) != "web.archive.org"


class ArchiveRoute(Route):
    name = "archive"
    label = "The Wayback Machine"

    def __init__(self, resources: RouteResources) -> None:
        super().__init__(resources)
        self._caller = SiteCaller(resources)

    def accepts(self, job: ReadJob) -> bool:
        return job.request.archive and _no_longer_exists(job)

    def get(self, url: str, job: ReadJob) -> RouteReply:
        from ..sites.wayback import last_good_capture

        self._caller.check_lists(url)
        try:
            reply = self._caller.run(last_good_capture(url), job)
        except FinalError as final:
            raise final.error from None
        if reply is None:
            raise RouteDeclined
        return replace(reply, notes=(*reply.notes, f"The page itself is gone: {job.direct_error}"))
