"""The WCXB pages (Murrough Foley, CC BY 4.0), and the word F1 that is scored on them.

The folder holds ground-truth/NAME.json and html/NAME.html.gz. Every fifth page is held out from all fitting and tuning.
"""

import gzip
import json
import re
from collections import Counter, defaultdict
from statistics import mean
from typing import NamedTuple

HELD_OUT_EVERY = 5


class Sample(NamedTuple):
    name: str
    kind: str
    url: str | None
    body: bytes
    main_text: str


def samples(folder, *, held_out):
    for index, path in enumerate(sorted((folder / "ground-truth").glob("*.json"))):
        if (index % HELD_OUT_EVERY == 0) == held_out:
            record = json.loads(path.read_text("utf-8"))
            yield Sample(
                path.stem,
                record["_internal"]["page_type"]["primary"],
                record.get("url") or None,
                gzip.decompress((folder / "html" / f"{path.stem}.html.gz").read_bytes()),
                record["ground_truth"].get("main_content") or "",
            )


def words(text):
    return re.findall(r"\w+", text.lower())


def f1(text, main_text):
    found, wanted = Counter(words(text)), Counter(words(main_text))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0


def summary(scores):
    """One line for a list of (kind of page, F1)."""
    by_kind = defaultdict(list)
    for kind, score in scores:
        by_kind[kind].append(score)
    kinds = "  ".join(f"{kind} {mean(by_kind[kind]):.3f}" for kind in sorted(by_kind))
    return f"F1 {mean(score for _, score in scores):.4f}  {kinds}"
