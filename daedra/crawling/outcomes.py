"""What the outcome of a visit means for a crawl: links to follow, and a page to keep or a failure to report."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..errors import CancelledError, DaedraError, DeadlineError, RateLimitedError, StoreError
from ..models.crawl import Candidate
from ..models.page import Page
from ..net.throttle import LongPauseError, OutOfTimeError
from ..runtime.deadline import Deadline
from .calendars import Calendars
from .duplicates import AlreadyReadError, DuplicateFilter
from .frontier import Frontier
from .results import CrawlReport
from .scope import Scope, page_key
from .state import CrawlState
from .tool_pages import ToolPages
from .visitor import Visit

if TYPE_CHECKING:
    from .store.pages import PageRecord


class Recorder:
    """Is told the outcome of each visit, and knows what earlier passes found. This one keeps and knows nothing."""

    def known_pages(self) -> Iterable[PageRecord]:
        """The pages to ask for even if no link leads to them."""
        return ()

    def original_of(self, page: Page) -> str | None:
        """The key of another page that had this text before, and that should be kept if it still has it."""
        return None

    def stored_text(self, key: str) -> str | None:
        """The text of the kept page that has this key."""
        return None

    def record_page(
        self, visit: Visit, page: Page, candidate: Candidate, *, is_accepted: bool, is_wanted: bool
    ) -> None:
        """`is_wanted`: it passes `include` and `exclude`. `is_accepted`: it is no duplicate either."""

    def record_session_parameters(self, names: list[str]) -> None:
        """From now on, addresses come without these parameters."""

    def record_moved(self, candidate: Candidate) -> None:
        """Its address redirects to another page."""

    def record_error(self, visit: Visit, error: DaedraError, candidate: Candidate) -> None:
        """Its address gave no page."""


class Outcomes:
    """For one scope. Use it only on the crawl's own thread."""

    def __init__(
        self,
        state: CrawlState,
        scope: Scope,
        frontier: Frontier,
        recorder: Recorder,
        report: CrawlReport,
        deadline: Deadline,
    ) -> None:
        self._state = state
        self._scope = scope
        self._frontier = frontier
        self._recorder = recorder
        self._report = report
        self._deadline = deadline
        self._calendars = Calendars(state, scope)
        self._tool_pages = ToolPages(state)
        self.duplicates = DuplicateFilter(state, scope, recorder.stored_text)

    def follow_links(self, visit: Visit, candidate: Candidate) -> None:
        # Links in the main text go before those of the navigation.
        main_text_links = set(visit.outcome.links) if isinstance(visit.outcome, Page) else set()
        links = sorted(visit.anchors, key=lambda link: link.url not in main_text_links)
        found_on = candidate._replace(url=visit.url)
        steps = self._calendars.steps_after(found_on, visit.outcome if isinstance(visit.outcome, Page) else None)
        self._frontier.add_links(links, found_on, steps)

    def record_page(self, visit: Visit, page: Page, candidate: Candidate, position: int) -> bool:
        """Returns whether the page belongs to the result."""
        self._frontier.finish(candidate)
        self._frontier.skip(page.url)
        was_read = self.duplicates.was_read(page.url)
        is_wanted = self._scope.is_wanted(page.url)
        is_accepted = is_wanted and not self._is_filler(page, candidate, position) and self.duplicates.accept(page)
        if is_accepted:
            self._state.positions[page.url] = position
            if page.partial:
                self._state.crawl_pass.partial_pages += 1
        if not was_read:
            self._recorder.record_page(visit, page, candidate, is_accepted=is_accepted, is_wanted=is_wanted)
        if page_key(page.url) != candidate.key:
            self._recorder.record_moved(candidate)
        return is_accepted

    def _is_filler(self, page: Page, candidate: Candidate, position: int) -> bool:
        """Whether it is a tool's view of another page, or one of a calendar's empty pages."""
        if self._calendars.is_surplus(candidate, page):
            self._state.progress.calendar_cut_short = True
            return True
        return self._tool_pages.leaves_out(page, is_root=position == 0)

    def record_error(self, visit: Visit, error: DaedraError, candidate: Candidate) -> None:
        if isinstance(error, StoreError):
            raise error
        if isinstance(error, OutOfTimeError | LongPauseError):
            # No further visit starts, but those that are running may still finish.
            self._report.stopped = error
            self._frontier.requeue(candidate)
        elif isinstance(error, DeadlineError | CancelledError) and self.is_out_of_time:
            self._frontier.requeue(candidate)
        elif isinstance(error, AlreadyReadError):
            self._frontier.finish(candidate)
            self._recorder.record_moved(candidate)
        else:
            self._report.add_failure(visit.url, error)
            self._frontier.fail(candidate)
            self._recorder.record_error(visit, error, candidate)
            if error.transient or isinstance(error, DeadlineError | RateLimitedError):
                self._state.retry_later(candidate)

    @property
    def is_out_of_time(self) -> bool:
        return self._deadline.expired or self._deadline.cancelled
