"""Boosted decision trees, evaluated for all of a page's blocks at once.

A long integer holds a byte for each block. A question's answers are such an integer with bytes of all ones or all
zeros, so three bitwise operations choose between two subtrees for the whole page. That is several times faster than
walking each tree for each block.
"""

from __future__ import annotations

import math
from base64 import b64decode
from collections.abc import Sequence
from operator import add
from struct import iter_unpack, unpack
from typing import Any

from ....models.deadline import Deadline

#: A fork is a question's number, the operand for no and the operand for yes. Children come before their parents.
FORK_FORMAT = "<HBB"
#: An operand below this is the value of a leaf. From here up, it counts the forks of its tree.
LEAF_VALUES = 192

_GREATER_THAN = [bytes(threshold + 1) + b"\xff" * (255 - threshold) for threshold in range(256)]
# Sums are kept in 16 bits.
_TREES_PER_SUM = 0xFFFF // LEAF_VALUES
_ROWS_PER_BATCH = 4096


class Forest:
    """Built from `questions` (column, threshold), `trees` (forks in base64), and the `scale` and `bias` that turn a
    sum of leaves into log-odds."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._questions = [(column, _GREATER_THAN[threshold]) for column, threshold in data["questions"]]
        self._trees = [list(iter_unpack(FORK_FORMAT, b64decode(tree))) for tree in data["trees"]]
        self._scale: float = data["scale"]
        self._bias: float = data["bias"]

    def probabilities(self, columns: Sequence[bytes], deadline: Deadline) -> list[float]:
        """`columns` has one entry for each feature, with a byte for each block."""
        sums: list[int] = []
        for start in range(0, len(columns[0]), _ROWS_PER_BATCH):
            deadline.check()
            sums += self._sums([column[start : start + _ROWS_PER_BATCH] for column in columns])
        scale, bias = self._scale, self._bias
        return [1 / (1 + math.exp(-bias - scale * total)) for total in sums]

    def _sums(self, columns: list[bytes]) -> list[int]:
        rows, number = len(columns[0]), int.from_bytes
        pairs = (rows + 1) // 2
        answers = [number(columns[column].translate(table), "little") for column, table in self._questions]
        ones, even_bytes = number(b"\1" * rows, "little"), number(b"\xff\0" * pairs, "little")
        operands = [value * ones for value in range(LEAF_VALUES)]
        push = operands.append
        sums = [0] * (2 * pairs)
        for start in range(0, len(self._trees), _TREES_PER_SUM):
            even = every = 0
            for tree in self._trees[start : start + _TREES_PER_SUM]:
                for question, if_no, if_yes in tree:
                    no = operands[if_no]
                    push((no ^ operands[if_yes]) & answers[question] ^ no)
                every += operands[-1]
                even += operands[-1] & even_bytes
                del operands[LEAF_VALUES:]
            for first, packed in enumerate((even, (every - even) >> 8)):
                sums[first::2] = map(add, sums[first::2], unpack(f"<{pairs}H", packed.to_bytes(2 * pairs, "little")))
        return sums[:rows]
