"""The file that a script page says it shows: its Markdown twin, a docsify route's file, or an API's specification."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urldefrag

from ..metadata.addresses import base_url
from ..tree.document import Document, absolute

_DOCSIFY_OPTION = r"""\b{}["']?\s*:\s*["']([^"'\n]*)["']"""
_SWAGGER_CALL = re.compile(r"\bSwaggerUI(?:Bundle)?\s*\(")
_SWAGGER_URL = re.compile(r"""(?<![\w.])url["']?\s*:\s*["'`]([^"'`\s{}]+)["'`]""")
_REDOC_CALL = re.compile(r"""\bRedoc\.init\(\s*["'`]([^"'`\s{}]+)["'`]""")


class Docsify(NamedTuple):
    """Where a docsify site keeps its files."""

    #: With the final slash.
    folder: str
    homepage: str

    def file_of(self, route: str) -> str | None:
        """The address of the Markdown for a route such as `#/guide/start?id=install`."""
        path = route.lstrip("#!/").partition("?")[0]
        if not path:
            path = self.homepage
        elif path.endswith("/"):
            path += "README.md"
        elif not path.endswith(".md"):
            path += ".md"
        return absolute(self.folder, path)


def markdown_twin(document: Document, url: str) -> str | None:
    for node in document.all("link"):
        is_alternate = "alternate" in node.attrs.get("rel", "").lower().split()
        if is_alternate and "markdown" in node.attrs.get("type", "").lower() and node.attrs.get("href"):
            return absolute(base_url(document, url), node.attrs["href"])
    return None


def docsify(document: Document, url: str) -> Docsify | None:
    code = inline_code(document)
    if "$docsify" not in code and not any("docsify" in node.attrs.get("src", "") for node in document.all("script")):
        return None
    base_path = re.search(_DOCSIFY_OPTION.format("basePath"), code)
    homepage = re.search(_DOCSIFY_OPTION.format("homepage"), code)
    folder = absolute(urldefrag(url).url, base_path[1].rstrip("/") + "/" if base_path and base_path[1] else "./")
    return Docsify(folder, homepage[1] if homepage else "README.md") if folder else None


def specification(document: Document, url: str, code: str) -> str | None:
    """The OpenAPI file that a Redoc element names, or else a call of Redoc or Swagger UI in `code`."""
    references = [node.attrs.get("spec-url") for node in document.all("redoc")]
    references += _REDOC_CALL.findall(code)
    swagger_call = _SWAGGER_CALL.search(code)
    if swagger_call:
        references += _SWAGGER_URL.findall(code, swagger_call.end())
    reference = next(filter(None, references), None)
    return absolute(base_url(document, url), reference) if reference else None


def shown_specification(document: Document, url: str) -> str | None:
    """The OpenAPI file that a rendered Swagger UI links to under its title."""
    for node in document.all("span"):
        if node.attrs.get("class") == "url" and node.parent and node.parent.attrs.get("href"):
            return absolute(base_url(document, url), node.parent.attrs["href"])
    return None


def swagger_initializer(document: Document, url: str) -> str | None:
    """Swagger UI's own distribution keeps its settings in a script file."""
    for node in document.all("script"):
        if re.search(r"swagger-(?:initializer|ui-init)\.js", node.attrs.get("src", "")):
            return absolute(base_url(document, url), node.attrs["src"])
    return None


def inline_code(document: Document) -> str:
    return "\n".join(node.text() for node in document.all("script"))
