"""Builds the tree from tags and text, supplying omitted tags as a browser does, in linear time.

It departs from the HTML standard in leaving every element where the page wrote it: misnested formatting elements are
not copied, and stray content is not moved out of a table.

`html.parser` builds no tree, and BeautifulSoup on top of it does not supply omitted end tags. A test compares this tree
with html5lib's.
"""

from __future__ import annotations

from collections import defaultdict

from .node import HEADINGS, Node, word_set

_VOID = word_set("area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr")
_HEAD_CONTENT = word_set("base basefont bgsound link meta noframes noscript script style template title")
_FORMATTING = word_set("a b big code em font i nobr s small strike strong tt u")
_ENDS_PARAGRAPH = HEADINGS | word_set(
    """address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form
    header hgroup hr li listing main menu nav ol p pre search section summary table ul xmp"""
)
_TABLE_SECTIONS = word_set("tbody tfoot thead")
_TABLE_PARTS = _TABLE_SECTIONS | word_set("caption colgroup td th tr")
# An end tag never reaches past one of these to close an element further out.
_SCOPES = word_set("applet button caption marquee object table td template th")
_SPECIAL = _ENDS_PARAGRAPH | _TABLE_PARTS | _SCOPES | word_set("body head html noscript select")
_FOREIGN = word_set("math svg")
_HTML_INSIDE_FOREIGN = word_set("annotation-xml desc foreignobject mi mn mo ms mtext")
_ENDS_FOREIGN = (_ENDS_PARAGRAPH | _FORMATTING | word_set("br img span sub sup")) - word_set("a font")
_LIST_ITEMS = {"li": word_set("li"), "dd": word_set("dd dt"), "dt": word_set("dd dt")}
# The start of one of these ends the current element, if that is among its values.
_ENDS_CURRENT = {
    "option": word_set("option"),
    "optgroup": word_set("optgroup option"),
    "rp": word_set("rb rp rt"),
    "rt": word_set("rb rp rt"),
} | dict.fromkeys(HEADINGS, HEADINGS)
_MAY_END_OTHERS = _TABLE_PARTS | {*_LIST_ITEMS, *_ENDS_CURRENT, "button"}
_NEVER_NESTED = word_set("body head html noscript")
# Browsers ignore the slash of `<script/>` and lose the rest of the page to it. Its author meant XHTML.
_MAY_SELF_CLOSE = _FOREIGN | word_set("a iframe noembed noframes plaintext script style textarea title xmp")
_SPACE = " \t\n\f"


