"""Reading properties from XML elements, whether lxml or the standard library parsed them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONSHIP_TYPES = f"{SCHEMAS}/officeDocument/2006/relationships"
#: The namespace of the attributes that refer to another part, such as `r:id`.
RELATIONSHIPS = "{" + RELATIONSHIP_TYPES + "}"
RELATIONSHIP_ID = f"{RELATIONSHIPS}id"
# These only mark their content. `del` and `moveFrom` are not among them, so what those hold is never reached.
_WRAPPERS = frozenset(("sdt", "sdtContent", "customXml", "smartTag", "ins", "moveTo", "dir", "bdo"))


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def without_namespaces(root: Element) -> Element:
    """Shorten the tags in place. Slides, sheets and charts write the same shapes in different namespaces."""
    for element in root.iter():
        element.tag = local_name(element)
    return root


def attribute(element: Element, name: str, default: str = "") -> str:
    """Word and its equations put an attribute in the namespace of its element; the other formats use none."""
    namespace = element.tag[: element.tag.find("}") + 1]
    return element.get(namespace + name, element.get(name, default))


def child_value(parent: Element | None, tag: str, name: str = "val") -> str | None:
    """The usual way to state a property: `<parent><tag val="..."/></parent>`. None if there is no such child."""
    child = None if parent is None else parent.find("{*}" + tag)
    return None if child is None else attribute(child, name)


def flag(parent: Element | None, tag: str) -> bool | None:
    """A property that is on when its element is there, unless its value says otherwise. None if not stated."""
    value = child_value(parent, tag)
    return None if value is None else is_true(value or "1")


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def integer(text: str | None, default: int = 0) -> int:
    try:
        return int(text) if text and len(text) < 12 else default
    except ValueError:
        return default


def unwrapped(elements: Iterable[Element]) -> Iterator[Element]:
    """The elements, with each wrapper replaced by its content. One may stand around a run, a cell or a shape alike."""
    for element in elements:
        if local_name(element) in _WRAPPERS:
            yield from unwrapped(element)
        elif local_name(element) == "AlternateContent":
            # The first branch with text is read, as the others repeat or picture it.
            with_text = [branch for branch in element if branch.find(".//{*}t") is not None]
            yield from unwrapped(next(iter(with_text or element), ()))
        else:
            yield element
