"""The order of the rules that turn the model's probabilities into a choice of blocks."""

from __future__ import annotations

from . import attachments, captions, clutter, gaps, headings
from .groups import GroupedBlocks
from .selection import BlockSelection
from .short_parts import short_parts
from .teasers import teasers


def choose(page: GroupedBlocks, probabilities: list[float], *, with_figures: bool = False) -> list[bool]:
    """For each block, whether it is main text."""
    selection = BlockSelection(page, probabilities)
    gaps.keep_plain_page(selection)
    gaps.fill_document(selection)
    gaps.fill_prose(selection)
    if not page.is_story:
        gaps.fill_template(selection)
    attachments.add_notes(selection)
    attachments.add_code_and_formulas(selection)
    attachments.add_definitions(selection)
    for index in short_parts(page, selection.keep):
        selection.keep[index] = True
    gaps.fill_lists(selection)
    gaps.fill_quotes(selection)
    headings.add_headings(selection)
    headings.add_title(selection)
    if page.is_story:
        headings.add_lead(selection)
    else:
        headings.add_subtitle(selection)
    headings.add_price(selection)
    clutter.drop_duplicates(selection)
    clutter.drop_advert_labels(selection)
    if page.is_story:
        for index in list(teasers(page, selection.keep)):
            selection.keep[index] = False
        if not with_figures:
            captions.drop_photo_captions(selection)
        clutter.drop_picture_credits(selection)
        clutter.drop_teaser_labels(selection)
        clutter.drop_closing_appeals(selection)
    headings.drop_empty_headings(selection)
    if with_figures:
        captions.add_figures(selection)
    return selection.keep
