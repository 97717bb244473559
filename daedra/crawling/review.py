"""Holding back the visits that would take text from the store, until the rest of the crawl shows what they mean.

One changed page says little: the first notice of an outage looks like an edit. So such visits wait until the queue
is empty, and are then judged together, by the rules in `evidence`.
"""

from __future__ import annotations

import math
import os
import pickle
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urljoin

from ..errors import DaedraError, HttpError
from ..models.crawl import Candidate
from ..models.page import Page
from ..reading.http_errors import is_gone
from ..runtime.deadline import Clock
from .duplicates import AlreadyReadError
from .evidence import (
    Comparison,
    Doubt,
    DoubtedError,
    DoubtHistory,
    Wording,
    find_notices,
    is_believed,
    is_large_share,
    is_relaunch,
)
from .recorder import gives_no_page
from .scope import page_key, stay_on_host
from .state import CrawlState
from .store.pages import PageRecord, PageStatus
from .store.site_store import SiteStore
from .visitor import Visit, Visitor

# SQLite keeps a temporary table in a private file, so the visits take no memory, and no pickle outlives the process.
# Their candidates stay started, so after a kill the next run visits them again.
_SCHEMA = "CREATE TEMP TABLE IF NOT EXISTS held (id INTEGER PRIMARY KEY, length INTEGER NOT NULL, visit BLOB NOT NULL)"
_RECENT_WORDINGS = 8
# A refresh holds its first new pages, and further ones only if they resemble a held copy. A kill loses what is held.
_NEW_PAGES_HELD = 50
# In how many folders a run asks for an address that does not exist.
_MAX_PROBES = 5


class HeldVisit(NamedTuple):
    #: None from `release`: there is too little to judge it by, and the page should be visited again.
    visit: Visit | None
    candidate: Candidate
    position: int


class _Held(NamedTuple):
    visit: Visit
    candidate: Candidate
    position: int
    #: The stored page that it would replace or take away. None for a new page.
    old: PageRecord | None


class _Site(NamedTuple):
    """What all the visits of a run show together."""

    #: At least half of its pages were read without any doubt.
    is_healthy: bool
    has_lost_many: bool
    is_relaunched: bool


