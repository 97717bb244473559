"""The numerals that number list items, by Word's names for them."""

from __future__ import annotations

from string import ascii_lowercase

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v"}
_ROMAN |= {4: "iv", 1: "i"}
_LARGEST_SPELT = 3999
# After its last letter an alphabet goes on with doubled letters.
_ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "ganada": "가나다라마바사아자차카타파하",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "chicago": "*†‡§",
}
_HAN_DIGITS = "〇一二三四五六七八九"
_DIGITS = {
    "decimalFullWidth": "０１２３４５６７８９",
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "hindiNumbers": "०१२३४५६७८९",
    "ideographDigital": _HAN_DIGITS,
}
_SMALL = "one two three four five six seven eight nine ten eleven twelve"
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_CARDINALS = ["", *f"{_SMALL} {_TEENS}".split()]
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDINGS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "ve": "fth",
    "eight": "eighth",
    "nine": "ninth",
    "y": "ieth",
}


def numeral(number: int, style: str) -> str:
    """Digits stand in for an unknown style, and for a number that the style cannot spell."""
    if style == "none":
        return ""
    if not 0 < number <= _LARGEST_SPELT:
        return str(number)
    if letters := _ALPHABETS.get(style):
        repeats, index = divmod(number - 1, len(letters))
        return letters[index] * (repeats + 1)
    if style in _DIGITS:
        return "".join(_DIGITS[style][int(digit)] for digit in str(number))
    if style.endswith("Roman"):
        return _roman(number).upper() if style == "upperRoman" else _roman(number)
    if style == "ordinal":
        return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    if number < 100 and style in ("cardinalText", "ordinalText"):
        return _in_words(number, ordinal=style == "ordinalText").capitalize()
    if number < 100 and style.startswith(("chineseCounting", "japaneseCounting", "taiwaneseCounting")):
        tens, ones = divmod(number, 10)
        return (_HAN_DIGITS[tens] if tens > 1 else "") + ("十" if tens else "") + (_HAN_DIGITS[ones] if ones else "")
    return str(number).zfill(2 if style == "decimalZero" else 1)


def _roman(number: int) -> str:
    spelt = ""
    for value, letters in _ROMAN.items():
        count, number = divmod(number, value)
        spelt += letters * count
    return spelt


def _in_words(number: int, *, ordinal: bool) -> str:
    words = _CARDINALS[number] if number < 20 else f"{_TENS[number // 10 - 2]}-{_CARDINALS[number % 10]}".rstrip("-")
    if not ordinal:
        return words
    ending = next((ending for ending in _ORDINAL_ENDINGS if words.endswith(ending)), "")
    return words.removesuffix(ending) + _ORDINAL_ENDINGS.get(ending, "th")
