"""Running a page's drawing instructions, to learn what text stands where."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any

from ...errors import TooLargeError
from ...models.deadline import Deadline
from .file import MAX_STREAM_BYTES
from .fonts import Font, Fonts
from .lines import CELL_GAP, WORD_GAP, Piece
from .objects import Dictionary, array, dictionary, entry, numbers, resolve, stream_data, text
from .pypdf_private import stored_length
from .scripts import glyph_text, overstrike, unspaced
from .syntax import Operand, operations, parse_name, parse_numbers

MAX_PAGE_PIECES = 50_000
MAX_PAGE_CHARS = 500_000

Matrix = tuple[float, ...]
_IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
# In ems. Text that is drawn later may belong in a gap of this width.
_PIECE_GAP = 0.62
_MIN_SPACE = 0.09
_MAX_FORM_DEPTH = 12
_MAX_SAVED_STATES = 1000
_MAX_STRING_BYTES = 2 * MAX_PAGE_CHARS + 2
# Text at a slight angle, as on a recognised scan, counts as level.
_ANGLE_STEP = 15


@dataclass(slots=True)
class _State:
    font: Font
    matrix: Matrix = _IDENTITY
    size: float = 1
    char_space: float = 0
    word_space: float = 0
    stretch: float = 1
    leading: float = 0
    rise: float = 0
    mode: float = 0


def _multiply(first: Matrix, second: Matrix) -> Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = second
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point of the page as seen by text that runs at `angle` degrees."""
    if not angle:
        return x, -y
    cosine, sine = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cosine + y * sine, x * sine - y * cosine


