"""A crawl's pages as files. Whatever a page's address, its file is inside the folder and replaces no unrelated file."""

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
# Names that no page may get: the index's, and those that Windows takes for devices, whatever the extension.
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
            front_matter = {"url": page.url, "title": page.title}
            if page.notes:
                front_matter["notes"] = " ".join(page.notes)
            self._names[page.url] = self._write(_stem(page.url), front_matter, page.markdown).name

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
        # The key differs so that a --urls-only run does not replace the index of an earlier crawl's files.
        key = "crawl" if self._names else "addresses"
        return self._write(_INDEX, {key: result.root_url}, "\n\n".join(blocks))

    def _entry(self, page: CrawledPage) -> str:
        target = quote(self._names[page.url]) if page.url in self._names else page.url
        return markdown.inline([markdown.Run(page.title or page.url, url=target)])

    def _write(self, stem: str, front_matter: dict[str, str], text: str) -> Path:
        lines = [f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in front_matter.items()]
        first_lines = f"---\n{lines[0]}".encode()
        stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        paths = (self._path / f"{candidate}.md" for candidate in stems)
        with self._writing():
            path = next(path for path in paths if _may_write(path, first_lines))
            path.write_bytes(f"---\n{''.join(lines)}---\n\n{text.rstrip()}\n".encode())
        return path

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise ConfigError(f"cannot write to {self._path}: {error.strerror}") from error


def _stem(url: str) -> str:
    """A page's file name, without the extension. There are no subfolders, since /a and /a/b can both be pages."""
    parts = urlsplit(url)
    path = re.sub(r"(?:/index)?\.(?:html?|md)$", "", parts.path)
    # Lower case, so that the folder can be copied to a file system that ignores case.
    words = re.sub(r"[^\w.]+", "-", unquote(f"{path} {parts.query}").lower())
    stem = words.encode()[-_NAME_BYTES:].decode(errors="ignore").strip("-.") or "home"
    return f"page-{stem}" if _RESERVED.match(stem) else stem


def _may_write(path: Path, first_lines: bytes) -> bool:
    """Whether nothing is at `path`, or only a file that an earlier crawl wrote for the same address."""
    if path.is_symlink():
        return False
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return file.read(len(first_lines)) == first_lines