class TreeBuilder:
    """The open elements are indexed by depth, so that no tag costs a search of the stack."""

    def __init__(self) -> None:
        self.root = Node("html")
        self._head, self._body = Node("head", parent=self.root), Node("body", parent=self.root)
        self.root.children += self._head, self._body
        self.by_tag = defaultdict(list, html=[self.root], head=[self._head], body=[self._body])
        self.by_attribute: defaultdict[str, list[Node]] = defaultdict(list)
        self._stack = [self._head]
        self._depths: defaultdict[str, list[int]] = defaultdict(list)
        self._open_p, self._open_svg, self._open_math = (self._depths[tag] for tag in ("p", "svg", "math"))
        self._special_depths = [0]
        # Where the search for an open list item stops.
        self._item_scope_depths = [0]
        # Elements whose end tag came while a block inside them was open. They end with that block.
        self._end_deferred: set[Node] = set()

    @property
    def current_tag(self) -> str:
        return self._stack[-1].tag

    def in_foreign_content(self) -> bool:
        """Whether an SVG or MathML element is open."""
        return bool(self._open_svg or self._open_math)

    def add_text(self, text: str) -> None:
        node = self._stack[-1]
        if node is self._head:
            if not text.strip(_SPACE):
                return
            node = self._stack[0] = self._body
        elif node.tag == "pre" and not node.children:
            text = text.removeprefix("\n")
        node.children.append(text)

    def self_close(self, tag: str) -> None:
        """The start tag just given ended in a slash."""
        if tag not in _VOID and (tag in _MAY_SELF_CLOSE or self.in_foreign_content()):
            self.end_tag(tag)

    def start_tag(self, tag: str, attributes: dict[str, str]) -> None:  # runs for every element
        stack, depths = self._stack, self._depths
        if stack[-1] is self._head and tag not in _HEAD_CONTENT and tag not in ("html", "head"):
            stack[0] = self._body
        if (self._open_svg or self._open_math) and tag in _ENDS_FOREIGN:
            self._end_within(self._depth(_FOREIGN), _HTML_INSIDE_FOREIGN)
        if self._open_p and tag in _ENDS_PARAGRAPH:
            self._end_implied(tag)
        elif tag == "a":
            if depths["a"]:
                self._end_misnested("a", depths["a"][-1])
        elif tag in _MAY_END_OTHERS:
            # The commonest case, an item directly inside its list, ends nothing.
            if tag != "li" or stack[-1].tag != "ul":
                self._end_implied(tag)
        elif tag in _NEVER_NESTED and self._merge_into_open(tag, attributes):
            return
        parent = stack[-1]
        node = Node(tag, attributes, parent)
        parent.children.append(node)
        self.by_tag[tag].append(node)
        for name in attributes:
            self.by_attribute[name].append(node)
        if tag in _VOID:
            return
        depth = len(stack)
        depths[tag].append(depth)
        if tag in _SPECIAL:
            self._special_depths.append(depth)
            if tag not in ("div", "p", "address"):
                self._item_scope_depths.append(depth)
        stack.append(node)

    def end_tag(self, tag: str) -> None:
        stack = self._stack
        depth = len(stack) - 1
        if stack[-1].tag == tag and depth:
            if self._end_deferred:
                self._end(depth)
                return
            # This is `_end` written out for one element, because nearly every end tag takes this path.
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
            self.start_tag(tag, {})
            if tag == "p":
                self._end(len(self._stack) - 1)

    def _end_misnested(self, tag: str, depth: int) -> None:
        if tag in ("noscript", "template", "svg", "math") or depth >= self._special_depths[-1]:
            self._end(depth)
        elif tag == "table" or tag in _TABLE_PARTS:
            self._end_within(depth, word_set("table template"))
        elif tag in _FORMATTING or tag == "form":
            self._end_deferred.add(self._stack[depth])
        elif tag == "li":
            self._end_within(depth, _SCOPES | word_set("ol ul"))
        elif tag in _SPECIAL:
            self._end_within(depth, _SCOPES - {"button"})

    def _merge_into_open(self, tag: str, attributes: dict[str, str]) -> bool:
        """Whether this start tag repeats an open element, and so starts none."""
        if tag == "noscript":
            return bool(self._depths[tag])
        known = self.by_tag[tag][0].attrs
        for name, value in attributes.items():
            known.setdefault(name, value)
        return True

    def _end_implied(self, tag: str) -> None:
        """End the elements whose end tags may be left out before this start tag."""
        if tag in _ENDS_PARAGRAPH:
            if tag in _LIST_ITEMS:
                depth = self._item_scope_depths[-1]
                if self._stack[depth].tag in _LIST_ITEMS[tag]:
                    self._end(depth)
            if self._depths["p"]:
                self._end_within(self._depths["p"][-1], _SCOPES)
        elif tag in _TABLE_PARTS:
            self._prepare_table_for(tag)
        elif tag == "button" and self._depths[tag]:
            self._end_misnested(tag, self._depths[tag][-1])
        while tag in _ENDS_CURRENT and self._stack[-1].tag in _ENDS_CURRENT[tag]:
            self._end(len(self._stack) - 1)

    def _is_in_its_place(self, tag: str) -> bool:
        """Whether this is a cell in a table's row, or a row in a table's section. Most are, and they end nothing."""
        stack = self._stack
        if tag in ("td", "th"):
            return stack[-1].tag == "tr" and stack[-2].tag in _TABLE_SECTIONS and stack[-3].tag == "table"
        return tag == "tr" and stack[-1].tag in _TABLE_SECTIONS and stack[-2].tag == "table"

    def _prepare_table_for(self, tag: str) -> None:
        if self._is_in_its_place(tag):
            return
        table = self._depth(word_set("table template"))
        if not table or self._stack[table].tag == "template":
            # Rows without their table still end one another.
            self._end_within(self._depth(word_set("td th") if tag in ("td", "th") else {tag}), word_set("template"))
            return
        wanted = {"td": ("tbody", "tr"), "th": ("tbody", "tr"), "tr": ("tbody",)}.get(tag, ())
        parent = table
        for wrapper in wanted:
            depth = self._depth(_TABLE_SECTIONS if wrapper == "tbody" else {wrapper})
            if depth <= parent:
                self.start_tag(wrapper, {})
                depth = len(self._stack) - 1
            parent = depth
        self._end(parent + 1)

    def _depth(self, tags: frozenset[str] | set[str]) -> int:
        """The depth of the innermost open element among `tags`; 0 if there is none."""
        depths = self._depths
        return max([depths[tag][-1] for tag in tags if depths[tag]], default=0)

    def _end_within(self, depth: int, scopes: frozenset[str]) -> None:
        if depth and depth >= self._depth(scopes):
            self._end(depth)

    def _end(self, depth: int) -> None:
        """End the element at this depth, and all inside it."""
        stack = self._stack
        while len(stack) > depth or stack[-1] in self._end_deferred:
            self._depths[stack.pop().tag].pop()
            if self._special_depths[-1] == len(stack):
                self._special_depths.pop()
                if self._item_scope_depths[-1] == len(stack):
                    self._item_scope_depths.pop()
