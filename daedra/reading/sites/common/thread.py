"""A discussion as Markdown: each post under a heading with its author, date and score, nested as on the site."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from .... import markdown
from ....backends.common.fields import joined
from ....errors import DaedraError
from ....markdown.inline_reader import plain
from ..base import SiteContext, SiteDocument
from .bodies import below_heading

# Level 1 is the title. Replies that lie deeper than level 6 share it, and their headings say whom they answer.
_TOP_LEVEL = 2
_POST_LABEL = re.compile(r"\W*(?:answer|comment|post|review)\W*\d", re.IGNORECASE)


@dataclass(frozen=True)
class Post:
    #: Starts the heading, such as `Answer 2`. With its number, it names the post for `section`.
    label: str
    author: str
    date: str | None
    #: Markdown.
    body: str
    #: Plain text for the heading, such as `12 votes`. Empty ones are left out.
    facts: Sequence[str] = ()
    #: 0 for a post that answers the thread itself.
    depth: int = 0


@dataclass
class Thread:
    title: str
    #: Inline Markdown for the line under the title. Empty ones are left out.
    facts: Sequence[str] = ()
    #: The opening post comes first.
    posts: list[Post] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    partial: bool = False

    def missed(self, what: str, error: DaedraError) -> None:
        """Keep what has been read after a later request failed."""
        self.notes.append(f"{what} could not be read: {error}")
        self.partial = True

    def point_to(self, label: str | None, target: str) -> None:
        """Say which post the address names. `label` is None if `target` is not among the posts."""
        if label:
            self.notes.append(f'The address points to the section "{label}".')
        else:
            self.notes.append(f"The address points to {target}, which is not among these posts.")

    def document(self, context: SiteContext) -> SiteDocument:
        blocks = [markdown.heading(1, markdown.escape(self.title)), markdown.paragraph(joined(*self.facts))]
        for post in self.posts:
            level = min(_TOP_LEVEL + post.depth, 6)
            byline = f"{post.label} by {post.author}" if post.author else post.label
            blocks.append(markdown.heading(level, markdown.escape(joined(byline, post.date or "", *post.facts))))
            blocks.append(below_heading(post.body, level, context, is_reserved=_looks_like_a_post))
        opening = self.posts[0] if self.posts else None
        return SiteDocument(
            markdown.document(blocks),
            title=self.title,
            author=(opening.author or None) if opening else None,
            published=opening.date if opening else None,
            notes=tuple(self.notes),
            partial=self.partial,
        )


def _looks_like_a_post(heading: str) -> bool:
    """With such a heading, a post could pass off a part of itself as another person's."""
    return bool(_POST_LABEL.match(plain(heading)))


def listed_facts(label: str, values: Sequence[str]) -> str:
    """Such as `tags: python, lists`, as inline Markdown; empty if there are no values."""
    return markdown.escape(f"{label}: {', '.join(values)}", part=True) if values else ""
