"""Characters of symbol fonts, which files store by their place in the font and not by their meaning."""

from __future__ import annotations

from ...dingbats import SYMBOLS_BY_FONT, WINGDINGS

_SYMBOL = dict(
    zip(
        [*range(0x20, 0x7F), *range(0xA1, 0xE6)],
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
        "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
        strict=True,
    )
) | {0xF1: "⟩", 0xF2: "∫"}
# Bullets, which a PDF gives as `•`. Here they are met within the text, where their shape may have a meaning.
_WINGDINGS_BULLETS = dict(zip(b'"uv\x9f\xa7\xd8', "✂◆❖•▪➢", strict=True))
# Each also appears in the private use area, 0xF000 higher.
_FONTS = {
    name: table | {0xF000 + code: character for code, character in table.items()}
    for name, table in (
        ("symbol", _SYMBOL),
        *((name, {0x20: " "} | symbols) for name, symbols in SYMBOLS_BY_FONT.items()),
        ("wingdings", {0x20: " "} | WINGDINGS | _WINGDINGS_BULLETS),
    )
}


def in_unicode(text: str, font: str | None) -> str:
    """Text in any other font is returned as it is."""
    table = _FONTS.get(font.lower().replace(" ", "")) if font else None
    return text.translate(table) if table else text
