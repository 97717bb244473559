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
_TAG = re.compile(rf"</?(?:[biucv]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|{_WORD_TIME.pattern}|\{{\\[^{{}}]*\}}", re.I)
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
    """Blocks without a timing, such as notes and styles, are passed over."""
    cue = _Cue(0, [])
    is_in_cue, last_line = False, ""
    for line in [*_LINE_BREAK.split(text), ""]:
        deadline.check()
        timing = _TIMING.match(line)
        if timing and is_in_cue and last_line.strip().isdecimal() and not text.startswith("WEBVTT"):
            # No empty line ended the cue, so this one's number was taken for its text.
            cue.lines.pop()
        last_line = line
        if timing or not line:
            if is_in_cue and cue.lines:
                yield cue
            is_in_cue = bool(timing)
        if timing:
            cue = _Cue(int(timing["hours"] or 0) * 3600 + int(timing["minutes"]) * 60 + int(timing["seconds"]), [])
        elif is_in_cue:
            spoken = _READING.sub(r"(\1)", _SPEAKER.sub(r"\1: ", line))
            cue.lines.extend(filter(None, [html.unescape(_TAG.sub("", spoken)).strip()]))
