"""F1 and CPU time of reading HTML, on the sites that the main-text weights were neither fitted nor tuned on.

    python -m benchmarks.extraction WCXB_FOLDER ARTICLES_FOLDER --peer

wcxb.py and articles.py say whose pages these are, and how each benchmark is scored.

trafilatura writes Markdown for WCXB, and plain text without comments for the articles.
"""

import argparse
import re
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import daedra

from . import articles, wcxb
from .samples import HELD_OUT, Sample, folds_by_site

LINK_TARGET = r"\]\((?:[^()\s]|\([^()\s]*\))*\)"
LINK_START = r"\[(?=(?:\\.|[^][\\])*\]\()"
LINE_MARKS = r"^[ >]*(?:```+\S*$|(?:(?:#+|-|\d+\.) )*)"
# Group 1 is a character behind a backslash, which stays.
MARKDOWN_MARKS = re.compile(rf"\\([!-/:-@\[-`{{-~])|{LINK_START}|{LINK_TARGET}|{LINE_MARKS}|[*`]", re.MULTILINE)
FENCE = re.compile(r"^\s*```+\S*$", re.MULTILINE)
WARM_UP = b"<html><body><p>" + b"Some words to read. " * 40


class Collection(NamedTuple):
    samples: list[Sample]
    #: The fold of each site.
    folds: dict[str, int]
    held_out: list[Sample]


def collection(wcxb_folder, articles_folder):
    pages, stories = list(wcxb.samples(wcxb_folder)), list(articles.samples(articles_folder))
    held_out = pages[:: wcxb.HELD_OUT_EVERY]
    folds = folds_by_site(pages + stories, held_out)
    return Collection(pages + stories, folds, held_out + [each for each in stories if folds[each.site] == HELD_OUT])


def with_daedra(body, sample):
    content_type = f"text/html; charset={sample.charset}" if sample.charset else "text/html"
    try:
        return daedra.extract(body, content_type=content_type, url=sample.url).content
    except daedra.DaedraError:
        return ""


def with_trafilatura(body, sample):
    import trafilatura

    # WCXB's labels include a forum's replies. Those of the articles are plain text without the comments.
    if sample.benchmark == "wcxb":
        return trafilatura.extract(body, url=sample.url, output_format="markdown", include_formatting=True) or ""
    return trafilatura.extract(body, url=sample.url, include_comments=False) or ""


class Scores:
    def __init__(self):
        self._by_kind = defaultdict(list)
        self._tallies = defaultdict(list)

    def add(self, sample, markdown):
        """Score a page, without the words that only Markdown adds."""
        if sample.benchmark == "wcxb":
            text = FENCE.sub("", re.sub(LINK_TARGET, "]", markdown)).replace("\\_", "_")
            self._by_kind[sample.kind].append(wcxb.f1(text, sample.main_text))
        else:
            text = MARKDOWN_MARKS.sub(r"\1", markdown).replace("<br>", " ")
            self._tallies[sample.benchmark].append(articles.tally(text, sample))

    def f1(self):
        """For each benchmark."""
        scores = {name: articles.f1(name, tallies) for name, tallies in sorted(self._tallies.items())}
        if self._by_kind:
            scores["wcxb"] = mean(score for each in self._by_kind.values() for score in each)
        return scores

    def summary(self):
        counts = {name: len(tallies) for name, tallies in self._tallies.items()}
        counts["wcxb"] = sum(map(len, self._by_kind.values()))
        totals = "  ".join(f"{name} {score:.4f} ({counts[name]} pages)" for name, score in self.f1().items())
        kinds = "  ".join(f"{kind} {mean(scores):.3f}" for kind, scores in sorted(self._by_kind.items()))
        return f"  {totals}\n  wcxb by kind: {kinds}"


def floor(text):
    name, _, value = text.partition("=")
    return name, float(value)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wcxb", type=Path, help="the WCXB folder, with ground-truth/ and html/")
    parser.add_argument("articles", type=Path, help="the folder of articles")
    parser.add_argument("--peer", action="store_true", help="run trafilatura on the same pages")
    parser.add_argument("--min", type=floor, nargs="+", default=[], help="fail below an F1, such as zyte=0.95")
    arguments = parser.parse_args()
    pages = collection(arguments.wcxb, arguments.articles).held_out
    if not pages:
        parser.error("the folders have no pages")

    readers = {"daedra": with_daedra}
    if arguments.peer:
        readers["trafilatura"] = with_trafilatura
    for read in readers.values():
        read(WARM_UP, pages[0])
    scores, seconds = defaultdict(Scores), Counter()
    for page in pages:
        body = page.body()
        for name, read in readers.items():
            start = time.process_time()
            markdown = read(body, page)
            seconds[name] += time.process_time() - start
            scores[name].add(page, markdown)

    for name in readers:
        print(f"{name}: {1000 * seconds[name] / len(pages):.1f} ms a page\n{scores[name].summary()}")
    if arguments.peer:
        print(f"daedra is {seconds['trafilatura'] / seconds['daedra']:.2f} times as fast")
    reached = scores["daedra"].f1()
    missed = [f"{name} is below {least}" for name, least in arguments.min if reached.get(name, 0) < least]
    sys.exit("; ".join(missed) or 0)


if __name__ == "__main__":
    main()
