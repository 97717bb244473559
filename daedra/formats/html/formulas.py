"""Formulas as TeX: the source that the page carries, or else a translation of its MathML."""

from __future__ import annotations

import re
from typing import NamedTuple

from .document import squeeze
from .dom import Node, word_set
from .lookahead import first_elements

_TEX_ENCODINGS = word_set("application/x-tex application/x-latex tex latex")
_DISPLAY_CLASSES = word_set("display katex-display math-display mwe-math-element-block mwe-math-fallback-image-display")
_IMAGE_CLASSES = word_set("latex math mwe-math-fallback-image-display mwe-math-fallback-image-inline tex")
_DELIMITERS = (("\\[", "\\]", True), ("$$", "$$", True), ("\\(", "\\)", False), ("$", "$", False))
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}")
_COMMENT = re.compile(r"(?<!\\)%.*")
# A space is added after these. TeX ignores it, and it keeps Markdown from seeing a tag, a link or an entity.
_LOOKS_LIKE_MARKUP = re.compile(r"<(?=[^\s=])|\](?=\()|&(?=#?\w+;)|`(?=`)")
# What goes before, between and after the children of a MathML element.
_TEX_TEMPLATES = {
    "mfrac": ("\\frac{", "}{", "}"),
    "msqrt": ("\\sqrt{", "", "}"),
    "mroot": ("{", "}^{1/", "}"),
    "mfenced": ("(", ",", ")"),
    "mtable": ("\\begin{matrix}", " \\\\ ", "\\end{matrix}"),
    "mtr": ("", " & ", ""),
    "mtext": ("\\text{", "", "}"),
}
_SCRIPTS = {"msup": "^", "mover": "^", "msub": "_", "munder": "_", "msubsup": "_^", "munderover": "_^"}
_INVISIBLE_TAGS = word_set("annotation annotation-xml mphantom")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")


class Formula(NamedTuple):
    tex: str
    display: bool

    def markdown(self) -> str:
        tex = squeeze(_COMMENT.sub(" ", self.tex) if "\n" in self.tex else self.tex)
        if wrapped := _STYLE_WRAPPER.fullmatch(tex):
            tex = wrapped[1].strip()
        sign = "$$" if self.display else "$"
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
    if math := next((each for each in (*inside, *last) if each.tag == "math"), None):
        return Formula(_annotation(math) or _read_mathml(math), display)
    return None


def _classes(node: Node) -> set[str]:
    return set(node.attrs.get("class", "")[:300].split())


def _stated_tex(node: Node) -> str:
    if node.tag == "img":
        return node.attrs.get("alt", "") if _IMAGE_CLASSES & _classes(node) else ""
    return node.attrs.get("alttext") or node.attrs.get("data-tex") or node.attrs.get("data-latex", "")


def _annotation(math: Node) -> str:
    for node in math.elements():
        if node.tag == "annotation" and node.attrs.get("encoding", "").lower() in _TEX_ENCODINGS:
            return node.text()
    return ""


def source_in(node: Node) -> Formula | None:
    """TeX that the page leaves for a script to typeset, or an image of it. An equation number beside it is ignored."""
    if node.tag == "img":
        return formula_in(node)
    if not all(isinstance(child, str) or "eqno" in _classes(child) for child in node.children):
        return None
    text = "".join([child for child in node.children if isinstance(child, str)]).strip()
    for opening, closing, is_display in _DELIMITERS:
        if text.startswith(opening) and text.endswith(closing) and closing not in text[len(opening) : -len(closing)]:
            return Formula(text[len(opening) : -len(closing)], is_display)
    if text.startswith("\\begin{") or _classes(node) == {"math", "display"}:
        return Formula(text, display=True)
    return Formula(text, display=False) if _classes(node) == {"math", "inline"} else None


def _read_mathml(math: Node) -> str:
    written: list[str] = []
    pending: list[Node | str] = [math]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            written.append(item)
        elif item.tag not in _INVISIBLE_TAGS:
            pending += reversed(_tex_parts(item))
    return "".join(written).translate(_INVISIBLE_OPERATORS)


def _tex_parts(node: Node) -> list[Node | str]:
    children = [child for child in node.children if not isinstance(child, str) or child.strip()]
    parts: list[Node | str] = []
    if children and node.tag in _SCRIPTS:
        for sign, script in zip(_SCRIPTS[node.tag], children[1:], strict=False):
            parts += sign + "{", script, "}"
        return [children[0], *parts]
    before, between, after = _TEX_TEMPLATES.get(node.tag, ("", "", ""))
    for child in children:
        parts += between, child
    return [before, *parts[1:], after]
