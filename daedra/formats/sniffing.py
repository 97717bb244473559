"""Detecting the format of some content: by its leading bytes first, its Content-Type second, and its name last."""

from __future__ import annotations

import codecs
import json
import re

from ..errors import ExtractionError, TooLargeError
from ..models.source import MAX_HTML_BYTES
from ..net.messages import parse_content_type
from .compression import GZIP_SIGNATURE
from .containers import COMPOUND_SIGNATURE, ZIP_SIGNATURES, format_of_compound, format_of_zip, unsupported
from .registry import BY_EXTENSION, BY_MEDIA_TYPE, FORMATS, Format

_HEAD_BYTES = 8192
_LARGE_DOWNLOAD_BYTES = 100_000
_UTF16_OR_32_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_UTF16_OR_32_CHARSET = re.compile(r"utf[-_]?(?:16|32)|ucs", re.I)
# The control bytes that text lacks. It may have bell, backspace, white space, escape, Ctrl-Z and field separators.
_CONTROL_BYTE = re.compile(rb"[\x00-\x06\x10-\x19]")
# About 6% of compressed data is such bytes, while text has at most a stray one.
_MAX_CONTROL_SHARE = 0.01

# Content that daedra does not read, listed so that the error can name it. No text starts with these signatures.
_UNSUPPORTED_SIGNATURES = {
    rb"RIFF....WAVE": "WAV audio",
    rb"RIFF....AVI ": "an AVI video",
    rb"\0...ftyp(?:avi[fs]|hei[cx]|mif1)": "an AVIF or HEIF image",
    rb"\0...ftyp": "MP4 video or audio",
    rb"\x1a\x45\xdf\xa3": "a WebM or Matroska video",
    rb"ID3[\x02-\x04]": "MP3 audio",
    rb"OggS\0": "Ogg audio or video",
    rb"\x1f\x8b": "a gzip file inside a gzip file",
    rb"BZh\d1AY": "a bzip2 archive",
    rb"\xfd7zXZ": "an xz archive",
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive",
    rb"7z\xbc\xaf": "a 7z archive",
    rb"Rar!\x1a": "a RAR archive",
    rb".{257}ustar[\0 ][0 ][0\0]": "a tar archive",
    rb"\x7fELF": "an ELF executable",
    rb"\0asm": "a WebAssembly module",
    rb"SQLite format 3\0": "an SQLite database",
    rb"AT&TFORM": "a DjVu document",
    rb"%!PS": "a PostScript document",
}
# Text could start with these signatures too, so they are checked only once the content is known to be binary.
_WEAK_UNSUPPORTED_SIGNATURES = {
    rb"MZ": "a Windows executable",
    rb"BM": "a BMP image",
    rb"\0\0\x01\0": "an icon",
    rb"fLaC": "FLAC audio",
    rb"\xff[\xf2\xf3\xfb]": "MP3 audio",
    rb"wOF[F2]|OTTO|\0\x01\0\0\0": "a font",
    rb"PAR1": "a Parquet table",
    rb".{60}BOOKMOBI": "a Kindle book",
}
_UNDECLARED_UTF16 = re.compile(rb"(?:[\t-~]\0){8}|(?:\0[\t-~]){8}")

IMAGE_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a[^ ]|RIFF....WEBP|\0\0\0\x0cjP  ", re.S)
_PDF_HEADER = re.compile(rb"%PDF-\d")
_SUBTITLES = re.compile(rb"WEBVTT\b|\d+\s+\d\d?:\d\d:\d\d[,.]\d+ *-->")
_HEADER_LINE = re.compile(rb"[A-Za-z][\w-]*:[ \t]")
#: The line before each message of an mbox file. A header follows it.
MAILBOX_SEPARATOR = re.compile(rb"^From \S.{0,200} \d\d:\d\d.{0,20} \d{4}.{0,10}\n(?=[A-Za-z][\w-]*:[ \t])", re.M)
_MAIL_HEADER = re.compile(rb"^(?:mime-version|message-id|received|return-path):", re.I | re.M)
_NOTEBOOK_KEY = re.compile(rb'"nbformat"\s*:\s*\d')
_ROOT = re.compile(rb"<((?:[\w.-]{1,40}:)?[A-Za-z_][\w.-]{0,80})(?=[\s/>])")
_PROLOG_ITEM = re.compile(rb"\s*(?:<\?.*?\?>|<!--.*?-->|<!doctype[^>\[]*(?:\[.*?\]\s*)?>)?\s*", re.I | re.S)
_HTML_DOCTYPE = re.compile(rb"<!doctype\s+html", re.I)
_HTML_TAG = re.compile(
    rb"a|article|b|blockquote|body|br|center|div|dl|font|form|h[1-6]|head|header|iframe|img|link|main|meta|nav|ol|p"
    rb"|pre|script|section|span|style|table|title|ul"
)
# The names of a feed's root element, each with the part of a namespace that must appear as well.
_FEED_ROOTS = {b"rss": b"", b"feed": b"/atom", b"rdf": b"purl.org/rss/1.0"}
# HTML and DocBook have an <article> too, but not this beginning.
_JATS_ROOTS = (b"article", b"pmc-articleset")
_JATS_FRONT = re.compile(rb"<front>\s*<(?:journal|article)-meta[\s>]")
_MAX_PROBED_JSON_BYTES = 10_000_000


