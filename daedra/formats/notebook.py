"""Jupyter notebooks: their text, their code, and the text of each output."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .. import markdown
from ..errors import ExtractionError, TooLargeError
from ..markdown.outline import Layout
from ..models.source import Conversion, ReadOptions, Source
from .text import from_markdown

#: The most lists, objects and strings in a notebook. Each takes up to 30 times the memory of its JSON.
MAX_VALUES = 2_000_000
_DATA_ADDRESS = re.compile(r"data:[\w.+-]{1,40}/[\w.+-]{1,40};base64,[A-Za-z0-9+/=]+(?:\n[A-Za-z0-9+/=]+(?=[\n\"')]))*")
_LONG_WORD = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{1000,}=*")
_FENCE_MARK = re.compile(r"`{3,}|~{3,}")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# What Python prints for an object that has no text of its own.
_OBJECT_NAME = re.compile(r"<[\w.]+ (?:object|at 0x)[^<>]*>")
# pandas fits the text of a table to 80 columns, and ends it with its size if that left something out.
_SHORTENED_TABLE = re.compile(r"\.\.\.|\[\d+ rows x \d+ columns\]$")
_PICTURE = "*[A picture is left out.]*"


def convert(source: Source) -> Conversion:
    _check_size(source.body)
    try:
        notebook = json.loads(source.body)
    except ValueError as error:
        raise ExtractionError(f"the notebook is damaged: it is not valid JSON ({error})") from error
    try:
        blocks = _blocks(notebook, source)
    except (AttributeError, TypeError) as error:
        raise ExtractionError("the notebook is damaged: a list or an object in it is another kind of value") from error
    content = _DATA_ADDRESS.sub("data:...", "\n\n".join(block for block in blocks if block.strip()))
    return from_markdown(content, source)


def _blocks(notebook: dict[str, Any], source: Source) -> list[str]:
    metadata = notebook.get("metadata") or {}
    language = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language", "")
    blocks: list[str] = []
    # Version 3 of the format keeps its cells in worksheets, and their code under `input`.
    for sheet in notebook.get("worksheets", [notebook]):
        if "cells" not in sheet:
            raise ExtractionError("the notebook is damaged: it has no list of cells")
        for cell in sheet["cells"]:
            source.deadline.check()
            blocks += _cell_blocks(cell, language, source)
    return blocks


def _check_size(body: bytes) -> None:
    """Counted before parsing, so brackets in a string count too. So does each line within a string."""
    strings = (body.count(b'"') - body.count(b'\\"')) // 2
    if body.count(b"[") + body.count(b"{") + max(strings, body.count(b"\\n")) > MAX_VALUES:
        raise TooLargeError(f"the notebook has more than {MAX_VALUES:,} lists, objects and lines; clear its outputs")


def _cell_blocks(cell: dict[str, Any], language: str, source: Source) -> Iterator[str]:
    text = _joined(cell.get("source") or cell.get("input"))
    if cell.get("cell_type") == "markdown":
        yield _with_fence_closed(text, source)
    elif cell.get("cell_type") == "heading":
        yield markdown.heading(cell.get("level", 1), text)
    elif text:
        yield markdown.fence(text, language if cell.get("cell_type") == "code" else "")
    for output in cell.get("outputs", ()):
        source.deadline.check()
        yield _output_block(output, source)


def _with_fence_closed(text: str, source: Source) -> str:
    """In Jupyter a block of code ends with its cell. Left open here, it would take in the cells after it."""
    if not _FENCE_MARK.search(text):
        return text
    followed = f"{text}\n\nnext cell"
    fence = Layout(followed, deadline=source.deadline).fence_around(len(followed) - 1)
    mark = _FENCE_MARK.search(text, fence.start) if fence else None
    return f"{text}\n{mark[0]}" if mark else text


def _output_block(output: dict[str, Any], source: Source) -> str:
    data = output.get("data", {})
    for media_type in ("text/markdown", "text/latex"):
        if media_type in data:
            return _with_fence_closed(_joined(data[media_type]), source)
    if any(media_type.startswith("image/") for media_type in data) or "png" in output:
        return _PICTURE
    if "application/json" in data:
        return markdown.fence(json.dumps(data["application/json"], ensure_ascii=False), "json")
    text = _joined(output.get("text") or data.get("text/plain"))
    if _OBJECT_NAME.fullmatch(text) and "text/html" in data:
        text = ""
    html = _joined(data.get("text/html"))
    prefers_html = html and (not text or ("<table" in html and _SHORTENED_TABLE.search(text)))
    if prefers_html and (converted := _html_as_markdown(html, source)):
        return converted
    if "ename" in output:
        text = f"{output['ename']}: {output.get('evalue', '')}"
    if not text:
        return f"*[An output of type {markdown.escape(', '.join(data))} is left out.]*" if data else ""
    # A progress bar writes over its line after each carriage return, so only the last state was visible.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _TERMINAL_COLOUR.sub("", text).split("\n"))
    return markdown.fence(_LONG_WORD.sub(_without_base64, "\n".join(lines)), "output")


def _without_base64(word: re.Match[str]) -> str:
    """A long number or a sequence of genes stays. Base64 has digits and letters of both cases."""
    text = word[0]
    is_base64 = text != text.lower() and text != text.upper() and any(map(str.isdigit, text))
    return f"[{len(text):,} characters of base64 are left out]" if is_base64 else text


def _html_as_markdown(text: str, source: Source) -> str:
    from .html import convert as html

    body = text.encode(errors="replace")
    return html.convert(replace(source, body=body, charset="utf-8", options=ReadOptions(full=True))).content


def _joined(text: str | list[str] | None) -> str:
    return "".join(text or "").rstrip()
