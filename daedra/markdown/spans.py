"""Links, images, code spans, superscripts and subscripts."""

from __future__ import annotations

import re
from itertools import pairwise
from urllib.parse import quote as percent_encode

from .escaping import escape, one_line

_BACKTICKS = re.compile(r"`+")
_PLAIN_LABEL = re.compile(r"[^\[\]`]*|`[^`]+`")
_LABEL_TOKEN = re.compile(r"\\.|`+|[\[\]]")
_UNSAFE_SCHEME = re.compile(r"(?:data|javascript|vbscript|blob|about):", re.IGNORECASE)
_IGNORED_IN_URL = re.compile(r"[\x00-\x1f\x7f]")
_PLAIN_TARGET = re.compile(r"[\w:/.,?#%&=+~@-]*")
_BREAKS_TARGET = re.compile(r"[\s<>\\`]")
_PLAIN_PARENTHESES = re.compile(r"[^()]*(?:\([^()]*\)[^()]*)*")
_ENTITY_START = re.compile(r"&(?=#?\w+;)")

# Longer text in <sup> or <sub> is a remark in small type, and is left as it is.
_MAX_SCRIPT_LENGTH = 40
_NUMERALS = "0123456789+-−=()"
_RAISED = str.maketrans(_NUMERALS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_NUMERALS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
# Ordinal endings, trademarks, citations and symbols mean the same when they are not raised.
_NEEDS_NO_RAISING = re.compile(r"st|nd|rd|th|er|re|e?me|ème|TM|SM|\[.*\]|\W+", re.IGNORECASE)


def superscript(text: str, *, enclose: bool = False) -> str:
    """Plain text for raised text: `10⁶`, `2^n`, `e^(x+1)`, `1st`. Pass `enclose` if a letter follows directly."""
    if _NEEDS_NO_RAISING.fullmatch(text) and text.strip(_NUMERALS):
        return text
    return _shifted(text, _RAISED, "^", enclose)


def subscript(text: str, *, enclose: bool = False) -> str:
    """Plain text for lowered text: `H₂O`, `x_i`, `a_(n+1)`."""
    return _shifted(text, _LOWERED, "_", enclose)


def _shifted(text: str, numerals: dict[int, int], sign: str, enclose: bool) -> str:
    if len(text) > _MAX_SCRIPT_LENGTH:
        return text
    if not text.strip(_NUMERALS):
        return text.translate(numerals)
    return sign + text if text.isalnum() and not enclose else f"{sign}({text})"


def fence_length(code: str) -> int:
    """How many backticks can enclose the code: one more than its longest run of them."""
    return max(map(len, _BACKTICKS.findall(code)), default=0) + 1


def code_span(code: str) -> str:
    if not code:
        return ""
    if "`" not in code and code.isprintable():
        return f"`{code}`"
    ticks = "`" * fence_length(code)
    pad = " " if "`" in (code[0], code[-1]) else ""
    return ticks + pad + " ".join(code.splitlines()) + pad + ticks


def is_safe_url(url: str) -> bool:
    """False for an empty address, and for schemes such as `javascript:` and `data:` that hold a script or data."""
    if url.startswith("http"):
        return True
    address = _IGNORED_IN_URL.sub("", url).strip()
    return bool(address) and not _UNSAFE_SCHEME.match(address)


def _target(url: str) -> str:
    """The address, encoded so that it cannot end the link early."""
    if _PLAIN_TARGET.fullmatch(url):
        return url
    target = _BREAKS_TARGET.sub(lambda match: percent_encode(match.group()), _IGNORED_IN_URL.sub("", url).strip())
    if not _PLAIN_PARENTHESES.fullmatch(target):
        target = target.replace("(", "%28").replace(")", "%29")
    return _ENTITY_START.sub(r"\\&", target)


def _balanced(label: str) -> str:
    """A label with the brackets and backticks escaped that would end it early or leave it open."""
    if _PLAIN_LABEL.fullmatch(label):
        return label
    opened: list[int] = []
    unmatched: list[int] = []
    last_ticks = {run.group(): run.start() for run in _BACKTICKS.finditer(label)}
    position = 0
    while token := _LABEL_TOKEN.search(label, position):
        found, position = token.group(), token.end()
        if found[0] == "`" and last_ticks.get(found, 0) >= position:
            position = next(run.end() for run in _BACKTICKS.finditer(label, position) if run.group() == found)
        elif found[0] == "`":
            unmatched += range(*token.span())
        elif found == "[":
            opened.append(token.start())
        elif found == "]" and opened:
            opened.pop()
        elif found == "]":
            unmatched.append(token.start())
    cuts = [0, *sorted(unmatched + opened), len(label)]
    return "\\".join(label[start:end] for start, end in pairwise(cuts))


def link(label: str, url: str) -> str:
    """A link with inline Markdown as its label; only the label if the address is not safe."""
    if not is_safe_url(url):
        return label
    target = _target(url)
    if label in ("", url, url.removesuffix("/")) and target.startswith(("http://", "https://")) and "\\" not in target:
        return f"<{target}>"
    return f"[{_balanced(one_line(label) or escape(url))}]({target})"


def image(alt: str, url: str) -> str:
    """An image with plain text as its description; only that text if the address is not safe."""
    label = escape(one_line(alt), part=True)
    return f"![{_balanced(label)}]({_target(url)})" if is_safe_url(url) else label