class Review:
    """For one run of a stored crawl. Nothing here commits. `clock` gives the seconds since the epoch."""

    def __init__(self, store: SiteStore, state: CrawlState, visitor: Visitor, clock: Clock) -> None:
        self._database = store.database
        self._pages = store.pages
        self._state = state
        self._visitor = visitor
        self._clock = clock
        self._database.execute(_SCHEMA)
        self._database.execute("DELETE FROM held")
        #: Of the last copies that were held.
        self._recent: deque[Wording] = deque(maxlen=_RECENT_WORDINGS)
        is_refresh = (self._pages.oldest_check() or math.inf) < state.crawl_pass.started_at
        self._new_pages_to_hold = _NEW_PAGES_HELD if is_refresh else 0
        self._notices: list[Wording] = []
        self._missing_pages: dict[str, tuple[str, Page | DaedraError]] = {}
        self.has_held_visits = False
        #: How many visits were turned into failures.
        self._doubted = 0

    # Holding

    def holds(self, visit: Visit, candidate: Candidate, position: int) -> bool:
        """Whether the visit has to wait for `release`."""
        outcome = visit.outcome
        old = self._pages.get(candidate.key)
        if isinstance(outcome, Page):
            old = self._page_at_stake(outcome, old)
            is_held = self._needs_review(visit, outcome, old)
            if not is_held:
                self._forget_doubt(candidate.key)
        elif old and old.status is PageStatus.KEPT:
            has_left = isinstance(outcome, AlreadyReadError) or gives_no_page(outcome)
            is_held = has_left or (is_gone(outcome) and old.url == visit.url)
        else:
            is_held = False
        if is_held:
            length = len(outcome.content) if isinstance(outcome, Page) else 0
            held = pickle.dumps(_Held(visit, candidate, position, old))
            self._database.execute("INSERT INTO held (length, visit) VALUES (?, ?)", length, held)
            self._state.pages_held += isinstance(outcome, Page)
            self.has_held_visits = True
        return is_held

    def _page_at_stake(self, page: Page, asked_for: PageRecord | None) -> PageRecord | None:
        """A redirect takes a kept page away. Otherwise the copy replaces what is stored under its own address."""
        if asked_for and asked_for.status is PageStatus.KEPT:
            return asked_for
        stored = self._pages.get(page_key(page.url))
        if stored is None or stored.status is PageStatus.KEPT:
            return stored
        # Nothing is lost with a page that had no text, or that was a duplicate.
        text = self._pages.page(stored).content
        return stored if text and not self._pages.kept_keys(text) else None

    def _needs_review(self, visit: Visit, page: Page, old: PageRecord | None) -> bool:
        if visit.not_modified and (old is None or old.key == page_key(page.url)):
            return False
        if old:
            comparison = Comparison(self._pages.page(old), replace(page, anchors=visit.anchors))
            needs_review = comparison.needs_review(self._neighbours(old))
            if needs_review:
                self._recent.append(comparison.wording)
            return needs_review
        # An outage also answers for broken links and for new pages, and may begin with one.
        if self._pages.kept_keys(page.content):
            return False
        if self._new_pages_to_hold:
            self._new_pages_to_hold -= 1
            return True
        return any(map(_as_new(page).says, [*self._notices, *self._recent]))

    def _neighbours(self, record: PageRecord) -> Iterator[Page]:
        return map(self._pages.page, self._pages.neighbours(record))

    # Judging

    def release(self, *, is_stopped: bool) -> Iterator[HeldVisit]:
        """The held visits. One that is not believed has a DoubtedError as its outcome."""
        yield from self._release_redirect_targets()
        self._notices += find_notices(self._comparisons("length"))
        site = self._site_as_a_whole()
        last_position = max((held.position for held in self._held("id")), default=0)
        for held in self._held("id"):
            visit: Visit | None = held.visit
            if doubt := self._doubt(held, site):
                visit = self._judged(held, doubt, site)
            elif is_stopped and held.position == last_position and not self._is_loss(held):
                # It may be the first notice of an outage.
                visit = None
            if visit and isinstance(visit.outcome, DoubtedError):
                # Its stored copy keeps its place among `max_pages`.
                self._doubted += 1
            else:
                self._state.pages_held -= isinstance(held.visit.outcome, Page)
                self._forget_doubt(held.candidate.key)
            yield HeldVisit(visit, held.candidate, held.position)
        self._database.execute("DELETE FROM held")
        self._recent.clear()
        self.has_held_visits = False

    def _release_redirect_targets(self) -> Iterator[HeldVisit]:
        """A new page that old ones redirect to is no notice if the site also links to it. They have given way to it."""
        targets = {page_key(held.visit.url) for held in self._held("id") if _is_redirect(held)}
        for held_id, held in self._held_by_id("id") if targets else ():
            if held.old is None and held.candidate.key in targets:
                self._database.execute("DELETE FROM held WHERE id = ?", held_id)
                self._state.pages_held -= 1
                yield HeldVisit(held.visit, held.candidate, held.position)

    def _site_as_a_whole(self) -> _Site:
        accepted = len(self._state.positions)
        is_new_site = not self._notices and is_relaunch(self._comparisons("id"), other_pages=accepted)
        doubts = Counter(each.doubt(self._notices) is not None and not is_new_site for each in self._comparisons("id"))
        lost = sum(self._is_loss(held) and not self._has_only_moved(held) for held in self._held("id"))
        gone_earlier = self._state.crawl_pass.changes.get("gone", 0)
        # The share is of the pages asked for so far, because a pass may be cut short at the start of an outage.
        asked = min(accepted + doubts.total() + lost + len(self._state.failures), self._pages.count())
        has_lost_many = is_large_share(lost + gone_earlier, asked + gone_earlier)
        unsound = self._doubted + doubts[True] + (lost if has_lost_many else 0)
        is_healthy = accepted + doubts[False] >= max(unsound, 1)
        return _Site(is_healthy=is_healthy, has_lost_many=has_lost_many, is_relaunched=is_new_site)

    def _comparisons(self, order: str) -> Iterator[Comparison]:
        """Of the held copies that would replace a stored one."""
        return (self._comparison(held) for held in self._held(order) if held.old and not self._is_loss(held))

    def _held(self, order: str) -> Iterator[_Held]:
        return (held for _, held in self._held_by_id(order))

    def _held_by_id(self, order: str) -> Iterator[tuple[int, _Held]]:
        for (held_id,) in self._database.execute(f"SELECT id FROM held ORDER BY {order}"):
            yield held_id, pickle.loads(self._database.value("SELECT visit FROM held WHERE id = ?", held_id))

    def _comparison(self, held: _Held) -> Comparison:
        page = held.visit.outcome
        assert isinstance(page, Page)
        page = replace(page, anchors=held.visit.anchors)
        return Comparison(self._pages.page(held.old), page) if held.old else _as_new(page)

    def _is_loss(self, held: _Held) -> bool:
        """Whether the page is gone or empty, or redirects out of the site or to another page that it really has."""
        return _error_of(held.visit) is not None or self._redirect_target(held) is not None

    def _redirect_target(self, held: _Held) -> str | None:
        outcome = held.visit.outcome
        if isinstance(outcome, AlreadyReadError):
            return page_key(outcome.url)
        key = page_key(held.visit.url)
        return key if _is_redirect(held) and key in self._state.read_keys else None

    def _has_only_moved(self, held: _Held) -> bool:
        """Whether its text is now at another address."""
        assert held.old
        old_page = self._pages.page(held.old)
        target_key = self._redirect_target(held)
        if target := self._pages.get(target_key) if target_key else None:
            return not Comparison(old_page, self._pages.page(target)).needs_review(self._neighbours(held.old))
        return len(self._pages.kept_keys(old_page.content)) > 1

    def _doubt(self, held: _Held, site: _Site) -> Doubt | None:
        if gives_no_page(held.visit.outcome):
            return Doubt.NO_PAGE
        if self._is_loss(held):
            return Doubt.MANY_LOST if site.has_lost_many and not self._has_only_moved(held) else None
        comparison = self._comparison(held)
        doubt = comparison.doubt(self._notices)
        if site.is_relaunched and doubt in (Doubt.STUB, Doubt.UNRELATED) and not comparison.keeps_title:
            doubt = None
        if doubt in (None, Doubt.STUB, Doubt.UNRELATED):
            may_be_missing = held.old is not None
        else:
            may_be_missing = doubt in (Doubt.SAME_AS_OTHERS, Doubt.MOSTLY_SAME, Doubt.EMPTY) and site.is_healthy
        # Many sites give their front page for any address, so for that page there must be another sign too.
        if held.position == 0 and (len(self._state.positions) or (doubt is None and comparison.keeps_title)):
            may_be_missing = False
        if may_be_missing and self._is_like_missing_page(comparison):
            self._notices += [] if any(map(comparison.says, self._notices)) else [comparison.wording]
            return Doubt.SAME_AS_MISSING
        return doubt

    def _is_like_missing_page(self, comparison: Comparison) -> bool:
        """Ask for an address that cannot exist. A soft 404, a parked domain and most notices answer it too."""
        folder = urljoin(comparison.old.url, ".")
        if folder not in self._missing_pages and len(self._missing_pages) < _MAX_PROBES:
            url = folder + os.urandom(16).hex()
            self._missing_pages[folder] = url, self._visitor.visit(url, partial(stay_on_host, url)).outcome
        return any(
            isinstance(missing, Page) and comparison.is_like_missing_page(missing, url)
            for url, missing in self._missing_pages.values()
        )

    def _judged(self, held: _Held, doubt: Doubt, site: _Site) -> Visit:
        url, page = held.old.url if held.old else held.candidate.url, held.visit.outcome
        history = self._count_doubt(held.candidate.key, doubt, page.content if isinstance(page, Page) else "")
        keeps_title = isinstance(page, Page) and held.old is not None and page.title == held.old.title
        if not is_believed(
            doubt,
            history,
            self._clock(),
            keeps_title=keeps_title,
            site_is_healthy=site.is_healthy,
            site_has_notice=bool(self._notices),
        ):
            return Visit(url, DoubtedError(f"{_reason(held, doubt)}{'; the stored copy is kept' if held.old else ''}"))
        if doubt is Doubt.SAME_AS_MISSING and site.is_healthy:
            return Visit(url, HttpError(doubt.value, HTTPStatus.NOT_FOUND))
        return held.visit

    def _count_doubt(self, key: str, doubt: Doubt, text: str) -> DoubtHistory:
        rows = self._database.execute("SELECT doubt, times, since FROM doubts WHERE key = ?", key)
        history = DoubtHistory(*rows[0] if rows else ()).after(doubt, text, self._clock())
        self._database.execute("INSERT OR REPLACE INTO doubts VALUES (?, ?, ?, ?)", key, *history)
        return history

    def _forget_doubt(self, key: str) -> None:
        self._database.execute("DELETE FROM doubts WHERE key = ?", key)


def _as_new(page: Page) -> Comparison:
    return Comparison(replace(page, title="", content="", links=(), anchors=()), page)


def _is_redirect(held: _Held) -> bool:
    return held.old is not None and held.old.key != page_key(held.visit.url)


def _error_of(visit: Visit) -> DaedraError | None:
    return visit.outcome if isinstance(visit.outcome, DaedraError) else None


def _reason(held: _Held, doubt: Doubt) -> str:
    error = _error_of(held.visit)
    if isinstance(error, AlreadyReadError):
        return f"it redirects to {error.url}, and {doubt.value}"
    if error:
        return f"{error}, and {doubt.value}"
    if _is_redirect(held):
        return f"it redirects to {held.visit.url}, and {doubt.value}"
    return doubt.value
