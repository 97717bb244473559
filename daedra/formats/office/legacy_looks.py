"""Raised and white text in RTF, OpenDocument and EPUB, whose looks the legacy converter ignores.

Before the conversion, raised text is put between two private-use characters, which become a superscript afterwards.
White text is taken out only if the file has nothing that could give it a dark ground.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from ...markdown.spans import superscript
from ...runtime.deadline import Deadline

WHITE_LEFT_OUT = "White text on a white page is left out."

_START, _END = "\uf8f0", "\uf8f1"
_MARKED = re.compile(f"{_START}([^{_START}{_END}]*){_END}")

# In half points. A smaller rise only adjusts the baseline.
_MIN_RISE, _DEFAULT_RISE = 4, 6
_RTF_MARKED = rb"{\uc0\u-1808 }%s{\uc0\u-1807 }"
_RTF_TOKEN = re.compile(
    rb"(?P<text>(?:[^\\{}]+|\\'[0-9a-fA-F]{2}|\\u-?\d+ ?|\\[\\{}~_]){1,1000})"
    rb"|\\(?P<word>[a-zA-Z]+|\*)(?P<number>-?\d{1,9})? ?|\\?.",
    re.S,
)
_RTF_COLOUR_TABLE = re.compile(rb"\\colortbl([^}]{0,10000})")
_RTF_GROUND = re.compile(
    rb"\\(?:cb|(?:ch|cl|tr|tscell)?cbpat(?:raw)?|highlight|(?:ch|cl)?sh(?:a)?d(?:i)?ng)[1-9]|\\(?:shp|pict)\b"
)
_RTF_NOT_TEXT = {b"stylesheet", b"listtable", b"fonttbl", b"colortbl", b"info", b"fldinst", b"pict", b"*"}

_SUP = re.compile(rb"<sup(?:\s[^<>]*)?>(?:<(?:i|b|em|span)\b[^<>]*>)*(?P<text>[^<>]+)")
_ODF_STYLE = re.compile(rb'<style:style\s[^<>]*?style:name="([^"<>]+)"[^<>]*>((?:\s*<style:[\w-]+-properties[^<>]*>)+)')
_ODF_RUN = re.compile(rb'<text:(?:span|p|h)\s[^<>]*?text:style-name="(?P<style>[^"<>]+)"[^<>]*(?<!/)>(?P<text>[^<>]+)')
_ODF_RAISED = re.compile(rb'text-position="(?:super|[1-9])')
_ODF_WHITE = re.compile(rb'(?i)fo:color="#ffffff"')
_ODF_GROUND = re.compile(rb'(?i)background-color="#(?!ffffff)|<draw:|draw:fill="(?!none)|xlink:href="Pictures/')


@dataclass(frozen=True)
class _Look:
    is_raised: bool = False
    is_white: bool = False
    is_text: bool = True


def with_superscripts(converted: str) -> str:
    def raised(match: re.Match[str]) -> str:
        text = match[1].strip()
        letter_follows = match.string[match.end() : match.end() + 1].isalpha() and not match[1].endswith(" ")
        return match[1].replace(text, superscript(text, enclose=letter_follows), 1) if text else match[1]

    return _MARKED.sub(raised, converted.replace(_END + _START, ""))


def white_rtf_colours(rtf: bytes) -> set[int]:
    table = _RTF_COLOUR_TABLE.search(rtf)
    colours = table[1].split(b";") if table else []
    return {index for index, colour in enumerate(colours) if colour.count(b"255") == 3}


def marked_rtf(rtf: bytes, deadline: Deadline) -> tuple[bytes, bool]:
    """The file, which must have no raw binary data, and whether white text was taken out."""
    white = set() if _RTF_GROUND.search(rtf) else white_rtf_colours(rtf)
    look, outer_looks = _Look(), list[_Look]()
    marked, left_out = bytearray(), False
    for token in _RTF_TOKEN.finditer(rtf):
        deadline.check()
        piece, word, number = token[0], token["word"], token["number"]
        if piece == b"{":
            outer_looks.append(look)
        elif piece == b"}" and outer_looks:
            look = outer_looks.pop()
        elif word in _RTF_NOT_TEXT:
            look = replace(look, is_text=False)
        elif word in (b"footnote", b"shptxt"):
            look = _Look()
        elif word == b"plain":
            look = _Look(is_text=look.is_text)
        elif word in (b"super", b"sub", b"nosupersub"):
            look = replace(look, is_raised=word == b"super" and number != b"0")
        elif word == b"up" and int(number or _DEFAULT_RISE) >= _MIN_RISE:
            look = replace(look, is_raised=True)
        elif word == b"up" and number == b"0":
            look = replace(look, is_raised=False)
        elif word == b"cf":
            look = replace(look, is_white=int(number or 0) in white)
        elif token["text"] and look.is_text and piece.strip():
            if look.is_white:
                piece, left_out = b"{ }", True
            elif look.is_raised:
                piece = _RTF_MARKED % piece
        marked += piece
    return bytes(marked), left_out


def marked_xhtml(chapter: bytes) -> bytes:
    return _SUP.sub(_with_marked_text, chapter)


def marked_opendocument(content: bytes, styles: bytes, *, is_on_paper: bool) -> tuple[bytes, bool]:
    """`content.xml`, and whether white text was taken out. Slides and sheets are not on paper."""
    properties = dict(_ODF_STYLE.findall(styles) + _ODF_STYLE.findall(content))
    raised = {name for name, found in properties.items() if _ODF_RAISED.search(found)}
    white = {name for name, found in properties.items() if _ODF_WHITE.search(found)}
    if not is_on_paper or _ODF_GROUND.search(content) or _ODF_GROUND.search(styles):
        white.clear()
    left_out = False

    def changed(run: re.Match[bytes]) -> bytes:
        nonlocal left_out
        if run["style"] in white:
            left_out = True
            return run[0].removesuffix(run["text"]) + b" "
        return _with_marked_text(run) if run["style"] in raised else run[0]

    return _ODF_RUN.sub(changed, content), left_out


def _with_marked_text(run: re.Match[bytes]) -> bytes:
    return b"%s&#%d;%s&#%d;" % (run[0].removesuffix(run["text"]), ord(_START), run["text"], ord(_END))
