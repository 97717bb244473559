"""All that the command prints: results on stdout, logs and errors on stderr, and no control characters on either."""

from __future__ import annotations

import io
import json
import logging
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import DaedraError
from ..text.printable import printable, printable_json, printable_line

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34}
_DIFF_STYLES = {"-": "red", "+": "green", "@": "dim"}


class _LogFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return f"daedra: {printable(super().format(record))}"


class Console:
    def __init__(self, format: str, *, quiet: bool = False) -> None:
        self.format = format
        self.quiet = quiet
        self.color = False
        if isinstance(sys.stdout, io.TextIOWrapper):
            # JSON and redirected text are UTF-8 whatever the locale, as under cron or on Windows.
            for_terminal = format == "pretty" and sys.stdout.isatty()
            sys.stdout.reconfigure(encoding=None if for_terminal else "utf-8", errors="replace")

    @property
    def pretty(self) -> bool:
        return self.format == "pretty"

    @property
    def prints_document(self) -> bool:
        """Whether stdout gets one JSON document, errors included. Otherwise remarks and errors go to stderr."""
        return self.format in ("json", "json-compact")

    def show_logs(self, *, verbose: bool) -> None:
        handler = logging.StreamHandler(sys.stderr)
        handler.setFormatter(_LogFormatter())
        # The package's name is longer than "daedra" in a vendored copy.
        logger = logging.getLogger(__name__.removesuffix(".cli.console"))
        logger.handlers = [handler]
        # Otherwise Python prints the dependencies' warnings, which may quote a page's raw bytes.
        logging.getLogger().addHandler(logging.NullHandler())
        if verbose:
            logger.setLevel(logging.DEBUG)
        elif self.quiet:
            logger.setLevel(logging.ERROR)
        else:
            logger.setLevel(logging.WARNING)

    def json(self, document: Mapping[str, Any]) -> None:
        layout: dict[str, Any] = {"separators": (",", ":")} if self.format != "json" else {"indent": 2}
        print(printable_json(json.dumps(document, ensure_ascii=False, **layout)), flush=True)

    def write(self, text: str = "", style: str | None = None) -> None:
        print(self._styled(printable(text), style), flush=True)

    def diff(self, unified_diff: str) -> None:
        for line in unified_diff.splitlines():
            self.write(line, _DIFF_STYLES.get(line[:1]))

    def table(self, rows: Sequence[Sequence[str]], styles: Sequence[str | None]) -> None:
        """Aligned columns, with a style for each row."""
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for row, style in zip(rows, styles, strict=True):
            cells = (printable_line(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
            self.write("  ".join(cells).rstrip(), style)

    def note(self, text: str) -> None:
        """A remark for people, which --quiet leaves out."""
        if not self.quiet:
            print(printable(text), file=sys.stderr)

    def error(self, error: DaedraError) -> None:
        if not self.prints_document:
            print(f"daedra: {printable(str(error))}", file=sys.stderr)
        else:
            self.json(error.to_dict())

    def _styled(self, text: str, style: str | None) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and self.color else text
