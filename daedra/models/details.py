"""Typed facts about a search result, beyond its title, address and description."""

from __future__ import annotations

from typing import TypedDict, cast

from ..text.printable import printable_line, short_line
from ..text.urls import MAX_URL_LENGTH, host_of, without_tracking

_MAX_TEXT_LENGTH = 200
# A paper in physics can have thousands of authors.
_MAX_LIST_LENGTH = 10
_SHOWN_AUTHORS = 3


class Details(TypedDict, total=False):
    """A key is present only if a backend gave its value."""

    # Papers, books and court opinions.
    authors: tuple[str, ...]
    #: Present only when `authors` was cut to its first ten.
    author_count: int
    year: int
    #: The journal, conference or court.
    venue: str
    citations: int
    #: In lower case, without `https://doi.org/`.
    doi: str
    #: Without its version.
    arxiv_id: str
    #: A copy that is free to read.
    pdf_url: str
    retracted: bool
    editions: int

    # Pictures. Books and news may have a thumbnail, and papers a licence.
    image_url: str
    thumbnail_url: str
    width: int
    height: int
    creator: str
    license: str
    license_url: str

    # News, questions and repositories.
    publisher: str
    votes: int
    answers: int
    accepted: bool
    comments: int
    discussion_url: str
    stars: int
    #: The programming language.
    language: str
    tags: tuple[str, ...]


def clean_details(**values: object) -> Details:
    """Details that are safe to show: short printable lines, http(s) addresses only, and no empty values."""
    cleaned: dict[str, object] = {}
    for name, value in values.items():
        if isinstance(value, str):
            value = _web_address(value) if name.endswith("_url") else short_line(value, _MAX_TEXT_LENGTH)
        elif isinstance(value, list | tuple):
            lines = [line for entry in value if (line := short_line(str(entry), _MAX_TEXT_LENGTH))]
            if name == "authors" and len(lines) > _MAX_LIST_LENGTH:
                cleaned["author_count"] = len(lines)
            value = tuple(lines[:_MAX_LIST_LENGTH])
        if value not in (None, "", ()):
            cleaned[name] = value
    return cast(Details, cleaned)


def _web_address(url: str) -> str:
    url = url.strip().replace(" ", "%20")
    is_valid = len(url) <= MAX_URL_LENGTH and host_of(url) and printable_line(url) == url
    return without_tracking(url) if is_valid else ""


def byline(details: Details) -> str:
    """The authors, venue and year. It describes a paper without an abstract, or a book."""
    authors = details.get("authors", ())
    names = ", ".join(authors[:_SHOWN_AUTHORS]) + (" et al." if len(authors) > _SHOWN_AUTHORS else "")
    parts = (names, details.get("venue", ""), str(details.get("year", "")))
    return " · ".join(part for part in parts if part)
