"""Rules that keep what belongs to the text beside it: notes, code, formulas and definitions."""

from __future__ import annotations

import re
from itertools import compress

from ..tree.node import word_set
from .layout import Hints
from .regions import DECLARED_CONTENT, REGION, is_landmark
from .selection import CONTROL_OR_HIDDEN, MAX_HEADING_DISTANCE, BlockSelection

_NOTE_IDENTIFIER = re.compile(r"footnote|admonition")
_NOTE_CLASSES = word_set("caution important note tip warning")
_NOTE_ROLES = word_set("doc-endnotes doc-footnote note")


def add_notes(selection: BlockSelection) -> None:
    """Footnotes and admonitions often come last, in an `aside` or full of links, yet they belong to the text."""
    kept = list(compress(range(len(selection.blocks)), selection.keep))
    if not kept:
        return
    handled_until = 0
    for box in selection.page.boxes_from(kept[0] + 1, len(selection.blocks)):
        if box.start > max(kept[-1], handled_until) + MAX_HEADING_DISTANCE:
            return
        if box.start < handled_until or not _is_note(box.hints):
            continue
        handled_until = box.end
        follows_text = any(selection.keep[max(0, box.start - MAX_HEADING_DISTANCE) : box.start])
        if follows_text and not is_landmark(selection.page.box_contexts[box].regions):
            for index in range(box.start, box.end):
                selection.keep[index] |= not selection.regions[index] & CONTROL_OR_HIDDEN


def add_code_and_formulas(selection: BlockSelection) -> None:
    """A listing or a formula has no prose to judge it by. It belongs to the text that leads up to it."""
    for index in range(1, len(selection.blocks)):
        if selection.keep[index - 1] and not selection.keep[index]:
            regions = selection.regions[index]
            is_formula = regions & REGION["formula"] and not selection.blocks[index].link_size
            selection.keep[index] = bool(is_formula or (regions & REGION["code"] and selection.eligible[index]))


def add_definitions(selection: BlockSelection) -> None:
    """An API reference may end with a short entry, whose term has the same markup as those that were kept."""
    terms = [box for box in selection.page.boxes_of("dt") if box.hints.identifiers]
    kept_classes = {term.node.attrs.get("class") for term in terms if selection.keep[term.start]} - {None}
    handled_until = 0
    for term in terms:
        if term.parent and term.start >= handled_until and term.node.attrs.get("class") in kept_classes:
            handled_until = term.parent.end
            if selection.regions[term.start] & DECLARED_CONTENT and not any(selection.keep[term.start : handled_until]):
                selection.keep[term.start : handled_until] = selection.eligible[term.start : handled_until]


def _is_note(hints: Hints) -> bool:
    if hints.role in _NOTE_ROLES or hints.identifiers in _NOTE_CLASSES:
        return True
    return bool(_NOTE_IDENTIFIER.search(hints.identifiers))
