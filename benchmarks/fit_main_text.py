"""Fit daedra/formats/html/maintext/model.json on the sites that are not held out.

Needs lightgbm and scikit-learn. Each stage learns from the output that the stage before gives for sites it was not
fitted on, as it will on new pages: the first pass from the word weights, and the second pass from the first.
The scores printed are out of fold: each page is read by a model that was fitted without its site.
"""

import argparse
import json
import random
import struct
import zlib
from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import lightgbm
import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression

from daedra.formats.html.declared.subject import read_declared
from daedra.formats.html.maintext import choice
from daedra.formats.html.maintext.claims import PageClaims, claims_of
from daedra.formats.html.maintext.context import CONTEXT_NAMES, context_columns
from daedra.formats.html.maintext.features import FEATURE_NAMES, feature_columns
from daedra.formats.html.maintext.groups import GroupedBlocks
from daedra.formats.html.maintext.layout import BlockLayout, hints_of, lay_out
from daedra.formats.html.maintext.lexicon import MARKUP_WEIGHTS, Lexicon, markup_words, text_words
from daedra.formats.html.maintext.model import LEAF_VALUES, NODE_FORMAT, Forest, MainTextModel
from daedra.formats.html.tree.document import Document
from daedra.formats.html.visible.reveal import reveal
from daedra.runtime.deadline import Deadline
from daedra.text.decoding import decode

from .extraction import Scores, add_folders, collection, with_daedra
from .main_text_labels import labels_and_weights
from .samples import FOLDS, HELD_OUT, Sample

