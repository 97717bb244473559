"""The pages' files in a mirror's folder.

The files themselves say whose they are, and the store's table of them is only a summary. So the folder may be ahead
of the store, as after a killed run, or have no store at all, as when the first release wrote it.
"""

from __future__ import annotations

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from ..crawling.options import MAX_DEPTH
from ..crawling.scope import page_key
from ..crawling.store.pages import PageStatus
from ..crawling.store.site_store import MIRROR_FOLDER, SiteStore
from ..markdown.outline import Layout
from ..models.crawl import Validators
from ..models.page import Page
from ..text.printable import printable_line
from . import earlier_copies, names
from .disk import FileInUseError, disk_errors, make_private, move_file, remove_file, replace_file
from .file_table import FileRecord, FileTable
from .page_file import PageFile, is_index

_SCANNED_FACT = "folder_scanned"
_PRIVATE_FACT = "files_are_private"
_NAMES_IN_A_NOTE = 5
_IN_USE = "These files are open in another program, or protected, and stay as they were until the next run"
_EDITS_MOVED = "Files that you had edited were written anew. Your versions are now"
_EDITS_KEPT = "These files are for pages that are gone, but were not removed because you have edited them"
_ORIGINALS_KEPT = (
    "These files had no hash that would show your edits, so they were copied to "
    f"{MIRROR_FOLDER}/{earlier_copies.ORIGINALS} before being rewritten or removed"
)


