"""What the caller is told of the routes that failed: one error, or a note on the page that another route gave."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from ..errors import BlockedError, DaedraError, DeadlineError, NoTextError, with_message
from ..formats.extraction import UNFILLED_NOTE
from ..models.page import Page
from .job import BROWSER, SITE_READER, ReadJob
from .routes.archive import could_have_helped
from .routes.base import Route

_ARCHIVE_ADVICE = "If the page once existed, the option archive reads the Wayback Machine's copy"
_MAX_FOOTER_WORDS = 60
_LINK = re.compile(r"\[[^][]{0,200}\]\([^()\s]{0,2000}\)")
_COPYRIGHT_LINE = re.compile(r"^[^.\n]{0,300}©.*", re.MULTILINE)


def combined_error(job: ReadJob, routes: Mapping[str, Route]) -> DaedraError:
    """The site's own failure, with its type and fields, and a sentence for each other route that failed."""
    main_error = job.direct_error or next(iter(job.errors.values()))
    browser_error = job.errors.get(BROWSER)
    if isinstance(browser_error, DeadlineError | BlockedError):
        # That the plain page was a shell says less, and a caller would take it for final.
        return browser_error
    sentences, cause = [], main_error.__cause__
    for name, error in job.errors.items():
        if error is not main_error:
            sentences.append(f"{routes[name].label} did not read it either: {error}")
            cause = error
    if could_have_helped(job):
        sentences.append(_ARCHIVE_ADVICE)
    if not sentences:
        return main_error
    combined = with_message(main_error, ". ".join([str(main_error), *sentences]))
    combined.__cause__ = cause
    return combined


def without_rendering(page: Page, job: ReadJob) -> Page:
    """The plain page with a note on what it lacks, unless the caller insisted on a browser."""
    error = job.errors.get(BROWSER)
    if error and job.request.render == "always":
        raise with_message(error, f"the browser did not read the page: {error}") from error
    reason = f"The browser did not read it: {error}" if error else "Rendering was turned off for this call"
    note = f"{UNFILLED_NOTE} {reason}."
    # A caller with more time may get the rendered page, so this one is not to be cached.
    partial = page.partial or isinstance(error, DeadlineError)
    return replace(page, notes=(*page.notes, note), partial=partial, incomplete=True)


def check_not_only_footer(page: Page, job: ReadJob) -> None:
    """Some sites that have a reader, such as YouTube, give programs nothing but the links at the foot of a page."""
    if SITE_READER not in job.errors or page.format != "html" or page.word_count > _MAX_FOOTER_WORDS:
        return
    words = _COPYRIGHT_LINE.sub("", _LINK.sub("", page.content))
    if not any(map(str.isalpha, words)):
        job.provisional_page = None
        raise NoTextError("the page has only its site's links, and no text of its own")


def with_reader_failure(page: Page, job: ReadJob) -> Page:
    """A site has a reader because its plain page lacks something, so a page read in the reader's place says so."""
    error = job.errors.get(SITE_READER)
    if error is None:
        return page
    note = f"This is the plain page, which may lack parts, because the site's reader failed: {error}"
    return replace(page, notes=(note, *page.notes))
