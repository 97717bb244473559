"""The structure of a PDF, through pypdf: encryption, pages, outline and metadata."""

from __future__ import annotations

import io
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any, TypeVar

import pypdf
from pypdf.errors import DependencyError, LimitReachedError

from ...errors import ConfigError, DaedraError, ExtractionError, TooLargeError
from ...models.deadline import Deadline
from .objects import Dictionary, array, dictionary, entry, number, resolve, text
from .pypdf_private import CAN_DECRYPT_AES

MAX_STREAM_BYTES = 20_000_000
MAX_PAGES = 100_000

_INHERITED = ("/Resources", "/MediaBox", "/CropBox")
# What writers put there when the author gave nothing: a file's name or a placeholder.
_NOT_A_TITLE = re.compile(
    r"^Microsoft \w+ - |\.(?:docx?|pptx?|xlsx?|od[tsp]|rtf|txt|pdf|dvi|tex|e?ps|indd|qxd)$"
    r"|^\W*(?:untitled|unknown|unspecified|anonymous|(?:PowerPoint )?Presentation|Document|Slide)[\W\d]*$",
    re.IGNORECASE,
)
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_QUIET = logging.NullHandler()

T = TypeVar("T")


@contextmanager
def guarded_pypdf() -> Iterator[None]:
    """Limit what pypdf unpacks, in this thread only, and keep its remarks on repaired files off stderr."""
    logging.getLogger("pypdf").addHandler(_QUIET)
    filters = ("zlib", "lzw", "run_length", "brotli")
    limits: dict[str, Any] = {f"{name}_maximum_output_length": MAX_STREAM_BYTES for name in filters}
    # A PDF must not make us start a program.
    with pypdf.apply_configuration(jbig2dec_binary=None, **limits):
        yield


class _TimedBytes(io.BytesIO):
    """pypdf seeks at nearly every token, which lets the deadline into its parser."""

    def __init__(self, body: bytes, deadline: Deadline) -> None:
        super().__init__(body)
        self._deadline = deadline
        self._seeks = 0

    def seek(self, offset: int, whence: int = 0, /) -> int:
        self._seeks += 1
        if not self._seeks % 256:
            self._deadline.check()
        return super().seek(offset, whence)


class _TimedReader(pypdf.PdfReader):
    """Compressed objects are parsed from a buffer of pypdf's own, but each of them passes through here."""

    def __init__(self, body: bytes, deadline: Deadline) -> None:
        self._deadline = deadline
        # pypdf sets up decryption while it opens the file, so these failures leave no reader to ask afterwards.
        try:
            super().__init__(_TimedBytes(body, deadline))
        except NotImplementedError as error:
            if self.is_encrypted:
                raise ExtractionError("the PDF is protected by a certificate or a rights manager") from error
            raise
        except DependencyError as error:
            raise _missing_package(error, encrypted=self.is_encrypted) from error

    def cache_indirect_object(self, generation: int, idnum: int, obj: Any) -> Any:
        self._deadline.check()
        return super().cache_indirect_object(generation, idnum, obj)


def _missing_package(error: DependencyError, *, encrypted: bool) -> ConfigError:
    if encrypted and not CAN_DECRYPT_AES:
        return ConfigError(
            "Reading an AES-encrypted PDF needs the package pycryptodome; install it with: pip install pycryptodome"
        )
    return ConfigError(f"Reading this PDF needs another package: {error}")


