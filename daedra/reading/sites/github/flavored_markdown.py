"""Markdown as GitHub shows it: with its HTML converted, its comments removed and its links absolute. Code is kept."""

from __future__ import annotations

import re
from urllib.parse import urljoin

from ....markdown.block_reader import read_blocks
from ....markdown.inline_reader import rewrite_addresses
from ..base import SiteContext
from ..common.bodies import from_html

# The patterns match code spans only so that a search passes over them.
_CODE_SPAN = r"(?P<ticks>`{1,5})[^\n]{1,1000}?(?P=ticks)"
_COMMENT = rf"(?s){_CODE_SPAN}|(?P<comment><!--(?:(?!<!--).)*?-->\n?)"
_SUMMARY = r"<summary\b(?:(?!<summary\b).|\n(?!\n)){0,1000}?</summary>"
# People write logs and Markdown right below a summary, so only the frame of a collapsed section is taken for HTML.
_DETAILS_FRAME = rf"^(?:(?:</?details\b[^<>]*>|{_SUMMARY})\s{{0,8}}?){{1,4}}$\n?"
# A block starts with a block's tag, or with a line that has only links and pictures.
_BLOCK_START = r"^(?:</?(?:blockquote|center|details|div|h[1-6]|[ou]l|p|picture|summary|table)[ >]|<(?:a|img) .*> *$)"
# A blank line ends it, unless a part of a table follows.
_BLOCK_REST = r".*(?:\n.+|\n+(?= *<(?:/table|/?t[dhr]|/?tbody)\b).+)*"
_LINK_OR_PICTURE = r"<img [^<>]*>|<a [^<>]*>(?:[^<>\[\]`*_\n]|<img [^<>]*>){1,500}</a>"
_HTML = rf"(?m)(?P<frame>{_DETAILS_FRAME})|(?P<html>{_BLOCK_START}{_BLOCK_REST}|{_LINK_OR_PICTURE})|{_CODE_SPAN}"
_REPOSITORY_ROOT = r"https://(?:github\.com/[^/]+/[^/]+/blob|raw\.githubusercontent\.com/[^/]+/[^/]+)/[^/]+"


def from_markdown(text: str, context: SiteContext, *, link_base: str, image_base: str | None = None) -> str:
    def converted(found: re.Match[str]) -> str:
        if found["frame"]:
            return f"\n{from_html(found[0], None, context)}\n\n"
        return from_html(found[0], None, context) if found["html"] else found[0]

    def absolute(address: str, is_image: bool) -> str | None:
        if is_image and not context.options.include_images:
            return None
        return _resolved(address, image_base if is_image and image_base else link_base)

    def tidy(prose: str) -> str:
        visible = re.sub(_COMMENT, lambda found: "" if found["comment"] else found[0], prose)
        return re.sub(r"\n{3,}", "\n\n", rewrite_addresses(re.sub(_HTML, converted, visible), absolute))

    source = text.replace("\r\n", "\n").replace("\r", "\n")
    blocks = read_blocks(source, deadline=context.deadline)
    pieces, position = [], 0
    for code in sorted([*blocks.fences, *blocks.indented_code]):
        pieces += [tidy(source[position : code.start]), source[code.start : code.end]]
        position = code.end
    return ("".join(pieces) + tidy(source[position:])).strip("\n")


def _resolved(address: str, base: str) -> str:
    if address.startswith("#"):
        return address
    # In a file, a leading slash means the root of its repository, not that of the host.
    root = re.match(_REPOSITORY_ROOT, base)
    if root and re.match(r"/(?!/)", address):
        return root[0] + address
    try:
        return urljoin(base, address)
    except ValueError:
        return address