def sniff(body: bytes, *, media_type: str, charset: str | None, name: str) -> Format:
    """The content's format.

    Raises UnsupportedError for content that no converter reads, and ExtractionError for a broken container.
    """
    if body.startswith(ZIP_SIGNATURES):
        return format_of_zip(body)
    if body.startswith(COMPOUND_SIGNATURE):
        return format_of_compound(body)
    head = body[:_HEAD_BYTES]
    if IMAGE_SIGNATURE.match(head):
        return FORMATS["image"]
    if description := _description(head, _UNSUPPORTED_SIGNATURES):
        raise unsupported(description)
    # With the zero bytes and the byte order mark removed, markup in UTF-16 or UTF-32 reads as ASCII.
    opening = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    if _is_pdf(body, opening):
        return FORMATS["pdf"]
    if opening.startswith(b"{\\rtf"):
        return FORMATS["rtf"]
    claimed = _claimed_format(media_type, name)
    if _SUBTITLES.match(opening):
        return FORMATS["subtitles"]
    if _is_mail(opening, claimed):
        return FORMATS["eml"]
    if _is_notebook(body, opening):
        return FORMATS["ipynb"]
    prolog, root = _root_element(opening)
    if markup_format := _markup_format(opening, prolog, root, claimed):
        return markup_format
    if _is_binary(head, charset):
        raise _binary_error(head, media_type, claimed)
    return _text_format(body, opening, root, claimed)


def check_opening(opening: bytes, content_type: str | None, size: int) -> None:
    """Raise for a large download whose first bytes already show that it cannot be read."""
    if size < _LARGE_DOWNLOAD_BYTES:
        return
    description = _description(opening, _UNSUPPORTED_SIGNATURES)
    # A gzip file is unpacked later, and a web app in the browser may need a WebAssembly module.
    if description and not opening.startswith((GZIP_SIGNATURE, b"\0asm")):
        raise unsupported(description)
    media_type, charset = parse_content_type(content_type)
    if _is_binary(opening, charset) and (description := _description(opening, _WEAK_UNSUPPORTED_SIGNATURES)):
        raise unsupported(description)
    if media_type.startswith(("video/", "audio/")) and _is_binary(opening, None):
        raise unsupported(f"video or audio (sent as {media_type})")
    prolog, root = _root_element(opening.lstrip(b"\xef\xbb\xbf \t\r\n"))
    is_html = (
        _HTML_DOCTYPE.search(prolog) or root == b"html" or (media_type == "text/html" and _HTML_TAG.fullmatch(root))
    )
    if is_html and size > MAX_HTML_BYTES:
        raise TooLargeError(f"the page has at least {size:,} bytes of HTML; the limit is {MAX_HTML_BYTES:,}")


def _description(head: bytes, signatures: dict[bytes, str]) -> str | None:
    return next((description for pattern, description in signatures.items() if re.match(pattern, head, re.S)), None)


def _is_pdf(body: bytes, opening: bytes) -> bool:
    """PDF viewers allow 1,024 bytes before the header. A trailer is then required, to rule out a text about PDF."""
    if _PDF_HEADER.match(opening):
        return True
    return bool(_PDF_HEADER.search(body, 0, 1024)) and b"startxref" in body[-256:] and b"%%EOF" in body[-16:]


def _is_mail(opening: bytes, claimed: Format | None) -> bool:
    """Without a media type or a name to say so, a header that only mail programs write is required."""
    if separator := MAILBOX_SEPARATOR.match(opening):
        # Git gives a patch this date. It must stay as it is, so that it can be applied.
        return b"Mon Sep 17 00:00:00 2001" not in separator[0]
    if not _HEADER_LINE.match(opening):
        return False
    headers = opening.replace(b"\r", b"").partition(b"\n\n")[0]
    return claimed is FORMATS["eml"] or bool(_MAIL_HEADER.search(headers))


