"""E-mail messages, alone or in an mbox file, and web pages saved as MHTML, which have the same form."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from email.parser import BytesFeedParser
from email.policy import EmailPolicy, default
from html import escape
from typing import Any

from .. import markdown
from ..models.source import Conversion, Source
from ..runtime.deadline import Deadline
from ..text.decoding import Decoded, decode
from .html import convert as html
from .sniffing import MAILBOX_SEPARATOR
from .text import check_line_count, encoding_notes, from_markdown

_SHOWN_HEADERS = ("From", "To", "Cc", "Reply-To", "Date")
_TEXT_TYPES = ("text/calendar", "text/markdown", "text/plain")
_UUENCODED = re.compile(r"^begin [0-7]{3} (.+)\n(?:[ -`]+\n)+end$", re.MULTILINE)
_FRAME_PART = re.compile(r"""(<iframe\s[^<>]{0,2000}?)\bsrc=["']cid:([^"'<>]+)["']""", re.IGNORECASE)
_FLOWED_BREAK = re.compile(r"(?<!\n--) \n(?!\n)(?:>+ ?)?")
_ATTACHMENT_OPENING = "*[Attachment, not read: "
_DAMAGED_NOTE = "The message is damaged or cut short, so some of it may be missing."
_BYTES_BETWEEN_CHECKS = 65_536
# The email package cannot be interrupted in a header, and its time grows with the square of the header's length.
_MAX_PARSED_HEADER_CHARS = 4000
_HEADER_PIECE = re.compile(rf".{{1,{_MAX_PARSED_HEADER_CHARS}}}(?=\s|$)|.{{{_MAX_PARSED_HEADER_CHARS}}}", re.DOTALL)


def convert(source: Source) -> Conversion:
    check_line_count(source.body)
    body = source.body.removeprefix(codecs.BOM_UTF8).lstrip()
    pieces = MAILBOX_SEPARATOR.split(body)[1:] if MAILBOX_SEPARATOR.match(body) else [body]
    messages = [_parse(piece, source) for piece in pieces]
    message = messages[0]
    page: Any = message.get_body(("html",))
    is_saved_page = page is not None and (page["Content-Location"] or "To" not in message) and _is_related(message)
    if is_saved_page and len(messages) == 1:
        return _saved_page(message, page, source)
    source = replace(source, options=replace(source.options, full=True))
    blocks = [block for each in messages for block in _message_blocks(each, source, level=1) if block]
    conversion = from_markdown("\n\n".join(blocks), source)
    sent = getattr(message["Date"], "datetime", None)
    parts = [part for each in messages for part in each.walk()]
    notes = [_DAMAGED_NOTE] if any(part.defects for part in parts) else []
    for part in parts:
        if part.get_content_type() in (*_TEXT_TYPES, "text/html") and not part.is_attachment():
            notes += encoding_notes(_decoded(part, source))
    return replace(
        conversion,
        author=str(message["From"] or "") or None,
        published=sent.date().isoformat() if sent else None,
        notes=tuple(dict.fromkeys(notes)),
    )


def _saved_page(message: EmailMessage, page: Any, source: Source) -> Conversion:
    """Each frame is saved as a part of its own, which is put back into the page."""
    parts = [part for part in message.walk() if part.get_content_type() == "text/html"]
    frames = {str(part["Content-ID"]).strip("<>"): part for part in parts if part["Content-ID"]}

    def with_frame(match: re.Match[str]) -> str:
        frame = frames.pop(match[2], None)
        return match[0] if frame is None else f'{match[1]}srcdoc="{escape(_decoded(frame, source).text)}"'

    source = replace(source, url="".join(str(page["Content-Location"] or "").split()) or source.url)
    if len(parts) == 1:
        return replace(_convert_html(page, source), refresh_url=None)
    body = _FRAME_PART.sub(with_frame, _decoded(page, source).text).encode(errors="replace")
    return replace(html.convert(replace(source, body=body, media_type="text/html", charset="utf-8")), refresh_url=None)


def _parse(body: bytes, source: Source) -> EmailMessage:
    parser = BytesFeedParser(EmailMessage, policy=_policy(source.deadline))
    for start in range(0, len(body), _BYTES_BETWEEN_CHECKS):
        source.deadline.check()
        parser.feed(body[start : start + _BYTES_BETWEEN_CHECKS])
    return parser.close()


def _policy(deadline: Deadline) -> EmailPolicy[EmailMessage]:
    """The default policy, except that it parses only the start of a long header, and nothing past the deadline."""

    def bounded_header(name: str, value: str) -> Any:
        deadline.check()
        value = value[:_MAX_PARSED_HEADER_CHARS]
        # The email package raises errors of many kinds for a malformed header, and drops parts of a bad address.
        with suppress(Exception):
            header = default.header_factory(name, value)
            if not (header.defects and hasattr(header, "addresses")):
                return header
        with suppress(Exception):
            # A Content-... header is tried again without its parameters, and any other as plain text.
            is_mime = name.lower().startswith("content-")
            return default.header_factory(name if is_mime else "Subject", value.partition(";")[0] if is_mime else value)
        return default.header_factory(name, "")

    return default.clone(header_factory=bounded_header)


def _whole_header(message: EmailMessage, name: str) -> str:
    """A long header, such as a list of 5,000 recipients, is decoded in pieces, as plain text."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    if len(raw) <= _MAX_PARSED_HEADER_CHARS:
        return str(message[name] or "")
    return "".join(str(message.policy.header_fetch_parse("Subject", piece)) for piece in _HEADER_PIECE.findall(raw))


