"""daedra check"""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import suppress
from pathlib import Path

from ..checking.report import SAVING_CHECK, HealthReport
from ..client import Client
from ..errors import ConfigError
from ..services.service import fingerprint
from ..settings import Settings
from ..text.printable import printable
from . import CHECK_COULD_NOT_RUN
from .console import Console

_STYLE_OF_STATUS = {"healthy": "green", "degraded": "yellow", "failing": "red", "ok": None, "skipped": "dim"}


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--min-healthy", type=int, default=2, metavar="N", help="general web indexes that must answer (2)")
    add("--require", action="append", default=[], metavar="NAME", help="a backend that must answer; repeatable")
    add("--metered", action="store_true", help="ask metered backends too")
    add("--on-change", action="store_true", help="print only when the verdict or an engine's layout has changed")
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
    write_failures = [check.detail for check in report.checks if check.name == SAVING_CHECK]
    if args.prometheus:
        try:
            _write_atomically(Path(args.prometheus), report.to_prometheus())
        except ConfigError as error:
            write_failures.append(str(error))
    should_print = not args.quiet or report.verdict != "healthy"
    if verdict_file:
        last_verdict = _read_verdict(verdict_file)
        changed_layouts = _changed_layouts(report, last_verdict)
        verdict = " ".join([report.verdict, *changed_layouts])
        _save_verdict(verdict_file, verdict)
        should_print = (should_print or bool(changed_layouts)) if last_verdict is None else verdict != last_verdict
    if should_print:
        if console.pretty:
            _show(report, console)
        else:
            console.json(report.to_dict())
    for failure in write_failures:
        print(f"daedra: {printable(failure)}", file=sys.stderr)
    return CHECK_COULD_NOT_RUN if write_failures else report.exit_status


def _verdict_file(args: argparse.Namespace, settings: Settings) -> Path:
    """Where --on-change keeps the last verdict. Checks with different options get different files."""
    if not settings.state_dir:
        raise ConfigError("--on-change needs a folder to remember the verdict in; set DAEDRA_STATE_DIR")
    options = (args.min_healthy, sorted(args.require), args.metered, settings.backends, settings.exclude)
    return Path(settings.state_dir, f"verdict-{fingerprint(repr(options))}")


def _changed_layouts(report: HealthReport, last_verdict: str | None) -> list[str]:
    """The backends with a changed layout. Their names are saved after the verdict.

    One stays among them until it answers again, so that an engine that also blocks now and then is reported once.
    """
    known = (last_verdict or "").split()[1:]
    return [
        backend.name
        for backend in report.backends
        if backend.layout_changed or (backend.name in known and backend.status != "ok")
    ]


def _read_verdict(verdict_file: Path) -> str | None:
    try:
        return verdict_file.read_text("utf-8").strip()
    except (OSError, ValueError):
        return None


def _save_verdict(verdict_file: Path, verdict: str) -> None:
    # If saving fails, the next run prints its report again. That is safer than missing a change.
    with suppress(ConfigError, OSError):
        verdict_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _write_atomically(verdict_file, verdict + "\n")


def _write_atomically(path: Path, text: str) -> None:
    # The tempfile module makes files that only their owner can read, but node_exporter runs as another user.
    temporary = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        temporary.write_bytes(text.encode())
        temporary.replace(path)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        raise ConfigError(f"cannot write {path}: {error.strerror}") from error


def _show(report: HealthReport, console: Console) -> None:
    console.write(f"{report.verdict.upper()}: {report.summary}\n", _STYLE_OF_STATUS[report.verdict])
    rows = []
    for backend in report.backends:
        detail = f"{backend.detail}. To do: {backend.advice}" if backend.advice else backend.detail
        rows.append([backend.name, backend.status, f"{backend.elapsed_ms} ms", str(backend.results), detail])
    rows += [[check.name, check.status, "", "", check.detail] for check in report.checks]
    statuses = [backend.status for backend in report.backends] + [check.status for check in report.checks]
    styles = [_STYLE_OF_STATUS.get(status, "yellow") for status in statuses]
    console.table([["name", "status", "time", "results", ""], *rows], ["bold", *styles])
    if report.saved:
        console.write(
            f"\nSaved {len(report.saved)} files. Block pages may show your IP address: read them before sharing."
        )
