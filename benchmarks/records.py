"""Whether a page's records come out whole: the authors of a thread, the prices of a listing, the names in a reference.

What a page shows is read with lxml, from the markup of the programs that are known to write such pages.
"""

import re
from functools import cache
from typing import NamedTuple

import lxml.html

KINDS = ("collection", "forum", "listing", "reference")
PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?€")
# A page with fewer prices outside its menus is no shop's listing.
MIN_LISTED_PRICES = 10
MAX_PRICES_OF_LOST_LISTING = 2


def having_class(name):
    return f"*[contains(concat(' ', @class, ' '), ' {name} ')]"


AUTHORS = {
    "XenForo": "//article/@data-author | //li/@data-author",
    "Discourse": f"//{having_class('creator')}//*[@itemprop='name']",
    "Stack Exchange": f"//{having_class('user-details')}/a[contains(@href, '/users/')]",
    "phpBB": f"//{having_class('postprofile')}//*[starts-with(@class, 'username')]",
    "vBulletin": f"//{having_class('bigusername')}",
    "Invision": f"//{having_class('cAuthorPane_author')}//a | //{having_class('ipsEntry__username')}/a",
}
# A name also stands in the declaration or in the details, so each is looked for with the words that follow it.
NAMES = {
    "javadoc": f"//{having_class('summary-table')}/div[not(contains(@class, 'col-last'))][code]",
    "rustdoc": "//span[starts-with(@id, 'structfield.')][following-sibling::*[1][@class='docblock']]",
}
SHOWN_TEXT = "//body//text()[not(ancestor::script or ancestor::style or ancestor::nav or ancestor::select)]"


class Expected(NamedTuple):
    measure: str
    names: tuple[str, ...] = ()


@cache
def expected_of(sample):
    """None if the page has no records."""
    kind = sample.kind
    tree = lxml.html.fromstring(sample.body(), parser=lxml.html.HTMLParser(encoding="utf-8"))
    if kind == "forum":
        found = tree.xpath(" | ".join(AUTHORS.values()))
        authors = tuple(letters(each if isinstance(each, str) else each.text_content()) for each in found)
        return Expected("threads", authors) if len(set(authors)) > 1 else None
    if kind == "reference":
        for generator, query in NAMES.items():
            if names := tree.xpath(query):
                pairs = [(name.text_content(), name.getnext().text_content()) for name in names]
                return Expected(generator, tuple(letters(name) + letters(after)[:10] for name, after in pairs))
        return None
    return Expected("listings") if len(PRICE.findall(" ".join(tree.xpath(SHOWN_TEXT)))) >= MIN_LISTED_PRICES else None


def letters(text):
    return re.sub(r"[\W_]", "", text)


def are_whole(expected, text):
    if expected.measure == "listings":
        return len(PRICE.findall(text)) > MAX_PRICES_OF_LOST_LISTING
    text = letters(text)
    return all(name in text for name in expected.names)
