"""DOC, XLS, XLSB, PPT, RTF, OpenDocument and EPUB, converted on this machine by firecrawl-anydoc.

A module for each format first rewrites the file, so that the converter keeps what it would lose; see marks.py.
"""

from __future__ import annotations

import io
import re
import struct
import threading
import zipfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .... import markdown
from ....errors import ConfigError, DaedraError, ExtractionError, TooLargeError, UnsupportedError
from ....markdown.outline import Layout
from ....models.positions import Edits, Positions
from ....models.source import Conversion, Source
from ....runtime.deadline import Deadline
from ....runtime.optional import dependencies_of
from ...archive import PROTECTED, open_archive, read_chunks
from ...containers import COMPOUND_SIGNATURE, ZIP_SIGNATURES, compound_is_truncated
from ...registry import BY_MEDIA_TYPE, Format
from ...text import from_markdown
from .. import xml_spreadsheet
from . import doc, epub, excel, opendocument, ppt, rtf
from .marks import Markings

# anydoc has one name for every kind of Excel workbook.
_PARSERS = {"xls": "xlsx", "xlsb": "xlsx"}
# Damage makes these raise struct.error or LookupError. Those for an archive change its members in place.
_PREPARE_FILE = {"doc": doc.prepare, "xls": excel.prepare_xls, "ppt": ppt.prepare, "rtf": rtf.prepare}
_PREPARE_ARCHIVE = {"xls": excel.prepare_xlsb, "xlsb": excel.prepare_xlsb, "epub": epub.prepare}
_MEMBERS_WITH_TEXT = ("ml", ".htm", ".bin", ".opf")
_POLL_SECONDS = 0.05
# A bookmark on a line of its own is matched together with the blank line after it.
_BOOKMARK = re.compile(r'(?:(^)|(?<!\\))<a id="(?P<id>[^"<>\n]*)"></a>(?(1)\n*)', re.M)
_TRUNCATED = "the file is truncated: its end is missing"
_UNMARKED = "raised or lowered text is not marked, and 10³ may read as 103"


def convert(source: Source) -> Conversion:
    found = BY_MEDIA_TYPE[source.media_type]
    if found.name == "xls" and not source.body.startswith((COMPOUND_SIGNATURE, *ZIP_SIGNATURES)):
        return xml_spreadsheet.convert(source)
    marks = Markings(source.deadline)
    text = _to_markdown(source, found, marks)
    if marks.lacks_stand_ins:
        marks = Markings(source.deadline, text)
        text = _to_markdown(source, found, marks)
    if marks.lacks_stand_ins:
        marks.note(f"Some {_UNMARKED}.", partial=True)
    if rtf.TRUNCATED_NOTE in marks.notes and not text.strip():
        raise ExtractionError(_TRUNCATED)
    content, positions = _without_bookmarks(marks.restore(text).rstrip())
    conversion = from_markdown(content, source, notes=tuple(marks.notes))
    return replace(conversion, positions=positions, partial=marks.is_partial)


def _to_markdown(source: Source, found: Format, marks: Markings) -> str:
    try:
        with dependencies_of(f"Reading {found.label}"):
            import anydoc
    except ConfigError as error:
        raise ConfigError(f"{error} (daedra's `legacy` extra)") from error
    body = source.body
    try:
        if body.startswith(ZIP_SIGNATURES):
            body = _repacked(body, _PREPARE_ARCHIVE.get(found.name, opendocument.prepare), marks)
        elif found.name in _PREPARE_FILE:
            body = _PREPARE_FILE[found.name](body, marks)
    except (struct.error, LookupError, UnicodeError):
        marks.note(f"The file is damaged, so text boxes and hidden cells may be missing, {_UNMARKED}.", partial=True)
    parser: Any = _PARSERS.get(found.name, found.name)
    # Without `ocr="hosted"` nothing leaves the machine.
    outcome = _run_until(source.deadline, lambda: anydoc.to_markdown_bytes(body, parser))
    if isinstance(outcome, BaseException):
        raise _translate_error(outcome, source.body, found.label) from outcome
    return markdown.document([outcome.rstrip(), *marks.appendix])


def _repacked(body: bytes, prepare: Callable[[dict[str, bytes], Markings], None], marks: Markings) -> bytes:
    """Unpacking also finds damage: anydoc skips a damaged member, which would lose a chapter in silence."""
    members = {}
    with open_archive(body) as archive:
        for name in archive.namelist():
            marks.deadline.check()
            try:
                members[name] = b"".join(read_chunks(archive, name))
            except ExtractionError:
                # A damaged picture or font costs no text.
                if name.lower().endswith(_MEMBERS_WITH_TEXT):
                    raise
    prepare(members, marks)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name, member in members.items():
            marks.deadline.check()
            copy.writestr(name, member)
    return packed.getvalue()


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


def _without_bookmarks(text: str) -> tuple[str, Positions]:
    """The text without the empty HTML elements that its inner links point to, and where each of them was."""
    layout = Layout(text)
    bookmarks = [match for match in _BOOKMARK.finditer(text) if not layout.fence_around(match.start())]
    edits = Edits((*match.span(), "") for match in bookmarks)
    ids: dict[str, int] = {}
    for match in bookmarks:
        ids.setdefault(match["id"], edits.new_index(match.start()))
    return edits.apply(text), Positions(ids)
