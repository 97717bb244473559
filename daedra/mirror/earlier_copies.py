"""Copies of the files that a mirror replaced or removed, in folders beside its store."""

from __future__ import annotations

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from .disk import disk_errors, move_file

#: The last version of each file. It is deleted after PREVIOUS_DAYS.
PREVIOUS = "previous"
PREVIOUS_DAYS = 90
#: Files without a hash, which may hold the user's edits. daedra never deletes these.
ORIGINALS = "originals"
_LONGER_FACTOR = 1.5


def keep_copy(path: Path, folder: Path) -> None:
    """A failure leaves the copy that the folder had."""
    partial = folder / ".partial"
    with disk_errors(folder / path.name):
        folder.mkdir(mode=0o700, exist_ok=True)
        shutil.copyfile(path, partial)
        move_file(partial, folder / path.name)


def keep_previous(path: Path, folder: Path) -> None:
    """A notice that was believed may change with every run. That must not push out the page that it replaced."""
    earlier = folder / path.name
    with disk_errors(earlier):
        if earlier.exists() and earlier.stat().st_size > _LONGER_FACTOR * path.stat().st_size:
            move_file(earlier, folder / f"{path.name}.longer")
    keep_copy(path, folder)


def remove_expired(folder: Path) -> None:
    limit = time.time() - PREVIOUS_DAYS * 86_400
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.stat().st_mtime < limit:
                os.remove(entry)
