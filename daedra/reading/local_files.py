"""Files on this machine: their `file:` addresses, which of a folder's files count, and which a server may show.

The Reader knows nothing of this module, so no page, redirect or search result can lead to a file, and no route can send
one to a third party. A file is read only for a caller of `extract`, `chunks` or `search_site`.
"""

from __future__ import annotations

import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ..errors import InvalidInputError, RefusedError, TooLargeError
from ..models.source import MAX_BODY_BYTES
from ..runtime.arguments import file_path, shown
from ..text.urls import clean_url

_FILE_ADDRESS = re.compile(r"\s*file:(?://(?P<host>[^/#]*))?(?P<path>[^#]*)", re.IGNORECASE)
_PATH_START = re.compile(r"\.{1,2}(?:$|[/\\])|~|/(?!/)|\\|[A-Za-z]:[/\\]")
# Hidden names, Office's lock files, editors' backups, what file managers leave, and version control without a dot.
_LEFT_OUT = re.compile(
    r"\..*|~\$.*|~.*\.tmp|.*~|#.*#|(?i:thumbs\.db|desktop\.ini|\$recycle\.bin)|Icon\r|__pycache__|CVS|_darcs|_svn", re.S
)


class FolderEntry(NamedTuple):
    """A file with its status, or a file or subfolder with the reason why it cannot be looked at."""

    path: str
    status: os.stat_result | OSError


def is_file_address(text: object) -> bool:
    return isinstance(text, str) and bool(_FILE_ADDRESS.match(text))


def is_local(name: object) -> bool:
    """Whether it is written as only a path or a `file:` address can be. The disk is not looked at."""
    return isinstance(name, os.PathLike) or is_file_address(name) or bool(_PATH_START.match(str(name)))


def path_of(name: object) -> Path:
    """The path that a `file:` address names, without its fragment. A path stays as it is, but for a leading `~`."""
    address = _FILE_ADDRESS.match(name) if isinstance(name, str) else None
    if not address:
        return Path(os.path.expanduser(file_path("the path", name)))
    try:
        path = file_path("the address", unquote_to_bytes(os.fsencode(address["path"].rstrip())))
    except UnicodeError as error:
        raise InvalidInputError(f"{shown(name)} cannot be the name of a file") from error
    if (address["host"] or "localhost").lower() != "localhost" or not path.startswith("/"):
        raise InvalidInputError(f"{shown(name)} is not a file of this machine; write file:/// and then its whole path")
    return Path(re.sub(r"^/(?=[A-Za-z]:)", "", path) if sys.platform == "win32" else path)


def address_of(path: str | Path) -> str:
    absolute = Path(path).absolute()
    # Dropping `..` from the text would name another file if it follows a link.
    return (Path(os.path.realpath(absolute)) if ".." in absolute.parts else absolute).as_uri()


def web_address(pasted: object) -> str:
    """As `clean_url`, but the name of a file is refused. Otherwise `report.pdf` would be looked up as a host."""
    names = (pasted.strip(), pasted.partition("#")[0]) if isinstance(pasted, str) and "://" not in pasted else ()
    if is_local(pasted) or any(map(os.path.isfile, names)):
        name = os.fspath(pasted) if isinstance(pasted, os.PathLike) else pasted
        raise InvalidInputError(
            f"{shown(name)} names a file, and only http and https addresses are fetched; read a file with extract"
        )
    return clean_url(pasted)


def permitted_path(name: str, folders: Sequence[str]) -> Path:
    """For a server: the real path of a file or folder that is in one of `folders`, and is not hidden there.

    The refusal is the same whether or not the file exists.
    """
    if not folders:
        raise InvalidInputError("only http and https are read, since DAEDRA_FOLDERS names no folder of local files")
    path = path_of(name)
    # On Windows, even resolving the path of a share connects to its server.
    is_other_share = path.drive.startswith("\\\\") and not any(Path(each).drive == path.drive for each in folders)
    if path.is_absolute() and not is_other_share:
        path = Path(os.path.realpath(path))
        # At a loop of links, `realpath` gives up and leaves the rest of the path unresolved.
        is_resolved = not any(map(os.path.islink, (path, *path.parents)))
        for folder in map(os.path.realpath, folders if is_resolved else ()):
            if path.is_relative_to(folder) and not any(map(_LEFT_OUT.fullmatch, path.relative_to(folder).parts)):
                return path
    permitted = ", ".join(map(address_of, folders))
    raise RefusedError(f"{shown(name)} is hidden, or is not below a folder of DAEDRA_FOLDERS: {permitted}")


def read_file(path: Path) -> bytes:
    """Raises InvalidInputError or TooLargeError."""
    try:
        with path.open("rb") as file:
            # A pipe has no size, so the limit is applied to what is read too.
            is_too_large = os.fstat(file.fileno()).st_size > MAX_BODY_BYTES
            body = b"" if is_too_large else file.read(MAX_BODY_BYTES + 1)
    except (OSError, UnicodeError) as error:
        raise unreadable(path, error) from error
    if is_too_large or len(body) > MAX_BODY_BYTES:
        raise TooLargeError(f"the file is larger than the limit of {MAX_BODY_BYTES / 1e6:g} MB")
    return body


def unreadable(path: str | Path, error: Exception) -> InvalidInputError:
    name = os.fsdecode(path).encode(errors="replace").decode()
    return InvalidInputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}")


def folder_entries(folder: Path, without: Path | None = None) -> Iterator[FolderEntry]:
    """The ordinary files at any depth, by name, apart from those in the subfolder `without`.

    No link is followed: one that stays inside leads to a file that is listed anyway, or that is hidden.
    """
    waiting = [os.path.realpath(folder)]
    left_out = without and os.path.realpath(without)
    while waiting:
        current = waiting.pop()
        try:
            names = sorted(os.listdir(current))
        except OSError as error:
            yield FolderEntry(current, error)
            continue
        subfolders = []
        for path in (os.path.join(current, name) for name in names if not _LEFT_OUT.fullmatch(name)):
            try:
                status = os.lstat(path)
            except OSError as error:
                yield FolderEntry(path, error)
                continue
            if _is_marked_hidden(status):
                continue
            if stat.S_ISREG(status.st_mode):
                yield FolderEntry(path, status)
            # A junction on Windows is a link that looks like a folder.
            elif stat.S_ISDIR(status.st_mode) and path != left_out and os.path.realpath(path) == path:
                subfolders.append(path)
        waiting += reversed(subfolders)


def _is_marked_hidden(status: os.stat_result) -> bool:
    """Windows and macOS can hide a file whatever its name."""
    on_windows = getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    return bool(on_windows or getattr(status, "st_flags", 0) & stat.UF_HIDDEN)
