"""Where a text has exactly some words, whatever their case, accents, quotation marks, line breaks and hyphenation."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from ..markdown.inline_reader import link_markup
from ..markdown.outline import Layout
from ..models.positions import Edits, Span
from ..text.words import fold, is_unspaced

# Each of these has an ASCII twin, or shows nothing.
_PLAIN_SIGNS = str.maketrans(
    dict.fromkeys('"‘’‚‛“”„‟«»‹›′″ʼ「」『』', "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\ufeff", "")
)
_SOFT_HYPHEN = "\xad"
# Letters beyond ASCII are folded a few at a time, so that a match can still be traced to its place in the text.
_BEYOND_ASCII = r"[^\x00-\x7f]{1,30}"
# A saved log has a terminal's colour codes, which end in a letter.
_IN_PLAIN_TEXT = re.compile(rf"\x1b\[[\d;]{{0,30}}m|{_BEYOND_ASCII}")
_IN_JSON = re.compile(rf'(?:\\u[0-9a-fA-F]{{4}}){{1,30}}|\\["\\/bfnrt]|{_BEYOND_ASCII}')
_IN_MARKDOWN = re.compile(rf"&#?\w{{1,32}};|<br ?/?>|</?su[bp]>|<!-- page \d+ -->|{_BEYOND_ASCII}")
# The marks of emphasis, code and escapes may stand anywhere in Markdown's words.
_MARKDOWN_MARKS = "*`\\~"
_QUOTE = "'"
# Between two letters it is an apostrophe, except in the scripts that are written without spaces.
_QUOTATION_MARK = re.compile(r"(?<!\w)'|'(?!\w)|(?<=[^\x00-\u0dff])'")
# A hyphen beside a letter, or a dash between words. A minus sign and the hyphens of a date or a flag must be there.
_OPTIONAL_HYPHEN = re.compile(r"(?<=[^\W\d])-+\s*(?=\w)|(?<=\d)-+(?=[^\W\d])|(?<=[^\s-]) +-+ +(?=[^\s\d-])")
# Stands for such a hyphen while the pattern is made.
_HYPHEN = "\0"
# In place of `*` and `+`. With a bound, the time of a search grows no faster than the text.
_ANY, _SOME = "{0,200}", "{1,200}"


class Hits(NamedTuple):
    #: In order.
    spans: list[Span]
    #: The places where the words are only a part of a longer word or number, as `mill` is in `miller`.
    inside_longer: list[Span]


def exact_hits(layout: Layout, wanted: str, format_name: str) -> Hits:
    replaced = _replacements(layout, format_name)
    edits = Edits(replaced)
    text = edits.apply(layout.lines).lower().replace('"', _QUOTE)
    starts = [edits.new_span(Span(start, end)) for start, end, _ in replaced]
    back = Edits((*new, layout.lines[start:end]) for new, (start, end, _) in zip(starts, replaced, strict=True))
    # In data, a comma parts two values. In prose it may stand inside a number.
    in_number = "." if format_name in ("csv", "json") else ".,"
    hits = Hits([], [])
    pattern = _pattern(_comparable(wanted), _MARKDOWN_MARKS if layout.markdown else "")
    position = 0
    while match := pattern.search(text, position):
        layout.deadline.check()
        start, end = match.span()
        is_inside = _is_inside_word(text, start, in_number) or _is_inside_word(text, end, in_number)
        # A hit may start among replaced characters, but must not end before them.
        span = Span(back.new_index(start), max(back.new_index(end), back.new_index(end - 1) + 1))
        (hits.inside_longer if is_inside else hits.spans).append(span)
        position = start + 1 if is_inside else end
    return hits


def _comparable(text: str) -> str:
    return fold(text.translate(_PLAIN_SIGNS)).translate(_PLAIN_SIGNS)


def _replacements(layout: Layout, format_name: str) -> list[tuple[int, int, str]]:
    """What makes the text comparable, apart from putting it in lower case, which then changes no index."""
    if not layout.markdown:
        pattern, shown = (_IN_JSON, _shown_in_json) if format_name == "json" else (_IN_PLAIN_TEXT, _shown_in_plain_text)
        return list(_replaced(layout.lines, pattern, shown))
    outside_code = layout.outside_code()
    markup = [(*span, "") for start, end in outside_code for span in link_markup(layout.lines, start, end)]
    others = [each for span in outside_code for each in _replaced(layout.lines, _IN_MARKDOWN, _shown_in_markdown, span)]
    others += [
        each for span in layout.fences for each in _replaced(layout.lines, _IN_PLAIN_TEXT, _shown_in_plain_text, span)
    ]
    kept: list[tuple[int, int, str]] = []
    for replacement in sorted(markup + others):
        # What stands in a link's address is gone with it.
        if not kept or replacement[0] >= kept[-1][1]:
            kept.append(replacement)
    return kept


def _replaced(
    text: str, pattern: re.Pattern[str], shown: Callable[[str], str], span: Span | None = None
) -> Iterable[tuple[int, int, str]]:
    comparable = cache(lambda written: _comparable(shown(written)))
    for match in pattern.finditer(text, *(span or ())):
        new = comparable(match[0])
        if new != match[0].lower() or len(new) != len(match[0]):
            yield match.start(), match.end(), new


def _shown_in_plain_text(written: str) -> str:
    return "" if written.startswith("\x1b") else written


def _shown_in_json(written: str) -> str:
    return str(json.loads(f'"{written}"')) if written.startswith("\\") else written


def _shown_in_markdown(written: str) -> str:
    if written.startswith("<"):
        return "" if written.endswith(("sub>", "sup>")) else " "
    return html.unescape(written)


def _pattern(wanted: str, marks: str) -> re.Pattern[str]:
    """Each letter, digit and sign of `wanted` in turn, with what may stand between two of them in a text."""
    wanted = wanted.replace(_SOFT_HYPHEN, "").replace(_HYPHEN, " ")
    # A search for nothing but quotation marks is taken at its word.
    unquoted = _QUOTATION_MARK.sub("", wanted).strip() or wanted
    spaced = _OPTIONAL_HYPHEN.sub(_HYPHEN, unquoted)
    pieces = []
    previous = ""
    for between, character in re.findall(rf"([\s{_HYPHEN}]*)([^\s{_HYPHEN}])", spaced):
        if previous:
            pieces.append(_between(previous, between, character, marks))
        pieces.append(re.escape(character))
        previous = character
    # If nothing is left to look for, this never matches.
    return re.compile("".join(pieces) or "(?!)")


def _between(before: str, written: str, after: str, marks: str) -> str:
    """What a text may have between two characters that have `written` between them in the wanted words.

    The second is never among those skipped, so the search has only one way to go on.
    """
    marks = re.escape((marks + _SOFT_HYPHEN).replace(after, ""))
    # `>` starts the next line of a block quote.
    gap = rf"\s{marks}" + re.escape("'>".replace(after, ""))
    if not (before.isalnum() and after.isalnum()) or is_unspaced(before) or is_unspaced(after):
        hyphen = r"\-" if _HYPHEN in written else ""
        return f"[{gap}{hyphen}]{_ANY}"
    if before.isdigit() and after.isdigit():
        return f"[{gap}]{_SOME}" if written else ""
    if written:
        return rf"[{gap}\-]" + (_ANY if _HYPHEN in written else _SOME)
    return rf"[{marks}]{_ANY}(?:(?:-|(?<={_SOFT_HYPHEN})\s)[\s>]{_ANY})?"


def _is_inside_word(text: str, index: int, in_number: str) -> bool:
    before, after = text[max(index - 2, 0) : index].rjust(2), text[index : index + 2].ljust(2)
    if before[1].isdigit() and after[0] in in_number and after[1].isdigit():
        return True
    if before[0].isdigit() and before[1] in in_number and after[0].isdigit():
        return True
    return all(character.isalnum() and not is_unspaced(character) for character in (before[1], after[0]))
