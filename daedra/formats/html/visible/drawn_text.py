"""Text that only its drawing makes readable: the labels of a diagram, raised cents, and names that are cut short."""

from __future__ import annotations

import re
from urllib.parse import unquote

from ..currencies import CURRENCY_AFTER, CURRENCY_BEFORE, CURRENCY_SIGNS
from ..tree.document import Document, squeeze
from ..tree.lookahead import first_items, short_text
from ..tree.node import HEADINGS, Node, word_set

#: On a `pre` that lists files. The parser gives attributes' names in lower case, so no page can set it.
FILE_LISTING = "FILE_LISTING"
_MAX_LABELS_LENGTH = 4000
_NOT_DRAWN = word_set("clippath defs desc mask metadata script style symbol title")
_WITHIN_A_LINE = HEADINGS | word_set("a button label p span td th")
_FORMULA_CLASS = re.compile("mathjax|katex", re.IGNORECASE)
# draw.io ends each drawing with this, for viewers that cannot show it.
_VIEWER_NOTICE = re.compile("Text is not SVG|Viewer does not support")
_CENTS = re.compile(rf"\s*(?P<mark>[.,]?)(?P<digits>\d\d)(?P<rest>\s*[{CURRENCY_SIGNS}]?\s*)", re.ASCII)
_WHOLE_AMOUNT = re.compile(r"(?<![\d.,])(?P<whole>\d{1,3}(?:[.,\s]\d{3})+|\d+)(?P<mark>[.,]?)\s*\Z", re.ASCII)
_CURRENCY_AT_END = re.compile(rf"{CURRENCY_BEFORE}\s*\Z")
_CURRENCY_AT_START = re.compile(rf"\s*{CURRENCY_AFTER}")
_CENTS_CLASS = re.compile(r"(?<![a-z])(?:cents?|centavos|centimes|decimals?|fraction|penny|pence)(?![a-z])")
_PRICE_CLASS = re.compile("price|prix|preis|precio|amount|money")
_GOES_ON = re.compile(rf"\s*(?:[\d%,.]|(?!{CURRENCY_AFTER}|each|per)[^\W\d])")
_LOWEST_USUAL_CENTS = 45
_MAX_SIBLINGS = 200
_LISTING_TITLE = re.compile(r"\s*(?:Index of |Directory listing|\S+ - /)", re.IGNORECASE)
_CUT_NAME = re.compile(r"(.+?)(?:\.\.>|\.\.\.|…)")


def write_out_diagrams(document: Document) -> None:
    """Replace a drawing that has labels by a line of them, in the order of its source."""
    if not document.all("text") and not document.all("foreignobject"):
        return
    nested: set[Node] = set()
    for drawing in document.all("svg"):
        if drawing in nested:
            continue
        document.deadline.check()
        nested.update(node for node in drawing.elements() if node.tag == "svg")
        around = drawing.ancestors(4)
        is_formula = any(_FORMULA_CLASS.search(each.attrs.get("class", "")[:200]) for each in around)
        if is_formula or drawing.attrs.get("aria-hidden") == "true":
            continue
        labels = _labels(drawing)
        tags = [each.tag for each in around]
        if len(labels) > 1 and any(map(str.isalpha, "".join(labels))) and "a" not in tags[:2]:
            text = "; ".join(labels)
            text = f"[Diagram: {text if len(text) <= _MAX_LABELS_LENGTH else text[:_MAX_LABELS_LENGTH] + '…'}]"
        elif labels and not {"figure", "td", "th"}.isdisjoint(tags):
            # Elsewhere, a drawing with one label is most often a logo.
            text = f"[{'; '.join(labels)[:_MAX_LABELS_LENGTH]}]"
        else:
            continue
        hiding = {name: value for name, value in drawing.attrs.items() if name in ("hidden", "style")}
        drawing.replace_content("span" if tags[0] in _WITHIN_A_LINE else "p", hiding, [f" {text} "])


def _labels(drawing: Node) -> list[str]:
    labels: list[str] = []
    pending = drawing.child_elements()[::-1]
    while pending:
        node = pending.pop()
        attrs = node.attrs
        is_hidden = attrs.get("display") == "none" or attrs.get("visibility") == "hidden"
        if node.tag in _NOT_DRAWN or is_hidden or "display:none" in attrs.get("style", "").replace(" ", ""):
            continue
        if node.tag in ("foreignobject", "text"):
            pieces = (item if isinstance(item, str) else _gap_before(item) for item in node.walk(_NOT_DRAWN))
            label = squeeze("".join(pieces))
            # An outline is drawn by writing the label twice.
            if label and labels[-1:] != [label] and not _VIEWER_NOTICE.match(label):
                labels.append(label)
        else:
            # A `switch` shows only its first child. The others are for older viewers.
            pending += node.child_elements()[: 1 if node.tag == "switch" else None][::-1]
    return labels


