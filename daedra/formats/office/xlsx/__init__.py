"""Excel workbooks: a table for each visible sheet, with values as the sheet shows them."""

from __future__ import annotations

from collections.abc import Iterator

from .... import markdown
from ....errors import ExtractionError
from ....models.source import Conversion, Source
from ..ooxml.blocks import Block, list_item
from ..ooxml.output import Output
from ..ooxml.package import PackagePart, convert_package
from ..ooxml.shapes import shape_blocks, visible_shapes
from .layout import lay_out
from .package import ExcelPackage
from .sheet import Sheet
from .values import CellReader, rich_text


def convert(source: Source) -> Conversion:
    return convert_package(source, ExcelPackage, _read_workbook)


def _read_workbook(package: ExcelPackage) -> None:
    output, workbook = package.output, package.workbook()
    reader = CellReader(package, date1904=bool(workbook.properties and workbook.properties.date1904))
    hidden, empty, damaged = [], [], []
    for entry in workbook.sheets:
        name, part = entry.name, package.main.part_by_id(entry.id)
        is_hidden = entry.state != "visible"
        if is_hidden and not output.options.full:
            hidden.append(name)
            continue
        start = len(output.blocks)
        try:
            if part is None or not _read_sheet(Sheet(name, part, reader), output):
                damaged.append(name)
            elif len(output.blocks) == start:
                empty.append(name)
        finally:
            if len(output.blocks) > start:
                title = markdown.escape(name) + (" (hidden)" if is_hidden else "")
                output.blocks.insert(start, Block(title, "heading", level=2))
    if damaged and not output.blocks:
        raise ExtractionError(f"the file is damaged: the sheet {damaged[0]} cannot be read")
    output.note_names("Hidden sheets, read only with the option full", hidden)
    output.note_names("Empty sheets", empty)
    output.note_names("Damaged sheets, of which some or all is missing", damaged)


def _read_sheet(sheet: Sheet, output: Output) -> bool:
    """False if the sheet is damaged. The rows that were read are kept, whatever stops the reading."""
    try:
        sheet.read()
    except ExtractionError:
        return False
    finally:
        output.blocks += lay_out(sheet)
        sheet.write_notes()
    for drawing in sheet.part.all_related("drawing"):
        for shape in visible_shapes(drawing.parse_without_namespaces()):
            output.blocks += shape_blocks(shape, drawing)
    if comments := list(_comments(sheet.part)):
        output.blocks += [Block("Comments:"), *comments]
    return True


def _comments(sheet: PackagePart) -> Iterator[Block]:
    # A threaded comment is also stored as a plain one, under a notice for older versions of Excel.
    threads = [each for part in sheet.all_related("threadedComment") for each in part.parse_without_namespaces()]
    threaded = {comment.get("ref") for comment in threads}
    notes = [each for part in sheet.all_related("comments") for each in part.parse_optional().iterfind("*/{*}comment")]
    for comment in [*threads, *(note for note in notes if note.get("ref") not in threaded)]:
        stored = comment.find("{*}text")
        text = "" if stored is None else " ".join((rich_text(stored) or stored.text or "").split())
        sheet.output.count_characters(len(text))
        if text:
            yield list_item(markdown.escape(f"{comment.get('ref', '')}: {text}"))
