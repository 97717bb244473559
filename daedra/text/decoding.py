"""Bytes to text."""

from __future__ import annotations

import logging
import re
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
# Guessing takes a tenth of a second for each megabyte and cannot be interrupted, so a long text is judged by a sample.
_SAMPLE_BYTES = 500_000
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
# In every encoding but UTF-16 and UTF-32, these bytes are whole characters.
_WHITE_SPACE = re.compile(rb"\s")


class Decoded(NamedTuple):
    text: str
    encoding: str
    #: The encoding is not UTF-8, and was not declared by a header, a byte-order mark or the markup.
    guessed: bool
    #: Some bytes are not valid in the declared encoding, and became U+FFFD.
    damaged: bool = False


def decode(body: bytes, charset: str | None = None, *, is_html: bool = False) -> Decoded:
    """`charset` is the one that the Content-Type names, if any."""
    if len(body) > 4 * _SAMPLE_BYTES and not charset and (sample := _sample(body)):
        guess = _decode_whole(sample, None, is_html)
        if guess.guessed:
            with suppress(LookupError, ValueError):
                return guess._replace(text=body.decode(guess.encoding))
    return _decode_whole(body, charset, is_html)


def _sample(body: bytes) -> bytes | None:
    """The opening, which may declare an encoding, and the first stretch that is not ASCII."""
    if body.isascii() or b"\0" in body[:_SAMPLE_BYTES]:
        return None
    first = _NOT_ASCII.search(body)
    end = first and _WHITE_SPACE.search(body, first.start() + _SAMPLE_BYTES)
    if not (first and end):
        return None
    return body[: min(first.start(), _SAMPLE_BYTES)] + body[first.start() : end.start()]


def _decode_whole(body: bytes, charset: str | None, is_html: bool) -> Decoded:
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
