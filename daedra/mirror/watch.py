"""Watching pages: read them all, judge the new copies together as a mirror does, and then move the baselines."""

from __future__ import annotations

import re
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..crawling.evidence import (
    Comparison,
    Doubt,
    DoubtedError,
    DoubtHistory,
    Wording,
    find_notices,
    is_believed,
    is_large_share,
)
from ..crawling.store.database import write_lock
from ..errors import CancelledError, ConfigError, DaedraError, with_message
from ..markdown.diff import page_diff, readable_diff
from ..markdown.inline_reader import count_words
from ..models.change import Change
from ..reading.batch import Batch
from ..reading.http_errors import is_gone
from ..runtime.deadline import CancelToken, Clock, Deadline
from ..text.urls import clean_url, host_of, without_credentials
from .baselines import Baseline, BaselineFile
from .disk import make_folder
from .watch_reading import WatchReader

_CONCURRENCY = 8
# The lock is held only while baselines are compared and written.
_LOCK_SECONDS = 60.0
# A notice has about so many words. Fewer are a value such as a version, whose every change replaces the text.
_NOTICE_WORDS = range(6, 150)
_NOTICE_FORMATS = ("html", "text", "markdown", "json", "xml")
_NUMBER = re.compile(r"\d+")


@dataclass
class _Watched:
    url: str
    file: BaselineFile
    #: The baseline, and what the site gave now.
    old: Baseline | None = None
    new: Baseline | None = None
    error: DaedraError | None = None
    #: What other addresses of the site show to be wrong with the new copy.
    doubt_from_site: Doubt | None = None

    @property
    def comparison(self) -> Comparison | None:
        if self.old and self.new and self.old.main_text != self.new.main_text:
            return _comparison(self.old, self.new)
        return None


class _WatchedSite(NamedTuple):
    """What the watched pages of one host show together."""

    #: Those of all hosts, and whether a page of this one shows any.
    notices: list[Wording]
    has_notice: bool
    #: More than half of them were read without any doubt.
    is_healthy: bool
    has_lost_many: bool


