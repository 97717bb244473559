"""Without a browser: read the file that a script page would show, if the page names it."""

from __future__ import annotations

import re
from contextlib import closing, suppress
from typing import TYPE_CHECKING
from urllib.parse import urldefrag

from ...errors import HttpError, NoTextError
from ...models.source import Anchor
from ...net.messages import Reply, Request
from ...text.urls import clean_url
from ..job import SOURCE, ReadJob
from ..scripts import wants_rendering
from ..sites.base import MARKDOWN
from .base import Route, RouteReply

if TYPE_CHECKING:
    from ...formats.html.diagnosis.source_files import Docsify
    from ...formats.html.tree.document import Document

# Links to a docsify site's own pages have no scheme, and either no extension or `.md`.
_PAGE_LINK = re.compile(r"(?<!!)\[([^\[\]\n]{0,200})\]\((?:#/|\./|/)?([^\s().:#?]{1,500})(?:\.md)?[\s)#?]")


class SourceRoute(Route):
    name = SOURCE
    label = "A request for the page's source file"
    third_party = False

    def accepts(self, job: ReadJob) -> bool:
        if job.request.render == "always" or job.request.options.selector or not wants_rendering(job):
            return False
        from ...formats.html.diagnosis import source_files

        url, document = _parsed(job)
        with closing(document):
            return bool(
                source_files.markdown_twin(document, url)
                or source_files.docsify(document, url)
                or source_files.specification(document, url, source_files.inline_code(document))
                or source_files.swagger_initializer(document, url)
            )

    def get(self, url: str, job: ReadJob) -> RouteReply:
        from ...formats.html.diagnosis import source_files

        page_url, document = _parsed(job)
        with closing(document):
            site = source_files.docsify(document, page_url)
            if site:
                return self._docsify_page(site, page_url, job)
            twin = source_files.markdown_twin(document, page_url)
            if twin:
                reply = self._download(twin, job)
                return RouteReply(page_url, reply.body, MARKDOWN, notes=_notes(reply), no_store=reply.no_store)
            code = source_files.inline_code(document)
            initializer = source_files.swagger_initializer(document, page_url)
            if initializer:
                code += self._download(initializer, job).html()
            reply = self._download(source_files.specification(document, page_url, code), job)
        return RouteReply(
            reply.url, reply.body, reply.headers.get("content-type"), notes=_notes(reply), no_store=reply.no_store
        )

    def _docsify_page(self, site: Docsify, page_url: str, job: ReadJob) -> RouteReply:
        reply = self._download(site.file_of(job.request.hash_route), job)
        links = []
        if job.request.options.anchors:
            links = _PAGE_LINK.findall(reply.html())
            with suppress(HttpError, NoTextError):
                links += _PAGE_LINK.findall(self._download(site.folder + "_sidebar.md", job).html())
        return RouteReply(
            page_url,
            reply.body,
            MARKDOWN,
            notes=_notes(reply),
            no_store=reply.no_store,
            hash_route=job.request.hash_route,
            anchors=tuple(Anchor(f"{page_url}#/{path}", text) for text, path in links),
        )

    def _download(self, url: str | None, job: ReadJob) -> Reply:
        if url is None:
            raise NoTextError("the page works out that file's address by script")
        request = Request(urldefrag(clean_url(url)).url)
        reply = self.resources.downloader.download(request, job.deadline, job.policy)
        # Hosts of single-page apps answer any unknown path with the app itself.
        if reply.body.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
            raise NoTextError(f"the site has no file at {reply.url}")
        return reply


def _parsed(job: ReadJob) -> tuple[str, Document]:
    from ...formats.html.tree.document import Document

    assert job.last_reply is not None
    return job.last_reply.url, Document(job.last_reply.html(), job.deadline)


def _notes(reply: Reply) -> tuple[str, ...]:
    return (f"The page needs JavaScript, so the file that it shows was read in its place: {reply.url}",)
