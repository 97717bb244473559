"""Running a page's content stream, to learn what text is drawn where."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...errors import TooLargeError
from ...models.deadline import Deadline
from .characters import combine_accent, glyph_text, joins_without_space
from .drawing import PathRecorder
from .file import MAX_STREAM_BYTES
from .fonts import FontCache, PdfFont
from .geometry import IDENTITY, Matrix, multiply, to_text_coordinates
from .lines import ACCENT_OVERLAP, CELL_GAP, TextFragment
from .objects import Dictionary, array, dictionary, entry, number, numbers, resolve, stream_data, text
from .pypdf_private import stored_length
from .spacing import TIGHT_WORD_GAP, WORD_GAP
from .syntax import Operand, operations, parse_name, parse_numbers

MAX_PAGE_FRAGMENTS = 50_000
MAX_PAGE_CHARS = 500_000
_MAX_FORM_DEPTH = 12
_MAX_SAVED_STATES = 1000
# Two bytes for each character, and one character more, so that a string that is cut still exceeds the page's limit.
_MAX_STRING_BYTES = 2 * MAX_PAGE_CHARS + 2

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
# More curves than this may be letters that are drawn as outlines.
_MAX_CURVES_WITHOUT_PICTURE = 200
_MAX_EMPTY_STREAM_BYTES = 20
_MAX_SINGLE_NUMBER_BYTES = 9

# Text rendering modes. The first makes letters look bold; the second hides recognised text behind its scan.
_FILL_AND_STROKE = 2
_INVISIBLE = 3
_ENCODING_BY_BYTE_ORDER_MARK = {b"\xfe\xff": "utf-16", b"\xef\xbb": "utf-8"}


class PlacedPicture(NamedTuple):
    #: An image XObject.
    image: Dictionary
    #: In square points.
    area: float


@dataclass(slots=True)
class _GraphicsState:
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
    fill_is_transparent: bool = False


class ContentInterpreter:
    """Collects the text of one page. What was drawn before an error stays in `fragments_by_angle`."""

    def __init__(self, fonts: FontCache, deadline: Deadline) -> None:
        #: By the direction of the text in degrees. Each list is in drawing order.
        self.fragments_by_angle: defaultdict[int, list[TextFragment]] = defaultdict(list)
        #: An image was drawn, or so many curves that they may be the outlines of letters.
        self.has_picture = False
        self.pictures: list[PlacedPicture] = []
        self.paths = PathRecorder()
        self._fonts = fonts
        self._deadline = deadline
        self._state = _GraphicsState(fonts.default)
        self._saved_states: list[_GraphicsState] = []
        self._resources: Dictionary = {}
        self._line_matrix = IDENTITY
        #: How far the text shown so far has moved from the start of the line.
        self._advance = 0.0
        #: The ids of the form XObjects (reusable drawings) that are being drawn, and of those that have no text.
        self._open_forms: list[int] = []
        self._textless_forms: set[int] = set()
        #: For each open sequence of marked content, whether it set `_actual_text`.
        self._marked_content: list[bool] = []
        #: The /ActualText that replaces the glyphs being drawn. The first fragment takes it and leaves it empty.
        self._actual_text: str | None = None
        #: For each open sequence of marked content, its id or that of the nearest one around it.
        self._content_ids: list[int | None] = [None]
        self._curve_count = 0
        self._fragment_count = 0
        self._char_count = 0

    def run_page(self, page: Dictionary) -> None:
        if "/Contents" in page and not isinstance(entry(page, "/Contents"), dict | list):
            raise ValueError("the content of a page is missing")
        data = bytearray()
        for stream in array(page, "/Contents") or [entry(page, "/Contents")]:
            self._deadline.check()
            data += _decompress(resolve(stream)) + b"\n"
            if len(data) > MAX_STREAM_BYTES:
                raise TooLargeError("the page is too large")
        self._run(bytes(data), dictionary(page, "/Resources"))

    def _run(self, data: bytes, resources: Dictionary) -> None:
        self._resources = resources
        for operator, operands, raw_numbers in operations(data, self._deadline):
            if operator in _OPERATORS:
                _OPERATORS[operator](self, operands, raw_numbers)
            elif operator in _NUMERIC_OPERATORS:
                method, number_count = _NUMERIC_OPERATORS[operator]
                values = parse_numbers(raw_numbers)
                if len(values) >= number_count:
                    method(self, *values[-number_count:])
            elif operator in _PATH_OPERATORS:
                _PATH_OPERATORS[operator](self.paths, raw_numbers)
            elif operator in _STROKING_OPERATORS or operator in _FILLING_OPERATORS:
                self._paint_path(operator)

    def _resource(self, kind: str, operands: list[Operand]) -> Dictionary:
        if not operands:
            return {}
        _, name = operands[-1]
        return dictionary(dictionary(self._resources, kind), parse_name(name))

    # The graphics state.

    def _save_state(self, *_: object) -> None:
        self._saved_states.append(copy(self._state))
        del self._saved_states[:-_MAX_SAVED_STATES]

    def _restore_state(self, *_: object) -> None:
        if self._saved_states:
            self._state = self._saved_states.pop()

    def _transform(self, *matrix: float) -> None:
        self._state.matrix = multiply(matrix, self._state.matrix)

    def _set_font(self, operands: list[Operand], raw_numbers: bytes) -> None:
        self._deadline.check()
        self._state.font = self._fonts.get(self._resource("/Font", operands))
        sizes = parse_numbers(raw_numbers)
        self._state.font_size = sizes[0] if sizes else 1

    def _set_char_spacing(self, spacing: float) -> None:
        self._state.char_spacing = spacing

    def _set_word_spacing(self, spacing: float) -> None:
        self._state.word_spacing = spacing

    def _set_horizontal_scale(self, percent: float) -> None:
        self._state.horizontal_scale = percent / 100

    def _set_leading(self, leading: float) -> None:
        self._state.leading = leading

    def _set_rise(self, rise: float) -> None:
        self._state.rise = rise

    def _set_render_mode(self, mode: float) -> None:
        self._state.render_mode = mode

    def _set_fill_colour(self, _: list[Operand], raw_numbers: bytes) -> None:
        self._state.fill_colour = raw_numbers

    def _set_parameters(self, operands: list[Operand], _: bytes) -> None:
        parameters = self._resource("/ExtGState", operands)
        if "/ca" in parameters:
            self._state.fill_is_transparent = number(parameters, "/ca") == 0

    # Pictures and forms.

    def _paint_path(self, operator: bytes) -> None:
        if operator in _CLOSING_OPERATORS:
            self.paths.close()
        is_filled = operator in _FILLING_OPERATORS and not self._state.fill_is_transparent
        fill_colour = self._state.fill_colour if is_filled else None
        self.paths.paint(self._state.matrix, stroked=operator in _STROKING_OPERATORS, fill_colour=fill_colour)

    def _draw_inline_image(self, *_: object) -> None:
        self.has_picture = True

    def _draw_curve(self, _: list[Operand], raw_numbers: bytes) -> None:
        self.paths.line(raw_numbers)
        self._curve_count += 1
        if self._curve_count > _MAX_CURVES_WITHOUT_PICTURE:
            self.has_picture = True

    def _draw_xobject(self, operands: list[Operand], _: bytes) -> None:
        xobject = self._resource("/XObject", operands)
        if text(xobject, "/Subtype") != "/Form":
            self.has_picture = True
            a, b, c, d, *_position = self._state.matrix
            self.pictures.append(PlacedPicture(xobject, area=abs(a * d - b * c)))
        elif id(xobject) not in self._textless_forms and id(xobject) not in self._open_forms:
            self._draw_form(xobject)

    def _draw_form(self, form: Dictionary) -> None:
        if len(self._open_forms) >= _MAX_FORM_DEPTH:
            raise TooLargeError("the page is nested too deeply")
        outer = self._state, self._saved_states, self._resources
        self._state = copy(self._state)
        self._saved_states = []
        matrix = numbers(array(form, "/Matrix"))
        if len(matrix) == len(IDENTITY):
            self._transform(*matrix)
        fragments_before = self._fragment_count
        self._open_forms.append(id(form))
        self._run(_decompress(form), dictionary(form, "/Resources") or self._resources)
        self._open_forms.pop()
        # A form without text is run only once, because a chart may draw the same dot thousands of times.
        if self._fragment_count == fragments_before:
            self._textless_forms.add(id(form))
        self._state, self._saved_states, self._resources = outer

    # Marked content.

    def _begin_marked_content(self, operands: list[Operand], raw_numbers: bytes) -> None:
        values = [value for _, value in operands]
        self._content_ids.append(self._content_ids[-1])
        # The ids within a form XObject are its own, and not the page's.
        if b"/MCID" in values and not self._open_forms:
            numbers_after = [*(before for before, _ in operands[1:]), raw_numbers]
            ids = parse_numbers(numbers_after[values.index(b"/MCID")])
            self._content_ids[-1] = int(ids[0]) if ids else None
        sets_actual_text = b"/ActualText" in values[:-1] and self._actual_text is None
        self._marked_content.append(sets_actual_text)
        if sets_actual_text:
            string = values[values.index(b"/ActualText") + 1][:_MAX_STRING_BYTES]
            encoding = _ENCODING_BY_BYTE_ORDER_MARK.get(string[:2], "latin-1")
            self._actual_text = glyph_text(string.decode(encoding, "replace"))

    def _end_marked_content(self, *_: object) -> None:
        if not self._marked_content:
            return
        self._content_ids.pop()
        if self._marked_content.pop():
            self._actual_text = None

    # Text.

    def _begin_text(self, *_: object) -> None:
        self._set_text_matrix(*IDENTITY)

    def _set_text_matrix(self, *matrix: float) -> None:
        self._line_matrix = matrix
        self._advance = 0

    def _move(self, x: float, y: float) -> None:
        a, b, c, d, e, f = self._line_matrix
        self._set_text_matrix(a, b, c, d, x * a + y * c + e, x * b + y * d + f)

    def _move_and_set_leading(self, x: float, y: float) -> None:
        self._state.leading = -y
        self._move(x, y)

    def _show_on_next_line(self, operands: list[Operand], _: bytes) -> None:
        self._move(0, -self._state.leading)
        self._show_text([(b"", string) for _, string in operands], b"")

    def _set_spacing_and_show(self, operands: list[Operand], raw_numbers: bytes) -> None:
        if operands:
            numbers_before, _ = operands[0]
            spacings = parse_numbers(numbers_before)
            if len(spacings) == 2:
                self._state.word_spacing, self._state.char_spacing = spacings
        self._show_on_next_line(operands, raw_numbers)

    def _show_text(self, operands: list[Operand], raw_numbers: bytes) -> None:
        """Show strings with shifts between them.

        A narrow gap between two strings is kerning, a wider one is a space, and a still wider one ends the fragment.
        """
        state = self._state
        font, size, char_spacing = state.font, state.font_size, state.char_spacing
        word_spacing = 0 if font.composite else state.word_spacing
        em = size * font.scale
        if not em:
            return
        tracking = char_spacing if _is_letter_spaced(operands, font, char_spacing / em) else 0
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
        for shift, string in operands:
            if shift:
                position -= _parse_shift(shift) * size
            letters, width, glyph_count = font.decode(string[:_MAX_STRING_BYTES])
            if not glyph_count:
                continue
            if spaces_are_kerning:
                letters = letters.replace(" ", "")
            gap = (position - end) / em
            if not parts:
                start = position
            elif gap <= -_MAX_STEP_BACK or (gap > TIGHT_WORD_GAP and _ends_fragment(gap, parts, letters)):
                self._add_fragment("".join(parts), start, end)
                parts = []
                start = position
            elif gap > WORD_GAP and _needs_space(parts[-1], letters):
                parts.append(" ")
            elif gap < -ACCENT_OVERLAP:
                parts[-1], letters = combine_accent(parts[-1], letters)
            position += width * size + glyph_count * char_spacing + word_spacing * string.count(b" ")
            # An accent that was merged into its letter must not shorten the fragment.
            glyph_end = position - char_spacing + tracking
            end = max(glyph_end, end) if parts and not letters else glyph_end
            parts.append(letters)
            self._char_count += len(letters)
            if self._char_count > MAX_PAGE_CHARS:
                break
        if parts:
            self._add_fragment("".join(parts), start, end)
        if raw_numbers:
            position -= _parse_shift(raw_numbers) * size
        self._advance += position * state.horizontal_scale

    def _add_fragment(self, letters: str, start: float, end: float) -> None:
        """`start` and `end` are distances along the line, from where the current operator began."""
        state = self._state
        if self._actual_text is not None:
            letters = self._actual_text
            self._actual_text = ""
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
            angle = round(math.degrees(math.atan2(sign * b, sign * a)) / _ANGLE_STEP) * _ANGLE_STEP % 360
            left, baseline = to_text_coordinates(x + start * a, y + start * b, angle)
            right = left + abs(end - start) * unit_length
            bold = state.font.bold or state.render_mode == _FILL_AND_STROKE
            # The font of invisible text says nothing about how the scan looks.
            monospaced = state.font.monospaced and state.render_mode != _INVISIBLE
            fragment = TextFragment(letters[:MAX_PAGE_CHARS], left, right, baseline, size, bold, monospaced)
            fragment.content_id = self._content_ids[-1]
            self.fragments_by_angle[angle].append(fragment)
        self._fragment_count += 1
        if self._fragment_count > MAX_PAGE_FRAGMENTS or self._char_count > MAX_PAGE_CHARS:
            raise TooLargeError("the page has too much text")


def _is_letter_spaced(operands: list[Operand], font: PdfFont, char_spacing: float) -> bool:
    """Wide character spacing in a long string spaces its letters. In a short one, it may stand for a word's gap."""
    return WORD_GAP < char_spacing <= CELL_GAP and any(
        font.decode(string[:_MAX_STRING_BYTES]).glyph_count > _MAX_GLYPHS_AROUND_GAP for _, string in operands
    )


