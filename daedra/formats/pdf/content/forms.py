"""The fields of a form: what each one shows, put beside its label.

A field's value is not in the page's content, so it has a position but no place in the drawing order. Since layout
follows that order, each value is inserted next to the text that labels it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple

from pypdf.generic import StreamObject, create_string_object

from ....runtime.deadline import Deadline
from ..file.objects import Dictionary, array, dictionary, entry, number, resolve, stream_data, text
from ..geometry import Rectangle
from ..text.lines import TextFragment, visible_fragments
from ..text.slicing import character_edges, sliced

_INHERITED_KEYS = ("/FT", "/Ff", "/V", "/Opt", "/TU")
_MAX_FIELD_DEPTH = 20
_MAX_VALUE_CHARS = 10_000
_PASSWORD_FLAG = 1 << 13
_PUSH_BUTTON_FLAG = 1 << 16
# Text without a label is placed where a viewer would draw its first line. All in points.
_FONT_SIZE = 10
_LINE_HEIGHT = 14
_LEFT_PADDING = 2
_BOTTOM_PADDING = 3
# In points: how far a label may reach into its field, and how far above it a label's baseline may be.
_TOLERANCE = 3
_MAX_LABEL_RISE = 12
# In ems.
_CHARACTER_WIDTH = 0.5
_SPACE_WIDTH = 0.3
_MAX_LABEL_GAP = 2
# The line that a printed form has for writing on.
_BLANK = re.compile(r"_{3,}|\.{5,}|…{2,}")


class FormField(NamedTuple):
    box: Rectangle
    #: Empty if the field is not filled in.
    value: str
    #: The name that a viewer shows as a tooltip.
    description: str
    is_check_box: bool


def read_field(widget: Any, box: Rectangle) -> FormField | None:
    """None for a push button, which holds no value."""
    field = _with_inherited_entries(widget)
    kind, flags = text(field, "/FT"), int(number(field, "/Ff"))
    if kind == "/Btn":
        if flags & _PUSH_BUTTON_FLAG:
            return None
        value = "☒" if _is_checked(widget, field) else "☐"
    elif kind == "/Ch":
        value = _chosen_labels(field)
    else:
        value = "" if flags & _PASSWORD_FLAG else _string(field.get("/V"))
    return FormField(box, value[:_MAX_VALUE_CHARS], text(field, "/TU"), is_check_box=kind == "/Btn")


def _with_inherited_entries(widget: Any) -> Dictionary:
    field: Dictionary = {}
    node = resolve(widget)
    for _ in range(_MAX_FIELD_DEPTH):
        field = {key: entry(node, key) for key in _INHERITED_KEYS if key in node} | field
        node = dictionary(node, "/Parent")
    return field


def _string(value: Any) -> str:
    """A long value may be stored as a stream."""
    value = resolve(value)
    if isinstance(value, StreamObject):
        value = create_string_object(stream_data(value)[: 2 * _MAX_VALUE_CHARS])
    return text({"/V": value}, "/V")


def _is_checked(widget: Any, field: Dictionary) -> bool:
    state = text(widget, "/AS")
    if state:
        return state != "/Off"
    # The buttons of a radio group share one value, which names an appearance of the chosen button.
    value = text(field, "/V")
    appearances = dictionary(dictionary(widget, "/AP"), "/N")
    return value not in ("", "/Off") and (value in appearances or not appearances)


def _chosen_labels(field: Dictionary) -> str:
    """An option is a text, or a pair of the code that is stored and the label that is shown."""
    pairs = [option for option in map(resolve, array(field, "/Opt")) if isinstance(option, list) and len(option) == 2]
    labels = {_string(code): _string(label) for code, label in pairs}
    codes = map(_string, array(field, "/V") or [field.get("/V")])
    return ", ".join(labels.get(code, code) for code in codes if code)


def fragment_in(box: Rectangle, value: str, url: str | None = None) -> TextFragment:
    baseline = min(box.bottom - _BOTTOM_PADDING, box.top + _LINE_HEIGHT)
    return TextFragment(value, left=box.left + _LEFT_PADDING, right=box.right, y=baseline, size=_FONT_SIZE, url=url)


def add_field_values(fields: list[FormField], fragments: list[TextFragment], deadline: Deadline) -> None:
    filled = sorted((field for field in fields if field.value), key=lambda field: (field.box.left, field.box.top))
    pieces = []
    for fragment in fragments:
        deadline.check()
        pieces += _without_filled_blanks(fragment, filled)
    labels = visible_fragments(pieces)
    before: defaultdict[int, list[TextFragment]] = defaultdict(list)
    after: defaultdict[int, list[TextFragment]] = defaultdict(list)
    unlabelled = []
    for field in filled:
        deadline.check()
        place = _find_place(field, fields, labels)
        if place.label is None:
            unlabelled.append(place.value)
        else:
            (before if place.precedes_label else after)[id(place.label)].append(place.value)
    fragments.clear()
    for piece in pieces:
        fragments += [*before.get(id(piece), ()), piece, *after.get(id(piece), ())]
    fragments += sorted(unlabelled, key=lambda value: (value.y, value.left))


def _without_filled_blanks(fragment: TextFragment, filled: list[FormField]) -> list[TextFragment]:
    blanks = list(_BLANK.finditer(fragment.text))
    if not blanks:
        return [fragment]
    edges = character_edges(fragment)
    boxes = [field.box for field in filled if _is_on_first_line(fragment, field.box)]
    pieces = []
    done = 0
    for blank in blanks:
        middle = (edges[blank.start()] + edges[blank.end()]) / 2
        box = next((box for box in boxes if box.left < middle < box.right), None)
        if box:
            # The field's box is exact where the edges are estimates.
            edges[blank.start()], edges[blank.end()] = box.left, box.right
            pieces.append(sliced(fragment, edges, done, blank.start()))
            done = blank.end()
    pieces.append(sliced(fragment, edges, done, len(fragment.text)))
    return [piece for piece in pieces if piece.text]


class _Place(NamedTuple):
    value: TextFragment
    #: The fragment that the value is drawn next to.
    label: TextFragment | None
    precedes_label: bool = False


def _find_place(field: FormField, fields: list[FormField], labels: list[TextFragment]) -> _Place:
    box = field.box
    on_line = [label for label in labels if _is_on_first_line(label, box)]
    left = max((each for each in on_line if each.right <= box.left + _TOLERANCE), key=attrgetter("right"), default=None)
    right = min((each for each in on_line if each.left >= box.right - _TOLERANCE), key=attrgetter("left"), default=None)
    if field.is_check_box and right and right.left - box.right < _MAX_LABEL_GAP * right.size:
        end = right.left - _SPACE_WIDTH * right.size
        value = TextFragment(f"{field.value} ", min(box.left, end), end, right.y, right.size)
        return _Place(value, right, precedes_label=True)

    others = [other.box for other in fields if other is not field]
    in_row = [other for other in others if other.top < (box.top + box.bottom) / 2 < other.bottom]
    if left and left.text.rstrip().endswith((":", "：")):
        # Several fields after one label are the cells of a row, and keep their columns.
        row_end = right.left if right else float("inf")
        if not any(left.right - _TOLERANCE <= other.left < row_end for other in in_row):
            value = _following(left, f" {field.value}", limit=box.right)
            if right and right.left - box.right < right.size:
                # The sentence goes on after the field.
                value = replace(value, text=value.text + _space_before(right), right=box.right)
            return _Place(value, left)

    above = _label_above(box, labels)
    heads_column = any(_is_right_below(other, box, labels) for other in others)
    has_own_left_label = left and not any(left.right - _TOLERANCE <= other.left < box.left for other in in_row)
    if above and not heads_column and not has_own_left_label:
        separator = " " if above.text.rstrip().endswith((":", "：", "?")) else ": "
        above.text = above.text.rstrip()
        return _Place(_following(above, separator + field.value, limit=box.right), above)

    value = fragment_in(box, field.value)
    neighbour = left or right
    if neighbour:
        value.text = f" {field.value}{_space_before(right)}"
        value.y, value.size = neighbour.y, neighbour.size
        value.monospaced = neighbour.monospaced
        return _Place(value, neighbour, precedes_label=left is None)
    if field.description and not in_row:
        value.text = f"{field.description.rstrip(':')}: {field.value}"
    return _Place(value, None)


def _space_before(fragment: TextFragment | None) -> str:
    return "" if fragment and fragment.text[0] in ".,;)" else " "


def _is_on_first_line(fragment: TextFragment, box: Rectangle) -> bool:
    """The label of a field for one line is level with it. That of a taller field is level with its top."""
    return box.top + _TOLERANCE < fragment.y <= min(box.bottom + _TOLERANCE, box.top + 2 * _LINE_HEIGHT)


def _label_above(box: Rectangle, labels: list[TextFragment]) -> TextFragment | None:
    """The end of the text right above the box, if that text is no wider than the box."""
    above = [
        label
        for label in labels
        if box.top - _MAX_LABEL_RISE <= label.y <= box.top + _TOLERANCE
        and label.left < box.right
        and label.right > box.left
    ]
    if not above or any(label.right > box.right + label.size for label in above):
        return None
    return max(above, key=lambda label: (round(label.y), label.right))


def _is_right_below(other: Rectangle, box: Rectangle, labels: list[TextFragment]) -> bool:
    """Whether `other` is the next cell of the column, without a label of its own."""
    is_next = abs(other.left - box.left) < _TOLERANCE and -_TOLERANCE < other.top - box.bottom < _LINE_HEIGHT
    return is_next and _label_above(other, labels) is None


def _following(label: TextFragment, value: str, limit: float) -> TextFragment:
    """A fragment that continues the label's line."""
    right = max(label.right, min(limit, label.right + len(value) * _CHARACTER_WIDTH * label.size))
    return replace(label, text=value, left=label.right, right=right, bold=False, url=None, struck=False)
