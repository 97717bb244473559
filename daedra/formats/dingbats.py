"""What the codes of Wingdings and its kin show, in PDF and Office files. Only symbols with a meaning are listed."""

from __future__ import annotations

from collections.abc import Iterable


def numbered_from(first_code: int, symbols: Iterable[str]) -> dict[int, str]:
    return dict(enumerate(symbols, first_code))


WINGDINGS = {
    0x28: "☎",
    0x2A: "✉",
    0x78: "☒",
    0xA1: "○",
    0xA4: "◉",
    0xA8: "☐",
    0xAB: "★",
    **numbered_from(0x43, "👍👎"),
    **numbered_from(0x4A, "☺😐☹"),
    **numbered_from(0x6C, "●○■☐☐☐☐"),
    **numbered_from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿"),
    **numbered_from(0xDF, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⇔⇕"),
    **numbered_from(0xFB, "✗✓☒☑"),
}
# By the start of a font's name, in lower case and without punctuation. The longest names come first.
SYMBOLS_BY_FONT = {
    "wingdings2": {0x2A: "☐", 0x98: "●", 0x99: "○", 0xA3: "☐", **numbered_from(0x4F, "✗✓☒☑☒☒")},
    "wingdings3": {**numbered_from(0x21, "←→↑↓"), **numbered_from(0x70, "▲▼△▽")},
    "wingdings": WINGDINGS,
    "webdings": {0x35: "▲", 0x36: "▼", 0x61: "✓", 0x63: "☐", 0x72: "✗"},
}
