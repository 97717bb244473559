from xml.sax.saxutils import escape

from .package import package, relationships, xml


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(content, properties="", style=None):
    """`content` is text, or XML if it starts with a tag."""
    styled = f'<w:pStyle w:val="{style}"/>' if style else ""
    runs = content if content.startswith(("<w:", "<m:")) else run(content)
    return f"<w:p><w:pPr>{styled}{properties}</w:pPr>{runs}</w:p>"


def in_list(list_id, at=0):
    return f'<w:numPr><w:ilvl w:val="{at}"/><w:numId w:val="{list_id}"/></w:numPr>'


def item(content, list_id, at=0):
    return paragraph(content, in_list(list_id, at))


def level(at, numerals, template, extra="", start=1):
    return (
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{numerals}"/>'
        f'<w:lvlText w:val="{template}"/>{extra}</w:lvl>'
    )


def definition(identifier, *levels):
    return f'<w:abstractNum w:abstractNumId="{identifier}">{"".join(levels)}</w:abstractNum>'


def instance(list_id, definition_id, overrides=""):
    return f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="{definition_id}"/>{overrides}</w:num>'


def style(identifier, name, content=""):
    return f'<w:style w:type="paragraph" w:styleId="{identifier}"><w:name w:val="{name}"/>{content}</w:style>'


def cell(content, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if content.startswith('<w:') else paragraph(content)}</w:tc>"


def table(*rows):
    return f"<w:tbl>{''.join('<w:tr>' + ''.join(row) + '</w:tr>' for row in rows)}</w:tbl>"


def docx(body, related=(), members=None, **parts):
    """`parts` are the contents of styles, numbering, footnotes and the like."""
    entries = [*related, *((kind, kind, f"{kind}.xml") for kind in parts)]
    return package(
        {
            "word/document.xml": xml("w:document", f"<w:body>{body}</w:body>"),
            **relationships("word/document.xml", *entries),
            **{f"word/{kind}.xml": xml(f"w:{kind}", content) for kind, content in parts.items()},
            **(members or {}),
        },
        {"word/document.xml": "wordprocessingml.document.main"},
    )
