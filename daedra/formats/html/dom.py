"""HTML text to a tree, built as a browser builds it, without recursion and in linear time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ...models.deadline import Deadline
from .tokenizer import Tokenizer


def names(listed: str) -> frozenset[str]:
    """The set of the words in a string."""
    return frozenset(listed.split())


HEADINGS = names("h1 h2 h3 h4 h5 h6")
_VOID = names("area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr")
_HEAD_CONTENT = names("base basefont bgsound link meta noframes noscript script style template title")
_FORMATTING = names("a b big code em font i nobr s small strike strong tt u")
_ENDS_PARAGRAPH = HEADINGS | names(
    """address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form
    header hgroup hr li listing main menu nav ol p pre search section summary table ul xmp"""
)
_TABLE_SECTIONS = names("tbody tfoot thead")
_TABLE_PARTS = _TABLE_SECTIONS | names("caption colgroup td th tr")
# An end tag never reaches past one of these to close an element further out.
_SCOPES = names("applet button caption marquee object table td template th")
_SPECIAL = _ENDS_PARAGRAPH | _TABLE_PARTS | _SCOPES | names("body head html noscript select")
_FOREIGN = names("math svg")
_HTML_INSIDE_FOREIGN = names("annotation-xml desc foreignobject mi mn mo ms mtext")
_ENDS_FOREIGN = (_ENDS_PARAGRAPH | _FORMATTING | names("br img span sub sup")) - names("a font")
_LIST_ITEMS = {"li": names("li"), "dd": names("dd dt"), "dt": names("dd dt")}
# The start of one of these ends the current element, if that is among its values.
_ENDS_CURRENT = {
    "option": names("option"),
    "optgroup": names("optgroup option"),
    "rp": names("rb rp rt"),
    "rt": names("rb rp rt"),
} | dict.fromkeys(HEADINGS, HEADINGS)
_NEEDS_CARE = _TABLE_PARTS | {*_LIST_ITEMS, *_ENDS_CURRENT} | names("a body button head html noscript")
# Browsers ignore the slash of `<script/>` and lose the rest of the page to it. Its author meant XHTML.
_MAY_SELF_CLOSE = _FOREIGN | names("a iframe noembed noframes script style textarea title xmp")
# The commonest elements. Unless its rival is open, the start of one ends no other element.
_RIVALS = {"a": "a", "div": "p", "p": "p"} | dict.fromkeys(names("b code em i label small span strong sup"), "svg")
_SPACE = " \t\n\f"


class Node:
    """An element. Tag and attribute names are in lower case, and an attribute without a value has the value "".

    Elements with equal attributes share one dictionary, so replace `attrs` to change it.
    """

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


def parse(text: str, deadline: Deadline) -> Node:
    """The `html` element, whose children are always `head` and `body`. Comments are dropped; scripts are kept."""
    return parse_indexed(text, deadline)["html"][0]


def parse_indexed(text: str, deadline: Deadline) -> dict[str, list[Node]]:
    """The elements of the tree by tag, in document order."""
    builder = _TreeBuilder(deadline)
    builder.feed(text)
    builder.close()
    return builder.by_tag


class _TreeBuilder(Tokenizer):
    """The open elements are indexed by depth, so that no tag costs a search of the stack."""

    def __init__(self, deadline: Deadline) -> None:
        super().__init__(deadline)
        self.root = Node("html")
        self._head, self._body = Node("head", parent=self.root), Node("body", parent=self.root)
        self.root.children += self._head, self._body
        self.by_tag = defaultdict(list, html=[self.root], head=[self._head], body=[self._body])
        self._stack = [self._head]
        self._depths: defaultdict[str, list[int]] = defaultdict(list)
        self._open_p, self._open_svg, self._open_math = (self._depths[tag] for tag in ("p", "svg", "math"))
        self._special_depths = [0]
        # Where the search for an open list item stops.
        self._item_scope_depths = [0]
        # Elements whose end tag came while a block inside them was open. They end with that block.
        self._overdue: set[Node] = set()

    def in_foreign_content(self) -> bool:
        return bool(self._open_svg or self._open_math)

    def handle_data(self, data: str) -> None:
        node = self._stack[-1]
        if node is self._head:
            if not data.strip(_SPACE):
                return
            node = self._stack[0] = self._body
        elif node.tag == "pre" and not node.children:
            data = data.removeprefix("\n")
        node.children.append(data)

    def empty_element(self, tag: str, attributes: dict[str, str]) -> None:
        self.start_element(tag, attributes)
        if tag not in _VOID and (tag in _MAY_SELF_CLOSE or self.in_foreign_content()):
            self.handle_endtag(tag)

    def leaf_element(self, tag: str, attributes: dict[str, str], text: str) -> None:
        parent, depths = self._stack[-1], self._depths
        rival = _RIVALS.get(tag)
        if rival and parent is not self._head and not (depths[rival] or self._open_svg or self._open_math):
            node = Node(tag, attributes, parent)
            parent.children.append(node)
            self.by_tag[tag].append(node)
            if text:
                node.children.append(text)
            return
        self.start_element(tag, attributes)
        if text:
            self.handle_data(text)
        self.handle_endtag(tag)

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        stack, depths = self._stack, self._depths
        if stack[-1] is self._head and tag not in _HEAD_CONTENT and tag not in ("html", "head"):
            stack[0] = self._body
        if (self._open_svg or self._open_math) and tag in _ENDS_FOREIGN:
            self._end_within(self._depth(_FOREIGN), _HTML_INSIDE_FOREIGN)
        if (tag in _NEEDS_CARE or (self._open_p and tag in _ENDS_PARAGRAPH)) and not self._make_way(tag, attributes):
            return
        parent = stack[-1]
        node = Node(tag, attributes, parent)
        parent.children.append(node)
        self.by_tag[tag].append(node)
        if tag in _VOID:
            return
        depth = len(stack)
        depths[tag].append(depth)
        if tag in _SPECIAL:
            self._special_depths.append(depth)
            if tag not in ("div", "p", "address"):
                self._item_scope_depths.append(depth)
        stack.append(node)

    def handle_endtag(self, tag: str) -> None:
        stack = self._stack
        if stack[-1].tag == tag and (depth := len(stack) - 1):
            if self._overdue:
                self._end(depth)
                return
            # The same for one element, as nearly every end tag comes this way.
            stack.pop()
            self._depths[tag].pop()
            if self._special_depths[-1] == depth:
                self._special_depths.pop()
                if self._item_scope_depths[-1] == depth:
                    self._item_scope_depths.pop()
        elif tag in HEADINGS:
            self._end_within(self._depth(HEADINGS), _SCOPES)
        elif self._depths[tag]:
            self._end_misnested(tag, self._depths[tag][-1])
        elif tag in ("br", "p") and self._stack[0] is self._body:
            self.start_element(tag, {})
            if tag == "p":
                self._end(len(self._stack) - 1)

    def _end_misnested(self, tag: str, depth: int) -> None:
        if tag in ("noscript", "template", "svg", "math") or depth >= self._special_depths[-1]:
            self._end(depth)
        elif tag == "table" or tag in _TABLE_PARTS:
            self._end_within(depth, names("table template"))
        elif tag in _FORMATTING or tag == "form":
            self._overdue.add(self._stack[depth])
        elif tag == "li":
            self._end_within(depth, _SCOPES | names("ol ul"))
        elif tag in _SPECIAL:
            self._end_within(depth, _SCOPES - {"button"})

    def _make_way(self, tag: str, attributes: dict[str, str]) -> bool:
        """Supply the tags that were left out before this start tag. False if it starts no element."""
        if tag in _ENDS_PARAGRAPH:
            if tag in _LIST_ITEMS:
                depth = self._item_scope_depths[-1]
                if self._stack[depth].tag in _LIST_ITEMS[tag]:
                    self._end(depth)
            if self._depths["p"]:
                self._end_within(self._depths["p"][-1], _SCOPES)
        elif tag in _TABLE_PARTS:
            self._make_way_in_table(tag)
        elif tag in ("a", "button"):
            if self._depths[tag]:
                self._end_misnested(tag, self._depths[tag][-1])
        elif tag == "noscript":
            return not self._depths[tag]
        elif tag in ("html", "head", "body"):
            known = {"html": self.root, "head": self._head, "body": self._body}[tag].attrs
            known.update({name: value for name, value in attributes.items() if name not in known})
            return False
        while tag in _ENDS_CURRENT and self._stack[-1].tag in _ENDS_CURRENT[tag]:
            self._end(len(self._stack) - 1)
        return True

    def _make_way_in_table(self, tag: str) -> None:
        table = self._depth(names("table template"))
        if not table or self._stack[table].tag == "template":
            # Rows without their table still end one another.
            self._end_within(self._depth(names("td th") if tag in ("td", "th") else {tag}), names("template"))
            return
        wanted = {"td": ("tbody", "tr"), "th": ("tbody", "tr"), "tr": ("tbody",)}.get(tag, ())
        parent = table
        for holder in wanted:
            depth = self._depth(_TABLE_SECTIONS if holder == "tbody" else {holder})
            if depth <= parent:
                self.start_element(holder, {})
                depth = len(self._stack) - 1
            parent = depth
        self._end(parent + 1)

    def _depth(self, tags: frozenset[str] | set[str]) -> int:
        """Of the innermost open element among `tags`; 0 if there is none."""
        depths = self._depths
        return max([depths[tag][-1] for tag in tags if depths[tag]], default=0)

    def _end_within(self, depth: int, scopes: frozenset[str]) -> None:
        if depth and depth >= self._depth(scopes):
            self._end(depth)

    def _end(self, depth: int) -> None:
        """End the element at this depth, and all inside it."""
        stack = self._stack
        while len(stack) > depth or stack[-1] in self._overdue:
            self._depths[stack.pop().tag].pop()
            if self._special_depths[-1] == len(stack):
                self._special_depths.pop()
                if self._item_scope_depths[-1] == len(stack):
                    self._item_scope_depths.pop()
