"""Fit daedra/formats/html/maintext/model.json on the WCXB pages that are not held out.

Needs lightgbm and scikit-learn. The trees learn from word weights that were fitted without the site in split, as
they will be on new pages. The score printed is cross-validated by site, on the text of the chosen blocks.
"""

import argparse
import json
import random
import struct
import zlib
from base64 import b64encode
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from urllib.parse import urlsplit

import lightgbm
import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression

from daedra.formats.html.document import Document
from daedra.formats.html.maintext.features import FEATURE_NAMES, feature_columns, page_kinds
from daedra.formats.html.maintext.forest import LEAF_VALUES, NODE_FORMAT, Forest
from daedra.formats.html.maintext.groups import GroupedBlocks
from daedra.formats.html.maintext.layout import BlockLayout, hints_of, lay_out
from daedra.formats.html.maintext.lexicon import MARKUP_WEIGHTS, Lexicon, markup_words, text_words
from daedra.formats.html.maintext.recovery import reveal
from daedra.formats.html.maintext.rules import choose
from daedra.models.deadline import Deadline

from .wcxb import f1, samples, summary, words

CREDIT = "Fitted on WCXB by Murrough Foley (Murrough-Foley/web-content-extraction-benchmark), CC BY 4.0."
FOLDS = 4
NO_DEADLINE = Deadline(1e9)
SHINGLE = 4
# A word must occur on this many sites to get a weight, so that none stands for one site.
MIN_SITES = {"markup": 6, "text": 12}
# Blocks that matter less than this to their page's score are sampled, which makes fitting several times faster.
SAMPLING_WEIGHT = 0.015
TREES = 150
BOOSTING = {
    "objective": "cross_entropy",
    "num_leaves": 32,
    "learning_rate": 0.08,
    "feature_fraction": 0.25,
    "min_sum_hessian_in_leaf": 30,
    "lambda_l2": 30,
    "max_bin": 15,
    "boost_from_average": False,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass
class Example:
    name: str
    kind: str
    site: str
    main_text: str
    layout: BlockLayout
    kinds: set[str]
    #: For each block: the share of its words that are main text, and its weight in the page's F1.
    labels: np.ndarray
    weights: np.ndarray

    @property
    def fold(self):
        return zlib.crc32(self.site.encode()) % FOLDS


def load(folder):
    for sample in samples(folder, held_out=False):
        document = Document(sample.body.decode(errors="replace"), NO_DEADLINE)
        reveal(document)
        layout = lay_out(document.body, NO_DEADLINE)
        block_words = [words(block.text) for block in layout.blocks]
        labels = label(block_words, sample.main_text)
        lengths = np.array([len(found) for found in block_words])
        wanted = len(words(sample.main_text))
        # A page whose main text is missing from its HTML teaches nothing.
        if wanted and labels @ lengths > 0.3 * wanted:
            site = (urlsplit(sample.url or "").hostname or sample.name).removeprefix("www.")
            # Each page counts about the same, and no one block for much of it.
            weights = np.minimum(1.4 * lengths / ((wanted + 50) * lengths.sum()) ** 0.5, 0.1)
            yield Example(
                sample.name, sample.kind, site, sample.main_text, layout, page_kinds(document), labels, weights
            )


def label(block_words, main_text):
    """Hand out the words of the main text to the blocks, those that match it best going first."""
    wanted = words(main_text)
    shingles = set(zip(*(wanted[start:] for start in range(SHINGLE)), strict=False))
    lines = {tuple(words(line)) for line in main_text.splitlines()}
    stream = [word for found in block_words for word in found]
    covered = np.zeros(len(stream))
    for start in range(len(stream)):
        if tuple(stream[start : start + SHINGLE]) in shingles:
            covered[start : start + SHINGLE] = 1
    claims, start = [], 0
    for index, found in enumerate(block_words):
        end = start + len(found)
        if found:
            match = 1 if tuple(found) in lines else covered[start:end].mean()
            nearby = covered[max(0, start - 30) : end + 30].mean()
            claims.append((-match - nearby, index, match))
        start = end
    left, labels = Counter(wanted), np.zeros(len(block_words))
    for _, index, match in sorted(claims):
        if match > 0.25:
            taken = Counter(block_words[index]) & left
            share = taken.total() / len(block_words[index])
            if share > 0.5:
                left.subtract(taken)
                labels[index] = share
    return labels


def sampled(example):
    """The blocks to learn from, and weights that make up for those left out."""
    draws = np.random.default_rng(zlib.crc32(example.name.encode())).random(len(example.weights))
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
        lead = bag_of_words("as_block", markup_words(hints_of(block.first_inline))) if block.first_inline else []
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
                sites[key].add(example.site)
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
    for fold in (*range(FOLDS), None):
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
    """Some pages are read without the text weights, as pages in other languages will be."""
    known = {fold: Lexicon(**data) for fold, data in lexicons.items()}
    foreign = {fold: Lexicon(data["markup"], {}) for fold, data in lexicons.items()}
    draw = random.Random(0).random
    described = []
    for example in examples:
        lexicon = (foreign if draw() < 0.1 else known)[example.fold]
        described.append(feature_columns(GroupedBlocks(example.layout, lexicon), lexicon, example.kinds))
    return described


def fit_forest(examples, features, without_fold=None):
    parts = []
    for example, page in zip(examples, features, strict=True):
        if example.fold != without_fold:
            rows, weights = sampled(example)
            matrix = np.frombuffer(b"".join(map(page.get, FEATURE_NAMES)), np.uint8).reshape(len(FEATURE_NAMES), -1).T
            parts.append((matrix[rows], example.labels[rows], weights / SAMPLING_WEIGHT))
    matrix, labels, weights = map(np.concatenate, zip(*parts, strict=True))
    model = lightgbm.train(BOOSTING, lightgbm.Dataset(matrix, labels, weight=weights), TREES)
    return packed([tree["tree_structure"] for tree in model.dump_model()["tree_info"] if tree["num_leaves"] > 1])


def leaves(tree):
    return [tree["leaf_value"]] if "leaf_value" in tree else leaves(tree["left_child"]) + leaves(tree["right_child"])


def packed(trees):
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
    return {"features": FEATURE_NAMES, "splits": list(splits), "trees": encoded, "scale": scale, "bias": bias}


def out_of_fold(examples, features):
    forests = [Forest(fit_forest(examples, features, fold)) for fold in range(FOLDS)]
    pairs = zip(examples, features, strict=True)
    return [forests[example.fold].probabilities(page, NO_DEADLINE) for example, page in pairs]


def score(example, lexicon, probabilities):
    kept = compress(example.layout.blocks, choose(GroupedBlocks(example.layout, lexicon), probabilities))
    return example.kind, f1(" ".join(block.text for block in kept), example.main_text)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="the WCXB folder")
    parser.add_argument("output", type=Path, help="the model file to write")
    arguments = parser.parse_args()

    examples = list(load(arguments.pages))
    lexicons = fit_lexicons(examples)
    features = describe(examples, lexicons)
    fold_lexicons = {fold: Lexicon(**data) for fold, data in lexicons.items()}
    unseen = [fold_lexicons[example.fold] for example in examples]
    print(summary(list(map(score, examples, unseen, out_of_fold(examples, features)))))
    model = {"credit": CREDIT, "lexicon": lexicons[None], "forest": fit_forest(examples, features)}
    arguments.output.write_text(json.dumps(model, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
