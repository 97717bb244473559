"""Office equations in the linear notation that Word itself accepts: `x=(-b±√(b^2-4ac))/(2a)`."""

from __future__ import annotations

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from .parts import child_value, switch

_ATOM = re.compile(r"[\d.]+|.|\([^()]*\)")
# A space ends a fraction or a script, unless an operator does.
_NEEDLESS_SPACE = re.compile(r" (?=[-−+±=<>≤≥,.)])")


def linear(element: Element | None) -> str:
    if element is None or element.tag in ("del", "moveFrom") or element.tag.endswith("Pr"):
        return ""
    if element.tag == "t":
        return element.text or ""
    structure = _STRUCTURES.get(element.tag)
    return structure(element) if structure else _NEEDLESS_SPACE.sub("", "".join(map(linear, element)))


def _operand(parent: Element, tag: str, prefix: str = "") -> str:
    text = linear(parent.find(tag)).strip()
    return text and prefix + (text if _ATOM.fullmatch(text) else f"({text})")


def _setting(element: Element, name: str, default: str) -> str:
    value = child_value(element.find(f"{element.tag}Pr"), name)
    return default if value is None else value


def _scripts(element: Element) -> str:
    return _operand(element, "sub", "_") + _operand(element, "sup", "^")


def _fraction(element: Element) -> str:
    bar = "¦" if _setting(element, "type", "bar") == "noBar" else "/"
    return f"{_operand(element, 'num')}{bar}{_operand(element, 'den')} "


def _radical(element: Element) -> str:
    degree = "" if switch(element.find("radPr"), "degHide") else linear(element.find("deg"))
    return f"√({degree}&{linear(element.find('e'))})" if degree else _operand(element, "e", "√")


def _joined(element: Element, separator: str) -> str:
    return separator.join(linear(each).strip() for each in element.findall("e"))


def _delimited(element: Element) -> str:
    inside = _joined(element, _setting(element, "sepChr", "|"))
    return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")


def _scripted(element: Element) -> str:
    return f"{linear(element.find('e')).strip()}{_scripts(element)} "


_STRUCTURES: dict[str, Callable[[Element], str]] = {
    "f": _fraction,
    "rad": _radical,
    "d": _delimited,
    "sSub": _scripted,
    "sSup": _scripted,
    "sSubSup": _scripted,
    "sPre": lambda element: f"{_scripts(element)} {linear(element.find('e'))}",
    "nary": lambda element: f"{_setting(element, 'chr', '∫')}{_scripts(element)} {linear(element.find('e'))}",
    "func": lambda element: f"{linear(element.find('fName')).strip()} {_operand(element, 'e')}",
    "limLow": lambda element: f"{linear(element.find('e'))}{_operand(element, 'lim', '_')} ",
    "limUpp": lambda element: f"{linear(element.find('e'))}{_operand(element, 'lim', '^')} ",
    "acc": lambda element: _operand(element, "e") + _setting(element, "chr", "\u0302"),
    "bar": lambda element: _operand(element, "e") + "\u0305",
    "eqArr": lambda element: _joined(element, "; "),
    "m": lambda element: "[" + "; ".join(_joined(row, ", ") for row in element.findall("mr")) + "]",
    "oMathPara": lambda element: "; ".join(linear(each).strip() for each in element.findall("oMath")),
}
