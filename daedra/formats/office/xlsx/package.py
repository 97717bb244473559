"""Opening a workbook with openpyxl's readers.

`load_workbook` is not used. Its ordinary mode holds an object for every cell, and its read-only mode gives no merged
cells, links or hidden rows. In both, one damaged part or one odd value in the stylesheet loses the whole workbook.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any
from xml.etree.ElementTree import Element, tostring

from ....errors import TooLargeError
from ....runtime.optional import dependencies_of
from ..ooxml.elements import RELATIONSHIP_ID, integer, local_name
from ..ooxml.normalize import parsing
from ..ooxml.package import Package, PackagePart, Relationship

with dependencies_of("Reading XLSX"):
    from openpyxl.packaging.relationship import get_dependents
    from openpyxl.packaging.workbook import WorkbookPackage

#: openpyxl cannot be interrupted within a list of styles, links or runs of text. Excel allows about 65,000 of each.
MAX_ELEMENTS = 250_000

# The elements that are read, each with its attributes and their defaults. openpyxl sees nothing else.
_USED: dict[str, dict[str, str]] = {
    "Relationship": {"Id": "", "Type": "", "Target": "", "TargetMode": "Internal"},
    "workbookPr": {"date1904": "0"},
    "sheet": {"name": "", "sheetId": "0", "state": "visible", RELATIONSHIP_ID: ""},
    "numFmt": {"numFmtId": "0", "formatCode": ""},
    "xf": {"numFmtId": "0"},
    "strike": {"val": "1"},
    "rFont": {"val": ""},
    "vertAlign": {"val": "baseline"},
    **{tag: {} for tag in ("sheets", "numFmts", "cellXfs", "r", "rPr", "t")},
}
_CHOICES = {"sheet state": ("visible", "hidden"), "vertAlign val": ("superscript", "subscript", "baseline")}


class ExcelPackage(Package):
    usual_main_part = "xl/workbook.xml"

    def parse(self, name: str) -> Element:
        (root,) = self.archive.stream(name, depth=0)
        return root

    def relationships(self, part: PackagePart) -> dict[str, Relationship]:
        xml = tostring(only_used(PackagePart(self, part.relationships_name).parse_optional()))
        archive: Any = SimpleNamespace(read=lambda _name: xml)
        found = get_dependents(archive, part.relationships_name)
        return {
            each.Id or "": Relationship(each.Type.rpartition("/")[2], each.Target, each.TargetMode == "External")
            for each in found
        }

    def workbook(self) -> Any:
        with parsing(self.main.name):
            return WorkbookPackage.from_tree(only_used(self.main.parse()))


def only_used(root: Element) -> Any:
    """Strip an element to what is read: openpyxl refuses a font or a view that breaks the schema; Excel does not."""
    waiting, count = [root], 0
    while waiting:
        element = waiting.pop()
        used = _USED.get(local_name(element), {})
        element.attrib = {
            name: _valid(local_name(element), name, element.get(name, default)) for name, default in used.items()
        }
        element[:] = [child for child in element if local_name(child) in _USED]
        waiting += element
        count += len(element)
        if count > MAX_ELEMENTS:
            raise TooLargeError(f"a part of the workbook has more than {MAX_ELEMENTS:,} styles, links or runs of text")
    return root


def _valid(tag: str, name: str, value: str) -> str:
    """A value outside the choices counts as the last of them."""
    choices = _CHOICES.get(f"{tag} {name}")
    if choices and value not in choices:
        return choices[-1]
    return str(max(integer(value), 0)) if name in ("sheetId", "numFmtId") else value
