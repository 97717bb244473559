"""Text, Markdown, CSV, XML and source code, which pass through unchanged."""

from __future__ import annotations

from ..errors import TooLargeError
from ..markdown.outline import Layout
from ..markdown.page_markers import read_page_markers
from ..models.source import Conversion, Source
from ..text.decoding import Decoded, decode
from .registry import FORMATS

#: For formats that are read line by line. Each line takes memory, however short it is.
MAX_LINES = 2_000_000


def convert(source: Source) -> Conversion:
    decoded = decode(source.body, source.charset)
    if source.media_type in FORMATS["markdown"].media_types:
        check_line_count(source.body)
        return from_markdown(decoded.text, source, encoding=decoded.encoding, notes=encoding_notes(decoded))
    return Conversion(decoded.text, encoding=decoded.encoding, notes=encoding_notes(decoded))


def from_markdown(
    content: str, source: Source, *, encoding: str | None = None, notes: tuple[str, ...] = ()
) -> Conversion:
    """A conversion of finished Markdown, with the title and the links that it holds."""
    layout = Layout(content, deadline=source.deadline)
    anchors = tuple(layout.anchors(source.url, source.deadline))
    links = tuple(dict.fromkeys(anchor.url for anchor in anchors))
    positions = read_page_markers(content)
    return Conversion(
        content, layout.title(), encoding=encoding, links=links, anchors=anchors, positions=positions, notes=notes
    )


def check_line_count(body: bytes) -> None:
    lines = body.count(b"\n") + body.count(b"\r") - body.count(b"\r\n")
    if lines > MAX_LINES:
        raise TooLargeError(f"the file has {lines:,} lines; the limit for its format is {MAX_LINES:,}")


def encoding_notes(decoded: Decoded) -> tuple[str, ...]:
    if decoded.damaged:
        return (f"Some bytes are not valid {decoded.encoding}, the declared encoding, and were replaced by U+FFFD.",)
    if not decoded.guessed:
        return ()
    return (
        f"The encoding was guessed to be {decoded.encoding}. If the text looks wrong, name the right one as the "
        'charset in --content-type, such as "text/plain; charset=windows-1252".',
    )
