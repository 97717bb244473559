"""Office equations in the linear notation that Word itself accepts: `x=(-b±√(b^2-4ac))/(2a)`."""

from __future__ import annotations

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from .elements import child_value, flag, local_name

_ATOM = re.compile(r"[\d.]+|.|\([^()]*\)")
_OPERATOR = re.compile(r"[-−+±∓=/¦^×·⋅÷*√∑∫ ]")
_SIGN = re.compile("[-−+±∓]")
# A space ends a fraction or a script, unless an operator does.
_NEEDLESS_SPACE = re.compile(r" (?=[-−+±=<>≤≥,.)])")


def equation_text(element: Element | None) -> str:
    if element is None or local_name(element) in ("del", "moveFrom") or local_name(element).endswith("Pr"):
        return ""
    if local_name(element) == "t":
        return element.text or ""
    structure = _STRUCTURES.get(local_name(element))
    return structure(element) if structure else _sequence(element)


def _sequence(element: Element) -> str:
    """A space keeps 2 and ½ from being read as 21/2."""
    pieces = [""]
    for child in element:
        if text := equation_text(child):
            tag, before = local_name(child), pieces[-1][-1:]
            joins_a_number = before.isdigit() and text[0].isdigit() and tag in _STRUCTURES
            needs_space = joins_a_number or (before.isalnum() and tag in ("f", "func", "sPre"))
            pieces.append(f" {text}" if needs_space else text)
    return _NEEDLESS_SPACE.sub("", "".join(pieces))


def _base(parent: Element) -> str:
    """What a script belongs to, in brackets if the script could be taken for that of its last part."""
    text = _part(parent, "e").strip()
    parts = [local_name(child) for child in parent.iterfind("{*}e/*") if not local_name(child).endswith("Pr")]
    is_whole = parts in (["d"], ["sSub"], ["acc"], ["bar"], ["m"]) or len(text) < 2 or not _OPERATOR.search(text)
    # Where brackets are typed as plain characters, the base may be the closing one with what precedes it.
    ends_typed_brackets = set(parts) == {"r"} and (_ATOM.fullmatch(text) or text.count(")") > text.count("("))
    return text if is_whole or ends_typed_brackets else f"({text})"


def _summed(parent: Element) -> str:
    """What a sum or an integral applies to, in brackets if it has several terms."""
    text = _part(parent, "e").strip()
    own_text = "".join(map(equation_text, parent.iterfind("{*}e/{*}r")))
    return f"({text})" if _SIGN.search(own_text[1:] if text.startswith(("-", "−")) else own_text) else text


def _part(parent: Element, tag: str) -> str:
    return equation_text(parent.find("{*}" + tag))


def _operand(parent: Element, tag: str, prefix: str = "") -> str:
    text = _part(parent, tag).strip()
    return text and prefix + (text if _ATOM.fullmatch(text) else f"({text})")


def _setting(element: Element, name: str, default: str) -> str:
    value = child_value(element.find(f"{{*}}{local_name(element)}Pr"), name)
    return default if value is None else value


def _scripts(element: Element) -> str:
    return _operand(element, "sub", "_") + _operand(element, "sup", "^")


def _fraction(element: Element) -> str:
    bar = "¦" if _setting(element, "type", "bar") == "noBar" else "/"
    return f"{_operand(element, 'num')}{bar}{_operand(element, 'den')} "


def _radical(element: Element) -> str:
    degree = "" if flag(element.find("{*}radPr"), "degHide") else equation_text(element.find("{*}deg"))
    return f"√({degree}&{_part(element, 'e')})" if degree else _operand(element, "e", "√") + " "


def _joined(element: Element, separator: str) -> str:
    return separator.join(equation_text(each).strip() for each in element.findall("{*}e"))


def _delimited(element: Element) -> str:
    inside = _joined(element, _setting(element, "sepChr", "|"))
    return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")


_STRUCTURES: dict[str, Callable[[Element], str]] = {
    "f": _fraction,
    "rad": _radical,
    "d": _delimited,
    **dict.fromkeys(("sSub", "sSup", "sSubSup"), lambda element: f"{_base(element)}{_scripts(element)} "),
    "sPre": lambda element: f"{_scripts(element)} {_part(element, 'e')}",
    "nary": lambda element: f"{_setting(element, 'chr', '∫')}{_scripts(element)} {_summed(element)}",
    "func": lambda element: f"{_part(element, 'fName').strip()} {_operand(element, 'e')} ",
    "limLow": lambda element: f"{_part(element, 'e')}{_operand(element, 'lim', '_')} ",
    "limUpp": lambda element: f"{_part(element, 'e')}{_operand(element, 'lim', '^')} ",
    "acc": lambda element: _operand(element, "e") + _setting(element, "chr", "\u0302"),
    "bar": lambda element: _operand(element, "e") + "\u0305",
    "phant": lambda element: "" if flag(element.find("{*}phantPr"), "show") is False else _part(element, "e"),
    "eqArr": lambda element: _joined(element, "; "),
    "m": lambda element: "[" + "; ".join(_joined(row, ", ") for row in element.findall("{*}mr")) + "]",
    "oMathPara": lambda element: "; ".join(equation_text(each).strip() for each in element.findall("{*}oMath")),
}