def _is_notebook(body: bytes, opening: bytes) -> bool:
    return (
        opening.startswith(b"{")
        and bool(_NOTEBOOK_KEY.search(opening + body[-_HEAD_BYTES:]))
        and b'"cell_type"' in body
    )


def _claimed_format(media_type: str, name: str) -> Format | None:
    """The format according to the media type or, if that is missing or generic, the file name."""
    stated = BY_MEDIA_TYPE.get(media_type)
    if stated is None and media_type.endswith(("+json", "+xml")):
        return FORMATS[media_type.rpartition("+")[2]]
    if stated and media_type != "text/plain":
        return stated
    named = _format_by_name(name.lower())
    if media_type.startswith("text/") and (named is None or named.name == "html"):
        return FORMATS["text"]
    return named


def _format_by_name(name: str) -> Format | None:
    # By convention, llms.txt is Markdown.
    if name in ("llms.txt", "llms-full.txt"):
        return FORMATS["markdown"]
    _, dot, extension = name.rpartition(".")
    return BY_EXTENSION.get(extension) if dot else None


def _root_element(opening: bytes) -> tuple[bytes, bytes]:
    """The declarations and comments that markup opens with, and the local name of the element after them."""
    position = 0
    while item := _PROLOG_ITEM.match(opening, position):
        if item.end() == position:
            break
        position = item.end()
    root = _ROOT.match(opening, position)
    return opening[:position], root[1].lower().rpartition(b":")[2] if root else b""


def _markup_format(opening: bytes, prolog: bytes, root: bytes, claimed: Format | None) -> Format | None:
    """HTML, a feed, JATS, a spreadsheet or other XML, if the markup leaves no doubt which it is."""
    if prolog.startswith(b"<?php"):
        return None
    if _HTML_DOCTYPE.search(prolog) or (root == b"html" and claimed is not FORMATS["markdown"]):
        return FORMATS["html"]
    if root in _FEED_ROOTS and _FEED_ROOTS[root] in opening.lower():
        return FORMATS["feed"]
    if root in _JATS_ROOTS and (claimed is FORMATS["jats"] or _JATS_FRONT.search(opening)):
        return FORMATS["jats"]
    if root == b"workbook" and b"urn:schemas-microsoft-com:office:spreadsheet" in opening:
        return FORMATS["xls"]
    is_html_fragment = claimed is FORMATS["html"] and _HTML_TAG.fullmatch(root)
    if prolog.startswith(b"<?xml") and root and not is_html_fragment:
        return FORMATS["xml"]
    return None


def _is_binary(head: bytes, charset: str | None) -> bool:
    if head.startswith(_UTF16_OR_32_BOMS) or _UTF16_OR_32_CHARSET.match(charset or ""):
        return False
    is_all_zeros = not head.strip(b"\0")
    return is_all_zeros or len(_CONTROL_BYTE.findall(head)) > max(1, len(head) * _MAX_CONTROL_SHARE)


def _binary_error(head: bytes, media_type: str, claimed: Format | None) -> Exception:
    if description := _description(head, _WEAK_UNSUPPORTED_SIGNATURES):
        return unsupported(description)
    if _UNDECLARED_UTF16.match(head):
        return unsupported("UTF-16 text that does not say so (name its charset in the content type)")
    if claimed and claimed.has_signature:
        return ExtractionError(f"the file is damaged: it is said to be {claimed.label}, but does not begin like it")
    return unsupported("binary data of an unknown kind" + (f" (sent as {media_type})" if media_type else ""))


def _text_format(body: bytes, opening: bytes, root: bytes, claimed: Format | None) -> Format:
    # Many servers label all output of a script as text/html, even JSON.
    if claimed in (None, FORMATS["html"], FORMATS["text"]) and opening.startswith((b"{", b"[")) and _is_json(body):
        return FORMATS["json"]
    if claimed and not claimed.has_signature:
        return claimed
    if _HTML_TAG.fullmatch(root):
        return FORMATS["html"]
    return FORMATS["xml" if root and claimed is FORMATS["feed"] else "text"]


def _is_json(body: bytes) -> bool:
    if len(body) > _MAX_PROBED_JSON_BYTES:
        return body.rstrip().endswith((b"}", b"]"))
    try:
        json.loads(body)
    except (ValueError, RecursionError):
        return False
    return True
