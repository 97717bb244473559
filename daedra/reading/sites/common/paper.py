"""What a catalogue knows of a scholarly work, as Markdown that says it is not the full text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .... import markdown
from ....backends.common.fields import joined
from ..base import SiteDocument

# Some papers in physics have thousands.
_MAX_AUTHORS = 30


@dataclass(frozen=True)
class PaperRecord:
    title: str
    authors: Sequence[str] = ()
    #: The journal, book or publisher.
    venue: str = ""
    published: str | None = None
    #: Markdown.
    abstract: str = ""
    #: Inline Markdown, such as links to the work elsewhere.
    facts: Sequence[str] = ()
    retracted: bool = False

    def document(self, advice: str = "", *, partial: bool = False) -> SiteDocument:
        authors = ", ".join(self.authors[:_MAX_AUTHORS])
        if len(self.authors) > _MAX_AUTHORS:
            authors += f" and {len(self.authors) - _MAX_AUTHORS} more"
        blocks = [
            markdown.heading(1, markdown.escape(self.title)),
            "**This work has been retracted.**" if self.retracted else "",
            markdown.paragraph(markdown.escape(authors)),
            markdown.paragraph(joined(markdown.escape(self.venue, part=True), self.published or "", *self.facts)),
            markdown.heading(2, "Abstract") if self.abstract else "",
            self.abstract,
        ]
        given = "the work's record with its abstract" if self.abstract else "the work's record, which has no abstract"
        return SiteDocument(
            markdown.document(blocks),
            title=self.title,
            author=authors or None,
            published=self.published,
            notes=(f"This is not the full text, only {given}. {advice}".strip(),),
            partial=partial,
        )