class Canvas:
    """The text of one page. What was drawn before an error stays in `pieces`."""

    def __init__(self, fonts: Fonts, deadline: Deadline) -> None:
        #: By the angle at which they run, in the order of drawing.
        self.pieces: defaultdict[int, list[Piece]] = defaultdict(list)
        #: An image was drawn, or so many curves that they may be the outlines of letters.
        self.has_picture = False
        self._fonts = fonts
        self._deadline = deadline
        self._state = _State(fonts.default)
        self._saved: list[_State] = []
        self._resources: Dictionary = {}
        self._line = _IDENTITY
        self._advance = 0.0
        self._open_forms: list[int] = []
        self._textless_forms: set[int] = set()
        self._marks: list[bool] = []
        #: The writer's own statement of what the glyphs being drawn mean, until it is used; then empty.
        self._actual_text: str | None = None
        self._curves = self._piece_count = self._char_count = 0

    def draw_page(self, page: Dictionary) -> None:
        if "/Contents" in page and not isinstance(entry(page, "/Contents"), dict | list):
            raise ValueError("the content of a page is missing")
        data = bytearray()
        for part in array(page, "/Contents") or [entry(page, "/Contents")]:
            self._deadline.check()
            data += _content(resolve(part)) + b"\n"
            if len(data) > MAX_STREAM_BYTES:
                raise TooLargeError("the page is too large")
        self._run(bytes(data), dictionary(page, "/Resources"))

    def _run(self, data: bytes, resources: Dictionary) -> None:
        self._resources = resources
        for operator, operands, raw_numbers in operations(data, self._deadline):
            if operator in _OPERATORS:
                handle, count = _OPERATORS[operator]
                if not count:
                    handle(self, operands, raw_numbers)
                elif len(values := parse_numbers(raw_numbers)) >= count:
                    handle(self, *values[-count:])
            elif operator in _PARAMETERS and (values := parse_numbers(raw_numbers)):
                setattr(self._state, _PARAMETERS[operator], values[-1] / (100 if operator == b"Tz" else 1))

    def _save(self, *_: object) -> None:
        self._saved.append(copy(self._state))
        del self._saved[:-_MAX_SAVED_STATES]

    def _restore(self, *_: object) -> None:
        if self._saved:
            self._state = self._saved.pop()

    def _transform(self, *matrix: float) -> None:
        self._state.matrix = _multiply(matrix, self._state.matrix)

    def _begin_text(self, *_: object) -> None:
        self._place(*_IDENTITY)

    def _place(self, *matrix: float) -> None:
        self._line, self._advance = matrix, 0

    def _move(self, x: float, y: float) -> None:
        a, b, c, d, e, f = self._line
        self._place(a, b, c, d, x * a + y * c + e, x * b + y * d + f)

    def _move_and_lead(self, x: float, y: float) -> None:
        self._state.leading = -y
        self._move(x, y)

    def _next_line(self, operands: list[Operand], _: bytes) -> None:
        self._move(0, -self._state.leading)
        self._show([(b"", string) for _, string in operands], b"")

    def _space_and_next_line(self, operands: list[Operand], raw_numbers: bytes) -> None:
        if operands and len(spaces := parse_numbers(operands[0][0])) == 2:
            self._state.word_space, self._state.char_space = spaces
        self._next_line(operands, raw_numbers)

    def _resource(self, kind: str, operands: list[Operand]) -> Dictionary:
        return dictionary(dictionary(self._resources, kind), parse_name(operands[-1][1])) if operands else {}

    def _set_font(self, operands: list[Operand], raw_numbers: bytes) -> None:
        self._deadline.check()
        self._state.font = self._fonts.get(self._resource("/Font", operands))
        self._state.size = next(iter(parse_numbers(raw_numbers)), 1)

    def _note_image(self, *_: object) -> None:
        self.has_picture = True

    def _note_curve(self, *_: object) -> None:
        self._curves += 1
        self.has_picture |= self._curves > 200

    def _draw_object(self, operands: list[Operand], _: bytes) -> None:
        drawn = self._resource("/XObject", operands)
        if text(drawn, "/Subtype") != "/Form":
            self.has_picture = True
        elif id(drawn) not in self._textless_forms and id(drawn) not in self._open_forms:
            self._draw_form(drawn)

    def _draw_form(self, form: Dictionary) -> None:
        if len(self._open_forms) >= _MAX_FORM_DEPTH:
            raise TooLargeError("the page is nested too deeply")
        outer = self._state, self._saved, self._resources
        self._state, self._saved = copy(self._state), []
        if len(matrix := numbers(array(form, "/Matrix"))) == 6:
            self._transform(*matrix)
        pieces_before = self._piece_count
        self._open_forms.append(id(form))
        self._run(_content(form), dictionary(form, "/Resources") or self._resources)
        self._open_forms.pop()
        # A chart draws its marker thousands of times.
        if self._piece_count == pieces_before:
            self._textless_forms.add(id(form))
        self._state, self._saved, self._resources = outer

    def _begin_mark(self, operands: list[Operand], _: bytes) -> None:
        values = [value for _, value in operands]
        replaces = b"/ActualText" in values[:-1] and self._actual_text is None
        self._marks.append(replaces)
        if replaces:
            stated = values[values.index(b"/ActualText") + 1][:_MAX_STRING_BYTES]
            encoding = {b"\xfe\xff": "utf-16", b"\xef\xbb": "utf-8"}.get(stated[:2], "latin-1")
            self._actual_text = glyph_text(stated.decode(encoding, "replace"))

    def _end_mark(self, *_: object) -> None:
        if self._marks and self._marks.pop():
            self._actual_text = None

    def _show(self, operands: list[Operand], raw_numbers: bytes) -> None:
        """Strings with shifts between them. A narrow gap is kerning, a wider one a space, a wide one ends the piece."""
        state = self._state
        font, size, char_space = state.font, state.size, state.char_space
        word_space = 0 if font.composite else state.word_space
        em = size * font.scale
        if not em:
            return
        if char_space / em > WORD_GAP or word_space / em > CELL_GAP:
            operands = _spread(operands, font, every=max(char_space, word_space) / em > CELL_GAP)
        # Ghostscript kerns with spaces that it has shrunk to nothing.
        kerns = word_space / em < 0 and (font.read(b" ")[1] * size + word_space + char_space) / em < _MIN_SPACE
        parts: list[str] = []
        start = end = position = 0.0
        for shift, string in operands:
            if shift:
                position -= _shift(shift) * size
            letters, width, count = font.read(string[:_MAX_STRING_BYTES])
            if not count:
                continue
            if kerns:
                letters = letters.replace(" ", "")
            gap = (position - end) / em
            if not parts:
                start = position
            elif not -1 < gap < _PIECE_GAP:
                self._add("".join(parts), start, end)
                parts, start = [], position
            elif gap > WORD_GAP and letters[:1] != " " != parts[-1][-1:] and not unspaced(parts[-1], letters):
                parts.append(" ")
            elif gap < -0.2:
                parts[-1], letters = overstrike(parts[-1], letters)
            reached = end if parts and not letters else -math.inf
            parts.append(letters)
            self._char_count += len(letters)
            position += width * size + count * char_space + (word_space and word_space * string.count(b" "))
            end = max(position - char_space, reached)
            if self._char_count > MAX_PAGE_CHARS:
                break
        if parts:
            self._add("".join(parts), start, end)
        self._advance += (position - _shift(raw_numbers) * size) * state.stretch

    def _add(self, letters: str, start: float, end: float) -> None:
        state = self._state
        if self._actual_text is not None:
            letters, self._actual_text = self._actual_text, ""
        a, b, c, d, x, y = _multiply(self._line, state.matrix)
        if state.font.vertical:
            a, b, c, d = -c, -d, a, b
        x, y = x + state.rise * c, y + state.rise * d
        start, end = self._advance + start * state.stretch, self._advance + end * state.stretch
        length = math.hypot(a, b)
        size = abs(state.size * state.font.scale * (a * d - b * c)) / length if length else 0
        if 1e-3 < size < 1e6 and abs(x) + abs(y) + length < 1e9:
            sign = math.copysign(1, state.size * state.stretch)
            angle = round(math.degrees(math.atan2(sign * b, sign * a)) / _ANGLE_STEP) * _ANGLE_STEP % 360
            left, baseline = turned(x + start * a, y + start * b, angle)
            # Mode 2 thickens the letters, and mode 3 hides them behind a scan, in a font that means nothing.
            bold, mono = state.font.bold or state.mode == 2, state.font.mono and state.mode != 3
            right = left + abs(end - start) * length
            self.pieces[angle].append(Piece(letters[:MAX_PAGE_CHARS], left, right, baseline, size, bold, mono))
        self._piece_count += 1
        if self._piece_count > MAX_PAGE_PIECES or self._char_count > MAX_PAGE_CHARS:
            raise TooLargeError("the page has too much text")


