"""The three strategies: when to start which backend, and when to stop."""

from __future__ import annotations

import math
from collections.abc import Mapping

from .lineup import Choice, Member
from .order import LATE, PROVEN, ignores_filter, in_category, leading_providers
from .race import Entry, Phase, Race

ALL_SECONDS = 1.5
HEDGE_SECONDS = 0.4
PROVIDER_HEAD_START = 2.0
#: How many backends `auto` starts with, and how many when that many answered lately.
COLD_WIDTH, WARM_WIDTH = 4, 2
#: How long `auto` waits for more after its first results: with enough from one index, and with fewer.
SECOND_OPINION_SECONDS, MORE_RESULTS_SECONDS = 0.5, 1.0
#: With only off-topic results, it goes on at least until this long after the keyless backends began.
OFF_TOPIC_SECONDS = 2.0


def run_chain(race: Race) -> None:
    """One backend at a time, until one has a useful answer. Retries come after every backend has had its turn."""
    while not race.out_of_time and not any(entry.useful for entry in race.entries):
        if race.having(Phase.RUNNING):
            race.wait()
            continue
        deferred = sorted(race.having(Phase.DEFERRED), key=lambda entry: entry.due)
        queue = [entry for entry in deferred if entry.backing_off] + race.having(Phase.WAITING)
        if not _has_hits(race):
            queue += deferred
        if not queue:
            return
        if queue[0].due > race.now:
            race.wait(queue[0].due)
        else:
            race.start(queue[0])


def run_all(race: Race, choice: Choice) -> None:
    """Every backend at once; metered ones only if the user listed them."""
    for entry in race.entries:
        if entry.member.definition.metered and not choice.listed:
            entry.phase, entry.skipped = Phase.DONE, "metered; with the strategy all, it is asked only when named"
        else:
            race.start(entry)
    while not race.out_of_time:
        if _has_hits(race):
            if race.now >= ALL_SECONDS or not race.having(Phase.RUNNING):
                return
            race.wait(ALL_SECONDS)
            continue
        for entry in race.having(Phase.DEFERRED):
            if entry.due <= race.now:
                race.start(entry)
        if not race.having(Phase.RUNNING) and not race.having(Phase.DEFERRED):
            return
        race.wait(_next_due(race))


