"""Bytes to text."""

from __future__ import annotations

from typing import NamedTuple

from .optional import dependencies_of


class Decoded(NamedTuple):
    text: str
    encoding: str
    #: Neither UTF-8 nor declared by a header, a byte-order mark or the markup.
    guessed: bool


def decode(body: bytes, charset: str | None = None, *, is_html: bool = False) -> Decoded:
    """`charset` is the one that the Content-Type names, if any."""
    with dependencies_of("Reading text"):
        from bs4 import UnicodeDammit

    # As user encodings these rank below a byte-order mark, as in browsers, and above a statistical guess.
    dammit = UnicodeDammit(body, user_encodings=[charset, "utf-8"] if charset else ["utf-8"], is_html=is_html)
    encoding = (dammit.original_encoding or "utf-8").lower()
    stated = (charset, dammit.detector.sniffed_encoding, dammit.detector.declared_encoding, "utf-8")
    return Decoded(dammit.unicode_markup or "", encoding, encoding not in {name.lower() for name in stated if name})
