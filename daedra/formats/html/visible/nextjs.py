"""The text of a Next.js page that comes only as data for its scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from typing import Any, NamedTuple

from ..tree.document import Document, json_text, objects_in, read_json
from ..tree.node import word_set

_PUSH = "self.__next_f.push("
# A row is an id and a line of JSON, or else an id, `T`, a length in bytes and that much text.
_ROW_START = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]{1,8}),)?")
_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]+)")
_TAG = re.compile(r"[a-z][a-z0-9]*")
_NOT_CONTENT = word_set("button footer head link meta nav noscript script style svg template title")
_TEXT_KEY = re.compile(r"body|content|html|markdown|text", re.IGNORECASE)
_RICH_TEXT_BLOCK = re.compile(r"block|paragraph|heading.*")
# Shorter text is a label or a teaser.
_MIN_BODY_LENGTH = 200


class _Pending(NamedTuple):
    value: Any
    #: Whether it is among an element's children. Strings elsewhere are the names of routes and settings.
    is_shown: bool = False
    is_markup: bool = False


def next_js_content(document: Document) -> str:
    """HTML for the page's content; empty if the page has no such data."""
    holder = document.by_id.get("__NEXT_DATA__")
    if holder:
        data = read_json(holder.text())
        return "".join(dict.fromkeys(_texts_in_props(data.get("props")))) if isinstance(data, dict) else ""
    return "".join(_server_components(_rows(document)))


def _rows(document: Document) -> dict[str, Any]:
    """The rows of the React Server Components payload, by id. Scripts hold it in pieces that are cut anywhere."""
    scripts = [node.text().strip() for node in document.all("script")]
    pushed = [read_json(text[len(_PUSH) :].rstrip(");")) for text in scripts if text.startswith(_PUSH)]
    payload = "".join([json_text(each[-1]) for each in pushed if isinstance(each, list) and each]).encode()
    rows: dict[str, Any] = {}
    position = 0
    while start := _ROW_START.match(payload, position):
        if start[2]:
            position = start.end() + int(start[2], 16)
            rows[start[1].decode()] = payload[start.end() : position].decode(errors="replace")
        else:
            position = payload.find(b"\n", start.end()) + 1 or len(payload)
            rows[start[1].decode()] = read_json(payload[start.end() : position].decode(errors="replace"))
    return rows


def _server_components(rows: dict[str, Any]) -> Iterator[str]:
    """Each row is written once: where it is first referred to, or else after the rows with lower ids."""
    pending = [_Pending(f"${name}") for name in sorted(rows, key=lambda name: (len(name), name), reverse=True)]
    while pending:
        item = pending.pop()
        match item.value:
            case str(text) if reference := _REFERENCE.fullmatch(text):
                if item.is_shown or not isinstance(rows.get(reference[1]), str):
                    pending.append(item._replace(value=rows.pop(reference[1], None)))
            case str(text) if item.is_shown and (text.startswith("$$") or not text.startswith("$")):
                shown = json_text(text.removeprefix("$"))
                yield shown if item.is_markup else escape(shown)
            case int() | float() if item.is_shown and not isinstance(item.value, bool):
                yield str(item.value)
            case ["$", str(kind), _, dict(props), *_]:
                pending += reversed(_element(kind, props))
            case list(values):
                pending += [item._replace(value=value) for value in reversed(values)]
            case dict(fields) if not item.is_shown:
                pending += map(_Pending, reversed(fields.values()))


def _element(kind: str, props: dict[str, Any]) -> list[_Pending]:
    if kind in _NOT_CONTENT or props.get("hidden") is True:
        return []
    content = _Pending(props.get("children"), is_shown=True)
    if isinstance(props.get("dangerouslySetInnerHTML"), dict):
        content = _Pending(props["dangerouslySetInnerHTML"].get("__html"), is_shown=True, is_markup=True)
    href = json_text(props.get("href"))
    tag = "a" if href else kind
    if not _TAG.fullmatch(tag):
        return [content]
    start = f'<{tag} href="{escape(href)}" class="{escape(json_text(props.get("className")))}">'
    end = "" if tag == "br" else f"</{tag}>"
    return [_Pending(start, is_shown=True, is_markup=True), content, _Pending(end, is_shown=True, is_markup=True)]


def _texts_in_props(props: Any) -> Iterator[str]:
    """The older router's data has no fixed shape. Bodies are known by their key, and rich text by its blocks' type."""
    read: set[int] = set()
    for item in objects_in(props):
        if id(item) in read:
            continue
        kind = json_text(item.get("nodeType") or item.get("_type") or item.get("type"))
        if _RICH_TEXT_BLOCK.fullmatch(kind):
            parts = list(objects_in(item))
            read.update(map(id, parts))
            tag = "h2" if kind.startswith("heading") else "p"
            text = "".join([json_text(part.get("text") or part.get("value")) for part in parts])
            yield f"<{tag}>{escape(text)}</{tag}>"
            continue
        for key, value in item.items():
            if isinstance(value, str) and len(value) >= _MIN_BODY_LENGTH and _TEXT_KEY.search(key):
                yield f"<h2>{escape(json_text(item.get('title')))}</h2>"
                yield markup_of(json_text(value))


def markup_of(text: str) -> str:
    """HTML for a text from a page's data, which may be HTML already or have a paragraph on each line."""
    if "</" in text or "<br" in text or "<p>" in text:
        return f"<div>{text}</div>"
    return "".join([f"<p>{line.replace('<', '&lt;')}</p>" for line in text.splitlines()])
