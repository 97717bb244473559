"""The list of commands, the flags that they all take, and reading a command line.

Flags' values are checked by the library, so that every interface gives the same messages.
"""

from __future__ import annotations

import argparse
from collections.abc import Container, Sequence
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from ..errors import InvalidInputError
from ..version import VERSION

#: Each command with its summary, in the order of --help. A command is the module of the same name in this folder
#: (with _ for -), which has `add_flags(parser)` and `run(args, settings, console) -> int`.
COMMANDS = {
    "search": "search the web",
    "fetch": "read a page or document as Markdown",
    "extract": "read local files, or a folder, as Markdown",
    "crawl": "read the pages of a site",
    "search-site": "ask a whole site, or a folder of documents",
    "watch": "say what has changed on some pages; exit status 0 nothing, 3 something, 1 a page failed",
    "store": "list or remove the sites that search-site has stored",
    "serve": "run the MCP server",
    "check": "test which backends work; exit status 0 healthy, 1 degraded, 2 failing, 3 could not run",
    "info": "show the backends, their state and the settings",
}
FORMATS = ("pretty", "json", "json-compact", "chunks")
_COMMANDS_WITH_CHUNKS = ("fetch", "extract", "crawl")
_GLOBAL_DEFAULTS = {
    "format": "pretty",
    "quiet": False,
    "verbose": False,
    "no_color": False,
    "no_cache": False,
    "cache_ttl": None,
    "allow_private": False,
}


class UsageError(InvalidInputError):
    """A wrong command line. `format` and `command` decide how it is printed and which exit status it gives."""

    format = "pretty"
    command: str | None = None


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")


def command_module(command: str) -> ModuleType:
    return import_module("." + command.replace("-", "_"), __package__)


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Raises UsageError."""
    # Only a command that is named is imported, so that `daedra serve` does not wait for the code of the others.
    parser, command_parsers = build_parser(with_flags=argv)
    try:
        args, unknown = parser.parse_known_args(argv, argparse.Namespace(**_GLOBAL_DEFAULTS))
        # argparse ends a list of words at the first flag. A command that sets `repeated_argument` to the name of its
        # list also gets the words after a flag.
        if "repeated_argument" in args:
            getattr(args, args.repeated_argument).extend(word for word in unknown if not word.startswith("-"))
            unknown = [word for word in unknown if word.startswith("-")]
        if unknown:
            command_parsers[args.command].error(f"unrecognized arguments: {' '.join(unknown)}")
        if args.format == "chunks" and args.command not in _COMMANDS_WITH_CHUNKS:
            command_parsers[args.command].error(f"--format chunks is only for {', '.join(_COMMANDS_WITH_CHUNKS)}")
    except UsageError as error:
        error.command = next((word for word in argv if word in COMMANDS), None)
        error.format = _requested_format(argv)
        raise
    return args


def build_parser(
    with_flags: Container[str] = COMMANDS,
) -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """The main parser, and each command's. Only the commands in `with_flags` are imported and given their flags."""
    # These flags have no defaults here. Otherwise the command's parser would overwrite one given before the command.
    global_flags = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    _add_global_flags(global_flags)
    parser = _Parser(prog="daedra", parents=[global_flags], description="Search the web, and read it as Markdown.")
    subparsers = parser.add_subparsers(dest="command", required=True, title="commands")
    command_parsers: dict[str, argparse.ArgumentParser] = {}
    for name, summary in COMMANDS.items():
        command_parsers[name] = subparsers.add_parser(name, parents=[global_flags], help=summary, description=summary)
        if name in with_flags:
            command_module(name).add_flags(command_parsers[name])
    return parser, command_parsers


def _add_global_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("global options").add_argument
    add("-f", "--format", type=str.lower, choices=FORMATS, help="pretty (default), JSON, or chunks as JSON Lines")
    add("-q", "--quiet", action="store_true", help="no remarks or progress; for check, no output while healthy")
    add("-v", "--verbose", action="store_true", help="log each request on stderr")
    add("--no-color", action="store_true", help="no colour")
    add("--no-cache", action="store_true", help="keep nothing in the cache")
    add("--cache-ttl", type=float, metavar="SECONDS", help="default time in the cache (300)")
    add("--allow-private", action="store_true", help="allow reading private and loopback addresses")
    add("--version", action="version", version=f"daedra {VERSION}")


def _requested_format(argv: Sequence[str]) -> str:
    """The --format of a command line that has a mistake in it, so that a program gets its error as JSON."""
    parser = _Parser(add_help=False)
    parser.add_argument("-f", "--format", type=str.lower, choices=FORMATS, default="pretty")
    with suppress(UsageError):
        return str(parser.parse_known_args(argv)[0].format)
    return "pretty"
