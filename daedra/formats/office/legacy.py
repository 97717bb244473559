"""DOC, XLS, XLSB, PPT, RTF, OpenDocument and EPUB, converted on this machine by firecrawl-anydoc."""

from __future__ import annotations

import io
import re
import struct
import threading
import zipfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ... import markdown
from ...errors import ConfigError, DaedraError, ExtractionError, TooLargeError, UnsupportedError
from ...markdown.outline import Layout
from ...models.positions import Edits, Positions
from ...models.source import Conversion, Source
from ...runtime.deadline import Deadline
from ...runtime.optional import dependencies_of
from ..archive import PROTECTED, open_archive, read_chunks
from ..containers import COMPOUND_SIGNATURE, ZIP_SIGNATURES, compound_is_truncated
from ..registry import BY_MEDIA_TYPE
from ..text import from_markdown
from . import legacy_looks, xml_spreadsheet
from .legacy_gaps import WHITE_NOTE, notes_on_looks, text_box_paragraphs, with_cells_unhidden, with_numbers_raised

# anydoc has one name for every kind of Excel workbook.
_PARSERS = {"xls": "xlsx", "xlsb": "xlsx"}
_POLL_SECONDS = 0.05
_RTF_ESCAPE = re.compile(rb"\\[\\{}]")
# A bookmark on a line of its own is matched together with the blank line after it.
_BOOKMARK = re.compile(r'(?:(^)|(?<!\\))<a id="(?P<id>[^"<>\n]*)"></a>(?(1)\n*)', re.M)
_TRUNCATED = "the file is truncated: its end is missing"
_FORMAT_NOTES = {
    "ppt": "In this format, headings and raised text are not marked, and a table's cells lose their rows.",
    "xlsb": "In this format, raised text is not marked, and hidden rows and columns may be missing.",
}
_MAY_BE_MISSING = {"doc": "text boxes", "xls": "hidden rows and columns"}


def convert(source: Source) -> Conversion:
    found = BY_MEDIA_TYPE[source.media_type]
    if found.name == "xls" and not source.body.startswith((COMPOUND_SIGNATURE, *ZIP_SIGNATURES)):
        return xml_spreadsheet.convert(source)
    try:
        with dependencies_of(f"Reading {found.label}"):
            import anydoc
    except ConfigError as error:
        raise ConfigError(f"{error} (daedra's `legacy` extra)") from error
    body, look_notes = _with_looks_marked(source, found.name)
    parser: Any = _PARSERS.get(found.name, found.name)
    notes, text_boxes, partial = list[str](), list[str](), False
    try:
        if found.name == "xls":
            body, notes = with_cells_unhidden(body, source.deadline)
        elif found.name == "doc":
            text_boxes = text_box_paragraphs(body, source.deadline)
    except (struct.error, LookupError):
        notes, partial = [f"The file is damaged, so any {_MAY_BE_MISSING[found.name]} are missing."], True
    # Without `ocr="hosted"` nothing leaves the machine.
    outcome = _run_until(source.deadline, lambda: anydoc.to_markdown_bytes(body, parser))
    if isinstance(outcome, BaseException):
        raise _translate_error(outcome, source.body, found.label) from outcome
    # anydoc reads a truncated RTF file without raising an error, so the cut is detected here.
    cut_short = found.name == "rtf" and _has_open_groups(source.body)
    if cut_short and not outcome.strip():
        raise ExtractionError(_TRUNCATED)
    content, positions = _without_bookmarks(legacy_looks.with_superscripts(outcome).rstrip())
    notes += look_notes
    if found.name in _FORMAT_NOTES:
        notes.append(_FORMAT_NOTES[found.name])
    if cut_short:
        notes.append("The file is truncated: this is the text before the cut.")
    if text_boxes:
        paragraphs = (markdown.paragraph(markdown.escape(text)) for text in text_boxes)
        content = markdown.document([content, "Text boxes:", *paragraphs])
    return replace(from_markdown(content, source), positions=positions, notes=tuple(notes), partial=partial)


