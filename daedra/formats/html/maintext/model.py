"""The fitted model: a lexicon, and boosted decision trees that are evaluated for all of a page's blocks at once.

One long integer holds a byte for each block. The outcome of a split is such an integer, with a byte of all ones where
the feature is above the threshold and all zeros elsewhere. Three bitwise operations then choose between two subtrees
for the whole page, which is several times faster than walking each tree for each block.

The trees are evaluated here so that numpy and LightGBM are needed only to fit them.
"""

from __future__ import annotations

import json
import math
from base64 import b64decode
from collections.abc import Mapping
from functools import cache
from importlib import resources
from operator import add, mul
from struct import iter_unpack, unpack
from typing import Any

from ....errors import ConfigError
from ....runtime.deadline import Deadline
from .context import CONTEXT_NAMES, context_columns
from .features import FEATURE_NAMES, feature_columns
from .groups import GroupedBlocks
from .lexicon import Lexicon

#: A tree node: the index of its split, and its operands for "not above" and "above". Children come before parents.
NODE_FORMAT = "<HBB"
#: An operand below this is the value of a leaf. From here up, operands number the nodes of the tree.
LEAF_VALUES = 192

_GREATER_THAN = [bytes(threshold + 1) + b"\xff" * (255 - threshold) for threshold in range(256)]
# Sums are kept in 16 bits.
_TREES_PER_SUM = 0xFFFF // LEAF_VALUES
_ROWS_PER_BATCH = 4096
# A manual's page with more main text than this has too little around it for the second pass to gain anything.
_NEARLY_ALL_TEXT = 0.75


class Forest:
    """The model file gives `features` (names), `splits` (index of a feature, threshold), `trees` (nodes in base64),
    and the `scale` and `bias` that turn a sum of leaves into log-odds.
    """

    def __init__(self, data: dict[str, Any]) -> None:
        self.feature_names: tuple[str, ...] = tuple(data["features"])
        self._splits = [(column, _GREATER_THAN[threshold]) for column, threshold in data["splits"]]
        self._trees = [list(iter_unpack(NODE_FORMAT, b64decode(tree))) for tree in data["trees"]]
        self._scale: float = data["scale"]
        self._bias: float = data["bias"]

    def probabilities(self, features: Mapping[str, bytes], deadline: Deadline) -> list[float]:
        """For each block, the probability that it is main text. Each feature has a byte for each block."""
        columns = [features[name] for name in self.feature_names]
        sums: list[int] = []
        for start in range(0, len(columns[0]), _ROWS_PER_BATCH):
            deadline.check()
            sums += self._sums([column[start : start + _ROWS_PER_BATCH] for column in columns])
        scale, bias = self._scale, self._bias
        return [1 / (1 + math.exp(-bias - scale * total)) for total in sums]

    def _sums(self, columns: list[bytes]) -> list[int]:
        rows, from_bytes = len(columns[0]), int.from_bytes
        pairs = (rows + 1) // 2
        outcomes = [from_bytes(columns[column].translate(table), "little") for column, table in self._splits]
        ones, even_bytes = from_bytes(b"\1" * rows, "little"), from_bytes(b"\xff\0" * pairs, "little")
        operands = list(range(0, LEAF_VALUES * ones, ones))
        push = operands.append
        sums = [0] * (2 * pairs)
        for start in range(0, len(self._trees), _TREES_PER_SUM):
            # Even and odd rows are summed apart, so that each sum has two bytes to grow into.
            even_rows = all_rows = 0
            for tree in self._trees[start : start + _TREES_PER_SUM]:
                for split, if_not_above, if_above in tree:
                    not_above, outcome = operands[if_not_above], outcomes[split]
                    push((not_above ^ operands[if_above]) & outcome ^ not_above if outcome else not_above)
                all_rows += operands[-1]
                even_rows += operands[-1] & even_bytes
                del operands[LEAF_VALUES:]
            for first, packed in enumerate((even_rows, (all_rows - even_rows) >> 8)):
                sums[first::2] = map(add, sums[first::2], unpack(f"<{pairs}H", packed.to_bytes(2 * pairs, "little")))
        return sums[:rows]


class MainTextModel:
    def __init__(self, data: dict[str, Any]) -> None:
        self.lexicon = Lexicon(**data["lexicon"])
        self._first_pass = Forest(data["first_pass"])
        self._second_pass = Forest(data["second_pass"])
        differing = set(self._second_pass.feature_names).symmetric_difference(FEATURE_NAMES + CONTEXT_NAMES)
        if differing:
            raise ConfigError(
                f"the main-text model and the code disagree on these features: {', '.join(sorted(differing))}; "
                "reinstall daedra, or fit the model again with benchmarks/fit_main_text.py"
            )

    def probabilities(self, page: GroupedBlocks, deadline: Deadline) -> list[float]:
        """For each block, the probability that it is main text."""
        columns = feature_columns(page, self.lexicon)
        first_guess = self._first_pass.probabilities(columns, deadline)
        claims = page.claims
        is_plain = not (claims.is_article or claims.descriptions.strip())
        if is_plain and sum(map(mul, page.sizes, first_guess)) > _NEARLY_ALL_TEXT * page.size_sums[-1]:
            return first_guess
        columns |= context_columns(page, first_guess, columns["block.text_score"])
        second_guess = self._second_pass.probabilities(columns, deadline)
        if claims.is_article or claims.kinds.isdisjoint(("listing", "product", "service")):
            return second_guess
        # The second pass favours one run of text, but these pages have their facts in many places.
        return [each / 2 for each in map(add, first_guess, second_guess)]


@cache
def shipped_model() -> MainTextModel:
    return MainTextModel(json.loads(resources.files(__package__).joinpath("model.json").read_bytes()))
