"""Visiting pages that may be stored already: ask the site whether they have changed, and download only if so."""

from __future__ import annotations

from contextlib import suppress
from http import HTTPStatus

from ..errors import DaedraError, HttpError, NoTextError
from ..net.downloader import RedirectCheck
from ..net.messages import Reply
from ..reading.reader import Reader
from ..runtime.deadline import Deadline
from .options import CrawlOptions
from .scope import page_key
from .store.pages import PageRecord, PageStatus, PageTable
from .visitor import Visit, Visitor


class _RedirectedError(DaedraError):
    """Stops a download at a redirect, whose target needs other validators than the first address."""


class RevalidatingVisitor(Visitor):
    """`root_is_stored`: the root is known to be a page and no sitemap, so it too can be asked for conditionally."""

    def __init__(
        self,
        reader: Reader,
        options: CrawlOptions,
        deadline: Deadline,
        page_seconds: float,
        pages: PageTable,
        *,
        root_is_stored: bool,
    ) -> None:
        super().__init__(reader, options, deadline, page_seconds)
        self._pages = pages
        self._root_is_stored = root_is_stored
        self._always_renders = options.render == "always"

    def visit_root(self, url: str) -> Visit | Reply:
        return self.visit(url, lambda target: None) if self._root_is_stored else super().visit_root(url)

    def visit(self, url: str, check_redirect: RedirectCheck, downloaded: Reply | None = None) -> Visit:
        # A page that was stored without rendering must not be confirmed when the caller asks for rendering.
        if downloaded or self._always_renders:
            return super().visit(url, check_redirect, downloaded)
        record = self._stored(url)
        if record:
            with suppress(_RedirectedError):
                return self._revalidate(record, check_redirect)
        stored_targets: list[PageRecord] = []

        def stop_at_stored_page(target: str) -> None:
            check_redirect(target)
            target_record = self._stored(target)
            if target_record and target_record != record:
                stored_targets.append(target_record)
                raise _RedirectedError

        visit = super().visit(url, stop_at_stored_page)
        if not stored_targets:
            return visit
        with suppress(_RedirectedError):
            return self._revalidate(stored_targets[0], check_redirect)
        return super().visit(url, check_redirect)

    def _stored(self, url: str) -> PageRecord | None:
        record = self._pages.get(page_key(url))
        return record if record and record.status is not PageStatus.GONE and any(record.validators) else None

    def _revalidate(self, record: PageRecord, check_redirect: RedirectCheck) -> Visit:
        """Raises _RedirectedError if the page has moved."""
        try:
            reply = self.download(record.url, record.validators.conditions(), _refuse_redirect)
        except _RedirectedError:
            raise
        except DaedraError as error:
            if not (isinstance(error, HttpError) and error.status == HTTPStatus.NOT_MODIFIED):
                return Visit(record.url, error)
            page = self._pages.page(record)
            outcome = page if page.content else NoTextError("the page has no text")
            return Visit(page.url, outcome, page.anchors, record.validators, not_modified=True)
        return super().visit(record.url, check_redirect, reply)


def _refuse_redirect(target: str) -> None:
    raise _RedirectedError
