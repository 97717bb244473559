"""TeX for a formula that a page has only as the drawing of KaTeX or MathJax, whose parts are not in reading order."""

from __future__ import annotations

import re
import unicodedata

from ..tree.lookahead import first_elements
from ..tree.node import Node

_Parts = list[Node | str]

_GLYPH_CLASS = re.compile(r"mjx-c([0-9A-F]{2,5})(?!\S)")
_CODE_POINT = re.compile(r"[0-9A-F]{2,5}")
_HEIGHT = re.compile(r"translate\([-\d.]+[, ]+(-?)")
# The drawing uses the italic letters of Unicode where the author wrote plain ones.
_ITALICS = re.compile("[\u210e\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]")
_SCRIPTS = {"msup": "^", "mover": "^", "msub": "_", "munder": "_", "msubsup": "^_", "munderover": "_^"}


def read_drawing(drawing: Node) -> str:
    written: list[str] = []
    pending: _Parts = [drawing]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            written.append(item)
        elif item.tag == "span":
            pending += reversed(_katex_parts(item))
        elif item.tag.startswith("mjx-"):
            pending += reversed(_chtml_parts(item))
        elif item.tag not in ("defs", "style", "title"):
            pending += reversed(_svg_parts(item))
    text = re.sub("[\u200b\u2061-\u2064]", " ", "".join(written))
    # KaTeX draws a negated sign as a stroke from its own font over the plain sign.
    text = text.replace("\ue020", "\\not")
    return _ITALICS.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text).strip()


def _glyph(code_point: str) -> str:
    number = int(code_point, 16) if _CODE_POINT.fullmatch(code_point) else 0
    return chr(number) if number >= 0x20 and not 0xD800 <= number <= 0xDFFF else ""


def _scripts(signs: str, scripts: list[Node]) -> _Parts:
    parts: _Parts = []
    for sign, script in zip(signs, scripts, strict=False):
        parts += sign + "{", script, "}"
    return parts


def _joined(separator: str, nodes: list[Node]) -> _Parts:
    parts: _Parts = []
    for node in nodes:
        parts += separator, node
    return parts[1:]


def _katex_parts(node: Node) -> _Parts:
    """KaTeX stacks the parts of a fraction or of scripts in a `vlist`, the lowest first. A matrix comes by columns."""
    classes = node.classes()
    children = node.child_elements()
    if "mspace" in classes:
        return [" "]
    if "sqrt" in classes and children:
        index: _Parts = ["[", children[0], "]"] if len(children) > 1 else []
        return ["\\sqrt", *index, "{", children[-1], "}"]
    if "mtable" in classes:
        columns = [_stack(child) for child in children if "col-align" in child.attrs.get("class", "")]
        parts: _Parts = []
        for row in zip(*columns, strict=False):
            parts += " \\\\ ", *_joined(" & ", list(row))
        return ["\\begin{matrix}", *parts[1:], "\\end{matrix}"]
    if "mfrac" in classes and len(stack := _stack(node)) > 1:
        has_bar = len(stack) > 2
        return ["\\frac{" if has_bar else "{", stack[-1], "}{" if has_bar else " \\atop ", stack[0], "}"]
    if "msupsub" in classes and children:
        return _scripts("_^" if "vlist-t2" in children[0].classes() else "^", _stack(node))
    if "op-limits" in classes:
        stack = _stack(node)
        base = next((each for each in stack if not _is_small(each)), None)
        if base:
            position = stack.index(base)
            return [base, *_scripts("_", stack[:position]), *_scripts("^", stack[position + 1 :])]
    return [] if "vlist-s" in classes else node.children


def _stack(node: Node) -> list[Node]:
    return next((each.child_elements() for each in first_elements(node, 5) if "vlist" in each.classes()), [])


def _is_small(layer: Node) -> bool:
    return any("sizing" in child.classes() for child in layer.child_elements())


def _chtml_parts(node: Node) -> _Parts:
    name = node.tag.removeprefix("mjx-")
    children = [child for child in node.child_elements() if child.tag != "mjx-spacer"]
    if name in ("c", "stretchy-h", "stretchy-v") and (glyph := _GLYPH_CLASS.search(node.attrs.get("class", ""))):
        return [_glyph(glyph[1])]
    if name == "frac" and len(children) == 2:
        return ["\\frac{", children[0], "}{", children[1], "}"]
    if name == "sqrt" and children:
        return ["{" if node.parent and node.parent.tag == "mjx-mroot" else "\\sqrt{", children[-1], "}"]
    if name == "mroot" and len(children) == 2:
        return ["\\sqrt[", children[0], "]", children[1]]
    if name in _SCRIPTS and len(children) == 2 and children[1].tag == "mjx-script":
        scripts = [child for child in children[1].child_elements() if child.tag != "mjx-spacer"]
        return [children[0], *_scripts("^_" if len(scripts) > 1 else _SCRIPTS[name], scripts)]
    if name in _SCRIPTS and len(children) == 2 and children[0].tag == "mjx-over":
        return [children[1], "^{", children[0], "}"]
    if name == "under":
        return ["_{", *children, "}"]
    return _table_parts({"itable": "mtable"}.get(name, name), children) or node.children


def _svg_parts(node: Node) -> _Parts:
    if "data-c" in node.attrs:
        return [_glyph(node.attrs["data-c"])]
    name = node.attrs.get("data-mml-node", "")
    children = [child for child in node.child_elements() if child.tag == "g"]
    if name == "mfrac" and len(children) == 2:
        return ["\\frac{", children[0], "}{", children[1], "}"]
    if name == "msqrt" and children:
        return ["\\sqrt{", children[0], "}"]
    if name == "mroot" and len(children) > 1:
        return ["\\sqrt[", children[1], "]{", children[0], "}"]
    if name in _SCRIPTS and children:
        # The order of two scripts depends on where they are drawn, so their height tells them apart.
        signs = "".join(map(_sign_by_height, children[1:])) if len(children) > 2 else _SCRIPTS[name]
        return [children[0], *_scripts(signs, children[1:])]
    return _table_parts(name, children) or node.children


def _sign_by_height(script: Node) -> str:
    height = _HEIGHT.match(script.attrs.get("transform", ""))
    return "_" if height and height[1] else "^"


def _table_parts(name: str, children: list[Node]) -> _Parts:
    if name == "mtable" and children and children[0].tag != "mjx-table":
        return ["\\begin{matrix}", *_joined(" \\\\ ", children), "\\end{matrix}"]
    return _joined(" & ", children) if name == "mtr" else []
