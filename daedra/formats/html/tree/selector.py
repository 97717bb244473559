"""CSS selectors, matched by soupsieve on a copy of daedra's own tree, so that both agree on omitted end tags."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ....errors import ExtractionError, InvalidInputError
from ....runtime.deadline import Deadline
from ....runtime.optional import dependencies_of
from .node import Node

if TYPE_CHECKING:
    from bs4 import Tag
    from soupsieve import SoupSieve

MAX_SELECTOR_LENGTH = 2000


def select(root: Node, css: str, deadline: Deadline | None = None) -> list[Node]:
    """The elements that match, in document order, without those inside another match."""
    selector = _compiled(css)
    found: list[Node] = []
    top, originals = _as_soup(root, deadline)
    from soupsieve.css_match import CSSMatch

    # `selector.match` would set a matcher up for each element, at the cost of a climb to the root.
    matcher = CSSMatch(selector.selectors, top, None, 0)
    pending = [top]
    while pending:
        if deadline:
            deadline.check()
        tag = pending.pop()
        if matcher.match(tag):
            found.append(originals[id(tag)])
        else:
            pending += [child for child in reversed(tag.contents) if id(child) in originals]  # type: ignore[misc]
    if not found:
        raise ExtractionError(f"the selector {css!r} matches nothing on the page")
    return found


def _compiled(css: str) -> SoupSieve:
    with dependencies_of("Selecting by CSS"):
        from ....runtime import soup  # noqa: F401  # first, so that an error names the package that brings soupsieve

        # isort: split
        import soupsieve

    if len(css) > MAX_SELECTOR_LENGTH:
        raise InvalidInputError(f"the selector is invalid: it is longer than {MAX_SELECTOR_LENGTH} characters")
    try:
        return soupsieve.compile(css)
    except (soupsieve.SelectorSyntaxError, NotImplementedError, RecursionError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InvalidInputError(f"the selector {css!r} is invalid CSS: {reason}") from error


def _as_soup(root: Node, deadline: Deadline | None) -> tuple[Tag, dict[int, Node]]:
    """The tree as BeautifulSoup's, and the original of each of its tags by identity: tags compare by content."""
    from ....runtime.soup import BeautifulSoup, NavigableString, Tag

    soup = BeautifulSoup("", "html.parser")
    originals: dict[int, Node] = {}
    previous: Tag | NavigableString = soup
    pending: list[tuple[Node | str, Tag]] = [(root, soup)]
    while pending:
        item, parent = pending.pop()
        copy: Tag | NavigableString
        if isinstance(item, str):
            copy = NavigableString(item)
        else:
            if deadline:
                deadline.check()
            copy = Tag(name=item.tag, attrs=item.attrs, is_xml=False)
            originals[id(copy)] = item
            pending += [(child, copy) for child in reversed(item.children)]
        # `append` would search the tree for the neighbours, which are already known in document order.
        copy.setup(parent, previous)
        parent.contents.append(copy)
        previous = copy
    return next(tag for tag in soup.contents if isinstance(tag, Tag)), originals