class Watch:
    """One run. Each page has `page_seconds`. `clock` gives the seconds since the epoch, by which doubts lapse."""

    def __init__(
        self,
        reader: WatchReader,
        folder: Path,
        lifetime: CancelToken,
        page_seconds: float,
        *,
        force: bool = False,
        clock: Clock = time.time,
    ) -> None:
        self._reader = reader
        self._folder = folder
        self._lifetime = lifetime
        self._page_seconds = page_seconds
        self._force = force
        self._clock = clock

    def changes(self, urls: Sequence[str]) -> list[Change]:
        """One for each address, in their order. A cancelled run moves no baseline."""
        addresses = [clean_url(url) for url in urls]
        try:
            make_folder(self._folder, private=True)
        except ConfigError as error:
            raise with_message(error, f"{error}. Set DAEDRA_STATE_DIR to a folder that can be written") from error
        pages = {url: _Watched(url, BaselineFile(self._folder, self._reader.watched(url))) for url in addresses}
        batch = Batch(lambda url: self._read(pages[url]), CancelToken(self._lifetime), self._page_seconds)
        for page, outcome in zip(pages.values(), batch.read(list(pages), _CONCURRENCY), strict=True):
            page.error = outcome if isinstance(outcome, DaedraError) else None
        if self._lifetime.cancelled:
            raise CancelledError("cancelled")

        by_host = defaultdict(list)
        for url, page in pages.items():
            by_host[host_of(url)].append(page)
        comparisons = [each for page in pages.values() if (each := page.comparison) and each.needs_review()]
        # The sites of one owner may show one notice.
        notices = find_notices(sorted(comparisons, key=lambda each: len(each.new.content)))
        sites = {host: _site_of(on_host, notices) for host, on_host in by_host.items()}
        changes = {}
        with write_lock(self._folder, Deadline(_LOCK_SECONDS, self._lifetime)):
            for url, page in pages.items():
                try:
                    change = self._record(page, sites[host_of(url)])
                except DaedraError as error:
                    change = Change(without_credentials(url), "failed", reason=str(error))
                changes[url] = change
        return [changes[url] for url in addresses]

    def _read(self, page: _Watched) -> None:
        """Runs on a worker's thread."""
        deadline = Deadline(self._page_seconds, self._lifetime)
        page.old = page.file.load()
        page.new = self._reader.read(page.url, page.old, deadline)
        comparison = page.comparison
        # Such a stub is soon believed, but on a site with one title for all pages it may be a notice.
        if comparison and comparison.keeps_title and comparison.doubt() is Doubt.STUB:
            page.doubt_from_site = self._ask_other_addresses(page.url, comparison, deadline)

    def _ask_other_addresses(self, url: str, comparison: Comparison, deadline: Deadline) -> Doubt | None:
        missing = self._reader.read_missing_page(url, deadline)
        if missing and comparison.is_like_missing_page(*missing):
            return Doubt.SAME_AS_MISSING
        linked_pages = self._reader.read_linked_pages(url, comparison.old.links, deadline)
        return Doubt.SAME_AS_OTHERS if any(map(comparison.shares_notice_with, linked_pages)) else None

    def _record(self, page: _Watched, site: _WatchedSite) -> Change:
        """Raises the reason why the page has failed."""
        url, new = without_credentials(page.url), page.new
        # Another run may have moved the baseline meanwhile. Of the two, only one must tell of the change.
        old = page.file.load()
        if page.error and not (old and is_gone(page.error)):
            raise page.error
        if old is None:
            assert new
            page.file.save(new)
            return Change(url, "added")
        if new is None:
            if old.is_gone:
                return Change(url, "unchanged")
            if site.has_lost_many:
                self._insist_on(Doubt.MANY_LOST, page, old, site, keeps_title=False)
            page.file.save(replace(old, is_gone=True, doubt=None))
            return Change(url, "gone")
        if old != page.old and old.read_at > new.read_at:
            return Change(url, "unchanged")

        if doubt := _doubt(old, new, site.notices):
            doubt = page.doubt_from_site or doubt
            self._insist_on(doubt, page, old, site, keeps_title=_comparison(old, new).keeps_title)
        if (believed := replace(new, doubt=None)) != old:
            page.file.save(believed)
        diff = self._diff(url, old, new)
        return Change(url, "changed" if diff or old.is_gone else "unchanged", diff)

    def _insist_on(self, doubt: Doubt, page: _Watched, old: Baseline, site: _WatchedSite, *, keeps_title: bool) -> None:
        """Count the doubt and raise it, unless it has lasted long enough for the site to be believed."""
        now = self._clock()
        earlier = DoubtHistory(old.doubt or "", old.times_doubted, old.doubted_since)
        history = earlier.after(doubt, page.new.main_text if page.new else "", now)
        if self._force or is_believed(
            doubt,
            history,
            now,
            keeps_title=keeps_title,
            site_is_healthy=site.is_healthy,
            site_has_notice=site.has_notice,
        ):
            return
        page.file.save(replace(old, doubt=history.label, times_doubted=history.times, doubted_since=history.since))
        raise DoubtedError(f"this looks like an outage: {doubt.value}. The baseline is kept; --force accepts it")

    def _diff(self, url: str, old: Baseline, new: Baseline) -> str:
        if self._reader.is_narrowed(url):
            return readable_diff(old.text, new.text, url)
        return page_diff(url, (old.title, old.text), (new.title, new.text))


def _comparison(old: Baseline, new: Baseline) -> Comparison:
    """A title that differs only in its numbers, such as a version or a date, counts as kept."""
    keeps_title = _NUMBER.sub("", old.title) == _NUMBER.sub("", new.title)
    return Comparison(old.page(), replace(new.page(), title=old.title if keeps_title else new.title))


def _doubt(old: Baseline, new: Baseline, notices: list[Wording]) -> Doubt | None:
    comparison = _comparison(old, new)
    # No site announces an outage in a PDF or a spreadsheet.
    if new.page_format not in _NOTICE_FORMATS or not comparison.needs_review():
        return None
    if doubt := comparison.doubt(notices):
        return doubt
    # A lone page has no others to share a notice with, so a short page under a new title is enough to be doubted.
    words = count_words(new.main_text)
    is_short_page = new.page_format == "html" and words in _NOTICE_WORDS and not comparison.keeps_title
    was_document = new.page_format == "html" and old.page_format != "html"
    has_kept_navigation = len(set(old.links) & set(new.links)) > len(old.links) / 2
    return Doubt.UNRELATED if was_document or (is_short_page and not has_kept_navigation) else None


def _site_of(pages: list[_Watched], notices: list[Wording]) -> _WatchedSite:
    present = [page for page in pages if page.old and not page.old.is_gone]
    doubts = [_doubt(page.old, page.new, notices) for page in present if page.old and page.new]
    return _WatchedSite(
        notices,
        has_notice=Doubt.SAME_AS_OTHERS in doubts or Doubt.MOSTLY_SAME in doubts,
        is_healthy=2 * doubts.count(None) > len(present),
        has_lost_many=is_large_share(sum(is_gone(page.error) for page in present), len(present)),
    )
