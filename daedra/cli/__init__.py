"""The daedra command. Each subcommand is a module with its own flags; `parser.COMMANDS` lists them."""

from __future__ import annotations

import argparse
import errno
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from ..errors import DaedraError, InvalidInputError
from ..settings import Settings
from .console import Console
from .parser import UsageError, command_module, parse_arguments
from .signals import prompt_ctrl_c
from .terminal import takes_escapes

# Exit statuses. The last two are what a shell reports for SIGINT and SIGPIPE.
FAILED = 1
WRONG_USAGE = 2
CHECK_COULD_NOT_RUN = 3
CHANGED = 3
INTERRUPTED = 130
PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    _replace_closed_streams()
    try:
        try:
            return _run(arguments)
        finally:
            # argparse prints --help without flushing it.
            sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        # The library turns its own failures into DaedraError, so this one comes from writing the output.
        # Python flushes stdout at exit, which would raise the same error again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # On Windows, writing to a closed pipe gives EINVAL.
        if isinstance(error, BrokenPipeError) or (sys.platform == "win32" and error.errno == errno.EINVAL):
            return PIPE_CLOSED
        print(f"daedra: cannot write {error.filename or 'the output'}: {error.strerror or error}", file=sys.stderr)
        return CHECK_COULD_NOT_RUN if "check" in arguments else FAILED


def _replace_closed_streams() -> None:
    """Python gives None for a stream that the caller closed. Such a stream is taken as the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115


def _run(argv: Sequence[str]) -> int:
    try:
        args = parse_arguments(argv)
    except UsageError as error:
        Console(error.format).error(error)
        return _exit_status(error, error.command)
    # The MCP server's stdout carries the protocol. The pretty format sends errors to stderr instead.
    console = Console("pretty" if args.command == "serve" else args.format, quiet=args.quiet)
    try:
        settings = _settings(args)
        console.color = not settings.no_color and takes_escapes(sys.stdout)
        console.show_logs(verbose=args.verbose)
        # These two commands finish their work on Ctrl-C.
        with nullcontext() if args.command in ("crawl", "serve") else prompt_ctrl_c():
            status: int = command_module(args.command).run(args, settings, console)
    except DaedraError as error:
        console.error(error)
        return _exit_status(error, args.command)
    return status


def _settings(args: argparse.Namespace) -> Settings:
    settings = Settings.from_env(shared_state=True)
    return replace(
        settings,
        allow_private=args.allow_private or settings.allow_private,
        no_color=args.no_color or settings.no_color,
        cache_bytes=0 if args.no_cache else settings.cache_bytes,
        cache_ttl=settings.cache_ttl if args.cache_ttl is None else args.cache_ttl,
    )


def _exit_status(error: DaedraError, command: str | None) -> int:
    if command == "check":
        return CHECK_COULD_NOT_RUN
    return WRONG_USAGE if isinstance(error, InvalidInputError) else FAILED
