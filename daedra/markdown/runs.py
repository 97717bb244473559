"""Writing styled text as inline Markdown, with emphasis marks only where CommonMark will read them as such."""

from __future__ import annotations

import string
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from .escaping import PAIRS, escape, escape_paired, is_punctuation, may_need_escape, paired_delimiters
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

    # These two are quicker than `_replace`, and a page needs thousands of each.

    def with_text(self, text: str) -> Run:
        return Run(text, self.bold, self.italic, self.strike, self.code, self.script, self.url, self.markup)

    def with_url(self, url: str | None) -> Run:
        return Run(self.text, self.bold, self.italic, self.strike, self.code, self.script, url, self.markup)


@dataclass(slots=True)
class _Piece:
    text: str
    #: Whether the text is Markdown already. If not, it is escaped when the pieces are joined.
    markup: bool
    #: The delimiters that would open its emphasis.
    marks: str = ""


_TEXT, _IS_MARKUP, _MARKS, _URL = map(attrgetter, ("text", "markup", "marks", "url"))


def inline(runs: Iterable[Run], *, part: bool = False) -> str:
    """Styled text as inline Markdown. Neighbours of one style merge; emphasis that would not parse is left out."""
    pieces: list[_Piece] = []
    for url, group in groupby(runs, _URL):
        members = list(group)
        pieces += _link_pieces(members, url) if url and is_safe_url(url) else _pieces(members)
    if any(map(_MARKS, pieces)):
        pieces = _emphasized(pieces)
    return _joined(pieces, part)


def _marks(run: Run) -> str:
    return ("~~" if run.strike else "") + ("**" if run.bold else "") + ("*" if run.italic else "")


def _pieces(runs: list[Run]) -> list[_Piece]:
    pieces = []
    start = 0
    while start < len(runs):
        run = runs[start]
        end = start + 1
        if not (run.code or run.script):
            if run.text:
                pieces.append(_Piece(run.text, run.markup, _marks(run)))
        else:
            while end < len(runs) and (runs[end].code or runs[end].script) and _span_of(runs[end]) == _span_of(run):
                end += 1
            pieces += _span_pieces(runs[start:end], runs[end] if end < len(runs) else None)
        start = end
    return pieces


def _span_of(run: Run) -> tuple[bool, str, bool]:
    """Neighbours that agree in this share one code span, superscript or subscript."""
    return run.code and not run.markup, run.script, run.code and run.strike


def _span_pieces(runs: list[Run], following: Run | None) -> list[_Piece]:
    """Code, or raised or lowered text, with the white space at its ends moved outside."""
    text = ""
    for run in runs:
        if run.markup:
            return [_Piece(each.text, each.markup, _marks(each)) for each in runs if each.text]
        text += run.text
    before, text, after = _split_margins(text)
    code, script = runs[0].code, runs[0].script
    if script:
        letter_follows = not after and following is not None and not following.script and following.text[:1].isalnum()
        text = (superscript if script == "sup" else subscript)(text, enclose=letter_follows)
    pieces = [_Piece(before, markup=False)] if before else []
    if text := code_span(text) if code else text:
        pieces.append(_Piece(text, code, _shared_marks(runs)))
    if after:
        pieces.append(_Piece(after, markup=False))
    return pieces


def _shared_marks(runs: list[Run]) -> str:
    if len(runs) == 1:
        return _marks(runs[0])
    shared = Run(
        "",
        bold=all(run.bold for run in runs),
        italic=all(run.italic for run in runs),
        strike=all(run.strike for run in runs),
    )
    return _marks(shared)


def _link_pieces(runs: list[Run], url: str) -> list[_Piece]:
    # A link already stands out, so emphasis is kept only if it covers the whole label.
    marks = _shared_marks(runs)
    run = runs[0]
    is_plain = len(runs) == 1 and not (run.code or run.script or run.markup)
    pieces = [] if is_plain else _pieces(runs)
    if "~" not in marks and any(each.strike for each in runs):
        # Struck text is the exception: without its marks, an old price would read as the current one.
        pieces = _emphasized([_Piece(each.text, each.markup, "~~" if "~" in each.marks else "") for each in pieces])
    before, label, after = _split_margins(escape(run.text) if is_plain else _joined(pieces, part=False))
    texts = (before, label and link(label, url), after)
    return [_Piece(text, not text.isspace(), marks) for text in texts if text]


def _split_margins(text: str) -> tuple[str, str, str]:
    """The leading white space, the text itself, and the trailing white space."""
    core = text.strip()
    if len(core) == len(text):
        return "", text, ""
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _is_boundary(character: str) -> bool:
    """White space, or what every version of CommonMark counts as punctuation. Older ones leave out symbols."""
    return character.isspace() or character in string.punctuation or unicodedata.category(character)[0] == "P"


