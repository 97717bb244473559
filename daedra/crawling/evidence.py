"""Whether a new copy of a page is the page, or something that an outage put in its place. No I/O.

Notices come in every language and design, so nothing here looks for phrases. The new copy is compared with the old
one, and with the new copies of other pages:

1. `Comparison.needs_review` is false for most changes, which can be accepted at once.
2. `find_notices` is given all the others, and finds the texts that several pages now share.
3. `Comparison.doubt` says what speaks against one copy, and `is_believed` whether it has lasted long enough even so.
"""

from __future__ import annotations

import re
import zlib
from collections import deque
from collections.abc import Collection, Iterable, Set
from dataclasses import replace
from enum import Enum
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ..errors import DaedraError
from ..markdown.inline_reader import without_addresses
from ..models.page import Page
from ..text.words import is_unspaced, words
from .scope import page_key

#: The distinct words of a text, without the parts that a notice varies from page to page.
Wording = frozenset[str]

#: What may be a long outage of a few pages is believed after this many seconds.
LONG_WAIT = 7 * 86_400
# A notice shows in the opening of a text, so no more than this is compared.
_COMPARED_CHARS = 50_000
# A notice has at most so many words outside its links, and one without the site's navigation has fewer.
_NOTICE_WORDS = 150
_BARE_NOTICE_WORDS = 40
# A page with so many new words beside a shared text may be a page of its own in a new template.
_OWN_WORDS = 8
# Each copy is compared with this many of about its length, and so many notices are remembered.
_NEIGHBOURS = 8
_MAX_NOTICES = 50
_ASCII_RUN = re.compile(r"[0-9A-Za-z]+(?:[-_:.+/][0-9A-Za-z]+)*")
# A run with a digit is a time, a count or an id, unless it is a name such as `utf8`.
_NAME = re.compile(r"\D+|(?=.*[g-zG-Z])[A-Za-z]{3,}\d{1,3}")
_LINK_OR_HEADING = re.compile(r"\[[^\[\]]*\]|^#.*", re.MULTILINE)
_ESCAPE = re.compile(r"\\(?=\W|_)")


class Doubt(Enum):
    """Why a new copy is not believed. Each value is said to the user."""

    OTHER_HOST = "that is another host, with other text"
    PASSWORD_FORM = "a password form stands in place of its text"
    NEW_PASSWORD_FORM = "it has gained a password form, and lacks text that the stored copy has"
    INCOMPLETE = "it was not read whole, and lacks text that the stored copy has"
    SAME_AS_OTHERS = "pages that differed now say the same"
    MOSTLY_SAME = "pages that differed now say mostly the same"
    SAME_AS_MISSING = "it now says what the site says for an address that does not exist"
    EMPTY = "it has nothing left but headings and links"
    STUB = "it has shrunk to a stub, or to its opening"
    UNRELATED = "it has lost its title, its text and its links"
    NO_PAGE = "that may not last"
    MANY_LOST = "a large share of the site's pages went missing at once"


class DoubtHistory(NamedTuple):
    """The doubt that the latest runs had about a page."""

    #: The doubt's name, and a checksum of the last text that met it.
    label: str = ""
    #: How many runs in a row had that text, and when the first had the doubt.
    times: int = 0
    since: float = 0.0

    def after(self, doubt: Doubt, text: str, now: float) -> DoubtHistory:
        """A page that has really changed reads the same next time. A notice often has a new time or request id."""
        label = f"{doubt.name} {zlib.crc32(_opening(text).encode(errors='replace'))}"
        if label == self.label:
            return self._replace(times=self.times + 1)
        return DoubtHistory(label, 1, self.since if self.label.partition(" ")[0] == doubt.name else now)


class DoubtedError(DaedraError):
    """The site answered, but probably not with the page, so the stored copy was kept."""

    kind = "doubted"
    transient = True


