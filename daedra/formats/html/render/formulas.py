"""Formulas as TeX: the source that the page carries, or else a translation of its MathML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from ....text.printable import without_tag_characters
from ..tree.document import squeeze
from ..tree.lookahead import first_elements
from ..tree.node import Node, word_set
from .drawn_formulas import read_drawing
from .mathml import local_name, read_mathml

_TEX_ENCODINGS = word_set("application/x-tex application/x-latex tex latex")
_DISPLAY_CLASSES = word_set(
    "display katex-display math-block math-display mwe-math-element-block mwe-math-fallback-image-display"
)
_IMAGE_CLASSES = word_set("latex math mwe-math-fallback-image-display mwe-math-fallback-image-inline tex")
_DELIMITERS = (("\\[", "\\]", True), ("$$", "$$", True), ("\\(", "\\)", False), ("$", "$", False))
#: Attributes in which pages keep the TeX of a formula that they draw.
TEX_ATTRIBUTES = ("alttext", "data-tex", "data-latex", "data-math", "data-formula", "data-equation")
_TEX_SERVICE = re.compile(r"(?<![a-z])(?:(?:la|mime|math)?tex|math|equations?|formulas?|codecogs)(?![a-z])|cht=tx")
_FORMULA_IMAGE_CLASS = re.compile(
    r"(?:img-|inline-?|display(?:ed)?-?|numbered)(?:formula|equation)|equation_image|Wirisformula"
)
_TEX_IN_QUERY = re.compile(r"[?&](?:latex|tex|math|chl|formula|from)=([^&]+)|\.(?:latex|cgi|image)\?(.+)")
_TEX_COMMAND = re.compile(
    r"(?<![\w:\\])\\(?:[a-zA-Z]+[{_^]|frac|sum|int|sqrt|cdot|times|approx|alpha|beta|pi\b)|[_^]\{"
)
_MATHEMATICAL = re.compile(r"[\\_^=+<>]|^\s?\w\s?$|^\w[\w(),.'|/*-]{0,11}$")
_TEX_IN_PROSE = re.compile(
    r"""\\\((?P<inline>(?:[^\\]|\\[^()])+)\\\)
      | \\\[(?P<display>(?:[^\\]|\\[^\[\]])+)\\\]
      | \$\$(?P<dollars>[^$]+)\$\$
      | (?P<environment>\\begin\{(?P<name>(?:align|alignat|eqnarray|equation|gather|multline)\*?)\}
                        (?:(?!\\begin\{(?P=name)\}).)+?\\end\{(?P=name)\})
        # Prices and shell variables have single dollars too, so there must be a command or a script between them.
      | (?<![\w$])\$(?=[^\s$])(?=[^$]*?(?:\\[a-zA-Z]|[_^]\{|\^\w|\b[a-zA-Z]_\w\b))(?P<dollar>[^$]*[^\s$])\$(?![\w{])""",
    re.VERBOSE | re.DOTALL,
)
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}")
_COMMENT = re.compile(r"(?<!\\)%.*")
# A space is added after these. TeX ignores it, and it keeps Markdown from seeing a tag, a link or an entity.
_LOOKS_LIKE_MARKUP = re.compile(r"<(?=[^\s=])|\](?=\()|&(?=#?\w+;)|`(?=`)")
_LINKS = word_set("a")
_DRAWING_CLASS = re.compile("math|katex|formula|equation", re.IGNORECASE)


class Formula(NamedTuple):
    tex: str
    display: bool
    #: The equation's number, by which the text refers to it.
    number: str = ""

    def markdown(self) -> str:
        tex = squeeze(_COMMENT.sub(" ", self.tex) if "\n" in self.tex else self.tex)
        tex = without_tag_characters(tex)
        if wrapped := _STYLE_WRAPPER.fullmatch(tex):
            tex = wrapped[1].strip()
        sign = "$$" if self.display else "$"
        if tex and self.number:
            tex += f" \\tag{{{self.number}}}"
        return tex and sign + _LOOKS_LIKE_MARKUP.sub(r"\g<0> ", tex) + sign


def is_tex_script(node: Node | str) -> bool:
    return not isinstance(node, str) and node.tag == "script" and node.attrs.get("type", "").startswith("math/tex")


def formula_in(node: Node) -> Formula | None:
    """The one formula that this element shows, though it may hold it as TeX, MathML and a drawing at once."""
    if is_tex_script(node):
        return Formula(node.text(), "display" in node.attrs["type"])
    inside = first_elements(node, 10)
    display = any(
        each.attrs.get("display") in ("block", "true") or _DISPLAY_CLASSES & _classes(each) for each in inside
    )
    for each in inside:
        if tex := _stated_tex(each):
            return Formula(tex, display)
    # MathJax puts the MathML for screen readers after its drawing.
    last = [each for child in node.children[-2:] if isinstance(child, Node) for each in first_elements(child, 3)]
    if math := next((each for each in (*inside, *last) if local_name(each) == "math"), None):
        return Formula(_annotation(math) or read_mathml(math), display)
    drawing = next((each for each in inside if each.tag == "mjx-container" or "katex-html" in _classes(each)), None)
    return Formula(read_drawing(drawing), display) if drawing else None


def formula_in_attribute(node: Node) -> Formula | None:
    """For an element with one of `TEX_ATTRIBUTES`. Spreadsheets and settings use the same names for other things."""
    tex = _stated_tex(node)
    if node.tag in ("body", "td", "th") or tex.startswith("=") or tex.lower() in ("", "true", "false"):
        return None
    inside = first_elements(node, 4)
    is_drawn = any(each.tag in ("img", "svg") or _DRAWING_CLASS.search(each.attrs.get("class", "")) for each in inside)
    if not is_drawn and not _MATHEMATICAL.search(tex):
        return None
    is_display = node.tag == "div" or any(_DISPLAY_CLASSES & _classes(each) for each in inside)
    return _delimited(tex.strip()) or Formula(tex, is_display)


def formula_in_image(image: Node) -> Formula | None:
    """The TeX that a picture of a formula has as its description, or in its address."""
    alt = (image.attrs.get("alt") or image.attrs.get("title", "")).strip().removeprefix("LaTeX: ")
    source = image.attrs.get("src", "")[:2000]
    if alt.startswith(("$", "\\")) and (delimited := _delimited(alt)):
        return delimited
    if _TEX_COMMAND.search(alt) or (alt and _FORMULA_IMAGE_CLASS.search(image.attrs.get("class", "")[:300])):
        return Formula(alt, display=False)
    if not _TEX_SERVICE.search(source):
        return None
    if query := _TEX_IN_QUERY.search(source):
        stated = unquote(query[1].replace("+", " ") if query[1] else query[2]).replace("&space;", " ")
        return Formula(alt if _MATHEMATICAL.search(alt) and len(alt) * 3 > len(stated) else stated, display=False)
    return Formula(alt, display=False) if re.search(r"[\\^=]|^\w$", alt) else None


def split_at_formulas(text: str) -> Iterator[str | Formula]:
    """Prose, and the TeX in it that the page leaves for a script to typeset."""
    position = 0
    for match in _TEX_IN_PROSE.finditer(text):
        inline = match["inline"] or match["dollar"]
        tex = inline or match["display"] or match["dollars"] or match["environment"]
        if _MATHEMATICAL.search(tex):
            yield text[position : match.start()]
            yield Formula(tex, display=not inline)
            position = match.end()
    yield text[position:]


def _delimited(text: str) -> Formula | None:
    for opening, closing, is_display in _DELIMITERS:
        if text.startswith(opening) and text.endswith(closing) and closing not in text[len(opening) : -len(closing)]:
            return Formula(text[len(opening) : -len(closing)], is_display)
    return None


def _classes(node: Node) -> set[str]:
    return set(node.attrs.get("class", "")[:300].split())


def _stated_tex(node: Node) -> str:
    if node.tag == "img":
        return node.attrs.get("alt", "") if _IMAGE_CLASSES & _classes(node) else ""
    return next(filter(None, map(node.attrs.get, TEX_ATTRIBUTES)), "")


def _annotation(math: Node) -> str:
    for node in math.elements():
        if local_name(node) == "annotation" and node.attrs.get("encoding", "").lower() in _TEX_ENCODINGS:
            return node.text()
    return ""


def formula_in_tex_element(node: Node) -> Formula | None:
    """For an element that only ever holds TeX, such as Distill's `d-math` and pandoc's `eq`."""
    text = node.attrs.get("data-value") or "".join([child for child in node.children if isinstance(child, str)])
    is_display = "block" in node.attrs or node.attrs.get("env") == "displaymath"
    is_display = is_display or node.attrs.get("data-katex-display") == "true"
    return (_delimited(text.strip()) or Formula(text, is_display)) if text.strip() else None


def source_in(node: Node) -> Formula | None:
    """TeX that the page leaves for a script to typeset, or an image of it."""
    if node.tag == "img":
        return formula_in(node)
    if not all(isinstance(child, str) or "eqno" in _classes(child) for child in node.children):
        return None
    text = "".join([child for child in node.children if isinstance(child, str)]).strip()
    if delimited := _delimited(text):
        number = "".join([child.text(_LINKS) for child in node.child_elements()])
        return delimited._replace(number=number.strip("() \n"))
    if text.startswith("\\begin{") or _classes(node) == {"math", "display"}:
        return Formula(text, display=True)
    return Formula(text, display=False) if _classes(node) == {"math", "inline"} else None
