"""The language of number formats (ECMA-376 part 1, 18.8.30 and 18.8.31), as sections of tokens."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

# Excel allows 255 characters; other writers go a little further.
_MAX_CODE_LENGTH = 500
LITERAL, GENERAL, DATE, EXPONENT = "L", "G", "D", "E"

_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | (?P<space>_.) | (?P<fill>\*.)
    | \[(?P<elapsed>h+|m+|s+)\] | \[(?P<operator><>|[<>]=?|=)\s*(?P<bound>[-+]?\d*\.?\d+(?:e[-+]?\d+)?)\]
    | \[\$(?P<currency>[^\]-]*)-?(?P<locale>[^\]]*)\] | (?P<colour>\[[^\]]*\])
    | (?P<general>general|g/\w+) | (?P<exponent>e[-+])
    | (?P<date>am/pm|a/p|上午/下午|y+|m+|d+|h+|s+|e+|g+|bb+|a{3,})
    | (?P<symbol>[0-9\#?.,%/@;]) | .
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


class FormatToken(NamedTuple):
    #: One character: a constant above, or the symbol itself.
    kind: str
    text: str


@dataclass
class FormatSection:
    tokens: list[FormatToken] = field(default_factory=list)
    locale: str = ""
    #: With `bound`, the condition under which the section applies.
    comparison: str = ""
    bound: float = 0
    #: False for a section meant for negative numbers only, which writes its own sign or brackets.
    adds_minus: bool = True

    @cached_property
    def kinds(self) -> str:
        return kinds_of(self.tokens)


class NumberFormat(NamedTuple):
    number_sections: list[FormatSection]
    text_section: FormatSection | None


def kinds_of(tokens: list[FormatToken]) -> str:
    """The tokens' kinds as one string, in which a regular expression can find the parts of a number."""
    return "".join([token.kind for token in tokens])


@lru_cache(maxsize=512)
def parse_format(code: str) -> NumberFormat:
    if code.strip().lower() in ("", "general", "@") or len(code) > _MAX_CODE_LENGTH:
        return NumberFormat([], None)
    sections = _sections(code)[:4]
    text_section = sections.pop() if len(sections) == 4 or "@" in sections[-1].kinds else None
    # Unless they state a condition, the sections are for positive numbers, negative numbers and zero.
    implied = {2: [(">=", 0)], 3: [(">", 0), ("<", 0)]}.get(len(sections), [])
    for section, (comparison, bound) in zip(sections, [*implied, (">", -math.inf)], strict=False):
        if not section.comparison:
            section.comparison, section.bound = comparison, bound
        section.adds_minus = not (section.comparison in ("<", "<=", "=") and section.bound <= 0)
    if len(sections) == 2 and sections[0].comparison in (">", ">=") and sections[0].bound == 0:
        sections[1].adds_minus = False
    return NumberFormat(sections, text_section)


def _sections(code: str) -> list[FormatSection]:
    sections = [FormatSection()]
    for match in _TOKEN.finditer(code):
        section = sections[-1]
        if match["symbol"] == ";":
            sections.append(FormatSection())
        elif match["operator"]:
            section.comparison, section.bound = match["operator"], float(match["bound"])
        elif match["currency"] is not None:
            section.locale = match["locale"].lower()
            section.tokens.append(FormatToken(LITERAL, match["currency"]))
        elif not (match["colour"] or match["fill"]):
            section.tokens.append(_token(match))
    return sections


def _token(match: re.Match[str]) -> FormatToken:
    group = match.lastgroup
    if group in ("quoted", "escaped"):
        return FormatToken(LITERAL, match[group])
    if group == "space":
        return FormatToken(LITERAL, " ")
    if group in ("date", "elapsed"):
        return FormatToken(DATE, match[0].lower())
    kind_of_group = {"general": GENERAL, "exponent": EXPONENT, "symbol": match[0]}
    return FormatToken(kind_of_group.get(group or "", LITERAL), match[0])
