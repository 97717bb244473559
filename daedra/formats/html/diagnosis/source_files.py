"""The file that a script page says it shows: its Markdown twin, a docsify route's file, or an API's specification."""

from __future__ import annotations

import re

from ....models.scripts import Docsify, SourceFiles
from ..tree.document import Document, absolute
from ..tree.node import Node

_DOCSIFY_OPTION = r"""\b{}["']?\s*:\s*["']([^"'\n]*)["']"""
_SWAGGER_CALL = re.compile(r"\bSwaggerUI(?:Bundle)?\s*\(")
_SWAGGER_URL = re.compile(r"""(?<![\w.])url["']?\s*:\s*["'`]([^"'`\s{}]+)["'`]""")
# Swagger UI's own distribution keeps its settings in a script file.
_SWAGGER_INITIALIZER = re.compile(r"swagger-(?:initializer|ui-init)\.js")
_REDOC_CALL = re.compile(r"""\bRedoc\.init\(\s*["'`]([^"'`\s{}]+)["'`]""")


def source_files(document: Document) -> SourceFiles | None:
    """None if the page names no such file."""
    code = "\n".join(node.text() for node in document.all("script"))
    scripts = [node.attrs.get("src", "") for node in document.all("script")]
    is_docsify = "$docsify" in code or any("docsify" in address for address in scripts)
    docsify = _docsify(document, code) if is_docsify else None
    specifications = [node.attrs.get("spec-url") for node in document.all("redoc")] + [specification_in(code)]
    references = (
        next((node.attrs["href"] for node in document.all("link") if _is_markdown_twin(node)), None),
        next(filter(None, specifications), None),
        next(filter(_SWAGGER_INITIALIZER.search, scripts), None),
    )
    markdown, specification, initializer = (each and absolute(document.base, each) for each in references)
    if docsify or markdown or specification or initializer:
        return SourceFiles(document.base, docsify, markdown, specification, initializer)
    return None


def specification_in(code: str) -> str | None:
    """The address, as written, that a script passes to Redoc or Swagger UI."""
    # Looking for the plain names first is far quicker than the patterns, and few pages have them.
    found = _REDOC_CALL.search(code) if "Redoc.init" in code else None
    if not found and "SwaggerUI" in code and (call := _SWAGGER_CALL.search(code)):
        found = _SWAGGER_URL.search(code, call.end())
    return found[1] if found else None


def shown_specification(document: Document) -> str | None:
    """The OpenAPI file that a rendered Swagger UI links to under its title."""
    for node in document.all("span"):
        if node.attrs.get("class") == "url" and node.parent and node.parent.attrs.get("href"):
            return absolute(document.base, node.parent.attrs["href"])
    return None


def _is_markdown_twin(link: Node) -> bool:
    is_markdown = "markdown" in link.attrs.get("type", "").lower() and bool(link.attrs.get("href"))
    return is_markdown and "alternate" in link.attrs.get("rel", "").lower().split()


def _docsify(document: Document, code: str) -> Docsify | None:
    base_path = re.search(_DOCSIFY_OPTION.format("basePath"), code)
    homepage = re.search(_DOCSIFY_OPTION.format("homepage"), code)
    folder = absolute(document.url, base_path[1].rstrip("/") + "/" if base_path and base_path[1] else "./")
    return Docsify(folder, homepage[1] if homepage else "README.md") if folder else None
