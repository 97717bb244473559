"""daedra check"""

from __future__ import annotations

import argparse
import os
from contextlib import suppress
from pathlib import Path

from ..checking.report import HealthReport
from ..client import Client
from ..errors import ConfigError
from ..searching.lineup import fingerprint
from ..settings import Settings
from .console import Console

_STYLE_OF_STATUS = {"healthy": "green", "degraded": "yellow", "failing": "red", "ok": None, "skipped": "dim"}


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--min-healthy", type=int, default=2, metavar="N", help="general web indexes that must answer (2)")
    add("--require", action="append", default=[], metavar="NAME", help="a backend that must answer; repeatable")
    add("--metered", action="store_true", help="ask metered backends too")
    add("--on-change", action="store_true", help="print only when the verdict differs from the last one")
    add("--prometheus", metavar="FILE", help="write the outcome for node_exporter's textfile collector")
    add("--save", metavar="DIR", help="keep the replies of failing backends, without keys or cookies")
    add("-t", "--timeout", type=float, metavar="SECONDS", help="for the whole check (15)")


def run(args: argparse.Namespace, settings: Settings, console: Console) -> int:
    verdict_file = _verdict_file(args, settings) if args.on_change else None
    with Client(settings) as client:
        report = client.check(
            min_healthy=args.min_healthy,
            require=args.require,
            metered=args.metered,
            save=args.save,
            timeout=args.timeout,
        )
    if args.prometheus:
        _write_atomically(Path(args.prometheus), report.to_prometheus())
    unremarkable = args.quiet and report.verdict == "healthy"
    if _is_news(report, verdict_file, unless=unremarkable) if verdict_file else not unremarkable:
        if console.pretty:
            _show(report, console)
        else:
            console.json(report.to_dict())
    return report.exit_status


def _verdict_file(args: argparse.Namespace, settings: Settings) -> Path:
    """Checks that ask different questions each remember their own verdict."""
    if not settings.state_dir:
        raise ConfigError("--on-change needs a folder to remember the verdict in; set DAEDRA_STATE_DIR")
    question = (args.min_healthy, sorted(args.require), args.metered, settings.backends, settings.exclude)
    return Path(settings.state_dir, f"verdict-{fingerprint(repr(question))}")


def _is_news(report: HealthReport, verdict_file: Path, *, unless: bool) -> bool:
    """Remembers the verdict. The first one is news, `unless` the caller says otherwise."""
    last = None
    with suppress(OSError, ValueError):
        last = verdict_file.read_text("utf-8").strip()
    # If it cannot be remembered, the next run prints again, which is the safe side.
    with suppress(ConfigError, OSError):
        verdict_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _write_atomically(verdict_file, report.verdict + "\n")
    return not unless if last is None else last != report.verdict


def _write_atomically(path: Path, text: str) -> None:
    # Not from tempfile, whose files only their owner can read: node_exporter runs as another user.
    draft = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise ConfigError(f"cannot write {path}: {error.strerror}") from error


def _show(report: HealthReport, console: Console) -> None:
    console.write(f"{report.verdict.upper()}: {report.summary}\n", _STYLE_OF_STATUS[report.verdict])
    rows = [
        [
            b.name,
            b.status,
            f"{b.elapsed_ms} ms",
            str(b.results),
            b.detail + (f". To do: {b.advice}" if b.advice else ""),
        ]
        for b in report.backends
    ]
    rows += [[check.name, check.status, "", "", check.detail] for check in report.checks]
    styles = [_STYLE_OF_STATUS.get(row[1], "yellow") for row in rows]
    console.table([["name", "status", "time", "results", ""], *rows], ["bold", *styles])
    if report.saved:
        console.write(
            f"\nSaved {len(report.saved)} files. Block pages may show your IP address: read them before sharing."
        )