def _with_looks_marked(source: Source, format_name: str) -> tuple[bytes, list[str]]:
    """The file to convert, and notes on its raised and white text."""
    if source.body.startswith(ZIP_SIGNATURES):
        return _archive_with_looks_marked(source, format_name)
    if format_name == "doc":
        return with_numbers_raised(source.body, source.deadline)
    # Raw pictures may hold any byte, so that such an RTF file cannot be split into tokens.
    if format_name != "rtf" or b"\\bin" in source.body:
        return source.body, notes_on_looks(format_name, source.body)
    body, left_out = legacy_looks.marked_rtf(source.body, source.deadline)
    return body, _white_text_notes(format_name, body, left_out)


def _archive_with_looks_marked(source: Source, format_name: str) -> tuple[bytes, list[str]]:
    """Unpacking also finds damage: anydoc skips a damaged member, which would lose a chapter in silence."""
    notes: list[str] = []
    packed = io.BytesIO()
    with open_archive(source.body) as archive, zipfile.ZipFile(packed, "w") as copy:

        def unpack(name: str) -> bytes:
            source.deadline.check()
            return b"".join(read_chunks(archive, name))

        for name in dict.fromkeys(archive.namelist()):
            try:
                member = unpack(name)
            except ExtractionError:
                if name.lower().endswith(("ml", ".htm", ".bin", ".opf")):
                    raise
                continue  # A damaged picture or font costs no text.
            if format_name == "epub" and name.lower().endswith(("ml", ".htm")):
                member = legacy_looks.marked_xhtml(member)
            elif name == "content.xml":
                styles = unpack("styles.xml") if "styles.xml" in archive.namelist() else b""
                member, left_out = legacy_looks.marked_opendocument(member, styles, is_on_paper=format_name == "odt")
                notes = _white_text_notes(format_name, member, left_out)
            copy.writestr(name, member, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue(), notes


def _white_text_notes(format_name: str, content: bytes, left_out: bool) -> list[str]:
    if left_out:
        return [legacy_looks.WHITE_LEFT_OUT]
    return [note for note in notes_on_looks(format_name, content) if note == WHITE_NOTE]


def _run_until(deadline: Deadline, work: Callable[[], str]) -> str | BaseException:
    """What `work` returns or raises. Native code cannot be interrupted, so late work is left to end on its own."""
    outcome: list[str | BaseException] = []

    def run() -> None:
        try:
            outcome.append(work())
        except BaseException as error:  # A panic in Rust is not an Exception.
            outcome.append(error)

    worker = threading.Thread(target=run, name="daedra-legacy", daemon=True)
    worker.start()
    while not outcome:
        deadline.check()
        worker.join(_POLL_SECONDS)
    return outcome[0]


def _translate_error(error: BaseException, body: bytes, label: str) -> DaedraError:
    import anydoc

    if isinstance(error, anydoc.EncryptedError):
        return ExtractionError(PROTECTED)
    if isinstance(error, anydoc.ResourceLimitError):
        return TooLargeError(f"the {label} file is too large to convert: {error}")
    if isinstance(error, anydoc.UnsupportedError):
        return UnsupportedError(f"this kind of {label} file cannot be read: {error}")
    if body.startswith(COMPOUND_SIGNATURE) and compound_is_truncated(body):
        return ExtractionError(_TRUNCATED)
    return ExtractionError(f"the file is damaged: it cannot be read as {label} ({error})")


def _has_open_groups(rtf: bytes) -> bool:
    bare = _RTF_ESCAPE.sub(b"", rtf)
    # Raw pictures may hold any byte, so that braces cannot be counted.
    if b"\\bin" in bare:
        return not bare.rstrip(b"\0\r\n\t ").endswith(b"}")
    return bare.count(b"{") > bare.count(b"}")


def _without_bookmarks(text: str) -> tuple[str, Positions]:
    """The text without the empty HTML elements that its inner links point to, and where each of them was."""
    layout = Layout(text)
    bookmarks = [match for match in _BOOKMARK.finditer(text) if not layout.fence_around(match.start())]
    edits = Edits((*match.span(), "") for match in bookmarks)
    ids: dict[str, int] = {}
    for match in bookmarks:
        ids.setdefault(match["id"], edits.new_index(match.start()))
    return edits.apply(text), Positions(ids)
