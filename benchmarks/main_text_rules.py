"""What each rule of the main text earns: how the scores change, and which cases fail, when it is left out.

    python -m benchmarks.main_text_rules WCXB ARTICLES FACTS --folds FILE --cases FOLDER...

FILE is written by fit_main_text.py, so that each page is read by weights that were fitted without its site. The
held-out sites are not read. The scores are those of the chosen blocks' text, since writing Markdown once for each rule
would take hours. A folder of cases has an index.json, which gives each `file` and what its text `contains` and `lacks`.
"""

import argparse
import json
from itertools import compress
from pathlib import Path
from unittest import mock

import daedra
from daedra.formats.html.declared.subject import read_declared
from daedra.formats.html.maintext import choice
from daedra.formats.html.maintext.claims import claims_of
from daedra.formats.html.maintext.groups import GroupedBlocks
from daedra.formats.html.maintext.layout import lay_out
from daedra.formats.html.maintext.model import MainTextModel
from daedra.formats.html.tree.document import Document
from daedra.formats.html.visible.reveal import reveal
from daedra.runtime.deadline import Deadline
from daedra.text.decoding import decode

from .extraction import Scores, add_folders, collection

URL = "https://example.org/a/page"
PAGES_PER_MANUAL = 40
# Smaller changes are not shown.
MIN_CHANGE = 0.0003


def judged_page(sample, model):
    """The page's blocks and their probabilities, or None if it has no text."""
    deadline = Deadline(600)
    document = Document(decode(sample.body(), sample.charset, is_html=True).text, deadline, sample.url)
    subject = read_declared(document).subject
    reveal(document)
    layout = lay_out(document.body, deadline)
    if not layout.blocks:
        return None
    page = GroupedBlocks(layout, model.lexicon, claims_of(document, subject))
    return page, model.probabilities(page, deadline)


def scores_without_each_rule(judged_pages):
    """Under None, the scores with all rules."""
    scores = {rule: Scores() for rule in (None, *choice.RULES)}
    for sample, page, probabilities in judged_pages:
        by_choice = {}
        for left_out, total in scores.items():
            with without(left_out):
                keep = bytes(choice.choose(page, probabilities).keep)
            if keep not in by_choice:
                by_choice[keep] = Scores()
                by_choice[keep].add(sample, "\n".join(block.text for block in compress(page.blocks, keep)))
            total.update(by_choice[keep])
    return {rule: total.by_name() for rule, total in scores.items()}


def without(left_out):
    return mock.patch.object(choice, "RULES", {rule: on for rule, on in choice.RULES.items() if rule is not left_out})


def failing_cases(folders):
    failing = set()
    for folder in folders:
        for case in json.loads((folder / "index.json").read_text("utf-8")):
            if "html" in case["content_type"] and case["contains"]:
                body, options = (folder / case["file"]).read_bytes(), case.get("options", {})
                try:
                    text = daedra.extract(body, content_type=case["content_type"], url=URL, **options).content
                except daedra.DaedraError:
                    text = ""
                if not all(each in text for each in case["contains"]) or any(each in text for each in case["lacks"]):
                    failing.add(case["file"])
    return failing


def report(scores, case_folders):
    always_failing = failing_cases(case_folders)
    for rule in choice.RULES:
        with without(rule):
            cases = sorted(failing_cases(case_folders) - always_failing)
        gains = {name: score - scores[rule][name] for name, score in scores[None].items()}
        earned = [f"{name} {gain:+.4f}" for name, gain in gains.items() if abs(gain) >= MIN_CHANGE]
        print(f"{rule.__name__}: {', '.join(earned + cases) or 'nothing'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_folders(parser)
    parser.add_argument("--folds", type=Path, required=True, help="the models that fit_main_text.py wrote")
    parser.add_argument("--cases", type=Path, nargs="+", default=[], help="folders of cases")
    parser.add_argument("--every", type=int, default=1, help="read only every Nth page")
    arguments = parser.parse_args()

    models = {int(fold): MainTextModel(data) for fold, data in json.loads(arguments.folds.read_bytes()).items()}
    samples, folds, _ = collection(arguments, PAGES_PER_MANUAL)
    samples = [sample for sample in samples if folds[sample.site] in models][:: arguments.every]
    judged = ((sample, judged_page(sample, models[folds[sample.site]])) for sample in samples)
    report(scores_without_each_rule((sample, *page) for sample, page in judged if page), arguments.cases)


if __name__ == "__main__":
    main()
