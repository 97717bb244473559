"""Whether a text already tells a declared fact, in whatever spelling, or tells another in its place."""

from __future__ import annotations

import re
import unicodedata
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from ..metadata.dates import MONTH_PREFIX
from ..tree.document import NOT_SHOWN
from ..tree.node import Node
from .shape import WRITTEN_PRICE, price_in

_CURRENCY = (
    r"[$€£¥₹₩₽₺₴₸₪₫฿円元원]"
    r"|(?<![^\W\d])(?:[A-Z]{3}|Rs|Fr|kr|kn|zł|Kč|Ft|lei|руб|грн|[Ee]uros?|dollars?)(?![^\W\d])"
)
_CURRENCY_BEFORE = re.compile(rf"(?:{_CURRENCY})\.?\s?\Z")
_CURRENCY_AFTER = re.compile(rf"(?:[.,][-–])?\s?(?:{_CURRENCY})")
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
_RATING = re.compile(r"(?<![\d.,/])\d(?:[.,]\d\d?)?\s?(?:(?:out of|/|von|sur|de|su) ?(?:5|10)(?![\d/])|stars?\b|★)")
_TIME = re.compile(r"(?<![\d:.,])(\d\d?)(?:[:.h](\d\d)(?!\d|\.\d)|(?= ?(?:[ap]\.?m\b|h\b|uhr)))", re.IGNORECASE)
_MONTH = rf"(?:{MONTH_PREFIX})[^\W\d]{{0,9}}"
_DAY = re.compile(
    rf"(?<!\d)(\d\d?)(?:st|nd|rd|th|er|\.)? (?:of |de )?{_MONTH}|\b{_MONTH}\.? (\d\d?)(?![\d:])"
    r"|(?<![\d.])(\d\d?)[./](\d\d?)[./]|\d{4}-\d\d-(\d\d)|(\d\d?)日",
    re.IGNORECASE,
)
# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_ITEM_LINE = re.compile(r"[\s>]*[-|]|[^#].*[\d¼-¾⅐-⅞]|[\d¼-¾⅐-⅞]")
_MIN_SHARE_OF_PAIRS = 0.7
_MAX_ITEM_LINES = 2000


def words_in(text: str) -> list[str]:
    """Without numbers, which a page writes as `½`, `1/2` or `0.5`."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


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
        """Whether it has this rating or another. A whole number alone could be anything."""
        is_found = rating % 1 != 0 and (self.has_number(rating) or self.has_number(round(rating, 1)))
        return is_found or bool(_RATING.search(self._text))

    def has_day(self, day: date) -> bool:
        return any(int(number) == day.day for found in _DAY.findall(self._text) for number in found if number)

    def has_time(self) -> bool:
        return bool(_TIME.search(self._text))

    def has_day_with_time(self) -> bool:
        return any(_DAY.search(line) and _TIME.search(line) for line in self._text.splitlines())

    @cached_property
    def _pairs(self) -> set[tuple[str, ...]]:
        words = words_in(self._text)
        return {*pairwise(words), *zip(words)}

    def has_sentence(self, sentence: str) -> bool:
        words = words_in(sentence)
        pairs: list[tuple[str, ...]] = [*pairwise(words)] if len(words) > 1 else [*zip(words)]
        return sum(pair in self._pairs for pair in pairs) >= _MIN_SHARE_OF_PAIRS * len(pairs)

    def missing_items(self, items: list[str]) -> list[str]:
        """The items of a list, such as ingredients, that have no line. A mention in a sentence gives no quantity."""
        lines = [line for line in self._text.splitlines() if len(line) < 300 and not line.startswith("#")]
        unused = [(frozenset(words_in(line)), bool(_ITEM_LINE.match(line))) for line in lines[:_MAX_ITEM_LINES]]
        squeezed = "".join(self._text.casefold().split())
        missing = items
        # The page may word an item differently. Each line stands for one item, so the exact ones go first.
        for min_share in (1, 0.5):
            unmatched = []
            for item in missing:
                words = frozenset(words_in(item))
                fitting = (
                    line for line in unused if _share(words, line[0]) >= min_share and (line[1] or words == line[0])
                )
                if line := next(fitting, None):
                    unused.remove(line)
                else:
                    unmatched.append(item)
            missing = unmatched
        return [item for item in missing if "".join(item.casefold().split()) not in squeezed]


def _share(words: frozenset[str], line: frozenset[str]) -> float:
    """How much of an item's letters a line has. A much longer line is about something else."""
    if not words or len(line) > 2 * len(words) + 4:
        return 0
    return sum(map(len, words & line)) / sum(map(len, words))
