"""TeX for a formula that a page has only as MathML."""

from __future__ import annotations

from ..tree.node import Node, word_set

_Parts = list[Node | str]

# What goes before, between and after the children of an element.
_TEMPLATES = {
    "mfrac": ("\\frac{", "}{", "}"),
    "msqrt": ("\\sqrt{", "", "}"),
    "mtable": ("\\begin{matrix}", " \\\\ ", "\\end{matrix}"),
    "mtr": ("", " & ", ""),
    "mtext": ("\\text{", "", "}"),
    "mspace": (" ", "", ""),
}
_SCRIPTS = {"msup": "^", "mover": "^", "msub": "_", "munder": "_", "msubsup": "_^", "munderover": "_^"}
_MARKS_OF_ACCENT = {
    "overline": "¯‾―_\u0304\u0305",
    "hat": "^ˆ\u0302",
    "tilde": "~˜\u0303",
    "vec": "→\u20d7",
    "dot": "˙\u0307",
    "ddot": "¨\u0308",
}
_ACCENTS = {mark: name for name, marks in _MARKS_OF_ACCENT.items() for mark in marks}
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "fraktur": "mathfrak", "script": "mathcal"}
_TOKENS = word_set("mi mn mo")
_INVISIBLE_TAGS = word_set("annotation annotation-xml mphantom")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")
_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in "{}%#$&"})


def local_name(node: Node) -> str:
    """Publishers that convert from XML leave the prefix in `mml:math`."""
    return node.tag.rpartition(":")[2]


def read_mathml(math: Node) -> str:
    written: list[str] = []
    pending: _Parts = [math]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            written.append(item)
        elif local_name(item) not in _INVISIBLE_TAGS:
            pending += reversed(_tex_parts(item))
    return "".join(written).translate(_INVISIBLE_OPERATORS)


def _tex_parts(node: Node) -> _Parts:
    name = local_name(node)
    children = _content(node)
    if name in _TOKENS:
        return _token(node, children)
    if children and name in _SCRIPTS:
        return _with_scripts(name, children[0], children[1:])
    if children and name == "mmultiscripts":
        return _with_many_scripts(children[0], children[1:])
    if name == "mroot" and len(children) == 2:
        return ["\\sqrt[", children[1], "]{", children[0], "}"]
    before, between, after = _template(node)
    parts: _Parts = []
    for child in children:
        parts += between, child
    return [before, *parts[1:], after]


def _content(node: Node) -> _Parts:
    return [child for child in node.children if not isinstance(child, str) or child.strip()]


def _template(node: Node) -> tuple[str, str, str]:
    name, attrs = local_name(node), node.attrs
    if name == "mfenced":
        opening, closing = attrs.get("open", "("), attrs.get("close", ")")
        return opening.translate(_ESCAPES), attrs.get("separators", ",").strip()[:1], closing.translate(_ESCAPES)
    if name == "mfrac" and attrs.get("linethickness", "").rstrip("emptx") in ("0", "0.0"):
        # Without its line this is no division, but most often a binomial coefficient.
        return "{", " \\atop ", "}"
    if name == "menclose" and "strike" in attrs.get("notation", ""):
        return "\\cancel{", "", "}"
    if name == "menclose" and attrs.get("notation") == "top":
        return "\\overline{", "", "}"
    return _TEMPLATES.get(name, ("", "", ""))


def _token(node: Node, children: _Parts) -> _Parts:
    parts: _Parts = [child.strip().translate(_ESCAPES) if isinstance(child, str) else child for child in children]
    if font := _FONTS.get(node.attrs.get("mathvariant", "")):
        return [f"\\{font}{{", *parts, "}"]
    # A name such as `sin` must not run into the letters beside it.
    is_name = len(parts) == 1 and isinstance(parts[0], str) and len(parts[0]) > 1 and parts[0].isalpha()
    return ["\\operatorname{", *parts, "}"] if is_name else parts


def _with_scripts(name: str, base: Node | str, scripts: _Parts) -> _Parts:
    if name == "mover" and scripts and isinstance(scripts[0], Node) and len(scripts[0].children) == 1:
        mark = scripts[0].children[0]
        if isinstance(mark, str) and mark.strip() in _ACCENTS:
            return [f"\\{_ACCENTS[mark.strip()]}{{", base, "}"]
    is_token = isinstance(base, str) or local_name(base) in _TOKENS
    parts: _Parts = [base] if is_token else ["{", base, "}"]
    for sign, script in zip(_SCRIPTS[name], scripts, strict=False):
        parts += sign + "{", script, "}"
    return parts


def _with_many_scripts(base: Node | str, scripts: _Parts) -> _Parts:
    """Pairs of a subscript and a superscript. Those after `mprescripts` stand before the base, as in an isotope."""
    after: _Parts = []
    before: _Parts = []
    side, count = after, 0
    for script in scripts:
        name = "" if isinstance(script, str) else local_name(script)
        if name == "mprescripts":
            side, count = before, 0
            before.append("{}")
            continue
        if name != "none":
            side += "_^"[count % 2] + "{", script, "}"
        count += 1
    return [*before, base, *after]
