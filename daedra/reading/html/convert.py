"""An HTML page to Markdown."""

from __future__ import annotations

from ...decoding import decode
from ...errors import BlockedError, NoTextError, TooLargeError
from ..source import MAX_HTML_BYTES, Conversion, Source
from . import addresses, metadata
from .challenge import vendor_of
from .document import Document
from .maintext.recovery import reveal
from .render import render
from .selector import select


def convert(source: Source) -> Conversion:
    if len(source.body) > MAX_HTML_BYTES:
        raise TooLargeError(f"the page has {len(source.body):,} bytes of HTML; the limit is {MAX_HTML_BYTES:,}")
    decoded = decode(source.body, source.charset, is_html=True)
    document = Document(decoded.text, source.deadline)
    if vendor := vendor_of(document):
        raise BlockedError(f"the site sent an anti-bot page from {vendor} instead of its content")
    base = addresses.base_url(document, source.url)
    refresh = addresses.refresh_url(document, source.url, base)
    anchors = addresses.anchors(document, base)
    reveal(document)
    nodes = select(document.root, source.options.selector) if source.options.selector else [document.body]
    rendering = render(nodes, base_url=base, include_images=source.options.include_images, deadline=source.deadline)
    if not rendering.markdown and not refresh:
        raise NoTextError("the page has no text; it may need JavaScript")
    return Conversion(
        rendering.markdown,
        title=metadata.title(document),
        author=metadata.author(document),
        published=metadata.published(document),
        language=metadata.language(document),
        encoding=decoded.encoding,
        links=rendering.links,
        anchors=anchors,
        canonical_url=addresses.canonical_url(document, base),
        refresh_url=refresh,
    )
