"""The files embedded in a PDF. In a portfolio they are the content, and the page is only a cover."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .... import markdown
from ....errors import CancelledError, DaedraError, DeadlineError
from ....models.source import Conversion
from ....runtime.deadline import Deadline
from .objects import entry, name_tree, stream_data, text
from .reader import PdfFile

_MAX_FILES = 100


class Attachment(NamedTuple):
    name: str
    stream: Any


def attachments_of(file: PdfFile, deadline: Deadline) -> Iterator[Attachment]:
    for _, description in name_tree(file.catalog, "/EmbeddedFiles", deadline):
        name = text(description, "/UF") or text(description, "/F") or "unnamed"
        yield Attachment(name, entry(entry(description, "/EF"), "/F"))


def unread_note(attachments: list[Attachment]) -> str:
    names = ", ".join(each.name for each in attachments[:10])
    more = f" and {len(attachments) - 10} more" if len(attachments) > 10 else ""
    return f"Files embedded in the PDF were not read: {names}{more}."


def read_portfolio(file: PdfFile, attachments: list[Attachment], read: Callable[[bytes], Conversion]) -> Conversion:
    """Each embedded PDF under its name. Other files are named in a note."""
    blocks: list[str] = []
    links: list[str] = []
    notes = ["This is a PDF portfolio. Each of its PDFs follows under its file's name."]
    unread, partial = [], False
    for index, attachment in enumerate(attachments):
        if partial or index >= _MAX_FILES or not attachment.name.lower().endswith(".pdf"):
            unread.append(attachment)
            continue
        try:
            with file.translating_errors():
                body = stream_data(attachment.stream)
            conversion = read(body)
        except CancelledError:
            raise
        except DaedraError as error:
            partial = isinstance(error, DeadlineError)
            notes.append(f"{attachment.name} could not be read: {error}.")
            continue
        blocks += [markdown.heading(1, markdown.escape(attachment.name)), conversion.content]
        links += conversion.links
        # The option pages selects pages of the cover, so it is no way to go on here.
        notes += [f"{attachment.name}: {note.replace('; use pages to read on', '')}" for note in conversion.notes]
        partial = conversion.partial
    if unread:
        notes.append(unread_note(unread))
    return Conversion(markdown.document(blocks), links=tuple(dict.fromkeys(links)), notes=tuple(notes), partial=partial)
