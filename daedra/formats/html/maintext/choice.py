"""Reduce a page to its main text."""

from __future__ import annotations

import json
from functools import cache
from importlib import resources

from ..document import Document
from .features import Features, page_kinds
from .layout import SKIPPED, lay_out
from .lexicon import Lexicon
from .pruning import prune
from .rules import choose
from .trees import Forest


def keep_main_text(document: Document) -> None:
    """Remove all else from the document's body."""
    for node in document.all("noscript"):
        # What was not revealed is a notice, or the copy of a picture.
        if node.tag == "noscript" and node.text(SKIPPED).strip():
            node.children = []
    layout = lay_out(document.body, document.deadline)
    if not layout.blocks:
        return
    lexicon, forest = _model()
    features = Features(layout, lexicon, page_kinds(document))
    keep = choose(features, forest.probabilities(features.columns, document.deadline))
    prune(layout, keep, document.deadline)


@cache
def _model() -> tuple[Lexicon, Forest]:
    model = json.loads(resources.files(__package__).joinpath("model.json").read_bytes())
    return Lexicon(**model["lexicon"]), Forest(model["forest"])