def _emphasized(pieces: list[_Piece]) -> list[_Piece]:
    """The pieces with delimiters around each group that has the same emphasis."""
    groups = [(marks, _merged(group)) for marks, group in groupby(pieces, _MARKS)]
    done: list[_Piece] = []
    for index, (marks, group) in enumerate(groups):
        if marks:
            before = done[-1] if done else _Piece(" ", markup=False)
            after = " "
            if index + 1 < len(groups):
                _, next_group = groups[index + 1]
                after = next_group[0].text[0]
            delimited = _delimited(group, marks, before, after)
            if delimited is group and "~" in marks:
                delimited = _struck_apart(group, before)
            group = delimited
        done += group
    return done


def _struck_apart(group: list[_Piece], before: _Piece) -> list[_Piece]:
    """Struck text between spaces, for where its marks would not be read otherwise and it would seem current."""
    space = _Piece(" ", markup=False)
    delimited = _delimited(group, "~~", space, " ")
    if delimited is group:
        return group
    return [*delimited, space] if before.text[-1].isspace() else [space, *delimited, space]


def _delimited(group: list[_Piece], marks: str, before: _Piece, after: str) -> list[_Piece]:
    """The group between delimiters, or unchanged if they would not be read as emphasis.

    CommonMark ignores a delimiter that has a space on its inner side, or punctuation inside and a letter outside.
    """
    head, inner = _split_off_start(group, before.text[-1])
    tail, inner = _split_off_end(inner, after)
    if not inner:
        return group
    outside_start, outside_end = (head or before.text)[-1], (tail or after)[0]
    inside_start, inside_end = inner[0].text[0], inner[-1].text[-1]
    if "~" in marks and "*" in marks:
        # The tildes are outermost, so what they have on their inner side is an asterisk.
        inside_start = inside_end = "*"
    follows_delimiter = not head and before.markup and outside_start in "*~"
    if (
        follows_delimiter
        or _blocks_delimiter(inside_start, outside_start)
        or _blocks_delimiter(inside_end, outside_end)
    ):
        return group
    opening = [_Piece(head, markup=False), _Piece(marks, markup=True)]
    closing = [_Piece(marks[::-1], markup=True), _Piece(tail, markup=False)]
    return [piece for piece in opening + inner + closing if piece.text]


def _blocks_delimiter(inside: str, outside: str) -> bool:
    return is_punctuation(inside) and not _is_boundary(outside)


def _split_off_start(group: list[_Piece], neighbour: str) -> tuple[str, list[_Piece]]:
    """The text that must come before the opening delimiter, and the rest of the group."""
    if not group or group[0].markup:
        return "", group
    text = group[0].text
    cut = _count_outside(text, neighbour)
    kept = [_Piece(text[cut:], markup=False)] if cut < len(text) else []
    return text[:cut], kept + group[1:]


def _split_off_end(group: list[_Piece], neighbour: str) -> tuple[str, list[_Piece]]:
    """The text that must come after the closing delimiter, and the rest of the group."""
    if not group or group[-1].markup:
        return "", group
    text = group[-1].text
    cut = len(text) - _count_outside(reversed(text), neighbour)
    kept = [_Piece(text[:cut], markup=False)] if cut else []
    return text[cut:], group[:-1] + kept


def _count_outside(characters: Iterable[str], neighbour: str) -> int:
    """How many characters a delimiter must move inwards, away from `neighbour`, to be read as one."""
    count = 0
    for character in characters:
        if not character.isspace() and not _blocks_delimiter(character, neighbour):
            break
        neighbour = character
        count += 1
    return count


def _merged(pieces: Iterable[_Piece]) -> list[_Piece]:
    merged: list[_Piece] = []
    for markup, group in groupby(pieces, _IS_MARKUP):
        first, *others = group
        merged.append(_Piece("".join([first.text, *map(_TEXT, others)]), markup) if others else first)
    return merged


def _joined(pieces: list[_Piece], part: bool) -> str:
    texts = [("".join(map(_TEXT, group)), is_markup) for is_markup, group in groupby(pieces, _IS_MARKUP)]
    if len(texts) == 1:
        text, is_markup = texts[0]
        return text if is_markup else escape(text, part=part)
    paired = ""
    has_signs = may_need_escape("".join([text for text, is_markup in texts if not is_markup]))
    if has_signs:
        markup = "".join([text for text, is_markup in texts if is_markup])
        paired = paired_delimiters("".join(map(_TEXT, pieces)))
        paired += "".join([mark for mark in PAIRS if part or (mark != "_" and mark in markup)])
    written: list[str] = []
    for text, is_markup in texts:
        previous = written[-1] if written else ""
        if not is_markup:
            would_form_link = previous[-1:] == "]" and text.startswith("(")
            text = ("\\" if would_form_link else "") + (escape_paired(text, paired) if has_signs else text)
        elif previous[-1:] == "!" and text.startswith("["):
            # An exclamation mark would turn the link into an image.
            written[-1] = previous[:-1] + "\\!"
        written.append(text)
    return "".join(written)
