"""WebVTT and SubRip subtitles as a transcript, with the time at the start of each paragraph."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..models.source import Conversion, Source
from ..runtime.deadline import Deadline
from ..text.decoding import decode
from .text import check_line_count, encoding_notes

_TIMING = re.compile(r"\s*(?:(?P<hours>\d{1,4}):)?(?P<minutes>\d\d?):(?P<seconds>\d\d)[.,]\d+\s*-->")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_SPEAKER = re.compile(r"<v(?:\.[\w.-]*)? ([^<>]+)>")
_READING = re.compile(r"<rt>([^<>]*)")
_WORD_TIME = re.compile(r"<\d[\d:.]+>")
# Only three tags take more than a class, so `a<b and c>d` is text.
_TAG = re.compile(
    r"</?(?:[biucv]|font|lang|ruby|rt)(?:\.[\w.-]*)? ?>|<font [^<>=]*=[^<>]*>|<lang(?:\.[\w.-]*)? [\w-]+>"
    rf"|{_WORD_TIME.pattern}|\{{\\[^{{}}]*\}}",
    re.IGNORECASE,
)
_OTHER_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_PARAGRAPH_SECONDS = 30


class _Cue(NamedTuple):
    start_seconds: int
    lines: list[str]


def convert(source: Source) -> Conversion:
    check_line_count(source.body)
    decoded = decode(source.body, source.charset)
    # Automatic captions time each word, and show each line again in the cues that follow.
    is_automatic = bool(_WORD_TIME.search(decoded.text))
    paragraphs: list[list[str]] = []
    paragraph_start, previous_line = -_PARAGRAPH_SECONDS, ""
    for cue in _cues(decoded.text, source.deadline):
        repeats_a_line = cue.lines[0] == previous_line and (is_automatic or len(cue.lines) > 1)
        new_lines = cue.lines[1:] if repeats_a_line else cue.lines
        previous_line = cue.lines[-1]
        if new_lines and cue.start_seconds >= paragraph_start + _PARAGRAPH_SECONDS:
            paragraph_start = cue.start_seconds
            minutes, seconds = divmod(cue.start_seconds, 60)
            paragraphs.append([f"[{minutes // 60}:{minutes % 60:02}:{seconds:02}]"])
        if new_lines:
            paragraphs[-1] += new_lines
    content = "\n\n".join(" ".join(paragraph) for paragraph in paragraphs)
    return Conversion(content, encoding=decoded.encoding, notes=encoding_notes(decoded))


def _cues(text: str, deadline: Deadline) -> Iterator[_Cue]:
    """A cue goes on after an empty line, as people write it, until the next cue or a block such as a note begins."""
    is_webvtt = text.lstrip().startswith("WEBVTT")
    lines = _LINE_BREAK.split(text)
    cue = _Cue(0, [])
    is_in_cue = False
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        deadline.check()
        # The line before a timing may name the cue: in SubRip by a number, in WebVTT by any text after an empty line.
        may_be_name = not before if is_webvtt else line.strip().isdecimal()
        if timing := _TIMING.match(line):
            if cue.lines:
                yield cue
            cue = _Cue(int(timing["hours"] or 0) * 3600 + int(timing["minutes"]) * 60 + int(timing["seconds"]), [])
            is_in_cue = True
        elif is_webvtt and not before and _OTHER_BLOCK.match(line):
            is_in_cue = False
        elif is_in_cue and not (may_be_name and _TIMING.match(after)):
            spoken = _READING.sub(r"(\1)", _SPEAKER.sub(r"\1: ", line))
            cue.lines.extend(filter(None, [html.unescape(_TAG.sub("", spoken)).strip()]))
    if cue.lines:
        yield cue
