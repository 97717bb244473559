"""E-mail messages, and web pages saved as MHTML, which have the same form."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from dataclasses import replace
from email import policy
from email.message import EmailMessage
from email.parser import BytesFeedParser
from typing import Any

from .. import markdown
from ..errors import NoTextError
from ..models.source import Conversion, Source
from ..text.decoding import decode
from .html import convert as html
from .text import from_markdown

_SHOWN_HEADERS = ("From", "To", "Cc", "Date")
_BYTES_BETWEEN_CHECKS = 65_536


def convert(source: Source) -> Conversion:
    message = _parse(source)
    page: Any = message.get_body(("html",))
    if page is not None and (page["Content-Location"] or "To" not in message) and _is_related(message):
        url = "".join(str(page["Content-Location"] or "").split()) or source.url
        return replace(_convert_html(page, replace(source, url=url)), refresh_url=None)
    source = replace(source, options=replace(source.options, full=True))
    conversion = from_markdown("\n\n".join(filter(None, _message_blocks(message, source, level=1))), source)
    sent = getattr(message["Date"], "datetime", None)
    is_damaged = any(part.defects for part in message.walk())
    return replace(
        conversion,
        author=str(message["From"] or "") or None,
        published=sent.date().isoformat() if sent else None,
        notes=("The message is damaged or cut short, so some of it may be missing.",) if is_damaged else (),
    )


def _parse(source: Source) -> EmailMessage:
    body = source.body.removeprefix(codecs.BOM_UTF8).lstrip()
    parser = BytesFeedParser(EmailMessage, policy=policy.default)
    for start in range(0, len(body), _BYTES_BETWEEN_CHECKS):
        source.deadline.check()
        parser.feed(body[start : start + _BYTES_BETWEEN_CHECKS])
    return parser.close()


def _is_related(message: EmailMessage) -> bool:
    return message.get_content_type() == "multipart/related"


def _message_blocks(message: EmailMessage, source: Source, level: int) -> Iterator[str]:
    if message["Subject"]:
        yield markdown.heading(level, markdown.escape(str(message["Subject"])))
    yield "\n".join(f"- {name}: {markdown.escape(str(message[name]))}" for name in _SHOWN_HEADERS if message[name])
    yield from _part_blocks(message, source, level)


def _part_blocks(part: Any, source: Source, level: int) -> Iterator[str]:
    source.deadline.check()
    media_type = part.get_content_type()
    if media_type == "message/rfc822":
        yield from _message_blocks(part.get_content(), source, level + 1)
    elif part.is_multipart():
        children = part.get_payload()
        if media_type == "multipart/alternative":
            # The alternatives say the same, and the last one that is text is the richest.
            children = [child for child in children if child.get_body(("html", "plain")) is not None][-1:]
        for child in children:
            yield from _part_blocks(child, source, level)
    elif part.is_attachment() or media_type not in ("text/plain", "text/html"):
        yield f"*[Attachment, not read: {markdown.escape(part.get_filename() or media_type)}]*"
    elif media_type == "text/html":
        yield _html_or_nothing(part, source)
    else:
        text = decode(part.get_payload(decode=True), part.get_content_charset()).text
        yield "\n".join(text.splitlines()).strip()


def _html_or_nothing(part: Any, source: Source) -> str:
    try:
        return _convert_html(part, source).content
    except NoTextError:
        return ""  # A message may consist of its subject and attachments.


def _convert_html(part: Any, source: Source) -> Conversion:
    body, charset = part.get_payload(decode=True), part.get_content_charset()
    return html.convert(replace(source, body=body, media_type="text/html", charset=charset))
