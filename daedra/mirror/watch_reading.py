"""Reading a watched page: ask whether it has changed, and if so keep both the watched part and the page as a whole."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from http import HTTPStatus
from urllib.parse import urldefrag, urljoin

from ..crawling.scope import stay_on_host
from ..crawling.sessions import without_session_ids
from ..errors import DaedraError, DeadlineError, HttpError
from ..excerpts.view import View, narrow
from ..models.crawl import Validators
from ..models.login import Login
from ..models.page import Page
from ..models.source import ReadOptions
from ..net.downloader import DownloadPolicy
from ..net.messages import Reply, Request
from ..reading.job import BROWSER, DIRECT, ReadJob, ReadRequest
from ..reading.reader import Reader
from ..reading.routes.direct import ACCEPT_HTML
from ..runtime.deadline import Deadline
from ..text.urls import hash_route, pages_in_fragment, without_credentials
from .baselines import Baseline

# The next run tries again anyway.
_RETRIES = 2
_MAX_LINKED_PAGES = 3


@dataclass(frozen=True)
class WatchReader:
    """Thread-safe. Addresses are as `clean_url` gives them. No page is taken from the cache or left there."""

    reader: Reader
    #: Says whether a site reader knows an address.
    has_site_reader: Callable[[str], bool]
    view: View
    options: ReadOptions
    render: str
    headers: Mapping[str, str] | None

    def watched(self, url: str) -> dict[str, str | None]:
        """What a baseline is for. The login is no part of it, so that a renewed cookie hides no change."""
        narrowing = {"section": self.view.section, "selector": self.options.selector, "find": self.view.find}
        return {"url": without_credentials(url), **narrowing}

    def is_narrowed(self, url: str) -> bool:
        has_fragment = urldefrag(url).fragment and not hash_route(url)
        return bool(self.view.section or self.view.find or self.options.selector or has_fragment)

    def read(self, url: str, old: Baseline | None, deadline: Deadline) -> Baseline:
        """What the baseline would be now. It is `old` itself if the site confirms that."""
        read_at = time.time()
        job = self._job(url, self.options, deadline)
        if old and not old.is_gone and (old.etag or old.last_modified) and self.render != "always":
            job.first_reply = self._download_if_changed(job, old)
            if job.first_reply is None:
                return old
        loaded = self.reader.run(job)
        if loaded.page.partial:
            raise DeadlineError("timed out before the whole document was read; give a longer timeout")
        is_plain = loaded.page.via == DIRECT
        fragment = None if hash_route(url) or not job.request.wants_plain_page else urldefrag(url).fragment
        whole_page = self.reader.whole_page(loaded, deadline)
        part = narrow(loaded.page, self.view, fragment=fragment, deadline=deadline, whole_page=whole_page)
        page = loaded.page
        if self.options.selector and is_plain:
            with suppress(DaedraError):
                page = self._without_selector(url, job)
        # If scripts or an API give the text, the validators of the HTML say nothing about it.
        headers = job.last_reply.headers if job.last_reply and is_plain and BROWSER not in job.errors else {}
        return Baseline(
            url=page.url,
            title=page.title,
            text=without_session_ids(part.content),
            read_at=read_at,
            main_text=page.content,
            links=[anchor.url for anchor in page.anchors] or list(page.links),
            page_format=page.format,
            incomplete=page.incomplete,
            has_password_field=page.has_password_field,
            etag=headers.get("etag"),
            last_modified=headers.get("last-modified"),
        )

    def read_missing_page(self, url: str, deadline: Deadline) -> tuple[Page, str] | None:
        """The page that the site gives for an address beside `url` that cannot exist, and that address."""
        address = urljoin(url, os.urandom(16).hex())
        page = self._read_on_host(address, deadline)
        return (page, without_credentials(address)) if page else None

    def read_linked_pages(self, url: str, links: Iterable[str], deadline: Deadline) -> Iterator[Page]:
        """A few other pages in the folder of `url`, and the site's root."""
        folder, own = urljoin(without_credentials(url), "."), urldefrag(without_credentials(url)).url
        beside = (urldefrag(link).url for link in links if link.startswith(folder))
        others = [link for link in dict.fromkeys((urljoin(folder, "/"), *beside)) if link != own]
        for link in others[:_MAX_LINKED_PAGES]:
            # They are read without the login, since a link can act on its holder's account.
            page = replace(self, headers=None)._read_on_host(link, deadline)
            if page and urldefrag(page.url).url != own:
                yield page

    def _read_on_host(self, url: str, deadline: Deadline) -> Page | None:
        job = self._job(url, ReadOptions(), deadline)
        job.check_redirect = partial(stay_on_host, url)
        with suppress(DaedraError):
            return self.reader.run(job).page
        return None

    def _job(self, url: str, options: ReadOptions, deadline: Deadline) -> ReadJob:
        login = Login.of(url, self.headers)
        # A page's navigation is evidence that the site is up, but asking for it rules out a site reader.
        options = replace(options, anchors=not self.has_site_reader(url))
        if pages := pages_in_fragment(url):
            options = replace(options, pages=ReadOptions.checked(None, False, False, pages).pages)
        request = ReadRequest(without_credentials(url), options, login=login, render=self.render).without_fragment()
        return ReadJob(request, deadline, DownloadPolicy(_RETRIES, login), cache_downloads=False)

    def _download_if_changed(self, job: ReadJob, old: Baseline) -> Reply | None:
        addresses = [job.request.url]

        def download(conditions: Mapping[str, str]) -> Reply:
            request = Request(job.request.url, headers={"Accept": ACCEPT_HTML, **conditions})
            return self.reader.downloader.download(request, job.deadline, job.policy, addresses.append)

        try:
            return download(Validators(old.etag, old.last_modified).conditions())
        except HttpError as error:
            if error.status != HTTPStatus.NOT_MODIFIED:
                raise
        # If the address now leads elsewhere, it was another page that answered "not modified".
        return None if urldefrag(addresses[-1]).url == urldefrag(old.url).url else download({})

    def _without_selector(self, url: str, selected: ReadJob) -> Page:
        """The reply that is in hand, converted again."""
        job = self._job(url, replace(self.options, selector=None), selected.deadline)
        job.request = replace(job.request, render="never", options=replace(job.request.options, anchors=True))
        job.first_reply = selected.last_reply
        return self.reader.run(job).page
