"""An Office file as parts that refer to one another (ECMA-376 part 2)."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from ....errors import ExtractionError
from ...archive import open_archive, read_chunks
from . import parts
from .output import Output


class Relationship(NamedTuple):
    #: The last word of its type, which strict and transitional files share.
    kind: str
    target: str
    external: bool


class Package:
    def __init__(self, body: bytes, output: Output) -> None:
        self.output = output
        self._archive = open_archive(body)
        # Part names are compared without case, and some Windows zip tools write backslashes.
        self._members = {_comparable(name): name for name in self._archive.namelist()}
        self.root = Part(self, "")

    def __contains__(self, name: str) -> bool:
        return _comparable(name) in self._members

    def chunks(self, name: str) -> Iterator[bytes]:
        if name not in self:
            raise ExtractionError(f"the file is damaged: {name} is missing")
        for chunk in read_chunks(self._archive, self._members[_comparable(name)]):
            self.output.deadline.check()
            yield chunk


def _comparable(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


class Part:
    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.name = name

    def read(self, limit: int) -> bytes | None:
        """None if it has more than `limit` bytes."""
        body = bytearray()
        for chunk in self.package.chunks(self.name):
            body += chunk
            if len(body) > limit:
                return None
        return bytes(body)

    def stream(self, depth: int) -> Iterator[Element]:
        return parts.stream(self.name, self.package.chunks(self.name), depth=depth)

    def parse(self) -> Element:
        (root,) = self.stream(depth=0)
        return root

    def parse_if_sound(self, loss: str = "") -> Element:
        """For a part that the document can do without: an empty element if it is missing or, with a note, damaged."""
        try:
            if self.name in self.package:
                return self.parse()
        except ExtractionError:
            self.package.output.note(f"The part {self.name} is damaged and was left out{loss and f', so {loss}'}.")
        return Element("missing")

    @cached_property
    def relationships(self) -> dict[str, Relationship]:
        folder, file = posixpath.split(self.name)
        found = {}
        for element in Part(self.package, posixpath.join(folder, "_rels", f"{file}.rels")).parse_if_sound():
            target, external = element.get("Target", ""), element.get("TargetMode") == "External"
            if not external:
                target = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/")
            found[element.get("Id", "")] = Relationship(element.get("Type", "").rpartition("/")[2], target, external)
        return found

    def all_related(self, kind: str) -> list[Part]:
        targets = (each.target for each in self.relationships.values() if each.kind == kind and not each.external)
        return [Part(self.package, name) for name in dict.fromkeys(targets)]

    def related(self, kind: str, usual_name: str = "") -> Part:
        """The part of this kind or, failing that, the one with the usual name. It may be missing."""
        usual = posixpath.join(posixpath.dirname(self.name), usual_name or f"{kind}.xml")
        return next((part for part in self.all_related(kind) if part.name in self.package), Part(self.package, usual))

    def referred(self, identifier: str | None) -> Part | None:
        relationship = self.relationships.get(identifier or "")
        if relationship is None or relationship.external or relationship.target not in self.package:
            return None
        return Part(self.package, relationship.target)

    def address(self, identifier: str | None, fragment: str | None = None) -> str | None:
        """Where a hyperlink leads, if that is outside the document."""
        relationship = self.relationships.get(identifier or "")
        if relationship is None or not relationship.external:
            return None
        return self.package.output.link(relationship.target, fragment)
