"""`index.md`: the list of a folder's pages, and of what the latest crawl could not read."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from .. import markdown
from ..crawling.results import CrawlResult
from ..crawling.store.pages import PageStatus
from ..text.printable import printable_line
from .disk import disk_errors, replace_file
from .folder import MirrorFolder
from .names import folded, index_names
from .page_file import INDEX_OPENING, front_matter, is_index

_HASH_LINE = re.compile(r'sha256: "(\w+)"\n')
_HEADINGS = {
    PageStatus.KEPT: "Pages",
    PageStatus.SKIPPED: "Moved, or the same as another page",
    PageStatus.GONE: "Gone from the site",
}


def write_index(folder: MirrorFolder, result: CrawlResult) -> Path:
    """The user's edits stay until the index has to change. Its hash covers all its other lines."""

    def text(**more_fields: str) -> Iterator[str]:
        sections = {
            heading: (_link(file.title or file.url, quote(file.name)) for file in folder.files.pages(status.value))
            for status, heading in _HEADINGS.items()
        }
        return _text({"crawl": result.root_url, **more_fields}, sections, result)

    path, new_hash = _index_path(folder.path, INDEX_OPENING), _hash(text())
    with disk_errors(path):
        if path.exists() and path.stat().st_size:
            written_hash, actual_hash = _hashes_of(path)
            if written_hash == new_hash:
                return path
            if written_hash is None and actual_hash != new_hash:
                folder.keep_original(path.name)
            elif written_hash is not None and written_hash != actual_hash:
                folder.keep_edited_version(path.name)
    replace_file(path, text(sha256=new_hash), folder.temporary, private=folder.is_private)
    return path


def write_address_list(folder: Path, result: CrawlResult) -> Path:
    """For `urls_only`. Its front matter differs, so that it replaces no index of files."""
    fields = {"addresses": result.root_url}
    sections = {"Pages": (_link(page.title or page.url, page.url) for page in result.pages)}
    path = _index_path(folder, front_matter(fields))
    replace_file(path, _text(fields, sections, result), folder / f".daedra-{os.getpid()}.partial")
    return path


def _hashes_of(path: Path) -> tuple[str | None, str]:
    """The hash that an index states, and the one that it has."""
    written_hash, digest = None, hashlib.sha256()
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            if written_hash is None and (match := _HASH_LINE.fullmatch(line)):
                written_hash = match[1]
            else:
                digest.update(line.encode())
    return written_hash, digest.hexdigest()


def _hash(pieces: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        digest.update(piece.encode())
    return digest.hexdigest()


def _text(fields: Mapping[str, str], pages: Mapping[str, Iterable[str]], result: CrawlResult) -> Iterator[str]:
    """In pieces, because the list may be long."""
    sections = {
        **pages,
        "Failed": sorted(_escaped(f"{failed.url}: {failed.error}") for failed in result.errors),
        "Kept out by robots.txt": sorted(map(_escaped, result.blocked_by_robots)),
        "Notes": map(_escaped, result.notes),
    }
    yield front_matter(fields)
    for heading, lines in sections.items():
        for position, line in enumerate(lines):
            if position == 0:
                yield f"\n# {heading}\n\n"
            yield f"- {line}\n"


def _link(text: str, target: str) -> str:
    return markdown.inline([markdown.Run(printable_line(text), url=target)])


def _escaped(text: str) -> str:
    return markdown.escape(printable_line(text))


def _index_path(folder: Path, opening: str) -> Path:
    """An earlier index that starts with `opening`, or else the first name that no other file has."""
    with disk_errors(folder), os.scandir(folder) as entries:
        taken = {folded(entry.name) for entry in entries if folded(entry.name).startswith("index")}
        paths = (folder / name for name in index_names())
        return next(path for path in paths if path.name not in taken or is_index(path, opening))
