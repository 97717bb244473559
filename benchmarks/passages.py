"""How often the passages for a question hold its answer, and at what share of the page's size.

    python -m benchmarks.passages /usr/share/doc/python3.11/html

The folder is the Python 3.11 documentation, as Debian's python3.11-doc ships it. The questions and their answer markers
are model-labelled and were written before any tuning. Half use the page's words and half other words. Those of every
second page are kept aside: tune with --only tuning, and quote the others.
"""

import argparse
import json
import statistics
from functools import cache
from pathlib import Path
from typing import NamedTuple

from daedra.excerpts.passages import best_passages
from daedra.formats.extraction import extract_page
from daedra.markdown.inline_reader import without_addresses
from daedra.models.source import ReadOptions
from daedra.runtime.deadline import Deadline
from daedra.text.words import words

QUESTIONS = Path(__file__).with_name("passage_questions.jsonl")


class Outcome(NamedTuple):
    in_passages: bool
    #: The baseline: whether as many characters from the start of the page hold the answer.
    in_page_start: bool
    share_of_page: float


@cache
def markdown_of(folder, page):
    body, url = (folder / page).read_bytes(), f"https://docs.python.org/3.11/{page}"
    return extract_page(body, content_type="text/html", url=url, options=ReadOptions(), deadline=Deadline(60)).content


def holds(markdown, answer):
    return f" {' '.join(words(answer))} " in f" {' '.join(words(without_addresses(markdown)))} "


def outcome(folder, question, share):
    page = markdown_of(folder, question["page"])
    budget = int(len(page) * share)
    passages = best_passages(page, question["question"], budget)
    answer = question["answer"]
    return Outcome(
        in_passages=holds(passages, answer),
        in_page_start=holds(page[:budget], answer),
        share_of_page=len(passages) / len(page),
    )


def report(label, outcomes):
    found = [each.in_passages for each in outcomes]
    in_opening = [each.in_page_start for each in outcomes]
    shares = [each.share_of_page for each in outcomes]
    print(
        f"{label:<24}{sum(found):>3} of {len(found)} ({statistics.mean(found):.0%}) at {statistics.mean(shares):.1%} "
        f"of the page; the page's start holds {sum(in_opening)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--share", type=float, default=0.1, help="the budget, as a share of the page")
    parser.add_argument("--only", choices=["tuning", "aside"])
    parser.add_argument("--misses", action="store_true", help="list the questions whose answer was not found")
    args = parser.parse_args()
    questions = [json.loads(line) for line in QUESTIONS.read_text("utf-8").splitlines()]
    for name in [args.only] if args.only else ["tuning", "aside"]:
        results = [(each, outcome(args.folder, each, args.share)) for each in questions if each["set"] == name]
        report(name, [result for _, result in results])
        for wording in ("same", "other"):
            report(f"  in {wording} words", [result for each, result in results if each["wording"] == wording])
        for each, result in results:
            if args.misses and not result.in_passages:
                on_page = holds(markdown_of(args.folder, each["page"]), each["answer"])
                print(
                    f"    {each['page']}: {each['question']}" + ("" if on_page else " (not in the whole page either)")
                )


if __name__ == "__main__":
    main()
