"""Values out of a service's JSON. The list of results must be there; any field of a result may be missing."""

from __future__ import annotations

import html
import re
from datetime import date, datetime, timezone
from email.utils import parsedate_tz
from typing import Any

from ...errors import BadReplyError

Record = dict[str, Any]

_BLOCK_TAG = re.compile(r"</?(?:p|br|hr|li|div|pre|h[1-6]|t[dhr]|blockquote)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_DATE_LEAD = re.compile(r"(.{8,20}?) (?:[·—-]|\.\.\.) ?")
# Several times the length of a description, since most of the input may be tags.
_MAX_MARKUP_LENGTH = 4000


def value_at(document: object, *path: str) -> Any:
    """None if any step is missing."""
    for name in path:
        document = document.get(name) if isinstance(document, dict) else None
    return document


def records(document: object, *path: str) -> list[Record]:
    """Raises BadReplyError unless there is a list: a changed format must not pass for an empty answer."""
    found = value_at(document, *path)
    if not isinstance(found, list):
        raise BadReplyError(f"the reply has no list of results{' in ' + '.'.join(path) if path else ''}")
    return [entry if isinstance(entry, dict) else {} for entry in found]


def text(document: object, *path: str) -> str:
    found = value_at(document, *path)
    return found if isinstance(found, str) else ""


def texts(document: object, *path: str) -> list[str]:
    found = value_at(document, *path)
    return [entry for entry in (found if isinstance(found, list) else [found]) if isinstance(entry, str) and entry]


def number(document: object, *path: str) -> float | None:
    found = value_at(document, *path)
    return found if isinstance(found, int | float) and not isinstance(found, bool) and abs(found) < 1e15 else None


def integer(document: object, *path: str) -> int | None:
    found = number(document, *path)
    return None if found is None else int(found)


def entries(document: object, *path: str) -> list[Any]:
    """A list that may be missing, such as a paper's authors."""
    found = value_at(document, *path)
    return found if isinstance(found, list) else []


def first_text(document: object, *path: str) -> str:
    return next(iter(texts(document, *path)), "")


def counted(document: object, name: str, noun: str) -> str:
    """Such as `3 answers`; empty if the field is missing."""
    count = number(document, name)
    return "" if count is None else f"{count:.0f} {noun}{'' if count == 1 else 's'}"


def joined(*parts: str, separator: str = " · ") -> str:
    return separator.join(part.strip() for part in parts if part.strip())


def from_markup(markup: str) -> str:
    """The text of an HTML fragment. Tags are removed before entities are decoded, so an escaped `List<T>` stays."""
    return html.unescape(_TAG.sub("", _BLOCK_TAG.sub(" ", markup[:_MAX_MARKUP_LENGTH])))


def iso_date(written: str) -> str | None:
    """The ISO date of an ISO time, an RFC 822 time or an English or CJK date. None for others, such as `2 days ago`."""
    try:
        if re.match(r"\d{4}-\d\d-\d\d", written):
            return date.fromisoformat(written[:10]).isoformat()
        if numbers := re.fullmatch(r"(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", written):
            return date(*map(int, numbers.groups())).isoformat()
        parts = parsedate_tz(written if ":" in written else f"{written.replace('Sept ', 'Sep ')} 00:00")
        return date(*parts[:3]).isoformat() if parts and re.search(r"\d{4}", written) else None
    except (ValueError, OverflowError):
        return None


def split_leading_date(snippet: str) -> tuple[str, str | None]:
    """A snippet without the date that leads it, and that date."""
    lead = _DATE_LEAD.match(snippet)
    published = iso_date(lead[1]) if lead else None
    return (snippet[lead.end() :], published) if lead and published else (snippet, None)


def date_of_timestamp(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, timezone.utc).date().isoformat() if seconds and 0 < seconds < 1e11 else None
