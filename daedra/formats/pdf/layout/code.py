"""Code blocks: finding them by their monospaced font, and restoring their indentation."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from ..blocks import ends_sentence
from ..text.lines import TextLine
from .metrics import ColumnMetrics

_SIGN_OF_CODE = re.compile(r"[{}\[\]=;<>_|$#\\/*+@]|\S   +\S|\w\(")
# Prose has more words than this for each sign of code.
_PROSE_WORDS_PER_SIGN = 25
_MIN_CHAR_WIDTH = 0.3
# A gap is counted in characters, and rounded up from 0.4.
_GAP_ROUNDING = 0.6
_MAX_SPACES = 100
# A blank line is a distance between baselines of this many times the block's smallest, or of this many ems.
_BLANK_LINE_SPACINGS = 1.6
_BLANK_LINE_EMS = 1.9


def split_code(lines: list[TextLine], metrics: ColumnMetrics) -> Iterator[tuple[bool, list[TextLine]]]:
    """Stretches of lines, each with whether it is code."""
    flags = _code_flags(lines, metrics)
    for is_code, indexes in groupby(range(len(lines)), key=lambda index: flags[index]):
        yield is_code, [lines[index] for index in indexes]


def _code_flags(lines: list[TextLine], metrics: ColumnMetrics) -> list[bool]:
    looks_like_code = [line.monospaced or line.is_commented_code for line in lines]
    is_code = looks_like_code.copy()
    for index, (above, line) in enumerate(pairwise(lines), 1):
        if not metrics.are_close(above, line):
            continue
        above_is_code = is_code[index - 1]
        if line.monospaced and not above_is_code:
            # A long name or address in a sentence may fill a line of its own.
            continues_sentence = metrics.is_full(above, line, metrics.end) and not ends_sentence(above.text)
            indented = metrics.start_of(line) >= metrics.start_of(above) + line.size
            is_code[index] = indented or not continues_sentence
        elif above_is_code and line.fragments[0].monospaced and index + 1 < len(lines):
            # A line within code may go on in another font, as for a comment.
            is_code[index] = looks_like_code[index] or looks_like_code[index + 1]
    return is_code


def reads_like_prose(lines: list[TextLine]) -> bool:
    text = "\n".join(fragment.text for line in lines for fragment in line.fragments)
    word_count = sum(line.text.count(" ") + 1 for line in lines)
    return word_count > _PROSE_WORDS_PER_SIGN * len(_SIGN_OF_CODE.findall(text))


def code_text(lines: list[TextLine]) -> str:
    """The text, with spaces and blank lines where the page has gaps."""
    fragments = [fragment for line in lines for fragment in line.fragments if fragment.text]
    char_width = median((fragment.right - fragment.left) / len(fragment.text) for fragment in fragments)
    char_width = max(char_width, _MIN_CHAR_WIDTH * lines[0].size)
    left_edge = min(fragment.left for fragment in fragments)
    spacing = min((below.y - above.y for above, below in pairwise(lines)), default=0)
    written: list[str] = []
    above = lines[0]
    for line in lines:
        if line.y - above.y > min(_BLANK_LINE_SPACINGS * spacing, _BLANK_LINE_EMS * line.size):
            written.append("")
        parts = []
        position = left_edge
        for fragment in line.fragments:
            spaces = int((fragment.left - position) / char_width + _GAP_ROUNDING)
            parts += [" " * min(spaces, _MAX_SPACES), fragment.text]
            position = fragment.right
        written.append("".join(parts).rstrip())
        above = line
    return "\n".join(written)
