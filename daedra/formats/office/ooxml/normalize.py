"""The step before the libraries, which refuse some files that Office opens and put no limit on what they unpack.

Among those files are strict OOXML, and files with dangling parts or odd styles. The libraries also have no deadline.
"""

from __future__ import annotations

import codecs
import io
import itertools
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, XMLParser, tostring
from xml.parsers import expat

from ....errors import ExtractionError, TooLargeError
from ....runtime.deadline import Deadline
from ...archive import open_archive, read_chunks
from .elements import SCHEMAS

#: The most XML that is held as a tree at once: one table, one slide, one stylesheet.
MAX_TREE_BYTES = 64_000_000

_STRICT_NAMESPACE = re.compile(rb"""(=\s*["']http://)purl\.oclc\.org/ooxml/(\w+)/""")
_TRANSITIONAL_NAMESPACE = rb"\1schemas.openxmlformats.org/\2/2006/"
_MAX_NAMESPACE_BYTES = 200
_DECLARATION = re.compile(r"\A<\?xml[^>]*>")


class NormalizedArchive:
    """Finds a part however its name is spelt, and gives its XML with the usual namespaces and no entities."""

    def __init__(self, body: bytes, deadline: Deadline) -> None:
        self._deadline = deadline
        self._zip = open_archive(body)
        self._members = {normal_name(name): name for name in self._zip.namelist()}

    def __contains__(self, name: str) -> bool:
        return normal_name(name) in self._members

    def size(self, name: str) -> int:
        return self._zip.getinfo(self._member(name)).file_size

    def chunks(self, name: str) -> Iterator[bytes]:
        """The part as it is stored."""
        for chunk in read_chunks(self._zip, self._member(name)):
            self._deadline.check()
            yield chunk

    def read(self, name: str) -> bytes:
        """The whole of an XML part."""
        if self.size(name) > MAX_TREE_BYTES:
            raise TooLargeError(f"{name} has more than {MAX_TREE_BYTES:,} bytes of XML")
        with parsing(name):
            return b"".join(self._xml_chunks(name))

    def stream(self, name: str, *, depth: int, without: str = "") -> Iterator[Element]:
        """For a part of any size: each element that is `depth` levels below the root, as soon as it is complete.

        The content of the element with the tag `without` is skipped, which is much faster than parsing it.
        """
        # An outer element of our own shows the tree as it grows. `iterparse` would cost a Python call for each tag.
        builder = TreeBuilder()
        outer = builder.start("outer", {})
        parser = XMLParser(target=builder)
        bytes_in_tree = 0
        with parsing(name):
            for chunk in _emptied(self._xml_chunks(name), without) if without else self._xml_chunks(name):
                bytes_in_tree += len(chunk)
                if bytes_in_tree > MAX_TREE_BYTES:
                    raise TooLargeError(f"{name} has an element of more than {MAX_TREE_BYTES:,} bytes")
                parser.feed(chunk)
                for element in _remove_complete(outer, depth, still_open=True):
                    bytes_in_tree = 0
                    yield element
            parser.close()
        yield from _remove_complete(outer, depth, still_open=False)

    def _member(self, name: str) -> str:
        if name not in self:
            raise ExtractionError(f"the file is damaged: {name} is missing")
        return self._members[normal_name(name)]

    def _xml_chunks(self, name: str) -> Iterator[bytes]:
        rest = b""
        for chunk in _from_utf16(_without_doctype(name, self.chunks(name))):
            xml = rest + chunk
            if b"purl.oclc.org" in xml:
                xml = _STRICT_NAMESPACE.sub(_TRANSITIONAL_NAMESPACE, xml)
            # The end waits for the next chunk, in case a namespace is split between the two.
            rest = xml[-_MAX_NAMESPACE_BYTES:]
            yield xml[:-_MAX_NAMESPACE_BYTES]
        yield rest


class CopiedPart(NamedTuple):
    name: str
    content_type: str
    xml: Iterable[bytes]


