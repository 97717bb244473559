"""What passes between the browser's thread and the thread that reads a page."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from queue import SimpleQueue

from ....errors import DaedraError


@dataclass(frozen=True, eq=False)
class PageRequest:
    """A request that the page made. It waits in the browser until it is answered."""

    url: str
    method: str
    headers: Mapping[str, str] = field(repr=False)
    body: bytes | None = field(repr=False)
    #: Playwright's resource type, such as document, script or fetch.
    kind: str
    #: The address of the document that asks. For a frame's own document, that of its parent.
    initiator: str
    #: It loads a new document into the tab itself.
    is_navigation: bool


@dataclass(frozen=True)
class PageResponse:
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)


@dataclass(frozen=True)
class Snapshot:
    """A report of the script that watches the page. They come about 20 times a second while the page is idle."""

    url: str
    #: None if it is as in the last report.
    html: str | None = field(repr=False)
    #: The text has changed, or a short timer may be about to change it.
    busy: bool


@dataclass(frozen=True)
class Screenshot:
    png: bytes = field(repr=False)
    #: How many screens the whole page fills.
    screens: int


@dataclass(eq=False)
class Tab:
    url: str
    #: The screen to take a picture of, counted from 1. Without one, images and fonts are not loaded.
    screen: int | None = None
    #: An error means that the tab is lost.
    events: SimpleQueue[PageRequest | Snapshot | Screenshot | DaedraError] = field(default_factory=SimpleQueue)
