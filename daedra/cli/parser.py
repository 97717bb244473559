"""The command's flags. Their values are checked by the library, so that every interface gives the same messages."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from ..errors import InvalidInputError
from ..version import VERSION

FORMATS = ("pretty", "json", "json-compact")
_GLOBAL_DEFAULTS = {
    "format": "pretty",
    "quiet": False,
    "verbose": False,
    "no_color": False,
    "no_cache": False,
    "cache_ttl": None,
    "allow_private": False,
}

Add = Callable[..., object]


class UsageError(InvalidInputError):
    """With as much of the command line as could be read, to report it in the right format and exit status."""

    format = "pretty"
    command: str | None = None


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage().strip()}")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser, commands = build_parser()
    try:
        args, unknown = parser.parse_known_args(argv, argparse.Namespace(**_GLOBAL_DEFAULTS))
        if args.command == "search":  # The words of a query may stand on both sides of an option.
            args.query += [word for word in unknown if not word.startswith("-")]
            unknown = [word for word in unknown if word.startswith("-")]
        if unknown:
            commands[args.command].error(f"unrecognized arguments: {' '.join(unknown)}")
    except UsageError as error:
        error.command = next((word for word in argv if word in commands), None)
        lenient = _Parser(add_help=False)
        lenient.add_argument("-f", "--format", type=str.lower, choices=FORMATS, default="pretty")
        with suppress(UsageError):
            error.format = lenient.parse_known_args(argv)[0].format
        raise
    return args


def build_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    # Without defaults, so that a flag before the command is not undone by its absence after it.
    shared = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    _global_flags(shared.add_argument_group("global options").add_argument)
    parser = _Parser(prog="daedra", parents=[shared], description="Search the web, and read it as Markdown.")
    subparsers = parser.add_subparsers(dest="command", required=True, title="commands")
    commands: dict[str, argparse.ArgumentParser] = {}
    for name, (summary, add_flags) in _COMMANDS.items():
        commands[name] = subparsers.add_parser(name, parents=[shared], help=summary, description=summary)
        add_flags(commands[name].add_argument)
    return parser, commands


def _global_flags(add: Add) -> None:
    add("-f", "--format", type=str.lower, choices=FORMATS, help="pretty for people (default), JSON for programs")
    add("-q", "--quiet", action="store_true", help="no remarks or progress; for check, no output while healthy")
    add("-v", "--verbose", action="store_true", help="log each request on stderr")
    add("--no-color", action="store_true", help="no colour")
    add("--no-cache", action="store_true", help="keep nothing in the cache")
    add("--cache-ttl", type=float, metavar="SECONDS", help="default time in the cache (300)")
    add("--allow-private", action="store_true", help="allow reading private and loopback addresses")
    add("--version", action="version", version=f"daedra {VERSION}")


def _search_flags(add: Add) -> None:
    add("query", nargs="+", metavar="QUERY")
    add("-n", "--num-results", type=int, default=10, metavar="N", help="1 to 100 (10)")
    add("-r", "--region", default="wt-wt", help="such as us-en, en-US or de (none)")
    add("-s", "--safe-search", default="moderate", metavar="LEVEL", help="off, moderate (default) or strict")
    add("-t", "--time-range", metavar="d|w|m|y", help="only the past day, week, month or year")
    add("--backend", action="append", default=[], metavar="NAME", help="ask only this backend; repeatable")
    add("--exclude", action="append", default=[], metavar="NAME", help="leave this backend out; repeatable")
    add("--category", default="web", help="web (default), news, code, reference, companies or legal")
    add("--site", action="append", default=[], metavar="DOMAIN", help="only results from this site; repeatable")
    add("--exclude-site", action="append", default=[], metavar="DOMAIN", help="no results from this site; repeatable")
    add("--strategy", help="auto (default), chain or all")
    add("--read", type=int, default=0, metavar="N", help="add the best passages of the top N results, at most 5")
    add("--timeout", type=float, metavar="SECONDS", help="for the whole search (15, or 30 with --read)")


def _reading_flags(add: Add) -> None:
    add("-s", "--selector", metavar="CSS", help="read only what this selector matches")
    add("--include-images", action="store_true", help="keep images as Markdown")
    add("--full", action="store_true", help="the whole page, not only its main text")
    add("--pages", metavar="RANGE", help="pages of a PDF, such as 3 or 1,4-6")
    add("--section", metavar="HEADING", help="only the text under this heading")
    add("--query", metavar="WORDS", help="only the passages that best match these words")
    add("--start-index", type=int, metavar="N", help="begin at this character")
    add("--max-length", type=int, metavar="N", help="at most this many characters, cut between blocks")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for the whole call (30)")


def _fetch_flags(add: Add) -> None:
    add("url", metavar="URL")
    _reading_flags(add)
    add("--fallback", action="store_true", help="let Firecrawl read a page that is blocked or needs JavaScript")


def _extract_flags(add: Add) -> None:
    add("file", metavar="FILE", help="a file, or - for standard input")
    _reading_flags(add)
    add("--content-type", metavar="TYPE", help="such as 'text/csv; charset=windows-1251'")
    add("--url", help="the address that relative links start from")


def _crawl_flags(add: Add) -> None:
    add("url", metavar="URL")
    add("-m", "--max-pages", type=int, default=25, metavar="N", help="1 to 500 (25)")
    add("-c", "--concurrency", type=int, default=4, metavar="N", help="1 to 16 (4)")
    add("-d", "--depth", type=int, metavar="N", help="layers of links to follow, 1 to 5 (as many as needed)")
    add("--delay-ms", type=int, default=0, metavar="MS", help="the least time between requests")
    add("--ignore-robots", action="store_true", help="do not obey robots.txt")
    add("--include", action="append", default=[], metavar="GLOB", help="only addresses like this; repeatable")
    add("--exclude", action="append", default=[], metavar="GLOB", help="no addresses like this; repeatable")
    add("--query", metavar="WORDS", help="prefer pages whose address or link text has these words")
    add("--urls-only", action="store_true", help="list the pages' addresses, without their text")
    add("--output", metavar="DIR", help="write a Markdown file for each page, and an index")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for the whole crawl (3600)")


def _serve_flags(add: Add) -> None:
    add("-t", "--transport", type=str.lower, choices=("stdio", "http", "sse"), default="stdio", help="sse means http")
    add("--host", default="127.0.0.1", help="the address to bind (127.0.0.1); others need DAEDRA_HTTP_TOKEN")
    add("-p", "--port", type=int, help="8899 for http, 3000 for sse; 0 picks a free one")


def _check_flags(add: Add) -> None:
    add("--min-healthy", type=int, default=2, metavar="N", help="general web indexes that must answer (2)")
    add("--require", action="append", default=[], metavar="NAME", help="a backend that must answer; repeatable")
    add("--metered", action="store_true", help="ask metered backends too")
    add("--on-change", action="store_true", help="print only when the verdict differs from the last one")
    add("--prometheus", metavar="FILE", help="write the outcome for node_exporter's textfile collector")
    add("--save", metavar="DIR", help="keep the replies of failing backends, without keys or cookies")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for the whole check (15)")


def _info_flags(add: Add) -> None:
    add("--reset", action="store_true", help="forget the backends' buckets, breakers and rests")


_COMMANDS: dict[str, tuple[str, Callable[[Add], None]]] = {
    "search": ("search the web", _search_flags),
    "fetch": ("read a page or document as Markdown", _fetch_flags),
    "extract": ("read a local file as Markdown", _extract_flags),
    "crawl": ("read the pages of a site", _crawl_flags),
    "serve": ("run the MCP server", _serve_flags),
    "check": ("test which backends work; exit status 0 healthy, 1 degraded, 2 failing, 3 could not run", _check_flags),
    "info": ("show the backends, their state and the settings", _info_flags),
}
