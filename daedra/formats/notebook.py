"""Jupyter notebooks: their text, their code, and the text of each output."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .. import markdown
from ..errors import ExtractionError, NoTextError
from ..models.source import Conversion, ReadOptions, Source
from .text import from_markdown

_DATA_ADDRESS = re.compile(r"data:[\w.+-]{1,40}/[\w.+-]{1,40};base64,[A-Za-z0-9+/=]+")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# What Python prints for an object that has no text of its own.
_OBJECT_NAME = re.compile(r"<[\w.]+ (?:object|at 0x)[^<>]*>")
_PICTURE = "*[A picture is left out.]*"


def convert(source: Source) -> Conversion:
    try:
        notebook = json.loads(source.body)
    except ValueError as error:
        raise ExtractionError(f"the notebook is damaged: it is not valid JSON ({error})") from error
    metadata = notebook.get("metadata") or {}
    language = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language", "")
    blocks: list[str] = []
    # Version 3 of the format keeps its cells in worksheets, and their code under `input`.
    for sheet in notebook.get("worksheets", [notebook]):
        for cell in sheet["cells"]:
            source.deadline.check()
            blocks += _cell_blocks(cell, language, source)
    content = _DATA_ADDRESS.sub("data:...", "\n\n".join(block for block in blocks if block.strip()))
    return from_markdown(content, source)


def _cell_blocks(cell: dict[str, Any], language: str, source: Source) -> Iterator[str]:
    text = _joined(cell.get("source") or cell.get("input"))
    if cell.get("cell_type") == "markdown":
        yield text
    elif cell.get("cell_type") == "heading":
        yield markdown.heading(cell.get("level", 1), text)
    elif text:
        yield markdown.fence(text, language if cell.get("cell_type") == "code" else "")
    for output in cell.get("outputs", ()):
        yield _output_block(output, source)


def _output_block(output: dict[str, Any], source: Source) -> str:
    data = output.get("data", {})
    if any(media_type.startswith("image/") for media_type in data) or "png" in output:
        return _PICTURE
    for media_type in ("text/markdown", "text/latex"):
        if media_type in data:
            return _joined(data[media_type])
    text = _joined(output.get("text") or data.get("text/plain"))
    if "text/html" in data and (not text or _OBJECT_NAME.fullmatch(text)):
        text = ""
        with suppress(NoTextError):
            return _html_as_markdown(_joined(data["text/html"]), source)
    if "ename" in output:
        text = f"{output['ename']}: {output.get('evalue', '')}"
    if not text:
        return f"*[An output of type {markdown.escape(', '.join(data))} is left out.]*" if data else ""
    # A progress bar writes over its line after each carriage return, so only the last state was visible.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in _TERMINAL_COLOUR.sub("", text).split("\n"))
    return markdown.fence("\n".join(lines), "output")


def _html_as_markdown(text: str, source: Source) -> str:
    from .html import convert as html

    body = text.encode(errors="replace")
    return html.convert(replace(source, body=body, charset="utf-8", options=ReadOptions(full=True))).content


def _joined(text: str | list[str] | None) -> str:
    return "".join(text or "").rstrip()
