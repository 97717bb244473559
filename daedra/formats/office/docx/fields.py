"""Fields: an instruction that Word hides, then a result that it shows. They nest, and may span paragraphs."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from ..ooxml.elements import attribute, child_value, flag, integer
from ..ooxml.output import Output
from ..ooxml.symbols import in_unicode

#: Stands for a page number in a header or footer. No text read from XML has it.
PAGE_NUMBER = "\0"

_ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
_SWITCHES_WITH_VALUE = ("\\l", "\\o", "\\t", "\\f", "\\s", "\\*")
_PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")


@dataclass
class _Field:
    url: str | None
    #: Its result is not shown: it lies in the instruction of another field, or is a page number.
    is_hidden: bool
    instruction: list[str] = field(default_factory=list)
    has_result: bool = False


class Fields:
    def __init__(self, output: Output, *, in_header_or_footer: bool) -> None:
        self._output = output
        self._in_header_or_footer = in_header_or_footer
        self._open: list[_Field] = []

    @property
    def url(self) -> str | None:
        return self._open[-1].url if self._open else None

    @property
    def is_hidden(self) -> bool:
        return bool(self._open) and self._open[-1].is_hidden

    def read_marker(self, character: Element) -> str:
        """Follow a `fldChar`. Like the methods below, it gives the text that Word draws by itself at this point."""
        kind = attribute(character, "fldCharType")
        if kind == "begin":
            self.begin()
            return _form_control(character.find("{*}ffData"))
        return self.separate() if kind == "separate" else self.end()

    def begin(self) -> None:
        in_instruction = bool(self._open) and not self._open[-1].has_result
        self._open.append(_Field(self.url, is_hidden=self.is_hidden or in_instruction))

    def add_instruction(self, text: str) -> None:
        if self._open:
            self._open[-1].instruction.append(text)

    def separate(self) -> str:
        if not self._open or self._open[-1].has_result:
            return ""
        current = self._open[-1]
        current.has_result = True
        name, arguments, switches = _parse("".join(current.instruction))
        if name == "HYPERLINK" and arguments:
            current.url = self._output.link(arguments[0].replace("\\\\", "\\"), switches.get("\\l"))
        elif name in _PAGE_FIELDS and self._in_header_or_footer:
            current.is_hidden = True
            return PAGE_NUMBER
        return ""

    def end_paragraph(self) -> None:
        """An instruction that is never closed must not hide the fields in the rest of the document."""
        while self._open and not self._open[-1].has_result:
            self._open.pop()

    def end(self) -> str:
        if not self._open:
            return ""
        text = ""
        if not self._open[-1].has_result and not self.is_hidden:
            text = self.separate() or _generated_text(self._open[-1])
        self._open.pop()
        return text


def _parse(instruction: str) -> tuple[str, list[str], dict[str, str]]:
    words = iter([quoted or bare for quoted, bare in _ARGUMENT.findall(instruction)])
    name, arguments, switches = next(words, "").upper(), [], {}
    for word in words:
        if len(word) == 2 and word[0] == "\\":
            switches[word.lower()] = next(words, "") if word.lower() in _SWITCHES_WITH_VALUE else ""
        else:
            arguments.append(word)
    return name, arguments, switches


def _generated_text(without_result: _Field) -> str:
    name, arguments, switches = _parse("".join(without_result.instruction))
    if name in ("MACROBUTTON", "GOTOBUTTON"):
        return " ".join(arguments[1:])
    return symbol(integer(arguments[0]), switches.get("\\f")) if name == "SYMBOL" and arguments else ""


def symbol(code: int, font: str | None) -> str:
    is_character = 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE
    return in_unicode(chr(code), font) if is_character else ""


def _form_control(data: Element | None) -> str:
    if data is None:
        return ""
    if (box := data.find("{*}checkBox")) is not None:
        checked = flag(box, "checked")
        return "☒" if checked or (checked is None and flag(box, "default")) else "☐"
    entries = [attribute(entry, "val") for entry in data.iterfind("{*}ddList/{*}listEntry")]
    choice = integer(child_value(data.find("{*}ddList"), "result") or child_value(data.find("{*}ddList"), "default"))
    return entries[choice] if 0 <= choice < len(entries) else ""
