"""Recipes and product pages, and whether a text has the facts that they are read for.

They are the test pages of hhursev/recipe-scrapers (MIT) and Zyte's scrapinghub/product-extraction-benchmark (MIT). The
folder holds NAME.html.gz and NAME.json. The latter gives `url`, and either `ingredients` and `steps`, or `prices`.
"""

import json
import re
from decimal import Decimal
from html import unescape
from itertools import pairwise
from statistics import mean

from .samples import Sample, site_of

MOST = 0.8


def samples(folder):
    for path in sorted(folder.glob("*.json")):
        record = json.loads(path.read_text("utf-8"))
        is_recipe = "ingredients" in record
        yield Sample(
            name=path.stem,
            benchmark="facts",
            kind="recipe" if is_recipe else "product",
            url=record["url"],
            site=site_of(record["url"]),
            path=path.with_suffix(".html.gz"),
            charset="utf-8",
            main_text=None,
            wanted=tuple(map(unescape, record["ingredients"] + record["steps"] if is_recipe else record["prices"])),
        )


def word_pairs(text):
    words = re.findall(r"[^\W\d_]+", text.lower())
    return list(pairwise(words * 2 if len(words) == 1 else words))


def shows_recipe(lines, text):
    """Whether the text has most words of most ingredients and steps, in their order."""
    shown = set(word_pairs(text))
    found = [mean(pair in shown for pair in pairs) >= MOST for pairs in map(word_pairs, lines) if len(set(pairs)) > 1]
    return not found or mean(found) >= MOST


def shows_price(prices, text):
    """Whether the text has one of the amounts, with any marks between its thousands and before its cents."""
    for price in map(Decimal, prices):
        units, cents = f"{price:,.2f}".split(".")
        ending = r"(?:[.,]00)?" if cents == "00" else rf"\W{{1,3}}{cents[0]}{cents[1].replace('0', '0?')}"
        if re.search(rf"(?<![\d.,]){units.replace(',', '[., ]?')}{ending}(?![.,]?\d)", text):
            return True
    return False
