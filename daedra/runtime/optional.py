"""Dependencies are imported on first use, so that a missing one disables only its own feature."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import ConfigError

# Import name to the name that pip knows, where they differ.
PACKAGE_NAMES = {
    "bs4": "beautifulsoup4",
    "anydoc": "firecrawl-anydoc",
    "Crypto": "pycryptodome",
    "docx": "python-docx",
    "socks": "PySocks",
}


@contextmanager
def dependencies_of(feature: str) -> Iterator[None]:
    """Wrap import statements; a missing or broken package becomes an error that says how to install it."""
    try:
        yield
    except ImportError as error:
        module = (error.name or "").partition(".")[0]
        package = PACKAGE_NAMES.get(module, module)
        cause = "" if isinstance(error, ModuleNotFoundError) else f" ({error})"
        raise ConfigError(
            f"{feature} needs the package {package}{cause}; install it with: pip install {package}"
        ) from error
