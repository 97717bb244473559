"""Excel workbooks: a table for each visible sheet, with values as the sheet shows them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from .... import markdown
from ....errors import DeadlineError, ExtractionError
from ....models.source import Conversion, Source
from ..ooxml.blocks import Block, list_item
from ..ooxml.package import PackagePart, convert_package
from ..ooxml.shapes import shape_blocks, visible_shapes
from .cells import joined_runs, unescaped
from .layout import continues_table, lay_out
from .package import ExcelPackage, NormalizedWorkbook
from .sheet import Sheet, SheetProgress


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
    output, workbook = package.output, NormalizedWorkbook(package)
    earlier = output.resumed_from if isinstance(output.resumed_from, _WorkbookCheckpoint) else _WorkbookCheckpoint()
    output.notes |= dict.fromkeys(earlier.notes)
    output.characters += earlier.characters
    hidden = [entry.name for entry in workbook.entries if entry.is_hidden and not output.options.full]
    empty, damaged = list(earlier.empty), list(earlier.damaged)
    sheets: deque[tuple[int, Sheet]] = deque()
    for index, (name, is_hidden, part) in enumerate(workbook.entries):
        if index >= earlier.sheet_index and (output.options.full or not is_hidden):
            progress = earlier.sheet if index == earlier.sheet_index else SheetProgress()
            sheets.append((index, Sheet(name, workbook.add_sheet(part, progress.rows_read), progress)))
    while sheets:
        # Taken off the list, so that its cells are freed once they are written.
        index, sheet = sheets.popleft()
        name, is_hidden, _ = workbook.entries[index]
        has_heading = bool(sheet.earlier.last_filled_row)
        start, notes = len(output.blocks), tuple(output.notes)
        try:
            if not _read_sheet(sheet, workbook):
                damaged.append(name)
            elif len(output.blocks) == start and not has_heading:
                empty.append(name)
        except DeadlineError:
            output.checkpoint = _WorkbookCheckpoint(
                index, sheet.progress, notes, tuple(empty), tuple(damaged), output.characters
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


def _read_sheet(sheet: Sheet, workbook: NormalizedWorkbook) -> bool:
    """False if the sheet is damaged. The rows that were read are kept, whatever stops the reading."""
    part, output = sheet.source.part, sheet.source.part.output
    try:
        sheet.read(workbook.rows(sheet.source))
    finally:
        if continues_table(sheet):
            output.separator = "\n"
        output.blocks += lay_out(sheet)
        sheet.write_notes()
    if sheet.source.is_damaged:
        return False
    # Added all at once, so that a later run does not repeat some of them.
    shapes: list[Block] = []
    for drawing in part.all_related("drawing"):
        for shape in visible_shapes(drawing.parse_without_namespaces()):
            shapes += shape_blocks(shape, drawing)
    comments = list(_comments(part))
    output.blocks += [*shapes, Block("Comments:"), *comments] if comments else shapes
    return True


def _comments(sheet: PackagePart) -> Iterator[Block]:
    # A threaded comment is also stored as a plain one, under a notice for older versions of Excel.
    threads = [each for part in sheet.all_related("threadedComment") for each in part.parse_without_namespaces()]
    threaded = {comment.get("ref") for comment in threads}
    notes = [each for part in sheet.all_related("comments") for each in part.parse_optional().iterfind("*/{*}comment")]
    for comment in [*threads, *(note for note in notes if note.get("ref") not in threaded)]:
        stored = comment.find("{*}text")
        text = "" if stored is None else " ".join((unescaped(joined_runs(stored)) or stored.text or "").split())
        sheet.output.count_characters(len(text))
        if text:
            yield list_item(markdown.escape(f"{comment.get('ref', '')}: {text}"))
