"""Fitted weights for the words in a page's markup and text: `sidebar`, `entry`, `subscribe`."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from .layout import Look

_LABEL_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_TEXT_WORD = re.compile(r"[^\W\d]+|\d|[^\w\s]")
_LONGEST_LABEL = 300
# Boilerplate shows in a block's opening.
_OPENING = 80

#: Tags, roles and label words that mark a region. Every block inside the element carries the mark.
_MARKS = {
    "main": "<main> =main",
    "article": "<article> =article",
    "nav": "<nav> =navigation =menu =menubar",
    "header": "<header> =banner",
    "footer": "<footer> =contentinfo",
    "aside": "<aside> =complementary",
    "dialog": "<dialog> =dialog =alertdialog",
    "form": "<form>",
    "control": "<button> <label> =button =tab",
    "figure": "<figure> <figcaption> caption",
    "quote": "<blockquote>",
    "list": "<li> <dl>",
    "table": "<table>",
    "code": "<pre>",
    "hidden": "!hidden",
    "folded": "<details> =tabpanel accordion faq faqs collapse",
    "named_menu": "nav navbar navigation menu submenu megamenu breadcrumb breadcrumbs dropdown pagination",
    "named_footer": "footer copyright",
    "named_sidebar": "sidebar aside rail",
    "named_overlay": "modal popup overlay drawer dialog tooltip",
    "named_consent": "cookie cookies consent gdpr onetrust",
    "named_related": "related recommended recommendations similar popular recent trending upsell",
    "named_comments": "comment comments respond",
    "named_post": "message reply answer bbwrapper cooked postbody",
    "named_review": "review reviews testimonial testimonials",
    "named_author": "author bio byline signature",
    "named_promotion": "newsletter subscribe signup cta promo share social ad ads advertisement",
    "named_contents": "toc",
    "named_card": "card tile teaser",
    "named_product": "product products",
    "named_text": "prose richtext rte wysiwyg markdown entry description",
    "named_filter": "filter filters facet facets sort",
    "named_slider": "carousel slider swiper slick slide",
}
MARK_COUNT = len(_MARKS)
#: Each mark has a byte of its own, so that a set of marks is also a row of features.
MARK = {name: 1 << 8 * place for place, name in enumerate(_MARKS)}
NAMED_CHROME = sum(MARK[f"named_{name}"] for name in ("menu", "footer", "sidebar", "overlay", "contents"))
_MARK_OF_WORD = {word: MARK[name] for name, listed in _MARKS.items() for word in listed.split()}


class Sense(NamedTuple):
    """Log-odds of main text, in tenths."""

    #: What the element adds for a block that it alone holds.
    own: float
    #: What it adds for each block, when it holds several.
    around: float
    #: For the element taken by itself.
    alone: float
    marks: int


def markup_words(look: Look) -> set[str]:
    tag, label, role, hidden = look
    found = {*map(str.lower, _LABEL_WORD.findall(label, 0, _LONGEST_LABEL)), f"<{tag}>"}
    if role:
        found.add(f"={role}")
    if hidden:
        found.add("!hidden")
    return found


def text_words(text: str) -> list[str]:
    return _TEXT_WORD.findall(text[:_OPENING].lower())


class Lexicon:
    """A sum of weights is divided by the root of the number of words, so that long class lists do not shout."""

    def __init__(self, markup: dict[str, list[int]], text: dict[str, int]) -> None:
        self._markup = markup
        self._text = text
        self._remembered = lru_cache(maxsize=4096)(self._sense)

    def sense(self, look: Look) -> Sense:
        short = len(look[0]) + len(look[1]) + len(look[2]) <= _LONGEST_LABEL
        return self._remembered(look) if short else self._sense(look)

    def text_score(self, text: str) -> float:
        found = text_words(text)
        return float(sum(map(self._text.get, found, repeat(0))) / (len(found) or 1) ** 0.5)

    def _sense(self, look: Look) -> Sense:
        found = markup_words(look)
        own = around = alone = marks = 0
        for word in found:
            if weights := self._markup.get(word):
                own += weights[0]
                around += weights[1]
                alone += weights[2]
            if word in _MARK_OF_WORD:
                marks |= _MARK_OF_WORD[word]
        root = len(found) ** 0.5
        return Sense(own / root, around / root, alone / root, marks)
