"""What an element's classes and inline style say that it is. The names are those of common generators and libraries."""

from __future__ import annotations

import re
from functools import lru_cache

from ..tree.lookahead import first_items, short_text
from ..tree.node import HEADINGS, Node, word_set

_CLASSES_OF_KIND = {
    "tex_source": "arithmatex latex math math-container tex",
    "tex_element": "katex-eq ql-formula",
    "formula": """katex katex-display mwe-math-element mwe-math-fallback-image-display
        mwe-math-fallback-image-inline""",
    "mathjax_output": """MathJax MathJax_CHTML MathJax_Display MathJax_Preview MathJax_SVG MathJax_SVG_Display
        MJXc-display""",
    "code_block": "CodeMirror-code cm-content w3-code",
    "code_in_lines": "fragment",
    "code_without_pre": "code-block codeblock code-sample code-snippet mermaid",
    "copy_button": "clipboard copy copy-btn copy-button copy-code copy-code-button copybutton",
    "icon_or_control": """google-symbols material-icons material-icons-outlined material-icons-round
        material-icons-sharp material-icons-two-tone material-symbols-outlined material-symbols-rounded
        material-symbols-sharp margin-toggle mw-cite-backlink mw-editsection""",
    "spaced": "block d-block sr-only screen-reader-text visually-hidden",
    "title": "admonition-title custom-block-title markdown-alert-title rubric",
    "note_box": """admonition admonitionblock alert-danger alert-warning callout-caution callout-danger callout-warning
        custom-block markdown-alert theme-admonition""",
    "box": "alert attention callout caution danger hint important info note notice sidebar tip warning",
    "inline_note": """footnote inline-footnote ltx_note margin-note marginnote modern-footnotes-footnote__note side-note
        sidenote tooltip-content tooltiptext""",
    "item_label": "ltx_tag_item",
    "tick_box": "checkbox-off checkbox-on fa-check-square-o fa-square-o",
    "narrow_screens": "d-lg-none d-md-none d-sm-none lg:hidden md:hidden sm:hidden visible-xs visible-xs-inline",
    "struck": """crossed-out line-through old-price price-old price-was strike strike-through strikeout strikethrough
        text-decoration-line-through text-line-through text-strike was-price""",
    "lines": "whitespace-break-spaces whitespace-pre whitespace-pre-line whitespace-pre-wrap",
    "sort_key": "sortkey",
}
_KIND_OF_CLASS = {name: kind for kind, names in _CLASSES_OF_KIND.items() for name in word_set(names)}
_STYLES_OF_KIND = {
    "struck": re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE),
    "lines": re.compile(r"white-space(?:-collapse)?\s*:\s*(?:pre|break-spaces)", re.IGNORECASE),
    "raised": re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    "badge": re.compile(
        r"(?:margin|padding)-(?:left|right|inline[\w-]*)\s*:\s*(?:[4-9]|\d\d|0?\.[2-9]|[1-3]r?em)|display\s*:\s*block"
    ),
    "spaced_row": re.compile(r"(?<![\w-])(?:column-)?gap\s*:\s*(?:[1-9]|0?\.[1-9])"),
    "lowered": re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE),
}
# A badge by its name, or an element that a utility class gives room at its side.
_BADGE_CLASS = re.compile(
    r"[Bb]adge|(?<![a-z])(?:chip|label|lozenge|pill|tag)(?![a-z])|(?<=[a-z])(?:Chip|Pill|Tag)(?![a-z])"
    r"|(?<!\S)(?:[mp][lrsex]-(?:[1-9]|auto)|rounded)"
)
_SPACED_ROW_CLASS = re.compile(r"(?<!\S)(?:gap(?:-x)?|space-x)-(?:[1-9]|0\.5)|justify-(?:content-)?between")
_FIXED_WIDTH = re.compile(r"font-family\s*:[^;]*(?:monospace|consolas|courier|menlo)", re.IGNORECASE)
_WIDE_SCREENS_CLASS = re.compile(r"\b(?:(?:sm|md|lg):|d-(?:sm|md|lg)-)(?:inline|block|flex)|hidden-xs")
_ICON_NAME = re.compile(r"[a-z][a-z0-9_]+")
_ICON_CLASS = re.compile(r"icon|symbol", re.IGNORECASE)
_NOTE_TITLE = re.compile(r"note|tip|hint|warning|caution|important|attention|danger|see also|example", re.IGNORECASE)
_SEVERITY = re.compile(r"caution|danger|warning")
_NOTE_MARK_CLASS = re.compile(r"mark(?:er)?\b|number|ltx_tag|ltx_note_type")


