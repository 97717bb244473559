"""The folder in which `search_site` keeps its sites, each in a subfolder, within a limit on their total size."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..crawling.store.database import LOCK_NAME, create_private_file, store_errors, write_lock
from ..crawling.store.site_store import FILE_NAME, SiteStore
from ..errors import StoreError, with_message
from ..runtime.deadline import Deadline
from ..settings import Settings, default_store_dir
from ..text.urls import canonical, host_of, without_credentials

_DIGEST_LENGTH = 20
# Only folders with such a name are ever listed or deleted. A mirror's store has another.
_SITE_FOLDER = re.compile(rf"[a-z0-9.-]*(?:-[0-9a-f]{{{_DIGEST_LENGTH}}}){{2}}")
ROOT_FACT = "root"


@dataclass(frozen=True)
class StoredSite:
    folder: str
    #: None if the store cannot be read; `trouble` then says why.
    root: str | None
    pages: int
    bytes: int
    #: In seconds since the epoch.
    used_at: float
    trouble: str | None = None


class StoreFolder:
    def __init__(self, path: str, max_bytes: int) -> None:
        self.path = Path(path)
        self.max_bytes = max_bytes

    @classmethod
    def from_settings(cls, settings: Settings) -> StoreFolder:
        return cls(settings.store_dir or default_store_dir(), settings.store_bytes)

    def open(self, root_url: str, reader_identity: str, deadline: Deadline | None = None) -> SiteStore:
        """The store of a site, created if need be. Readers whose identities differ never share one."""
        folder = self._folder_of(root_url, reader_identity)
        is_new = not self.has(root_url, reader_identity)
        try:
            if is_new:
                with store_errors(self.path):
                    self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            store = SiteStore(folder, deadline)
        except StoreError as error:
            if not is_new:
                raise
            raise with_message(error, f"{error}. Set DAEDRA_STORE_DIR to a folder that can be written") from error
        # The lock file's time is when the site was last used. A read-only store cannot record that, and need not.
        with suppress(OSError, StoreError):
            create_private_file(folder / LOCK_NAME)
            os.utime(folder / LOCK_NAME)
        return store

    def has(self, root_url: str, reader_identity: str) -> bool:
        return os.path.exists(self._folder_of(root_url, reader_identity) / FILE_NAME)

    @staticmethod
    def label(store: SiteStore, root_url: str) -> None:
        """Record which site a store is for. The caller is its writer."""
        store.set_fact(ROOT_FACT, without_credentials(root_url))
        store.database.commit()

    def sites(self) -> list[StoredSite]:
        """The most recently used first."""
        return [_describe(folder) for folder in reversed(self._least_recent_first())]

    def sites_at(self, root_url: str) -> list[StoredSite]:
        """One for each login with which the site was read. They are found by name, so damaged ones are too."""
        return [site for site in self.sites() if site.folder.endswith(_site_digest(root_url))]

    def remove(self, folder: str | Path) -> None:
        """Raises StoreBusyError if the site is being read."""
        folder = Path(folder)
        with write_lock(folder), store_errors(folder):
            for file in folder.iterdir():
                if file.name != LOCK_NAME:
                    file.unlink(missing_ok=True)
        # Windows cannot delete the lock file while it is open.
        shutil.rmtree(folder, ignore_errors=True)

    def make_room(self, keep: Path) -> bool:
        """Delete the least recently used sites until the rest fit. Returns whether `keep` alone fits."""
        sizes = {folder: _size(folder) for folder in self._least_recent_first()}
        total = sum(sizes.values())
        for folder, size in sizes.items():
            if total > self.max_bytes and folder != keep:
                with suppress(StoreError):
                    self.remove(folder)
                    total -= size
        return sizes.get(keep, 0) <= self.max_bytes

    def _folder_of(self, root_url: str, reader_identity: str) -> Path:
        host = re.sub(r"[^a-z0-9.-]", "-", host_of(root_url))[-60:].lstrip(".") or "folder"
        reader_digest = _digest(f"{_folder_address(root_url)}\n{reader_identity}")
        return self.path / f"{host}-{reader_digest}-{_site_digest(root_url)}"

    def _least_recent_first(self) -> list[Path]:
        with store_errors(self.path):
            entries = list(self.path.iterdir()) if self.path.exists() else []
        folders = [path for path in entries if _SITE_FOLDER.fullmatch(path.name) and not path.is_symlink()]
        return sorted(filter(Path.is_dir, folders), key=_used_at)


def _folder_address(root_url: str) -> str:
    """`/docs`, `/docs/` and `/docs/index.html` are one site, which need be read only once."""
    return root_url if "?" in root_url else re.sub(r"/(?:index\.html?)?$", "", root_url)


def _site_digest(root_url: str) -> str:
    """The end of the folder's name. It is the same for every spelling of the root, and for every reader."""
    return _digest(canonical(_folder_address(root_url)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


def _describe(folder: Path) -> StoredSite:
    size, used_at = _size(folder), _used_at(folder)
    try:
        with SiteStore(folder) as store:
            return StoredSite(str(folder), store.fact(ROOT_FACT), store.pages.count(), size, used_at)
    except StoreError as error:
        return StoredSite(str(folder), None, 0, size, used_at, trouble=str(error))


# Another process may delete a file or a folder at any moment.
def _used_at(folder: Path) -> float:
    try:
        return (folder / LOCK_NAME).stat().st_mtime
    except OSError:
        return 0.0


def _size(folder: Path) -> int:
    total = 0
    with suppress(OSError):
        for file in folder.iterdir():
            with suppress(OSError):
                total += file.stat().st_size
    return total
