"""A file that is compressed with gzip."""

from __future__ import annotations

import gzip
import io
import zlib

from ..errors import ExtractionError, TooLargeError
from ..models.source import MAX_BODY_BYTES

GZIP_SIGNATURE = b"\x1f\x8b"


def gunzip(body: bytes) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
    except EOFError as error:
        raise ExtractionError("the gzip file is truncated: its end is missing") from error
    except (OSError, zlib.error) as error:
        raise ExtractionError(f"the gzip file is damaged ({error})") from error
    if len(unpacked) > MAX_BODY_BYTES:
        raise TooLargeError(f"the gzip file unpacks to more than the limit of {MAX_BODY_BYTES:,} bytes")
    return unpacked
