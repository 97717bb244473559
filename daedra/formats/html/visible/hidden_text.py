"""Text that no visitor can see, as told by the `hidden` attribute, inline styles, well-known classes and simple CSS.

Such text is left out, since a reader would take it for the author's. Two kinds stay: what a control reveals, and the
text of a page that hides nearly all of itself until a script has run.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache

from ..tree.document import NEVER_TEXT, Document, squeeze
from ..tree.lookahead import first_elements, first_items, short_text
from ..tree.node import Node, word_set
from .css import CSS_COMMENT

_ZERO = r"(?:0+(?:\.0*)?|\.0+)[a-z%]*"
_FAR_OFF = r"-(?:(?:\d{4,}|999)[a-z]+|\d{3}(?:r?em|vw))"
_NOT_DISPLAYED = re.compile(r";(?:display:none|visibility:(?:hidden|collapse)|content-visibility:hidden);")
_OUT_OF_SIGHT = re.compile(
    rf";(?:(?:margin-)?(?:left|right|top):{_FAR_OFF}|clip:rect\([01px,]+\)|clip-path:inset\((?:50|100)%\));"
)
_NO_SIZE = re.compile(rf";(?:max-)?(?:height|width):(?:{_ZERO}|1px);")
_CLIPPED = re.compile(r";overflow(?:-[xy])?:(?:hidden|clip);")
_TINY_FONT = re.compile(rf";font(?:-size)?:(?:{_ZERO}|(?:1|0?\.\d+)p[xt]|0?\.0\d+r?em)[;/]")
_TRANSPARENT = re.compile(
    rf";(?:opacity:(?:{_ZERO}|0?\.0[0-4]\d*)|color:(?:transparent|rgba\([\d,]+,0\))|text-indent:{_FAR_OFF}"
    r"|transform:scale\(0\));"
)
_COLOUR = re.compile(r";color:(?!inherit|initial|revert|transparent|unset)([^;]+)")
_WHITE = r"(?:white|#fff(?:fff)?|rgb\(255, ?255, ?255\))\s*(?:[;}!]|$)"
_WHITE_TEXT = re.compile(rf"(?<![\w-])color\s*:\s*{_WHITE}", re.IGNORECASE)
_PAINTS = re.compile(rf"background(?!(?:-color)?\s*:\s*{_WHITE})|position|shadow|@import|color-scheme", re.IGNORECASE)
_MAX_BACKGROUND_LEVELS = 30
_ANIMATED_OR_PAINTED = re.compile(r"transition|animation|will-change|translate|background")
# Those of Bootstrap, Tailwind, Bulma, Foundation, UIkit, Webflow, AngularJS and the design systems that follow them.
_HIDING_CLASS = re.compile(
    r"!?(?:(?:a|aok|is|pf-u|tw|u|uk)-)?hidden!?|(?:(?:ng|slds|u|w3|w-dyn)-)?hide|(?:is-|uk-)?invisible"
    r"|(?:d|(?:govuk-!-)?display)-none|w-condition-invisible|w-form-(?:done|fail)"
)
# These show it again on some screens, or in some state.
_SHOWING_CLASS = re.compile(
    r"(?<!print)(?<!dark):!?(?:tw-)?(?:block|contents|flex|grid|inline|list-item|table|visible)"
    r"|(?<!\S)(?:d-(?!print)\w+-(?:block|flex|grid|inline|table)|(?:\w+:)?display-(?:block|flex|inline)|visible|show-)"
)
_MAX_CSS_LENGTH = 3000
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")
_FOR_SCREEN_READERS = re.compile(r"sr-only|screen-?reader|visually")
_STYLED_TAGS = ("div", "li", "p", "section", "span")
_PLAIN_ATTRIBUTES = word_set("aria-hidden dir lang style")
_REVEALED_NAME = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(?:content|item|pane)|accordion|collaps|toggle|expand|more|faq|answer|spoiler"
    r"|solution|transcript|slide|carousel|(?:foot|side)-?note|full-?(?:text|desc)",
    re.IGNORECASE,
)
_REVEALING_LABEL = re.compile(
    r"\b(?:more|show|expand|reveal|continue|full|mehr|weiterlesen|plus|suite|más|mais)\b|更多|展开|全文|もっと|続き",
    re.IGNORECASE,
)
# These frameworks' attributes say that a script shows the element when some state changes.
_BOUND_ATTRIBUTES = word_set("aria-labelledby data-state ng-show v-show x-cloak x-show")
_INLINE = word_set("a b em font i small span strong sub sup u")
# A formula's hidden MathML is its source.
_KEPT_TAGS = NEVER_TEXT | word_set("body html img input math noscript")
_NOT_PROSE = NEVER_TEXT | word_set("a button footer label nav noscript")
# Hidden text is the page's own if the visible text is this many times shorter, and too short to be an article.
_MIN_HIDDEN_RATIO = 3
_MIN_ARTICLE_LENGTH = 1000
_MAX_HEADER_LENGTH = 200


def remove_unseen_text(document: Document) -> None:
    hidden = []
    styled_by_sheets = _apply_style_sheets(document)
    named = document.with_class("hid", "invisible", "d-none", "display-none", "w-form-")
    named = [node for node in named if _is_hiding_class(node.attrs.get("class", "")[:300])]
    if not (document.all("link") or document.all("style") or document.programs()):
        # Nothing can give a class a meaning here, unless the page is a fragment. So only labels are left out.
        for node in [node for node in named if short_text(node) is None]:
            node.attrs["class"] = _without_hiding_classes(node)
    for node in dict.fromkeys(document.having("hidden") + document.having("style") + named + styled_by_sheets):
        if node.tag == "iframe" and is_hidden(node):
            node.attrs = {}
        elif node.children and node.tag not in _KEPT_TAGS and is_hidden(node):
            hidden.append(node)
    hidden += _white_on_white(document)
    controls = _Controls(document, hidden)
    unseen: dict[Node, None] = {}
    for node in hidden:
        document.deadline.check()
        if not controls.reveal(node) and not any(each.tag == "math" for each in first_elements(node, 3)):
            unseen[node] = None
    if not unseen:
        return
    hidden_length = sum(length for node in unseen for length in _prose_lengths(node, unseen))
    is_only_text = not _shows(document.body, unseen, min(hidden_length / _MIN_HIDDEN_RATIO, _MIN_ARTICLE_LENGTH))
    if is_only_text:
        # A script is about to lift these rules, so they must not count against the text when the main text is chosen.
        for node in styled_by_sheets:
            node.attrs.pop("style", None)
    for node in unseen:
        if is_only_text and (node.tag not in _INLINE or short_text(node) is None):
            continue
        # A cell stays as an empty one, so that the columns after it do not move.
        node.replace_content(node.tag if node.tag in ("td", "th") else "wbr", {}, [])


def show(node: Node) -> None:
    """Take away whatever hides an element."""
    for name in ("aria-hidden", "hidden", "style"):
        node.attrs.pop(name, None)
    if _is_hiding_class(node.attrs.get("class", "")[:300]):
        node.attrs["class"] = _without_hiding_classes(node)


def _without_hiding_classes(node: Node) -> str:
    return " ".join([name for name in node.classes() if not _HIDING_CLASS.fullmatch(name)])


def show_with_ancestors(nodes: Iterable[Node]) -> None:
    seen: set[Node] = set()
    for start in nodes:
        node: Node | None = start
        while node and node not in seen:
            seen.add(node)
            if is_hidden(node):
                show(node)
            node = node.parent


def _apply_style_sheets(document: Document) -> list[Node]:
    """Copy a rule that hides a class or an id to its elements, if the page's own sheets say nothing else about it.

    This is for pages with a few lines of CSS. In more, only a browser can tell which rule wins.
    """
    sheets = document.style_sheets()
    if not sheets or sum(map(len, sheets)) > _MAX_CSS_LENGTH:
        return []
    css = CSS_COMMENT.sub("", "\n".join(sheets))
    mentions = Counter(_CLASS_OR_ID.findall(css))
    hiding: dict[str, str] = {}
    depth = 0
    for rule in css.split("}"):
        selectors, _, declarations = rule.rpartition("{")
        # A rule at a greater depth is inside a condition such as `@media`.
        depth += rule.count("{")
        if depth == 1 and _way_of_hiding(declarations) in ("removed", "tiny_font"):
            names = [name.strip() for name in selectors.split(",")]
            hiding.update((name, declarations) for name in names if mentions[name] == 1)
        depth -= 1
    hiding = {name: rule for name, rule in hiding.items() if not _FOR_SCREEN_READERS.search(name)}
    matched = []
    for tag in _STYLED_TAGS if hiding else ():
        for node in document.all(tag):
            if node.attrs and "style" not in node.attrs:
                styled = [f".{name}" for name in node.classes() if f".{name}" in mentions]
                style = (len(styled) == 1 and hiding.get(styled[0])) or hiding.get(f"#{node.attrs.get('id')}")
                if style:
                    node.attrs["style"] = style
                    matched.append(node)
    return matched


def _white_on_white(document: Document) -> list[Node]:
    """White text with no background behind it. That is certain only if no sheet or script could paint one."""
    if document.all("script") or any("stylesheet" in node.attrs.get("rel", "") for node in document.all("link")):
        return []
    if any(_PAINTS.search(node.text()) for node in document.all("style")) or "color-scheme" in document.meta:
        return []
    coloured = [node for node in document.having("style") if _WHITE_TEXT.search(node.attrs.get("style", ""))]
    coloured += [node for node in document.all("font") if _WHITE_TEXT.match(f"color:{node.attrs.get('color')}")]
    return [node for node in coloured if node.children and not node.child_elements() and not _may_have_background(node)]


def _may_have_background(node: Node) -> bool:
    layers = [each.attrs for each in (node, *node.ancestors(_MAX_BACKGROUND_LEVELS))]
    return len(layers) >= _MAX_BACKGROUND_LEVELS or any(
        "bgcolor" in attrs or "background" in attrs or _PAINTS.search(attrs.get("style", "")) for attrs in layers
    )


def is_hidden(node: Node) -> bool:
    attrs = node.attrs
    if "hidden" in attrs:
        return attrs["hidden"].lower() != "until-found"
    if "class" in attrs and _is_hiding_class(attrs["class"][:300]) and "display" not in attrs.get("style", ""):
        return True
    way = _way_of_hiding(attrs.get("style", "")[:1000])
    if way == "tiny_font":
        # Layouts set a size of zero to close the gaps between elements that have a size of their own.
        inside = first_elements(node, 30)[1:]
        return not any("class" in each.attrs or "font" in each.attrs.get("style", "") for each in inside)
    if way == "transparent":
        # With a class or an id, it is most often the first frame of an animation.
        return _PLAIN_ATTRIBUTES.issuperset(attrs)
    return bool(way)


@lru_cache(maxsize=4096)
def _is_hiding_class(classes: str) -> bool:
    """Whether the classes hide an element on every screen. The sheets of frameworks are linked, and so not read."""
    return any(map(_HIDING_CLASS.fullmatch, classes.split())) and not _SHOWING_CLASS.search(classes)


@lru_cache(maxsize=1024)
def _way_of_hiding(style: str) -> str:
    rules = ";" + "".join(style.lower().split()).replace("!important", "") + ";"
    if _NOT_DISPLAYED.search(rules) or _OUT_OF_SIGHT.search(rules):
        return "removed"
    # A box of no height with padding is how a video keeps its shape.
    if _NO_SIZE.search(rules) and _CLIPPED.search(rules) and "padding-" not in rules:
        return "removed"
    colour = _COLOUR.search(rules)
    if colour and (f";background:{colour[1]};" in rules or f";background-color:{colour[1]};" in rules):
        return "removed"
    if _TINY_FONT.search(rules):
        return "tiny_font"
    return "transparent" if _TRANSPARENT.search(rules) and not _ANIMATED_OR_PAINTED.search(rules) else ""


def _prose_lengths(root: Node, unseen: Collection[Node]) -> Iterator[int]:
    """The length of each text outside menus and links. Hidden elements below `root` are not entered."""
    pending = root.children[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield len(item.strip())
        elif item.tag not in _NOT_PROSE and item not in unseen:
            pending += item.children[::-1]


def _shows(body: Node, unseen: Collection[Node], wanted: float) -> bool:
    """Whether the visible prose has at least this length. Stops counting once it knows."""
    for length in _prose_lengths(body, unseen):
        wanted -= length
        if wanted <= 0:
            return True
    return False


class _Controls:
    """Tells whether a visitor can open a hidden element. Scripts are not read, so this goes by the markup near it."""

    def __init__(self, document: Document, hidden: list[Node]) -> None:
        self._document = document
        self._class_counts = Counter(node.attrs["class"] for node in hidden if node.attrs.get("class"))
        self._neighbours: dict[Node, tuple[Node | None, Node | None]] = {}

    def reveal(self, node: Node) -> bool:
        attrs, parent = node.attrs, node.parent or node
        if attrs.get("id") in self._controlled_ids or not _BOUND_ATTRIBUTES.isdisjoint(attrs):
            return True
        named = [node] if node.tag in _INLINE else [node, parent]
        names = " ".join(each.attrs.get(name, "")[:200] for each in named for name in ("class", "id", "role"))
        if _REVEALED_NAME.search(names):
            return True
        before, after = self._beside(node)
        if node.tag not in _INLINE and before and (_control_in(before) or self._is_accordion_item(before, node)):
            return True
        controls = [_control_in(each) for each in (before, after, self._beside(parent)[1])]
        return any(_REVEALING_LABEL.search(short_text(control) or "") for control in controls if control)

    def _is_accordion_item(self, header: Node, body: Node) -> bool:
        """Whether a short header is alone with a hidden body, and asks a question or has others like it."""
        title = squeeze(" ".join([item[:1000] for item in first_items(header, 24) if isinstance(item, str)]))
        if not title or len(title) > _MAX_HEADER_LENGTH or self._beside(header)[0] or self._beside(body)[1]:
            return False
        return title.endswith("?") or self._class_counts[body.attrs.get("class", "")] > 1

    @cached_property
    def _controlled_ids(self) -> set[str]:
        document = self._document
        references = [
            node.attrs.get(name, "")
            for name in ("aria-controls", "data-target", "data-bs-target")
            for node in document.having(name)
        ]
        for node in document.all("a") + document.all("button"):
            if node.attrs.get("href", "").startswith(("#", "javascript:")):
                references.append(node.attrs["href"])
            if "onclick" in node.attrs:
                references.append(node.attrs["onclick"])
        return set(re.findall(r"[^\s#'\"(),]+", " ".join(references)))

    def _beside(self, node: Node) -> tuple[Node | None, Node | None]:
        """The elements before and after this one. They are found for all siblings at once, to keep the cost linear."""
        if node not in self._neighbours and node.parent:
            siblings = node.parent.child_elements()
            pairs = zip([None, *siblings], [*siblings[1:], None], strict=False)
            self._neighbours.update(zip(siblings, pairs, strict=False))
        return self._neighbours.setdefault(node, (None, None))


def _control_in(node: Node | None) -> Node | None:
    """The element, or one at its start, if a click on it runs a script."""
    for each in first_elements(node, 6) if node else ():
        attrs = each.attrs
        if each.tag in ("button", "summary") or attrs.get("role") == "button" or attrs.get("type") == "button":
            return each
        href = attrs.get("href", "")
        if "aria-expanded" in attrs or "onclick" in attrs or href in ("#", "#!") or href.startswith("javascript:"):
            return each
    return None
