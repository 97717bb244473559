"""Text that stays text, with a backslash only where it could be taken for markup."""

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


def escape(text: str, *, part: bool = False) -> str:
    """Plain text as inline Markdown. Say `part` if other text will share its paragraph or cell."""
    if not _SPECIAL.search(text):
        return text
    return escape_paired(text, "".join(PAIRS) if part else paired_delimiters(text))


def paired_delimiters(text: str) -> str:
    """The delimiters that could enclose something in this text. A lone one is only itself."""
    if "\n" in text:
        text = LINE_BREAK.join(text_lines(text))
    return "".join(
        mark
        for mark, (opener, closer) in PAIRS.items()
        if mark in text and (opened := opener.search(text)) and closer.search(text, opened.end())
    )


def escape_paired(text: str, paired: str) -> str:
    def protect(match: re.Match[str]) -> str:
        found = match.group()
        mark = found[0]
        if mark in PAIRS:
            before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
            around = text[max(match.start() - 2, 0) : match.end() + 2]
            spaced = mark != "`" and before == after == " " and around == around.strip()
            if mark not in paired or spaced or (mark == "_" and before.isalnum() and after.isalnum()):
                return found
        return f"\\{mark}" * len(found)

    return _SYNTAX.sub(protect, text)


def is_punctuation(character: str) -> bool:
    """Punctuation as CommonMark defines it, which includes symbols."""
    return character in string.punctuation or unicodedata.category(character)[0] in "PS"


def text_lines(text: str) -> list[str]:
    return [stripped for line in text.splitlines() if (stripped := line.strip())]


def one_line(text: str) -> str:
    return text.strip() if text.isprintable() else " ".join(text_lines(text))
