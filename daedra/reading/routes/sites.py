"""The routes through a site reader: one before the plain page, and one after it has failed."""

from __future__ import annotations

from dataclasses import replace

from ...errors import (
    BlockedError,
    CancelledError,
    DaedraError,
    DeadlineError,
    HttpError,
    NetworkError,
    NoTextError,
    RateLimitedError,
    RefusedError,
)
from ..job import DIRECT, SITE_READER, ReadJob
from ..sites.base import FinalError
from ..sites.catalog import SiteMatch
from .base import Route, RouteDeclined, RouteReply, RouteResources
from .direct import DirectRoute
from .site_calls import SiteCaller

_SITE_FAILURES = (BlockedError, DeadlineError, HttpError, NetworkError, NoTextError, RateLimitedError)


class SiteRoute(Route):
    name = SITE_READER
    label = "The site's reader"
    # A reader asks the site's own service, and `_match` keeps a page that has a login from any other origin.
    third_party = False

    def __init__(self, resources: RouteResources) -> None:
        super().__init__(resources)
        self._caller = SiteCaller(resources)
        self._direct = DirectRoute(resources)

    def accepts(self, job: ReadJob) -> bool:
        found = self._match(job)
        return found is not None and not found.reader.last_resort

    def get(self, url: str, job: ReadJob) -> RouteReply:
        found = self._match(job)
        if found is None:
            raise RouteDeclined
        if found.reader.needs_page and job.first_reply is None:
            self._get_plain_page(job)
        try:
            reply = self._caller.run(found.reader.read(found.target, self._caller.context(job, url)), job)
        except FinalError as final:
            # It stands for the site's own answer: the direct route is skipped, and the later ones decide by it.
            job.errors[DIRECT] = final.error
            reply = None
        if reply is None:
            raise RouteDeclined
        return replace(reply, via=found.reader.name)

    def _match(self, job: ReadJob) -> SiteMatch | None:
        request = job.request
        found = None if request.wants_plain_page else self.resources.readers.match(request.url)
        if found is None:
            return None
        has_login = request.has_credentials or self.resources.downloader.has_operator_login(request.url)
        if has_login and not found.reader.works_with_login:
            return None
        try:
            self._caller.check_lists(request.url)
        except RefusedError:
            return None  # The direct route reports it.
        return found

    def _get_plain_page(self, job: ReadJob) -> None:
        """Leave the reply or the error in the job, so that the direct route does not ask again."""
        try:
            self._direct.get(job.request.url, job)
        except CancelledError:
            raise
        except DaedraError as error:
            job.errors[DIRECT] = error
            raise RouteDeclined from None
        job.first_reply = job.last_reply


class LastResortSiteRoute(SiteRoute):
    name = "last-resort-reader"

    def accepts(self, job: ReadJob) -> bool:
        return isinstance(job.direct_error, _SITE_FAILURES) and self.reserves_time(job)

    def reserves_time(self, job: ReadJob) -> bool:
        found = self._match(job)
        return found is not None and found.reader.last_resort

    def get(self, url: str, job: ReadJob) -> RouteReply:
        reply = super().get(url, job)
        return replace(reply, notes=(*reply.notes, f"The page itself was not read: {job.direct_error}"))
