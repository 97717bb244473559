"""Every use of a name that pypdf keeps private, and may therefore change in any release.

pypdf has no public way to its encoding tables and font metrics. Importing this module checks that the installed
version has them all, so that an unsuitable version is reported as such, and not as a damaged PDF.
"""

from __future__ import annotations

from typing import Any

import pypdf
from pypdf.generic import DictionaryObject, StreamObject

from ....errors import ConfigError

# The same bounds as in setup.cfg.
REQUIREMENT = "pypdf>=7,<8"

try:
    # This one is public, but older versions lack it.
    from pypdf import apply_configuration  # noqa: F401
    from pypdf._cmap import get_encoding
    from pypdf._codecs import adobe_glyphs, charset_encoding
    from pypdf._codecs.core_font_metrics import CORE_FONT_METRICS
    from pypdf._crypt_providers import crypt_provider

    #: Adobe's glyph names, such as `/eacute`, with their characters.
    GLYPH_NAMES: dict[str, str] = adobe_glyphs
    #: The character for each code of the font Symbol.
    SYMBOL_ENCODING: list[str] = charset_encoding["/Symbol"]
    #: Whether pypdf found a package that decrypts AES.
    CAN_DECRYPT_AES = crypt_provider[0] in ("cryptography", "pycryptodome")
    _STANDARD_WIDTHS = {name: metrics.character_widths for name, metrics in CORE_FONT_METRICS.items()}
    _HELVETICA_WIDTHS = _STANDARD_WIDTHS["Helvetica"]
    # Fail now if streams no longer have the attribute that `stored_length` reads.
    _ = StreamObject()._data
except (ImportError, AttributeError, KeyError) as error:
    raise ConfigError(
        f"Reading PDF does not work with pypdf {pypdf.__version__} ({error}); "
        f'install a version that does with: pip install --upgrade "{REQUIREMENT}"'
    ) from error


def font_encoding(font: dict[str, Any]) -> tuple[str | dict[int, str], dict[Any, Any]]:
    """A font's encoding (the name of a codec, or a table by code) and its /ToUnicode map."""
    return get_encoding(font or DictionaryObject())  # type: ignore[arg-type]


def standard_widths(font_name: str) -> dict[str, float]:
    """Widths by character for one of the 14 standard fonts. Any other font gets those of Helvetica."""
    return _STANDARD_WIDTHS.get(font_name, _HELVETICA_WIDTHS)


def stored_length(stream: object) -> int:
    """The length of a stream as the file stores it, before it is decompressed."""
    return len(stream._data) if isinstance(stream, StreamObject) else 0


def stored_bytes(stream: StreamObject) -> bytes:
    """A stream as the file stores it, before it is decompressed."""
    return stream._data
