"""Bytes to text."""

from __future__ import annotations

import logging
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from ..runtime.optional import dependencies_of

if TYPE_CHECKING:
    from bs4 import UnicodeDammit

# On the web these labels mean a superset of the codec that Python knows by them (WHATWG Encoding).
_WEB_LABELS = {"iso-8859-1": "windows-1252", "latin1": "windows-1252", "gb2312": "gb18030", "shift_jis": "cp932"}
# Text that claims to be ASCII and is not says nothing about its encoding.
_ASCII = ("ascii", "us-ascii")
# A few accents cannot tell these encodings from windows-1252, which far more files are in. With them as candidates,
# nearly half of all Western files were misread, "Muñoz" as "Muńoz". In their place, windows-1252 is taken.
_NEVER_GUESSED = (
    *("windows-1250", "windows-1257", "windows-1258", "cp1250", "cp1257", "cp1258", "hp_roman8"),
    *("cp437", "cp775", "cp850", "cp852", "cp857", "cp858", "ibm437", "ibm775", "ibm850", "ibm852", "ibm857"),
    *("mac_iceland", "mac_latin2", "mac_roman", "mac_turkish", "maciceland", "maclatin2", "macroman", "macturkish"),
    *("iso8859_2", "iso8859_3", "iso8859_4", "iso8859_10", "iso8859_13", "iso8859_14", "iso8859_16"),
)


class Decoded(NamedTuple):
    text: str
    encoding: str
    #: The encoding is not UTF-8, and was not declared by a header, a byte-order mark or the markup.
    guessed: bool
    #: Some bytes are not valid in the declared encoding, and became U+FFFD.
    damaged: bool = False


def decode(body: bytes, charset: str | None = None, *, is_html: bool = False) -> Decoded:
    """`charset` is the one that the Content-Type names, if any."""
    # As in browsers, a byte-order mark overrides these encodings, and a statistical guess comes only after them.
    tried_first = [charset, "utf-8"] if charset else ["utf-8"]
    excluded = [name for name in _NEVER_GUESSED if name != charset]
    dammit = _decoder()(body, user_encodings=tried_first, exclude_encodings=excluded, is_html=is_html)
    encoding = dammit.original_encoding or "utf-8"
    stated = (dammit.detector.sniffed_encoding, charset, dammit.detector.declared_encoding)
    declared = next(filter(None, (dammit.find_codec(name) for name in stated if name)), None)
    nothing_fits = dammit.contains_replacement_characters
    if declared and declared not in _ASCII and (nothing_fits or encoding not in (declared, "utf-8")):
        # One stray byte is no reason to doubt the declaration, nor is an encoding that would never be guessed.
        # A name that is not a text encoding is.
        with suppress(LookupError, ValueError):
            text = dammit.markup.decode(declared, "replace")
            return Decoded(text, declared, guessed=False, damaged="\ufffd" in text)
    guessed = nothing_fits or all(dammit.find_codec(name) != encoding for name in (*stated, "utf-8") if name)
    return Decoded(dammit.unicode_markup or "", encoding, guessed)


@cache
def _decoder() -> type[UnicodeDammit]:
    with dependencies_of("Reading text"):
        from ..runtime.soup import UnicodeDammit

    # Without any handler, Python would print its warning about each damaged page on the caller's stderr.
    logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())

    class WebDammit(UnicodeDammit):
        CHARSET_ALIASES = UnicodeDammit.CHARSET_ALIASES | _WEB_LABELS

    return WebDammit
