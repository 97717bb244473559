"""The text of charts, SmartArt and pictures."""

from __future__ import annotations

from collections import defaultdict
from xml.etree.ElementTree import Element

from .... import markdown
from .blocks import Block, list_item
from .elements import RELATIONSHIP_ID, RELATIONSHIPS, flag, integer, local_name
from .numberformat import format_number
from .package import PackagePart


def picture(drawing: Element, part: PackagePart) -> str:
    """An image as inline Markdown, if images are wanted. An embedded one is named by its place in the archive."""
    if not part.output.options.include_images:
        return ""
    images = [*drawing.iterfind(".//{*}blip"), *drawing.iterfind(".//{*}imagedata")]
    identifiers = (image.get(RELATIONSHIPS + name, "") for image in images for name in ("embed", "link", "id"))
    relationship = part.relationships.get(next(filter(None, identifiers), ""))
    # The alternative text, as Word, as slides and sheets, and as older files (VML) state it.
    described = (each for path in ("*/{*}docPr", "*/cNvPr", "{*}shape") for each in drawing.iterfind(path))
    description = next(filter(None, (each.get(name) for each in described for name in ("descr", "title", "alt"))), "")
    written = markdown.image(description, relationship.target if relationship else "")
    part.output.count_characters(len(written))
    return written


def graphic(reference: Element, part: PackagePart) -> list[Block]:
    """What a `chart` or a `relIds` (SmartArt) element refers to."""
    if local_name(reference) not in ("chart", "relIds"):
        if any(local_name(each) in ("oleObj", "OLEObject") for each in reference.iter()):
            part.output.note("Objects embedded from other programs, such as old equations, were left out.")
        return []
    target = part.part_by_id(reference.get(RELATIONSHIP_ID) or reference.get(f"{RELATIONSHIPS}dm"))
    if target is None:
        return []
    root = target.parse_without_namespaces()
    part.output.count_characters(sum(map(len, root.itertext())))
    return _chart(root) if local_name(reference) == "chart" else _diagram(root)


def plain_text(body: Element | None) -> str:
    """The words of a text body, on one line."""
    elements = () if body is None else (each for each in body.iter() if each.tag in ("t", "v", "p", "br"))
    pieces = (" " if each.tag in ("p", "br") else each.text or "" for each in elements)
    return " ".join("".join(pieces).split())


def _chart(root: Element) -> list[Block]:
    """A chart keeps a copy of the figures that it plots."""
    date1904 = bool(flag(root, "date1904"))
    headings = [*root.findall("chart/title"), *root.findall("chart/plotArea/*/title")]
    titles = " / ".join(filter(None, map(plain_text, headings)))
    blocks = [Block(markdown.escape(f"Chart: {titles}" if titles else "Chart"))]
    # Series over the same categories share a table.
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = defaultdict(list)
    for series in root.iter("ser"):
        categories = _points(series, ("cat", "xVal"), date1904=date1904)
        values = _points(series, ("val", "yVal"), date1904=date1904)
        if values:
            labels = tuple((index, categories.get(index, "")) for index in sorted({*categories, *values}))
            tables[labels].append((markdown.escape(plain_text(series.find("tx"))), values))
    for labels, columns in tables.items():
        rows = [["", *(name for name, _ in columns)]]
        rows += [[label, *(values.get(index, "") for _, values in columns)] for index, label in labels]
        blocks.append(Block(kind="table", table=markdown.Table(rows)))
    return blocks if titles or tables else []


def _points(series: Element, tags: tuple[str, ...], *, date1904: bool) -> dict[int, str]:
    points: dict[int, str] = {}
    for data in (child for child in series if child.tag in tags):
        code = data.findtext(".//formatCode")
        for point in data.iter("pt"):
            index, text = integer(point.get("idx")), point.findtext("v", "")
            shown = text if code is None else format_number(text, code, date1904=date1904)
            # Categories on several levels list the innermost first.
            points[index] = f"{markdown.escape(shown)} {points.get(index, '')}".strip()
    return points


def _diagram(root: Element) -> list[Block]:
    """SmartArt is an outline, stored as points and the connections between them."""
    texts = {point.get("modelId"): plain_text(point.find("t")) for point in root.iter("pt")}
    children: dict[str | None, list[str | None]] = defaultdict(list)
    for connection in sorted(root.iter("cxn"), key=lambda each: integer(each.get("srcOrd"))):
        if connection.get("type", "parOf") == "parOf":
            children[connection.get("srcId")].append(connection.get("destId"))
    nested = {child for siblings in children.values() for child in siblings}
    waiting = [(point, 0) for point in reversed(texts) if point not in nested]
    items: list[Block] = []
    while waiting:
        point, level = waiting.pop()
        if text := texts.pop(point, ""):
            items.append(list_item(markdown.escape(text), level))
        waiting += [(child, level + 1) for child in reversed(children.pop(point, []))]
    return items
