"""`search_site` for a folder that `crawl --output` wrote. Nothing here uses the network."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from ..crawling.store.database import StoreBusyError, store_errors
from ..crawling.store.site_store import FILE_NAME, MIRROR_FOLDER, SiteStore
from ..mirror.folder import store_file
from ..mirror.page_file import PageFile, is_index
from ..models.site import SiteResponse
from ..net.guard import AddressGuard
from ..runtime.deadline import Deadline
from ..text.printable import short_line
from .answer import SiteQuestion, age_text, answer_from
from .index import SiteIndex
from .searcher import MAX_AGE


def is_mirror(folder: Path) -> bool:
    """Whether it has a mirror's store or index, or else holds only Markdown files, of which half are a mirror's."""
    if _has_store(folder):
        return True
    try:
        names = [name for name in os.listdir(folder) if not name.startswith(".")]
        has_index = "index.md" in names and is_index(folder / "index.md") and (folder / "index.md").stat().st_size > 0
    except (OSError, UnicodeError):
        return False
    if not has_index and not all(name.endswith(".md") for name in names):
        return False
    needed = 1 if has_index else max(1, (len(names) + 1) // 2)
    pages = (name for name in names if name.endswith(".md") and _is_page_file(folder / name))
    return len(list(islice(pages, needed))) == needed


def _is_page_file(path: Path) -> bool:
    with suppress(OSError):
        content = PageFile.read(path) if path.is_file() and not path.is_symlink() else None
        # Note-taking programs write `url` and `title` too, among other fields.
        return content is not None and (content.hash is not None or not content.has_other_fields)
    return False


def _has_store(folder: Path) -> bool:
    """A store is private to the user who made it, but others may be allowed to read the Markdown files."""
    path = folder / MIRROR_FOLDER / FILE_NAME
    # A link could lead to the store of a folder that the caller may not read.
    return os.path.isfile(path) and os.access(path, os.R_OK) and not (path.is_symlink() or path.parent.is_symlink())


def search_mirror(folder: Path, question: SiteQuestion, guard: AddressGuard, deadline: Deadline) -> SiteResponse:
    # The host lists apply. The rule against private addresses is about requests, and the caller has the files already.
    host_lists = AddressGuard(allow_private=True, allow_hosts=guard.allow_hosts, deny_hosts=guard.deny_hosts)
    with _store_of(folder, deadline) as store:
        index = SiteIndex(store)
        if index.pages_waiting() or not index.exists:
            _bring_index_up_to_date(store, index, deadline)
        answer = answer_from(store, question, host_lists, index)
        last = store.last_pass()
    notes = []
    if last is None:
        notes.append("The folder does not record whether it has the whole site. Run its crawl again to find out.")
    elif not last.finished:
        notes.append("The mirror is unfinished. Run its crawl again to get more pages.")
    elif last.pages_queued:
        notes.append("The mirror stopped at --max-pages. Run its crawl with a higher value to get more pages.")
    if others := _other_names(folder):
        notes.append(f"The folder is a mirror, so only its pages were searched, and not: {short_line(others, 200)}")
    if not answer.is_indexed:
        notes.append(f"Only {answer.pages:,} of the folder's pages are indexed so far. Ask again for the rest.")
    if answer.checked_at is not None and time.time() - answer.checked_at > MAX_AGE:
        notes.append(f"The answer is from pages that are {age_text(time.time() - answer.checked_at)} old.")
    is_complete = last is not None and last.has_every_page and answer.is_indexed
    return SiteResponse(str(folder), question.text, answer.results, answer.pages, is_complete, (*notes, *answer.notes))


def _other_names(folder: Path) -> str:
    """What the user has put beside the pages, and may expect to be searched."""
    with suppress(OSError):
        names = sorted(name for name in os.listdir(folder) if not name.startswith(".") and not name.endswith(".md"))
        return os.fsencode(", ".join(names)).decode(errors="replace")
    return ""


def _bring_index_up_to_date(store: SiteStore, index: SiteIndex, deadline: Deadline) -> None:
    if not store.database.read_only:
        with suppress(StoreBusyError), store.writing():
            index.update(deadline)
            return
    # The folder is read-only, or a crawl is still writing it.
    index.build_temporary(deadline)


@contextmanager
def _store_of(folder: Path, deadline: Deadline) -> Iterator[SiteStore]:
    """The mirror's own store, or for a folder that has only its Markdown files, a temporary one made from them."""
    if _has_store(folder):
        with SiteStore(folder / MIRROR_FOLDER, deadline) as store:
            yield store
        return
    with tempfile.TemporaryDirectory(prefix="daedra-") as temporary, SiteStore(temporary) as store:
        for path in sorted(folder.glob("*.md")):
            deadline.check()
            _add_file(store, path)
        store.database.commit()
        yield store


def _add_file(store: SiteStore, path: Path) -> None:
    """Files without a page's front matter are the index or the user's own, and are left out."""
    if not path.is_file() or path.is_symlink():
        return
    with store_errors(path):
        content = PageFile.read(path)
        if content:
            store_file(store, content, path.stat().st_mtime)
