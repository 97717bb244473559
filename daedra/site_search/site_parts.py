"""Which pages of a stored site a root asks about, if it is a folder or a page of that site."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from ..crawling.scope import folder_of, page_key
from ..crawling.store.pages import PageStatus, PageTable

# Each folder above a root costs a look into the store.
_MAX_FOLDERS_ABOVE = 20


class SitePart(NamedTuple):
    #: The ids of the pages to search, or None for all.
    page_ids: frozenset[int] | None = None
    #: The id of the page that the root names, whose passages come first.
    first_page: int | None = None


WHOLE_SITE = SitePart()


def folders_around(root_url: str) -> Iterator[str]:
    """The addresses of the root's folder and of those above it, nearest first."""
    parts = urlsplit(root_url)
    names = folder_of(parts.path).split("/")
    for count in range(len(names), max(len(names) - _MAX_FOLDERS_ABOVE, 0), -1):
        yield f"{parts.scheme}://{parts.netloc}{'/'.join(names[:count])}/"


def part_named(root_url: str, pages: PageTable) -> SitePart | None:
    """The stored pages in the root's folder; None if these pages do not cover the root."""
    folder, *above = folders_around(root_url)
    record = pages.get(page_key(root_url))
    root_id = record.id if record and record.status is PageStatus.KEPT else None
    page_ids = pages.kept_below(page_key(folder))
    if page_key(root_url) != page_key(folder):
        return SitePart(page_ids | {root_id}, root_id) if root_id else None
    if page_ids == {root_id} and above and not urlsplit(root_url).path.endswith(("/", ".html", ".htm")):
        # `/docs/install` looks like a folder, but nothing is below it, so it is a page of `/docs/`.
        return SitePart(pages.kept_below(page_key(above[0])), root_id)
    return SitePart(page_ids) if page_ids else None


def own_part(root_url: str, pages: PageTable) -> SitePart:
    """For the store of this very root. All its pages count, since the root may have redirected to another folder."""
    is_page = page_key(root_url) != page_key(next(folders_around(root_url)))
    record = pages.get(page_key(root_url)) if is_page else None
    return SitePart(first_page=record.id if record else None)
