"""The flags with which fetch and crawl use the user's own login."""

from __future__ import annotations

import argparse
from dataclasses import replace

from ..errors import InvalidInputError
from ..settings import Settings


def add_login_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--header", action="append", default=[], metavar="'NAME: VALUE'", help="send to this site only; repeatable")
    add("--cookies", metavar="FILE", help="a cookies.txt in Netscape's format")


def headers_of(args: argparse.Namespace) -> dict[str, str] | None:
    headers = {}
    for line in args.header:
        name, colon, value = line.partition(":")
        if not colon:
            # The line is not quoted, since it may be a secret.
            raise InvalidInputError("write --header as 'Name: value', with a colon and in quotes")
        headers[name] = value
    return headers or None


def with_cookies(settings: Settings, args: argparse.Namespace) -> Settings:
    return replace(settings, cookies_file=args.cookies) if args.cookies else settings
