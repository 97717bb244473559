"""Telling an endless calendar from a series of dated pages, such as minutes, that each have something to say.

Each link from one dated page to another adds to a candidate's `calendar_steps`: little if the page differed from the
earlier ones in its numbers, and much if it differed only in its date. A page with new words starts the count again.
"""

from __future__ import annotations

import re
from urllib.parse import unquote

from ..markdown.inline_reader import without_addresses
from ..models.crawl import Candidate
from ..models.page import Page
from ..text.words import words
from .duplicates import fingerprint
from .scope import Scope, page_key
from .state import CrawlState

_NEW_WORDS, _NEW_NUMBERS, _EMPTY = 0, 1, 5
#: Up to here every link is followed, and every page is kept. Further on, an empty page is read only for its links.
STEPS_KEPT = 2 * _EMPTY + 1
# A series may have a gap of a dozen empty pages.
_MAX_STEPS = 12 * _EMPTY + 1
_COMPARED_CHARS = 50_000
_NUMBER = re.compile(r"\d+")
_SHORT_LINK = re.compile(r"\[[^\[\]]{0,20}\]\(([^\s()]+)\)")
# In any language, the names of the day and the month stand just before the year: Monday, 3 May 2024.
_WRITTEN_DATE = re.compile(
    r"(?:\b(?:[^\W\d]{2,12}|\d\d?(?:st|nd|rd|th)?)[.,]? (?:de )?){1,3}(?P<year>\d{4})\b(?![-/.]\d)"
)
_REQUEST_ID = re.compile(r"(?=\D*\d)[0-9a-f]{8,}")
_WEEKS = [frozenset(map(str, range(first, first + 7))) for first in range(1, 26)]
_DAYS_AND_WEEKS = frozenset(map(str, range(1, 54)))


class Calendars:
    def __init__(self, state: CrawlState, scope: Scope) -> None:
        self._state = state
        self._scope = scope

    def steps_after(self, candidate: Candidate, page: Page | None) -> int:
        """The `calendar_steps` of the dated pages that this one links to. `page` is None if it has no text."""
        if not self._scope.is_dated(candidate.url):
            return 0
        steps = self._steps_for(page) if page else _EMPTY
        return 1 if steps == _NEW_WORDS else candidate.calendar_steps + steps

    def is_surplus(self, candidate: Candidate, page: Page) -> bool:
        """Whether it is one more in a row of pages that differ only in their date."""
        return candidate.calendar_steps >= STEPS_KEPT and self._steps_for(page) == _EMPTY

    def _steps_for(self, page: Page) -> int:
        """The answer for a page stays the same, however often it is asked for."""
        observations, key = self._state.observations, page_key(page.url)
        for steps in (_NEW_WORDS, _NEW_NUMBERS, _EMPTY):
            if f"calendar steps: {steps} {key}" in observations:
                return steps
        wording = sorted(self._words_without_date(page))
        with_numbers = f"dated text: {fingerprint(' '.join(wording))}"
        without_numbers = f"dated words: {fingerprint(' '.join(word for word in wording if not word.isdecimal()))}"
        if with_numbers in observations:
            steps = _EMPTY
        else:
            steps = _NEW_NUMBERS if without_numbers in observations else _NEW_WORDS
        for observation in (with_numbers, without_numbers, f"calendar steps: {steps} {key}"):
            observations.add(observation)
        return steps

    def _words_without_date(self, page: Page) -> set[str]:
        own_numbers = {number.lstrip("0") for number in _NUMBER.findall(unquote(page.url[len(self._scope.origin) :]))}
        years = {str(int(number) + offset) for number in own_numbers if len(number) == 4 for offset in (-1, 0, 1)}
        text = page.content[:_COMPARED_CHARS]
        text = _SHORT_LINK.sub(lambda link: "" if self._scope.is_dated(link[1]) else link[0], text)
        text = _WRITTEN_DATE.sub(lambda date: "" if date["year"] in years else date[0], without_addresses(text))
        found = {word.lstrip("0") for word in words(text) if not _REQUEST_ID.fullmatch(word)}
        # A week's or a month's view numbers its days.
        is_grid = any(map((found | own_numbers).issuperset, _WEEKS))
        return found - own_numbers - years - (_DAYS_AND_WEEKS if is_grid else set())


def is_too_far(url: str, found_on: str, steps: int) -> bool:
    """Beyond the first steps only the series itself is followed, and not also the days of every empty month."""
    is_same_series = _NUMBER.sub("", url) == _NUMBER.sub("", found_on)
    return steps > (_MAX_STEPS if is_same_series else STEPS_KEPT - 1)
