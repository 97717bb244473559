"""An Office file as parts that refer to one another (ECMA-376 part 2). Each format reads them with its library."""

from __future__ import annotations

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element, SubElement, tostring

from ....errors import DeadlineError, ExtractionError, NoTextError
from ....models.source import Conversion, Remainder, Source
from .blocks import render
from .elements import RELATIONSHIP_TYPES, SCHEMAS, without_namespaces
from .normalize import CopiedPart, NormalizedArchive, parsing
from .output import MAX_CHARACTERS, Output, OutputFullError


class Relationship(NamedTuple):
    #: The last word of its type, such as `styles`.
    kind: str
    #: A part's name or, if external, an address.
    target: str
    external: bool = False


def _relationships_name(owner: str) -> str:
    folder, file = posixpath.split(owner)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def copied_relationships(owner: str, relationships: dict[str, Relationship]) -> CopiedPart:
    root = Element("Relationships", xmlns=f"{SCHEMAS}/package/2006/relationships")
    for identifier, (kind, target, external) in relationships.items():
        address = {"Target": target, "TargetMode": "External"} if external else {"Target": f"/{target}"}
        SubElement(root, "Relationship", address, Id=identifier, Type=f"{RELATIONSHIP_TYPES}/{kind}")
    return CopiedPart(_relationships_name(owner), "application/xml", [tostring(root)])


class Package(ABC):
    #: Where the main part is if the file does not say.
    usual_main_part: str

    def __init__(self, body: bytes, output: Output) -> None:
        self.output = output
        self.archive = NormalizedArchive(body, output.deadline)
        self.root = PackagePart(self, "")
        self.main = self.root.related("officeDocument", self.usual_main_part)

    @abstractmethod
    def parse(self, name: str) -> Element: ...

    def relationships(self, part: PackagePart) -> dict[str, Relationship]:
        found = {}
        for element in PackagePart(self, part.relationships_name).parse_optional():
            target, external = element.get("Target", ""), element.get("TargetMode") == "External"
            if not external:
                path = posixpath.join("/", posixpath.dirname(part.name), target.replace("\\", "/"))
                target = posixpath.normpath(path).lstrip("/")
            found[element.get("Id", "")] = Relationship(element.get("Type", "").rpartition("/")[2], target, external)
        return found


class PackagePart:
    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.output = package.output
        self.name = name
        self.relationships_name = _relationships_name(name)

    @property
    def exists(self) -> bool:
        return self.name in self.package.archive

    def parse(self) -> Element:
        with parsing(self.name):
            return self.package.parse(self.name)

    def parse_optional(self, consequence: str = "") -> Element:
        """For a part that the document can do without: an empty element if it is missing or, with a note, damaged."""
        try:
            if self.exists:
                return self.parse()
        except ExtractionError:
            ending = f", so {consequence}." if consequence else "."
            self.output.note(f"The part {self.name} is damaged and was left out{ending}")
        return Element("missing")

    def parse_without_namespaces(self) -> Element:
        return without_namespaces(self.parse_optional())

    @cached_property
    def relationships(self) -> dict[str, Relationship]:
        return self.package.relationships(self)

    def all_related(self, kind: str) -> list[PackagePart]:
        targets = (each.target for each in self.relationships.values() if each.kind == kind and not each.external)
        return [PackagePart(self.package, name) for name in dict.fromkeys(targets)]

    def related(self, kind: str, usual_name: str = "") -> PackagePart:
        """The part of this kind or, failing that, the one with the usual name. It may be missing."""
        usual = posixpath.join(posixpath.dirname(self.name), usual_name or f"{kind}.xml")
        return next((part for part in self.all_related(kind) if part.exists), PackagePart(self.package, usual))

    def part_by_id(self, identifier: str | None) -> PackagePart | None:
        relationship = self.relationships.get(identifier or "")
        if relationship is None or relationship.external or relationship.target not in self.package.archive:
            return None
        return PackagePart(self.package, relationship.target)

    def link_by_id(self, identifier: str | None, fragment: str | None = None) -> str | None:
        """Where a hyperlink leads, if that is outside the document."""
        relationship = self.relationships.get(identifier or "")
        if relationship is None or not relationship.external:
            return None
        return self.output.link(relationship.target, fragment)


_Package = TypeVar("_Package", bound=Package)


def convert_package(source: Source, package_type: type[_Package], read: Callable[[_Package], None]) -> Conversion:
    """Open the package, read until done or stopped, and describe the result."""
    output = Output(source)
    package = package_type(source.body, output)
    properties = package.root.related("core-properties", "docProps/core.xml").parse_without_namespaces()
    partial = False
    try:
        read(package)
    except DeadlineError as error:
        if not output.blocks and not (source.checkpoint and output.checkpoint):
            raise
        partial = True
        output.notes[f"Reading {error}, so the text ends early."] = None
    except OutputFullError:
        output.notes[f"The text was cut at the limit of {MAX_CHARACTERS:,} characters."] = None
    except RecursionError as error:
        raise ExtractionError("the file is damaged: its content is nested too deeply") from error
    content = render(output.blocks)
    if not content and not source.checkpoint:
        raise NoTextError(" ".join(["The file has no text.", *output.notes]))
    stated = {element.tag: " ".join((element.text or "").split()) for element in properties}
    notes = tuple(output.notes)
    return Conversion(
        output.separator + content if content else "",
        title=" ".join(output.title.split()) or stated.get("title", ""),
        author=stated.get("creator") or None,
        published=stated.get("created", "")[:10] or None,
        language=stated.get("language") or None,
        links=tuple(output.links),
        notes=notes,
        partial=partial,
        remainder=Remainder(replace(source, checkpoint=output.checkpoint), notes) if output.checkpoint else None,
    )
