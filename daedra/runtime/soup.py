"""Beautiful Soup, imported without lxml where that matters. Import `bs4` and `soupsieve` only after this module.

Beautiful Soup imports lxml if it is installed, although daedra never parses with it. On free-threaded Python that
import turns the interpreter's lock back on, for the whole process.
"""

from __future__ import annotations

import importlib
import sys
from typing import Any

from .cores import threads_run_in_parallel

_LXML_BUILDER = "bs4.builder._lxml"


def _import_without_lxml() -> None:
    # An entry of None makes an import fail, and Beautiful Soup then goes on as if lxml were not installed.
    sys.modules[_LXML_BUILDER] = None  # type: ignore[assignment]
    try:
        from bs4 import builder
    finally:
        del sys.modules[_LXML_BUILDER]
    registry = builder.builder_registry
    plain_lookup = registry.lookup

    def lookup(*features: str) -> Any:
        """The program around daedra may use Beautiful Soup too. It gets lxml when it first asks for another parser."""
        if features != ("html.parser",):
            try:
                builder.register_treebuilders_from(importlib.import_module(_LXML_BUILDER))
            except ImportError:
                return plain_lookup(*features)
            vars(registry).pop("lookup", None)
        return plain_lookup(*features)

    registry.lookup = lookup  # type: ignore[method-assign]


if threads_run_in_parallel() and "bs4" not in sys.modules:
    _import_without_lxml()

from bs4 import BeautifulSoup, Tag, UnicodeDammit  # noqa: E402
from bs4.element import NavigableString  # noqa: E402

__all__ = ["BeautifulSoup", "NavigableString", "Tag", "UnicodeDammit"]
