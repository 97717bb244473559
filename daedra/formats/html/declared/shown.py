"""Whether a text already tells a declared fact, in whatever spelling, or tells another in its place."""

from __future__ import annotations

import re
import unicodedata
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ..currencies import CURRENCY_AFTER, CURRENCY_BEFORE
from ..metadata.dates import MONTH_PREFIX
from ..tree.document import NOT_SHOWN
from ..tree.node import Node, word_set
from .shape import WRITTEN_PRICE, price_in

_CURRENCY_BEFORE = re.compile(rf"(?:{CURRENCY_BEFORE}|{CURRENCY_AFTER})\s?\Z")
_CURRENCY_AFTER = re.compile(rf"(?:[.,][-–])?\s?(?:{CURRENCY_AFTER}|[Ee]uros?\b|dollars?\b)")
_THOUSANDS = re.compile(r"\s?[kK]\b")
# An amount beside one of these words is not the price of the thing itself.
_OTHER_CHARGE = re.compile(
    r"\b(?:shipping|delivery|postage|orders?|over|save|off|versand\w*|livraison|envío|spedizione)\b", re.IGNORECASE
)
_MARKUP = re.compile(r"\]\([^()\s]*\)|[*`\\[]")
# A page about one thing has told its facts by here.
_MAX_LENGTH = 300_000
_CONTEXT_LENGTH = 30
# An amount that is up to this many times more or less than the declared one may be the same thing's price.
_MAX_PRICE_RATIO = 3
_IN_STOCK = re.compile(
    r"(?<!not )(?<!back )\bin[ -]stock|auf lager|(?<!nicht )(?:lieferbar|verfügbar)|\ben stock|op voorraad"
    r"|(?<!no )(?<!non )\bdispon[ií]|(?<!нет )в наличии|\bonly \d+ left|\b\d+ available|availability: available",
    re.IGNORECASE,
)
_NOT_IN_STOCK = re.compile(
    r"(?:out of|not in|back in)[ -]stock|sold[ -]out|unavailable|no longer available|discontinued|(?:pre|back)-?order"
    r"|ausverkauft|nicht (?:lieferbar|verfügbar)|épuisé|rupture|indispon|non? dispon|[ae]s?gotado|esaurito|uitverkocht"
    r"|нет в наличии",
    re.IGNORECASE,
)
RATING = re.compile(r"(?<![\d.,/])(\d(?:[.,]\d\d?)?)\s?(?:(?:out of|/|von|sur|de|su) ?(?:5|10)(?![\d/])|stars?\b|★)")
_TIME = re.compile(r"(?<![\d:.,])(\d\d?)(?:[:.h](\d\d)(?!\d|\.\d)|(?= ?(?:[ap]\.?m\b|h\b|uhr)))", re.IGNORECASE)
_MONTH = rf"(?:{MONTH_PREFIX})[^\W\d]{{0,9}}"
_DAY = re.compile(
    rf"(?<!\d)(\d\d?)(?:st|nd|rd|th|er|\.)? (?:of |de )?{_MONTH}|\b{_MONTH}\.? (\d\d?)(?![\d:])"
    r"|(?<![\d.])(\d\d?)[./](\d\d?)[./]|\d{4}-\d\d-(\d\d)|(\d\d?)日",
    re.IGNORECASE,
)
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_NUMBER = re.compile(r"\d+")
_WORD_OR_NUMBER = re.compile(r"\w+")
_LIST_MARKER = re.compile(r"\A[\s>]*\d+\. ")
_REMARK = re.compile(r"\([^()]*\)")
_UNITS = word_set(
    """cl cup cups dl el g gr gram grams kg l lb lbs ml of ounce ounces oz pound pounds tablespoon tablespoons tbs tbsp
    teaspoon teaspoons tl tsp"""
)
_MIN_SHARE_OF_NAME = 0.6
_MIN_SHARE_OF_PAIRS = 0.7
_MAX_LINES = 2000
_MAX_LINE_LENGTH = 300


