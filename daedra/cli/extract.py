"""daedra extract"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator

from ..client import Client
from ..errors import DaedraError, InvalidInputError
from ..excerpts.view import View
from ..models.page import Page
from ..models.source import MAX_BODY_BYTES
from ..reading.local_files import address_of, folder_entries, is_file_address, path_of, unreadable
from ..runtime.arguments import picture_page, shown
from ..settings import Settings
from ..text.urls import clean_url, host_of, page_for_picture, without_credentials
from .console import Console
from .pages import add_reading_flags, chunk_length, reading_options, save_picture, show_page, show_pages


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="+", metavar="FILE", help="files, folders or file: addresses; - is the standard input")
    parser.set_defaults(repeated_argument="file")
    add_reading_flags(parser)
    add("--content-type", metavar="TYPE", help="such as 'text/csv; charset=windows-1251'")
    add("--url", help="the address that relative links start from")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    for name in filter(host_of, args.file):
        raise InvalidInputError(f"cannot read {shown(without_credentials(name))}; use daedra fetch for a URL")
    is_one_file = len(args.file) == 1 and not _is_folder(args.file[0])
    if args.url and not is_one_file:
        raise InvalidInputError("--url is the address of one file, so it cannot go with several or with a folder")
    url = clean_url(args.url) if args.url else None
    options, length = reading_options(args), chunk_length(args)
    # A wrong flag is reported once, and not for each file.
    View(**{name: options[name] for name in ("section", "query", "phrasings", "find", "start_index", "max_length")})

    with Client(settings) as client:
        if args.picture:
            if not is_one_file:
                raise InvalidInputError("--picture takes one file")
            _save_picture_of(args.file[0], args, client, console)
            return 0

        def read(name: str) -> Page:
            if name == "-":
                body = sys.stdin.buffer.read(MAX_BODY_BYTES + 1)
                return client.extract(body, content_type=args.content_type, url=url, **options)
            file = name if is_file_address(name) else path_of(name)
            return client.extract(file, content_type=args.content_type, url=url, **options)

        def outcomes() -> Iterator[tuple[str, Page | DaedraError]]:
            for name, error in _files(args.file):
                address = name if name == "-" or is_file_address(name) else address_of(path_of(name))
                try:
                    yield address, error or read(name)
                except DaedraError as failure:
                    yield address, failure

        if is_one_file:
            show_page(read(args.file[0]), console, length)
            return 0
        return show_pages(outcomes(), console, length)


def _save_picture_of(name: str, args: argparse.Namespace, client: Client, console: Console) -> None:
    if os.path.realpath(args.picture) == os.path.realpath(path_of(name)):
        raise InvalidInputError(f"--picture names the file to save, and would overwrite {shown(name)}")
    source = sys.stdin.buffer.read(MAX_BODY_BYTES + 1) if name == "-" else path_of(name)
    page = page_for_picture(name, picture_page(vars(args)))
    save_picture(client.picture(source, page=page, timeout=args.timeout), args.picture, console)


def _is_folder(name: str) -> bool:
    return name != "-" and os.path.isdir(path_of(name))


def _files(names: list[str]) -> Iterator[tuple[str, DaedraError | None]]:
    """The names, with a folder's files in its place. Each comes with the reason, if known, why it cannot be read."""
    output = _output_file()
    for name in names:
        if not _is_folder(name):
            yield name, None
            continue
        is_empty = True
        for path, status in folder_entries(path_of(name)):
            if isinstance(status, OSError):
                yield path, unreadable(path, status)
            elif output and os.path.samestat(status, output):
                continue
            else:
                yield path, None
            is_empty = False
        if is_empty:
            yield name, InvalidInputError("the folder has no files, apart from any hidden ones and links")


def _output_file() -> os.stat_result | None:
    """`daedra extract . > all.md` must not read what it is writing."""
    try:
        return os.fstat(sys.stdout.fileno())
    except OSError:
        return None