class Auto:
    """A hedged chain: a few backends at once, more as time passes, and metered ones only after the others fail."""

    def __init__(self, race: Race, choice: Choice, standings: Mapping[Member, int]) -> None:
        self._race = race
        leaders = leading_providers(race.query, choice)
        self._leaders = [entry for entry in race.entries if entry.member in leaders]
        self._asked = {entry for entry in race.entries if in_category(entry.member, race.query, choice)}
        self._standings = standings
        #: When the keyless backends began, and when their number is next doubled.
        self._began: float | None = None
        self._next_hedge = math.inf
        self._width = 0

    def run(self) -> None:
        race, replacements = self._race, 0
        while not race.out_of_time and not self._satisfied() and race.now < self._patience_ends():
            self._start_provider()
            self._start_keyless(replacements)
            self._start_retries()
            if not race.having(Phase.RUNNING):
                if self._next_provider():
                    continue  # The keyless backends before it were all skipped.
                if _has_hits(race) or not race.having(Phase.DEFERRED):
                    return
            finished = race.wait(min(self._next_hedge, self._patience_ends(), _next_due(race)))
            replacements = sum(not entry.useful for entry in finished)

    def _satisfied(self) -> bool:
        useful = [entry.member for entry in self._race.entries if entry.useful]
        two_indexes = len({member.index for member in useful}) >= 2
        return any(member.definition.provider for member in useful) or (two_indexes and self._has_enough())

    def _has_enough(self) -> bool:
        return len(self._race.on_topic) >= self._race.query.limit

    def _patience_ends(self) -> float:
        entries = self._race.entries
        if useful := [entry.ended for entry in entries if entry.useful]:
            return min(useful) + (SECOND_OPINION_SECONDS if self._has_enough() else MORE_RESULTS_SECONDS)
        providers = [entry for entry in entries if entry.member.definition.provider]
        awaits_provider = self._next_provider() or any(
            entry.phase is Phase.RUNNING or (entry.phase is Phase.WAITING and entry in self._asked)
            for entry in providers
        )
        if awaits_provider or self._began is None or not _has_hits(self._race):
            return math.inf
        first = min(entry.ended for entry in entries if entry.hits)
        return max(first + MORE_RESULTS_SECONDS, self._began + OFF_TOPIC_SECONDS)

    def _is_single(self, entry: Entry) -> bool:
        return entry.member.definition.metered or entry in self._leaders

    def _next_provider(self) -> Entry | None:
        """The leading or metered provider whose turn it is: all before it have ended without a useful answer."""
        if any(entry.useful for entry in self._race.entries):
            return None
        unfinished = (entry for entry in self._race.entries if entry.phase in (Phase.WAITING, Phase.RUNNING))
        first = next(unfinished, None)
        return first if first and first.phase is Phase.WAITING and self._is_single(first) else None

    def _start_provider(self) -> None:
        while entry := self._next_provider():
            self._race.start(entry)

    def _start_keyless(self, replacements: int) -> None:
        race = self._race
        if self._began is None:
            self._begin()
            return
        running = len(race.having(Phase.RUNNING))
        if race.now >= self._next_hedge:
            self._next_hedge = race.now + HEDGE_SECONDS
            if not self._has_enough():
                self._width *= 2
                replacements = max(replacements, self._width - running)
        self._start_some(max(replacements, 0 if running else 1))

    def _begin(self) -> None:
        race = self._race
        leading = [entry for entry in self._leaders if entry.phase is Phase.RUNNING]
        # A provider that keeps being late is still asked first, but is no longer waited for.
        if leading and self._standings[leading[0].member] != LATE:
            self._next_hedge = leading[0].started + PROVIDER_HEAD_START
            if race.now < self._next_hedge:
                return
        self._began, self._next_hedge = race.now, race.now + HEDGE_SECONDS
        waiting = [entry for entry in race.having(Phase.WAITING) if not self._is_single(entry)]
        first_choice = [entry for entry in waiting if entry in self._asked] or waiting
        first_choice = [e for e in first_choice if not ignores_filter(e.member, race.query)] or first_choice
        proven = {entry.member.index for entry in first_choice if self._standings[entry.member] == PROVEN}
        indexes = {entry.member.index for entry in first_choice}
        self._width = WARM_WIDTH if len(proven) >= WARM_WIDTH else min(COLD_WIDTH, len(indexes))
        self._start_some(self._width)

    def _start_some(self, count: int) -> None:
        while count > 0 and (entry := self._next_keyless()):
            count -= self._race.start(entry)

    def _next_keyless(self) -> Entry | None:
        race = self._race
        waiting = [entry for entry in race.having(Phase.WAITING) if not self._is_single(entry)]
        asked = [entry for entry in waiting if entry in self._asked]
        answered = {entry.member.index for entry in race.entries if entry.useful}
        if self._has_enough():  # Only a second opinion is missing.
            return next((entry for entry in asked if entry.member.index not in answered), None)
        taken = answered | {entry.member.index for entry in race.having(Phase.RUNNING)}
        return min(asked or waiting, key=lambda entry: entry.member.index in taken, default=None)

    def _start_retries(self) -> None:
        race = self._race
        for entry in race.having(Phase.DEFERRED):
            speculative = self._is_single(entry) and (race.having(Phase.RUNNING) or _has_hits(race))
            if entry.due <= race.now and not self._has_enough() and not speculative:
                race.start(entry)


def _has_hits(race: Race) -> bool:
    return any(entry.hits for entry in race.entries)


def _next_due(race: Race) -> float:
    """When the next deferred backend may start. One that is overdue waits for something else, unless nothing runs."""
    now = race.now if race.having(Phase.RUNNING) else -math.inf
    return min((entry.due for entry in race.having(Phase.DEFERRED) if entry.due > now), default=math.inf)
