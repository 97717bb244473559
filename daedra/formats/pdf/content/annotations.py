"""A page's annotations: links and typed notes. Form fields are left to `forms`, and comments to `comments`."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

from ....runtime.deadline import Deadline
from ..file.layers import Layers
from ..file.objects import Dictionary, array, entry, number, numbers, resolve, text
from ..geometry import Rectangle
from ..text.lines import FragmentsByBaseline, TextFragment
from ..text.slicing import character_edges, sliced
from .forms import add_field_values, fragment_in, read_field
from .paint import BLACK, WHITE, PaintedArea, to_colour

_FOLLOWABLE_URL = re.compile(r"https?://|mailto:", re.IGNORECASE)
_MAX_ANNOTATIONS = 2000
_MAX_URL_CHARS = 2000
MAX_NOTE_CHARS = 10_000
# The flags Hidden and NoView.
_INVISIBLE_FLAGS = 2 | 32
# In points. A link's rectangle may end just above the baseline of its text.
_BASELINE_TOLERANCE = 1
# A word without the punctuation around it. Chinese and Japanese have no spaces, so each character counts as one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s(\[“‘\"\u3000-\u9fff](?:[^\s\u3000-\u9fff]*[^\s.,;:!?)\]”’\"\u3000-\u9fff])?")


class _Link(NamedTuple):
    url: str
    box: Rectangle


def shown_annotations(page: Dictionary, layers: Layers) -> list[Dictionary]:
    return [
        annotation
        for annotation in map(resolve, array(page, "/Annots")[:_MAX_ANNOTATIONS])
        # A manual has thousands of links within itself, which are of no use here.
        if (entry(annotation, "/Subtype") != "/Link" or entry(entry(annotation, "/A"), "/URI"))
        and len(array(annotation, "/Rect")) == 4
        and not int(number(annotation, "/F")) & _INVISIBLE_FLAGS
        and not layers.hide(entry(annotation, "/OC"))
    ]


def covering_areas(annotations: list[Dictionary], order: int) -> list[PaintedArea]:
    """The filled boxes that were laid over the page, as is done to correct or to black out a word."""
    areas = []
    for annotation in annotations:
        if text(annotation, "/Subtype") == "/Square" and number(annotation, "/CA", 1) == 1:
            colour = to_colour(numbers(array(annotation, "/IC")))
            # A box in any other colour is a highlight, which its appearance may well make translucent.
            if colour in (WHITE, BLACK):
                areas.append(PaintedArea(_box(annotation), order, colour))
    return areas


def _box(annotation: Dictionary) -> Rectangle:
    return Rectangle.from_corners(numbers(array(annotation, "/Rect")))


def apply_annotations(annotations: list[Dictionary], fragments: list[TextFragment], deadline: Deadline) -> None:
    """Set the links of the page's horizontal fragments, and add a fragment for each filled field or note."""
    links, fields, notes = [], [], []
    for annotation in annotations:
        deadline.check()
        kind = text(annotation, "/Subtype")
        url = text(entry(annotation, "/A"), "/URI")
        if not url and kind not in ("/Widget", "/FreeText"):
            continue
        box = _box(annotation)
        field = read_field(annotation, box) if kind == "/Widget" else None
        if field:
            fields.append(field)
        elif kind == "/FreeText":
            notes.append(fragment_in(box, text(annotation, "/Contents")[:MAX_NOTE_CHARS]))
        elif _FOLLOWABLE_URL.match(url) and len(url) <= _MAX_URL_CHARS:
            links += [_Link(url, area) for area in marked_areas(annotation)]
    if links:
        notes += _apply_links(links, fragments, deadline)
    if fields:
        add_field_values(fields, fragments, deadline)
    fragments += [note for note in notes if note.text]


def marked_areas(annotation: Dictionary) -> list[Rectangle]:
    """What wraps has an area on each line, and its rectangle also covers words that are no part of it."""
    points = numbers(array(annotation, "/QuadPoints")[: 8 * 20])
    areas = []
    for start in range(0, len(points) - 7, 8):
        xs, ys = points[start : start + 8 : 2], points[start + 1 : start + 8 : 2]
        areas.append(Rectangle.from_corners([min(xs), min(ys), max(xs), max(ys)]))
    return areas or [_box(annotation)]


def _apply_links(links: list[_Link], fragments: list[TextFragment], deadline: Deadline) -> list[TextFragment]:
    """Link the words under each link. Returns the addresses that lie over no words, as on a picture, as fragments."""
    by_baseline = FragmentsByBaseline(fragments)
    partly_linked: defaultdict[int, list[_Link]] = defaultdict(list)
    over_text = set()
    for link in links:
        deadline.check()
        for fragment in by_baseline.between(link.box.top, link.box.bottom + _BASELINE_TOLERANCE):
            if fragment.left < link.box.right and link.box.left < fragment.right:
                over_text.add(link.url)
                if _spans(link.box, fragment):
                    fragment.url = link.url
                else:
                    partly_linked[id(fragment)].append(link)
    if partly_linked:
        pieces = []
        for fragment in fragments:
            deadline.check()
            own_links = None if fragment.url else partly_linked.get(id(fragment))
            pieces += _split_at_links(fragment, own_links) if own_links else [fragment]
        fragments[:] = pieces
    # An upright box belongs to rotated text. A page without any text is left to OCR.
    bare = {link.url: link.box for link in links if link.url not in over_text and 2 * link.box.width > link.box.height}
    return [fragment_in(box, url, url=url) for url, box in bare.items()] if fragments else []


def _spans(box: Rectangle, fragment: TextFragment) -> bool:
    """Whether the box holds the fragment's middle, and the fragment sticks out by less than an em on either side."""
    middle = (fragment.left + fragment.right) / 2
    sticks_out = fragment.left <= box.left - fragment.size or fragment.right >= box.right + fragment.size
    return box.left < middle < box.right and not sticks_out


def _split_at_links(fragment: TextFragment, links: list[_Link]) -> list[TextFragment]:
    """The fragment in pieces, such that each link has the words whose middle it covers."""
    edges = character_edges(fragment)
    words = list(_WORD.finditer(fragment.text))
    middles = [(edges[word.start()] + edges[word.end()]) / 2 for word in words]
    pieces = []
    done = 0
    for link in sorted(links, key=lambda link: link.box.left):
        covered = words[bisect_left(middles, link.box.left) : bisect_right(middles, link.box.right)]
        if covered and covered[0].start() >= done:
            start, end = covered[0].start(), covered[-1].end()
            linked = sliced(fragment, edges, start, end)
            linked.url = link.url
            pieces += [sliced(fragment, edges, done, start), linked]
            done = end
    pieces.append(sliced(fragment, edges, done, len(fragment.text)))
    return [piece for piece in pieces if piece.text]
