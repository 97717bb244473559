"""Opening a document with python-docx."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element, tostring

from ....dependencies.optional import dependencies_of
from ..ooxml import normalize
from ..ooxml.normalize import normal_name, parsing
from ..ooxml.output import Output
from ..ooxml.package import Package, Part, Relationship

with dependencies_of("Reading DOCX"):
    import docx
    from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
    from docx.opc.oxml import CT_Relationships, CT_Types
    from docx.oxml.ns import nsdecls, qn
    from docx.oxml.parser import parse_xml
    from lxml import etree

_EMPTY_DOCUMENT = f"<w:document {nsdecls('w')}><w:body/></w:document>".encode()
# python-docx raises an error for any other value of these properties, where Word ignores the property.
_VALID_VALUES = {
    qn(f"w:{tag}"): re.compile(pattern)
    for tags, pattern in (
        ("b i strike dstrike vanish", "|0|1|true|false|on|off"),
        ("gridSpan gridBefore numId ilvl", r"\s*[-+]?\d{1,10}\s*"),
        ("pStyle rStyle basedOn name", ".+"),
        ("vertAlign", "baseline|superscript|subscript"),
        ("vMerge", "|restart|continue"),
    )
    for tag in tags.split()
}


class WordPackage(Package):
    usual_main_part = "word/document.xml"

    def __init__(self, body: bytes, output: Output) -> None:
        self._loaded: dict[str, Any] = {}
        super().__init__(body, output)
        # lxml's tree takes many times the memory of its XML, and lxml refuses a text of over 10 MB.
        self._is_huge = self.archive.size(self.main.name) > normalize.MAX_TREE_BYTES // 8
        copy = self._normalized_copy()
        with parsing(self.main.name):
            self._document = docx.Document(copy)
        self._loaded = {part.partname.membername: part for part in self._document.part.package.iter_parts()}
        self.main = Part(self, self.main.name)

    def body(self) -> Iterable[Element]:
        """The paragraphs and tables. A body too large for one tree is handed to python-docx in pieces."""
        if self._is_huge:
            pieces = self.archive.stream(self.main.name, depth=2)
            return (_without_invalid_properties(parse_xml(tostring(piece))) for piece in pieces)
        return _without_invalid_properties(self._document.element).iterfind("{*}body/*")

    def parse(self, name: str) -> Element:
        return _without_invalid_properties(parse_xml(self.archive.read(name)))

    def relationships(self, part: Part) -> dict[str, Relationship]:
        if normal_name(part.name) not in self._loaded:
            return super().relationships(part)
        found = {}
        for identifier, each in self._loaded[normal_name(part.name)].rels.items():
            target = each.target_ref if each.is_external else each.target_part.partname.membername
            found[identifier] = Relationship(each.reltype, target, each.is_external)
        return found

    def _normalized_copy(self) -> io.BytesIO:
        """The file with standard content types and no dangling relationship.

        python-docx loads all parts at once and fails if one is damaged. So the parts around the body are empty in
        the copy, and `parse` hands each to python-docx when it is needed.
        """
        main = normal_name(self.main.name)
        members = {main: _EMPTY_DOCUMENT if self._is_huge else self.archive.read(self.main.name)}
        root = CT_Relationships.new()
        root.add_rel("main", RELATIONSHIP_TYPE.OFFICE_DOCUMENT, f"/{main}")
        relationship_parts = {self.root.relationships_name: root.xml}
        for name in dict.fromkeys([main, *self._internal_targets(self.main)]):
            part = self.main if name == main else Part(self, name)
            relationship_parts[part.relationships_name] = self._relationships_xml(part)
            for target in self._internal_targets(part):
                members.setdefault(target, b"")
        types = CT_Types.new()  # type: ignore[no-untyped-call]
        for name in members:
            types.add_override(f"/{name}", CONTENT_TYPE.WML_DOCUMENT_MAIN if name == main else CONTENT_TYPE.XML)
        members |= {**relationship_parts, "[Content_Types].xml": etree.tostring(types)}
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return copy

    def _relationships_xml(self, part: Part) -> bytes:
        kept = CT_Relationships.new()
        for identifier, each in part.relationships.items():
            self.output.deadline.check()
            # Only the name of an image is used, so it need not be in the copy.
            if each.external or each.kind == "image":
                kept.add_rel(identifier, each.type, each.target, is_external=True)
            elif each.target in self.archive:
                kept.add_rel(identifier, each.type, f"/{normal_name(each.target)}")
        return etree.tostring(kept)

    def _internal_targets(self, part: Part) -> list[str]:
        internal = (each for each in part.relationships.values() if not each.external and each.kind != "image")
        return [normal_name(each.target) for each in internal if each.target in self.archive]


def _without_invalid_properties(root: Any) -> Element:
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for element in list(root.iter(*_VALID_VALUES)):
        value = element.get(qn("w:val"))
        if value == "" or not _VALID_VALUES[element.tag].fullmatch(value or ""):
            element.getparent().remove(element)
    cleaned: Element = root
    return cleaned
