"""Right-to-left text. A PDF draws it from the left (visual order); we need it as it is read (logical order)."""

from __future__ import annotations

import re

# Hebrew, Arabic and the scripts after them in Unicode, without the Arabic digits.
_RTL = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff"
RIGHT_TO_LEFT = re.compile(f"[{_RTL}]")

_LTR_LETTER = re.compile(f"[^\\W\\d_{_RTL}]")
# From the first to the last letter or digit of a stretch of text in one direction.
_LTR_STRETCH = re.compile(f"[^\\W_{_RTL}](?:[^{_RTL}]*[^\\W_{_RTL}])?%?")
_RTL_STRETCH = re.compile(f"[{_RTL}](?:[{_RTL}\\W\\d]*[{_RTL}])?")
_NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*%?")
_MIRRORED_BRACKETS = str.maketrans("()[]{}«»", ")(][}{»«")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) > len(_LTR_LETTER.findall(text))


def logical_order(visual: str) -> str:
    """A line as it is read, from the line as it is drawn. Numbers and Latin words keep their direction."""
    visual = visual.strip()
    full_stop = visual[-1] if visual.endswith((".", "!", "?")) else ""
    # A line of mixed scripts with a full stop at its right end belongs to a left-to-right paragraph.
    in_ltr_paragraph = full_stop and _LTR_LETTER.search(visual)
    if is_right_to_left(visual) and not in_ltr_paragraph:
        return _reverse(visual.removesuffix(full_stop)) + full_stop
    return _RTL_STRETCH.sub(lambda match: _reverse(match[0]), visual)


def _reverse(visual: str) -> str:
    # Brackets are drawn mirrored. Some PDFs give the character of the shape, and others that of the meaning.
    brackets_by_meaning = ")" in visual and visual.find(")") < visual.find("(")
    mirror = {} if brackets_by_meaning else _MIRRORED_BRACKETS

    def restore_direction(match: re.Match[str]) -> str:
        stretch = match[0]
        if _LTR_LETTER.search(stretch):
            return stretch[::-1].translate(mirror)
        return _NUMBER.sub(lambda number: number[0][::-1], stretch)

    return _LTR_STRETCH.sub(restore_direction, visual[::-1].translate(mirror))
