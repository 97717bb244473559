"""Rewrite the markup that `html.parser` reads differently from one Python release to the next.

Security fixes have changed where it ends comments and scripts, and how it decodes character references in attributes.
After `normalize`, every release reads these as the HTML standard says. The changes are marked with control characters,
and `restore` undoes them in whatever turns out to be text.
"""

from __future__ import annotations

import re

#: The content of these elements is text, even where it looks like markup.
RAW_TEXT_TAGS = ("script", "style", "title", "textarea", "xmp", "iframe", "noembed", "noframes", "plaintext")
#: Stands for `&`, so that the parser decodes no character reference itself.
AMPERSAND = "\x01"
#: Inserted into a sequence of characters to keep the parser from recognising it.
SEPARATOR = "\x02"
# Stands for `--!>`.
_BANG_COMMENT_END = SEPARATOR + SEPARATOR + "-->"

# One pattern finds all of these, because a pass over the page costs far more than the few matches in it.
_TROUBLESOME_MARKUP = re.compile(
    rf"""<(?:
        # The standard reads `<![`, `<!-->`, `<!--->`, `</ ` and `</>` as comments that end at the next `>`.
        !(?=\[|---?>) | /(?=[\s>])
        # Older releases do not end a script at `</script x>`.
      | /(?=[a-zA-Z]+[\s/])(?P<raw_text_end>(?i:{"|".join(RAW_TEXT_TAGS)}))[\s/][^<>]*>
    )""",
    re.ASCII | re.VERBOSE,
)
# Older releases end a comment at `-- >`, and not at `--!>`.
_DISPUTED_COMMENT_END = re.compile(r"--(?:!>|(?=\s+>))")
_COMMENTED_SCRIPT = re.compile(r"<[sS](?i:cript)[^<>]{0,200}>[\s/]*(?=<!--)", re.ASCII)
_SCRIPT_MARK = re.compile(r"</?script(?=[\s/>])|-->", re.ASCII | re.IGNORECASE)


def normalize(html: str) -> str:
    for control in ("\0", AMPERSAND, SEPARATOR):
        # `in` is faster than a `replace` that finds nothing.
        if control in html:
            html = html.replace(control, "")
    if "\r" in html:
        html = html.replace("\r\n", "\n").replace("\r", "\n")
    html = _hide_nested_script_ends(html)
    html = _TROUBLESOME_MARKUP.sub(_rewrite_markup, html)
    html = _DISPUTED_COMMENT_END.sub(_rewrite_comment_end, html)
    return html.replace("&", AMPERSAND)


def restore(text: str) -> str:
    """A piece of normalized HTML as the page wrote it."""
    if SEPARATOR in text:
        text = text.replace(_BANG_COMMENT_END, "--!>").replace(SEPARATOR, "")
    return text.replace(AMPERSAND, "&")


def _rewrite_markup(match: re.Match[str]) -> str:
    if match["raw_text_end"]:
        return f"</{match['raw_text_end']}>"
    return match.group() + SEPARATOR


def _rewrite_comment_end(match: re.Match[str]) -> str:
    return _BANG_COMMENT_END if match.group() == "--!>" else f"--{SEPARATOR}"


def _hide_nested_script_ends(html: str) -> str:
    """A script that opens with `<!--` may write a whole script element without ending itself. No release knows this."""
    pieces = []
    copied = position = 0
    while script := _COMMENTED_SCRIPT.search(html, position):
        is_nested = False
        position = len(html)
        for mark in _SCRIPT_MARK.finditer(html, script.end()):
            found = mark.group().lower()
            if found == "<script":
                is_nested = True
            elif found == "</script" and is_nested:
                is_nested = False
                pieces.append(html[copied : mark.start() + 1])
                copied = mark.start() + 1
            else:
                position = mark.end()
                break
    return SEPARATOR.join([*pieces, html[copied:]])
