"""What has been read of a document so far, and the limits on it."""

from __future__ import annotations

from .... import markdown
from ....models.source import Source
from .blocks import Block

MAX_CHARACTERS = 50_000_000
MAX_NOTES = 20
_MAX_NAMES_IN_NOTE = 10


class OutputFullError(Exception):
    """Shared strings, links and parts can be referred to any number of times, so a small file can hold endless text."""


class Output:
    def __init__(self, source: Source) -> None:
        self.deadline = source.deadline
        self.options = source.options
        self.blocks: list[Block] = []
        self.notes: dict[str, None] = {}
        self.links: dict[str, None] = {}
        #: The title that the document shows, which ranks above the one in its properties.
        self.title = ""
        self.characters = 0
        #: Where an earlier run stopped, if the format can go on from there.
        self.resumed_from = source.checkpoint
        #: Where the deadline stopped this run.
        self.checkpoint: object = None
        #: What joins this run's text to that of the earlier one.
        self.separator = "\n\n" if source.checkpoint else ""

    def count_characters(self, characters: int) -> None:
        """Count text that is about to be kept. Raises past the deadline or the limit on characters."""
        self.deadline.check()
        self.add_characters(characters)

    def add_characters(self, characters: int) -> None:
        """For work that finishes what was read by the deadline."""
        self.characters += characters
        if self.characters > MAX_CHARACTERS:
            raise OutputFullError

    def note(self, text: str) -> None:
        self.notes[text if len(self.notes) < MAX_NOTES else "Further notes were left out."] = None

    def note_names(self, subject: str, names: list[str]) -> None:
        if names:
            unlisted = len(names) - _MAX_NAMES_IN_NOTE
            ending = f" and {unlisted} more." if unlisted > 0 else "."
            self.note(f"{subject}: {', '.join(names[:_MAX_NAMES_IN_NOTE])}{ending}")

    def link(self, target: str, fragment: str | None = None) -> str | None:
        """Record a link, and give its address if Markdown may carry it."""
        url = f"{target.strip()}#{fragment}" if fragment else target.strip()
        if url.startswith("#") or not markdown.is_safe_url(url):
            return None
        self.count_characters(len(url))
        if url.lower().startswith(("http://", "https://")):
            self.links[url] = None
        return url