class Comparison:
    """A stored copy and the one that would replace it. The links of both are their `anchors`, or else `links`."""

    def __init__(self, old: Page, new: Page) -> None:
        self.old, self.new = old, new

    def needs_review(self, other_pages: Iterable[Page] = ()) -> bool:
        """What `other_pages` of the site have too is its template, which a notice may keep."""
        if self.old.content == self.new.content:
            return False
        if self._has_lost_text or self._is_incomplete or self._is_password_form:
            return True
        own_pairs = self._old_pairs.difference(*(_word_pairs(page.content) for page in other_pages))
        return _share_kept(own_pairs, self._new_pairs) < 0.5

    def doubt(self, notices: Iterable[Wording] = ()) -> Doubt | None:
        if self._has_lost_text and _host(self.old) != _host(self.new):
            return Doubt.OTHER_HOST
        if self._is_password_form and self._has_lost_text and _prose_words(self.new) <= _NOTICE_WORDS:
            return Doubt.PASSWORD_FORM
        if self._is_incomplete:
            return Doubt.INCOMPLETE
        if shown := [notice for notice in notices if self.says(notice) or self._has_gained_only(notice)]:
            has_own_text = not any(map(self.says, shown)) and len(self._gained.difference(*shown)) >= _OWN_WORDS
            return Doubt.MOSTLY_SAME if has_own_text else Doubt.SAME_AS_OTHERS
        if self._is_password_form:
            # A new design may have put the form into the header.
            return Doubt.NEW_PASSWORD_FORM
        if self._is_stub:
            # A site whose database is down may still give each page's title and navigation.
            is_empty = not _prose_words(self.new) and _links(self.new) <= _links(self.old)
            return Doubt.EMPTY if is_empty else Doubt.STUB
        return Doubt.UNRELATED if self._is_unrelated else None

    def says(self, other: Wording) -> bool:
        """Whether the new copy has nearly this wording."""
        smaller = min(len(self.wording), len(other))
        allowed = max(min(2, smaller // 3), smaller // 8)
        return len(self.wording - other) <= allowed and len(other - self.wording) <= allowed

    @property
    def keeps_title(self) -> bool:
        return self.old.title == self.new.title

    @cached_property
    def wording(self) -> Wording:
        """Of the new copy. A number that the old copy had too is part of the page, and no time or id."""
        return _wording(self.new, self.old, self._old_runs)

    def is_like_missing_page(self, missing: Page, url: str) -> bool:
        """`missing` is what the site gave for `url`, an address that cannot exist."""
        # That unknown addresses redirect to a page says nothing against that page.
        if page_key(missing.url) == page_key(self.old.url):
            return False
        wording = _wording(missing, replace(self.old, url=url), self._old_runs)
        # Some sites make a real page for any address from one template, so here even one word of its own counts.
        own_words = self.wording - wording - set(filter(str.isalpha, words(unquote(self.old.url))))
        return self.says(wording) and len(own_words) <= len(wording) // 40

    def shares_notice_with(self, other: Page) -> bool:
        """Whether another page of the site, of which no copy is stored, is short and says what this one has gained."""
        return _prose_words(other) <= _NOTICE_WORDS and self._has_gained_only(_wording(other, other))

    def notice_shared_with(self, other: Comparison) -> Wording | None:
        """If the two pages differed, and have given that up for one text."""
        says_the_same = self.says(other.wording)
        if self.old.title != other.old.title and self.new_title == other.new_title and self._has_lost_text:
            # A parked domain has other advertisements each time.
            is_replaced = (self._is_stub or self._is_unrelated) and (other._is_stub or other._is_unrelated)
            if says_the_same or is_replaced:
                return self.wording
        lost = len(self._old_wording - other._old_wording - self.wording)
        # A changed word or two can make two short pages alike, as when both now say that a part is in stock.
        if says_the_same and (self._has_lost_text or lost >= 8) and lost > 4 * len(self.wording - other.wording):
            return self.wording
        # A paywall leaves each page its opening, and a notice may vary a part of its text.
        shared = self._gained & other._gained
        is_in_both = self._has_gained_only(shared) and other._has_gained_only(shared)
        return shared if is_in_both and lost > max(4 * len(self._gained - shared), 2 * len(shared)) else None

    def _has_gained_only(self, notice: Wording) -> bool:
        """For a notice after the page's opening, or inside a navigation that differs from page to page."""
        return self._has_lost_text and len(self._gained & notice) > max(len(self._gained - notice), 3)

    @cached_property
    def _gained(self) -> Wording:
        return self.wording - self._old_wording

    @cached_property
    def _old_wording(self) -> Wording:
        return _wording(self.old, self.old)

    @cached_property
    def _old_runs(self) -> set[str]:
        return set(_ASCII_RUN.findall(_opening(self.old.content)))

    @cached_property
    def new_title(self) -> str:
        """Without the address that a notice may repeat in it."""
        return _without_own_address(self.new.title, self.old.url)

    @cached_property
    def _old_pairs(self) -> set[int]:
        return _word_pairs(self.old.content)

    @cached_property
    def _new_pairs(self) -> set[int]:
        return _word_pairs(self.new.content)

    @cached_property
    def _has_lost_text(self) -> bool:
        # In a script without spaces, such as Thai, a part of a text has most of the pairs of the whole.
        is_much_shorter = len(_opening(self.new.content)) < 0.4 * len(_opening(self.old.content))
        return is_much_shorter or _share_kept(self._old_pairs, self._new_pairs) < 0.5

    @property
    def _has_lost_links(self) -> bool:
        return _share_kept(_links(self.old), _links(self.new)) < 0.5

    @property
    def _is_unrelated(self) -> bool:
        return self._has_lost_text and self._has_lost_links and not self.keeps_title

    @property
    def _is_incomplete(self) -> bool:
        if not (self.new.partial or self.new.incomplete):
            return False
        length = len(self.new.content) / max(len(self.old.content), 1)
        # Some pages are never read whole, and their changes must arrive too.
        if self.old.partial or self.old.incomplete:
            return length < 0.8
        return length < 0.98 or _share_kept(self._old_pairs, self._new_pairs) < 0.9

    @property
    def _is_password_form(self) -> bool:
        # Some sites have a password field in the header of every page.
        if not self.new.has_password_field or self.old.has_password_field:
            return False
        # The form may follow the page's opening.
        if _prose_words(self.new) < 0.8 * _prose_words(self.old):
            return True
        return self._has_lost_text and (not self.keeps_title or _prose_words(self.new) <= _NOTICE_WORDS)

    @property
    def _is_stub(self) -> bool:
        """The more else the page has lost, the less it need have shrunk."""
        if not self._has_lost_text:
            return False
        old_words, new_words = _prose_words(self.old), _prose_words(self.new)
        is_teaser = _share_kept(self._new_pairs, self._old_pairs) > 0.5 and len(self._gained) > 3
        is_bare = new_words <= _BARE_NOTICE_WORDS and self._has_lost_links
        is_suspect = is_teaser or is_bare or (new_words <= _NOTICE_WORDS and not self.keeps_title)
        return old_words > 0 and new_words <= old_words * (2 / 3 if is_suspect else 0.3)


def find_notices(comparisons: Iterable[Comparison]) -> list[Wording]:
    """The texts that stand in place of several pages. Give the copies in the order of their lengths."""
    notices: list[Wording] = []
    neighbours: deque[Comparison] = deque(maxlen=_NEIGHBOURS)
    for each in comparisons:
        if len(notices) < _MAX_NOTICES and not any(map(each.says, notices)):
            shared = (each.notice_shared_with(other) or other.notice_shared_with(each) for other in neighbours)
            notice = next(filter(None, shared), None)
            if notice and notice not in notices:
                notices.append(notice)
        neighbours.append(each)
    return notices


def is_relaunch(comparisons: Iterable[Comparison], other_pages: int) -> bool:
    """Whether most of a site's pages have new titles, each its own. An outage has few titles, or keeps the old ones."""
    titles = [hash(each.new_title) for each in comparisons if not each.keeps_title]
    return len(titles) == len(set(titles)) and len(titles) > max(other_pages, 2)


def is_believed(
    doubt: Doubt, history: DoubtHistory, now: float, *, keeps_title: bool, site_is_healthy: bool, site_has_notice: bool
) -> bool:
    """Whether to accept a copy that meets this doubt. The `history` includes this run.

    `site_is_healthy`: most of the site's pages were read without any doubt.
    """
    times, has_lasted = history.times, now - history.since >= LONG_WAIT
    if site_has_notice and doubt in (Doubt.STUB, Doubt.UNRELATED, Doubt.NEW_PASSWORD_FORM):
        # It is probably another form of that notice, and seeing it again proves nothing.
        return has_lasted and site_is_healthy
    if doubt is Doubt.STUB:
        if site_is_healthy:
            return has_lasted or times >= (2 if keeps_title else 3)
        return has_lasted or (keeps_title and times >= 3)
    if doubt is Doubt.UNRELATED:
        return has_lasted or (site_is_healthy and times >= 2)
    if doubt in (Doubt.SAME_AS_OTHERS, Doubt.NO_PAGE, Doubt.EMPTY):
        return has_lasted and site_is_healthy
    if doubt is Doubt.MOSTLY_SAME:
        return has_lasted and (site_is_healthy or times >= 2)
    if doubt is Doubt.SAME_AS_MISSING:
        return has_lasted and (site_is_healthy or keeps_title)
    return has_lasted and doubt in (Doubt.NEW_PASSWORD_FORM, Doubt.INCOMPLETE, Doubt.MANY_LOST)


def is_large_share(lost: int, total: int) -> bool:
    """Whether losing so many pages at once looks more like an outage or an expired login than like editing."""
    return lost > total / 3 if lost > 2 else lost > max(total / 2, 1)


def _wording(page: Page, asked_for: Page, known_numbers: Collection[str] = ()) -> Wording:
    """A notice may repeat the address and the title of the page that was `asked_for`, so those are left out."""
    lines = _ESCAPE.sub("", _opening(page.content)).split("\n")
    text = "\n".join(line for line in lines if not (line.startswith("#") and line.lstrip("# ") in asked_for.title))
    return frozenset(words(_without_ids(_without_own_address(text, asked_for.url), known_numbers)))


def _without_ids(text: str, known_numbers: Collection[str] = ()) -> str:
    return _ASCII_RUN.sub(lambda run: run[0] if run[0] in known_numbers or _NAME.fullmatch(run[0]) else " ", text)


def _opening(markdown: str) -> str:
    return without_addresses(markdown[:_COMPARED_CHARS])


def _without_own_address(text: str, url: str) -> str:
    parts = urlsplit(url)
    path = parts.path + (f"?{parts.query}" if parts.query else "")
    for spelling in (url, path, unquote(path), parts.path):
        if spelling != "/":
            text = text.replace(spelling, " ")
    return text.replace(" /", " ").strip()


def _word_pairs(markdown: str) -> set[int]:
    """Pairs, because any two texts in one language share many single words."""
    found = ["", *words(_opening(markdown))]
    # In a script without spaces, `words` gives overlapping pairs of characters, so the word before is further back.
    return {hash((found[max(at - (3 if is_unspaced(word) else 1), 0)], word)) for at, word in enumerate(found) if at}


def _prose_words(page: Page) -> float:
    """Without headings and links, since on a page with little text the navigation may be taken for main text."""
    text = _LINK_OR_HEADING.sub("", _opening(page.content))
    # A time or an id is one word. In a script without spaces, a word has about two characters.
    return sum(0.5 if is_unspaced(word) else 1 for word in words(_ASCII_RUN.sub("w", text)))


def _links(page: Page) -> set[str]:
    urls = [anchor.url for anchor in page.anchors] or page.links
    return {url.partition("#")[0].partition("?")[0] for url in urls} - {page.url}


def _host(page: Page) -> str:
    return urlsplit(page.url).netloc.removeprefix("www.")


def _share_kept(old: Set[object], new: Set[object]) -> float:
    return len(old & new) / len(old) if old else 1.0
