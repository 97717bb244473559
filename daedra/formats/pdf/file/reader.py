"""Opening a PDF with pypdf: decryption, the page tree, the deadline, and pypdf's errors."""

from __future__ import annotations

import io
import logging
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import pypdf
from pypdf.errors import DependencyError, LimitReachedError, PdfReadError
from pypdf.generic import IndirectObject, read_object

from ....errors import ConfigError, DaedraError, ExtractionError, TooLargeError
from ....runtime.deadline import Deadline
from .layers import Layers
from .objects import Dictionary, array, dictionary, number, resolve, stream_data
from .pypdf_private import CAN_DECRYPT_AES

MAX_STREAM_BYTES = 20_000_000
MAX_PAGES = 100_000

_INHERITED_KEYS = ("/Resources", "/MediaBox", "/CropBox")
# The header and the end marker are looked for this many bytes from the ends of the file.
_HEADER_SEARCH_BYTES = 1024
_END_SEARCH_BYTES = 2048
_SEEKS_PER_CHECK = 256
_MAX_DETAIL_CHARS = 200
_NULL_HANDLER = logging.NullHandler()

T = TypeVar("T")


@contextmanager
def guarded_pypdf(max_stream_bytes: int = MAX_STREAM_BYTES) -> Iterator[None]:
    """Limit what pypdf decompresses, in this thread only, and keep its warnings about repaired files off stderr."""
    logging.getLogger("pypdf").addHandler(_NULL_HANDLER)
    filters = ("zlib", "lzw", "run_length", "brotli")
    limits: dict[str, Any] = {f"{name}_maximum_output_length": max_stream_bytes for name in filters}
    # A PDF must not make us start a program.
    with pypdf.apply_configuration(jbig2dec_binary=None, **limits):
        yield


class _TimedBytes(io.BytesIO):
    """Checks the deadline inside pypdf's parser, which seeks at nearly every token."""

    def __init__(self, body: bytes, deadline: Deadline) -> None:
        super().__init__(body)
        self._deadline = deadline
        self._seeks = 0

    def seek(self, offset: int, whence: int = 0, /) -> int:
        self._seeks += 1
        if self._seeks % _SEEKS_PER_CHECK == 0:
            self._deadline.check()
        return super().seek(offset, whence)


class _ObjectStream(NamedTuple):
    data: bytes
    #: Where each object starts, by its number.
    offsets: dict[int, int]


class _TimedReader(pypdf.PdfReader):
    """Checks the deadline for each object too, because pypdf parses compressed objects from a buffer of its own."""

    def __init__(self, body: bytes, deadline: Deadline) -> None:
        self._deadline = deadline
        self._object_streams: dict[int, _ObjectStream | None] = {}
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

    def get_object(self, indirect_reference: int | IndirectObject) -> Any:
        """Parse only the object asked for. pypdf would parse all that are compressed together with it.

        In a long manual those are mostly links within the file, which a range of pages or the outline does not
        need. Whatever is irregular is left to pypdf.
        """
        reference = indirect_reference
        if isinstance(reference, IndirectObject) and not reference.generation and reference.idnum in self.xref_objStm:
            parsed = self.cache_get_indirect_object(0, reference.idnum)
            if parsed is not None:
                return parsed
            stream = self._object_stream(self.xref_objStm[reference.idnum][0])
            if stream and reference.idnum in stream.offsets:
                with suppress(PdfReadError, ValueError):
                    # A buffer of its own, as parsing one object may ask for another.
                    buffer = _TimedBytes(stream.data, self._deadline)
                    buffer.seek(stream.offsets[reference.idnum])
                    return self.cache_indirect_object(0, reference.idnum, read_object(buffer, self))
        return super().get_object(reference)

    def _object_stream(self, stream_number: int) -> _ObjectStream | None:
        if stream_number not in self._object_streams:
            # Set first, in case the stream's dictionary refers to an object inside it.
            self._object_streams[stream_number] = None
            with suppress(PdfReadError, ValueError):
                stream = super().get_object(stream_number)
                data, first = stream_data(stream), int(number(stream, "/First"))
                index = [int(word) for word in data[:first].split()]
                offsets = {key: first + offset for key, offset in zip(index[::2], index[1::2], strict=True)}
                self._object_streams[stream_number] = _ObjectStream(data, offsets)
        return self._object_streams[stream_number]


def _missing_package(error: DependencyError, *, encrypted: bool) -> ConfigError:
    if encrypted and not CAN_DECRYPT_AES:
        return ConfigError(
            "Reading an AES-encrypted PDF needs the package pycryptodome; install it with: pip install pycryptodome"
        )
    return ConfigError(f"Reading this PDF needs another package: {error}")