@lru_cache(maxsize=4096)
def kinds_of_classes(classes: str) -> tuple[str, ...]:
    kinds = dict.fromkeys([_KIND_OF_CLASS[name] for name in classes.split() if name in _KIND_OF_CLASS])
    if _BADGE_CLASS.search(classes):
        kinds["badge"] = None
    if _SPACED_ROW_CLASS.search(classes):
        kinds["spaced_row"] = None
    # `tip custom-block` is a note box, though `tip` alone need not be.
    return ("note_box",) if "note_box" in kinds else tuple(kinds)


@lru_cache(maxsize=1024)
def kinds_of_style(style: str) -> tuple[str, ...]:
    kinds = [kind for kind, pattern in _STYLES_OF_KIND.items() if pattern.search(style)]
    return ("listing", *kinds) if "lines" in kinds and _FIXED_WIDTH.search(style) else tuple(kinds)


def is_struck(node: Node) -> bool:
    attrs = node.attrs
    if not attrs:
        return False
    return "struck" in kinds_of_classes(attrs.get("class", "")[:300]) + kinds_of_style(attrs.get("style", "")[:1000])


def is_icon_name(node: Node) -> bool:
    """Whether an element that is hidden from screen readers holds a word that an icon font draws as a picture."""
    name = short_text(node, 4) or ""
    is_icon = "_" in name or node.tag == "i" or _ICON_CLASS.search(f"{node.tag} {node.attrs.get('class', '')[:200]}")
    return bool(is_icon and _ICON_NAME.fullmatch(name))


def is_copy_for_narrow_screens(node: Node) -> bool:
    """Whether these are a few words that stand in for those beside them, as `Mon` does for `Monday`."""
    siblings = node.parent.children[:8] if node.parent and node.tag == "span" and short_text(node, 4) else []
    return node in siblings and any(
        isinstance(each, Node)
        and each is not node
        and _WIDE_SCREENS_CLASS.search(each.attrs.get("class", "")[:300])
        and short_text(each)
        for each in siblings
    )


def opens_with_note_heading(node: Node) -> bool:
    """Whether a box with a common class such as `note` or `info` starts with a heading of its own."""
    heading = None
    for item in first_items(node, 12):
        if isinstance(item, Node) and item.tag in HEADINGS:
            heading = item
            break
        if isinstance(item, str) and item.strip():
            break
    if heading is None or heading.tag == "h1":
        return False
    # DocBook gives every such heading the class `title`.
    return "title" in heading.classes() or bool(_NOTE_TITLE.match(short_text(heading) or ""))


def unstated_severity(box: Node) -> str:
    """`Warning: ` for a box that is one only by its colour, because it has a title of its own or none."""
    severity = _SEVERITY.search(box.attrs.get("class", "")[:300])
    if severity is None:
        return ""
    opening = " ".join([item[:100] for item in first_items(box, 16) if isinstance(item, str)]).strip()
    return "" if _SEVERITY.search(opening[:30].lower()) else f"{severity[0].capitalize()}: "


def note_content(node: Node) -> list[Node | str]:
    """What an inline note says, without the marks that it repeats. Empty if it is only a mark."""
    children = node.children
    for each in first_items(node, 8):
        if isinstance(each, Node) and "ltx_note_content" in each.classes():
            children = each.children
    content = [child for child in children if isinstance(child, str) or not _is_note_mark(child)]
    words = [item for child in content[:8] for item in ([child] if isinstance(child, str) else first_items(child, 12))]
    return content if sum(len(item.strip()) for item in words if isinstance(item, str)) > len("[123]") else []


def _is_note_mark(node: Node) -> bool:
    return bool(_NOTE_MARK_CLASS.search(node.attrs.get("class", "")[:200]))
