"""The format of a mirror's files: front matter whose values are JSON strings, an empty line, and the Markdown."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from ..crawling.store.pages import text_hash
from ..text.printable import printable, printable_json, printable_line

_TIME_FORMAT = "%Y-%m-%dT%H:%M:%S%z"
_FIRST_LINES = "---\nurl: "
INDEX_OPENING = "---\ncrawl: "
_FRONT_MATTER = re.compile(r"---\n(?P<fields>(?:.+\n)+?)---\n\n?")
_FIELD = re.compile(r'^(\w+): (".*")$', re.MULTILINE)


@dataclass(frozen=True)
class PageFile:
    url: str
    title: str
    body: str
    notes: str = ""
    #: When this text was first read, in seconds since the epoch. The first release wrote neither this nor the hash.
    fetched_at: float | None = None
    #: The SHA-256 of the body as daedra wrote it.
    hash: str | None = None
    #: The front matter has lines that daedra does not write.
    has_other_fields: bool = False

    @staticmethod
    def of(url: str, title: str, markdown: str, notes: Sequence[str], fetched_at: float) -> PageFile:
        body = printable(markdown).rstrip() + "\n"
        return PageFile(url, printable_line(title), body, printable_line(" ".join(notes)), fetched_at, text_hash(body))

    @staticmethod
    def read(path: Path) -> PageFile | None:
        """None if the file is not a page's. Line ends and a byte order mark that an editor adds are ignored."""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if file.read(len(_FIRST_LINES)) != _FIRST_LINES:
                return None
            text = _FIRST_LINES + file.read()
        match = _FRONT_MATTER.match(text)
        if match is None:
            return None
        try:
            fields = {name: printable(json.loads(value)) for name, value in _FIELD.findall(match["fields"])}
            fetched = fields.get("fetched")
            known_fields = fields.keys() & {"url", "title", "notes", "fetched", "sha256"}
            return PageFile(
                fields["url"],
                fields["title"],
                text[match.end() :],
                fields.get("notes", ""),
                datetime.strptime(fetched, _TIME_FORMAT).timestamp() if fetched else None,
                fields.get("sha256"),
                has_other_fields=match["fields"].count("\n") > len(known_fields),
            )
        except (KeyError, ValueError):
            return None

    @property
    def is_edited(self) -> bool:
        return self.has_other_fields or (self.hash is not None and self.hash != text_hash(self.body))

    @property
    def digest(self) -> str:
        """Equal for two files that daedra wrote with the same content, at whatever time."""
        return text_hash(repr((self.url, self.title, self.notes, self.hash)))

    def text(self) -> str:
        fields = {"url": self.url, "title": self.title}
        if self.notes:
            fields["notes"] = self.notes
        if self.fetched_at is not None:
            fields["fetched"] = datetime.fromtimestamp(self.fetched_at, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        if self.hash:
            fields["sha256"] = self.hash
        return f"{front_matter(fields)}\n{self.body}"


def is_index(path: Path, opening: str = INDEX_OPENING) -> bool:
    """Whether it is a list of pages that daedra wrote, and that starts with `opening`."""
    if path.is_symlink() or not path.is_file():
        return False
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        # An empty file is what a failed write by the first release left.
        return file.read(len(opening)) in (opening, "")
    return False


def front_matter(fields: Mapping[str, str]) -> str:
    lines = (f"{name}: {printable_json(json.dumps(value, ensure_ascii=False))}\n" for name, value in fields.items())
    return f"---\n{''.join(lines)}---\n"
