"""Pages of three benchmarks of articles, and the measure that each is scored by.

They are Zyte's scrapinghub/article-extraction-benchmark (MIT), the evaluation set of adbar/trafilatura (Apache-2.0) and
the test pages of mozilla/readability (Apache-2.0). The folder holds NAME.html.gz and NAME.json. The latter gives `set`,
perhaps `url` and `charset`, and either the `text` or snippets to keep (`with`) and to drop (`without`).
"""

import json
import re
from collections import Counter
from statistics import harmonic_mean, mean
from typing import NamedTuple

from .samples import Sample, site_of

SHINGLE = 4


class Tally(NamedTuple):
    right: int
    extra: int
    missed: int

    @property
    def precision(self):
        return self.right / max(self.right + self.extra, 1)

    @property
    def recall(self):
        return self.right / max(self.right + self.missed, 1)


def samples(folder):
    for path in sorted(folder.glob("*.json")):
        record = json.loads(path.read_text("utf-8"))
        # Pages without an address are named after their site, as in `readability-nytimes-3`.
        name_of_site = re.match(r"[^-]*-([^-.]*)", path.stem)[1]
        yield Sample(
            name=path.stem,
            benchmark=record["set"],
            kind="article",
            url=record.get("url"),
            site=site_of(record.get("url")) or name_of_site.lower(),
            path=path.with_suffix(".html.gz"),
            charset=record.get("charset"),
            main_text=record.get("text"),
            wanted=record.get("with", []),
            unwanted=record.get("without", []),
        )


def shingles(text):
    words = re.findall(r"\w+", text)
    starts = range(max(len(words) - SHINGLE + 1, bool(words)))
    return Counter(tuple(words[start : start + SHINGLE]) for start in starts)


def tally(text, sample):
    """Runs of four words where the label is a text, and snippets otherwise."""
    if sample.main_text is not None:
        found, wanted = shingles(text), shingles(sample.main_text)
        return Tally((found & wanted).total(), (found - wanted).total(), (wanted - found).total())
    text = " ".join(text.split())
    right = sum(" ".join(snippet.split()) in text for snippet in sample.wanted)
    extra = sum(" ".join(snippet.split()) in text for snippet in sample.unwanted)
    return Tally(right, extra, len(sample.wanted) - right)


def f1(benchmark, tallies):
    """In trafilatura's set every snippet weighs the same, and in the others every page."""
    if benchmark == "trafilatura":
        total = Tally(*map(sum, zip(*tallies, strict=True)))
        return harmonic_mean([total.precision, total.recall])
    # A page with no output lowers only the recall.
    precision = mean([each.precision for each in tallies if each.right + each.extra] or [0])
    return harmonic_mean([precision, mean(each.recall for each in tallies)])
