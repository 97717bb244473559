"""The entries of a sitemap, a sitemap index or llms.txt, read as a stream."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import urljoin
from xml.parsers import expat

from ..models.deadline import Deadline

# The limits of the sitemap protocol.
MAX_ENTRIES = 50_000
MAX_UNPACKED_BYTES = 52_428_800
_CHUNK = 65_536
_MAX_DEPTH = 20
_LEADING = b"\xef\xbb\xbf \t\r\n"
_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")
_CDATA_OR_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^>]*>?)|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_ADDRESS_LINE = re.compile(rb"https?://\S+")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{0,300})\]\(<?((?:[^\s()<>]|\([^\s()]{0,100}\)){1,2000})>?[ )]")


class Entry(NamedTuple):
    url: str
    #: It names another sitemap, not a page.
    is_sitemap: bool = False
    text: str = ""


def sitemap_entries(body: bytes, deadline: Deadline) -> Iterator[Entry]:
    """Nothing if it is no sitemap, as when a site answers every address with a page. Damage ends the entries."""
    chunks = _unpacked(body, deadline)
    first = next(chunks, b"").lstrip(_LEADING)
    if first.startswith(b"<"):
        root = _ROOT.search(first)
        # Starting at the root leaves out any declaration of entities.
        if root and b"<html" not in first[: root.start()].lower():
            yield from _xml_entries(chain([first[root.start() :]], chunks))
    elif _ADDRESS_LINE.fullmatch(re.split(rb"[\r\n]", first, maxsplit=1)[0].strip()):
        for piece in _whole_pieces(chain([first], chunks), b"\n"):
            lines = map(bytes.strip, piece.splitlines())
            yield from (Entry(line.decode(errors="replace")) for line in lines if _ADDRESS_LINE.fullmatch(line))


def llms_entries(body: bytes, url: str) -> Iterator[Entry]:
    if body.lstrip(_LEADING).startswith(b"<"):
        return
    for link in _MARKDOWN_LINK.finditer(body.decode(errors="replace")):
        try:
            yield Entry(urljoin(url, link[2]), text=link[1])
        except ValueError:
            continue


def _unpacked(body: bytes, deadline: Deadline) -> Iterator[bytes]:
    """Gzip is known by its leading bytes: servers name and type these files in every way."""
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 16) if body.startswith(b"\x1f\x8b") else None
    room = MAX_UNPACKED_BYTES
    for start in range(0, len(body), _CHUNK):
        rest = body[start : start + _CHUNK]
        while rest and room > 0 and not (inflater and inflater.eof):
            deadline.check()
            try:
                chunk, rest = (inflater.decompress(rest, _CHUNK), inflater.unconsumed_tail) if inflater else (rest, b"")
            except zlib.error:
                return
            room -= len(chunk)
            yield chunk


def _whole_pieces(chunks: Iterator[bytes], end: bytes) -> Iterator[bytes]:
    """The same bytes, cut only after `end`. No entry is as long as a chunk, so a run that long is dropped."""
    rest = b""
    for chunk in chunks:
        whole, mark, rest = (rest + chunk).rpartition(end)
        yield whole + mark
        rest = rest if len(rest) < _CHUNK else b""
    yield rest


def _xml_entries(chunks: Iterator[bytes]) -> Iterator[Entry]:
    reader = _LocationReader()
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = reader.open, reader.shut
    parser.CharacterDataHandler = reader.text.append
    for piece in _whole_pieces(chunks, b">"):
        try:
            # Generators often leave the ampersands of a query unescaped.
            parser.Parse(_CDATA_OR_BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", piece), False)
        except expat.ExpatError:
            yield from reader.entries
            return
        yield from reader.entries
        reader.entries.clear()


class _LocationReader:
    """Takes only the `loc` right inside a `url` or `sitemap`; images and videos have theirs further in."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.text: list[str] = []
        self._open: list[str] = []

    def open(self, name: str, attributes: object) -> None:
        if len(self._open) > _MAX_DEPTH:
            raise expat.ExpatError("the elements are nested too deep")
        self._open.append(name.rpartition(":")[2])
        self.text.clear()

    def shut(self, name: str) -> None:
        if self._open[1:] in (["url", "loc"], ["sitemap", "loc"]) and (url := "".join(self.text).strip()):
            self.entries.append(Entry(url, is_sitemap=self._open[1] == "sitemap"))
        self._open.pop()
