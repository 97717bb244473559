"""Fitting a reply to a size: `fit` finds how much of something fits, and `share` divides that among several texts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

Reply = TypeVar("Reply")

# Each attempt aims a little low, since a reply has parts that do not shrink, such as its header.
_MARGIN = 0.97


def fit(build: Callable[[int], Reply], amount: int, limit: int, size: Callable[[Reply], int]) -> Reply:
    """`build(amount)`, with `amount` reduced until the reply's `size` is within `limit`.

    The amount counts whatever the caller can give less of, such as characters or results. It is not reduced below 1,
    so that a reply which is continued always makes progress. That smallest reply may be over the limit.
    """
    while True:
        reply = build(amount)
        actual = size(reply)
        if actual <= limit or amount <= 1:
            return reply
        # This takes two or three attempts where a binary search takes fifteen, and each may rank a page's passages.
        amount = max(1, int(amount * limit / actual * _MARGIN))


def share(lengths: Sequence[int], weights: Sequence[float], budget: int) -> list[int]:
    """Each text's part of `budget`, in proportion to its weight. What a short text leaves goes to the others."""
    shares = [0] * len(lengths)
    weight_left = sum(weights)
    for index in sorted(range(len(lengths)), key=lambda index: lengths[index] / weights[index]):
        shares[index] = min(lengths[index], budget, int(budget * weights[index] / weight_left))
        budget -= shares[index]
        weight_left = max(weight_left - weights[index], 1e-9)
    return shares


def byte_length(text: str) -> int:
    return len(text.encode(errors="replace"))


def cut(text: str, max_bytes: int, notice: str) -> str:
    """The last resort, for a text that has no smaller form. If it is cut, it ends in `notice`."""
    if byte_length(text) <= max_bytes:
        return text
    return text.encode(errors="replace")[: max_bytes - byte_length(notice)].decode(errors="ignore") + notice
