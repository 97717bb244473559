"""XML parts as elements whose names have no namespace, so that strict and transitional files read alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from ....errors import ExtractionError, TooLargeError

#: The most XML that is held as a tree at once: one table, one slide, one stylesheet.
MAX_TREE_BYTES = 64_000_000

_RELATIONSHIP_NAMESPACES = ("/officeDocument/2006/relationships", "/officeDocument/relationships")


def stream(name: str, chunks: Iterable[bytes], *, depth: int) -> Iterator[Element]:
    """Each element that is `depth` levels below the root, as soon as it is complete. None of them is kept."""
    # Building under an element of our own shows the tree as it grows, without a Python call for each event.
    builder = TreeBuilder()
    holder = builder.start("holder", {})
    parser = XMLParser(target=builder)
    held = 0
    try:
        for chunk in _without_doctype(name, chunks):
            held += len(chunk)
            if held > MAX_TREE_BYTES:
                raise TooLargeError(f"{name} has an element of more than {MAX_TREE_BYTES:,} bytes")
            parser.feed(chunk)
            for element in _detach(holder, depth, still_open=True):
                held = 0
                yield _drop_namespaces(element)
        parser.close()
    except (ParseError, expat.ExpatError, LookupError, ValueError) as error:
        raise ExtractionError(f"the file is damaged: {name} is not well-formed XML ({error})") from error
    yield from map(_drop_namespaces, _detach(holder, depth, still_open=False))


def _detach(parent: Element, depth: int, *, still_open: bool) -> Iterator[Element]:
    complete = len(parent) - 1 if still_open else len(parent)
    children = parent[:complete]
    del parent[:complete]
    if depth == 0:
        yield from children
        return
    for child in children:
        yield from _detach(child, depth - 1, still_open=False)
    if len(parent):
        yield from _detach(parent[0], depth - 1, still_open=True)


class _RootReachedError(Exception):
    pass


def _without_doctype(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Only a document type can declare entities, and no Office part has one: refuse it before it is parsed."""

    def refuse(*_: object) -> None:
        raise ExtractionError(f"the file is damaged: {name} has a DOCTYPE, and XML entities are never resolved")

    def stop(*_: object) -> None:
        raise _RootReachedError

    prolog = expat.ParserCreate()
    prolog.StartDoctypeDeclHandler = refuse
    prolog.StartElementHandler = stop
    remaining = iter(chunks)
    # Expat may put off a long token, so nothing is passed on until it has seen the root.
    read: list[bytes] = []
    with suppress(_RootReachedError):
        for chunk in remaining:
            read.append(chunk)
            if len(read) * len(chunk) > MAX_TREE_BYTES:
                break
            prolog.Parse(chunk)
        prolog.Parse(b"", True)
    yield from read
    yield from remaining


@lru_cache(maxsize=4096)
def _short_name(name: str) -> str:
    """A relationship's `r:id` keeps a prefix, since an element may have a plain `id` too."""
    namespace, _, local = name.rpartition("}")
    return f"r:{local}" if namespace.endswith(_RELATIONSHIP_NAMESPACES) else local


def _drop_namespaces(root: Element) -> Element:
    for element in root.iter():
        element.tag = _short_name(element.tag)
        for key in element.keys():  # noqa: SIM118 (an element is not a mapping)
            if key[0] == "{":
                element.set(_short_name(key), element.attrib.pop(key))
    return root


def child_value(parent: Element | None, tag: str, attribute: str = "val") -> str | None:
    """The usual way to state a property: `<parent><tag val="..."/></parent>`."""
    child = None if parent is None else parent.find(tag)
    return None if child is None else child.get(attribute)


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int(text) if text and len(text) < 12 else default
    except ValueError:
        return default


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def switch(parent: Element | None, tag: str) -> bool | None:
    """A property that is on when its element is there, unless its value says otherwise. None if not stated."""
    child = None if parent is None else parent.find(tag)
    return None if child is None else is_true(child.get("val", "1"))


def chosen(alternatives: Element) -> Element:
    """The one branch of an `AlternateContent` to read: the first with text, as the others repeat or picture it."""
    for branch in alternatives:
        if branch.find(".//t") is not None:
            return branch
    return alternatives[0] if len(alternatives) else alternatives
