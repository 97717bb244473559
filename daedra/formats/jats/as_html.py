"""The elements of JATS as HTML."""

from __future__ import annotations

import re
from html import escape
from xml.etree.ElementTree import Element

from ...errors import TooLargeError
from ...runtime.deadline import Deadline
from .metadata import authors_of, full_name, published_date, text_of

_HTML_TAGS = {
    "attrib": "p",
    "bold": "b",
    "boxed-text": "blockquote",
    "code": "pre",
    "def": "dd",
    "def-list": "dl",
    "disp-quote": "blockquote",
    "italic": "i",
    "list-item": "li",
    "monospace": "code",
    "preformat": "pre",
    "strike": "del",
    "term": "dt",
    "verse-line": "div",
    **{tag: tag for tag in ("p", "sub", "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr")},
}
_KEPT_ATTRIBUTES = ("colspan", "rowspan", "display", "open", "close", "separators", "encoding", "mathvariant")
# Sections, each with the heading that it gets if it has none.
_SECTIONS = {
    "abstract": "Abstract",
    "ack": "Acknowledgements",
    "app": "Appendix",
    "bio": "",
    "fn-group": "Notes",
    "glossary": "Glossary",
    "notes": "",
    "ref-list": "References",
    "sec": "",
    "trans-abstract": "Abstract",
}
# A label and a caption, and then the content.
_CAPTIONED = frozenset({"fig", "fig-group", "media", "statement", "supplementary-material", "table-wrap"})
_SKIPPED = frozenset({"alt-text", "object-id", "permissions", "sec-meta"})
_CITATIONS = frozenset({"citation", "element-citation", "mixed-citation", "nlm-citation", "person-group"})
# The label of a citation, without brackets.
_CITATION_NUMBERS = re.compile(r"\d+[a-z]?(?:[-–,;\s]+\d+[a-z]?)*")
_MAX_MARK_LENGTH = 3
# A cell may name a far column, so a small file can describe a huge table.
_MAX_EMPTY_PLACES = 100_000


