"""Opening a document with python-docx."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, tostring

from ....errors import ExtractionError, TooLargeError
from ....runtime.optional import dependencies_of
from ..ooxml import normalize
from ..ooxml.elements import is_true, local_name
from ..ooxml.normalize import CopiedPart, NormalizedCopy
from ..ooxml.package import Package, PackagePart, Relationship, copied_relationships

with dependencies_of("Reading DOCX"):
    import docx
    from docx.document import Document
    from docx.opc.constants import CONTENT_TYPE
    from docx.opc.part import Part
    from docx.oxml.ns import nsdecls, qn
    from docx.oxml.parser import parse_xml
    from lxml import etree

# python-docx has no class for footnotes and endnotes, so it loads them as it does a header.
_CONTENT_TYPES = {
    "styles": CONTENT_TYPE.WML_STYLES,
    "numbering": CONTENT_TYPE.WML_NUMBERING,
    "settings": CONTENT_TYPE.WML_SETTINGS,
    "comments": CONTENT_TYPE.WML_COMMENTS,
    "footnotes": CONTENT_TYPE.WML_HEADER,
    "endnotes": CONTENT_TYPE.WML_HEADER,
}
_MAIN_PART = "document.xml"
_NAMESPACE = qn("w:")
_MAX_LOADED_BYTES = 3 * normalize.MAX_TREE_BYTES
# python-docx raises an error for any other value of these properties, where Word ignores the property.
_VALID_VALUES = {
    qn(f"w:{tag}"): re.compile(pattern)
    for tags, pattern in (
        ("b i strike dstrike vanish titlePg evenAndOddHeaders", "|0|1|true|false|on|off"),
        ("gridSpan gridBefore numId ilvl", r"\s*[-+]?\d{1,10}\s*"),
        ("pStyle rStyle basedOn name", ".+"),
        ("vertAlign", "baseline|superscript|subscript"),
        ("vMerge", "|restart|continue"),
    )
    for tag in tags.split()
}


class WordPackage(Package):
    usual_main_part = "word/document.xml"
    #: By their names in the copy.
    _originals: dict[str, PackagePart]

    def parse(self, name: str) -> Element:
        return _without_invalid_properties(parse_xml(self.archive.read(name)))

    def load(self) -> tuple[Document, Iterable[Element]]:
        """The document, and the paragraphs and tables of its body."""
        # lxml's tree takes many times the memory of its XML, so a very large body is parsed apart, in pieces.
        is_large = self.archive.size(self.main.name) > normalize.MAX_TREE_BYTES // 8
        xml = _empty("document") if is_large else self.archive.read(self.main.name)
        copy = NormalizedCopy(self._parts(xml), self.output.deadline)
        with normalize.parsing(self.main.name):
            document = docx.Document(copy)
        if document.element.tag != qn("w:document"):
            raise ExtractionError(f"the file is damaged: {self.main.name} is not in Word's XML namespace")
        if is_large:
            pieces = self.archive.stream(self.main.name, depth=2)
            return document, (_without_invalid_properties(parse_xml(tostring(piece))) for piece in pieces)
        return document, _without_invalid_properties(document.element).iterfind("{*}body/*")

    def original(self, loaded: Part) -> PackagePart:
        """The part in the file itself, which also leads to pictures, charts and imported text."""
        return self._originals[loaded.partname.membername]

    def _parts(self, document: bytes) -> Iterator[CopiedPart]:
        """The parts with text or styles. python-docx loads all that it is given, and fails if one is damaged."""
        related = _links(self.main)
        self._originals = {}
        for kind in _CONTENT_TYPES:
            related[f"the {kind}"] = Relationship(kind, f"{kind}.xml")
            self._originals[f"{kind}.xml"] = self.main.related(kind)
        names: dict[str, str] = {}
        for identifier, each in self.main.relationships.items():
            if each.kind in ("header", "footer") and (part := self.main.part_by_id(identifier)):
                name = names.setdefault(part.name, f"header{len(names)}.xml")
                related[identifier], self._originals[name] = Relationship(each.kind, name), part
        if sum(self.archive.size(part.name) for part in self._originals.values() if part.exists) > _MAX_LOADED_BYTES:
            raise TooLargeError(f"the styles, notes and headers have more than {_MAX_LOADED_BYTES:,} bytes of XML")
        for name, part in self._originals.items():
            kind = name.removesuffix(".xml")
            root: Any = part.parse_optional()
            is_usable = len(root) and (kind not in _CONTENT_TYPES or root.tag == qn(f"w:{kind}"))
            xml = etree.tostring(root, encoding="utf-8") if is_usable else _empty(kind)
            yield CopiedPart(name, _CONTENT_TYPES.get(kind, CONTENT_TYPE.WML_HEADER), [xml])
            yield copied_relationships(name, _links(part))
        self._originals[_MAIN_PART] = self.main
        yield CopiedPart(_MAIN_PART, CONTENT_TYPE.WML_DOCUMENT_MAIN, [document])
        yield copied_relationships(_MAIN_PART, related)
        yield copied_relationships("", {"main": Relationship("officeDocument", _MAIN_PART)})


def word_element(element: Element) -> Any:
    """python-docx gives an element its properties only if it is in Word's namespace."""
    if not element.tag.startswith(_NAMESPACE):
        raise ExtractionError(f"the file is damaged: an element <{local_name(element)}> is not in Word's XML namespace")
    return element


def _links(part: PackagePart) -> dict[str, Relationship]:
    return {identifier: each for identifier, each in part.relationships.items() if each.external}


def _empty(tag: str) -> bytes:
    return f"<w:{tag} {nsdecls('w')}/>".encode()


def _without_invalid_properties(root: Any) -> Element:
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for element in list(root.iterdescendants(*_VALID_VALUES)):
        value = element.get(qn("w:val"))
        if value == "" or not _VALID_VALUES[element.tag].fullmatch(value or ""):
            element.getparent().remove(element)
    for style in root.iterfind(qn("w:style")):
        # The other types, for tables and lists, make no difference to the text.
        is_paragraph = style.get(qn("w:type")) == "paragraph"
        style.set(qn("w:type"), "paragraph" if is_paragraph else "character")
        style.set(qn("w:default"), "1" if is_true(style.get(qn("w:default"))) else "0")
    for reference in root.iter(qn("w:headerReference"), qn("w:footerReference")):
        reference.set(qn("r:id"), reference.get(qn("r:id"), ""))
        if reference.get(qn("w:type")) not in ("first", "even"):
            reference.set(qn("w:type"), "default")
    cleaned: Element = root
    return cleaned
