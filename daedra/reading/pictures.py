"""From an address to a Picture. Only the site itself is asked, by the routes that `fetch` uses."""

from __future__ import annotations

import base64
import re
from dataclasses import replace

from ..errors import NoTextError
from ..formats.admission import admit
from ..formats.drawing import picture_of
from ..formats.extraction import convert
from ..formats.sniffing import sniff
from ..models.picture import Picture
from ..net.messages import Reply
from ..net.transport import MAX_REDIRECTS, too_many_redirects
from .job import ReadJob
from .route_reading import refresh_header_url, refresh_target
from .routes.base import Route
from .routes.browser import BrowserRoute

_SVG_ROOT = re.compile(rb"<svg[\s>]")
_SVG_SEARCH_BYTES = 4096


def read_picture(job: ReadJob, page: int, direct: Route, browser: BrowserRoute) -> Picture:
    url = job.request.url
    with admit(job.deadline) as admission:
        for _ in range(MAX_REDIRECTS + 1):
            target = refresh_header_url(direct.get(url, job))
            reply = job.last_reply
            assert reply is not None
            if not target:
                if not reply.body:
                    raise NoTextError("the content is empty")
                if sniff(reply.body, media_type=reply.media_type, charset=None, name="").name != "html":
                    if not _is_svg(reply):
                        return picture_of(reply.body, page, job.deadline, media_type=reply.media_type)
                    job.last_reply = _page_showing(reply)
                    return browser.picture(job, page)
                # Converting the page finds a meta refresh.
                with admission.turn(reply.body) as deadline:
                    _, conversion = convert(
                        reply.body,
                        content_type=reply.headers.get("content-type"),
                        url=reply.url,
                        options=job.request.options,
                        deadline=deadline,
                    )
                target = conversion.refresh_url
                if not target:
                    return browser.picture(job, page)
            url = refresh_target(target)
            job.before_redirect(url)
    raise too_many_redirects()


def _is_svg(reply: Reply) -> bool:
    return reply.media_type == "image/svg+xml" or bool(_SVG_ROOT.search(reply.body, 0, _SVG_SEARCH_BYTES))


def _page_showing(svg: Reply) -> Reply:
    """Models do not read SVG as a picture, so the browser draws it, as large as fits its window."""
    source = b"data:image/svg+xml;base64," + base64.b64encode(svg.body)
    html = b'<!doctype html><img style="position:fixed;inset:0;width:100%%;height:100%%;object-fit:contain" src="%s">'
    return replace(svg, headers={"content-type": "text/html"}, body=html % source)
