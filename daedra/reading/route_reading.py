"""Reading a page by one route: get its reply, convert that, and follow a meta refresh."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import urldefrag

from ..errors import InvalidInputError, RefusedError
from ..formats.admission import admit
from ..formats.extraction import convert, make_page
from ..models.page import LoadedPage
from ..models.source import Conversion, RawPage
from ..net.transport import MAX_REDIRECTS, too_many_redirects
from ..runtime.deadline import Deadline
from ..text.urls import clean_url
from .job import DIRECT, ReadJob
from .privacy import check_shareable
from .routes.base import Route, RouteReply
from .scripts import is_provisional

# A page that only says where it has moved is no larger than this.
_FORWARDING_PAGE_BYTES = 1000


def read_by_route(route: Route, job: ReadJob) -> LoadedPage:
    """If the reply only forwards to another address, that is read by the same route."""
    url = job.request.url
    with admit(job.deadline) as admission:
        for _ in range(MAX_REDIRECTS + 1):
            if route.third_party:
                operator_login = route.resources.downloader.has_operator_login(url)
                check_shareable(replace(job.request, url=url), job.deadline, operator_login=operator_login)
            reply = route.get(url, job)
            # A reply with a Refresh header often has no body, which could not be converted.
            target = refresh_header_url(reply)
            if not target:
                with admission.turn(reply.body, job.conversion_seconds) as deadline:
                    source = _source_of(reply, job)
                    format_name, conversion = _convert(source, route, deadline)
                    if route.name == DIRECT:
                        job.last_conversion = conversion
                    target = conversion.refresh_url
                    if not target:
                        loaded = _page_of(reply, route, conversion, format_name, deadline)
                        if format_name == "html" and source.options.wants_main_text:
                            loaded = loaded._replace(html=source)
                        if route.name == DIRECT and is_provisional(job):
                            job.provisional_page = loaded
                        return loaded
            url = refresh_target(target)
            job.before_redirect(url)
    raise too_many_redirects()


def _source_of(reply: RouteReply, job: ReadJob) -> RawPage:
    options = replace(job.request.options, full=True) if reply.is_all_content else job.request.options
    return RawPage(reply.body, reply.content_type, reply.base_url or urldefrag(reply.url).url, options)


def _convert(source: RawPage, route: Route, deadline: Deadline) -> tuple[str, Conversion]:
    return convert(
        source.body,
        content_type=source.content_type,
        url=source.url,
        options=source.options,
        deadline=deadline,
        ocr=route.resources.settings.ocr_settings,
    )


def _page_of(
    reply: RouteReply, route: Route, conversion: Conversion, format_name: str, deadline: Deadline
) -> LoadedPage:
    conversion = _with_route_metadata(conversion, reply)
    page = make_page(conversion, format=format_name, url=urldefrag(reply.url).url, deadline=deadline)
    page = replace(page, url=page.url + reply.hash_route, via=reply.via or route.name, incomplete=reply.incomplete)
    return LoadedPage(page, conversion.remainder, reply.no_store)


def _with_route_metadata(conversion: Conversion, reply: RouteReply) -> Conversion:
    return replace(
        conversion,
        title=reply.title or conversion.title,
        language=reply.language or conversion.language,
        author=reply.author or conversion.author,
        published=reply.published or conversion.published,
        notes=reply.notes + conversion.notes,
        anchors=reply.anchors or conversion.anchors,
        partial=reply.partial or conversion.partial,
    )


def refresh_header_url(reply: RouteReply) -> str | None:
    """The header is judged by the rules for a meta refresh."""
    if not reply.refresh:
        return None
    from ..formats.html.metadata import addresses

    return addresses.refresh_target(
        reply.refresh, reply.url, reply.url, has_text=len(reply.body) > _FORWARDING_PAGE_BYTES
    )


def refresh_target(refresh_url: str) -> str:
    try:
        return urldefrag(clean_url(refresh_url)).url
    except InvalidInputError as error:
        raise RefusedError(f"the page's meta refresh was not followed: {error}") from error
