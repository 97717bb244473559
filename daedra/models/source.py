"""What a converter is given and what it gives back.

A converter is a module with `convert(source: Source) -> Conversion`. It does no I/O except to run OCR, raises
only DaedraError, and calls `source.deadline.check()` in every loop whose length depends on the input.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..errors import ExtractionError
from ..runtime.arguments import optional_text
from ..runtime.deadline import Deadline
from ..settings import OcrSettings
from .positions import Positions
from .scripts import ScriptReport

MAX_BODY_BYTES = 50_000_000
MAX_HTML_BYTES = 10_000_000


@dataclass(frozen=True)
class ReadOptions:
    """The arguments that change how bytes are converted."""

    selector: str | None = None
    include_images: bool = False
    full: bool = False
    pages: str | None = None
    #: Collect the links of an HTML page's navigation too. Only the crawler needs them.
    anchors: bool = False
    #: A document that cannot be converted whole in time may stop early, once it has so much text. That never changes
    #: a whole page, so it is no part of the key in the cache.
    enough_chars: int | None = field(default=None, compare=False)

    @property
    def wants_main_text(self) -> bool:
        return not (self.full or self.selector)

    @classmethod
    def checked(cls, selector: object, include_images: object, full: object, pages: object) -> ReadOptions:
        """From a caller's arguments. Raises InvalidInputError."""
        # A single page may be given as a number. A bool is an int too, but is refused.
        if type(pages) is int:
            pages = str(pages)
        return cls(
            selector=optional_text("selector", selector),
            include_images=bool(include_images),
            full=bool(full),
            pages=optional_text("pages", pages),
        )


NO_OCR = OcrSettings("off")


@dataclass(frozen=True)
class Source:
    """The content to convert. `media_type` is always one of those that the converter's format lists."""

    body: bytes
    deadline: Deadline
    media_type: str = ""
    charset: str | None = None
    url: str | None = None
    options: ReadOptions = ReadOptions()
    ocr: OcrSettings = NO_OCR
    #: Where an earlier conversion stopped, in the converter's own terms. The new `content` is then only the text to
    #: append, with the line breaks before it, while the notes are about the whole document.
    checkpoint: object = None


class RawPage(NamedTuple):
    """A page's bytes, and all else that decides what they are converted to."""

    body: bytes
    content_type: str | None
    url: str | None
    options: ReadOptions


@dataclass(frozen=True)
class Bookmark:
    """An entry in the outline of a PDF. Levels and pages count from 1."""

    title: str
    level: int
    page: int | None = None


@dataclass(frozen=True)
class Remainder:
    """What is left of a document whose conversion stopped early, and can go on."""

    #: With the checkpoint. Given a new deadline, it converts to the text that follows.
    source: Source
    #: The conversion's notes, which those of the next one replace.
    notes: tuple[str, ...]
    #: Of a PDF: all its bookmarks, and the first page that is not converted.
    bookmarks: tuple[Bookmark, ...] = ()
    next_page: int = 0


class Anchor(NamedTuple):
    """A link: its absolute address, and the text that it shows."""

    url: str
    text: str


@dataclass(frozen=True)
class Conversion:
    """The converted text in `content`, and what the converter found out about it."""

    content: str
    title: str = ""
    author: str | None = None
    published: str | None = None
    language: str | None = None
    encoding: str | None = None
    #: The absolute addresses that `content` links to, each once.
    links: tuple[str, ...] = ()
    #: Every link of the page, navigation included, for the crawler.
    anchors: tuple[Anchor, ...] = ()
    positions: Positions = field(default_factory=Positions)
    site_name: str | None = None
    canonical_url: str | None = None
    has_password_field: bool = False
    noindex: bool = False
    #: What an HTML page declares about itself; see `Page.data`.
    data: tuple[Mapping[str, Any], ...] = field(default=(), hash=False)
    #: The target of a meta refresh, if the page does nothing but redirect.
    refresh_url: str | None = None
    #: Warnings for the user, such as a guessed encoding, unread pages or text cut off at a limit.
    notes: tuple[str, ...] = ()
    #: The deadline ended the conversion early, and another try may read more.
    partial: bool = False
    remainder: Remainder | None = None
    scripts: ScriptReport = field(default_factory=ScriptReport)
    #: Why an HTML page gave no content. It is returned, and raised only by `make_page`, because the other fields
    #: still tell the routes and the crawler what to try next.
    failure: ExtractionError | None = None
