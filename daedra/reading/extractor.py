"""From a caller's bytes or file to a Page, for `extract`."""

from __future__ import annotations

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..errors import CancelledError, DaedraError, InvalidInputError
from ..excerpts.view import View
from ..formats.extraction import load_page
from ..models.page import LoadedPage, Page
from ..models.source import ReadOptions
from ..runtime.arguments import optional_text
from ..runtime.cache import Cache
from ..runtime.deadline import Deadline
from ..settings import Settings
from ..text.urls import pages_in_fragment
from .local_files import address_of, folder_entries, is_file_address, path_of, read_file, unreadable
from .parts import PartServer

log = logging.getLogger(__name__)


class Extractor:
    """Thread-safe. A long document is known again by its hash, so a later call carries on its conversion."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._ocr = settings.ocr_settings
        self._parts = PartServer(cache, lambda page: settings.cache_ttl)

    def read_excerpt(
        self,
        source: bytes | os.PathLike[str] | str,
        content_type: str | None,
        url: str | None,
        options: ReadOptions,
        view: View,
        deadline: Deadline,
    ) -> Page:
        content_type = optional_text("content_type", content_type)
        url = optional_text("url", url)
        fragment = ""
        if isinstance(source, bytes | bytearray | memoryview):
            body = bytes(source)
        elif isinstance(source, os.PathLike) or is_file_address(source):
            path = path_of(source)
            body = read_file(path)
            # The address has the file's extension, which decides the format when the content does not.
            url = url or address_of(path)
            if isinstance(source, str):
                fragment = source.strip().partition("#")[2]
                options = replace(options, pages=options.pages or pages_in_fragment(source))
        else:
            raise InvalidInputError(
                f"body must be bytes, a Path or a file: address, not {type(source).__name__}; "
                "encode text, or give a file's name as pathlib.Path(name)"
            )

        def load(enough_chars: int | None) -> LoadedPage:
            return load_page(
                body,
                content_type=content_type,
                url=url,
                options=replace(options, enough_chars=enough_chars),
                deadline=deadline,
                ocr=self._ocr,
            )

        key = (hashlib.sha256(body).digest(), content_type, url, options)
        return self._parts.excerpt(key, load, view, deadline, lambda page: fragment)


def pages_below(folder: Path, extract: Callable[[Path], Page]) -> Iterator[Page]:
    """The folder's documents. A file that cannot be read, or only in part, is named in a logged warning."""
    for path, status in folder_entries(folder):
        try:
            if isinstance(status, OSError):
                raise unreadable(path, status)
            page = extract(Path(path))
        except CancelledError:
            raise
        except DaedraError as error:
            log.warning("%s is left out: %s", address_of(path), error)
            continue
        if page.partial:
            log.warning("%s was read only in part", page.url)
        yield page
