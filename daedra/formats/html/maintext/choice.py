"""Reduce a page to its main text."""

from __future__ import annotations

from ..tree.document import NOT_SHOWN, Document
from .claims import claims_of
from .groups import GroupedBlocks
from .layout import lay_out
from .model import shipped_model
from .pruning import prune
from .rules import choose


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
