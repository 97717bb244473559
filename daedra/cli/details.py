"""A search result's details as lines for the terminal."""

from __future__ import annotations

from ..models.details import Details, byline

_COUNTED = {
    "citations": "citation",
    "editions": "edition",
    "votes": "vote",
    "answers": "answer",
    "comments": "comment",
    "stars": "star",
}
_LINKS = {"pdf_url": "PDF", "image_url": "Image", "thumbnail_url": "Thumbnail", "discussion_url": "Discussion"}


def detail_lines(details: Details, description: str) -> list[str]:
    """One line of facts, unless the description has them all, and then a line for each link."""
    facts = [
        "RETRACTED" if details.get("retracted") else "",
        "" if byline(details) == description else byline(details),
        *(str(details.get(name, "")) for name in ("creator", "publisher", "language")),
        f"{details['width']}x{details['height']}" if "width" in details and "height" in details else "",
        *(_counted(details.get(name), noun) for name, noun in _COUNTED.items()),
        "one accepted" if details.get("accepted") else "",
        details.get("license", ""),
        ", ".join(details.get("tags", ())),
    ]
    links = [f"{label}: {details.get(name)}" for name, label in _LINKS.items() if name in details]
    if all(fact in description for fact in facts):
        return links
    return [" | ".join(fact for fact in facts if fact), *links]


def _counted(count: object, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}" if isinstance(count, int) else ""
