"""The registry of formats. To add one, write its converter, list it here, and give sniffing.py its signature."""

from __future__ import annotations

import importlib
from dataclasses import dataclass

from ..models.source import Conversion, Source


@dataclass(frozen=True)
class Format:
    #: As in `Page.format`.
    name: str
    #: As in messages.
    label: str
    #: The converter, relative to this package.
    module: str
    #: The usual one first.
    media_types: tuple[str, ...]
    extensions: tuple[str, ...]
    #: Its files always have a signature, so a header or a file name alone proves nothing.
    signed: bool = True
    #: Its content is Markdown, in which `#` starts a heading.
    markdown: bool = True

    def convert(self, source: Source) -> Conversion:
        conversion: Conversion = importlib.import_module(self.module, __package__).convert(source)
        return conversion


def _format(name: str, label: str, module: str, media_types: str, extensions: str, **traits: bool) -> Format:
    return Format(name, label, module, tuple(media_types.split()), tuple(extensions.split()), **traits)


def _verbatim(name: str, label: str, media_types: str, extensions: str) -> Format:
    return _format(name, label, ".text", media_types, extensions, signed=False, markdown=False)


_LEGACY = ".office.legacy"
_OOXML = "application/vnd.openxmlformats-officedocument"
_ODF = "application/vnd.oasis.opendocument"
_CODE_TYPES = """application/javascript application/x-javascript application/typescript application/yaml
    application/x-yaml application/toml application/sql application/x-sh application/x-tex"""
# Only those whose files may open with an HTML tag need listing: any other text is text by default.
_TEXT_EXTENSIONS = "txt text log rst vue svelte astro jsx tsx erb hbs jinja j2 twig"

FORMATS = {
    entry.name: entry
    for entry in (
        _format("html", "HTML", ".html.convert", "text/html application/xhtml+xml", "html htm xhtml", signed=False),
        _format("markdown", "Markdown", ".text", "text/markdown text/x-markdown", "md markdown mdx", signed=False),
        _verbatim("text", "plain text", f"text/plain {_CODE_TYPES}", _TEXT_EXTENSIONS),
        _verbatim("json", "JSON", "application/json text/json application/x-ndjson", "json jsonl ndjson geojson"),
        _verbatim("csv", "CSV", "text/csv application/csv text/tab-separated-values", "csv tsv"),
        _verbatim("xml", "XML", "application/xml text/xml", "xml xsd xsl svg"),
        _format("feed", "a feed", ".feed", "application/rss+xml application/atom+xml", "rss atom"),
        _format("pdf", "PDF", ".pdf", "application/pdf application/x-pdf", "pdf"),
        _format("docx", "DOCX", ".office.docx", f"{_OOXML}.wordprocessingml.document", "docx docm dotx dotm"),
        _format("xlsx", "XLSX", ".office.xlsx", f"{_OOXML}.spreadsheetml.sheet", "xlsx xlsm xltx xltm"),
        _format("pptx", "PPTX", ".office.pptx", f"{_OOXML}.presentationml.presentation", "pptx pptm ppsx potx"),
        _format("doc", "DOC", _LEGACY, "application/msword", "doc"),
        _format("xls", "XLS", _LEGACY, "application/vnd.ms-excel", "xls"),
        _format("xlsb", "XLSB", _LEGACY, "application/vnd.ms-excel.sheet.binary.macroenabled.12", "xlsb"),
        _format("ppt", "PPT", _LEGACY, "application/vnd.ms-powerpoint", "ppt pps"),
        _format("rtf", "RTF", _LEGACY, "application/rtf text/rtf", "rtf"),
        _format("odt", "ODT", _LEGACY, f"{_ODF}.text {_ODF}.text-template {_ODF}.text-master", "odt ott"),
        _format("ods", "ODS", _LEGACY, f"{_ODF}.spreadsheet {_ODF}.spreadsheet-template", "ods ots"),
        _format("odp", "ODP", _LEGACY, f"{_ODF}.presentation {_ODF}.presentation-template", "odp otp"),
        _format("epub", "EPUB", _LEGACY, "application/epub+zip", "epub"),
    )
}
BY_MEDIA_TYPE = {media_type: entry for entry in FORMATS.values() for media_type in entry.media_types}
BY_EXTENSION = {extension: entry for entry in FORMATS.values() for extension in entry.extensions}
