"""Dynamic XFA forms. Their pages only ask for another viewer; the form is XML, a template and the data filled in."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .... import markdown
from ....runtime.deadline import Deadline
from ....text.xml_reader import drop_prefixes, read_tree
from .objects import array, dictionary, entry, resolve, stream_data
from .reader import PdfFile

XFA_NOTE = "This is a dynamic XFA form. Its labels and values are listed, without its layout or what its scripts show."
UNREAD_XFA_NOTE = "This is a dynamic XFA form that could not be read. The text is only what a viewer without XFA shows."

_CONTAINERS = ("subform", "subformSet", "area", "exclGroup")
_MAX_PACKETS = 20


def is_dynamic_form(file: PdfFile) -> bool:
    needs_rendering = getattr(entry(file.catalog, "/NeedsRendering"), "value", False)
    return bool(needs_rendering) and "/XFA" in dictionary(file.catalog, "/AcroForm")


def form_text(file: PdfFile, deadline: Deadline) -> str:
    form = dictionary(file.catalog, "/AcroForm")
    # One stream, or the parts of one, each after its name.
    packets = array(form, "/XFA")[1::2][:_MAX_PACKETS] or [entry(form, "/XFA")]
    xml = b"".join(stream_data(resolve(packet)) for packet in packets).decode("utf-8", "replace")
    tree = read_tree(xml, deadline.check)
    if tree.root is None or tree.error:
        return ""
    drop_prefixes(tree.root)
    data = tree.root.find("datasets/data")
    values = Element("data") if data is None else data
    used: set[Element] = set()
    lines = [line for template in tree.root.findall("template") for line in _lines(template, values, used, deadline)]
    # Data that is bound to its field by a path, and not by name, is listed under its own name.
    lines += [f"{each.tag}: {_words(each)}" for each in values.iter() if _is_value(each) and each not in used]
    return markdown.document(markdown.paragraph(markdown.escape(line)) for line in lines if line)


def _lines(container: Element, data: Element, used: set[Element], deadline: Deadline) -> Iterator[str]:
    for child in container:
        deadline.check()
        if child.get("presence") in ("hidden", "invisible"):
            continue
        bound = [each for each in data if each.tag == child.get("name") and each not in used]
        if child.tag in _CONTAINERS:
            # A subform is repeated for each group of data with its name, as the rows of a table are.
            for group in [each for each in bound if len(each)] or [data]:
                yield from _lines(child, group, used, deadline)
        elif child.tag == "draw":
            yield _words(child.find("value/text")) or _words(child.find("value/exData"))
        elif child.tag == "field" and child.find("ui/button") is None:
            used.update(bound[:1])
            value = _words(bound[0] if bound else child.find("value/text"))
            label = _words(child.find("caption/value")) or _words(child.find("assist/toolTip")) or child.get("name", "")
            yield f"{label.rstrip(':')}: {_shown(child, value)}".strip()


def _shown(field: Element, value: str) -> str:
    """A drop-down has one list of the codes that are saved, and one of their labels."""
    if field.find("ui/passwordEdit") is not None:
        return ""
    lists = {items.get("save") == "1": [_words(item) for item in items] for items in field.findall("items")}
    return dict(zip(lists.get(True, []), lists.get(False, []), strict=False)).get(value, value)


def _is_value(element: Element) -> bool:
    return not len(element) and bool(_words(element))


def _words(element: Element | None) -> str:
    return "" if element is None else " ".join(" ".join(element.itertext()).split())
