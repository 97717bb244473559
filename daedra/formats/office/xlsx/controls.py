"""Check boxes and option buttons. They float over a sheet's cells, and are stored in its drawing in VML."""

from __future__ import annotations

from collections.abc import Iterator

from ....text.xml_reader import drop_prefixes, read_tree
from ..ooxml.elements import integer
from ..ooxml.normalize import MAX_TREE_BYTES
from ..ooxml.package import PackagePart

# For each kind, the signs for off and on.
_SIGNS = {"Checkbox": "☐☒", "Radio": "○◉"}
_MIXED_STATE = "2"
_USUAL_ROW_PIXELS = 20
_LAST_COLUMN = 16_384


def check_boxes(sheet: PackagePart) -> Iterator[tuple[int, int, str]]:
    """The row and column of each, and its sign and label as plain text."""
    archive, output = sheet.package.archive, sheet.output
    if sheet.all_related("control"):
        output.note("The workbook has ActiveX controls, whose values are not read.")
    for part in sheet.all_related("vmlDrawing"):
        if not part.exists or archive.size(part.name) > MAX_TREE_BYTES:
            continue
        vml = b"".join(archive.chunks(part.name)).decode(errors="replace")
        if '"Drop"' in vml or '"List"' in vml:
            output.note("The workbook has list controls, whose choices are not read.")
        if not any(kind in vml for kind in _SIGNS):
            continue
        # Excel writes a label's line breaks as in HTML, which is not well-formed XML.
        tree = read_tree(vml.replace("<br>", " "), output.deadline.check)
        if tree.error or tree.root is None:
            output.note(f"The part {part.name} is damaged, so check boxes may be missing.")
        if tree.root is None:
            continue
        drop_prefixes(tree.root)
        for shape in tree.root.iter("shape"):
            data = shape.find("ClientData")
            if data is None or data.get("ObjectType") not in _SIGNS or "visibility:hidden" in shape.get("style", ""):
                continue
            state = data.findtext("Checked", "0").strip()
            sign = "▣" if state == _MIXED_STATE else _SIGNS[data.attrib["ObjectType"]][state != "0"]
            label = " ".join(text for box in shape.iter("textbox") for text in "".join(box.itertext()).split())
            yield *_cell_under(data.findtext("Anchor", "")), f"{sign} {label}".strip()


def _cell_under(anchor: str) -> tuple[int, int]:
    """An anchor gives the column and row of two corners, each with an offset in pixels.

    A control often starts a little in the row above its own, so its middle decides.
    """
    numbers = [max(integer(each.strip()), 0) for each in anchor.split(",")] + [0] * 8
    left, _, top, top_offset, _, _, bottom, bottom_offset = numbers[:8]
    offsets = sum(min(offset / _USUAL_ROW_PIXELS, 0.99) for offset in (top_offset, bottom_offset))
    return int((top + bottom + offsets) / 2) + 1, min(left + 1, _LAST_COLUMN)
