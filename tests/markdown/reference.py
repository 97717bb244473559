"""The structure of a Markdown text as daedra reads it and as markdown-it-py does, in one form."""

from markdown_it import MarkdownIt

from daedra.markdown.outline import Layout

PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def shown(tokens):
    pieces = []
    for token in tokens or ():
        if token.type == "image":
            pieces.append(shown(token.children))
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append(" ")
        elif token.type != "html_inline":
            pieces.append(token.content)
    return "".join(pieces)


def expected(text):
    """Headings as (line, level, text), and the first line of each fence and table."""
    tokens = PARSER.parse(text)
    headings = [
        (token.map[0], int(token.tag[1]), " ".join(shown(tokens[index + 1].children).split()))
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    ]
    return {
        "headings": [(line, level, title) for line, level, title in headings if title],
        "fences": [token.map[0] for token in tokens if token.type == "fence"],
        "tables": [token.map[0] for token in tokens if token.type == "table_open"],
    }


def found(text):
    layout = Layout(text)
    indented = {line for token in PARSER.parse(text) if token.type == "code_block" for line in range(*token.map)}

    def line_of(index):
        return layout.lines.count("\n", 0, index)

    return {
        "headings": [(line_of(heading.start_index), heading.level, heading.text) for heading in layout.headings],
        # daedra also finds the fences inside indented code, on purpose.
        "fences": [line_of(fence.start) for fence in layout.fences if line_of(fence.start) not in indented],
        "tables": [line_of(table.start) for table in layout.tables],
    }
