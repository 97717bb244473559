"""Finding one's way in a partly converted PDF by its bookmarks."""

from __future__ import annotations

from typing import NamedTuple

from .. import markdown
from ..errors import InvalidInputError
from ..markdown.outline import MAX_OUTLINE_HEADINGS, Layout, shortened
from ..models.source import Bookmark, Remainder
from .sections import find_section


class BookmarkedPages(NamedTuple):
    title: str
    #: As the option `pages` takes them.
    pages: str


def bookmarks_ahead(remainder: Remainder) -> tuple[Bookmark, ...]:
    """For the pages that are not converted yet: the highest levels, as far as they fit in an outline."""
    ahead = [bookmark for bookmark in remainder.bookmarks if (bookmark.page or 0) >= remainder.next_page]
    chosen = sorted(range(len(ahead)), key=lambda index: ahead[index].level)[:MAX_OUTLINE_HEADINGS]
    return tuple(Bookmark(shortened(ahead[i].title), ahead[i].level, ahead[i].page) for i in sorted(chosen))


def find_bookmarked_pages(bookmarks: tuple[Bookmark, ...], name: str) -> BookmarkedPages | None:
    """The pages from the bookmark that fits `name` to the next one of its level, which may start on a shared page."""
    # Written as headings, one on each line, the bookmarks are found by the same rules as any section.
    outline = Layout("\n".join(markdown.heading(each.level, markdown.escape(each.title)) for each in bookmarks))
    try:
        span = find_section(outline, name).span
    except InvalidInputError:
        return None
    index = outline.text.count("\n", 0, span.start if span else 0)
    found = bookmarks[index]
    following = (each.page or 0 for each in bookmarks[index + 1 :] if each.level <= found.level)
    last_page = next((page for page in following if page >= (found.page or 0)), "")
    return BookmarkedPages(found.title, f"{found.page}-{last_page}")
