"""Opening pickles of the first release. A pickle names the module of each class, and some classes have moved."""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType


class _FormerModule(ModuleType):
    """Gives the classes that a module once had, and imports their present module only then."""

    def __init__(self, name: str, present_name: str, classes: tuple[str, ...]) -> None:
        super().__init__(name)
        self._present_name = present_name
        self._classes = classes

    def __getattr__(self, name: str) -> object:
        if name not in self._classes:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return getattr(import_module(self._present_name), name)


def register_former_modules(package: str) -> None:
    for former, present, classes in (
        ("pace", "models.pace", ("Pace",)),
        ("results", "models.results", ("BackendReport", "SearchResponse", "SearchResult")),
        ("reading.page", "models.page", ("Heading", "Page", "Part")),
        ("reading.source", "models.source", ("Anchor",)),
    ):
        name = f"{package}.{former}"
        sys.modules.setdefault(name, _FormerModule(name, f"{package}.{present}", classes))
