"""`search_site` for a folder of documents. Its index is kept in the store, and nothing here uses the network."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from ..crawling.store.database import StoreBusyError
from ..crawling.store.site_store import SiteStore
from ..errors import CancelledError, InvalidInputError, StoreError
from ..models.site import SiteResponse
from ..net.guard import AddressGuard
from ..reading.local_files import FolderEntry, address_of, folder_entries, is_local, path_of
from ..runtime.arguments import OnProgress, shown
from ..runtime.deadline import Deadline
from ..settings import Settings
from ..text.printable import short_line
from .answer import SiteQuestion, answer_from
from .folder_files import EMPTY, FolderFiles, Problem
from .index import SiteIndex
from .mirrors import is_mirror, search_mirror
from .searcher import UPKEEP_SECONDS, reading_deadline_of
from .site_parts import WHOLE_SITE, SitePart
from .store_folder import StoreFolder

_MAX_NAMED_FILES = 10
_MAX_NAME_CHARS = 150
_MAX_CAUSE_CHARS = 200


def folder_named(root: object) -> Path | None:
    """The folder or the file that `root` names; None if it is to be taken as an address."""
    if is_local(root):
        return path_of(root)
    if not isinstance(root, str) or "://" in root or not root:
        return None
    # A name without a dot or a port, such as `mill-docs`, is more likely a mistyped folder than a host.
    first_name = root.strip().partition("/")[0]
    could_be_host = "." in first_name or ":" in first_name or first_name in ("", "localhost")
    return path_of(root) if os.path.exists(root) or not could_be_host else None


def search_folder(
    folder: Path,
    question: SiteQuestion,
    settings: Settings,
    deadline: Deadline,
    on_progress: OnProgress | None,
    *,
    refresh: bool,
) -> SiteResponse:
    """Every call looks for changes, so `refresh` adds nothing."""
    if is_mirror(folder):
        if refresh:
            raise InvalidInputError("refresh needs an address; to refresh a mirror, run its crawl --output again")
        return search_mirror(folder, question, AddressGuard.from_settings(settings), deadline)
    stores = StoreFolder.from_settings(settings)
    entries = _entries(folder, stores.path)
    root_url = address_of(os.path.realpath(folder))
    with stores.open(root_url, "", deadline) as store:
        files, index = FolderFiles(store, settings.ocr_settings), SiteIndex(store)
        files.list_files(entries, deadline)
        reading_deadline = reading_deadline_of(deadline)
        notes = []
        is_current = True
        if files.compare(reading_deadline.seconds) or index.pages_waiting():
            try:
                with store.writing(wait=reading_deadline):
                    stores.label(store, root_url)
                    has_room = _update(store, stores, files, reading_deadline, deadline, on_progress)
            except StoreError as error:
                if not index.exists and not isinstance(error, StoreBusyError):
                    raise
                cause = "another call is reading it" if isinstance(error, StoreBusyError) else error
                notes.append(f"The answer may be outdated, because the folder could not be read again: {cause}.")
                is_current = False
            else:
                if not has_room:
                    notes.append(
                        f"The folder's text is larger than the store's limit of {stores.max_bytes:,} bytes. "
                        "Give a subfolder, or raise DAEDRA_STORE_BYTES."
                    )
                elif files.waiting or index.pages_waiting():
                    notes.append(f"Not all of the {files.total:,} files are read yet. Ask again to go on.")
        if deadline.cancelled:
            raise CancelledError("cancelled")
        # If the time ran out between reading a file and indexing it, the index still has its old text.
        part = SitePart(index.current_pages()) if index.exists and index.pages_waiting() else WHOLE_SITE
        answer = answer_from(store, question, None, index, part)
        notes += _notes_on(files.problems(reading_deadline.seconds), root_url)
    if not files.total:
        notes.append("The folder has no files, apart from any hidden ones and links.")
    is_complete = is_current and not files.waiting and answer.is_indexed
    return SiteResponse(str(folder), question.text, answer.results, answer.pages, is_complete, (*notes, *answer.notes))


def _entries(root: Path, store_path: Path) -> Iterable[FolderEntry]:
    """A single file is taken as a folder that holds only it."""
    try:
        if root.is_file():
            return [FolderEntry(os.path.realpath(root), root.stat())]
        os.scandir(root).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InvalidInputError(
            f"cannot read the folder {shown(str(root))}: {cause}; for a site, give its address with https://"
        ) from error
    if os.path.realpath(root) == os.path.realpath(store_path):
        raise InvalidInputError("the folder to search is the store itself; set DAEDRA_STORE_DIR to another folder")
    return folder_entries(root, without=store_path)


def _update(
    store: SiteStore,
    stores: StoreFolder,
    files: FolderFiles,
    reading_deadline: Deadline,
    deadline: Deadline,
    on_progress: OnProgress | None,
) -> bool:
    """Read and index as far as time allows. Returns False if the store's limit ended that."""
    index = SiteIndex(store)

    def keep_up() -> bool:
        index.update(deadline)
        store.pages.delete_gone()
        store.database.commit()
        store.database.checkpoint()
        return stores.make_room(keep=store.folder)

    # Without FTS5 this fails, before any file is converted.
    has_room = keep_up()
    if not has_room:
        # Deleted files are still followed.
        reading_deadline.cancel()
    upkeep_due = Deadline(UPKEEP_SECONDS)
    for url in files.follow_changes(reading_deadline.seconds, reading_deadline):
        if on_progress:
            on_progress(files.total - files.waiting, files.total, url)
        if upkeep_due.expired:
            if not (has_room := keep_up()):
                break
            upkeep_due = Deadline(UPKEEP_SECONDS)
    files.hide_outdated()
    keep_up()
    return has_room or not files.waiting


def _notes_on(problems: Iterable[Problem], root_url: str) -> list[str]:
    """Photographs, archives and empty files are listed apart, so that they do not crowd out a damaged document."""
    damaged, unsupported = "Files that could not be read", "Empty or unsupported files, and pictures without text"
    counts = {damaged: 0, unsupported: 0}
    named: dict[str, list[str]] = {damaged: [], unsupported: []}
    root = path_of(root_url)
    for url, message, kind in problems:
        group = unsupported if kind in ("unsupported", EMPTY) else damaged
        counts[group] += 1
        if counts[group] <= _MAX_NAMED_FILES:
            path = path_of(url)
            name = os.fsencode(path.relative_to(root) if path != root else path.name).decode(errors="replace")
            cause = f" ({short_line(message, _MAX_CAUSE_CHARS)})" if group == damaged else ""
            named[group].append(short_line(name, _MAX_NAME_CHARS) + cause)
    notes = []
    for group, names in named.items():
        more = f"; and {counts[group] - len(names):,} more" if counts[group] > len(names) else ""
        if names:
            notes.append(f"{group}: {'; '.join(names)}{more}.")
    return notes
