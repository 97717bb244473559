"""What reviewers have added to a page: notes, notes on marked words, and words that they struck out."""

from __future__ import annotations

import html
import re
from typing import NamedTuple

from ..file.objects import Dictionary, text
from ..geometry import Rectangle
from ..text.lines import HALF_LETTER_HEIGHT, FragmentsByBaseline, TextFragment, TextLine
from ..text.slicing import character_edges, sliced
from .annotations import MAX_NOTE_CHARS, marked_areas
from .drawing import Rule

_TEXT_MARKUP = ("/Highlight", "/Underline", "/Squiggly", "/StrikeOut")
_OTHER_MARKUP = ("/Text", "/Caret", "/Stamp", "/Ink", "/Line", "/Square", "/Circle", "/Polygon", "/PolyLine")
_MAX_QUOTED_CHARS = 200
_MAX_FRAGMENTS_PER_AREA = 200
_TAG = re.compile(r"<[^<>]*>")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")


class Comment(NamedTuple):
    text: str
    author: str
    #: The words of the page that it is about, if it marks any.
    quoted: str


def read_comments(annotations: list[Dictionary], fragments: list[TextFragment]) -> list[Comment]:
    markup = [each for each in annotations if text(each, "/Subtype") in _TEXT_MARKUP + _OTHER_MARKUP]
    by_baseline = FragmentsByBaseline(fragments if markup else [])
    comments = []
    for annotation in markup:
        note = text(annotation, "/Contents") or html.unescape(_TAG.sub(" ", text(annotation, "/RC")))
        note = " ".join(note[:MAX_NOTE_CHARS].split())
        if note:
            areas = marked_areas(annotation) if text(annotation, "/Subtype") in _TEXT_MARKUP else []
            quoted = " ".join(filter(None, (_words_in(area, by_baseline) for area in areas)))
            # Some viewers copy the marked words into the note.
            if note != quoted:
                shortened = quoted if len(quoted) <= _MAX_QUOTED_CHARS else quoted[:_MAX_QUOTED_CHARS] + "…"
                comments.append(Comment(note, text(annotation, "/T")[:_MAX_QUOTED_CHARS], shortened))
    return comments


def strike_rules(annotations: list[Dictionary], fragments: list[TextFragment]) -> list[Rule]:
    """A rule through each line that a reviewer has struck out."""
    areas = [area for each in annotations if text(each, "/Subtype") == "/StrikeOut" for area in marked_areas(each)]
    by_baseline = FragmentsByBaseline(fragments if areas else [])
    rules = []
    for area in areas:
        for fragment in _fragments_in(area, by_baseline)[:1]:
            rules.append(Rule(fragment.y - HALF_LETTER_HEIGHT * fragment.size, area.left, area.right))
    return rules


def _fragments_in(area: Rectangle, by_baseline: FragmentsByBaseline) -> list[TextFragment]:
    level = by_baseline.between(area.top + area.height / 3, area.bottom + 1, _MAX_FRAGMENTS_PER_AREA)
    return [fragment for fragment in level if fragment.left < area.right and area.left < fragment.right]


def _words_in(area: Rectangle, by_baseline: FragmentsByBaseline) -> str:
    parts = []
    for fragment in sorted(_fragments_in(area, by_baseline), key=lambda each: (round(each.y), each.left)):
        edges = character_edges(fragment)
        words = [
            word
            for word in _WORD.finditer(fragment.text)
            if area.left < (edges[word.start()] + edges[word.end()]) / 2 < area.right
        ]
        if words:
            parts.append(sliced(fragment, edges, words[0].start(), words[-1].end()))
    return TextLine(parts, draw_order=0).text if parts else ""