def words_in(text: str) -> list[str]:
    """Without numbers, which a page writes as `½`, `1/2` or `0.5`."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def name_words(text: str) -> frozenset[str]:
    """With numbers, which tell one model of a product from the next."""
    return frozenset(words_in(text) + _NUMBER.findall(text))


def word_pairs(text: str) -> list[tuple[str, str]]:
    """Each word with the next. A single word is paired with itself."""
    words = words_in(text)
    return list(pairwise(words * 2 if len(words) == 1 else words))


class ShownText:
    """Plain text, with a line for each block."""

    def __init__(self, text: str) -> None:
        self._text = text.replace("\xa0", " ").replace("\u202f", " ")

    @classmethod
    def of_markdown(cls, text: str) -> ShownText:
        """Without the addresses of links and the marks of emphasis. The marks of headings and lists stay."""
        return cls(_MARKUP.sub("", text[:_MAX_LENGTH]).replace("<br>", "\n"))

    @classmethod
    def of_tree(cls, root: Node) -> ShownText:
        """Without what is struck out, such as a former price."""
        pieces = (item if isinstance(item, str) else " " for item in root.walk(NOT_SHOWN | {"del", "s", "strike"}))
        return cls(" ".join("".join(pieces).split())[:_MAX_LENGTH])

    @cached_property
    def _amounts(self) -> list[tuple[Decimal, bool, bool]]:
        """Each number, whether it has a currency, and whether it stands by a word such as "shipping"."""
        text, amounts = self._text, []
        for found in WRITTEN_PRICE.finditer(text):
            start, end = found.span()
            if end - start < 20:
                value = Decimal(price_in(found[0], is_displayed=True) or 0) * (
                    1000 if _THOUSANDS.match(text, end) else 1
                )
                before = text[max(start - _CONTEXT_LENGTH, 0) : start].rpartition("\n")[2]
                after = text[end : end + _CONTEXT_LENGTH].partition("\n")[0]
                has_currency = bool("€" in found[0] or _CURRENCY_BEFORE.search(before) or _CURRENCY_AFTER.match(after))
                amounts.append(
                    (value, has_currency, has_currency and bool(_OTHER_CHARGE.search(f"{before} {after[:12]}")))
                )
        return amounts

    def has_number(self, number: Decimal) -> bool:
        return any(value == number for value, _, _ in self._amounts)

    def has_price(self, price: Decimal) -> bool:
        return any(value == price and has_currency for value, has_currency, _ in self._amounts)

    def has_price_near(self, price: Decimal) -> bool:
        return any(
            has_currency and not is_other_charge and price / _MAX_PRICE_RATIO <= value <= price * _MAX_PRICE_RATIO
            for value, has_currency, is_other_charge in self._amounts
        )

    def stock_statements(self) -> set[bool]:
        """True if it says that something is in stock, and False if it says that something is not."""
        return {says for says, pattern in ((True, _IN_STOCK), (False, _NOT_IN_STOCK)) if pattern.search(self._text)}

    def has_rating(self, rating: Decimal) -> bool:
        """Whether it has this rating or another."""
        return self._has_fraction(rating) or bool(RATING.search(self._text))

    def contradicts_rating(self, rating: Decimal) -> bool:
        """Whether it has one average, and that is another. A whole number of stars is one review's."""
        shown = {Decimal(value.replace(",", ".")) for value in RATING.findall(self._text)}
        shown = {value for value in shown if value % 1}
        # A page may round to one decimal, or cut the rest off.
        return len(shown) == 1 and 10 * abs(shown.pop() - rating) >= 1 and not self._has_fraction(rating)

    def _has_fraction(self, rating: Decimal) -> bool:
        """A whole number alone could be anything."""
        return rating % 1 != 0 and (self.has_number(rating) or self.has_number(round(rating, 1)))

    def has_day(self, day: date) -> bool:
        return any(int(number) == day.day for found in _DAY.findall(self._text) for number in found if number)

    def has_time(self) -> bool:
        return bool(_TIME.search(self._text))

    def has_day_with_time(self) -> bool:
        return any(_DAY.search(line) and _TIME.search(line) for line in self._text.splitlines())

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        words = words_in(self._text)
        return {*pairwise(words), *zip(words, words, strict=True)}

    def has_sentence(self, sentence: str) -> bool:
        pairs = word_pairs(sentence)
        return sum(pair in self._pairs for pair in pairs) >= _MIN_SHARE_OF_PAIRS * len(pairs)

    def missing_ingredients(self, ingredients: list[str]) -> list[str]:
        """Those that have no line. A mention in a sentence, or without the quantity, is of no use to a cook."""
        lines = [line for line in self._text.splitlines() if len(line) < _MAX_LINE_LENGTH and not line.startswith("#")]
        unused = [_Ingredient.of(_LIST_MARKER.sub("", line)) for line in lines[:_MAX_LINES]]
        missing = ingredients
        # The page may word one differently. Each line stands for one ingredient, so the exact ones go first.
        for min_share in (1, _MIN_SHARE_OF_NAME):
            unmatched = []
            for written in missing:
                ingredient = _Ingredient.of(written)
                if line := next((line for line in unused if ingredient.share_in(line) >= min_share), None):
                    unused.remove(line)
                else:
                    unmatched.append(written)
            missing = unmatched
        text = _spaced(self._text)
        unmentioned = [written for written in missing if _spaced(written) not in text]
        # A page may run its list together in one paragraph. If it has no list, a step's mention does not replace one.
        return unmentioned if 2 * len(unmentioned) <= len(ingredients) else missing


class _Ingredient(NamedTuple):
    name: frozenset[str]
    has_quantity: bool

    @classmethod
    def of(cls, text: str) -> _Ingredient:
        # A remark in brackets is often left out of the page, or out of its data.
        name = frozenset(words_in(_REMARK.sub(" ", text))) - _UNITS
        return cls(name or frozenset(words_in(text)), any(map(str.isnumeric, text)))

    def share_in(self, line: _Ingredient) -> float:
        """How much of the name's letters a line has. A much longer line is about something else."""
        if not self.name or len(line.name) > 2 * len(self.name) + 3 or (self.has_quantity and not line.has_quantity):
            return 0
        return sum(map(len, self.name & line.name)) / sum(map(len, self.name))


def _spaced(text: str) -> str:
    """The words and numbers, with a space around each."""
    return f" {' '.join(_WORD_OR_NUMBER.findall(text.casefold()))} "
