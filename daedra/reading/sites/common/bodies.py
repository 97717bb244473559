"""Text that people wrote on a site, prepared as one part of a longer document."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import closing

from .... import markdown
from ....markdown.block_reader import read_blocks
from ..base import SiteContext

_FENCE_MARKS = r"`{3,}|~{3,}"
# These end each kind of HTML in which Markdown has no headings.
_ENDS_OF_RAW_HTML = ("-->", "?>", "</pre>", "]]>")


def from_html(fragment: str, base_url: str | None, context: SiteContext) -> str:
    """All of an HTML fragment as Markdown. Without `base_url`, its links stay as they are written."""
    from ....formats.html.render.renderer import render
    from ....formats.html.tree.document import Document

    with closing(Document(fragment, context.deadline)) as document:
        images = context.options.include_images
        return render([document.body], base_url=base_url, include_images=images, deadline=context.deadline).markdown


def picture_notice(source: str) -> str:
    """For a post of which no text is left, so that a screenshot does not read as an empty post."""
    return "(Only a picture. The option include_images gives its address.)" if re.search(r"<img\b|!\[", source) else ""


def below_heading(
    text: str, level: int, context: SiteContext, *, is_reserved: Callable[[str], bool] = lambda heading: False
) -> str:
    """Markdown that stays inside a section of this level: its headings are lowered, and an open block is closed.

    A heading becomes a line in bold if it would be lower than Markdown's six levels, or if `is_reserved` says so.
    """
    text = _closed(text, context)
    headings = read_blocks(text, deadline=context.deadline).headings
    shift = max(0, level + 1 - min((block.level for block in headings if block.depth == 0), default=0))
    pieces, position = [], 0
    for block in headings:
        new_level = block.level + shift
        bold = f"**{block.markup.strip()}**\n"
        if is_reserved(block.markup):
            line = bold
        elif block.depth == 0:
            line = markdown.heading(new_level, block.markup) if new_level <= 6 else bold
        else:
            continue  # A heading in a quote or a list item does not end the section around it.
        pieces += [text[position : block.span.start], line, "\n" if text[block.span.end - 1] == "\n" else ""]
        position = block.span.end
    return ("".join(pieces) + text[position:]).rstrip()


def _closed(text: str, context: SiteContext) -> str:
    """With the end of a fence or of raw HTML, such as a pasted `<?php`, that would hide all later headings."""

    def is_closed(candidate: str) -> bool:
        headings = read_blocks(f"{candidate}\n\n# next\n", deadline=context.deadline).headings
        return bool(headings) and headings[-1].span.start > len(candidate)

    if is_closed(text):
        return text
    fences = read_blocks(text, deadline=context.deadline).fences
    fence_marks = re.findall(_FENCE_MARKS, text[fences[-1].start :])[:1] if fences else []
    return next(filter(is_closed, (f"{text}\n{end}" for end in (*fence_marks, *_ENDS_OF_RAW_HTML))), text)
