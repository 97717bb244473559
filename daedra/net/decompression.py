"""Undoing gzip and deflate. urllib3 can do it too, but does not notice when the stream's end is missing."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from http.client import IncompleteRead

ENCODINGS = ("gzip", "x-gzip", "deflate")
_GZIP_SIGNATURE = b"\x1f\x8b"
_WITH_HEADER, _WITHOUT_HEADER = 32 + zlib.MAX_WBITS, -zlib.MAX_WBITS
# A small input may unpack to any size, so the output comes in pieces that the caller can count.
_PIECE_BYTES = 1_000_000


def decompress(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Raises zlib.error for a damaged stream, and IncompleteRead for one that stops early."""
    stream = None
    waiting = b""
    for chunk in chunks:
        waiting += chunk
        while waiting:
            if stream is None or stream.eof:
                if len(waiting) < len(_GZIP_SIGNATURE):
                    break
                # Another gzip member may follow the first. Anything else there is ignored, as browsers do.
                if stream is not None and not waiting.startswith(_GZIP_SIGNATURE):
                    return
                # Some servers send "deflate" without zlib's header, whose first byte ends in 8.
                is_bare = encoding == "deflate" and waiting[0] & 0x0F != 8 and not waiting.startswith(_GZIP_SIGNATURE)
                stream = zlib.decompressobj(_WITHOUT_HEADER if is_bare else _WITH_HEADER)
            yield stream.decompress(waiting, _PIECE_BYTES)
            waiting = stream.unused_data if stream.eof else stream.unconsumed_tail
    if stream is not None:
        yield stream.flush()
    is_cut_in_signature = waiting == _GZIP_SIGNATURE[:1]
    if is_cut_in_signature or (waiting if stream is None else not stream.eof):
        raise IncompleteRead(b"")
