"""Rules for the captions of pictures."""

from __future__ import annotations

import re

from .layout import TextBlock
from .regions import REGION
from .selection import INSERTS, BlockSelection

_NUMBERED_CAPTION = re.compile(
    r"(?:fig|tab|abb|listing|example|algorithm|scheme|рис|图|図|表)\w*\.? ?\d", re.IGNORECASE
)
# A longer caption explains something. A shorter one names a photograph and its owner.
_LONG_CAPTION_SIZE = 250
# A caption with a higher probability is the story's own text, set in a figure.
_SURE_PROBABILITY = 0.9
# Where captions are more of the text than this, the story is a gallery.
_GALLERY_SHARE = 0.25


def is_caption(regions: int) -> bool:
    """A figure may also hold a table, a listing or a quotation, which is text."""
    return bool(regions & REGION["figure"]) and not regions & (REGION["table"] | REGION["code"] | REGION["quote"])


def explains_figure(caption: TextBlock) -> bool:
    return caption.size > _LONG_CAPTION_SIZE or bool(_NUMBERED_CAPTION.match(caption.text))


def drop_photo_captions(selection: BlockSelection) -> None:
    """Without its photograph, a caption only interrupts a story."""
    if selection.with_figures:
        return
    captions = []
    for index in selection.kept():
        regions = selection.regions[index]
        if is_caption(regions) and not regions & REGION["list"] and not selection.page.is_heading[index]:
            is_doubtful = selection.probabilities[index] < _SURE_PROBABILITY
            if is_doubtful and not explains_figure(selection.blocks[index]):
                captions.append(index)
    if sum(selection.sizes[index] for index in captions) < _GALLERY_SHARE * selection.kept_sizes()[-1]:
        for index in captions:
            selection.keep[index] = False


def add_figures(selection: BlockSelection) -> None:
    """Keep the captions that follow kept text, since a picture is dropped with its caption."""
    if not selection.with_figures:
        return
    for index in range(1, len(selection.blocks)):
        if selection.regions[index] & REGION["figure"] and selection.eligible[index]:
            is_insert = selection.regions[index] & INSERTS & ~selection.regions[index - 1]
            selection.keep[index] |= selection.keep[index - 1] and not is_insert
