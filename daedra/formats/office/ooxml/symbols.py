"""Characters of symbol fonts, which files store by their place in the font and not by their meaning."""

from __future__ import annotations

_SYMBOL = dict(
    zip(
        [*range(0x20, 0x7F), *range(0xA1, 0xE6)],
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
        "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
        strict=True,
    )
) | {0xF1: "⟩", 0xF2: "∫"}
# The ones that mean something in text: ticks, boxes, arrows, faces and bullets.
_WINGDINGS = dict(
    zip(
        b" \x22(*JKLlnopqruv\x9f\xa1\xa7\xa8\xab\xd8\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf3\xfb\xfc\xfd\xfe",
        " ✂☎✉☺😐☹●■☐☐☐☐◆❖•○▪☐★➢←→↑↓←→↑↓⇦⇨⇔✗✓☒☑",
        strict=True,
    )
)
_WINGDINGS_2 = dict(zip(b" OPQRST\xa3", " ✗✓☒☑☒☒☐", strict=True))
# Each also appears in the private use area, 0xF000 higher.
_FONTS = {
    name: table | {0xF000 + code: character for code, character in table.items()}
    for name, table in (("symbol", _SYMBOL), ("wingdings", _WINGDINGS), ("wingdings 2", _WINGDINGS_2))
}


def in_unicode(text: str, font: str | None) -> str:
    """Text in any other font is returned as it is."""
    table = _FONTS.get(font.lower()) if font else None
    return text.translate(table) if table else text
