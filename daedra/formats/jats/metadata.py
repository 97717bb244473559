"""The authors and the date of an article."""

from __future__ import annotations

from xml.etree.ElementTree import Element


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def full_name(name: Element) -> str:
    parts = [text_of(name.find(tag)) for tag in ("given-names", "surname", "suffix")]
    return " ".join(filter(None, parts)) or text_of(name)


def authors_of(meta: Element | None) -> list[str]:
    authors = []
    for contributor in [] if meta is None else meta.findall("contrib-group/contrib"):
        if contributor.get("contrib-type", "author") != "author":
            continue
        for path in ("name", "string-name", "name-alternatives/name", "collab"):
            found = contributor.find(path)
            if found is not None:
                # A group may list all its members inside its own element.
                authors.append((found.text or "").strip() or full_name(found))
                break
    return authors


def published_date(meta: Element | None) -> str | None:
    """The earliest date that is complete, or else the earliest of any kind."""
    dates = []
    for element in [] if meta is None else meta.findall("pub-date"):
        parts = []
        for tag in ("year", "month", "day"):
            digits = text_of(element.find(tag))
            if not digits.isdecimal():
                break
            parts.append(digits.zfill(2))
        if parts:
            dates.append("-".join(parts))
    return min(dates, key=lambda date: (-len(date), date), default=None)
