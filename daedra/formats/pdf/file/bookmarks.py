"""The outline of a PDF, and the pages that its entries lead to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ....models.source import Bookmark
from ....runtime.deadline import Deadline
from .objects import Dictionary, dictionary, entry, name_tree, resolve, text
from .reader import PdfFile


def read_bookmarks(file: PdfFile, deadline: Deadline) -> tuple[Bookmark, ...]:
    """From the first entry to the last, without their pages."""
    return file.unless_damaged(lambda: tuple(bookmark for bookmark, _ in _walk_outline(file, deadline))) or ()


def read_bookmarks_with_pages(file: PdfFile, deadline: Deadline) -> tuple[Bookmark, ...]:
    """Those that lead to a page. This opens the whole page tree, which only pays for a long file."""
    return file.unless_damaged(lambda: tuple(_with_pages(file, deadline))) or ()


def _walk_outline(file: PdfFile, deadline: Deadline) -> Iterator[tuple[Bookmark, Dictionary]]:
    stack = [(dictionary(dictionary(file.catalog, "/Outlines"), "/First"), 1)]
    seen: set[int] = set()
    while stack:
        deadline.check()
        item, level = stack.pop()
        if item and id(item) not in seen:
            seen.add(id(item))
            yield Bookmark(text(item, "/Title"), level), item
            stack.append((dictionary(item, "/Next"), level))
            stack.append((dictionary(item, "/First"), level + 1))


def _with_pages(file: PdfFile, deadline: Deadline) -> Iterator[Bookmark]:
    named = _named_destinations(file, deadline)
    page_numbers = file.page_numbers()
    for bookmark, item in _walk_outline(file, deadline):
        destination = entry(item, "/Dest") or entry(entry(item, "/A"), "/D")
        if isinstance(destination, str | bytes):
            destination = resolve(named.get(destination))
        if isinstance(destination, dict):
            destination = entry(destination, "/D")
        page = page_numbers.get(id(resolve(destination[0]))) if isinstance(destination, list) and destination else None
        if page and bookmark.title:
            yield Bookmark(bookmark.title, bookmark.level, page)


def _named_destinations(file: PdfFile, deadline: Deadline) -> dict[str | bytes, Any]:
    """Older files have a dictionary of them, and newer ones a tree. The destinations themselves are not opened."""
    named: dict[str | bytes, Any] = dict(dictionary(file.catalog, "/Dests").items())
    tree = name_tree(file.catalog, "/Dests", deadline)
    return named | {name: destination for name, destination in tree if isinstance(name, str | bytes)}
