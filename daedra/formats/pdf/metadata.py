"""What a PDF says about itself: title, author, date, language and bookmarks.

Damage here is no reason to withhold the text, so whatever cannot be read is left empty.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import date
from typing import Any, NamedTuple, TypeVar

from ...errors import ExtractionError, TooLargeError
from ...models.deadline import Deadline
from .file import PdfFile
from .objects import dictionary, entry, text

# What programs put there when the author gave no title: a file's name or a placeholder.
_NOT_A_TITLE = re.compile(
    r"^Microsoft \w+ - |\.(?:docx?|pptx?|xlsx?|od[tsp]|rtf|txt|pdf|dvi|tex|e?ps|indd|qxd)$"
    r"|^\W*(?:untitled|unknown|unspecified|anonymous|(?:PowerPoint )?Presentation|Document|Slide)[\W\d]*$",
    re.IGNORECASE,
)
_NOT_AN_AUTHOR = ("", "anonymous", "unknown")
_MAX_TITLE_CHARS_SEARCHED = 1000
_DATE = re.compile(r"(?:D:)?(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)")

T = TypeVar("T")


class PdfMetadata(NamedTuple):
    title: str
    author: str | None
    #: As YYYY-MM-DD.
    created: str | None
    language: str | None


class Bookmark(NamedTuple):
    """An entry in the PDF's outline."""

    title: str
    #: Counted from 1.
    level: int


def read_metadata(file: PdfFile) -> PdfMetadata:
    title = _info(file, "/Title") or next(iter(_xmp_values(file, "dc_title")), "")
    author = _info(file, "/Author") or ", ".join(_xmp_values(file, "dc_creator"))
    return PdfMetadata(
        title="" if _NOT_A_TITLE.search(title[:_MAX_TITLE_CHARS_SEARCHED]) else title,
        author=None if author.lower() in _NOT_AN_AUTHOR else author,
        created=_iso_date(_info(file, "/CreationDate")),
        language=_unless_damaged(file, lambda: text(file.catalog, "/Lang")) or None,
    )


def read_bookmarks(file: PdfFile, deadline: Deadline) -> list[Bookmark]:
    """The outline, from its first entry to its last."""
    return _unless_damaged(file, lambda: list(_walk_outline(file, deadline))) or []


def _walk_outline(file: PdfFile, deadline: Deadline) -> Iterator[Bookmark]:
    stack = [(dictionary(dictionary(file.catalog, "/Outlines"), "/First"), 1)]
    seen: set[int] = set()
    while stack:
        deadline.check()
        item, level = stack.pop()
        if item and id(item) not in seen:
            seen.add(id(item))
            yield Bookmark(text(item, "/Title"), level)
            stack.append((dictionary(item, "/Next"), level))
            stack.append((dictionary(item, "/First"), level + 1))


def _unless_damaged(file: PdfFile, read: Callable[[], T]) -> T | None:
    try:
        with file.translating_errors():
            return read()
    except (ExtractionError, TooLargeError):
        return None


def _info(file: PdfFile, key: str) -> str:
    return _unless_damaged(file, lambda: text(entry(file.reader.trailer, "/Info"), key)) or ""


def _xmp_values(file: PdfFile, name: str) -> list[str]:
    """pypdf gives a property either as a list or as a dict by language."""
    values: Any = _unless_damaged(file, lambda: getattr(file.reader.xmp_metadata, name, None)) or []
    return list(values.values() if isinstance(values, dict) else values)


def _iso_date(pdf_date: str) -> str | None:
    match = _DATE.match(pdf_date)
    if not match:
        return None
    try:
        return date(int(match["year"]), int(match["month"]), int(match["day"])).isoformat()
    except ValueError:
        return None
