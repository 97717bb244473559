"""Who wrote a page: from its structured data, its meta tags, or else its byline."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile, islice

from ..tree.document import Document, squeeze
from ..tree.node import Node, word_set
from .dates import MONTH_PREFIX
from .sources import creative_works, first, line_of_text, marked_elements, marks_of, name_of

_META_NAMES = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author", "sailthru.author", "byl")
_BYLINE_MARK = re.compile(
    r"author(?!it|iz|is)|auteur|autor(?<![a-z]autor)(?!e[^ns]|es[a-z]|[aou][a-z]|it|iz|is)|byline"
    r"|writer(?<![a-z]writer)|staffwriter"
)
_NAME_MARK = re.compile(r"(?<!\S)(?:user-?)?name(?!\S)")
_WRITTEN = r"(?:written|posted|geschrieben|eingestellt|verfasst|écrit|publié|escrito|ein \w+)"
_BY = rf"(?:{_WRITTEN} )?(?:by|von|par|por|di|door|av|af|przez)"
_AUTHOR_LABEL = r"(?:authors?|autor(?:in|en|a|e)?|auteur|автор|作者|著者)"
_BEFORE_NAME = re.compile(rf"(?:^|\s)(?:{_BY}:?\s|(?:{_AUTHOR_LABEL}|text) ?[:：])|^{_AUTHOR_LABEL}\s", re.IGNORECASE)
_AFTER_NAME = re.compile(
    r"\s(?:on|in|at|am|um|le|el|for|für|updated|published|posted)(?:\s|$)|\s?[|·•»(@<]|\s[-–—/]\s|,?\s\d|\d",
    re.IGNORECASE,
)
_NAME_PARTICLES = word_set("and und et y e & von van der den de del da di du la le bin al")
_NOT_A_NAME = re.compile(
    r"(?:the |topic |thread |post )?(?:authors?|autor(?:in|en)?|auteur|about|über|by|von|share|follow|posted"
    r"|published|updated|written|veröffentlicht|publiziert|artikel|stand|\w+tag|mittwoch"
    rf"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:mon|tue|wed|thu|fri|sat|sun),? (?:{MONTH_PREFIX}))\b",
    re.IGNORECASE,
)
_NOT_A_PERSON = re.compile(r"^@|\w\.[a-z]{2,3}(?:\s|$)|\b(?:GmbH|e\. ?V\.|Inc\b|Ltd\b)")
_CONTROLS = word_set("button label option select")
_ELEMENTS_AFTER_HEADING = 30
_MAX_NAME_WORDS = 10
_MAX_INITIALS = 2


def author(document: Document, site_name: str | None) -> str | None:
    cited = [node.attrs.get("content") for node in document.all("meta") if node.attrs.get("name") == "citation_author"]
    if any(cited):
        return first(["; ".join(filter(None, cited))])
    stated = [*_json_ld_authors(document), *map(document.meta.get, _META_NAMES)]
    names = [_without_label(squeeze(name)) for name in stated if name and "://" not in name]
    # Many sites name themselves as the author of every page, so a person in the byline comes before that.
    people = [
        name for name in names if name.casefold() != (site_name or "").casefold() and not _NOT_A_PERSON.search(name)
    ]
    return first(people) or first(_bylines(document)) or first(names)


def _json_ld_authors(document: Document) -> Iterator[str]:
    named = {name_of(item.get("@id")): name_of(item) for item in document.json_ld if "name" in item and "@id" in item}
    for item in creative_works(document):
        people = item.get("author")
        found = (
            name_of(person) or (named.get(name_of(person.get("@id")), "") if isinstance(person, dict) else "")
            for person in (people if isinstance(people, list) else [people])
        )
        yield ", ".join(dict.fromkeys(name for name in found if name and "://" not in name))


def _bylines(document: Document) -> Iterator[str]:
    for text in _byline_texts(document):
        name = _name_in(text)
        words = name.split()
        # A single word may be a user name in lower case. Several must look like people's names.
        looks_like_names = len(words) == 1 or all(not word[0].islower() or word in _NAME_PARTICLES for word in words)
        if len(name) > 1 and len(words) <= _MAX_NAME_WORDS and looks_like_names and not _NOT_A_NAME.match(name):
            yield name


def _name_in(byline: str) -> str:
    return _AFTER_NAME.split(_without_label(byline), maxsplit=1)[0].strip(" ,.:;").replace(" ,", ",")


def _byline_texts(document: Document) -> Iterator[str]:
    yield from map(_byline_text, marked_elements(document, _BYLINE_MARK, tag=""))
    # A byline without any class is known by its first word, and by standing just after the heading.
    headings = document.all("h1")
    if not headings:
        return
    after_heading = dropwhile(lambda node: node is not headings[0], document.body.elements())
    for node in islice(after_heading, 1, _ELEMENTS_AFTER_HEADING):
        text = _byline_text(node)
        # A list may be sorted "By Price".
        if _BEFORE_NAME.match(text) and not any(each.tag in _CONTROLS for each in islice(node.elements(), 3)):
            name = _name_in(text)
            # A user name in lower case has an element of its own, as the second word of "By default" has not.
            if not name.islower() or name in map(line_of_text, node.elements()):
                yield text


def _byline_text(node: Node) -> str:
    """The element's text, without the profile or the further fields that follow the name."""
    text = line_of_text(node)
    inside = list(node.elements())[1:] if text else []
    names = [line_of_text(each) for each in inside if _NAME_MARK.search(marks_of(each))]
    if any(names) and _without_label(text) == text:
        return ", ".join(dict.fromkeys(filter(None, names)))
    for term in [line_of_text(each) for each in inside if each.tag == "dt"][1:2]:
        text = text.partition(f" {term}")[0] if term else text
    # An initial stands in for a missing picture.
    for initials in {line_of_text(each) for each in inside if "avatar" in marks_of(each)}:
        if 0 < len(initials) <= _MAX_INITIALS:
            text = text.removeprefix(f"{initials} ").removesuffix(f" {initials}")
    return text


def _without_label(text: str) -> str:
    """The text after "By" or "Author:". The "von" within a name such as Ada von Hall is not such a label."""
    label = _BEFORE_NAME.search(text)
    if not label or (
        label.start() and text[: label.start()].replace(" ", "").isalpha() and "by" not in label[0].lower()
    ):
        return text
    return text[label.end() :].strip()
