"""Excel workbooks: a table for each visible sheet, with values as the sheet shows them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .... import markdown
from ....errors import DeadlineError, ExtractionError
from ....models.source import Conversion, Source
from ..ooxml.blocks import Block, list_item
from ..ooxml.output import Output
from ..ooxml.package import PackagePart, convert_package
from ..ooxml.shapes import shape_blocks, visible_shapes
from .layout import continues_table, lay_out
from .package import ExcelPackage
from .sheet import Sheet, SheetProgress
from .values import CellReader, rich_text


class _WorkbookCheckpoint(NamedTuple):
    sheet_index: int = 0
    sheet: SheetProgress = SheetProgress()
    #: About the earlier sheets.
    notes: tuple[str, ...] = ()
    empty: tuple[str, ...] = ()
    damaged: tuple[str, ...] = ()
    characters: int = 0


def convert(source: Source) -> Conversion:
    return convert_package(source, ExcelPackage, _read_workbook)


def _read_workbook(package: ExcelPackage) -> None:
    output, workbook = package.output, package.workbook()
    reader = CellReader(package, date1904=bool(workbook.properties and workbook.properties.date1904))
    earlier = output.resumed_from if isinstance(output.resumed_from, _WorkbookCheckpoint) else _WorkbookCheckpoint()
    output.notes |= dict.fromkeys(earlier.notes)
    output.characters += earlier.characters
    hidden, empty, damaged = [], list(earlier.empty), list(earlier.damaged)
    for index, entry in enumerate(workbook.sheets):
        name, part = entry.name, package.main.part_by_id(entry.id)
        is_hidden = entry.state != "visible"
        if is_hidden and not output.options.full:
            hidden.append(name)
            continue
        if index < earlier.sheet_index:
            continue
        if part is None:
            damaged.append(name)
            continue
        sheet = Sheet(name, part, reader, earlier.sheet if index == earlier.sheet_index else SheetProgress())
        has_heading = bool(sheet.earlier.last_filled_row)
        start, notes = len(output.blocks), tuple(output.notes)
        try:
            if not _read_sheet(sheet, output):
                damaged.append(name)
            elif len(output.blocks) == start and not has_heading:
                empty.append(name)
        except DeadlineError:
            output.checkpoint = _WorkbookCheckpoint(
                index, sheet.progress(), notes, tuple(empty), tuple(damaged), output.characters
            )
            raise
        finally:
            if len(output.blocks) > start and not has_heading:
                title = markdown.escape(name) + (" (hidden)" if is_hidden else "")
                output.blocks.insert(start, Block(title, "heading", level=2))
    if damaged and not output.blocks and not output.resumed_from:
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
        if continues_table(sheet):
            output.separator = "\n"
        output.blocks += lay_out(sheet)
        sheet.write_notes()
    # Added all at once, so that a later run does not repeat some of them.
    shapes: list[Block] = []
    for drawing in sheet.part.all_related("drawing"):
        for shape in visible_shapes(drawing.parse_without_namespaces()):
            shapes += shape_blocks(shape, drawing)
    comments = list(_comments(sheet.part))
    output.blocks += [*shapes, Block("Comments:"), *comments] if comments else shapes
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
