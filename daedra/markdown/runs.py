"""Styled text as inline Markdown whose delimiters parse as meant."""

from __future__ import annotations

import string
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from .escaping import PAIRS, escape, escape_paired, is_punctuation, paired_delimiters
from .spans import code_span, is_safe_url, link, subscript, superscript


class Run(NamedTuple):
    """A stretch of plain text in one style. `script` is `sup`, `sub` or empty; `markup` text is Markdown already."""

    text: str
    bold: bool = False
    italic: bool = False
    strike: bool = False
    code: bool = False
    script: str = ""
    url: str | None = None
    markup: bool = False


class _Piece(NamedTuple):
    text: str
    markup: bool
    #: The delimiters that would open its emphasis.
    marks: str = ""


def inline(runs: Iterable[Run], *, part: bool = False) -> str:
    """Styled text as inline Markdown. Neighbours of one style merge; emphasis that would not parse is left out."""
    pieces: list[_Piece] = []
    for url, group in groupby(runs, lambda run: run.url):
        members = list(group)
        pieces += _link_pieces(members, url) if url and is_safe_url(url) else _pieces(members)
    if any(piece.marks for piece in pieces):
        pieces = _emphasized(pieces)
    return _joined(pieces, part)


def _marks(run: Run) -> str:
    return "~~" * run.strike + "**" * run.bold + "*" * run.italic


def _pieces(runs: Iterable[Run]) -> Iterator[_Piece]:
    groups = [(key, list(group)) for key, group in groupby(runs, lambda run: (run.code and not run.markup, run.script))]
    for index, ((code, script), members) in enumerate(groups, 1):
        if not (code or script) or any(run.markup for run in members):
            yield from (_Piece(run.text, run.markup, _marks(run)) for run in members if run.text)
            continue
        before, text, after = _split_margins("".join(run.text for run in members))
        if script:
            following = groups[index][1][0] if index < len(groups) else Run("")
            touches = not (after or following.script) and following.text[:1].isalnum()
            text = (superscript if script == "sup" else subscript)(text, enclose=touches)
        middle = _Piece(code_span(text) if code else text, code, _shared_marks(members))
        yield from (piece for piece in (_Piece(before, False), middle, _Piece(after, False)) if piece.text)


def _shared_marks(runs: list[Run]) -> str:
    if len(runs) == 1:
        return _marks(runs[0])
    bold, italic, strike = map(all, zip(*((run.bold, run.italic, run.strike) for run in runs), strict=True))
    return _marks(Run("", bold, italic, strike))


def _link_pieces(runs: list[Run], url: str) -> list[_Piece]:
    # The brackets set a link off enough, so only emphasis of the whole is kept.
    marks = _shared_marks(runs)
    run = runs[0]
    is_plain = len(runs) == 1 and not (run.code or run.script or run.markup)
    before, label, after = _split_margins(escape(run.text) if is_plain else _joined(list(_pieces(runs)), part=False))
    texts = (before, label and link(label, url), after)
    return [_Piece(text, not text.isspace(), marks) for text in texts if text]


def _split_margins(text: str) -> tuple[str, str, str]:
    core = text.strip()
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _is_boundary(character: str) -> bool:
    return character.isspace() or character in string.punctuation or unicodedata.category(character)[0] == "P"


def _emphasized(pieces: list[_Piece]) -> list[_Piece]:
    groups = [(marks, _merged(group)) for marks, group in groupby(pieces, lambda piece: piece.marks)]
    done: list[_Piece] = []
    for index, (marks, group) in enumerate(groups):
        if marks:
            before = done[-1] if done else _Piece(" ", False)
            after = groups[index + 1][1][0].text[0] if index + 1 < len(groups) else " "
            group = _delimited(group, marks, before, after)
        done += group
    return done


def _delimited(group: list[_Piece], marks: str, before: _Piece, after: str) -> list[_Piece]:
    """A delimiter counts only if no space is on its inner side, nor punctuation there and a letter outside."""
    head, inner = _peel(group, before.text[-1], leading=True)
    tail, inner = _peel(inner, after, leading=False)
    if not inner:
        return group
    outside = (head or before.text)[-1], (tail or after)[0]
    inside = ("*", "*") if marks[0] != marks[-1] else (inner[0].text[0], inner[-1].text[-1])
    touches_delimiter = not head and before.markup and outside[0] in "*~"
    sides = zip(inside, outside, strict=True)
    if touches_delimiter or any(is_punctuation(near) and not _is_boundary(far) for near, far in sides):
        return group
    wrapped = [_Piece(head, False), _Piece(marks, True), *inner, _Piece(marks[::-1], True), _Piece(tail, False)]
    return [piece for piece in wrapped if piece.text]


def _peel(group: list[_Piece], neighbour: str, *, leading: bool) -> tuple[str, list[_Piece]]:
    """Take from one end of a group what must stand outside its delimiters."""
    if not group or group[0 if leading else -1].markup:
        return "", group
    step = 1 if leading else -1
    end, *rest = group[::step]
    text = end.text[::step]
    cut = 0
    for character in text:
        if not character.isspace() and (_is_boundary(neighbour) or not is_punctuation(character)):
            break
        neighbour = character
        cut += 1
    kept = [_Piece(text[cut:][::step], False)] if text[cut:] else []
    return text[:cut][::step], (kept + rest)[::step]


def _merged(pieces: Iterable[_Piece]) -> list[_Piece]:
    return [
        _Piece("".join(piece.text for piece in group), markup)
        for markup, group in groupby(pieces, lambda piece: piece.markup)
    ]


def _joined(pieces: list[_Piece], part: bool) -> str:
    if len(pieces) > 1:
        pieces = _merged(pieces)
    if len(pieces) == 1:
        return pieces[0].text if pieces[0].markup else escape(pieces[0].text, part=part)
    markup = "".join(piece.text for piece in pieces if piece.markup)
    paired = paired_delimiters("".join(piece.text for piece in pieces))
    paired += "".join(mark for mark in PAIRS if part or (mark != "_" and mark in markup))
    written: list[str] = []
    for text, is_markup, _ in pieces:
        previous = written[-1] if written else ""
        if not is_markup:
            text = "\\" * (previous.endswith("]") and text[0] == "(") + escape_paired(text, paired)
        elif previous.endswith("!") and text[0] == "[":
            written[-1] = previous[:-1] + "\\!"
        written.append(text)
    return "".join(written)
