"""Elements that only mark their content, and may stand around a run, a paragraph, a cell or a row alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from ..ooxml.elements import best_alternative, local_name

# `del` and `moveFrom` are not among them, so what they hold is never reached.
_WRAPPERS = frozenset(("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo", "dir", "bdo"))


def unwrapped(elements: Iterable[Element]) -> Iterator[Element]:
    for element in elements:
        if local_name(element) in _WRAPPERS:
            yield from unwrapped(element)
        elif local_name(element) == "AlternateContent":
            yield from unwrapped(best_alternative(element))
        else:
            yield element
