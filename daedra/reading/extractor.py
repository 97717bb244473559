"""From bytes that the caller has to a Page, for `extract`."""

from __future__ import annotations

import hashlib
from dataclasses import replace

from ..errors import InvalidInputError
from ..excerpts.view import View
from ..formats.extraction import load_page
from ..models.page import LoadedPage, Page
from ..models.source import ReadOptions
from ..runtime.arguments import optional_text
from ..runtime.cache import Cache
from ..runtime.deadline import Deadline
from ..settings import Settings
from .parts import PartServer


class Extractor:
    """Thread-safe. A long document is known again by its hash, so a later call carries on its conversion."""

    def __init__(self, settings: Settings, cache: Cache) -> None:
        self._ocr = settings.ocr_settings
        self._parts = PartServer(cache, lambda page: settings.cache_ttl)

    def read_excerpt(
        self,
        body: bytes,
        content_type: str | None,
        url: str | None,
        options: ReadOptions,
        view: View,
        deadline: Deadline,
    ) -> Page:
        if not isinstance(body, bytes | bytearray | memoryview):
            raise InvalidInputError(
                f"body must be bytes, not {type(body).__name__}; encode text, or read the file as rb"
            )
        body = bytes(body)
        content_type = optional_text("content_type", content_type)
        url = optional_text("url", url)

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
        return self._parts.excerpt(key, load, view, deadline)
