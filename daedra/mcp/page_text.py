"""A page as a model reads it: a short header, a rule, and then exactly its Markdown."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..errors import DaedraError
from ..text.printable import printable_line

if TYPE_CHECKING:
    from ..models.page import Page, Part

RULE = "\n\n---\n\n"


def page_text(page: Page, *, show_via: bool) -> str:
    facts = [
        ("Title", page.title),
        ("URL", page.url),
        ("Author", page.author),
        ("Published", page.published),
        ("Read by", page.via if show_via else None),
        *(("Note", note) for note in page.notes),
    ]
    lines = [f"{label}: {printable_line(value)}" for label, value in facts if value]
    if page.part:
        lines += _paging(page.part, partial=page.partial)
    return "\n".join(lines) + RULE + page.content


def error_text(error: DaedraError) -> str:
    return f"Error ({error.kind}): {error}"


def _paging(part: Part, *, partial: bool) -> Iterator[str]:
    total = f"the {part.total_length} read so far" if partial else part.total_length
    if part.next_index is None:
        if part.start_index:
            yield f"Last part: characters {part.start_index} to {part.total_length} of {total}."
        return
    yield (
        f"Part: characters {part.start_index} to {part.next_index} of {total}. "
        f"For the next, keep the other arguments and pass start_index={part.next_index}; "
        "or narrow with section or query."
    )
    if part.outline:
        yield "Outline, with where each heading starts:"
        top_level = min(heading.level for heading in part.outline)
        for heading in part.outline:
            yield f"{'  ' * (heading.level - top_level)}- {printable_line(heading.text)} ({heading.start_index})"
    if part.bookmarks:
        yield "Further on, to be read with section or pages:"
        top_level = min(bookmark.level for bookmark in part.bookmarks)
        for bookmark in part.bookmarks:
            yield f"{'  ' * (bookmark.level - top_level)}- {printable_line(bookmark.title)} (page {bookmark.page})"
