"""Boosted oblivious decision trees, evaluated for all of a page's blocks at once.

Every level of an oblivious tree asks one question, so a leaf's number is the answers written as bits. With a byte for
each block in one long integer, a shift and an `or` answer a level for the whole page, and `bytes.translate` looks up
the leaves. That is several times faster than walking a tree for each block.
"""

from __future__ import annotations

import math
from base64 import b64decode
from collections.abc import Sequence
from struct import unpack
from typing import Any

from ....deadline import Deadline

_GREATER_THAN = [bytes(threshold + 1) + b"\1" * (255 - threshold) for threshold in range(256)]
# Sums are kept in 16 bits, which hold this many leaves.
_TREES_PER_SUM = 256
_ROWS_PER_BATCH = 4096


class Forest:
    """Built from `questions` (column, threshold), `trees` (their questions' numbers, and a byte for each leaf in
    base64), and the `scale` and `bias` that turn a sum of leaves into log-odds."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._questions = [(column, _GREATER_THAN[threshold]) for column, threshold in data["questions"]]
        self._trees = [(asked, b64decode(leaves).ljust(256, b"\0")) for asked, leaves in data["trees"]]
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
        even_bytes = number(b"\xff\0" * pairs, "little")
        sums = [0] * (2 * pairs)
        for start in range(0, len(self._trees), _TREES_PER_SUM):
            even = every = 0
            for asked, leaves in self._trees[start : start + _TREES_PER_SUM]:
                leaf = 0
                for question in asked:
                    leaf = leaf << 1 | answers[question]
                values = number(leaf.to_bytes(rows, "little").translate(leaves), "little")
                every += values
                even += values & even_bytes
            for first, packed in enumerate((even, (every - even) >> 8)):
                added = unpack(f"<{pairs}H", packed.to_bytes(2 * pairs, "little"))
                sums[first::2] = map(int.__add__, sums[first::2], added)
        return sums[:rows]