def _is_related(message: EmailMessage) -> bool:
    return message.get_content_type() == "multipart/related"


def _message_blocks(message: EmailMessage, source: Source, level: int) -> Iterator[str]:
    if subject := _whole_header(message, "Subject"):
        yield markdown.heading(level, markdown.escape(subject))
    headers = {name: _whole_header(message, name) for name in _SHOWN_HEADERS}
    yield "\n".join(f"- {name}: {markdown.escape(value)}" for name, value in headers.items() if value)
    yield from _part_blocks(message, source, level)


def _part_blocks(part: Any, source: Source, level: int) -> Iterator[str]:
    source.deadline.check()
    media_type = part.get_content_type()
    if media_type == "message/rfc822":
        yield from _message_blocks(part.get_content(), source, level + 1)
    elif media_type == "message/delivery-status":
        # Why a message bounced is told in groups of headers.
        for group in part.get_payload():
            yield "\n".join(f"- {markdown.escape(f'{name}: {value}')}" for name, value in group.items())
    elif media_type == "multipart/alternative" and part.is_multipart():
        yield from _alternative_blocks(part.get_payload(), source, level)
    elif part.is_multipart():
        for child in part.get_payload():
            yield from _part_blocks(child, source, level)
    elif part.is_attachment() or media_type not in (*_TEXT_TYPES, "text/html"):
        yield _attachment(part.get_filename() or media_type)
    elif media_type == "text/html":
        # This may be empty: a message may consist of its subject and attachments.
        yield _convert_html(part, source).content
    else:
        text = _decoded(part, source).text.replace("\r\n", "\n").replace("\r", "\n").strip()
        if media_type == "text/calendar":
            yield markdown.fence(text.replace("\n ", ""), "ics")
        else:
            yield _UUENCODED.sub(lambda file: _attachment(file[1]), _unwrapped(text, part))


def _alternative_blocks(parts: list[Any], source: Source, level: int) -> Iterator[str]:
    """The alternatives say the same, and the last is the richest, unless it is only a picture.

    An invitation's time and place are often in its calendar alone.
    """
    texts = [part for part in parts if part.get_body(("html", "plain")) is not None]
    for part in reversed(texts):
        blocks = list(_part_blocks(part, source, level))
        if part is texts[0] or any(block and not block.startswith(_ATTACHMENT_OPENING) for block in blocks):
            yield from blocks
            break
    for part in parts:
        if not texts or part.get_content_type() == "text/calendar":
            yield from _part_blocks(part, source, level)


def _attachment(name: str) -> str:
    return f"{_ATTACHMENT_OPENING}{markdown.escape(name)}]*"


def _decoded(part: Any, source: Source) -> Decoded:
    is_html = part.get_content_type() == "text/html"
    body = part.get_payload(decode=True)
    check_line_count(body)  # Base64 may have hidden the lines.
    return decode(body, part.get_content_charset() or source.charset, is_html=is_html)


def _unwrapped(text: str, part: Any) -> str:
    """With `delsp`, a space at the end of a line only marks that the line goes on, even within a word or an address."""
    if str(part.get_param("format")).lower() == "flowed" and str(part.get_param("delsp")).lower() == "yes":
        return _FLOWED_BREAK.sub("", text)
    return text


def _convert_html(part: Any, source: Source) -> Conversion:
    body, charset = part.get_payload(decode=True), part.get_content_charset() or source.charset
    return html.convert(replace(source, body=body, media_type="text/html", charset=charset))
