"""Turning the strings that a content stream shows into fragments of text with their positions."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import lru_cache
from operator import attrgetter

from ....errors import TooLargeError
from ..geometry import IDENTITY, Matrix, multiply, to_text_coordinates
from ..text.characters import combine_accent, joins_without_space
from ..text.fonts import DecodedString, PdfFont
from ..text.lines import ACCENT_OVERLAP, CELL_GAP, TextFragment
from ..text.spacing import TIGHT_WORD_GAP, WORD_GAP
from .paint import Colour, Paint, parse_colour
from .syntax import Operand, parse_numbers

MAX_PAGE_FRAGMENTS = 50_000
MAX_PAGE_CHARS = 500_000
# Two bytes for each character, and one character more, so that a string that is cut still exceeds the page's limit.
MAX_STRING_BYTES = 2 * MAX_PAGE_CHARS + 2

# A gap of this width ends a fragment, because text that is drawn later may belong in it. So does a long step back.
_FRAGMENT_GAP = 0.5
_MAX_STEP_BACK = 1
# Ghostscript kerns with space characters, which it makes narrower than this.
_MIN_SPACE_WIDTH = 0.09
# A string with more glyphs than this and wide character spacing is one letter-spaced word.
_MAX_GLYPHS_AROUND_GAP = 3
# Angles are rounded to this many degrees, so that the slightly tilted text of a scan counts as horizontal.
_ANGLE_STEP = 15
# In points. Text beyond these bounds comes from a broken matrix.
_MIN_FONT_SIZE = 1e-3
_MAX_FONT_SIZE = 1e6
_MAX_COORDINATE = 1e9
_MAX_SHIFT_BYTES = 1000
_PADDING = re.compile(r"(^ +| {3,}| +$)")

# Text rendering modes. The second makes letters look bold; the third hides recognised text behind its scan.
_FILL = 0
_FILL_AND_STROKE = 2
_INVISIBLE = 3
_INITIAL_PAINT = Paint()


@dataclass(slots=True)
class GraphicsState:
    """The settings with which a content stream draws, and which it can save and restore."""

    font: PdfFont
    matrix: Matrix = IDENTITY
    font_size: float = 1
    char_spacing: float = 0
    word_spacing: float = 0
    horizontal_scale: float = 1
    leading: float = 0
    rise: float = 0
    render_mode: float = 0
    #: Unparsed, as it is seldom needed.
    fill_colour: bytes = b""
    #: Whether `fill_colour` is a grey, RGB or CMYK, and not a pattern or a spot colour.
    fill_is_plain: bool = True
    line_width: float = 1
    paint: Paint = _INITIAL_PAINT

    def copy(self) -> GraphicsState:
        # Some pages save the state for every word, and `copy.copy` takes several times as long.
        return GraphicsState(*_values_of(self))


_values_of = attrgetter(*(field.name for field in fields(GraphicsState)))


@dataclass(slots=True)
class ShownFragment:
    """A fragment with what decides whether it can be seen."""

    fragment: TextFragment
    #: Its place in the drawing order.
    order: int
    #: Its direction in degrees.
    angle: int
    font: PdfFont
    paint: Paint
    is_painted: bool
    #: None unless it is filled with one known colour.
    colour: Colour | None


class TextRecorder:
    """Follows the operators that place and show text."""

    def __init__(self) -> None:
        self.shown: list[ShownFragment] = []
        #: The text that is being drawn belongs to a layer that is switched off.
        self.in_hidden_layer = False
        self.fragment_count = 0
        #: The /ActualText that replaces the glyphs being drawn. The first fragment takes it and leaves it empty.
        self.actual_text: str | None = None
        #: For each open sequence of marked content, its id or that of the nearest one around it.
        self.content_ids: list[int | None] = [None]
        self._line_matrix = IDENTITY
        #: How far the text shown so far has moved from the start of the line.
        self._advance = 0.0
        self._tracking = 0.0
        self._char_count = 0

    def start_line(self, matrix: Matrix) -> None:
        self._line_matrix = matrix
        self._advance = 0

    def move(self, x: float, y: float) -> None:
        a, b, c, d, e, f = self._line_matrix
        self._line_matrix = a, b, c, d, x * a + y * c + e, x * b + y * d + f
        self._advance = 0

    def show(self, operands: list[Operand], raw_numbers: bytes, state: GraphicsState) -> None:
        """Show strings with shifts between them.

        A narrow gap between two strings is kerning, a wider one is a space, and a still wider one ends the fragment.
        """
        font, size, char_spacing = state.font, state.font_size, state.char_spacing
        word_spacing = 0 if font.composite else state.word_spacing
        em = size * font.scale
        if not em:
            return
        tracking = char_spacing if char_spacing and _is_letter_spaced(operands, font, char_spacing / em) else 0
        self._tracking = tracking
        if not tracking and (char_spacing / em > WORD_GAP or word_spacing / em > CELL_GAP):
            separates_cells = max(char_spacing, word_spacing) / em > CELL_GAP
            operands = _split_into_glyphs(operands, font, long_strings_too=separates_cells)
        spaces_are_kerning = (
            word_spacing / em < 0
            and (font.decode(b" ").width * size + word_spacing + char_spacing) / em < _MIN_SPACE_WIDTH
        )
        # The text of the current fragment, and where that starts and ends.
        parts: list[str] = []
        start = end = position = 0.0
        for shift, string, (letters, width, glyph_count) in _decoded(operands, font):
            if shift:
                position -= _parse_shift(shift[-_MAX_SHIFT_BYTES:]) * size
            if not glyph_count:
                continue
            advance = width * size + glyph_count * char_spacing + word_spacing * string.count(b" ")
            if spaces_are_kerning:
                letters = letters.replace(" ", "")
            elif parts and letters.isspace() and (advance / em > CELL_GAP or not font.monospaced):
                # A space is not ink, so the fragment ends before it.
                parts.append(letters)
                position += advance
                continue
            gap = (position - end) / em
            if not parts or (not font.monospaced and parts[0].isspace() and all(map(str.isspace, parts))):
                start = position
            elif gap <= -_MAX_STEP_BACK or (gap > TIGHT_WORD_GAP and _ends_fragment(gap, parts, letters)):
                self._add_fragment("".join(parts), start, end, state)
                parts = []
                start = position
            elif gap > WORD_GAP and _needs_space(parts[-1], letters):
                parts.append(" ")
            elif gap < -ACCENT_OVERLAP:
                parts[-1], letters = combine_accent(parts[-1], letters)
            position += advance
            # An accent that was merged into its letter must not shorten the fragment.
            glyph_end = position - char_spacing + tracking
            end = max(glyph_end, end) if parts and not letters else glyph_end
            parts.append(letters)
            self._char_count += len(letters)
            if self._char_count > MAX_PAGE_CHARS:
                break
        if parts:
            self._add_fragment("".join(parts), start, end, state)
        position -= _parse_shift(raw_numbers[-_MAX_SHIFT_BYTES:]) * size if raw_numbers else 0
        self._advance += position * state.horizontal_scale

    def _add_fragment(self, letters: str, start: float, end: float, state: GraphicsState) -> None:
        """`start` and `end` are distances along the line, from where the current operator began."""
        if self.actual_text is not None:
            letters = self.actual_text
            self.actual_text = ""
        # On the page, the text runs in the direction (a, b), and its letters stand in the direction (c, d).
        a, b, c, d, x, y = multiply(self._line_matrix, state.matrix)
        if state.font.vertical:
            a, b, c, d = -c, -d, a, b
        x += state.rise * c
        y += state.rise * d
        start = self._advance + start * state.horizontal_scale
        end = self._advance + end * state.horizontal_scale
        unit_length = math.hypot(a, b)
        size = abs(state.font_size * state.font.scale * (a * d - b * c)) / unit_length if unit_length else 0
        if _MIN_FONT_SIZE < size < _MAX_FONT_SIZE and abs(x) + abs(y) + unit_length < _MAX_COORDINATE:
            sign = math.copysign(1, state.font_size * state.horizontal_scale)
            angle = 0
            if b or sign * a < 0:
                angle = round(math.degrees(math.atan2(sign * b, sign * a)) / _ANGLE_STEP) * _ANGLE_STEP % 360
            left, baseline = to_text_coordinates(x + start * a, y + start * b, angle)
            right = left + abs(end - start) * unit_length
            bold = state.font.bold or state.render_mode == _FILL_AND_STROKE
            # The font of invisible text says nothing about how the scan looks.
            monospaced = state.font.monospaced and state.render_mode != _INVISIBLE
            fragment = TextFragment(letters[:MAX_PAGE_CHARS], left, right, baseline, size, bold, monospaced)
            fragment.content_id = self.content_ids[-1]
            fragment.tracking = self._tracking * unit_length
            if not self.in_hidden_layer:
                self._record(fragment, angle, state)
        self.fragment_count += 1
        if self.fragment_count > MAX_PAGE_FRAGMENTS or self._char_count > MAX_PAGE_CHARS:
            raise TooLargeError("the page has too much text")

    def _record(self, fragment: TextFragment, angle: int, state: GraphicsState) -> None:
        paint = state.paint
        if state.render_mode == _FILL:
            is_painted = paint.fill_alpha > 0
            colour = parse_colour(state.fill_colour) if state.fill_is_plain and "/BM" not in paint.effects else None
        else:
            is_painted, colour = state.render_mode != _INVISIBLE, None
        self.shown.append(ShownFragment(fragment, len(self.shown), angle, state.font, paint, is_painted, colour))


def _is_letter_spaced(operands: list[Operand], font: PdfFont, char_spacing: float) -> bool:
    """Wide character spacing in a long string spaces its letters. In a short one, it may stand for a word's gap."""
    return WORD_GAP < char_spacing <= CELL_GAP and any(
        font.decode(string[:MAX_STRING_BYTES]).glyph_count > _MAX_GLYPHS_AROUND_GAP for _, string in operands
    )


