from typing import NamedTuple
from xml.sax.saxutils import escape

from .package import package, relationships, xml


class Slide(NamedTuple):
    shapes: str
    notes: str = ""
    attributes: str = ""
    related: tuple = ()


def paragraph(text, attributes="", bullet=""):
    return f"<a:p><a:pPr {attributes}>{bullet}</a:pPr><a:r><a:t>{escape(text)}</a:t></a:r></a:p>"


def shape(content, kind=None, position=None, identity=""):
    """`content` is text, or XML if it starts with a tag. A shape with a `kind` is a placeholder."""
    position = int(kind != "title") if position is None else position
    placeholder = f'<p:ph type="{kind}" idx="{position}"/>' if kind else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="2" name="" {identity}/><p:cNvSpPr/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr>'
        '<p:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="9" cy="9"/></a:xfrm></p:spPr>'
        f"<p:txBody>{content if content.startswith('<a:') else paragraph(content)}</p:txBody></p:sp>"
    )


def frame(content):
    return f"<p:graphicFrame><a:graphic><a:graphicData>{content}</a:graphicData></a:graphic></p:graphicFrame>"


def page(tag, shapes, after="", attributes=""):
    return xml(tag, f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>{after}", attributes)


def pptx(*slides, layout="", members=None):
    """The slides' files are numbered backwards, as only the presentation's list gives their order."""
    bullets = "".join(f'<a:lvl{level}pPr><a:buChar char="•"/></a:lvl{level}pPr>' for level in range(1, 10))
    parts = {
        "ppt/layout.xml": page("p:sldLayout", layout),
        "ppt/master.xml": page("p:sldMaster", "", f"<p:txStyles><p:bodyStyle>{bullets}</p:bodyStyle></p:txStyles>"),
        **relationships("ppt/layout.xml", ("master", "slideMaster", "master.xml")),
    }
    types, entries = {"ppt/presentation.xml": "presentationml.presentation.main"}, []
    for number, slide in zip(range(len(slides), 0, -1), slides, strict=True):
        name, notes = f"ppt/slides/slide{number}.xml", f"ppt/notes{number}.xml"
        related = [("layout", "slideLayout", "../layout.xml"), *slide.related]
        if slide.notes:
            parts[notes] = page("p:notes", shape(slide.notes, "body") + shape("7", "sldNum"))
            types[notes] = "presentationml.notesSlide"
            related.append(("notes", "notesSlide", f"/{notes}"))
        parts |= {name: page("p:sld", slide.shapes, attributes=slide.attributes), **relationships(name, *related)}
        types[name] = "presentationml.slide"
        entries.append((f"s{number}", "slide", f"slides/slide{number}.xml"))
    listing = "".join(f'<p:sldId id="{256 + at}" r:id="{entry[0]}"/>' for at, entry in enumerate(entries))
    parts["ppt/presentation.xml"] = xml("p:presentation", f"<p:sldIdLst>{listing}</p:sldIdLst>")
    return package(parts | relationships("ppt/presentation.xml", *entries) | (members or {}), types)
