"""Blocks of code: their exact text without line numbers and copy buttons, and their language."""

from __future__ import annotations

import re
from functools import lru_cache

from ....text.printable import without_tag_characters
from ..tree.document import NEVER_TEXT, squeeze
from ..tree.lookahead import first_elements, first_items, short_text
from ..tree.node import Node, word_set

_LINE_TAGS = word_set("div li p pre tr xmp")
_NOT_CODE = (NEVER_TEXT | {"button"}) - {"textarea"}
_LINE_CLASS = re.compile(r"(?:^|\s)(?:(?:\w+-)*line|(?:code-?)?line(?:_+\w+|-of-code\S*))(?:\s|$)", re.IGNORECASE)
_GUTTER_CLASS = re.compile(
    r"(?<![a-z])(?:line[-_]?(?:nos?|num(?:ber)?s?)|lnt?|gutter|(?:blob|crayon|highlighter)-nums?)(?![a-z])",
    re.IGNORECASE,
)
_UNSELECTABLE = re.compile(r"user-select: ?none|select-none")
_TOOLBAR_CLASS = re.compile(r"(?<![a-z])(?:copy|copybutton|clipboard|toolbar)(?![a-z])", re.IGNORECASE)
_COPY_LABEL = re.compile(r"(?:(?:copy|copied!?)(?: (?:block|code|item|path|snippet|to clipboard))*\s*)+", re.IGNORECASE)
_BESIDE_SIGNATURE = re.compile(r"headerlink|viewcode-link")
_NUMBERS = re.compile(r"[\d\s.:|]*")
_WRAPPER_LANGUAGE_CLASS = re.compile(r"(?:^|\s)(?:language-|highlight-(?:source-|text-)?)([\w+#]+)")
_CODE_LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:language-|lang[-:]|brush: ?|sourceCode (?:numberSource )?|src-|hljs (?=\w+$))([\w+#]+)"
)
_SUFFIX = re.compile(r"-(\w{2,12})(?!\S)")
_COMMON_LANGUAGES = word_set(
    """bash c cpp csharp css diff go haskell html java javascript js json jsx kotlin lua mermaid perl php python ruby
    rust scala sh shell sql swift toml ts tsx typescript xml yaml"""
)
_NO_LANGUAGE = word_set("auto default nohighlight none plain plaintext text txt undefined")
_LANGUAGE_LABEL_CLASSES = word_set("code-lang code-language lang language")
_WRAPPER_LEVELS = 3
_MAX_CAPTION_LENGTH = 80
# Highlighters mark the lines of a change by colour alone.
_DIFF_SIGNS = {"diff add": "+", "diff remove": "-", "highlight ins": "+", "highlight del": "-"}


def is_copy_button(node: Node) -> bool:
    """Whether this is a control that copies code, and says nothing else."""
    return bool(_COPY_LABEL.fullmatch(short_text(node, 32) or ""))


def is_code_block(code: Node) -> bool:
    """Whether a `code` element is laid out in lines."""
    if code.parent and code.parent.tag == "pre":
        return True
    if len(code.children) == 1 and isinstance(code.children[0], str) and "\n" not in code.children[0]:
        return False
    styled = _CODE_LANGUAGE_CLASS.search(code.attrs.get("class", "")) or "pre" in code.attrs.get("style", "")
    return any(
        bool(styled) and "\n" in item.strip() if isinstance(item, str) else item.tag in ("br", "div", "pre")
        for item in first_items(code, 40)
    )


def is_plain_listing(node: Node) -> bool:
    """Whether an element that is marked as code holds lines of text itself, and not a `pre` with its buttons."""
    # On a page in several languages, `data-lang` names a human one.
    if node.tag != "div" or not (
        "code" in node.attrs.get("class", "")
        or "mermaid" in node.classes()
        or node.attrs.get("data-lang") in _COMMON_LANGUAGES
    ):
        return False
    items = first_items(node, 40)[1:]
    has_lines = any(isinstance(item, str) and "\n" in item.strip() for item in items)
    is_one_line = len(items) == 1 and "data-lang" in node.attrs
    return (has_lines or is_one_line) and all(isinstance(item, str) or item.tag in ("br", "span") for item in items)


def is_listing_of_lines(node: Node) -> bool:
    """Doxygen writes code as a `div` for each line."""
    first = next((child for child in node.children[:2] if isinstance(child, Node)), None)
    return first is not None and first.tag == "div" and first.attrs.get("class") == "line"


def split_header(block: Node) -> tuple[str, Node]:
    """The text of a header that stands inside a `pre` above its only `code`, and the element that holds the code."""
    if block.tag != "pre" or not any(map(_is_header, block.child_elements())):
        return "", block
    header: list[str] = []
    listings: list[Node] = []
    pending = block.children[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            if listings and item.strip():
                return "", block
            header.append(item)
        elif item.tag in ("code", "pre"):
            listings.append(item)
        elif not _is_decoration(item):
            pending += item.children[::-1]
    caption = squeeze(" ".join(header))
    return (caption, listings[0]) if len(listings) == 1 and len(caption) <= _MAX_CAPTION_LENGTH else ("", block)


def _is_header(node: Node) -> bool:
    return node.tag in ("div", "figcaption", "header") or node.attrs.get("class") in _LANGUAGE_LABEL_CLASSES


def is_code_with_line_numbers(cells: list[Node]) -> bool:
    """Whether a table's first row is a gutter of line numbers beside code."""
    if len(cells) != 2:
        return False
    gutter, listing = (first_elements(cell, 12) for cell in cells)
    is_gutter = any(node.tag == "pre" or _GUTTER_CLASS.search(node.attrs.get("class", "")) for node in gutter)
    is_code = any(node.tag in ("pre", "code") or "code" in node.attrs.get("class", "") for node in listing)
    return is_gutter and is_code and _only_numbers(cells[0])


def _only_numbers(node: Node) -> bool:
    return all(_NUMBERS.fullmatch(item) for item in first_items(node, 24) if isinstance(item, str))


@lru_cache(maxsize=1024)
def _decoration_kind(classes: str) -> str:
    for kind, pattern in (("gutter", _GUTTER_CLASS), ("gutter", _UNSELECTABLE), ("toolbar", _TOOLBAR_CLASS)):
        if pattern.search(classes):
            return kind
    return ""


def _is_token(node: Node) -> bool:
    """Whether this element only colours its text, as nearly all in highlighted code do."""
    attrs = node.attrs
    return node.tag == "span" and len(attrs) == 1 and "class" in attrs and _is_token_class(attrs["class"][:200])


@lru_cache(maxsize=1024)
def _is_token_class(classes: str) -> bool:
    return not (_decoration_kind(classes) or _LINE_CLASS.search(classes))


def _is_decoration(node: Node) -> bool:
    """Whether this is a line number or a button. Its text decides, since code too can have the class `line-numbers`."""
    if node.tag in _NOT_CODE:
        return True
    kind = _decoration_kind(node.attrs.get("class", "")[:200])
    if kind == "toolbar":
        return is_copy_button(node)
    if kind or "data-line-number" in node.attrs or _UNSELECTABLE.search(node.attrs.get("style", "")):
        return node.tag != "code" and not _is_line(node, by_tag=False) and _only_numbers(node)
    return False


def _is_line(node: Node, *, by_tag: bool) -> bool:
    if by_tag and node.tag in _LINE_TAGS:
        return True
    classes = node.attrs.get("class", "")[:200]
    return "ine" in classes and node.tag != "code" and bool(_LINE_CLASS.search(classes))


def _without_line_number(node: Node) -> list[Node | str]:
    """The children, without a number that stands in a column of its own."""
    if node.tag not in ("div", "tr"):
        return node.children
    cells = [child for child in node.children if isinstance(child, Node) or (node.tag == "div" and child.strip())]
    match cells:
        case [Node(tag="span") as number, Node(tag="div") as line] | [Node(tag="td") as number, Node() as line]:
            if _only_numbers(number):
                return [line]
    return cells if node.tag == "tr" else node.children


def code_text(block: Node) -> str:
    """The code as it would be copied, whether its lines end in newlines, in `br`, or are elements."""
    written = ["\n"]
    # An int marks the end of a line element. Its value is the length of `written` when that element began.
    pending: list[Node | str | int] = [*reversed(block.children)]
    # After a line element has ended its line, a newline in the source must not end it again.
    newline_added = False
    while pending:
        item = pending.pop()
        if isinstance(item, int):
            if len(written) == item or not written[-1].endswith("\n"):
                written.append("\n")
                newline_added = True
            if _is_space_before_line(pending):
                pending.pop()
        elif isinstance(item, str) or item.tag in ("br", "hr"):
            text = item if isinstance(item, str) else "\n"
            if newline_added:
                text = text.removeprefix("\n")
            if text:
                written.append(text)
            newline_added = False
        elif _is_token(item):
            pending += item.children[::-1]
        elif not _is_decoration(item):
            if _is_line(item, by_tag=True):
                if not written[-1].endswith("\n"):
                    written.append("\n")
                newline_added = False
                pending.append(len(written))
                written += [sign for name, sign in _DIFF_SIGNS.items() if name in item.attrs.get("class", "")]
            is_struck = item.tag in ("del", "s", "strike")
            # Code has no way to strike text, so it is marked as Git marks the words that a change removes.
            pending += reversed(["[-", *item.children, "-]"] if is_struck else _without_line_number(item))
    return _trimmed("".join(written))


def _is_space_before_line(pending: list[Node | str | int]) -> bool:
    match pending[-2:]:
        case [Node() as line, str() as space]:
            return line.tag in _LINE_TAGS and space.isspace()
    return False


def _trimmed(code: str) -> str:
    """Without blank lines at either end. The first line keeps its indentation."""
    code = without_tag_characters(code).replace("\xa0", " ").replace("\u200b", "").rstrip()
    return code[code.rfind("\n", 0, len(code) - len(code.lstrip())) + 1 :]


def signature(term: Node) -> str:
    """A declaration in API documentation, without its links to itself and to its source."""
    written = []
    pending = term.children[::-1]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            written.append(item)
        elif item.tag == "br":
            written.append(" ")
        elif item.tag not in _NOT_CODE and not _BESIDE_SIGNATURE.search(item.attrs.get("class", "")):
            pending += item.children[::-1]
    return squeeze("".join(written))


def code_language(block: Node) -> str:
    # In a table, the gutter comes first.
    listing = next((row.children[-1] for row in first_elements(block, 6) if row.tag == "tr" and row.children), block)
    start = listing if isinstance(listing, Node) else block
    inside = [node for node in first_elements(start, 12) if node.tag in ("pre", "code")]
    stated = [name for node in (block, *inside) for name in _own_languages(node)]
    for wrapper in block.ancestors(_WRAPPER_LEVELS):
        if wrapper.tag == "body":
            break
        stated += [*_data_languages(wrapper), *_WRAPPER_LANGUAGE_CLASS.findall(wrapper.attrs.get("class", "")[:200])]
    language = next(filter(None, stated), "").lower()
    return "" if language in _NO_LANGUAGE else language


def _data_languages(node: Node) -> list[str]:
    return [node.attrs.get(name, "")[:40] for name in ("data-language", "data-lang", "data-code-language")]


def _own_languages(node: Node) -> list[str]:
    classes = node.attrs.get("class", "")
    hints = [*classes.split(), node.attrs.get("lang", ""), *_SUFFIX.findall(classes)]
    bare = [name for name in hints if name in _COMMON_LANGUAGES]
    return [*_data_languages(node), *_CODE_LANGUAGE_CLASS.findall(classes), *bare]
