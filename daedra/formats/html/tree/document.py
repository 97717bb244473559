"""A parsed page, with its elements indexed by tag and its embedded JSON read on demand."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import urljoin, urlsplit

from ....runtime.deadline import Deadline
from .node import Node, word_set
from .parser import parse_indexed

NEVER_TEXT = word_set(
    "annotation audio canvas datalist head iframe noembed script select style svg template textarea title video"
)
NOT_SHOWN = NEVER_TEXT | {"noscript"}
# A JSON value of two characters can take a hundred bytes of memory, so values are limited as well as the page's size.
_MAX_JSON_VALUES = 1_000_000
_MAX_JSON_LD_VALUES = 200_000
_FOLDER = re.compile(r"https?://[^/?#]{1,300}/(?:[^?#]{0,300}/)?(?=[^/?#]*(?:[?#]|\Z))")
_PLAIN_HOST = re.compile(r"https?://[\w.:-]+/", re.ASCII)
_PLAIN_REFERENCE = re.compile(r"(?P<path>[\w.-][\w./-]{0,300})(?P<fragment>#[\w.-]+)?", re.ASCII)
_JSON_START = re.compile(r"\{|\[(?=\s*\{)")
_LAST_COMMA = re.compile(r",(?=\s*[}\]])")


class Document:
    def __init__(self, text: str, deadline: Deadline, url: str | None = None) -> None:
        self.url = url
        self.deadline = deadline
        tree = parse_indexed(text, deadline)
        self._by_tag: dict[str, list[Node]] = tree.by_tag
        self._by_attribute = tree.by_attribute
        self._by_value: dict[str, dict[str, list[Node]]] = {}
        self.root = self._by_tag["html"][0]
        self.body = self._by_tag["body"][0]
        stated_base = next((node.attrs["href"] for node in self.all("base") if "href" in node.attrs), None)
        #: What the page's relative addresses are resolved against.
        self.base = (stated_base and web_address(url, stated_base)) or url

    def close(self) -> None:
        """Take the tree apart, so that its memory is freed at once and not at the next garbage collection."""
        for nodes in self._by_tag.values():
            for node in nodes:
                node.children.clear()
        self._by_tag.clear()

    def all(self, tag: str) -> list[Node]:
        return self._by_tag.get(tag, [])

    def having(self, attribute: str) -> list[Node]:
        """The elements that the page wrote with this attribute."""
        return self._by_attribute.get(attribute, [])

    def by_value(self, attribute: str) -> dict[str, list[Node]]:
        """The same elements by the attribute's value in lower case. Most share theirs, so it is examined only once."""
        if attribute not in self._by_value:
            found = self._by_value[attribute] = defaultdict(list)
            for node in self.having(attribute):
                found[node.attrs.get(attribute, "").lower()].append(node)
        return self._by_value[attribute]

    def attribute_names(self) -> list[str]:
        return list(self._by_attribute)

    def with_class(self, *parts: str) -> list[Node]:
        """The elements whose `class`, as the page wrote it but in lower case, has one of these texts in it."""
        by_class, all_classes = self._classes
        found: dict[str, None] = {}
        for part in parts:
            end = 0
            while (position := all_classes.find(part, end)) >= 0:
                end = all_classes.index("\0", position)
                found[all_classes[all_classes.rfind("\0", 0, position) + 1 : end]] = None
        return [node for classes in found for node in by_class[classes]]

    @cached_property
    def _classes(self) -> tuple[dict[str, list[Node]], str]:
        """The elements by their `class`, and all its values as one text, which is far quicker to search than each."""
        by_class = self.by_value("class")
        # The parser lets no page hold this character.
        return by_class, "\0".join([*by_class, ""])

    @cached_property
    def by_id(self) -> dict[str, Node]:
        """The first element with each id."""
        return {node.attrs["id"]: node for node in reversed(self.having("id")) if node.attrs.get("id")}

    def count_elements(self) -> int:
        return sum(map(len, self._by_tag.values()))

    def shows_more_than(self, characters: int) -> bool:
        """Whether a browser that runs no script shows more text than this. Stops counting once it knows."""
        for item in self.body.walk(NOT_SHOWN):
            if isinstance(item, str) and not item.isspace():
                characters -= len(squeeze(item))
                if characters < 0:
                    return True
        return False

    def style_sheets(self) -> list[str]:
        """The CSS that the page itself holds for screens."""
        return [node.text() for node in self.all("style") if node.attrs.get("media", "all") in ("all", "screen")]

    def programs(self) -> list[Node]:
        """The `script` elements, without those that only hold JSON."""
        return [node for node in self.all("script") if "json" not in node.attrs.get("type", "")]

    @cached_property
    def meta(self) -> dict[str, str]:
        """The first non-empty content of each meta name, in lower case."""
        found: dict[str, str] = {}
        for node in self.all("meta"):
            if content := squeeze(node.attrs.get("content", "")):
                for attribute in ("name", "property", "itemprop", "http-equiv"):
                    if attribute in node.attrs:
                        found.setdefault(node.attrs[attribute].strip().lower(), content)
        return found

    @cached_property
    def json_ld_scripts(self) -> list[Any]:
        """The value of each JSON-LD script, or None where it is broken. One that would pass the limit is left out."""
        scripts = []
        values_left = _MAX_JSON_LD_VALUES
        for node in self.all("script"):
            if "ld+json" in node.attrs.get("type", "").lower():
                self.deadline.check()
                text = node.text()
                if (values := _most_json_values(text)) <= values_left:
                    values_left -= values
                    scripts.append(_read_json_ld(text))
        return scripts

    @cached_property
    def json_ld(self) -> list[dict[str, Any]]:
        """Every JSON-LD object, nested ones included, in the order written."""
        return list(objects_in(self.json_ld_scripts))


