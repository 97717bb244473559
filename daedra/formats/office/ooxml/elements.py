"""Reading properties from XML elements, whether lxml or the standard library parsed them."""

from __future__ import annotations

from xml.etree.ElementTree import Element

#: The namespace of the attributes that refer to another part, such as `r:id`.
RELATIONSHIPS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
RELATIONSHIP_ID = f"{RELATIONSHIPS}id"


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


def best_alternative(alternatives: Element) -> Element:
    """The one branch of an `AlternateContent` to read: the first with text, as the others repeat or picture it."""
    for branch in alternatives:
        if branch.find(".//{*}t") is not None:
            return branch
    return alternatives[0] if len(alternatives) else alternatives