class PdfFile:
    def __init__(self, body: bytes, deadline: Deadline) -> None:
        self._deadline = deadline
        self.truncated = b"%%EOF" not in body[-2048:]
        with self.explaining_failure():
            # Offsets count from the header, and some servers send a few bytes before it.
            self._reader = _TimedReader(body[max(0, body.find(b"%PDF-", 0, 1024)) :], deadline)
            if self._reader.is_encrypted and not self._reader.decrypt(""):
                raise ExtractionError("the PDF is password-protected; remove the password and try again")
            self._root = self._reader.root_object
            self.page_count = self._count_pages()
        if not self.page_count:
            raise self.damage("it has no pages")

    def damage(self, detail: str) -> ExtractionError:
        if self.truncated:
            return ExtractionError("the PDF is truncated: its end is missing; download it again")
        return ExtractionError(f"the PDF is damaged: {detail}")

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        """pypdf answers a damaged file with every kind of exception, and wraps or swallows ours."""
        try:
            yield
        except DaedraError:
            raise
        except DependencyError as error:
            raise _missing_package(error, encrypted=self._reader.is_encrypted) from error
        except LimitReachedError as error:
            raise TooLargeError(f"a part of the PDF is too large: {error}") from error
        except Exception as error:
            self._deadline.check()
            raise self.damage(str(error)[:200] or type(error).__name__) from error

    def _count_pages(self) -> int:
        tree = dictionary(self._root, "/Pages")
        # The declared count is believed only if the branches agree with it.
        kids = array(tree, "/Kids")
        count = int(number(tree, "/Count"))
        if count != len(kids) and count != sum(number(kid, "/Count", 1) for kid in kids):
            count = sum(1 for _ in self.pages(None))
        if count > MAX_PAGES:
            raise TooLargeError(f"the PDF has {count:,} pages; the limit is {MAX_PAGES:,}")
        return count

    def pages(self, wanted: list[range] | None) -> Iterator[tuple[int, Dictionary]]:
        """Pages by number, with what they inherit. Branches that hold no wanted page are not opened."""
        ranges = [range(1, MAX_PAGES + 2)] if wanted is None else wanted[::-1]
        stack: list[tuple[Any, Dictionary]] = [(dictionary(self._root, "/Pages"), {})]
        seen: set[int] = set()
        next_number = 1
        while stack and ranges:
            self._deadline.check()
            reference, inherited = stack.pop()
            node = resolve(reference)
            if not (isinstance(node, dict) and "/Kids" in node):
                if next_number in ranges[-1]:
                    yield next_number, inherited | node if isinstance(node, dict) else {}
                next_number += 1
            elif seen and 0 < (count := int(number(node, "/Count"))) <= ranges[-1].start - next_number:
                next_number += count
            elif id(node) not in seen:
                seen.add(id(node))
                inherited = inherited | {key: node[key] for key in _INHERITED if key in node}
                stack += [(kid, inherited) for kid in reversed(array(node, "/Kids"))]
            if next_number >= ranges[-1].stop:
                ranges.pop()

    def _optional(self, read: Callable[[], T], default: T) -> T:
        """A broken outline or metadata is no reason to withhold the text."""
        try:
            with self.explaining_failure():
                return read()
        except (ExtractionError, TooLargeError):
            return default

    def outline(self) -> list[tuple[str, int]]:
        """Titles in order, with levels from 1."""
        return self._optional(lambda: list(self._outline_entries()), [])

    def _outline_entries(self) -> Iterator[tuple[str, int]]:
        stack = [(dictionary(dictionary(self._root, "/Outlines"), "/First"), 1)]
        seen: set[int] = set()
        while stack:
            self._deadline.check()
            item, level = stack.pop()
            if item and id(item) not in seen:
                seen.add(id(item))
                yield text(item, "/Title"), level
                stack += [(dictionary(item, "/Next"), level), (dictionary(item, "/First"), level + 1)]

    def _info(self, key: str) -> str:
        return self._optional(lambda: text(entry(self._reader.trailer, "/Info"), key), "")

    def _xmp(self, name: str) -> list[str]:
        values: Any = self._optional(lambda: getattr(self._reader.xmp_metadata, name, None), None) or []
        return list(values.values() if isinstance(values, dict) else values)

    def title(self) -> str:
        title = self._info("/Title") or next(iter(self._xmp("dc_title")), "")
        return "" if _NOT_A_TITLE.search(title[:1000]) else title

    def author(self) -> str | None:
        author = self._info("/Author") or ", ".join(self._xmp("dc_creator"))
        return None if author.lower() in ("", "anonymous", "unknown") else author

    def created(self) -> str | None:
        match = _DATE.match(self._info("/CreationDate"))
        return self._optional(lambda: date(*map(int, match.groups())).isoformat(), None) if match else None

    def language(self) -> str | None:
        return self._optional(lambda: text(self._root, "/Lang"), "") or None
