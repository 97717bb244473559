"""What an element's classes and inline style say that it is. The names are those of common generators and libraries."""

from __future__ import annotations

import re
from functools import lru_cache

from .dom import HEADINGS, Node, word_set
from .lookahead import first_items, short_text

_CLASSES_OF_KIND = {
    "tex_source": "arithmatex latex math math-container tex",
    "formula": """katex katex-display mwe-math-element mwe-math-fallback-image-display
        mwe-math-fallback-image-inline""",
    "mathjax_output": """MathJax MathJax_CHTML MathJax_Display MathJax_Preview MathJax_SVG MathJax_SVG_Display
        MJXc-display""",
    "code_block": "CodeMirror-code cm-content",
    "code_without_pre": "code-block codeblock code-sample code-snippet",
    "copy_button": "clipboard copy copy-btn copy-button copy-code copy-code-button copybutton",
    "icon_or_control": """google-symbols material-icons material-icons-outlined material-icons-round
        material-icons-sharp material-symbols-outlined material-symbols-rounded material-symbols-sharp mw-cite-backlink
        mw-editsection""",
    "spaced": "block d-block sr-only screen-reader-text visually-hidden",
    "title": "admonition-title custom-block-title markdown-alert-title rubric",
    "note_box": "admonition admonitionblock custom-block markdown-alert theme-admonition",
    "box": "alert attention callout caution danger hint important info note notice sidebar tip warning",
    "inline_note": "footnote inline-footnote ltx_note margin-note marginnote side-note sidenote",
    "struck": "line-through strike strikeout strikethrough text-decoration-line-through",
    "lines": "whitespace-break-spaces whitespace-pre whitespace-pre-line whitespace-pre-wrap",
    "hidden": "d-none hidden sortkey",
}
_KIND_OF_CLASS = {name: kind for kind, names in _CLASSES_OF_KIND.items() for name in word_set(names)}
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE)
_KEEPS_LINES = re.compile(r"white-space(?:-collapse)?\s*:\s*(?:pre|break-spaces)", re.IGNORECASE)
_ICON_NAME = re.compile(r"[a-z][a-z0-9_]+")
_ICON_CLASS = re.compile(r"icon|symbol", re.IGNORECASE)
_NOTE_TITLE = re.compile(r"note|tip|hint|warning|caution|important|attention|danger|see also|example", re.IGNORECASE)
_SEVERITY = re.compile(r"caution|danger|warning")
_NOTE_MARK_CLASS = re.compile(r"mark(?:er)?\b|number|ltx_tag|ltx_note_type")
_MAX_HIDDEN_LABEL_LENGTH = 40


@lru_cache(maxsize=4096)
def kind_of_classes(classes: str) -> str:
    kinds = [_KIND_OF_CLASS[name] for name in classes.split() if name in _KIND_OF_CLASS]
    # `tip custom-block` is a note box, though `tip` alone need not be.
    return "note_box" if "note_box" in kinds else next(iter(kinds), "")


@lru_cache(maxsize=1024)
def kind_of_style(style: str) -> str:
    if _STRUCK.search(style):
        return "struck"
    return "lines" if _KEEPS_LINES.search(style) else ""


def is_struck(node: Node) -> bool:
    attrs = node.attrs
    if not attrs:
        return False
    return "struck" in (kind_of_classes(attrs.get("class", "")[:300]), kind_of_style(attrs.get("style", "")[:1000]))


def is_icon_name(node: Node) -> bool:
    """Whether an element that is hidden from screen readers holds a word that an icon font draws as a picture."""
    name = short_text(node, 4) or ""
    is_icon = "_" in name or node.tag == "i" or _ICON_CLASS.search(f"{node.tag} {node.attrs.get('class', '')[:200]}")
    return bool(is_icon and _ICON_NAME.fullmatch(name))


def is_hidden_label(node: Node) -> bool:
    """Whether a few words are hidden by a class at every size of screen, as a table's sort key is."""
    classes = node.classes()
    text = short_text(node, 4)
    is_short = text is not None and len(text) <= _MAX_HIDDEN_LABEL_LENGTH
    return node.tag == "span" and ("sortkey" in classes or (len(classes) == 1 and is_short))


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
