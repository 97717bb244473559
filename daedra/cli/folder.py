"""A crawl's pages as files. No address can write outside the folder, or over a file that holds something else."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from .. import markdown
from ..crawling.results import CrawledPage, CrawlResult
from ..errors import ConfigError

_INDEX = "index"
_NAME_BYTES = 120
# Windows takes these for devices, whatever the extension.
_RESERVED = re.compile(rf"(?:{_INDEX}|con|prn|aux|nul|com\d|lpt\d)(?:\.|$)", re.IGNORECASE)


class Folder:
    """Each file starts with the address that it came from, so a second crawl replaces only its own files."""

    def __init__(self, path: str) -> None:
        self._path = Path(path).expanduser()
        self._names: dict[str, str] = {}
        with self._writing():
            self._path.mkdir(parents=True, exist_ok=True)

    def add(self, page: CrawledPage) -> None:
        if page.markdown:
            facts = {"url": page.url, "title": page.title} | ({"notes": " ".join(page.notes)} if page.notes else {})
            self._names[page.url] = self._write(_stem(page.url), facts, page.markdown).name

    def write_index(self, result: CrawlResult) -> Path:
        sections = {
            "Pages": [self._entry(page) for page in result.pages],
            "Failed": [markdown.escape(f"{failed.url}: {failed.error}") for failed in result.errors],
            "Kept out by robots.txt": list(map(markdown.escape, result.blocked_by_robots)),
            "Notes": list(map(markdown.escape, result.notes)),
        }
        blocks = [
            f"# {name}\n\n" + "\n".join(f"- {line}" for line in lines) for name, lines in sections.items() if lines
        ]
        # A list of addresses must not replace the index of files that an earlier crawl wrote.
        return self._write(_INDEX, {"crawl" if self._names else "addresses": result.root_url}, "\n\n".join(blocks))

    def _entry(self, page: CrawledPage) -> str:
        target = quote(self._names[page.url]) if page.url in self._names else page.url
        return markdown.inline([markdown.Run(page.title or page.url, url=target)])

    def _write(self, stem: str, facts: dict[str, str], text: str) -> Path:
        lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items()]
        signature = f"---\n{lines[0]}".encode()
        paths = (self._path / f"{stem}{f'-{number}' if number > 1 else ''}.md" for number in itertools.count(1))
        with self._writing():
            path = next(path for path in paths if _is_free(path, signature))
            path.write_bytes(f"---\n{''.join(lines)}---\n\n{text.rstrip()}\n".encode())
        return path

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ConfigError(f"cannot write to {self._path}: {error.strerror}") from error


def _stem(url: str) -> str:
    """One flat name: with folders, the page /a and the page /a/b would need the same one."""
    parts = urlsplit(url)
    path = re.sub(r"(?:/index)?\.(?:html?|md)$", "", parts.path)
    # Lower case, so that the folder can be copied to a file system that ignores case.
    words = re.sub(r"[^\w.]+", "-", unquote(f"{path} {parts.query}").lower())
    stem = words.encode()[-_NAME_BYTES:].decode(errors="ignore").strip("-.") or "home"
    return f"page-{stem}" if _RESERVED.match(stem) else stem


def _is_free(path: Path, signature: bytes) -> bool:
    if path.is_symlink() or not path.is_file():
        return not (path.is_symlink() or path.exists())
    with path.open("rb") as file:
        return file.read(len(signature)) == signature
