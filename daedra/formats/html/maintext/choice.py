"""Reduce a page to its main text."""

from __future__ import annotations

from ..tree.document import NOT_SHOWN, Document
from . import attachments, captions, clutter, gaps, headings
from .claims import claims_of
from .groups import GroupedBlocks
from .layout import lay_out
from .model import shipped_model
from .pruning import prune
from .selection import BlockSelection
from .short_parts import short_parts
from .teasers import teasers


def keep_main_text(document: Document, *, with_figures: bool = False) -> None:
    """Remove everything but the main text from the document's body. `with_figures` keeps its pictures' captions."""
    for node in document.all("noscript"):
        # `reveal` has renamed those that hold content. The rest hold a notice, or the copy of an image.
        if node.tag == "noscript" and node.text(NOT_SHOWN).strip():
            node.children = []
    layout = lay_out(document.body, document.deadline)
    if not layout.blocks:
        return
    model = shipped_model()
    page = GroupedBlocks(layout, model.lexicon, claims_of(document))
    keep = choose(page, model.probabilities(page, document.deadline), with_figures=with_figures)
    prune(layout, keep, document.deadline)


def choose(page: GroupedBlocks, probabilities: list[float], *, with_figures: bool = False) -> list[bool]:
    """For each block, whether it is main text. The rules correct the model's choice in this order."""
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