class HtmlWriter:
    """The XML reader limits the depth of a tree, so recursion is safe. `level` is that of the enclosing heading."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self._empty_places = 0

    def article(self, article: Element, level: int = 1) -> str:
        meta = next(
            (found for path in ("front/article-meta", "front-stub") for found in article.findall(path)), article
        )
        titles = [*meta.findall("title-group/article-title"), *meta.findall("title-group/subtitle")]
        details = [text_of(article.find("front/journal-meta//journal-title")), published_date(meta) or ""]
        doi = text_of(meta.find("article-id[@pub-id-type='doi']"))
        details.append(f"https://doi.org/{doi}" if doi else "")
        licence = meta.find("permissions/license")
        if licence is not None:
            address = licence.get("xlink:href") or text_of(licence.find("ali:license_ref"))
            details.append(f"licence: {address}" if address else "")
        keywords = ", ".join(map(text_of, meta.iterfind("kwd-group/kwd")))
        parts = [
            _heading(level, ": ".join(self.content(title, level) for title in titles)),
            f"<p>{escape(', '.join(authors_of(meta)))}</p>",
            f"<p>{escape(' · '.join(filter(None, details)))}</p>",
            *(self._element(child, level) for child in meta if child.tag in ("abstract", "trans-abstract")),
            f"<p>Keywords: {escape(keywords)}</p>" if keywords else "",
        ]
        for child in article:
            if child.tag == "body":
                # Without a heading, text before the first section would pass for a part of the abstract.
                starts_with_text = level == 1 and len(child) > 0 and child[0].tag != "sec"
                parts += [_heading(2, "Main text") if starts_with_text else "", self.content(child, level)]
            elif child.tag == "back":
                parts.append(self.content(child, level))
            elif child.tag in ("floats-group", "floats-wrap"):
                parts += [_heading(level + 1, "Figures and tables"), self.content(child, level + 1)]
            elif child.tag in ("sub-article", "response"):
                parts.append(self.article(child, level + 1))
        return "".join(parts)

    def content(self, element: Element, level: int, without: tuple[str, ...] = ()) -> str:
        self._deadline.check()
        parts = [escape(element.text or "")]
        open_brackets = _opened_brackets(element.text)
        for child in element:
            if child.tag not in without:
                before = next((part for part in reversed(parts[-2:]) if part), " ")
                follows_word = before[-1].isalnum() or before[-1] in "%>"
                in_brackets = open_brackets > 0 and not follows_word
                mark = "" if in_brackets else _reference_mark(child, follows_word=follows_word)
                parts.append(f"[{escape(mark)}]" if mark else self._element(child, level))
            parts.append(escape(child.tail or ""))
            open_brackets = max(open_brackets + _opened_brackets(child.tail), 0)
        return "".join(parts)

    def _element(self, element: Element, level: int) -> str:
        tag = element.tag
        if tag in _SKIPPED:
            return ""
        if tag in _SECTIONS:
            return self._section(element, level)
        if tag in _CAPTIONED:
            return self._captioned(element, level)
        if tag in _CITATIONS:
            return self._citation(element, level)
        if tag.rpartition(":")[2] == "math":
            return _mathml(element)
        if tag == "tex-math":
            # PubMed Central wraps each formula in a whole LaTeX document.
            tex = text_of(element).rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0].strip("$ ")
            return f'<math alttext="{escape(tex)}"></math>'
        if tag in ("graphic", "inline-graphic"):
            description = text_of(element.find("alt-text")) or element.get("xlink:title", "")
            return f"[{escape(description or 'picture')}]"
        if tag.rpartition(":")[2] == "tgroup":
            return self._oasis_table(element, level)
        if tag == "table" and element.find("tgroup") is not None:
            return self.content(element, level)
        if tag == "alternatives":
            preferred = sorted(element, key=lambda child: (child.tag.endswith("graphic"), child.tag != "tex-math"))
            return next(filter(None, (self._element(child, level) for child in preferred)), "")
        if tag in ("name", "string-name"):
            return escape(full_name(element))
        return self._wrapped(element, self.content(element, level))

    def _wrapped(self, element: Element, content: str) -> str:
        tag = element.tag
        if tag in _HTML_TAGS:
            return f"<{_HTML_TAGS[tag]}{_attributes(element)}>{content}</{_HTML_TAGS[tag]}>"
        if tag == "array" and element.find("tbody") is not None:
            return f"<table>{content}</table>"
        if tag == "list":
            is_numbered = element.get("list-type", "").startswith(("order", "alpha", "roman"))
            return f"<ol>{content}</ol>" if is_numbered else f"<ul>{content}</ul>"
        if tag in ("ext-link", "uri") and element.get("xlink:href", "").startswith(("http://", "https://")):
            return f'<a href="{escape(element.attrib["xlink:href"])}">{content}</a>'
        if tag == "pub-id":
            return f" {escape(element.get('pub-id-type', 'id'))}:{content}"
        if tag == "title":
            return f"<p><b>{content}</b></p>"
        if tag in ("disp-formula", "fn", "ref", "table-wrap-foot"):
            return f"<div>{content}</div>"
        return {"label": f" {content} ", "break": "<br>", "etal": content or "et al."}.get(tag, content)

    def _oasis_table(self, group: Element, level: int) -> str:
        """The table model that some publishers use in place of HTML's. A cell may name its columns."""
        prefix = group.tag.removesuffix("tgroup")
        columns: dict[str | None, int] = {}
        number = 0
        for column in group:
            if column.tag == f"{prefix}colspec":
                number = _small_number(column.get("colnum")) or number + 1
                columns[column.get("colname", "")] = number
        html = []
        for part, cell_tag in (("thead", "th"), ("tbody", "td"), ("tfoot", "td")):
            rows = [row for child in group if child.tag == prefix + part for row in child]
            # By column, the last row that a cell above covers.
            covered: dict[int, int] = {}
            for index, row in enumerate(rows):
                html.append("<tr>")
                position = 1
                for entry in row:
                    stated, first = columns.get(entry.get("namest") or entry.get("colname"), 0), position
                    while position < stated or covered.get(position, -1) >= index:
                        html.append("" if covered.get(position, -1) >= index else f"<{cell_tag}></{cell_tag}>")
                        position += 1
                    width = max(columns.get(entry.get("nameend"), 0) - position, 0) + 1
                    self._count_empty_places(position - first + width - 1)
                    more_rows = _small_number(entry.get("morerows"))
                    covered |= dict.fromkeys(range(position, position + width), index + more_rows)
                    spans = f'colspan="{width}" rowspan="{more_rows + 1}"'
                    html.append(f"<{cell_tag} {spans}>{self.content(entry, level)}</{cell_tag}>")
                    position += width
                html.append("</tr>")
        return f"<table>{''.join(html)}</table>"

    def _count_empty_places(self, count: int) -> None:
        self._empty_places += count
        if self._empty_places > _MAX_EMPTY_PLACES:
            raise TooLargeError(f"the article's tables skip or span more than {_MAX_EMPTY_PLACES:,} cells")

    def _label_and_title(self, element: Element, title_path: str, level: int) -> str:
        found = [*element.findall("label"), *element.findall(title_path)]
        return " ".join(self.content(part, level).strip() for part in found).strip()

    def _section(self, section: Element, level: int) -> str:
        title = self._label_and_title(section, "title", level) or _SECTIONS[section.tag]
        inner_level = level + 1 if title else level
        content = self.content(section, inner_level, without=("label", "title"))
        return f"<div>{_heading(inner_level, title, section.get('id', ''))}{content}</div>"

    def _captioned(self, element: Element, level: int) -> str:
        title = self._label_and_title(element, "caption/title", level)
        captions = "".join(self.content(caption, level, without=("title",)) for caption in element.findall("caption"))
        content = self.content(element, level, without=("label", "caption", "graphic"))
        if element.tag == "table-wrap" and "<table" not in content and element.find(".//graphic") is not None:
            content += "<p>[This table is a picture.]</p>"
        return f"<div><p><b>{title}</b></p><div>{captions}</div>{content}</div>"

    def _citation(self, citation: Element, level: int) -> str:
        """Publishers punctuate some of the fields, all of them or none. Commas are added where that is missing."""
        written = escape(citation.text or "")
        after_field = False
        for child in citation:
            field = self._element(child, level).strip()
            if after_field and field:
                written = written.rstrip() + ("–" if child.tag == "lpage" else ", ")
            written += (" " if child.tag == "pub-id" else "") + field + escape(child.tail or "")
            is_markup = child.tag in _HTML_TAGS
            after_field = not is_markup and not (child.tail or "").strip()
        return written