class MirrorFolder:
    """Use it inside `store.writing()`, and call `scan` first."""

    def __init__(self, store: SiteStore) -> None:
        self.path = store.folder.parent
        self.files = FileTable(store.database)
        # Each file is written here first. A store has one writer, so one name is enough.
        self.temporary = store.folder / "partial"
        #: Only the owner may read new files.
        self.is_private = bool(store.fact(_PRIVATE_FACT))
        self._store = store
        self._names_by_note: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def scan(self) -> None:
        """Bring the table up to date with the folder, and store the pages that only have a file."""
        is_first_scan = not self._store.fact(_SCANNED_FACT)
        for file in self.files.records():
            if not os.path.lexists(self.path / file.name):
                self.files.delete(file.name)
        with disk_errors(self.path), os.scandir(self.path) as entries:
            for entry in entries:
                # No page's name has a character that cannot be printed, and SQLite would refuse some.
                if entry.name.lower().endswith(".md") and entry.name.isprintable():
                    self._scan_file(entry.name, is_first_scan=is_first_scan)
        self._store.set_fact(_SCANNED_FACT, True)
        self._store.database.commit()

    def make_private(self) -> None:
        """For pages that are read with a login. It is done once, so that the user can share the files afterwards."""
        if self.is_private:
            return
        self.is_private = True
        for file in self.files.records():
            if file.key or is_index(self.path / file.name):
                make_private(self.path / file.name)
        for path in self.path.glob("*.md.edited*"):
            make_private(path)
        self._store.set_fact(_PRIVATE_FACT, True)

    def write(self, key: str, content: PageFile, *, has_changed: bool = False) -> None:
        """Give the page a file with this content, unless it has one. `has_changed`: the site has changed the page."""
        file = self._current_file(key, content.url)
        if file and file.digest == content.digest:
            return
        # A killed run may have written this already, and its new title then looks like an edit.
        found = self._read(file.name) if file and file.is_edited else None
        if file and found and found.digest == content.digest and not found.is_edited:
            self._record(file.name, found, is_provisional=file.is_provisional)
            return
        name = file.name if file else self._new_name(content.url)
        with self._noting_if_in_use(name):
            if file and file.is_edited:
                self.keep_edited_version(name)
            elif file:
                self._keep_copy(name, None if has_changed else content)
            replace_file(self.path / name, [content.text()], self.temporary, private=self.is_private)
            self._record(name, content, is_provisional=file is None or file.is_provisional)

    def remove(self, file: FileRecord) -> bool:
        """Whether the file was removed. One that the user has changed is not."""
        self._scan_file(file.name)
        current = self.files.named(file.name)
        if current is None or current.key != file.key:
            return False
        if current.is_edited:
            self._names_by_note[_EDITS_KEPT][file.name] = None
            return False
        with self._noting_if_in_use(file.name):
            self._keep_copy(file.name)
            remove_file(self.path / file.name)
            self.files.delete(file.name)
            return True
        return False

    def keep_edited_version(self, name: str) -> None:
        copies = (f"{name}.edited{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
        copy = next(filter(self._is_free, copies))
        move_file(self.path / name, self.path / copy)
        self._names_by_note[_EDITS_MOVED][copy] = None

    def keep_original(self, name: str) -> None:
        """For a file without a hash, which may hold the user's edits."""
        earlier_copies.keep_copy(self.path / name, self._store.folder / earlier_copies.ORIGINALS)
        self._names_by_note[_ORIGINALS_KEPT][name] = None

    def remove_expired_copies(self) -> None:
        earlier_copies.remove_expired(self._store.folder / earlier_copies.PREVIOUS)

    def notes(self) -> Iterator[str]:
        for note, file_names in self._names_by_note.items():
            others = len(file_names) - _NAMES_IN_A_NOTE
            listed = ", ".join(itertools.islice(file_names, _NAMES_IN_A_NOTE))
            yield f"{note}: {listed}{f' and {others:,} more' if others > 0 else ''}."

    def _current_file(self, key: str, url: str) -> FileRecord | None:
        file = self.files.of_page(key, url)
        # A long crawl gives the user time to change the file after the scan.
        if file and file.stamp != self._stamp(file.name):
            self._scan_file(file.name)
            return self.files.of_page(key, url)
        return file

    def _scan_file(self, name: str, *, is_first_scan: bool = False) -> None:
        known = self.files.named(name)
        stamp = self._stamp(name)
        if known and known.stamp == stamp:
            return
        if stamp is None:
            self.files.delete(name)
            return
        content = self._read(name)
        if content is None:
            self.files.put(FileRecord(name, names.folded(name), stamp))
            return
        if known and self._has_edited_front_matter(known, content):
            self.files.put(known._replace(stamp=stamp, is_edited=True))
            return
        # A file that has a hash and that the store does not know is the last one of a killed run.
        is_from_killed_run = content.hash is not None and not is_first_scan
        self._record(name, content, is_provisional=known.is_provisional if known else is_from_killed_run)
        if not is_from_killed_run and self._store.pages.get(page_key(content.url)) is None:
            with disk_errors(self.path / name):
                store_file(self._store, content, (self.path / name).stat().st_mtime)

    def _has_edited_front_matter(self, known: FileRecord, content: PageFile) -> bool:
        """Whether the file differs from what daedra wrote, and would not with its old address, title and notes."""
        if known.key is None or content.digest == known.digest:
            return False
        record = self._store.pages.get(known.key)
        notes = printable_line(" ".join(self._store.pages.page(record).notes)) if record else ""
        return replace(content, url=known.url, title=known.title, notes=notes).digest == known.digest

    def _read(self, name: str) -> PageFile | None:
        """None for anything but a file that daedra wrote for a page."""
        path = self.path / name
        with suppress(OSError, ValueError):
            content = PageFile.read(path) if path.is_file() and not path.is_symlink() else None
            if content is None:
                return None
            known = self.files.named(name)
            # A page keeps its file when the spelling of its address changes, so the name may no longer fit.
            if names.is_name_for(name, content.url) or (known and known.key == page_key(content.url)):
                return content
        return None

    def _record(self, name: str, content: PageFile, *, is_provisional: bool) -> None:
        file = FileRecord(
            name,
            names.folded(name),
            stamp=self._stamp(name) or "",
            key=page_key(content.url),
            url=content.url,
            title=printable_line(content.title),
            digest=content.digest,
            is_edited=content.is_edited,
            is_provisional=is_provisional,
        )
        self.files.put(file)

    def _stamp(self, name: str) -> str | None:
        try:
            status = os.lstat(os.path.join(self.path, name))
        except OSError:
            return None
        return f"{status.st_size} {status.st_mtime_ns}"

    def _new_name(self, url: str) -> str:
        name = names.plain_name(url)
        holders = self.files.with_folded_name(names.folded(name))
        # Of two new pages that want one name, the first in sorted order gets it, whichever arrived first.
        if len(holders) == 1 and holders[0].is_provisional and url < holders[0].url:
            with suppress(FileInUseError):
                self._rename(holders[0])
        return next(filter(self._is_free, itertools.chain([name], names.other_names(url))))

    def _rename(self, file: FileRecord) -> None:
        name = next(filter(self._is_free, names.other_names(file.url)))
        move_file(self.path / file.name, self.path / name)
        self.files.delete(file.name)
        self.files.put(file._replace(name=name, folded_name=names.folded(name)))

    def _is_free(self, name: str) -> bool:
        path = self.path / name
        with disk_errors(path):
            # An empty file is what a power cut leaves of a page, or a failed write by the first release.
            if path.is_file() and not path.is_symlink() and path.stat().st_size == 0:
                return True
        return not os.path.lexists(path) and not self.files.with_folded_name(names.folded(name))

    def _keep_copy(self, name: str, replacement: PageFile | None = None) -> None:
        """Keep the file before it is replaced or removed. Another style of links is no new version."""
        content = self._read(name)
        if content is None:
            return
        if content.hash is None:
            self.keep_original(name)
        elif replacement is None or _as_read(content) != _as_read(replacement):
            earlier_copies.keep_previous(self.path / name, self._store.folder / earlier_copies.PREVIOUS)

    @contextmanager
    def _noting_if_in_use(self, name: str) -> Iterator[None]:
        try:
            yield
        except FileInUseError:
            self._names_by_note[_IN_USE][name] = None


def _as_read(content: PageFile) -> tuple[str, str]:
    return content.title, Layout(content.body).without_links().text


def store_file(store: SiteStore, content: PageFile, written_at: float) -> None:
    """Store a page of which only the file is known, so that it is searched and refreshed like the others."""
    notes = (content.notes,) if content.notes else ()
    text = content.body.rstrip()
    page = Page(content.url, content.title, text, word_count=0, links=(), timestamp="", format="markdown", notes=notes)
    # How far it is from the root is unknown, so a crawl with a small depth reads it only if it finds a link to it.
    store.pages.put(
        page_key(content.url),
        page,
        status=PageStatus.KEPT,
        validators=Validators(),
        now=content.fetched_at or written_at,
        depth=MAX_DEPTH,
    )