CREDIT = (
    "Fitted on WCXB by Murrough Foley (Murrough-Foley/web-content-extraction-benchmark, CC BY 4.0), and on pages and "
    "labels of Zyte's scrapinghub/article-extraction-benchmark (MIT), the evaluation set of adbar/trafilatura "
    "(Apache-2.0), the test pages of mozilla/readability (Apache-2.0) and of hhursev/recipe-scrapers (MIT), Zyte's "
    "scrapinghub/product-extraction-benchmark (MIT), and pages of the manuals of OpenJDK, Rust, Eigen, Python and "
    "PostgreSQL."
)
TRAINING_FOLDS = [fold for fold in range(FOLDS) if fold != HELD_OUT]
PAGES_PER_MANUAL = 40
NO_DEADLINE = Deadline(1e9)
NO_WORDS = Lexicon({}, {})
# A word must occur on this many sites to get a weight, so that none stands for one site.
MIN_SITES = {"markup": 6, "text": 10}
# Blocks that matter less than this to their page's score are sampled, which makes fitting several times faster.
SAMPLING_WEIGHT = 0.02
# The sets of articles are the smaller ones, and their labels are the stricter.
PAGE_WEIGHTS = {"wcxb": 1, "trafilatura": 2.5, "zyte": 3, "readability": 2.5, "facts": 0.5, "references": 0.4}
FIRST_PASS = {"num_iterations": 40, "num_leaves": 24, "learning_rate": 0.22}
SECOND_PASS = {"num_iterations": 120, "num_leaves": 24, "learning_rate": 0.1}
BOOSTING = {
    "objective": "cross_entropy",
    "feature_fraction": 0.3,
    # Random thresholds keep the trees from recognising single pages.
    "extra_trees": True,
    "min_sum_hessian_in_leaf": 10,
    "lambda_l2": 30,
    "max_bin": 15,
    "boost_from_average": False,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass
class Example:
    sample: Sample
    fold: int
    layout: BlockLayout
    claims: PageClaims
    #: For each block: the share of its words that are main text, and its weight in the page's score.
    labels: np.ndarray
    weights: np.ndarray


def example_of(sample, fold):
    document = Document(decode(sample.body(), sample.charset, is_html=True).text, NO_DEADLINE)
    subject = read_declared(document).subject
    reveal(document)
    layout, claims = lay_out(document.body, NO_DEADLINE), claims_of(document, subject)
    document.close()
    return labelled_example(sample, fold, layout, claims)


def labelled_example(sample, fold, layout, claims):
    labelled = layout.blocks and labels_and_weights(sample, GroupedBlocks(layout, NO_WORDS, claims))
    if not labelled:
        return None
    labels, weights = labelled
    # Half of the recipes are read without their declared data, as those that have none will be.
    if sample.kind == "recipe" and zlib.crc32(sample.name.encode()) % 2:
        claims = claims._replace(subject_kind=None, facts=frozenset())
    return Example(sample, fold, layout, claims, labels, weights * PAGE_WEIGHTS[sample.benchmark])


def sampled(example):
    """The blocks to learn from, and weights that make up for those left out."""
    draws = np.random.default_rng(zlib.crc32(example.sample.name.encode())).random(len(example.weights))
    rows = np.flatnonzero(draws * SAMPLING_WEIGHT < example.weights)
    return rows, np.maximum(example.weights[rows], SAMPLING_WEIGHT)


def bag_of_words(prefix, found):
    return [((prefix, word), len(found) ** -0.5) for word in found]


def block_cases(example):
    """For one regression over a block's own markup, the markup around it and its text."""
    inherited = {example.layout.boxes[0]: []}
    for box in example.layout.boxes[1:]:
        prefix = "as_block" if box.end - box.start == 1 else "as_container"
        inherited[box] = inherited[box.parent] + bag_of_words(prefix, markup_words(box.hints))
    for row, weight in zip(*sampled(example), strict=True):
        block = example.layout.blocks[row]
        inline = block.first_inline
        lead = bag_of_words("as_block", markup_words(hints_of(inline))) if inline and "class" in inline.attrs else []
        yield inherited[block.box] + lead + bag_of_words("text", text_words(block.text)), example.labels[row], weight


def box_cases(example):
    """For a regression over one element's markup alone."""
    totals = defaultdict(lambda: np.zeros(2))
    for box in example.layout.boxes[1:]:
        weights = example.weights[box.start : box.end]
        totals[box.hints] += weights @ example.labels[box.start : box.end], weights.sum()
    for hints, (main, weight) in totals.items():
        if weight:
            yield bag_of_words("standalone", markup_words(hints)), main / weight, min(weight, 0.3) ** 0.5 / 10


class Regression:
    def __init__(self, examples, cases_of, strength):
        self.strength = strength
        cases = [(example, *case) for example in examples for case in cases_of(example)]
        sites = defaultdict(set)
        for example, terms, _, _ in cases:
            for key, _ in terms:
                sites[key].add(example.sample.site)
        self.keys = sorted(
            key for key in sites if len(sites[key]) >= MIN_SITES["text" if key[0] == "text" else "markup"]
        )
        column = {key: index for index, key in enumerate(self.keys)}
        cells = [(value, row, column[key]) for row, case in enumerate(cases) for key, value in case[1] if key in column]
        values, rows, columns = zip(*cells, strict=True)
        self.matrix = csr_matrix((values, (rows, columns)), shape=(len(cases), len(column)))
        self.folds, self.labels, self.weights = np.array([(case[0].fold, *case[2:]) for case in cases]).T

    def fit(self, without_fold):
        """Weights in tenths of log-odds. A share as a label is a weighted pair of one yes and one no."""
        chosen = self.folds != without_fold
        matrix, labels, weights = self.matrix[chosen], self.labels[chosen], self.weights[chosen]
        model = LogisticRegression(C=self.strength, max_iter=200, tol=1e-3).fit(
            vstack([matrix, matrix]),
            np.repeat([1, 0], len(labels)),
            np.concatenate([weights * labels, weights * (1 - labels)]),
        )
        return {key: round(10 * weight) for key, weight in zip(self.keys, model.coef_[0], strict=True)}


def fit_lexicons(examples):
    """One without each fold, and under None one from all."""
    regressions = Regression(examples, block_cases, 2), Regression(examples, box_cases, 10)
    lexicons = {}
    for fold in (*TRAINING_FOLDS, None):
        markup, text = defaultdict(lambda: [0, 0, 0]), {}
        for regression in regressions:
            for (prefix, word), weight in regression.fit(fold).items():
                if weight and prefix == "text":
                    text[word] = weight
                elif weight:
                    markup[word][MARKUP_WEIGHTS.index(prefix)] = weight
        lexicons[fold] = {"markup": dict(markup), "text": text}
    return lexicons


def describe(examples, lexicons):
    """Each page and its features. Some are read without the text weights, as pages in other languages will be."""
    known = {fold: Lexicon(**data) for fold, data in lexicons.items()}
    foreign = {fold: Lexicon(data["markup"], {}) for fold, data in lexicons.items()}
    draw = random.Random(0).random
    pages, features = [], []
    for example in examples:
        lexicon = (foreign if draw() < 0.05 else known)[example.fold]
        pages.append(GroupedBlocks(example.layout, lexicon, example.claims))
        features.append(feature_columns(pages[-1], lexicon))
    return pages, features


def fit_forests(examples, features, names, parameters):
    """One without each fold, and under None one from all."""
    parts = []
    for example, columns in zip(examples, features, strict=True):
        rows, weights = sampled(example)
        matrix = np.frombuffer(b"".join(map(columns.get, names)), np.uint8).reshape(len(names), -1).T
        parts.append((matrix[rows], example.labels[rows], weights / SAMPLING_WEIGHT, np.full(len(rows), example.fold)))
    matrix, labels, weights, folds = map(np.concatenate, zip(*parts, strict=True))
    parameters = BOOSTING | parameters
    data = lightgbm.Dataset(matrix, labels, weight=weights, params=parameters).construct()
    forests = {}
    for fold in (*TRAINING_FOLDS, None):
        model = lightgbm.train(parameters, data.subset(np.flatnonzero(folds != fold)))
        trees = [tree["tree_structure"] for tree in model.dump_model()["tree_info"] if tree["num_leaves"] > 1]
        forests[fold] = packed(trees, names)
    return forests


def leaves(tree):
    return [tree["leaf_value"]] if "leaf_value" in tree else leaves(tree["left_child"]) + leaves(tree["right_child"])


def packed(trees, names):
    """In the form that Forest reads, each leaf rounded to a byte."""
    scale = max(np.ptp(leaves(tree)) for tree in trees) / (LEAF_VALUES - 1)
    splits = {}

    def operand(node, lowest, nodes):
        if "leaf_value" in node:
            return round((node["leaf_value"] - lowest) / scale)
        children = [operand(node[side], lowest, nodes) for side in ("left_child", "right_child")]
        split = splits.setdefault((node["split_feature"], int(node["threshold"])), len(splits))
        nodes.append(struct.pack(NODE_FORMAT, split, *children))
        return LEAF_VALUES + len(nodes) - 1

    encoded = []
    for tree in trees:
        nodes = []
        operand(tree, min(leaves(tree)), nodes)
        encoded.append(b64encode(b"".join(nodes)).decode())
    bias = sum(min(leaves(tree)) for tree in trees)
    return {"features": names, "splits": list(splits), "trees": encoded, "scale": scale, "bias": bias}


def add_context(examples, pages, features, first_passes):
    forests = {fold: Forest(data) for fold, data in first_passes.items()}
    for example, page, columns in zip(examples, pages, features, strict=True):
        first_guess = forests[example.fold].probabilities(columns, NO_DEADLINE)
        columns.update(context_columns(page, first_guess, columns["block.text_score"]))


def fit_models(examples):
    """One without each fold, and under None one from all."""
    lexicons = fit_lexicons(examples)
    pages, features = describe(examples, lexicons)
    first = fit_forests(examples, features, FEATURE_NAMES, FIRST_PASS)
    add_context(examples, pages, features, first)
    second = fit_forests(examples, features, FEATURE_NAMES + CONTEXT_NAMES, SECOND_PASS)
    return {
        fold: {"credit": CREDIT, "lexicon": lexicons[fold], "first_pass": first[fold], "second_pass": second[fold]}
        for fold in lexicons
    }


def out_of_fold(samples, folds, models):
    """The scores of the Markdown. The held-out sites are read by the model that is shipped."""
    scores = Scores()
    for fold in range(FOLDS):
        model = MainTextModel(models[None if fold == HELD_OUT else fold])
        with mock.patch.object(choice, "shipped_model", return_value=model):
            for sample in samples:
                if folds[sample.site] == fold:
                    scores.add(sample, with_daedra(sample.body(), sample))
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_folders(parser)
    parser.add_argument("--output", type=Path, required=True, help="the model file to write")
    parser.add_argument("--folds", type=Path, help="also write the model of each fold here, for main_text_rules.py")
    arguments = parser.parse_args()

    samples, folds, _ = collection(arguments, PAGES_PER_MANUAL)
    examples = [example_of(sample, folds[sample.site]) for sample in samples if folds[sample.site] != HELD_OUT]
    models = fit_models(list(filter(None, examples)))
    arguments.output.write_text(json.dumps(models[None], separators=(",", ":")) + "\n", "utf-8")
    if arguments.folds:
        arguments.folds.write_text(json.dumps({fold: models[fold] for fold in TRAINING_FOLDS}), "utf-8")
    print(out_of_fold(samples, folds, models).summary())


if __name__ == "__main__":
    main()
