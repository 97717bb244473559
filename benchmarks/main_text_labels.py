"""From a page's label, which is a text or a few snippets, to a label and a weight for each of its blocks."""

from collections import Counter

import numpy as np

from daedra.formats.html.maintext.regions import REGION, is_landmark

from . import references
from .facts import shows_price, word_pairs
from .wcxb import words

SHINGLE = 4
# No one block counts for more of its page than this.
MAX_WEIGHT = 0.1
SNIPPET_WEIGHT = 0.06
TITLE_WEIGHT = 0.015
# An ingredient, a step or a name in a reference is short, and yet the page is read for it.
FACT_WEIGHT = 0.004
# A block counts as this many words longer, because a stray label harms more than its length suggests.
EXTRA_WORDS = 2
TEXT_TAGS = {"p", "li", "tr", "pre", "blockquote", "dt", "dd", "h2", "h3", "h4"}
UNKNOWN = -1
NOT_FACTS = REGION["named_consent"] | REGION["named_comments"] | REGION["named_related"] | REGION["named_footer"]


def labels_and_weights(sample, page):
    """For each block, the share of it that is main text and how much it matters. None if the page teaches nothing."""
    block_words = [words(block.text) for block in page.blocks]
    lengths = np.array([len(found) for found in block_words])
    if sample.benchmark in ("facts", "references"):
        labels = from_facts(page, sample) if sample.benchmark == "facts" else from_main_element(page)
        weights = (lengths + EXTRA_WORDS) / (lengths.sum() + 50)
        least = np.where(labels == 1, min(FACT_WEIGHT, 0.5 / max(1, (labels == 1).sum())), 0)
        weights = np.clip(weights, least, MAX_WEIGHT) * (labels != UNKNOWN)
        return (np.maximum(labels, 0), weights) if (labels == 1).any() else None
    if sample.main_text is None:
        labels, is_snippet = from_snippets(page, sample)
        wanted = lengths[labels == 1].sum()
    else:
        labels, is_snippet = from_text(block_words, sample.main_text), False
        wanted = len(words(sample.main_text))
    # The main text may be missing from the HTML.
    if not wanted or np.maximum(labels, 0) @ lengths <= 0.3 * wanted:
        return None
    # Each page counts about the same.
    weights = np.minimum(1.4 * (lengths + EXTRA_WORDS) / ((wanted + 50) * lengths.sum()) ** 0.5, MAX_WEIGHT)
    weights = np.where(is_snippet, np.maximum(weights, SNIPPET_WEIGHT), weights)
    weights[labels == UNKNOWN] = 0
    # The labels of the articles leave out the page's own heading, which a reader wants.
    if page.title_index is not None and sample.benchmark != "wcxb":
        labels[page.title_index], weights[page.title_index] = 1, TITLE_WEIGHT
    return np.maximum(labels, 0), weights


def from_text(block_words, main_text):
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


def from_main_element(page):
    """What a generator puts into its main element is text, except for its controls."""
    labels = np.zeros(len(page.blocks))
    for box in page.layout.boxes:
        if references.is_main_element(box.node):
            labels[box.start : box.end] = 1
    for index, (block, context) in enumerate(zip(page.blocks, page.contexts, strict=True)):
        if context.regions & (REGION["control"] | REGION["nav"]) or references.CONTROL.fullmatch(block.text):
            labels[index] = 0
    return labels


def from_facts(page, sample):
    """The title and the facts are text. Comments and what lies outside the title's part of the page are not."""
    labels = np.full(len(page.blocks), float(UNKNOWN))
    facts = {pair for text in sample.wanted for pair in word_pairs(text)} if sample.kind == "recipe" else set()
    wanted = []
    for index, block in enumerate(page.blocks):
        pairs = word_pairs(block.text)
        is_fact = sum(pair in facts for pair in pairs) > 0.7 * len(pairs) or index in page.marks.declared
        if is_landmark(page.contexts[index].regions) or page.contexts[index].regions & NOT_FACTS:
            labels[index] = 0
        elif is_fact and 2 * block.link_size <= block.size and page.copies[block.text] == 1:
            wanted.append(index)
    if page.title_index is not None:
        prices = range(page.title_index, len(page.blocks)) if sample.kind == "product" and sample.wanted else []
        wanted += [page.title_index, *[i for i in prices if shows_price(sample.wanted, page.blocks[i].text)][:1]]
        labels[: min(wanted)] = 0
    if wanted and sample.kind == "recipe":
        article = page.contexts[max(wanted)].group
        while article.start > min(wanted):
            article = article.parent
        labels[article.end :] = 0
    labels[wanted] = 1
    return labels


def from_snippets(page, sample):
    """Label the blocks with a snippet, and those whose label follows from them. Also says which are the former."""
    texts = ["".join(block.text.split()) for block in page.blocks]
    labels, is_snippet = np.full(len(texts), float(UNKNOWN)), np.zeros(len(texts), bool)

    def holders(snippet):
        squeezed = "".join(snippet.split())
        return [index for index, text in enumerate(texts) if squeezed in text]

    # A teaser or a summary may repeat a snippet of the text.
    wanted = {max(found, key=page.sizes.__getitem__) for found in map(holders, sample.wanted) if found}
    if not wanted:
        return labels, is_snippet
    unwanted = {index for snippet in sample.unwanted for index in holders(snippet)[:3]} - wanted
    first, last = min(wanted), max(wanted)
    opening = first if page.title_index is None else min(first, page.title_index)

    # The article lies in the element that holds its title and all its snippets, and ends at the next unwanted one.
    article = page.contexts[last].group
    while article.start > opening:
        article = article.parent
    start = max([article.start, *(index for index in unwanted if index < opening)])
    end = min([article.end, *(index for index in unwanted if index > last)])
    labels[:start] = labels[end:] = 0

    wanted_paths = {page.contexts[index].path for index in wanted}
    unwanted_paths = {page.contexts[index].path for index in unwanted} - wanted_paths
    for index in range(start, end):
        block, context = page.blocks[index], page.contexts[index]
        looks_like_text = block.tag in TEXT_TAGS and not context.regions & (REGION["figure"] | REGION["aside"])
        if context.path in unwanted_paths:
            labels[index] = 0
        elif first < index < last and 2 * block.link_size < block.size:
            labels[index] = 1 if looks_like_text or context.path in wanted_paths else UNKNOWN
    labels[list(unwanted)], labels[list(wanted)] = 0, 1
    is_snippet[list(unwanted | wanted)] = True
    return labels, is_snippet
