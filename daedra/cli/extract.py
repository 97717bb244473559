"""daedra extract"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from ..client import Client
from ..errors import InvalidInputError, TooLargeError
from ..models.source import MAX_BODY_BYTES
from ..settings import Settings
from ..text.urls import clean_url, host_of
from .console import Console
from .pages import add_reading_flags, reading_options, show_page


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a file, or - for standard input")
    add_reading_flags(parser)
    add("--content-type", metavar="TYPE", help="such as 'text/csv; charset=windows-1251'")
    add("--url", help="the address that relative links start from")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    body = _read(args.file)
    if len(body) > MAX_BODY_BYTES:
        raise TooLargeError(f"{args.file} is larger than the limit of {MAX_BODY_BYTES / 1e6:g} MB")
    url = None
    if args.url:
        url = clean_url(args.url)
    elif args.file != "-":
        # The address has the file's extension, which decides the format when the content does not.
        url = Path(args.file).absolute().as_uri()
    with Client(settings) as client:
        show_page(client.extract(body, content_type=args.content_type, url=url, **reading_options(args)), console)
    return 0


def _read(name: str) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read(MAX_BODY_BYTES + 1)
    try:
        with open(name, "rb") as file:
            return file.read(MAX_BODY_BYTES + 1)
    except OSError as error:
        hint = "; use daedra fetch for a URL" if host_of(name) else ""
        raise InvalidInputError(f"cannot read {name}: {error.strerror}{hint}") from error
