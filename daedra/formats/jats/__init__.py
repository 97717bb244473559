"""A scholarly article in JATS, the XML of PubMed Central and of most publishers.

The article is rewritten as HTML and rendered as such, since its tables and MathML are those of HTML already.
"""

from __future__ import annotations

import re
from contextlib import closing

from ...errors import ExtractionError
from ...models.source import Conversion, Source
from ...runtime.deadline import Deadline
from ...text.decoding import decode
from ...text.xml_reader import read_tree
from ..html.render.renderer import render
from ..html.tree.document import Document
from .as_html import HtmlWriter
from .metadata import authors_of, published_date, text_of

_NO_BODY_NOTE = "This is not the full text: the source gives only the article's details and abstract."


def convert(source: Source) -> Conversion:
    tree = read_tree(decode(source.body, source.charset).text, source.deadline.check)
    root = tree.root
    articles = [] if root is None else [root] if root.tag == "article" else root.findall("article")
    if not articles:
        raise ExtractionError(f"the JATS document is {tree.error}" if tree.error else "the document holds no article")
    writer = HtmlWriter(source.deadline)
    with closing(Document("".join(map(writer.article, articles)), source.deadline)) as document:
        rendering = render([document.body], base_url=source.url, deadline=source.deadline)
    notes = [_NO_BODY_NOTE] if articles[0].find("body") is None else []
    if tree.error:
        notes.append(f"The document is {tree.error}, so only its beginning is given.")
    meta = articles[0].find("front/article-meta")
    return Conversion(
        rendering.markdown,
        title=text_of(articles[0].find("front/article-meta/title-group/article-title")),
        author=", ".join(authors_of(meta)) or None,
        published=published_date(meta),
        language=articles[0].get("xml:lang"),
        links=rendering.links,
        positions=rendering.positions,
        notes=tuple(notes),
    )


def fragment_as_html(fragment: str, deadline: Deadline) -> str:
    """Some elements of JATS, such as the abstract that Crossref gives. Empty if they are not well-formed."""
    tree = read_tree("<root>" + re.sub(r"(</?)jats:", r"\1", fragment) + "</root>", deadline.check)
    return "" if tree.root is None or tree.error else HtmlWriter(deadline).content(tree.root, level=2)
