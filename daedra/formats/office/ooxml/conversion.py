"""What every Office converter does: open the package, read until done or stopped, and describe the result."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from ....errors import DeadlineError, ExtractionError, NoTextError
from ....models.source import Conversion, Source
from .blocks import render
from .output import MAX_CHARACTERS, Output, OutputFullError
from .package import Package

_Package = TypeVar("_Package", bound=Package)


def convert_package(source: Source, package_type: type[_Package], read: Callable[[_Package], None]) -> Conversion:
    output = Output(source)
    package = package_type(source.body, output)
    properties = package.root.related("core-properties", "docProps/core.xml").parse_without_namespaces()
    partial = False
    try:
        read(package)
    except DeadlineError as error:
        if not output.blocks:
            raise
        partial = True
        output.notes[f"Reading {error}, so the text ends early."] = None
    except OutputFullError:
        output.notes[f"The text was cut at the limit of {MAX_CHARACTERS:,} characters."] = None
    except RecursionError as error:
        raise ExtractionError("the file is damaged: its content is nested too deeply") from error
    content = render(output.blocks)
    if not content:
        raise NoTextError(" ".join(["The file has no text.", *output.notes]))
    stated = {element.tag: " ".join((element.text or "").split()) for element in properties}
    return Conversion(
        content,
        title=" ".join(output.title.split()) or stated.get("title", ""),
        author=stated.get("creator") or None,
        published=stated.get("created", "")[:10] or None,
        language=stated.get("language") or None,
        links=tuple(output.links),
        notes=tuple(output.notes),
        partial=partial,
    )
