"""Collects a page's text as a browser lays it out, and writes each finished block once."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .... import markdown
from ....markdown import Run
from ....models.positions import Positions, Span
from ....text.printable import without_tag_characters
from ..currencies import CURRENCY_SIGNS
from .formulas import split_at_formulas

# Controls, soft hyphens, zero-width spaces and the glyphs of icon fonts.
# A single joiner is part of a word's spelling, and stays. Three or more in a row can hide a message.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ue000-\uf8ff]|[\u200c\u200d\u2061-\u2064]{3,}"
)
_MAX_TERMS_OF_DEFINITION = 50
# No space follows the first of these, or precedes the second.
_OPENING = f"([{{“‘<#@{CURRENCY_SIGNS}"
_CLOSING = ")]}”’>.,:;!?%"
# What separates two texts, from the weakest to the strongest.
NO_GAP = 0
#: An inline element starts or ends between them.
ELEMENT_EDGE = 1
#: One inline element ends and another with a different class starts.
CLASS_CHANGE = 2
#: An element that is drawn as a box of its own, such as a badge, starts or ends between them.
BADGE_EDGE = 3
SPACE = 4
LINE_BREAK = 5

#: A `Run` with empty text stands for its formatting alone.
Style = Run
PLAIN = Style("")


def visible_text(text: str) -> str:
    """Text on one line, without the characters that show nothing."""
    words = " ".join(text.split())
    return words if words.isprintable() else " ".join(_INVISIBLE.sub("", without_tag_characters(words)).split())


def _starts_new_word(before: str, after: str, gap: int) -> bool:
    """Whether two touching texts are separate words that a style sheet sets apart, as in `Price<span>$5</span>`."""
    last, first = before[-1], after[0]
    if gap == CLASS_CHANGE and len(before) > 1 and len(after) > 1 and _is_spaced_script(before[-2:] + after[:2]):
        return True
    ends_label = last in ".,:;!?)%" and before[-2:-1] != ":"
    if first.isupper():
        return last.islower() or last.isdigit() or ends_label or (last.isupper() and after[1:2].islower())
    if first.isdigit() or first in CURRENCY_SIGNS:
        return last.islower() or last.isdigit() or (last == ":" and before[-2:-1].isalpha())
    return last.isdigit() and len(after) > 2 and _is_spaced_script(after[:3])


def _is_spaced_script(letters: str) -> bool:
    """Scripts that have capitals also put spaces between their words."""
    return letters.isalpha() and letters.lower() != letters.upper()


def _with_formulas(style: Style, text: str) -> list[tuple[Style, list[str]]]:
    """TeX must not be escaped as prose is, so it becomes markup."""
    if style.code or style.markup:
        return [(style, [text])]
    return [
        (style, [piece]) if isinstance(piece, str) else (style._replace(markup=True), [piece.markdown()])
        for piece in split_at_formulas(text)
        if piece
    ]


class InlineBuffer:
    """The inline content of one block or cell."""

    def __init__(self, links: dict[str, None]) -> None:
        self.gap = NO_GAP
        #: Goes before the next text: the bullet of an item in a cell.
        self.marker = ""
        self._links = links
        self._parts: list[tuple[Style, list[str]]] = []
        self._gap_style = PLAIN
        self._may_hold_tex = False

    def __bool__(self) -> bool:
        return bool(self._parts)

    def ends_in_code(self) -> bool:
        return bool(self._parts) and self._parts[-1][0].code

    def separate(self, gap: int, style: Style) -> None:
        if gap > self.gap:
            self.gap, self._gap_style = gap, style

    def add_text(self, text: str, style: Style) -> bool:
        """Add text with its white space collapsed. False if nothing of it shows."""
        if text[:1].isspace():
            if self.gap < SPACE:
                self.gap, self._gap_style = SPACE, style
            if text.isspace():
                return False
        words = " ".join(text.split())
        if not words.isprintable():
            words = visible_text(words)
        if words:
            if "\\" in words or "$" in words:
                self._may_hold_tex = True
            self.add(words, style)
            if text[-1].isspace():
                self.gap, self._gap_style = SPACE, style
        return bool(words)

    def add(self, text: str, style: Style) -> None:
        if self._parts and self.gap:
            last_style, last = self._parts[-1]
            if self.gap >= SPACE:
                self._append(" " if self.gap == SPACE else "\n", self._gap_style)
            elif self.gap == BADGE_EDGE:
                if last[-1][-1] not in _OPENING and text[0] not in _CLOSING:
                    self._append(" ", style if style == last_style else PLAIN)
            elif not (style.code or style.script or style.markup) and (
                _starts_new_word(last[-1], text, self.gap) or (style.url and last_style.url not in (None, style.url))
            ):
                self._append(" ", style if style == last_style else PLAIN)
        self.gap = NO_GAP
        if self.marker:
            self._append(self.marker, PLAIN)
            self.marker = ""
        self._append(text, style)

    def _append(self, text: str, style: Style) -> None:
        if self._parts:
            last_style, texts = self._parts[-1]
            if last_style == style:
                texts.append(text)
                return
        self._parts.append((style, [text]))

    def take(self, *, part: bool = False) -> str:
        """The inline Markdown so far. The buffer is emptied."""
        parts, self._parts, self.gap = self._parts, [], NO_GAP
        if self._may_hold_tex:
            self._may_hold_tex = False
            parts = [piece for style, texts in parts for piece in _with_formulas(style, "".join(texts))]
        if len(parts) == 1:
            # Most blocks are one plain text or one link.
            style, texts = parts[0]
            if style == PLAIN:
                return markdown.escape("".join(texts), part=part)
            if style.url and style == Style("", url=style.url):
                self._links[style.url] = None
                return markdown.link(markdown.escape("".join(texts)), style.url)
        runs = []
        for style, texts in parts:
            runs.append(style.with_text("".join(texts)))
            if style.url:
                self._links[style.url] = None
        return markdown.inline(runs, part=part)


@dataclass
class _Container:
    """A list item or a quote. `first` goes before its first line, and `rest` before the others."""

    first: str
    rest: str
    is_item: bool
    #: Whether its first line may directly follow a line of text.
    can_interrupt_text: bool
    started: bool = False


class BlockWriter:
    """Writes blocks inside their lists and quotes, and records where headings and defined terms start."""

    def __init__(self) -> None:
        self._id_starts: dict[str, int] = {}
        #: For the start of each term, where its definition ends.
        self._definition_ends: dict[int, int] = {}
        #: The ids met since the last block.
        self.ids: list[str] = []
        self.wants_rule = False
        self._written: list[str] = []
        self._length = 0
        self._containers: list[_Container] = []
        self._levels_past_limit = 0
        #: For each container around the last block, whether it was a list item.
        self._last_nesting: list[bool] = []
        self._after_term = False
        #: Where the latest terms start. Terms that follow one another share their definitions.
        self._terms: list[int] = []
        self._terms_are_defined = False
        #: For each open definition, where its terms start.
        self._defined_terms: list[list[int]] = []
        self._last_block_start = 0

    def positions(self) -> Positions:
        return Positions(self._id_starts, tuple(map(Span._make, sorted(self._definition_ends.items()))))

    def open_item(self, number: int | None) -> None:
        marker = markdown.list_marker(number)
        self._open(
            _Container(first=marker, rest=" " * len(marker), is_item=True, can_interrupt_text=number in (None, 1))
        )

    def open_quote(self) -> None:
        self._open(_Container(first="> ", rest="> ", is_item=False, can_interrupt_text=False))

    def _open(self, container: _Container) -> None:
        self._after_term = False
        if len(self._containers) < markdown.MAX_DEPTH:
            self._containers.append(container)
        else:
            self._levels_past_limit += 1

    def close(self) -> None:
        self._after_term = False
        if self._levels_past_limit:
            self._levels_past_limit -= 1
        else:
            self._containers.pop()

    def end_list(self) -> None:
        if not any(container.is_item for container in self._containers):
            self._last_nesting = []

    def start_definition(self) -> None:
        self._defined_terms.append(self._terms)
        self._terms = []

    def end_definition(self) -> None:
        self._terms = self._defined_terms.pop()
        self._terms_are_defined = True
        self._definition_ends.update((start, self._length) for start in self._terms)
        self._after_term = False

    def end_definition_list(self) -> None:
        self._terms = []
        self._after_term = False

    def paragraph(self, text: str) -> None:
        self.block(markdown.paragraph(text), continues=self._after_term)

    def term(self, text: str) -> None:
        """A line that its definition, or another term, follows directly."""
        self.block(markdown.paragraph(text), continues=self._after_term, is_target=True)
        self._after_term = True
        if self._terms_are_defined:
            self._terms, self._terms_are_defined = [], False
        if len(self._terms) < _MAX_TERMS_OF_DEFINITION:
            self._terms.append(self._last_block_start)

    def code(self, code: str, language: str) -> None:
        fenced = markdown.fence(code, language)
        prefix = "".join([container.rest for container in self._containers])
        if language and self._written and self._written[-1].lower() == prefix + language:
            # Drop the page's label above the code, since the fence names the same language.
            self._length -= len(self._written.pop())
            self._write(markdown.prefixed(fenced, prefix, prefix))
            self.ids.clear()
            self._after_term = False
        else:
            self.block(fenced)

    def block(self, text: str, *, continues: bool = False, is_target: bool = False) -> None:
        if not text:
            return
        if self._written:
            self._write(self._separator(continues))
        self._last_block_start = self._length
        if is_target:
            for name in self.ids:
                self._id_starts.setdefault(name, self._length)
        self.ids.clear()
        self._after_term = self.wants_rule = False
        self._last_nesting = []
        if self._containers:
            self._last_nesting = [container.is_item for container in self._containers]
            first = "".join([each.rest if each.started else each.first for each in self._containers])
            text = markdown.prefixed(text, first, "".join([each.rest for each in self._containers]))
            for container in self._containers:
                container.started = True
        self._write(text)

    def _separator(self, continues: bool) -> str:
        if not (self._containers or self.wants_rule or continues):
            return "\n\n"
        started = [container for container in self._containers if container.started]
        if self.wants_rule and not started:
            return f"\n\n{markdown.RULE}\n\n"
        if continues:
            return "  \n"
        depth = len(started)
        if any(self._last_nesting) and depth < len(self._containers):
            opening = self._containers[depth]
            if opening.can_interrupt_text or (opening.is_item and self._last_nesting[depth : depth + 1] == [True]):
                return "\n"
        return "\n" + "".join([container.rest for container in started]).rstrip() + "\n"

    def _write(self, text: str) -> None:
        self._written.append(text)
        self._length += len(text)

    def markdown(self) -> str:
        return "".join(self._written)
