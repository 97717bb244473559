"""Features for the second forest: what the first one thought of a block's neighbours, groups and look-alikes."""

from __future__ import annotations

from collections import defaultdict
from itertools import accumulate

from .features import Features, log, shifted, sums, transposed


def context_columns(features: Features, probabilities: list[float]) -> list[bytes]:
    expected = [chance * block.size for chance, block in zip(probabilities, features.blocks, strict=True)]
    kept = sums(expected)
    whole = kept[-1] + 1
    own = bytes([int(255 * chance) for chance in probabilities])
    return [
        own,
        *(shifted(own, places) for places in (-2, -1, 1, 2)),
        _running_mean(own),
        _running_mean(own[::-1])[::-1],
        bytes([int(255 * before / whole) for before in kept[:-1]]),
        bytes([log(1000 * size / whole) for size in expected]),
        bytes([log(whole)]) * len(own),
        bytes([int(16 * whole / (features.sizes[-1] + 1))]) * len(own),
        *_group_columns(features, kept),
        *_path_columns(features, expected, whole),
        *_section_columns(features, kept, own),
    ]


def _running_mean(values: bytes) -> bytes:
    """Of the values before each one, the nearest counting most."""
    return bytes(accumulate(values[:-1], lambda mean, value: (4 * mean + value) // 5, initial=0))


def _group_columns(features: Features, kept: list[float]) -> list[bytes]:
    sizes, whole = features.sizes, kept[-1] + 1
    own, rows, trunks = {}, {}, {}
    for group in features.groups:
        inside = kept[group.end] - kept[group.start]
        own[group] = bytes((int(255 * inside / (sizes[group.end] - sizes[group.start])), int(255 * inside / whole)))
        parent = group.parent
        # The innermost group around this one with most of the main text, and its child on the way here.
        if 2 * inside > whole or parent is group:
            trunks[group] = group, group
        else:
            trunks[group] = (parent, group) if trunks[parent][0] is parent else trunks[parent]
        trunk, branch = trunks[group]
        rows[group] = own[group] + own[parent] + own[parent.parent] + own[trunk] + own[branch]
    return transposed([rows[place.group] for place in features.places])


def _path_columns(features: Features, expected: list[float], whole: float) -> list[bytes]:
    kept: defaultdict[int, float] = defaultdict(float)
    sizes: defaultdict[int, int] = defaultdict(int)
    for place, block, size in zip(features.places, features.blocks, expected, strict=True):
        kept[place.path] += size
        sizes[place.path] += block.size
    rows = {path: bytes((int(255 * size / sizes[path]), log(1000 * size / whole))) for path, size in kept.items()}
    return transposed([rows[place.path] for place in features.places])


def _section_columns(features: Features, kept: list[float], own: bytes) -> list[bytes]:
    """A section runs from one heading to the next."""
    starts = [index for index, is_heading in enumerate(features.is_heading) if is_heading or not index]
    rows = []
    for start, end in zip(starts, [*starts[1:], len(own)], strict=True):
        mean = (kept[end] - kept[start]) / (features.sizes[end] - features.sizes[start])
        rows += [bytes((int(255 * mean), own[start]))] * (end - start)
    return transposed(rows)