def _gap_before(node: Node) -> str:
    starts_line = node.tag in ("br", "div", "li", "p", "td") or not {"x", "y", "dy"}.isdisjoint(node.attrs)
    return " " if starts_line else ""


def join_cents(document: Document) -> None:
    """Write `$34<sup>95</sup>` as `$34.95`. Shops draw the cents smaller, and leave out the decimal mark."""
    for tag in ("div", "small", "span", "sup"):
        for node in document.all(tag):
            if len(node.children) == 1:
                text = node.children[0]
                if isinstance(text, str) and len(text) < 60 and (cents := _CENTS.fullmatch(text)):
                    document.deadline.check()
                    _join_to_amount(node, cents)


def _join_to_amount(node: Node, cents: re.Match[str]) -> None:
    outer = node
    while outer.parent and len(outer.parent.children) == 1 and outer.parent.tag in ("small", "span", "sup"):
        outer = outer.parent
    parent = outer.parent
    if parent is None or outer not in parent.children[:_MAX_SIBLINGS]:
        return
    index = parent.children.index(outer)
    places = _places_of_text(parent, range(max(index - 5, 0), index))
    before = "".join([str(holder.children[place]) for holder, place in places])[-40:]
    amount = _WHOLE_AMOUNT.search(before)
    if not amount or (amount["mark"] and cents["mark"]):
        return
    after = "".join([_text_of(each) for each in parent.children[index + 1 : index + 3]])
    has_currency = _CURRENCY_AT_END.search(before, 0, amount.start()) or _CURRENCY_AT_START.match(cents["rest"] + after)
    is_named_cents = _CENTS_CLASS.search(_class_words(node, outer))
    is_in_price = _PRICE_CLASS.search(_class_words(node, *node.ancestors(3)))
    touches = not before[-1].isspace() and not cents[0][0].isspace() and outer.tag != "div"
    if is_named_cents:
        is_price = bool(has_currency or is_in_price)
    elif "sup" in (node.tag, outer.tag):
        # A low number that is raised after an amount in a sentence is more often the mark of a footnote.
        is_usual = cents["digits"] == "00" or int(cents["digits"]) >= _LOWEST_USUAL_CENTS
        is_price = bool(is_in_price or (has_currency and touches and is_usual))
    else:
        # Editors split numbers at random, and a count may follow a price, so the price must have its element to itself.
        stands_alone = sum(map(str.isalpha, before)) <= len("USD") and not _GOES_ON.match(after)
        is_price = bool(has_currency and stands_alone and (touches or is_in_price))
    if is_price:
        holder, place = next(each for each in reversed(places) if str(each[0].children[each[1]]).strip())
        mark = "" if amount["mark"] else cents["mark"] or ("," if "." in amount["whole"] else ".")
        holder.children[place] = f"{str(holder.children[place]).rstrip()}{mark}{cents['digits']}{cents['rest']}"
        outer.replace_content("wbr", {}, [])


def _places_of_text(parent: Node, indexes: range) -> list[tuple[Node, int]]:
    """For each text in these children: the element that holds it, and its index there. A large child ends the run."""
    places: list[tuple[Node, int]] = []
    for index in indexes:
        child = parent.children[index]
        if isinstance(child, str):
            places.append((parent, index))
        elif short_text(child, 12) is None or child.tag == "br":
            places = []
        elif any(isinstance(item, str) for item in first_items(child, 12)):
            places += _places_of_text(child, range(len(child.children)))
    return places


def _text_of(item: Node | str) -> str:
    return item[:20] if isinstance(item, str) else short_text(item) or ""


def _class_words(*nodes: Node) -> str:
    """In lower case, with a hyphen where a capital started a word."""
    classes = " ".join([node.attrs.get("class", "")[:200] for node in nodes])
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", classes).lower()


def complete_file_names(document: Document) -> None:
    """A web server's list of a folder cuts long names short, and has them whole only in its links."""
    titles = document.all("title")[:1] + document.all("h1")[:1]
    is_listing = any(_LISTING_TITLE.match(short_text(node) or "") for node in titles)
    for link in document.all("a") if is_listing or document.all("pre") else ():
        text = link.children[0] if len(link.children) == 1 else None
        if isinstance(text, str) and (is_listing or text.endswith("..>")) and (cut := _CUT_NAME.fullmatch(text[:300])):
            name = re.search(r"[^/]+/?\Z", link.attrs.get("href", "").partition("?")[0][-1000:])
            if name and unquote(name[0]).startswith(cut[1]):
                link.children = [unquote(name[0])]
    for listing in document.all("pre") if is_listing else ():
        if any(child.tag == "a" for child in listing.child_elements()):
            listing.attrs[FILE_LISTING] = ""