class NormalizedCopy(io.BytesIO):
    """The file that python-docx is given. It knows no deadline, so that is checked whenever it reads."""

    def __init__(self, parts: Iterable[CopiedPart], deadline: Deadline) -> None:
        self._deadline = deadline
        types = Element("Types", xmlns=f"{SCHEMAS}/package/2006/content-types")
        with zipfile.ZipFile(self, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for part in parts:
                SubElement(types, "Override", PartName=f"/{part.name}", ContentType=part.content_type)
                with archive.open(part.name, "w", force_zip64=True) as member:
                    member.writelines(part.xml)
            archive.writestr("[Content_Types].xml", tostring(types))

    def read(self, size: int | None = -1) -> bytes:
        self._deadline.check()
        return super().read(size)


def normal_name(name: str) -> str:
    """Part names are compared without case, and some Windows zip tools write backslashes."""
    return posixpath.normpath(unquote(name).replace("\\", "/")).lstrip("/").lower()


@contextmanager
def parsing(name: str) -> Iterator[None]:
    """Name the part that a library could not parse. Both XML parsers raise a kind of SyntaxError."""
    try:
        yield
    except (SyntaxError, expat.ExpatError, LookupError, ValueError, TypeError) as error:
        cause = f"{name} is not well-formed XML, or is nested too deeply ({error})"
        raise ExtractionError(f"the file is damaged: {cause}") from error


def _from_utf16(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16 becomes UTF-8, in which namespaces can be replaced. Anything else is unchanged."""
    first = next(chunks, b"")
    if not first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return itertools.chain([first], chunks)
    texts = codecs.iterdecode(itertools.chain([first], chunks), "utf-16")
    start = _DECLARATION.sub("", next(texts, ""))
    return (text.encode() for text in itertools.chain([start], texts))


def _emptied(chunks: Iterator[bytes], tag: str) -> Iterator[bytes]:
    """The XML without what is between the first start tag and the first end tag of this name."""
    rest = b""
    for is_inside, sign in ((False, b"<"), (True, b"</")):
        pattern = re.compile(rb"%s(?:\w{1,20}:)?%s\s{0,20}>" % (sign, tag.encode()))
        while not (found := pattern.search(rest)):
            chunk = next(chunks, None)
            if not is_inside:
                yield rest if chunk is None else rest[:-_MAX_NAMESPACE_BYTES]
            if chunk is None:
                return
            rest = rest[-_MAX_NAMESPACE_BYTES:] + chunk
        yield found[0] if is_inside else rest[: found.end()]
        rest = rest[found.end() :]
    yield rest
    yield from chunks


def _remove_complete(parent: Element, depth: int, *, still_open: bool) -> Iterator[Element]:
    complete = len(parent) - 1 if still_open else len(parent)
    children = parent[:complete]
    del parent[:complete]
    if depth == 0:
        yield from children
        return
    for child in children:
        yield from _remove_complete(child, depth - 1, still_open=False)
    if len(parent):
        yield from _remove_complete(parent[0], depth - 1, still_open=True)


class _RootReachedError(Exception):
    pass


def _without_doctype(name: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Only a document type can declare entities, and no Office part has one: refuse it before it is parsed."""

    def refuse(*_: object) -> None:
        raise ExtractionError(f"the file is damaged: {name} has a DOCTYPE, and XML entities are never resolved")

    def stop(*_: object) -> None:
        raise _RootReachedError

    prolog = expat.ParserCreate()
    prolog.StartDoctypeDeclHandler = refuse
    prolog.StartElementHandler = stop
    # Expat may put off a long token, so nothing is passed on until it has seen the root.
    checked: list[bytes] = []
    with parsing(name), suppress(_RootReachedError):
        for chunk in chunks:
            checked.append(chunk)
            if len(checked) * len(chunk) > MAX_TREE_BYTES:
                break
            prolog.Parse(chunk)
        prolog.Parse(b"", True)
    yield from checked
    yield from chunks
