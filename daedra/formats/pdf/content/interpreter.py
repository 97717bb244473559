"""Interpreting a page's content stream, to learn what is drawn where."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ....errors import TooLargeError
from ....runtime.deadline import Deadline
from ..file.layers import Layers
from ..file.objects import Dictionary, array, dictionary, entry, number, numbers, resolve, stream_data, text
from ..file.pypdf_private import stored_length
from ..file.reader import MAX_STREAM_BYTES
from ..geometry import IDENTITY, Rectangle, multiply
from ..text.characters import glyph_text
from ..text.fonts import FontCache, PdfFont
from .drawing import PathRecorder, rectangle_outline
from .paint import EVERYWHERE, Colour, Paint, PaintedArea, is_plain_colour_space, parse_colour
from .shown_text import MAX_STRING_BYTES, GraphicsState, TextRecorder
from .syntax import Operand, operations, parse_name, parse_numbers

_MAX_FORM_DEPTH = 12
_MAX_SAVED_STATES = 1000

# More curves than this may be letters that are drawn as outlines.
_MAX_CURVES_WITHOUT_PICTURE = 200
# In points. A thinner line cannot be the ground of any text.
_MIN_BAND_WIDTH = 3
_MAX_AREAS = 20_000
_UNIT_SQUARE = [0.0, 0.0, 1.0, 1.0]
_MAX_EMPTY_STREAM_BYTES = 20
_ENCODING_BY_BYTE_ORDER_MARK = {b"\xfe\xff": "utf-16", b"\xef\xbb": "utf-8"}


class PlacedPicture(NamedTuple):
    #: An image XObject.
    image: Dictionary
    #: In square points.
    area: float


class _MarkedContent(NamedTuple):
    """What an open sequence of marked content has changed, to be undone at its end."""

    sets_actual_text: bool
    hides: bool


class ContentInterpreter:
    """Collects the text of one page. What was drawn before an error stays in `text`."""

    def __init__(self, fonts: FontCache, layers: Layers, deadline: Deadline) -> None:
        #: An image was drawn, or so many curves that they may be the outlines of letters.
        self.has_picture = False
        self.pictures: list[PlacedPicture] = []
        self.picture_boxes: list[Rectangle] = []
        self.text = TextRecorder()
        self.paths = PathRecorder()
        self.areas: list[PaintedArea] = []
        self._fonts = fonts
        #: By the id of the resources and the font's name in them. Some pages set the font for every word.
        self._fonts_by_name: dict[tuple[int, bytes], PdfFont] = {}
        #: Likewise for the parameters of the graphics state, with the paint and the line width before and after.
        self._set_by_parameters: dict[tuple[int, bytes, Paint, float], tuple[Paint, float]] = {}
        self._layers = layers
        #: The current path is to become the clipping path.
        self._clips = False
        self._deadline = deadline
        self._state = GraphicsState(fonts.default)
        self._saved_states: list[GraphicsState] = []
        self._resources: Dictionary = {}
        #: The ids of the form XObjects (reusable drawings) that are being drawn, and of those that have no text.
        self._open_forms: list[int] = []
        self._textless_forms: set[int] = set()
        self._marked_content: list[_MarkedContent] = []
        self._curve_count = 0

    def interpret_page(self, page: Dictionary) -> None:
        if "/Contents" in page and not isinstance(entry(page, "/Contents"), dict | list):
            raise ValueError("the content of a page is missing")
        data = bytearray()
        for stream in array(page, "/Contents") or [entry(page, "/Contents")]:
            self._deadline.check()
            data += _decompress(resolve(stream)) + b"\n"
            if len(data) > MAX_STREAM_BYTES:
                raise TooLargeError("the page is too large")
        self._interpret(bytes(data), dictionary(page, "/Resources"))

    def _interpret(self, data: bytes, resources: Dictionary) -> None:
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
            elif operator in _PATH_ENDING_OPERATORS:
                self._end_path(operator)
            elif operator in _STATE_FIELDS and (values := parse_numbers(raw_numbers)):
                setattr(self._state, _STATE_FIELDS[operator], values[-1])

    def _resource(self, kind: str, operands: list[Operand]) -> Dictionary:
        if not operands:
            return {}
        _, name = operands[-1]
        return dictionary(dictionary(self._resources, kind), parse_name(name))

    # The graphics state.

    def _save_state(self, *_: object) -> None:
        self._saved_states.append(self._state.copy())
        del self._saved_states[:-_MAX_SAVED_STATES]

    def _restore_state(self, *_: object) -> None:
        if self._saved_states:
            self._state = self._saved_states.pop()

    def _transform(self, *matrix: float) -> None:
        self._state.matrix = multiply(matrix, self._state.matrix)

    def _set_font(self, operands: list[Operand], raw_numbers: bytes) -> None:
        self._deadline.check()
        key = id(self._resources), operands[-1][1] if operands else b""
        if key not in self._fonts_by_name:
            self._fonts_by_name[key] = self._fonts.get(self._resource("/Font", operands))
        self._state.font = self._fonts_by_name[key]
        sizes = parse_numbers(raw_numbers)
        self._state.font_size = sizes[0] if sizes else 1

    def _set_horizontal_scale(self, percent: float) -> None:
        self._state.horizontal_scale = percent / 100

    def _set_fill_colour(self, _: list[Operand], raw_numbers: bytes) -> None:
        self._state.fill_colour = raw_numbers

    def _set_device_colour(self, _: list[Operand], raw_numbers: bytes) -> None:
        self._state.fill_colour, self._state.fill_is_plain = raw_numbers, True

    def _set_colour_space(self, operands: list[Operand], _: bytes) -> None:
        name = parse_name(operands[-1][1]) if operands else ""
        self._state.fill_is_plain = is_plain_colour_space(entry(entry(self._resources, "/ColorSpace"), name) or name)
        self._state.fill_colour = b""

    def _clip(self, *_: object) -> None:
        self._clips = True

    def _set_parameters(self, operands: list[Operand], _: bytes) -> None:
        state = self._state
        key = id(self._resources), operands[-1][1] if operands else b"", state.paint, state.line_width
        if key not in self._set_by_parameters:
            parameters = self._resource("/ExtGState", operands)
            line_width = number(parameters, "/LW", state.line_width)
            self._set_by_parameters[key] = state.paint.with_parameters(parameters), line_width
        state.paint, state.line_width = self._set_by_parameters[key]

    # Pictures and forms.

    def _end_path(self, operator: bytes) -> None:
        state = self._state
        if operator != b"n" and not self.text.in_hidden_layer:
            self._paint_path(operator)
        if self._clips:
            # Of a path that was not read, we know only that it may leave out any part of the page.
            box, is_rectangle = self.paths.outline(state.matrix) or (EVERYWHERE, False)
            state.paint = state.paint.clipped(box, is_rectangle=is_rectangle)
            self._clips = False
        self.paths.discard()

    def _paint_path(self, operator: bytes) -> None:
        state, paint = self._state, self._state.paint
        if operator in _CLOSING_OPERATORS:
            self.paths.close()
        is_filled = operator in _FILLING_OPERATORS and paint.fill_alpha > 0
        is_stroked = operator in _STROKING_OPERATORS
        self.paths.paint(state.matrix, stroked=is_stroked, fill_colour=state.fill_colour if is_filled else None)
        line_width = state.line_width * math.hypot(*state.matrix[:2]) if is_stroked else 0
        is_band = line_width >= _MIN_BAND_WIDTH
        if not (is_filled or is_band or self.paths.is_full):
            return
        outline = self.paths.outline(state.matrix)
        if outline:
            is_solid = outline.is_rectangle and paint.is_opaque and paint.clip_is_rectangle and state.fill_is_plain
            colour = parse_colour(state.fill_colour) if is_solid and not is_band else None
            self._add_area(outline.box.grown(line_width / 2) if is_band else outline.box, colour)
        elif self.paths.is_full:
            self._add_area(EVERYWHERE)

    def _add_area(self, box: Rectangle, colour: Colour | None = None, *, is_picture: bool = False) -> None:
        if len(self.areas) < _MAX_AREAS:
            box = box.intersection(self._state.paint.clip)
            if box.width > 0 and box.height > 0:
                self.areas.append(PaintedArea(box, len(self.text.shown), colour, is_picture))
        elif len(self.areas) == _MAX_AREAS:
            self.areas.append(PaintedArea(EVERYWHERE, len(self.text.shown)))

    def _draw_gradient(self, *_: object) -> None:
        if not self.text.in_hidden_layer:
            self._add_area(EVERYWHERE)

    def _draw_inline_image(self, operands: list[Operand], raw_numbers: bytes) -> None:
        if self.text.in_hidden_layer:
            return
        # dvips draws each rule as a picture whose width, height and depth are 1.
        if parse_numbers(b" ".join([*(before for before, _ in operands), raw_numbers])) == [1, 1, 1]:
            self._draw_pixel_as_rule()
        else:
            self.has_picture = True
        self._add_area(rectangle_outline(_UNIT_SQUARE, self._state.matrix).box)

    def _draw_pixel_as_rule(self) -> None:
        self.paths.rectangle(b"0 0 1 1")
        self.paths.paint(self._state.matrix, stroked=False, fill_colour=self._state.fill_colour)
        self.paths.discard()

    def _draw_curve(self, _: list[Operand], raw_numbers: bytes) -> None:
        self.paths.curve(raw_numbers)
        self._curve_count += 1
        if self._curve_count > _MAX_CURVES_WITHOUT_PICTURE:
            self.has_picture = True

    def _draw_xobject(self, operands: list[Operand], _: bytes) -> None:
        xobject = self._resource("/XObject", operands)
        if self.text.in_hidden_layer or self._layers.hide(entry(xobject, "/OC")):
            return
        if text(xobject, "/Subtype") != "/Form":
            self._draw_image(xobject)
        elif id(xobject) in self._textless_forms:
            self._add_area(self._placed_form(xobject).paint.clip)
        elif id(xobject) not in self._open_forms:
            self._draw_form(xobject)

    def _draw_image(self, image: Dictionary) -> None:
        box = rectangle_outline(_UNIT_SQUARE, self._state.matrix).box
        if "/ImageMask" in image and number(image, "/Width") == number(image, "/Height") == 1:
            self._draw_pixel_as_rule()
            self._add_area(box)
            return
        self.has_picture = True
        a, b, c, d, *_position = self._state.matrix
        self.pictures.append(PlacedPicture(image, area=abs(a * d - b * c)))
        is_opaque = self._state.paint.is_opaque and not any(key in image for key in ("/SMask", "/Mask", "/ImageMask"))
        self.picture_boxes.append(box.intersection(self._state.paint.clip))
        self._add_area(box, is_picture=is_opaque)

    def _placed_form(self, form: Dictionary) -> GraphicsState:
        """The state with which a form XObject starts."""
        state = self._state.copy()
        matrix, corners = numbers(array(form, "/Matrix")), numbers(array(form, "/BBox"))
        if len(matrix) == len(IDENTITY):
            state.matrix = multiply(tuple(matrix), state.matrix)
        if len(corners) == 4:
            box, is_rectangle = rectangle_outline(corners, state.matrix)
            state.paint = state.paint.clipped(box, is_rectangle=is_rectangle)
        if not state.paint.is_opaque:
            state.paint = state.paint._replace(in_translucent_form=True)
        return state

    def _draw_form(self, form: Dictionary) -> None:
        if len(self._open_forms) >= _MAX_FORM_DEPTH:
            raise TooLargeError("the page is nested too deeply")
        outer = self._state, self._saved_states, self._resources
        self._state = self._placed_form(form)
        self._saved_states = []
        fragments_before = self.text.fragment_count
        self._open_forms.append(id(form))
        self._interpret(_decompress(form), dictionary(form, "/Resources") or self._resources)
        self._open_forms.pop()
        # A form without text is drawn only once, because a chart may draw the same dot thousands of times.
        if self.text.fragment_count == fragments_before:
            self._textless_forms.add(id(form))
        self._state, self._saved_states, self._resources = outer

    # Marked content.

    def _begin_marked_content(self, operands: list[Operand], raw_numbers: bytes) -> None:
        values = [value for _, value in operands]
        self.text.content_ids.append(self.text.content_ids[-1])
        # The ids within a form XObject are its own, and not the page's.
        if b"/MCID" in values and not self._open_forms:
            numbers_after = [*(before for before, _ in operands[1:]), raw_numbers]
            ids = parse_numbers(numbers_after[values.index(b"/MCID")])
            self.text.content_ids[-1] = int(ids[0]) if ids else None
        sets_actual_text = b"/ActualText" in values[:-1] and self.text.actual_text is None
        is_layer = values[:1] == [b"/OC"] and not self.text.in_hidden_layer
        hides = is_layer and self._layers.hide(self._resource("/Properties", operands))
        self.text.in_hidden_layer |= hides
        self._marked_content.append(_MarkedContent(sets_actual_text, hides))
        if sets_actual_text:
            string = values[values.index(b"/ActualText") + 1][:MAX_STRING_BYTES]
            encoding = _ENCODING_BY_BYTE_ORDER_MARK.get(string[:2], "latin-1")
            self.text.actual_text = glyph_text(string.decode(encoding, "replace"))

    def _end_marked_content(self, *_: object) -> None:
        if not self._marked_content:
            return
        self.text.content_ids.pop()
        ended = self._marked_content.pop()
        if ended.sets_actual_text:
            self.text.actual_text = None
        if ended.hides:
            self.text.in_hidden_layer = False

    # Text.

    def _begin_text(self, *_: object) -> None:
        self.text.start_line(IDENTITY)

    def _set_text_matrix(self, *matrix: float) -> None:
        self.text.start_line(matrix)

    def _move(self, x: float, y: float) -> None:
        self.text.move(x, y)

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
        self.text.show(operands, raw_numbers, self._state)


def _decompress(stream: Any) -> bytes:
    data = stream_data(stream)
    # pypdf returns nothing, without an error, for a stream that it cannot decompress.
    if not data and stored_length(stream) > _MAX_EMPTY_STREAM_BYTES:
        raise ValueError("the content of a page cannot be unpacked")
    return data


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
    b"sh": ContentInterpreter._draw_gradient,
    b"cs": ContentInterpreter._set_colour_space,
    **dict.fromkeys([b"g", b"rg", b"k"], ContentInterpreter._set_device_colour),
    **dict.fromkeys([b"sc", b"scn"], ContentInterpreter._set_fill_colour),
    **dict.fromkeys([b"W", b"W*"], ContentInterpreter._clip),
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
    b"Tz": _NumericOperator(ContentInterpreter._set_horizontal_scale, number_count=1),
}
# Each of these sets one field of the graphics state to its number.
_STATE_FIELDS = {
    b"Tc": "char_spacing",
    b"Tw": "word_spacing",
    b"TL": "leading",
    b"Ts": "rise",
    b"Tr": "render_mode",
    b"w": "line_width",
}
_PATH_OPERATORS: dict[bytes, Callable[[PathRecorder, bytes], None]] = {
    b"m": PathRecorder.move,
    b"l": PathRecorder.line,
    b"v": PathRecorder.curve,
    b"y": PathRecorder.curve,
    b"re": PathRecorder.rectangle,
    b"h": PathRecorder.close,
}
_STROKING_OPERATORS = frozenset([b"S", b"s", b"B", b"B*", b"b", b"b*"])
_FILLING_OPERATORS = frozenset([b"f", b"F", b"f*", b"B", b"B*", b"b", b"b*"])
_PATH_ENDING_OPERATORS = _STROKING_OPERATORS | _FILLING_OPERATORS | {b"n"}
_CLOSING_OPERATORS = frozenset([b"s", b"b", b"b*"])
