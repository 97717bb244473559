"""Reduce a page to its main text."""

from __future__ import annotations

import json
from functools import cache
from importlib import resources

from ....errors import ConfigError
from ..document import Document
from .features import FEATURE_NAMES, feature_columns, page_kinds
from .forest import Forest
from .groups import GroupedBlocks
from .layout import SKIPPED, lay_out
from .lexicon import Lexicon
from .pruning import prune
from .rules import choose


def keep_main_text(document: Document) -> None:
    """Remove everything but the main text from the document's body."""
    for node in document.all("noscript"):
        # `reveal` has renamed those that hold content. The rest hold a notice, or the copy of an image.
        if node.tag == "noscript" and node.text(SKIPPED).strip():
            node.children = []
    layout = lay_out(document.body, document.deadline)
    if not layout.blocks:
        return
    lexicon, forest = _model()
    page = GroupedBlocks(layout, lexicon)
    features = feature_columns(page, lexicon, page_kinds(document))
    keep = choose(page, forest.probabilities(features, document.deadline))
    prune(layout, keep, document.deadline)


@cache
def _model() -> tuple[Lexicon, Forest]:
    model = json.loads(resources.files(__package__).joinpath("model.json").read_bytes())
    forest = Forest(model["forest"])
    differing = set(forest.feature_names).symmetric_difference(FEATURE_NAMES)
    if differing:
        raise ConfigError(
            f"the main-text model and the code disagree on these features: {', '.join(sorted(differing))}; "
            "reinstall daedra, or fit the model again with benchmarks/fit_main_text.py"
        )
    return Lexicon(**model["lexicon"]), forest