class PdfFile:
    """An open PDF. pypdf parses its objects on first use, so read them inside `translating_errors`."""

    def __init__(self, body: bytes, deadline: Deadline) -> None:
        self._deadline = deadline
        self.truncated = b"%%EOF" not in body[-_END_SEARCH_BYTES:]
        with self.translating_errors():
            # Offsets count from the header, and some servers send a few bytes before it.
            header_start = max(0, body.find(b"%PDF-", 0, _HEADER_SEARCH_BYTES))
            self.reader = _TimedReader(body[header_start:], deadline)
            if self.reader.is_encrypted and not self.reader.decrypt(""):
                raise ExtractionError("the PDF is password-protected; remove the password and try again")
            self.catalog = self.reader.root_object
            self.page_count = self._count_pages()
        if not self.page_count:
            raise self.damage_error("it has no pages")

    @cached_property
    def layers(self) -> Layers:
        return self.unless_damaged(lambda: Layers(self.catalog)) or Layers({})

    def damage_error(self, detail: str) -> ExtractionError:
        if self.truncated:
            return ExtractionError("the PDF is truncated: its end is missing; download it again")
        return ExtractionError(f"the PDF is damaged: {detail}")

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        """Turn pypdf's exceptions into ours. For a damaged file it may raise any type."""
        try:
            yield
        except DaedraError:
            raise
        except DependencyError as error:
            raise _missing_package(error, encrypted=self.reader.is_encrypted) from error
        except LimitReachedError as error:
            raise TooLargeError(f"a part of the PDF is too large: {error}") from error
        except Exception as error:
            # pypdf may have caught our DeadlineError and raised something else.
            self._deadline.check()
            raise self.damage_error(str(error)[:_MAX_DETAIL_CHARS] or type(error).__name__) from error

    def unless_damaged(self, read: Callable[[], T]) -> T | None:
        """For a part that the text can do without."""
        try:
            with self.translating_errors():
                return read()
        except (ExtractionError, TooLargeError):
            return None

    def page_numbers(self) -> dict[int, int]:
        """By the `id` of the page's object, of which pypdf keeps one copy."""
        return {id(node): page_number for page_number, node, _ in self._walk_pages(None)}

    def _count_pages(self) -> int:
        tree = dictionary(self.catalog, "/Pages")
        # The pages are counted one by one only if the root's children disagree with the count that it declares.
        kids = array(tree, "/Kids")
        count = int(number(tree, "/Count"))
        if count != len(kids) and count != sum(number(kid, "/Count", 1) for kid in kids):
            count = sum(1 for _ in self.pages(None))
        if count > MAX_PAGES:
            raise TooLargeError(f"the PDF has {count:,} pages; the limit is {MAX_PAGES:,}")
        return count

    def pages(self, wanted: list[range] | None) -> Iterator[tuple[int, Dictionary]]:
        """The number and the dictionary of each wanted page, with the entries that it inherits.

        The dictionary of a damaged page is empty. Branches of the page tree without a wanted page are not opened.
        """
        for page_number, node, inherited in self._walk_pages(wanted):
            yield page_number, (inherited | node) if isinstance(node, dict) else {}

    def _walk_pages(self, wanted: list[range] | None) -> Iterator[tuple[int, Any, Dictionary]]:
        # One page more than the limit lets `_count_pages` see that it is exceeded.
        ranges = deque([range(1, MAX_PAGES + 2)] if wanted is None else wanted)
        stack: list[tuple[Any, Dictionary]] = [(dictionary(self.catalog, "/Pages"), {})]
        opened: set[int] = set()
        next_number = 1
        while stack and ranges:
            self._deadline.check()
            current_range = ranges[0]
            reference, inherited = stack.pop()
            node = resolve(reference)
            if isinstance(node, dict) and "/Kids" in node:
                # The root is always opened, because its count may be wrong.
                page_count = int(number(node, "/Count")) if opened else 0
                if page_count > 0 and next_number + page_count <= current_range.start:
                    next_number += page_count
                elif id(node) not in opened:
                    opened.add(id(node))
                    inherited = inherited | {key: node[key] for key in _INHERITED_KEYS if key in node}
                    stack += [(kid, inherited) for kid in reversed(array(node, "/Kids"))]
            else:
                if next_number in current_range:
                    yield next_number, node, inherited
                next_number += 1
            if next_number >= current_range.stop:
                ranges.popleft()
