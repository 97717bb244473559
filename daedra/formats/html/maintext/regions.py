"""The kinds of region that markup can declare, such as navigation or a comment, as bit flags.

A block has the flags of every element around it.
"""

from __future__ import annotations

from functools import lru_cache

# The markup words that declare each region, as `lexicon.markup_words` spells them: `<tag>`, `=role`, `!hidden`, or a
# word from a class or id. A region that only such a word declares has a name that starts with `named_`.
_REGION_WORDS = {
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
    "formula": "<math> <mjx-container> =math math katex mathjax equation",
    "note": "=note =doc-endnotes =doc-footnote footnote footnotes admonition caution note warning",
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
#: Each flag has a byte of its own, so that the bytes of a set of flags are a row of features.
REGION = {name: 1 << (8 * index) for index, name in enumerate(_REGION_WORDS)}
REGION_OF_WORD = {word: REGION[name] for name, words in _REGION_WORDS.items() for word in words.split()}
NAMED_BOILERPLATE = sum(REGION[f"named_{name}"] for name in ("menu", "footer", "sidebar", "overlay", "contents"))
_LANDMARKS = REGION["nav"] | REGION["dialog"] | REGION["footer"]
DECLARED_CONTENT = REGION["main"] | REGION["article"]


@lru_cache(maxsize=1024)
def is_landmark(regions: int) -> bool:
    """Whether a block is navigation, a dialog or the site's footer.

    Inside an article, a footer may hold its notes and a dialog its details.
    """
    if regions & DECLARED_CONTENT:
        return bool(regions & REGION["nav"] or (regions & REGION["dialog"] and regions & REGION["named_consent"]))
    return bool(regions & _LANDMARKS)