def _small_number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 3 else 0


def _opened_brackets(text: str | None) -> int:
    return sum(map(text.count, "([")) - sum(map(text.count, ")]")) if text else 0


def _reference_mark(element: Element, *, follows_word: bool) -> str:
    """The label of a citation or a note, if it could be read as a part of the number before it, or as its power."""
    if element.tag == "sup" and len(element) and not (element.text or "").strip():
        references = list(element)
    else:
        references = [element]
    if any(each.tag != "xref" for each in references):
        return ""
    label = text_of(element)
    is_raised = element.tag == "sup" or element.find("sup") is not None
    if _CITATION_NUMBERS.fullmatch(label):
        return label if follows_word or is_raised or references[0].get("ref-type") in ("bibr", "fn", "table-fn") else ""
    return label if follows_word and not is_raised and label.isalnum() and len(label) <= _MAX_MARK_LENGTH else ""


def _heading(level: int, content: str, anchor: str = "") -> str:
    tag = f"h{min(level, 6)}"
    return f'<{tag} id="{escape(anchor)}">{content}</{tag}>' if content else ""


def _attributes(element: Element) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _KEPT_ATTRIBUTES)


def _mathml(element: Element) -> str:
    tag = element.tag.rpartition(":")[2]
    children = "".join(_mathml(child) + escape(child.tail or "") for child in element)
    return f"<{tag}{_attributes(element)}>{escape(element.text or '')}{children}</{tag}>"
