"""A long PDF is converted in several calls. Each hands its progress to the next, as the source's checkpoint."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from ...errors import DeadlineError
from ...models.source import Remainder, Source
from ...runtime.deadline import Deadline
from .file.bookmarks import read_bookmarks, read_bookmarks_with_pages
from .file.page_ranges import parse_pages
from .file.reader import PdfFile
from .progress import PdfProgress

# If the call before had no time to find the pages of the bookmarks, this share of the time goes to them first.
_BOOKMARKS_SHARE = 0.4


def start_or_resume(source: Source, file: PdfFile, deadline: Deadline) -> PdfProgress:
    if isinstance(source.checkpoint, PdfProgress):
        progress = source.checkpoint.resumed()
        _locate_bookmarks(source, file, progress, deadline.share(_BOOKMARKS_SHARE))
        return progress
    pages_option = (source.options.pages or "").strip()
    wanted = parse_pages(pages_option, file.page_count) if pages_option else None
    return PdfProgress(file, wanted, read_bookmarks(file, deadline))


def remainder_of(source: Source, file: PdfFile, progress: PdfProgress, notes: tuple[str, ...]) -> Remainder:
    _locate_bookmarks(source, file, progress, source.deadline)
    return Remainder(
        replace(source, checkpoint=progress),
        notes,
        bookmarks=tuple(bookmark for bookmark in progress.bookmarks if bookmark.page),
        next_page=progress.last_page_read + 1,
    )


def _locate_bookmarks(source: Source, file: PdfFile, progress: PdfProgress, deadline: Deadline) -> None:
    if progress.bookmarks and progress.bookmarks[0].page is None and not source.options.pages:
        # If time runs out, the next call tries again.
        with suppress(DeadlineError):
            progress.bookmarks = read_bookmarks_with_pages(file, deadline) or progress.bookmarks