def _content(stream: Any) -> bytes:
    data = stream_data(stream)
    # pypdf gives nothing, and no error, for a stream that it cannot unpack. An empty one is only a few bytes long.
    if not data and stored_length(stream) > 20:
        raise ValueError("the content of a page cannot be unpacked")
    return data


def _shift(raw: bytes) -> float:
    """The numbers between two strings, in ems."""
    if raw[-1:].isdigit() and len(raw) < 10:
        try:
            return float(raw) / 1000
        except ValueError:
            pass
    return sum(parse_numbers(raw)) / 1000


def _spread(operands: list[Operand], font: Font, *, every: bool) -> list[Operand]:
    """Some writers make the gap between two words or cells by spacing letters. A longer string is a spaced word."""
    spread: list[Operand] = []
    for shift, string in operands:
        glyphs = font.split(string[:_MAX_STRING_BYTES])
        for index, part in enumerate(glyphs if glyphs and (every or len(glyphs) <= 3) else [string]):
            spread.append((b"" if index else shift, part))
        if len(spread) > MAX_PAGE_CHARS:
            raise TooLargeError("the page has too much text")
    return spread


# Each handler with the count of numbers that it takes; the others get the operands as they are.
_OPERATORS: dict[bytes, tuple[Callable[..., None], int]] = {
    b"q": (Canvas._save, 0),
    b"Q": (Canvas._restore, 0),
    b"cm": (Canvas._transform, 6),
    b"BT": (Canvas._begin_text, 0),
    b"Tm": (Canvas._place, 6),
    b"Td": (Canvas._move, 2),
    b"TD": (Canvas._move_and_lead, 2),
    b"T*": (Canvas._next_line, 0),
    b"'": (Canvas._next_line, 0),
    b'"': (Canvas._space_and_next_line, 0),
    b"Tf": (Canvas._set_font, 0),
    b"Tj": (Canvas._show, 0),
    b"TJ": (Canvas._show, 0),
    b"Do": (Canvas._draw_object, 0),
    b"ID": (Canvas._note_image, 0),
    b"c": (Canvas._note_curve, 0),
    b"BMC": (Canvas._begin_mark, 0),
    b"BDC": (Canvas._begin_mark, 0),
    b"EMC": (Canvas._end_mark, 0),
}
_PARAMETERS = {
    b"Tc": "char_space",
    b"Tw": "word_space",
    b"Tz": "stretch",
    b"TL": "leading",
    b"Ts": "rise",
    b"Tr": "mode",
}
