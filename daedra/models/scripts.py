"""What the conversion of an HTML page found out about its scripts. The routes decide by this, and parse nothing."""

from __future__ import annotations

from typing import NamedTuple


class Docsify(NamedTuple):
    """Where a docsify site keeps its files."""

    #: With the final slash.
    folder: str
    homepage: str


class SourceFiles(NamedTuple):
    """The addresses of the files that a page's scripts would show."""

    #: What the page's relative addresses are resolved against.
    base: str | None
    docsify: Docsify | None
    #: The same page as Markdown.
    markdown: str | None
    #: An OpenAPI file.
    specification: str | None
    #: A script of Swagger UI that names the OpenAPI file.
    swagger_initializer: str | None


class ScriptReport(NamedTuple):
    runs_scripts: bool = False
    #: Without its scripts, the page shows nothing, or only a notice such as "Loading".
    is_shell: bool = False
    #: The page shows places that its scripts have yet to fill.
    has_placeholders: bool = False
    source_files: SourceFiles | None = None

    @property
    def is_unfinished(self) -> bool:
        return self.is_shell or self.has_placeholders
