"""`search_site` for a folder that `crawl --output` wrote. Nothing here uses the network."""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..crawling.store.database import StoreBusyError, store_errors
from ..crawling.store.site_store import FILE_NAME, MIRROR_FOLDER, SiteStore
from ..errors import InvalidInputError
from ..mirror.folder import store_file
from ..mirror.page_file import PageFile
from ..models.site import SiteResponse
from ..net.guard import AddressGuard
from ..runtime.arguments import file_path, shown
from ..runtime.deadline import Deadline
from .answer import SiteQuestion, age_text, answer_from
from .index import SiteIndex
from .searcher import MAX_AGE

_PATH_START = re.compile(r"\.{1,2}(?:$|[/\\])|~|/(?!/)|\\|[A-Za-z]:[/\\]")


def folder_named(root: object) -> Path | None:
    """The folder that `root` names; None if it is to be taken as an address."""
    if isinstance(root, os.PathLike) or (isinstance(root, str) and _PATH_START.match(root)):
        return Path(os.path.expanduser(file_path("root", root)))
    if not isinstance(root, str) or "://" in root or not root:
        return None
    # `docs.example.org` is an address, even if a folder that is no mirror happens to have that name.
    is_mirror = any(os.path.exists(os.path.join(root, name)) for name in (MIRROR_FOLDER, "index.md"))
    # A name without a dot or a port, such as `mill-docs`, is more likely a mistyped folder than a host.
    first_name = root.strip().partition("/")[0]
    could_be_host = "." in first_name or ":" in first_name or first_name in ("", "localhost")
    return Path(root) if is_mirror or not could_be_host else None


def search_folder(folder: Path, question: SiteQuestion, guard: AddressGuard, deadline: Deadline) -> SiteResponse:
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
    if not answer.is_indexed:
        notes.append(f"Only {answer.pages:,} of the folder's pages are indexed so far. Ask again for the rest.")
    if answer.checked_at is not None and time.time() - answer.checked_at > MAX_AGE:
        notes.append(f"The answer is from pages that are {age_text(time.time() - answer.checked_at)} old.")
    is_complete = last is not None and last.has_every_page and answer.is_indexed
    return SiteResponse(str(folder), question.text, answer.results, answer.pages, is_complete, (*notes, *answer.notes))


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
    # A store is private to the user who made it, but others may be allowed to read the Markdown files.
    if os.access(folder / MIRROR_FOLDER / FILE_NAME, os.R_OK):
        with SiteStore(folder / MIRROR_FOLDER, deadline) as store:
            yield store
        return
    with tempfile.TemporaryDirectory(prefix="daedra-") as temporary, SiteStore(temporary) as store:
        for path in sorted(folder.glob("*.md")):
            deadline.check()
            _add_file(store, path)
        if store.pages.count() == 0:
            raise InvalidInputError(
                f"{shown(str(folder))} is not a folder that `daedra crawl --output` wrote; "
                "for a site, give its address with https://"
            )
        store.database.commit()
        yield store


def _add_file(store: SiteStore, path: Path) -> None:
    """Files without a page's front matter are the index or the user's own, and are left out."""
    if not path.is_file():
        return
    with store_errors(path):
        content = PageFile.read(path)
        if content:
            store_file(store, content, path.stat().st_mtime)