def squeeze(text: str) -> str:
    """The text with each run of white space made one space, and none at its ends."""
    return " ".join(text.split())


def absolute(base: str | None, reference: str) -> str | None:
    """None if the reference is no address at all."""
    try:
        if (plain := _PLAIN_REFERENCE.fullmatch(reference)) and (folder := _FOLDER.match(base or "")):
            return _in_folder(folder[0], plain["path"]) + (plain["fragment"] or "")
        return urljoin(base or "", reference.strip())
    except ValueError:
        return None


@lru_cache(maxsize=2048)
def _in_folder(folder: str, path: str) -> str:
    """`urljoin` is slow, and the pages of one folder link to the same few files again and again."""
    return urljoin(folder, path)


def web_address(base: str | None, reference: str) -> str | None:
    url = absolute(base, reference)
    if url and _PLAIN_HOST.match(url):
        return url
    try:
        return url if url and url.lower().startswith(("http://", "https://")) and urlsplit(url).netloc else None
    except ValueError:
        return None


def read_json(text: str) -> Any:
    """None if the JSON is broken or has too many values, which is no reason to refuse the page."""
    if len(text) > _MAX_JSON_VALUES and _most_json_values(text) > _MAX_JSON_VALUES:
        return None
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _most_json_values(text: str) -> int:
    """Each value but the outermost follows a comma or is the first in its brackets."""
    return 1 + text.count(",") + text.count("[") + text.count("{")


def _read_json_ld(text: str) -> Any:
    """Templates wrap it in a comment or a CDATA section, end it with a semicolon, or leave a last comma in it."""
    if (value := read_json(text)) is not None:
        return value
    text = text.replace("<![CDATA[", "").replace("]]>", "")
    start, end = _JSON_START.search(text), max(text.rfind("}"), text.rfind("]")) + 1
    return read_json(_LAST_COMMA.sub("", text[start.start() : end])) if start else None


def objects_in(data: Any) -> Iterator[dict[str, Any]]:
    pending = [data]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending += reversed(item.values())
        elif isinstance(item, list):
            pending += reversed(item)


def types_of(item: dict[str, Any]) -> str:
    """The schema.org types of a JSON-LD object, as one string in lower case."""
    kinds = item.get("@type")
    return " ".join(kind for kind in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(kind, str)).lower()


def json_text(value: Any) -> str:
    """Empty unless the value is a text. Encoding drops the lone surrogates that JSON escapes can hold."""
    return value.encode(errors="ignore").decode() if isinstance(value, str) else ""
