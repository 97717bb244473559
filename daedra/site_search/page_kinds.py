"""Pages that repeat the words of a question without being its answer: indexes, release notes, older versions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

_INDEX_WEIGHT = 0.3
_RELEASE_NOTES_WEIGHT = 0.6
_OTHER_VERSION_WEIGHT = 0.6

_INDEX_PATH = re.compile(r"/(?:genindex[^/]*|py-modindex|bookindex|contents|toc|sitemap)(?:\.\w+)?/?$")
_RELEASE_NOTES = re.compile(r"what.?s.?new|change.?log|rel(?:ease)?.?notes|/(?:changes|releases?)\b|\brelease[- ]\d")
_ASKS_ABOUT_RELEASES = re.compile(
    r"\b(?:versions?|releases?d?|changelog|changed|added|introduced in|new in|deprecated)\b"
)
_VERSION_FOLDER = re.compile(
    r"/(v?\d{1,2}(?:\.(?:\d{1,3}|x)){0,2}|latest|stable|current|dev(?:el)?|next|nightly)(?=/.)"
)
_CURRENT = ("stable", "current", "latest")


def page_weights(urls: Mapping[int, str], question: str) -> dict[int, float]:
    """For each page that matches the question, a factor of at most 1 for its passages' scores."""
    question = question.lower()
    asked_words = {word.strip(".").removeprefix("v") for word in re.findall(r"[\w.]+", question)}
    wants_release_notes = bool(_ASKS_ABOUT_RELEASES.search(question))
    weights = {}
    versions: dict[str, dict[int, str]] = {}
    for page_id, url in urls.items():
        path = urlsplit(url).path.lower()
        weights[page_id] = 1.0
        if _INDEX_PATH.search(path):
            weights[page_id] = _INDEX_WEIGHT
        elif _RELEASE_NOTES.search(path) and not wants_release_notes:
            weights[page_id] = _RELEASE_NOTES_WEIGHT
        folder = _VERSION_FOLDER.search(path)
        versions.setdefault(_VERSION_FOLDER.sub("", path, count=1), {})[page_id] = folder[1] if folder else ""
    for same_page in versions.values():
        preferred = max(same_page.values(), key=lambda version: _preference(version, asked_words))
        for page_id, version in same_page.items():
            if version != preferred:
                weights[page_id] *= _OTHER_VERSION_WEIGHT
    return weights


def _preference(version: str, asked_words: set[str]) -> tuple[bool, bool, list[int]]:
    """Highest for the version that the question names, then the current one, then the highest number."""
    is_asked_for = version.removeprefix("v") in asked_words
    is_current = version == "" or version in _CURRENT
    return is_asked_for, is_current, [int(number) for number in re.findall(r"\d+", version)]
