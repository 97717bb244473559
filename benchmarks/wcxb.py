"""The WCXB pages (Murrough Foley, CC BY 4.0), and the word F1 that is scored on them.

The folder holds ground-truth/NAME.json and html/NAME.html.gz. Every fifth page is held out from all fitting and tuning,
and so are the other pages of its site.
"""

import json
import re
from collections import Counter

from .samples import Sample, site_of

HELD_OUT_EVERY = 5


def samples(folder):
    for path in sorted((folder / "ground-truth").glob("*.json")):
        record = json.loads(path.read_text("utf-8"))
        yield Sample(
            name=path.stem,
            benchmark="wcxb",
            kind=record["_internal"]["page_type"]["primary"],
            url=record.get("url") or None,
            site=site_of(record.get("url")) or path.stem,
            path=folder / "html" / f"{path.stem}.html.gz",
            charset="utf-8",
            main_text=record["ground_truth"].get("main_content") or "",
        )


def words(text):
    return re.findall(r"\w+", text.lower())


def f1(text, main_text):
    found, wanted = Counter(words(text)), Counter(words(main_text))
    total = found.total() + wanted.total()
    return 2 * (found & wanted).total() / total if total else 1.0
