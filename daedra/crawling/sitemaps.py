"""The entries of a sitemap, a sitemap index or llms.txt, read as a stream."""

from __future__ import annotations

import codecs
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ..errors import ExtractionError
from ..formats.compression import GZIP_SIGNATURE
from ..markdown.outline import Layout
from ..runtime.deadline import Deadline
from ..text.xml_reader import XmlError, stream_texts

# The limits of the sitemap protocol.
MAX_ENTRIES = 50_000
MAX_UNPACKED_BYTES = 52_428_800
_CHUNK_SIZE = 65_536
_ROOT_TAG = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")
_URL_LINE = re.compile(r"https?://\S+", re.ASCII)
_LINE_BREAK = re.compile(r"[\r\n]")


class SitemapEntry(NamedTuple):
    url: str
    #: It names another sitemap, not a page.
    is_sitemap: bool = False
    #: The text of the link, which only llms.txt gives.
    text: str = ""


class IncompleteSitemapError(ExtractionError):
    """The rest of a sitemap cannot be read. The message completes "The sitemap is ..."."""


def is_sitemap(body: bytes, deadline: Deadline) -> bool:
    try:
        return next(sitemap_entries(body, deadline), None) is not None
    except IncompleteSitemapError:
        return False


def sitemap_entries(body: bytes, deadline: Deadline) -> Iterator[SitemapEntry]:
    """Yields nothing if the body is not a sitemap, as when a site answers every address with a page.

    Raises IncompleteSitemapError after the entries that came before any damage.
    """
    chunks = codecs.iterdecode(_unpacked(body, deadline), "utf-8-sig", errors="replace")
    first = next(chunks, "").lstrip("\ufeff \t\r\n")
    if first.startswith("<"):
        root = _ROOT_TAG.search(first)
        if root and "<html" not in first[: root.start()].lower():
            yield from _xml_entries(chain([first[root.start() :]], chunks), deadline)
    elif _URL_LINE.fullmatch(next(_lines([first]))):
        for line in _lines(chain([first], chunks)):
            if _URL_LINE.fullmatch(line):
                yield SitemapEntry(line)


def llms_entries(body: bytes, url: str, deadline: Deadline) -> Iterator[SitemapEntry]:
    """Yields nothing if the body is an HTML page."""
    text = body.decode("utf-8-sig", errors="replace")
    if text.lstrip().startswith("<"):
        return
    for anchor in Layout(text, deadline=deadline).anchors(url, deadline):
        yield SitemapEntry(anchor.url, text=anchor.text)


def _xml_entries(chunks: Iterable[str], deadline: Deadline) -> Iterator[SitemapEntry]:
    try:
        for element in stream_texts(chunks, deadline.check):
            # Images and videos have a `loc` too, but deeper in the tree.
            below_root = element.path[1:]
            url = element.text.strip()
            if url and below_root in (("url", "loc"), ("sitemap", "loc")):
                yield SitemapEntry(url, is_sitemap=below_root == ("sitemap", "loc"))
    except XmlError as error:
        raise IncompleteSitemapError(str(error)) from error


def _lines(chunks: Iterable[str]) -> Iterator[str]:
    unfinished = ""
    for chunk in chunks:
        *lines, unfinished = _LINE_BREAK.split(unfinished + chunk)
        yield from (line.strip() for line in lines)
        # No address is this long, and keeping it would let one line fill the memory.
        if len(unfinished) >= _CHUNK_SIZE:
            unfinished = ""
    yield unfinished.strip()


def _unpacked(body: bytes, deadline: Deadline) -> Iterator[bytes]:
    chunks: Iterable[bytes] = (body[start : start + _CHUNK_SIZE] for start in range(0, len(body), _CHUNK_SIZE))
    # Gzip is recognised by its signature, because the file's name and Content-Type are often wrong.
    if body.startswith(GZIP_SIGNATURE):
        chunks = _decompressed(chunks)
    size = 0
    for chunk in chunks:
        deadline.check()
        if size >= MAX_UNPACKED_BYTES:
            raise IncompleteSitemapError(f"larger than {MAX_UNPACKED_BYTES:,} bytes")
        size += len(chunk)
        yield chunk


def _decompressed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    decompressor = zlib.decompressobj(zlib.MAX_WBITS | 16)
    try:
        for compressed in chunks:
            while compressed and not decompressor.eof:
                yield decompressor.decompress(compressed, _CHUNK_SIZE)
                compressed = decompressor.unconsumed_tail
        yield decompressor.flush()
    except zlib.error as error:
        raise IncompleteSitemapError("damaged (invalid gzip data)") from error
    if not decompressor.eof:
        raise IncompleteSitemapError("truncated")
