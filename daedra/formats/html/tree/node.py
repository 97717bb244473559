"""The tree of an HTML page. Nothing here recurses, since pages can nest without limit."""

from __future__ import annotations

from collections.abc import Iterator


def word_set(words: str) -> frozenset[str]:
    """The set of the words in a string."""
    return frozenset(words.split())


HEADINGS = word_set("h1 h2 h3 h4 h5 h6")


class Node:
    """An element. Its names are in lower case, and an attribute without a value has the value ""."""

    __slots__ = ("attrs", "children", "parent", "tag")

    def __init__(self, tag: str, attrs: dict[str, str] | None = None, parent: Node | None = None) -> None:
        self.tag = tag
        self.attrs = {} if attrs is None else attrs
        self.children: list[Node | str] = []
        self.parent = parent

    def __repr__(self) -> str:
        return f"<{self.tag} {self.attrs}>"

    def walk(self, skip: frozenset[str] = frozenset()) -> Iterator[Node | str]:
        """This node and all inside it, in document order, without the elements named in `skip`."""
        yield self
        pending = self.children[::-1]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                yield item
            elif item.tag not in skip:
                yield item
                pending += item.children[::-1]

    def elements(self) -> Iterator[Node]:
        """This node and every element inside it, in document order."""
        return (item for item in self.walk() if not isinstance(item, str))

    def ancestors(self, limit: int) -> list[Node]:
        """The elements around this one, the nearest first. The limit keeps the cost linear in a deep tree."""
        found: list[Node] = []
        node = self.parent
        while node and len(found) < limit:
            found.append(node)
            node = node.parent
        return found

    def child_elements(self) -> list[Node]:
        return [child for child in self.children if isinstance(child, Node)]

    def classes(self) -> list[str]:
        return self.attrs.get("class", "")[:300].split()

    def replace_content(self, tag: str, attrs: dict[str, str], children: list[Node | str]) -> None:
        """Become another element in the same place. Unlike taking it out of its parent, this needs no search."""
        self.tag, self.attrs, self.children = tag, attrs, children
        for child in children:
            if isinstance(child, Node):
                child.parent = self

    def text(self, skip: frozenset[str] = frozenset()) -> str:
        """The text inside, exactly as it stands."""
        texts = []
        pending = self.children[::-1]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                texts.append(item)
            elif item.tag not in skip:
                pending += item.children[::-1]
        return "".join(texts)