def _ends_fragment(gap: float, parts: list[str], letters: str) -> bool:
    """A wide gap does. So do a tight space and a gap between single letters, which are judged with the whole line."""
    if gap <= WORD_GAP or gap >= _FRAGMENT_GAP:
        return True
    return len(letters) == 1 and len(parts) == 1 and len(parts[0]) == 1


def _needs_space(before: str, after: str) -> bool:
    return not before.endswith(" ") and not after.startswith(" ") and not joins_without_space(before, after)


def _decompress(stream: Any) -> bytes:
    data = stream_data(stream)
    # pypdf returns nothing, without an error, for a stream that it cannot decompress.
    if not data and stored_length(stream) > _MAX_EMPTY_STREAM_BYTES:
        raise ValueError("the content of a page cannot be unpacked")
    return data


def _parse_shift(raw: bytes) -> float:
    """The numbers between two strings, which are in thousandths of an em, as ems."""
    # Nearly always there is one short number, and `float` reads that faster than a pattern does.
    if raw[-1:].isdigit() and len(raw) <= _MAX_SINGLE_NUMBER_BYTES:
        try:
            return float(raw) / 1000
        except ValueError:
            pass
    return sum(parse_numbers(raw)) / 1000


def _split_into_glyphs(operands: list[Operand], font: PdfFont, *, long_strings_too: bool) -> list[Operand]:
    """Make each glyph an operand, to reveal the gaps between words or cells that are made by character spacing."""
    split: list[Operand] = []
    for shift, string in operands:
        glyphs = font.split(string[:_MAX_STRING_BYTES])
        if glyphs and (long_strings_too or len(glyphs) <= _MAX_GLYPHS_AROUND_GAP):
            split.append((shift, glyphs[0]))
            split += [(b"", glyph) for glyph in glyphs[1:]]
        else:
            split.append((shift, string))
        if len(split) > MAX_PAGE_CHARS:
            raise TooLargeError("the page has too much text")
    return split


