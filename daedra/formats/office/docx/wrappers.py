"""Elements that only mark their content, and may stand around a run, a paragraph, a cell or a row alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from ..ooxml.parts import chosen

# `del` and `moveFrom` are not among them, so what they hold is never reached.
_WRAPPERS = frozenset(("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo", "dir", "bdo"))


def unwrapped(elements: Iterable[Element]) -> Iterator[Element]:
    for element in elements:
        if element.tag in _WRAPPERS:
            yield from unwrapped(element)
        elif element.tag == "AlternateContent":
            yield from unwrapped(chosen(element))
        else:
            yield element
