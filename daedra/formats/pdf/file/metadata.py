"""What a PDF says about itself: title, author, date and language.

Damage here is no reason to withhold the text, so whatever cannot be read is left empty.
"""

from __future__ import annotations

import re
from datetime import date
from typing import Any, NamedTuple

from .objects import entry, text
from .reader import PdfFile

# What programs put there when the author gave no title: a file's name or a placeholder.
_NOT_A_TITLE = re.compile(
    r"^Microsoft \w+ - |\.(?:docx?|pptx?|xlsx?|od[tsp]|rtf|txt|pdf|dvi|tex|e?ps|indd|qxd)$"
    r"|^\W*(?:untitled|unknown|unspecified|anonymous|(?:PowerPoint )?Presentation|Document|Slide)[\W\d]*$",
    re.IGNORECASE,
)
_NOT_AN_AUTHOR = ("", "anonymous", "unknown")
_MAX_TITLE_CHARS_SEARCHED = 1000
_DATE = re.compile(r"(?:D:)?(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)")
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_OPENING_CHARS = 3000


class PdfMetadata(NamedTuple):
    title: str
    author: str | None
    #: As YYYY-MM-DD.
    created: str | None
    language: str | None

    def published(self, content: str) -> str | None:
        """A scan or a new export is younger than its text, so the file's date counts only if the opening agrees."""
        years = set(_YEAR.findall(content[:_OPENING_CHARS]))
        return self.created if self.created and years == {self.created[:4]} else None


def read_metadata(file: PdfFile) -> PdfMetadata:
    title, author = _info(file, "/Title"), _info(file, "/Author")
    if not (title and author):
        xmp = file.unless_damaged(lambda: file.reader.xmp_metadata)
        title = title or next(iter(_xmp_values(file, xmp, "dc_title")), "")
        author = author or ", ".join(_xmp_values(file, xmp, "dc_creator"))
    return PdfMetadata(
        title="" if _NOT_A_TITLE.search(title[:_MAX_TITLE_CHARS_SEARCHED]) else title,
        author=None if author.lower() in _NOT_AN_AUTHOR else author,
        created=_iso_date(_info(file, "/CreationDate")),
        language=file.unless_damaged(lambda: text(file.catalog, "/Lang")) or None,
    )


def _info(file: PdfFile, key: str) -> str:
    return file.unless_damaged(lambda: text(entry(file.reader.trailer, "/Info"), key)) or ""


def _xmp_values(file: PdfFile, xmp: object, name: str) -> list[str]:
    """pypdf gives a property either as a list or as a dict by language."""
    values: Any = file.unless_damaged(lambda: getattr(xmp, name, None)) or []
    return list(values.values() if isinstance(values, dict) else values)


def _iso_date(pdf_date: str) -> str | None:
    match = _DATE.match(pdf_date)
    if not match:
        return None
    try:
        return date(int(match["year"]), int(match["month"]), int(match["day"])).isoformat()
    except ValueError:
        return None
