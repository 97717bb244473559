"""The first choice of blocks, by their probability of being main text. The rules then correct it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import compress
from operator import mul

from .groups import GroupedBlocks, prefix_sums
from .layout import TextBlock
from .regions import DECLARED_CONTENT, NAMED_BOILERPLATE, REGION, is_landmark

CONTROL_OR_HIDDEN = REGION["control"] | REGION["hidden"]
INSERTS = sum(REGION[name] for name in ("form", "named_author", "named_comments", "named_promotion", "named_related"))
_SKIP_LINK = re.compile(r"(?:skip|jump) to ", re.IGNORECASE)
# Losing text is worse than keeping too much, so the threshold is set a little below the best one.
_THRESHOLD_FACTOR = 0.95
# What is doubtful in a story is nearly always a teaser, a caption or a credit.
_STORY_THRESHOLD_FACTOR = 1.35
# Shorter text is a label or a fragment.
SENTENCE_SIZE = 60
# A byline or a row of buttons may stand between a heading and its text.
MAX_HEADING_DISTANCE = 3


class BlockSelection:
    def __init__(self, page: GroupedBlocks, probabilities: list[float], *, with_figures: bool) -> None:
        self.page = page
        self.with_figures = with_figures
        #: News or a blog post, which has much inserted into its text. A manual's short parts only look inserted.
        self.is_story = page.claims.is_article and all(block.tag != "pre" for block in page.blocks)
        self.blocks = page.blocks
        self.sizes = page.sizes
        self.regions = [context.regions for context in page.contexts]
        #: For each block, False if its markup declares it boilerplate.
        self.eligible = list(map(_is_eligible, self.blocks, self.regions))
        self.eligible_sizes = prefix_sums(map(mul, self.sizes, self.eligible))
        # Navigation, dialogs and the site's footer are ruled out, unless they are all that the page has.
        if self.eligible_sizes[-1]:
            probabilities = [
                0 if is_landmark(regions) else each for each, regions in zip(probabilities, self.regions, strict=True)
            ]
        self.probabilities = probabilities
        #: The blocks of each post, if the page is a thread.
        self.posts: list[range] = []
        #: On a product's own page, the blocks of the cards that link to other products.
        self.other_products: set[int] = set()
        self.choose(probabilities)

    def choose(self, probabilities: list[float]) -> None:
        factor = _STORY_THRESHOLD_FACTOR if self.is_story else _THRESHOLD_FACTOR
        threshold = factor * _best_expected_f1(self.sizes, probabilities) / 2
        self.keep = [probability > threshold for probability in probabilities]

    def add(self, indexes: Iterable[int]) -> None:
        for index in indexes:
            self.keep[index] = True

    def is_plain(self, index: int, beside: int) -> bool:
        """Whether a block could be text, and is in no insert that the block beside it is not in."""
        is_insert = self.regions[index] & INSERTS & ~self.regions[beside]
        return self.eligible[index] and not is_insert and not self.page.is_repeated_link(index)

    def kept(self) -> list[int]:
        return list(compress(range(len(self.keep)), self.keep))

    def kept_sizes(self) -> list[float]:
        return prefix_sums(map(mul, self.sizes, self.keep))


def is_prose(block: TextBlock) -> bool:
    return block.tag == "pre" or block.size - 2 * block.link_size > SENTENCE_SIZE


def _is_eligible(block: TextBlock, regions: int) -> bool:
    if (
        regions & (CONTROL_OR_HIDDEN | REGION["dialog"])
        or is_landmark(regions)
        or (block.link_size and _SKIP_LINK.match(block.text))
    ):
        return False
    if not regions & DECLARED_CONTENT:
        if regions & (REGION["aside"] | REGION["named_consent"] | REGION["named_footer"]):
            return False
        if regions & REGION["header"]:
            return is_prose(block) or (block.tag == "h1" and not block.link_size)
    return not regions & NAMED_BOILERPLATE or is_prose(block)


def _best_expected_f1(sizes: list[int], probabilities: list[float]) -> float:
    """The highest expected F1 of any selection. It comes from the blocks whose probability is above half of it."""
    expected_size = sum(map(mul, sizes, probabilities))
    best = true_positives = selected = 0.0
    for probability, size in sorted(zip(probabilities, sizes, strict=True), reverse=True):
        if 2 * probability < best:
            break
        true_positives += probability * size
        selected += size
        best = 2 * true_positives / (selected + expected_size)
    return best