def _ends_fragment(gap: float, parts: list[str], letters: str) -> bool:
    """A wide gap does. So do a tight space and a gap between single letters, which are judged with the whole line."""
    if gap <= WORD_GAP or gap >= _FRAGMENT_GAP:
        return True
    return len(letters) == 1 and len(parts) == 1 and len(parts[0]) == 1


def _needs_space(before: str, after: str) -> bool:
    return not before.endswith(" ") and not after.startswith(" ") and not joins_without_space(before, after)


# Kerning repeats the same few numbers.
@lru_cache(maxsize=1024)
def _parse_shift(raw: bytes) -> float:
    """The numbers between two strings, which are in thousandths of an em, as ems."""
    return sum(parse_numbers(raw)) / 1000


def _split_into_glyphs(operands: list[Operand], font: PdfFont, *, long_strings_too: bool) -> list[Operand]:
    """Make each glyph an operand, to reveal the gaps between words or cells that are made by character spacing."""
    split: list[Operand] = []
    for shift, string in operands:
        glyphs = font.split(string[:MAX_STRING_BYTES])
        if glyphs and (long_strings_too or len(glyphs) <= _MAX_GLYPHS_AROUND_GAP):
            split.append((shift, glyphs[0]))
            split += [(b"", glyph) for glyph in glyphs[1:]]
        else:
            split.append((shift, string))
        if len(split) > MAX_PAGE_CHARS:
            raise TooLargeError("the page has too much text")
    return split


def _decoded(operands: list[Operand], font: PdfFont) -> Iterator[tuple[bytes, bytes, DecodedString]]:
    """Each shift and string, decoded. The spaces that pad a string come apart, to reveal where its letters are."""
    step = 2 if font.composite else 1
    for shift, string in operands:
        decoded = font.decode(string[:MAX_STRING_BYTES])
        letters = decoded.text
        is_padded = " " in letters and letters != " " and (letters[0] == " " or letters[-1] == " " or "   " in letters)
        # Code keeps its spaces, which are its indentation.
        if not is_padded or font.monospaced or len(string) != step * len(letters):
            yield shift, string, decoded
            continue
        start = 0
        for piece in filter(None, _PADDING.split(letters)):
            codes = string[start : start + step * len(piece)]
            yield b"" if start else shift, codes, font.decode(codes)
            start += len(codes)
