"""Escaping plain text. A character gets a backslash only where it could be taken for markup."""

from __future__ import annotations

import re
import string
import unicodedata

LINE_BREAK = "<br>"

_SPECIAL = re.compile(r"[\\`*_~<&\[\]]")
_SYNTAX = re.compile(
    r"""\\(?=[!-/:-@\[-`{-~]|[^\S\n]*$)
      | `+ | \*+ | _+ | ~+
      | <(?=[A-Za-z/!?]|[^\s<>@]*@)
      | &(?=\#?\w+;)
      | \((?<=\]\()
      | \[(?=\^)""",
    re.VERBOSE | re.MULTILINE,
)
# For each delimiter, a run that could open a span and a run that could close it.
PAIRS = {
    "`": (re.compile(r"`+"), re.compile(r"`")),
    "*": (re.compile(r"(?<!\*)\*+(?=[^\s*])"), re.compile(r"(?<=[^\s*])\*")),
    "~": (re.compile(r"(?<!~)~+(?=[^\s~])"), re.compile(r"(?<=[^\s~])~")),
    "_": (re.compile(r"(?<!\w)_+(?=[^\s_])"), re.compile(r"(?<=[^\s_])_+(?!\w)")),
}


def may_need_escape(text: str) -> bool:
    return bool(_SPECIAL.search(text))


def escape(text: str, *, part: bool = False) -> str:
    """Plain text as inline Markdown. Pass `part=True` if other text will share its paragraph or cell."""
    if not _SPECIAL.search(text):
        return text
    return escape_paired(text, "".join(PAIRS) if part else paired_delimiters(text))


def paired_delimiters(text: str) -> str:
    """The delimiters that could enclose something in this text. One without a partner needs no escape."""
    if "\n" in text:
        text = LINE_BREAK.join(text_lines(text))
    paired = ""
    for mark, (opener, closer) in PAIRS.items():
        opened = opener.search(text) if mark in text else None
        if opened and closer.search(text, opened.end()):
            paired += mark
    return paired


def escape_paired(text: str, paired: str) -> str:
    """Escape the text's markup. Of the delimiters in `PAIRS`, only those in `paired` are escaped."""
    if not _SPECIAL.search(text):
        return text

    def protect(match: re.Match[str]) -> str:
        found = match.group()
        mark = found[0]
        if mark in PAIRS:
            before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
            around = text[max(match.start() - 2, 0) : match.end() + 2]
            is_between_spaces = mark != "`" and before == " " and after == " " and around == around.strip()
            is_inside_word = mark == "_" and before.isalnum() and after.isalnum()
            if mark not in paired or is_between_spaces or is_inside_word:
                return found
        return f"\\{mark}" * len(found)

    return _SYNTAX.sub(protect, text)


def is_punctuation(character: str) -> bool:
    """Punctuation as CommonMark defines it, which includes symbols."""
    return character in string.punctuation or unicodedata.category(character)[0] in "PS"


def text_lines(text: str) -> list[str]:
    """The lines that are not blank, stripped."""
    return [line for line in map(str.strip, text.splitlines()) if line]


def one_line(text: str) -> str:
    return text.strip() if text.isprintable() else " ".join(text_lines(text))