class _NumericOperator(NamedTuple):
    method: Callable[..., None]
    number_count: int


# These methods are called with the operands and the unparsed numbers after them.
_OPERATORS: dict[bytes, Callable[[ContentInterpreter, list[Operand], bytes], None]] = {
    b"q": ContentInterpreter._save_state,
    b"Q": ContentInterpreter._restore_state,
    b"BT": ContentInterpreter._begin_text,
    b"T*": ContentInterpreter._show_on_next_line,
    b"'": ContentInterpreter._show_on_next_line,
    b'"': ContentInterpreter._set_spacing_and_show,
    b"Tf": ContentInterpreter._set_font,
    b"Tj": ContentInterpreter._show_text,
    b"TJ": ContentInterpreter._show_text,
    b"Do": ContentInterpreter._draw_xobject,
    b"ID": ContentInterpreter._draw_inline_image,
    b"c": ContentInterpreter._draw_curve,
    **dict.fromkeys([b"g", b"rg", b"k", b"sc", b"scn"], ContentInterpreter._set_fill_colour),
    b"gs": ContentInterpreter._set_parameters,
    b"BMC": ContentInterpreter._begin_marked_content,
    b"BDC": ContentInterpreter._begin_marked_content,
    b"EMC": ContentInterpreter._end_marked_content,
}
# These are called with parsed numbers. An operation with too few is skipped.
_NUMERIC_OPERATORS = {
    b"cm": _NumericOperator(ContentInterpreter._transform, number_count=6),
    b"Tm": _NumericOperator(ContentInterpreter._set_text_matrix, number_count=6),
    b"Td": _NumericOperator(ContentInterpreter._move, number_count=2),
    b"TD": _NumericOperator(ContentInterpreter._move_and_set_leading, number_count=2),
    b"Tc": _NumericOperator(ContentInterpreter._set_char_spacing, number_count=1),
    b"Tw": _NumericOperator(ContentInterpreter._set_word_spacing, number_count=1),
    b"Tz": _NumericOperator(ContentInterpreter._set_horizontal_scale, number_count=1),
    b"TL": _NumericOperator(ContentInterpreter._set_leading, number_count=1),
    b"Ts": _NumericOperator(ContentInterpreter._set_rise, number_count=1),
    b"Tr": _NumericOperator(ContentInterpreter._set_render_mode, number_count=1),
}
_PATH_OPERATORS: dict[bytes, Callable[[PathRecorder, bytes], None]] = {
    b"m": PathRecorder.move,
    b"l": PathRecorder.line,
    b"v": PathRecorder.line,
    b"y": PathRecorder.line,
    b"re": PathRecorder.rectangle,
    b"h": PathRecorder.close,
    b"n": PathRecorder.discard,
}
_STROKING_OPERATORS = frozenset([b"S", b"s", b"B", b"B*", b"b", b"b*"])
_FILLING_OPERATORS = frozenset([b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*"])
_CLOSING_OPERATORS = frozenset([b"s", b"b", b"b*"])
