"""Checks of callers' arguments, with errors that name the argument and its valid values."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping

from ..errors import InvalidInputError

MAX_SECONDS = 86_400
#: When a page is read in a browser: if it needs one, in any case, or not at all.
RENDER_MODES = ("auto", "always", "never")
#: Called after each page with the number of pages done, the number expected, and the page's address.
OnProgress = Callable[[int, int, str], object]


def shown(value: object) -> str:
    """A value as an error message may quote it: short, and without control characters."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:76]}...{text[-1]}"


def choice(name: str, value: object, valid: Iterable[str], aliases: Mapping[str, str] | None = None) -> str:
    """One of `valid`, typed in any letter case or as one of its `aliases`."""
    options = list(valid)
    typed = value.strip().lower() if isinstance(value, str) else ""
    chosen = (aliases or {}).get(typed, typed)
    if chosen not in options:
        raise InvalidInputError(f"unknown {name} {shown(value)}; valid values: {', '.join(options)}")
    return chosen


def whole_number(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise InvalidInputError(f"{name} must be a whole number from {low} to {high}, not {shown(value)}")
    return value


def seconds(name: str, value: object) -> float:
    # NaN fails the comparison too.
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= MAX_SECONDS:
        raise InvalidInputError(f"{name} must be a number of seconds above 0, up to {MAX_SECONDS}, not {shown(value)}")
    return float(value)


def listed(name: str, value: object) -> tuple[str, ...]:
    """Names or hosts, given as a list or separated by commas or spaces. Repeats are dropped."""
    if value is None:
        return ()
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(item, str) for item in items):
        raise InvalidInputError(f"{name} must be a list of strings, not {shown(value)}")
    return tuple(dict.fromkeys(word for item in items for word in str(item).replace(",", " ").split()))


def optional_text(name: str, value: object) -> str | None:
    """A blank text counts as not given."""
    if value is not None and not isinstance(value, str):
        raise InvalidInputError(f"{name} must be text, not {shown(value)}")
    return (value or "").strip() or None


def texts(name: str, value: object, max_count: int, max_chars: int) -> tuple[str, ...]:
    """A list of texts, or a single one. Blank ones and repeats are dropped."""
    if value is None:
        return ()
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]
    if len(items) > max_count or not all(isinstance(item, str) and len(item) <= max_chars for item in items):
        raise InvalidInputError(
            f"{name} must be a list of at most {max_count} texts, each of at most {max_chars:,} characters, "
            f"not {shown(value)}"
        )
    return tuple(dict.fromkeys(filter(None, (str(item).strip() for item in items))))


def file_path(name: str, value: object) -> str:
    if not isinstance(value, str | bytes | os.PathLike) or "\0" in os.fsdecode(value):
        raise InvalidInputError(f"{name} must be a path, not {shown(value)}")
    return os.fsdecode(value)


def known_names(function: str, given: Iterable[str], valid: Collection[str]) -> None:
    """For a function that takes `**options`, where Python itself does not notice a misspelled name."""
    for name in given:
        if name not in valid:
            raise InvalidInputError(f"{function} has no option {shown(name)}; valid options: {', '.join(valid)}")


def picture_page(options: Mapping[str, object]) -> int:
    """The page that the option `pages` names for a picture. `options` must hold none that narrows a text."""
    for name in ("selector", "section", "query", "find", "start_index", "archive"):
        if options.get(name):
            raise InvalidInputError(f"{name} applies to text, and not to a picture; leave one of the two out")
    if options.get("render") == "never":
        raise InvalidInputError("a picture of a web page needs the browser; leave out render")
    pages = str(options.get("pages") or 1).strip()
    if not re.fullmatch("0*[1-9][0-9]{0,5}", pages):
        raise InvalidInputError(f"a picture shows one page, so pages must be one number, such as 3, not {shown(pages)}")
    return int(pages)
