"""Without a browser: read the file that a script page would show, if the page names it."""

from __future__ import annotations

import re
from contextlib import suppress
from urllib.parse import urldefrag

from ...errors import HttpError, NoTextError
from ...models.scripts import Docsify
from ...models.source import Anchor
from ...net.messages import Reply, Request
from ...text.urls import clean_url
from ..job import SOURCE, ReadJob
from ..scripts import script_report, wants_rendering
from ..sites.base import MARKDOWN
from .base import Route, RouteReply

# Links to a docsify site's own pages have no scheme, and either no extension or `.md`.
_PAGE_LINK = re.compile(r"(?<!!)\[([^\[\]\n]{0,200})\]\((?:#/|\./|/)?([^\s().:#?]{1,500})(?:\.md)?[\s)#?]")


class SourceRoute(Route):
    name = SOURCE
    label = "A request for the page's source file"
    third_party = False

    def accepts(self, job: ReadJob) -> bool:
        if job.request.render == "always" or job.request.options.selector or not wants_rendering(job):
            return False
        return script_report(job).source_files is not None

    def get(self, url: str, job: ReadJob) -> RouteReply:
        from ...formats.html.diagnosis.source_files import specification_in
        from ...formats.html.tree.document import absolute

        files = script_report(job).source_files
        assert files is not None and job.last_reply is not None
        page_url = job.last_reply.url
        if files.docsify:
            return self._docsify_page(files.docsify, page_url, job)
        if files.markdown:
            reply = self._download(files.markdown, job)
            return RouteReply(page_url, reply.body, MARKDOWN, notes=_notes(reply), no_store=reply.no_store)
        specification = files.specification
        if not specification:
            reference = specification_in(self._download(files.swagger_initializer, job).html())
            specification = reference and absolute(files.base, reference)
        reply = self._download(specification, job)
        return RouteReply(
            reply.url, reply.body, reply.headers.get("content-type"), notes=_notes(reply), no_store=reply.no_store
        )

    def _docsify_page(self, site: Docsify, page_url: str, job: ReadJob) -> RouteReply:
        reply = self._download(_docsify_file(site, job.request.hash_route), job)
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
        request = Request(urldefrag(clean_url(url)).url, chosen_by=job.choosers)
        reply = self.resources.downloader.download(request, job.deadline, job.policy)
        # Hosts of single-page apps answer any unknown path with the app itself.
        if reply.body.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
            raise NoTextError(f"the site has no file at {reply.url}")
        return reply


def _docsify_file(site: Docsify, route: str) -> str | None:
    """The address of the Markdown for a route such as `#/guide/start?id=install`."""
    from ...formats.html.tree.document import absolute

    path = route.lstrip("#!/").partition("?")[0]
    if not path:
        path = site.homepage
    elif path.endswith("/"):
        path += "README.md"
    elif not path.endswith(".md"):
        path += ".md"
    return absolute(site.folder, path)


def _notes(reply: Reply) -> tuple[str, ...]:
    return (f"The page needs JavaScript, so the file that it shows was read in its place: {reply.url}",)
