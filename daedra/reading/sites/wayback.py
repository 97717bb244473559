"""Captures of the Wayback Machine, as they were captured: without its toolbar, and with the site's own links."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from ...backends.common.failures import failure, rate_limited
from ...backends.common.fields import iso_date
from ...errors import BadReplyError, BlockedError, HttpError
from ...models.source import MAX_BODY_BYTES
from ...net.messages import Reply, Request
from ...text.urls import canonical, clean_url
from .base import Address, ApiCall, FinalError, SiteContext, SiteDocument, SiteReader, Steps

_ARCHIVE = "https://web.archive.org"
_HOSTS = ("web.archive.org", "wayback.archive.org")
# Two letters and an underscore after the time choose how the capture is shown.
_CAPTURE_PATH = r"/web/(?:(?P<time>\d{1,14})(?:[a-z]{2}_)?/|(?=https?:))(?P<url>.+)"
# The Archive redirects to the capture that is nearest in time, and fills in a short time with the latest digits.
_NEWEST = "2"
_COOLDOWN = 60.0


class Capture(NamedTuple):
    time: str
    url: str


class WaybackReader(SiteReader):
    name = "wayback"
    examples = ("https://web.archive.org/web/20200102030405/https://example.org/page?id=1",)

    def match(self, address: Address) -> Capture | None:
        return _capture_at(address.url) if address.host in _HOSTS else None

    def read(self, target: Capture, context: SiteContext) -> Steps[SiteDocument]:
        capture = Capture(target.time, context.refresh_url or target.url)
        reply = yield _capture_call(capture)
        return _document(reply, capture)


def last_good_capture(url: str) -> Steps[SiteDocument]:
    """The newest capture of a page that is gone often shows just that. The slow index is asked only then."""
    capture = Capture(_NEWEST, url)
    reply = yield _capture_call(capture)
    if _captured_on(reply) and not reply.ok:
        query = {"url": url, "filter": "statuscode:200", "fl": "timestamp", "limit": "-1"}
        index = yield ApiCall("wayback", Request(f"{_ARCHIVE}/cdx/search/cdx", query))
        time = re.search(r"\b\d{14}\b", index.body.decode(errors="replace"))
        if time:
            capture = Capture(time[0], url)
            reply = yield _capture_call(capture)
    return _document(reply, capture)


def _capture_at(url: str) -> Capture | None:
    parts = urlsplit(url)
    found = re.search(_CAPTURE_PATH, parts.path + (f"?{parts.query}" if parts.query else ""))
    if not found or found["url"].endswith("*"):  # An asterisk asks for a list of captures.
        return None
    # Some programs merge the two slashes of the inner address.
    return Capture(found["time"] or _NEWEST, re.sub(r"^(https?):/+", r"\1://", found["url"]))


def _capture_call(capture: Capture) -> ApiCall:
    request = Request(f"{_ARCHIVE}/web/{capture.time}id_/{capture.url}")
    return ApiCall("wayback", request, check=_check, max_bytes=MAX_BODY_BYTES)


def _captured_on(reply: Reply) -> str | None:
    """Only a capture has this header. Its status is then the site's old answer, not the Archive's."""
    return iso_date(reply.headers.get("memento-datetime", ""))


def _is_excluded(reply: Reply) -> bool:
    return b"has been excluded" in reply.body


def _check(reply: Reply) -> None:
    if _captured_on(reply) or reply.status == 404 or _is_excluded(reply):
        return
    if reply.status == 429:
        raise rate_limited(reply, wait=_COOLDOWN)
    raise BadReplyError("the reply is not a capture") if reply.ok else failure(reply)


def _document(reply: Reply, asked: Capture) -> SiteDocument:
    date = _captured_on(reply)
    if not date and reply.status != 404:
        raise FinalError(BlockedError("this site has been excluded from the Wayback Machine"))
    if not date:
        raise FinalError(HttpError("the Wayback Machine has no capture of this address (HTTP 404)", 404))
    if not reply.ok:
        message = f"the capture of {date} holds only the site's error at that time (HTTP {reply.status})"
        raise FinalError(HttpError(f"{message}; try another date", reply.status, transient=False))
    capture = _capture_at(reply.url) or asked
    notes = [f"This is the Wayback Machine's capture of {date}, not the page as it is today."]
    if canonical(clean_url(capture.url)) != canonical(clean_url(asked.url)):
        notes.append(f"At that time the address redirected, so this is another page: {capture.url}")
    return SiteDocument(
        reply.body,
        reply.headers.get("content-type"),
        url=f"{_ARCHIVE}/web/{capture.time}/{capture.url}",
        base_url=clean_url(capture.url),
        notes=tuple(notes),
    )
