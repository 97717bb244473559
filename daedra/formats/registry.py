"""The formats that daedra reads.

To add one:

1. Write a module in this package with `convert(source: Source) -> Conversion`. `models/source.py` states the contract,
   and `text.py` is a short example.
2. Add a `Format` to `_ALL` below. A text format is then recognised by its media types and extensions.
3. If its files have a signature, recognise that: in `sniff` in `sniffing.py`, or in `containers.py` if they are zip
   archives or OLE files. Remove it from the tables of unsupported content there, if it is listed.
4. Add it to the table of formats in `docs/formats.md`.
"""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from functools import partial
from importlib.util import resolve_name

from ..models.source import Conversion, Source
from ..runtime.preloading import preload


@dataclass(frozen=True, kw_only=True)
class Format:
    #: The value of `Page.format`.
    name: str
    #: What messages call it.
    label: str
    #: The converter's module, relative to this package. It is imported on first use.
    module: str
    #: The usual one comes first.
    media_types: tuple[str, ...]
    extensions: tuple[str, ...]
    #: Whether its files can always be told by their content. If so, a media type or a file name alone is not trusted.
    has_signature: bool = True
    #: Whether the converter returns Markdown. In other text, `#` starts no heading.
    gives_markdown: bool = True
    #: Large modules that the converter imports only when it runs.
    late_imports: tuple[str, ...] = ()

    def convert(self, source: Source) -> Conversion:
        for name in (self.module, *self.late_imports):
            preload(resolve_name(name, __package__), source.deadline.check)
        conversion: Conversion = importlib.import_module(self.module, __package__).convert(source)
        return conversion


def _legacy_format(name: str, *, media_types: tuple[str, ...], extensions: tuple[str, ...]) -> Format:
    return Format(
        name=name, label=name.upper(), module=".office.legacy", media_types=media_types, extensions=extensions
    )


# These are given as they are, so they have neither a signature nor Markdown.
_text_format = partial(
    Format, module=".text", late_imports=("..runtime.soup",), has_signature=False, gives_markdown=False
)

_OOXML = "application/vnd.openxmlformats-officedocument"
_ODF = "application/vnd.oasis.opendocument"

_ALL = (
    Format(
        name="html",
        label="HTML",
        module=".html.convert",
        late_imports=("..runtime.soup",),
        media_types=("text/html", "application/xhtml+xml"),
        extensions=("html", "htm", "xhtml"),
        has_signature=False,
    ),
    Format(
        name="markdown",
        label="Markdown",
        module=".text",
        late_imports=("..runtime.soup",),
        media_types=("text/markdown", "text/x-markdown"),
        extensions=("md", "markdown", "mdx"),
        has_signature=False,
    ),
    _text_format(
        name="text",
        label="plain text",
        media_types=(
            "text/plain",
            "application/javascript",
            "application/x-javascript",
            "application/typescript",
            "application/yaml",
            "application/x-yaml",
            "application/toml",
            "application/sql",
            "application/x-sh",
            "application/x-tex",
        ),
        # Unknown text is plain text anyway. These are listed because their files may start with an HTML tag.
        extensions=(
            "txt",
            "text",
            "log",
            "rst",
            "vue",
            "svelte",
            "astro",
            "jsx",
            "tsx",
            "erb",
            "hbs",
            "jinja",
            "j2",
            "twig",
        ),
    ),
    _text_format(
        name="json",
        label="JSON",
        module=".json",
        media_types=("application/json", "text/json", "application/x-ndjson"),
        extensions=("json", "jsonl", "ndjson", "geojson"),
    ),
    _text_format(
        name="csv",
        label="CSV",
        media_types=("text/csv", "application/csv", "text/tab-separated-values"),
        extensions=("csv", "tsv"),
    ),
    _text_format(
        name="xml",
        label="XML",
        media_types=("application/xml", "text/xml"),
        extensions=("xml", "xsd", "xsl", "svg"),
    ),
    Format(
        name="feed",
        label="a feed",
        module=".feed",
        media_types=("application/rss+xml", "application/atom+xml"),
        extensions=("rss", "atom"),
    ),
    Format(
        name="jats",
        label="a JATS article",
        module=".jats",
        media_types=("application/jats+xml",),
        extensions=("nxml",),
        has_signature=False,
    ),
    Format(
        name="pdf",
        label="PDF",
        module=".pdf.convert",
        media_types=("application/pdf", "application/x-pdf"),
        extensions=("pdf",),
    ),
    Format(
        name="docx",
        label="DOCX",
        module=".office.docx",
        media_types=(f"{_OOXML}.wordprocessingml.document",),
        extensions=("docx", "docm", "dotx", "dotm"),
    ),
    Format(
        name="xlsx",
        label="XLSX",
        module=".office.xlsx",
        media_types=(f"{_OOXML}.spreadsheetml.sheet",),
        extensions=("xlsx", "xlsm", "xltx", "xltm"),
    ),
    Format(
        name="pptx",
        label="PPTX",
        module=".office.pptx",
        media_types=(f"{_OOXML}.presentationml.presentation",),
        extensions=("pptx", "pptm", "ppsx", "potx"),
    ),
    _legacy_format("doc", media_types=("application/msword",), extensions=("doc",)),
    _legacy_format("xls", media_types=("application/vnd.ms-excel",), extensions=("xls",)),
    _legacy_format(
        "xlsb", media_types=("application/vnd.ms-excel.sheet.binary.macroenabled.12",), extensions=("xlsb",)
    ),
    _legacy_format("ppt", media_types=("application/vnd.ms-powerpoint",), extensions=("ppt", "pps")),
    _legacy_format("rtf", media_types=("application/rtf", "text/rtf"), extensions=("rtf",)),
    _legacy_format(
        "odt", media_types=(f"{_ODF}.text", f"{_ODF}.text-template", f"{_ODF}.text-master"), extensions=("odt", "ott")
    ),
    _legacy_format(
        "ods", media_types=(f"{_ODF}.spreadsheet", f"{_ODF}.spreadsheet-template"), extensions=("ods", "ots")
    ),
    _legacy_format(
        "odp", media_types=(f"{_ODF}.presentation", f"{_ODF}.presentation-template"), extensions=("odp", "otp")
    ),
    _legacy_format("epub", media_types=("application/epub+zip",), extensions=("epub",)),
    Format(
        name="ipynb",
        label="a Jupyter notebook",
        module=".notebook",
        media_types=("application/x-ipynb+json",),
        extensions=("ipynb",),
        has_signature=False,
    ),
    Format(
        name="eml",
        label="an e-mail or MHTML file",
        module=".mail",
        media_types=("message/rfc822", "multipart/related", "application/x-mimearchive", "application/mbox"),
        extensions=("eml", "mbox", "mht", "mhtml"),
    ),
    Format(
        name="subtitles",
        label="subtitles",
        module=".subtitles",
        media_types=("text/vtt", "application/x-subrip"),
        extensions=("vtt", "srt"),
        gives_markdown=False,
    ),
    Format(
        name="image",
        label="an image",
        module=".image",
        media_types=("image/png", "image/jpeg", "image/tiff", "image/gif", "image/webp", "image/jp2"),
        extensions=(),
    ),
)

FORMATS = {entry.name: entry for entry in _ALL}
BY_MEDIA_TYPE = {media_type: entry for entry in _ALL for media_type in entry.media_types}
BY_EXTENSION = {extension: entry for entry in _ALL for extension in entry.extensions}


def gives_markdown(format_name: str) -> bool:
    """Whether a page of this format has Markdown as its content. One of an unknown format is taken to."""
    return format_name not in FORMATS or FORMATS[format_name].gives_markdown
