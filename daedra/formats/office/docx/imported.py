"""HTML and text that a generator put into a document (`altChunk`), for Word to convert when it opens the file."""

from __future__ import annotations

import email
from collections.abc import Iterator

from .... import markdown
from ....text.decoding import decode
from ...html.render.renderer import render
from ...html.tree.parser import parse
from ..ooxml.blocks import Block
from ..ooxml.output import Output

_HTML = ("htm", "html", "xhtml")
_WEB_ARCHIVES = ("mht", "mhtml")
EXTENSIONS = (*_HTML, *_WEB_ARCHIVES, "txt")


def imported_blocks(body: bytes, extension: str, output: Output) -> Iterator[Block]:
    if extension in _HTML:
        yield _from_html(body, None, output)
    elif extension in _WEB_ARCHIVES:
        for page in email.message_from_bytes(body).walk():
            if page.get_content_type() == "text/html" and isinstance(html := page.get_payload(decode=True), bytes):
                yield _from_html(html, page.get_content_charset(), output)
    else:
        yield Block(markdown.escape(decode(body).text))


def _from_html(body: bytes, charset: str | None, output: Output) -> Block:
    root = parse(decode(body, charset, is_html=True).text, output.deadline)
    rendering = render([root], base_url=None, include_images=output.options.include_images, deadline=output.deadline)
    for url in rendering.links:
        output.link(url)
    return Block(rendering.markdown, "markdown")
