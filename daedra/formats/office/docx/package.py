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
from ..ooxml.normalize import normal_name
from ..ooxml.package import Package, Relationship

with dependencies_of("Reading DOCX"):
    import docx
    from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
    from docx.opc.oxml import CT_Relationships, CT_Types
    from docx.oxml.ns import qn
    from docx.oxml.parser import parse_xml
    from lxml import etree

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

    def parse(self, name: str) -> Element:
        return _without_invalid_properties(parse_xml(self.archive.read(name)))

    def open_body(self) -> Iterable[Element]:
        """The paragraphs and tables."""
        # lxml's tree takes many times the memory of its XML, so a very large body is parsed in pieces.
        if self.archive.size(self.main.name) > normalize.MAX_TREE_BYTES // 8:
            pieces = self.archive.stream(self.main.name, depth=2)
            return (_without_invalid_properties(parse_xml(tostring(piece))) for piece in pieces)
        copy = self._normalized_copy()
        with normalize.parsing(self.main.name):
            document = docx.Document(copy)
        self.main.relationships = {key: _relationship(each) for key, each in document.part.rels.items()}
        return _without_invalid_properties(document.element).iterfind("{*}body/*")

    def _normalized_copy(self) -> io.BytesIO:
        """The file with standard content types and no dangling relationship.

        python-docx loads all parts at once and fails if one is damaged. So the parts around the body are empty in
        the copy, and `parse` hands each to python-docx when it is needed.
        """
        main = normal_name(self.main.name)
        root, related, members = CT_Relationships.new(), CT_Relationships.new(), {}
        root.add_rel("main", RELATIONSHIP_TYPE.OFFICE_DOCUMENT, f"/{main}")
        for identifier, each in self.main.relationships.items():
            self.output.deadline.check()
            # Only the name of an image is used, so it need not be in the copy.
            if each.external or each.kind == "image":
                related.add_rel(identifier, each.kind, each.target, is_external=True)
            elif each.target in self.archive:
                related.add_rel(identifier, each.kind, f"/{normal_name(each.target)}")
                members[normal_name(each.target)] = b""
        members[main] = self.archive.read(self.main.name)
        types = CT_Types.new()  # type: ignore[no-untyped-call]
        for name in members:
            types.add_override(f"/{name}", CONTENT_TYPE.WML_DOCUMENT_MAIN if name == main else CONTENT_TYPE.XML)
        indexes = {
            "[Content_Types].xml": types,
            "_rels/.rels": root,
            normal_name(self.main.relationships_name): related,
        }
        members |= {name: etree.tostring(index) for name, index in indexes.items()}
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return copy


def _relationship(loaded: Any) -> Relationship:
    target = loaded.target_ref if loaded.is_external else loaded.target_part.partname.membername
    return Relationship(loaded.reltype, target, loaded.is_external)


def _without_invalid_properties(root: Any) -> Element:
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for element in list(root.iter(*_VALID_VALUES)):
        value = element.get(qn("w:val"))
        if value == "" or not _VALID_VALUES[element.tag].fullmatch(value or ""):
            element.getparent().remove(element)
    cleaned: Element = root
    return cleaned
