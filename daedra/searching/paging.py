"""What to ask each backend for when a later page needs more results than its replies have given."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..backends.base import Answer
from ..errors import CancelledError
from ..models.query import MAX_LIMIT
from ..text.urls import canonical
from .attempt import Cursor
from .run import BackendCall, Phase

#: A reply with this share of the results asked for is taken as full: parsers drop a few, such as advertisements.
_FULL_SHARE = 0.8
_SMALLEST_RAISED_LIMIT = 20


def advance(cursors: Mapping[str, Cursor], calls: Sequence[BackendCall]) -> dict[str, Cursor]:
    """The cursors after these calls, by backend name. A backend without one has nothing more to give."""
    advanced: dict[str, Cursor | None] = dict(cursors)
    for call in calls:
        name = call.backend.name
        if isinstance(call.outcome, Answer):
            advanced[name] = _after_answer(call, call.outcome)
        elif has_failed(call) and not call.cursor.seen:
            # From a server some engine always blocks. If those stayed, no list would ever be known to have ended.
            advanced[name] = None
    if any(_is_end_of_own_instance(call, advanced[call.backend.name]) for call in calls):
        # The public engines were left out of these calls, and kept their cursors only in case the instance fails.
        advanced = {call.backend.name: advanced[call.backend.name] for call in calls}
    return {name: cursor for name, cursor in advanced.items() if cursor}


def _is_end_of_own_instance(call: BackendCall, cursor: Cursor | None) -> bool:
    return call.backend.definition.own_instance and isinstance(call.outcome, Answer) and cursor is None


def has_failed(call: BackendCall) -> bool:
    """Whether it gave no answer for a reason other than that the search did not need one."""
    if call.outcome is None:
        return call.phase is Phase.DONE
    return not isinstance(call.outcome, Answer | CancelledError)


def _after_answer(call: BackendCall, answer: Answer) -> Cursor | None:
    if not call.useful and not any(judged.on_topic for judged in call.repeats):
        return None
    cursor = call.cursor
    seen = tuple(dict.fromkeys([*cursor.seen, *(canonical(hit.url) for hit in answer.hits)]))
    gave_new_results = len(seen) > len(cursor.seen)
    raised_limit = min(MAX_LIMIT, max(2 * cursor.limit, _SMALLEST_RAISED_LIMIT))
    was_full = len(answer.hits) >= _FULL_SHARE * cursor.limit
    if cursor.page == 1 and was_full and call.attempt and call.attempt.changes_with_limit(raised_limit):
        return Cursor(raised_limit, seen=seen)
    paging = call.backend.definition.paging
    if paging is None or cursor.page == paging.last_page or (paging.ends_at_short_reply and not was_full):
        return None
    if gave_new_results:
        return replace(cursor, page=cursor.page + 1, seen=seen)
    if cursor.page == 1 and not paging.ends_at_short_reply:
        # It ignored the raised limit, so its pages are as long as this reply.
        return Cursor(min(cursor.limit, len(answer.hits)), page=2, seen=seen)
    return None
