"""A page or document, read as Markdown."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from .positions import Positions
from .source import Anchor, Bookmark, RawPage, Remainder


@dataclass(frozen=True)
class Heading:
    """A heading in plain text. `start_index` is where its line starts in the whole text."""

    level: int
    text: str
    start_index: int


@dataclass(frozen=True)
class Part:
    """Where a page's `content` lies in the whole text. `next_index` is None on the last part.

    If the page is `partial`, `total_length` and `outline` are those of the text that is converted so far.
    """

    start_index: int
    next_index: int | None
    total_length: int
    outline: tuple[Heading, ...] = ()
    #: Of a partly converted PDF: the outline of the pages that are still to come.
    bookmarks: tuple[Bookmark, ...] = ()


@dataclass(frozen=True)
class Page:
    """`url` is the address after redirects, and `content` is Markdown."""

    url: str
    title: str
    content: str
    word_count: int
    links: tuple[str, ...]
    timestamp: str
    format: str
    author: str | None = None
    published: str | None = None
    language: str | None = None
    encoding: str | None = None
    #: Warnings for the user, such as a guessed encoding, unread pages or text cut off at a limit.
    notes: tuple[str, ...] = ()
    #: The deadline ended the conversion early.
    partial: bool = False
    #: How the page was obtained: `local`, `browser`, `source`, `archive`, `firecrawl` or the name of a site reader.
    via: str = "local"
    #: Set when `start_index` or `max_length` was given.
    part: Part | None = None
    canonical_url: str | None = field(default=None, repr=False)
    #: In a crawl, every link of the page with its text, navigation included. Not in `to_dict()`.
    anchors: tuple[Anchor, ...] = field(default=(), repr=False)
    #: For internal use: where ids, defined terms and pages are in `content`. Not in `to_dict()`.
    positions: Positions = field(default_factory=Positions, repr=False)
    site_name: str | None = None
    #: For internal use: scripts did not fill in all of it, as a note says. Not in `to_dict()`.
    incomplete: bool = field(default=False, repr=False)
    #: For internal use. Not in `to_dict()`.
    has_password_field: bool = field(default=False, repr=False)
    #: For internal use: it asks search engines not to list it. Not in `to_dict()`.
    noindex: bool = field(default=False, repr=False)
    #: What an HTML page declares about itself, in the shape of schema.org's JSON-LD. Its main item is first.
    data: tuple[Mapping[str, Any], ...] = field(default=(), repr=False, hash=False)
    #: With `find`: how many times the text has those words.
    matches: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. What is not known is left out."""
        left_out = ("anchors", "positions", "incomplete", "has_password_field", "noindex", "data")
        document = {name: value for name, value in vars(self).items() if value is not None and name not in left_out}
        document |= {"links": list(self.links), "notes": list(self.notes)}
        if self.data:
            document["data"] = deepcopy(list(self.data))
        if self.part:
            document["part"] = vars(self.part) | {"outline": [asdict(heading) for heading in self.part.outline]}
            document["part"].pop("bookmarks", None)
            if self.part.bookmarks:
                document["part"]["bookmarks"] = [asdict(bookmark) for bookmark in self.part.bookmarks]
        return document


class LoadedPage(NamedTuple):
    """A page with what the reader needs in order to keep it and to go on with it. Callers get only the page."""

    page: Page
    #: How to convert more of a partial page.
    remainder: Remainder | None = None
    #: The site forbids keeping the page (`Cache-Control: no-store`).
    no_store: bool = False
    #: Set if the page is only the main text of some HTML, so that the rest can be had without another download.
    html: RawPage | None = None
