"""The language of number formats (ECMA-376 part 1, 18.8.30 and 18.8.31), as sections of tokens."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

# Excel shows 14, 22 and the East Asian dates as the reader's system says; ISO order is the one that nobody misreads.
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    5: "$#,##0;($#,##0)",
    6: "$#,##0;($#,##0)",
    7: "$#,##0.00;($#,##0.00)",
    8: "$#,##0.00;($#,##0.00)",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59), 71, 72, 81), "yyyy-mm-dd"),
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    **dict.fromkeys((20, 32, 34), "h:mm"),
    **dict.fromkeys((21, 33, 35), "h:mm:ss"),
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
    41: "#,##0;(#,##0);-",
    42: "$#,##0;$(#,##0);$-",
    43: "#,##0.00;(#,##0.00);-",
    44: "$#,##0.00;$(#,##0.00);$-",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    48: "##0.0E+0",
    49: "@",
}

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
    condition: tuple[str, float] | None = None
    locale: str = ""

    @property
    def kinds(self) -> str:
        """The tokens' kinds as one string, in which a regular expression can find the parts of a number."""
        return "".join(token.kind for token in self.tokens)


def parse_sections(code: str) -> list[FormatSection]:
    sections = [FormatSection()]
    for match in _TOKEN.finditer(code):
        section = sections[-1]
        if match["symbol"] == ";":
            sections.append(FormatSection())
        elif match["operator"]:
            section.condition = (match["operator"], float(match["bound"]))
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
