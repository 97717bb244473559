"""Text that people wrote on a site, in HTML or Markdown, prepared as one part of a longer document."""

from __future__ import annotations

import re
from contextlib import closing, suppress
from urllib.parse import urljoin

from .... import markdown
from ....markdown.block_reader import read_blocks
from ....markdown.inline_reader import rewrite_addresses
from ....markdown.outline import changed_outside_code
from ..base import SiteContext

# Code spans are matched only so that the search passes over them.
_CODE_SPAN_OR_COMMENT = r"(?s)(`{1,5})[^\n]{1,1000}?\1|(?P<comment><!--(?:(?!<!--).)*?-->\n?)"
# A block of HTML starts with a block's tag, or with a line that has only links and pictures. A blank line ends it.
_HTML_BLOCK = r"(?m)^(?:</?(?:center|details|div|h[1-6]|p|picture|summary|table)[ >]|<(?:a|img) .*> *$).*(?:\n.+)*"
_FENCE_MARKS = r"`{3,}|~{3,}"


def from_html(fragment: str, base_url: str, context: SiteContext) -> str:
    """All of an HTML fragment as Markdown."""
    from ....formats.html.document import Document
    from ....formats.html.render import render

    with closing(Document(fragment, context.deadline)) as document:
        images = context.options.include_images
        return render([document.body], base_url=base_url, include_images=images, deadline=context.deadline).markdown


def from_markdown(text: str, context: SiteContext, *, link_base: str, image_base: str | None = None) -> str:
    """Markdown as a site shows it: with its HTML converted or removed, and absolute links. Code is kept."""

    def absolute(address: str, is_image: bool) -> str | None:
        if is_image and not context.options.include_images:
            return None
        base = image_base if is_image and image_base else link_base
        with suppress(ValueError):
            return address if address.startswith("#") else urljoin(base, address)
        return address

    def tidy(prose: str) -> str:
        visible = re.sub(_CODE_SPAN_OR_COMMENT, lambda found: "" if found["comment"] else found[0], prose)
        converted = re.sub(_HTML_BLOCK, lambda found: from_html(found[0], link_base, context), visible)
        return re.sub(r"\n{3,}", "\n\n", rewrite_addresses(converted, absolute))

    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return changed_outside_code(lines, tidy, context.deadline).strip("\n")


def below_heading(text: str, level: int, context: SiteContext) -> str:
    """Markdown that stays inside a section of this level: its headings are lowered, and an open fence is closed."""
    text = _with_fence_closed(text, context)
    headings = [block for block in read_blocks(text, deadline=context.deadline).headings if block.depth == 0]
    shift = max(0, level + 1 - min((block.level for block in headings), default=0))
    pieces, position = [], 0
    for block in headings:
        new_level = block.level + shift
        # Markdown has six levels. A heading that would be lower becomes a line in bold.
        line = markdown.heading(new_level, block.markup) if new_level <= 6 else f"**{block.markup.strip()}**\n"
        pieces += [text[position : block.span.start], line, "\n" if text[block.span.end - 1] == "\n" else ""]
        position = block.span.end
    return ("".join(pieces) + text[position:]).rstrip()


def _with_fence_closed(text: str, context: SiteContext) -> str:
    """A fence is open if it swallows a line that is added after the text."""
    fences = read_blocks(text + "\n\nnext\n", deadline=context.deadline).fences
    if not fences or fences[-1].end <= len(text) + 2:
        return text
    marks = re.search(_FENCE_MARKS, text[fences[-1].start :])
    return f"{text}\n{marks[0]}" if marks else text
