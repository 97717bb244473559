"""F1 and CPU time of reading HTML, on the sites that the main-text weights were neither fitted nor tuned on.

    python -m benchmarks.extraction WCXB_FOLDER ARTICLES_FOLDER FACTS_FOLDER --manuals FOLDER... --peer

wcxb.py, articles.py, facts.py and references.py say whose pages these are, and how each benchmark is scored. The
scores of facts.py and records.py are the shares of the pages that keep their facts.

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

from . import articles, facts, records, references, wcxb
from .samples import FOLDS, HELD_OUT, Sample, folds_by_site

LINK_TARGET = r"\]\((?:[^()\s]|\([^()\s]*\))*\)"
LINK_START = r"\[(?=(?:\\.|[^][\\])*\]\()"
LINE_MARKS = r"^[ >]*(?:```+\S*$|(?:(?:#+|-|\d+\.) )*)"
# Group 1 is a character behind a backslash, which stays.
MARKDOWN_MARKS = re.compile(rf"\\([!-/:-@\[-`{{-~])|{LINK_START}|{LINK_TARGET}|{LINE_MARKS}|[*`]", re.MULTILINE)
FENCE = re.compile(r"^\s*```+\S*$", re.MULTILINE)
PAGES_PER_MANUAL = 150
WARM_UP = b"<html><body><p>" + b"Some words to read. " * 40


class Collection(NamedTuple):
    samples: list[Sample]
    #: The fold of each site.
    folds: dict[str, int]
    #: The held-out pages that F1 and time are measured on.
    held_out: list[Sample]


def add_folders(parser):
    parser.add_argument("wcxb", type=Path, help="the WCXB folder, with ground-truth/ and html/")
    parser.add_argument("articles", type=Path, help="the folder of articles")
    parser.add_argument("facts", type=Path, help="the folder of recipes and products")
    parser.add_argument("--manuals", type=Path, nargs="+", default=[], help="folders of generated HTML")


def collection(folders, pages_per_manual):
    """`folders` are the arguments of `add_folders`. Each manual is a site, and they take the fitted folds in turn."""
    pages, stories = list(wcxb.samples(folders.wcxb)), list(articles.samples(folders.articles))
    samples = [*pages, *stories, *facts.samples(folders.facts)]
    held_out = pages[:: wcxb.HELD_OUT_EVERY]
    folds = folds_by_site(samples, held_out)
    for number, manual in enumerate(folders.manuals):
        samples += references.samples(manual, pages_per_manual)
        folds[str(manual)] = 1 + number % (FOLDS - 1)
    return Collection(samples, folds, held_out + [each for each in stories if folds[each.site] == HELD_OUT])


def with_daedra(body, sample):
    content_type = f"text/html; charset={sample.charset}" if sample.charset else "text/html"
    try:
        return daedra.extract(body, content_type=content_type, url=sample.url).content
    except daedra.DaedraError:
        return ""


def with_trafilatura(body, sample):
    import trafilatura

    # WCXB's labels include a forum's replies. Those of the articles are plain text without the comments.
    if sample.kind != "article" or sample.benchmark == "wcxb":
        return trafilatura.extract(body, url=sample.url, output_format="markdown", include_formatting=True) or ""
    return trafilatura.extract(body, url=sample.url, include_comments=False) or ""


def with_trafilatura_in_full(body, sample):
    """The work that daedra always does: Markdown with its links, and the metadata."""
    import trafilatura

    options = {"include_formatting": True, "include_links": True, "with_metadata": True}
    return trafilatura.extract(body, url=sample.url, output_format="markdown", **options) or ""


def compare_speed(pages):
    readers = (with_daedra, with_trafilatura, with_trafilatura_in_full)
    seconds = Counter()
    for read in readers:
        read(WARM_UP, pages[0])
    for page in pages:
        body = page.body()
        for read in readers:
            start = time.process_time()
            read(body, page)
            seconds[read] += time.process_time() - start
    ours, text_alone, in_full = (seconds[read] for read in readers)
    print(f"daedra takes {1000 * ours / len(pages):.1f} ms a page on {len(pages)} pages of WCXB")
    print(f"It is {text_alone / ours:.2f} times as fast as trafilatura's text alone")
    print(f"It is {in_full / ours:.2f} times as fast as trafilatura with links and metadata")


class Scores:
    def __init__(self):
        self._by_kind = defaultdict(list)
        self._tallies = defaultdict(list)
        #: For each measure of facts, whether each page passes it.
        self._passes = defaultdict(list)

    def add(self, sample, markdown):
        """Score a page, without the words that only Markdown adds."""
        if sample.benchmark == "wcxb":
            text = FENCE.sub("", re.sub(LINK_TARGET, "]", markdown)).replace("\\_", "_")
            self._by_kind[sample.kind].append(wcxb.f1(text, sample.main_text))
        elif sample.kind == "article":
            self._tallies[sample.benchmark].append(articles.tally(plain(markdown), sample))
        self.add_facts(sample, markdown)

    def add_facts(self, sample, markdown):
        if sample.benchmark == "facts":
            if sample.kind == "recipe":
                self._passes["recipes"].append(facts.shows_recipe(sample.wanted, plain(markdown)))
            elif sample.wanted:
                self._passes["prices"].append(facts.shows_price(sample.wanted, plain(markdown)))
        elif sample.kind in records.KINDS and (expected := records.expected_of(sample)):
            self._passes[expected.measure].append(records.are_whole(expected, plain(markdown)))

    def update(self, other):
        """Add the pages of other scores."""
        for name in ("_by_kind", "_tallies", "_passes"):
            for key, values in getattr(other, name).items():
                getattr(self, name)[key] += values

    def by_name(self):
        """The score of each benchmark, of each kind of page in WCXB, and of each measure of facts."""
        return self.f1() | {name: mean(each) for name, each in sorted((self._by_kind | self._passes).items())}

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
        passes = "  ".join(f"{name} {sum(each)} of {len(each)}" for name, each in sorted(self._passes.items()))
        return f"  {totals}\n  wcxb by kind: {kinds}\n  whole: {passes}"


def plain(markdown):
    return MARKDOWN_MARKS.sub(r"\1", markdown).replace("<br>", " ")


def has_facts(sample):
    return sample.benchmark == "facts" or (sample.kind in records.KINDS and records.expected_of(sample))


def floor(text):
    name, _, value = text.partition("=")
    return name, float(value)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_folders(parser)
    parser.add_argument("--peer", action="store_true", help="run trafilatura on the same pages")
    parser.add_argument("--speed", type=int, metavar="N", help="only time every Nth WCXB page, beside trafilatura")
    parser.add_argument("--min", type=floor, nargs="+", default=[], help="fail below a score, such as zyte=0.95")
    arguments = parser.parse_args()
    if arguments.speed:
        compare_speed(list(wcxb.samples(arguments.wcxb))[:: arguments.speed])
        return
    samples, folds, pages = collection(arguments, PAGES_PER_MANUAL)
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
    # Too few of those pages have records, so the facts are counted on all pages of the held-out sites.
    for page in samples:
        is_held_out = folds[page.site] == HELD_OUT or page.benchmark == "references"
        if is_held_out and page not in pages and has_facts(page):
            for name, read in readers.items():
                scores[name].add_facts(page, read(page.body(), page))

    for name in readers:
        print(f"{name}: {1000 * seconds[name] / len(pages):.1f} ms a page\n{scores[name].summary()}")
    if arguments.peer:
        print(f"daedra is {seconds['trafilatura'] / seconds['daedra']:.2f} times as fast")
    reached = scores["daedra"].by_name()
    missed = [f"{name} is below {least}" for name, least in arguments.min if reached.get(name, 0) < least]
    sys.exit("; ".join(missed) or 0)


if __name__ == "__main__":
    main()
