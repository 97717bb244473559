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
    dammit = _decoder()(body, user_encodings=[charset, "utf-8"] if charset else ["utf-8"], is_html=is_html)
    encoding = dammit.original_encoding or "utf-8"
    stated = (dammit.detector.sniffed_encoding, charset, dammit.detector.declared_encoding)
    declared = next(filter(None, (dammit.find_codec(name) for name in stated if name)), None)
    if declared and declared not in _ASCII and encoding not in (declared, "utf-8"):
        # One stray byte is no reason to doubt the declaration. A name that is not a text encoding is.
        with suppress(LookupError, ValueError):
            return Decoded(dammit.markup.decode(declared, "replace"), declared, guessed=False, damaged=True)
    guessed = all(dammit.find_codec(name) != encoding for name in (*stated, "utf-8") if name)
    return Decoded(dammit.unicode_markup or "", encoding, guessed)


@cache
def _decoder() -> type[UnicodeDammit]:
    with dependencies_of("Reading text"):
        from bs4 import UnicodeDammit

    # Without any handler, Python would print its warning about each damaged page on the caller's stderr.
    logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())

    class WebDammit(UnicodeDammit):
        CHARSET_ALIASES = UnicodeDammit.CHARSET_ALIASES | _WEB_LABELS

    return WebDammit
