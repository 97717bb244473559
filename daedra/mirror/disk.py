"""Changing a mirror's files so that a failure or a killed process never leaves half of one."""

from __future__ import annotations

import filecmp
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import ConfigError

# Windows cannot replace or remove a file that is open. A virus scanner or an indexer lets go of it after a moment.
_PAUSES_WHILE_IN_USE = (0.01, 0.05, 0.25)


class FileInUseError(ConfigError):
    """One file cannot be changed, although its folder can be written."""


def make_folder(path: str | os.PathLike[str], *, private: bool = False) -> Path:
    folder = Path(os.path.expanduser(path))
    with disk_errors(folder):
        folder.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise ConfigError(f"cannot write to {folder}: it is read-only")
    return folder


def replace_file(path: Path, pieces: Iterable[str], temporary: Path, *, private: bool = False) -> None:
    """Write the text by way of `temporary`. A file that has this text already is not touched.

    A file keeps its permissions. If it is new and `private`, only its owner may read it.
    """
    with disk_errors(path):
        try:
            temporary.unlink(missing_ok=True)
            temporary.touch(0o600 if private else 0o666, exist_ok=False)
            with temporary.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(pieces)
            if path.exists():
                filecmp.clear_cache()
                if filecmp.cmp(temporary, path, shallow=False):
                    return
                shutil.copymode(path, temporary)
            move_file(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)


def make_private(path: Path) -> None:
    # Some file systems have no permissions, and refuse to change them.
    with suppress(OSError):
        path.chmod(path.stat().st_mode & 0o700)


def move_file(source: Path, target: Path) -> None:
    with disk_errors(target):
        for pause in _PAUSES_WHILE_IN_USE:
            try:
                return os.replace(source, target)
            except PermissionError:
                time.sleep(pause)
        with _in_use_errors(target):
            return os.replace(source, target)


def remove_file(path: Path) -> None:
    with disk_errors(path), _in_use_errors(path):
        path.unlink(missing_ok=True)


@contextmanager
def disk_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"cannot write to {path}: {error.strerror or error}") from error


@contextmanager
def _in_use_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise FileInUseError(f"cannot write to {path}: it is open in another program, or protected") from error
