"""Printing documents to PDF. Each printer takes the documents by the paths of the PDFs to make."""

import subprocess
import tempfile
from pathlib import Path

import docx
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from benchmarks.printed.documents import Table
from daedra.reading.routes.browser.program import can_use_sandbox


def run(*command, folder=None):
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=900)


def has_rule_below(table, cell):
    last_row = cell.row + cell.rowspan
    if table.rules == "booktabs":
        is_group_heading = last_row < table.head_rows
        return is_group_heading or last_row in (table.head_rows, len(table.rows))
    return table.rules in ("grid", "rows")


def has_rule_above(table, cell):
    return cell.row == 0 and table.rules in ("grid", "rows", "booktabs")


def is_shaded(table, cell):
    return table.rules == "stripes" and (cell.row < table.head_rows or (cell.row - table.head_rows) % 2 == 1)


def borders(table, cell):
    sides = {"top": has_rule_above(table, cell), "bottom": has_rule_below(table, cell)}
    sides |= dict.fromkeys(["left", "right"], table.rules == "grid")
    return [side for side in ("top", "left", "bottom", "right") if sides[side]]


def chromium(documents):
    for path, document in documents.items():
        source = path.with_suffix(".html")
        source.write_text(_html(document), "utf-8")
        with tempfile.TemporaryDirectory() as profile:
            flags = ["--headless", "--no-pdf-header-footer", f"--user-data-dir={profile}", f"--print-to-pdf={path}"]
            # The page is our own and needs no network, so no name is resolved.
            flags += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
            flags += [] if can_use_sandbox() else ["--no-sandbox"]
            run("chromium", *flags, *([] if document.tagged else ["--disable-pdf-tagging"]), source.as_uri())


def _html(document):
    style = (
        f"font: {document.size}pt {'serif' if document.serif else 'sans-serif'}; columns: {document.columns};"
        f"column-gap: 2em; margin: 0; text-align: {'justify' if document.justified else 'start'}"
    )
    blocks = [_html_table(block) if isinstance(block, Table) else f"<p>{block}</p>" for block in document.blocks]
    return (
        '<!doctype html><meta charset="utf-8"><style>@page { size: A4; margin: 50pt }'
        "* { print-color-adjust: exact } tr { break-inside: avoid } table { border-collapse: collapse }</style>"
        f'<body dir="{"rtl" if document.script == "hebrew" else "ltr"}" style="{style}">'
        f"<h2>{document.title}</h2>{''.join(blocks)}"
    )


def _html_table(table):
    def html_cell(cell):
        tag = "th" if cell.row < table.head_rows else "td"
        style = [f"border-{side}: 0.5pt solid" for side in borders(table, cell)] + [
            f"padding: {table.padding[1]}em {table.padding[0]}em",
            f"text-align: {table.alignment(cell).replace('left', 'start')}",
            f"vertical-align: {table.vertical_alignment}",
            f"font-weight: {'bold' if table.is_bold(cell) else 'normal'}",
            f"background: {'#ddd' if is_shaded(table, cell) else 'none'}",
        ]
        turned = f'<span style="writing-mode: vertical-rl; rotate: 180deg; white-space: nowrap">{cell.text}</span>'
        text = turned if table.is_turned(cell) else cell.text
        return f'<{tag} rowspan={cell.rowspan} colspan={cell.colspan} style="{";".join(style)}">{text}</{tag}>'

    rows = [f"<tr>{''.join(map(html_cell, row))}</tr>" for row in table.rows]
    return (
        f'<p style="break-after: avoid">{table.caption}</p>'
        f'<table style="width: {"100%" if table.full_width else "auto"}">'
        f"<thead>{''.join(rows[: table.head_rows])}</thead>{''.join(rows[table.head_rows :])}</table>"
    )


def libreoffice(documents):
    for tagged in (False, True):
        sources = {path.with_suffix(".docx"): each for path, each in documents.items() if each.tagged == tagged}
        for source, document in sources.items():
            _docx(document).save(source)
        if sources:
            target = f'pdf:writer_pdf_Export:{{"UseTaggedPDF":{{"type":"boolean","value":"{str(tagged).lower()}"}}}}'
            with tempfile.TemporaryDirectory() as profile:
                options = [f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", "--convert-to", target]
                run("soffice", *options, *sources, folder=next(iter(sources)).parent)


def _element(name, attributes="", content=""):
    return parse_xml(f"<w:{name} {nsdecls('w')} {attributes}>{content}</w:{name}>")


def _docx(document):
    file = docx.Document()
    normal, section = file.styles["Normal"], file.sections[0]
    normal.font.name = "Liberation Serif" if document.serif else "Liberation Sans"
    normal.font.size = Pt(document.size)
    normal.paragraph_format.line_spacing = 1
    section.left_margin = section.right_margin = Pt(56)
    section._sectPr.xpath("w:cols")[0].set(docx.oxml.ns.qn("w:num"), str(document.columns))
    section._sectPr.xpath("w:cols")[0].set(docx.oxml.ns.qn("w:space"), "400")
    file.add_heading(document.title)
    for block in document.blocks:
        paragraph = file.add_paragraph(block.caption if isinstance(block, Table) else block)
        paragraph.paragraph_format.space_before = Pt(document.size)
        if isinstance(block, Table):
            paragraph.paragraph_format.keep_with_next = True
            _add_docx_table(file, block, document)
        elif document.justified:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY
    return file


def _add_docx_table(file, table, document):
    added = file.add_table(len(table.rows), len(table.kinds))
    added.autofit = False
    em = (510 / document.columns - 10) / sum(table.widths) if table.full_width else document.size
    for column, width in zip(added.columns, table.widths, strict=True):
        column.width = Pt(width * em)
    for index, row in enumerate(added.rows):
        row._tr.get_or_add_trPr().append(_element("cantSplit"))
        if index < table.head_rows:
            row._tr.get_or_add_trPr().append(_element("tblHeader"))
            row.height = Pt(16 * document.size) if table.turned_head else None
    across, down = (round(20 * document.size * padding) for padding in table.padding)
    margins = {"top": down, "left": across, "bottom": down, "right": across}
    places = [row.cells for row in added.rows]
    for cell in table.cells:
        place = places[cell.row][cell.column]
        if cell.rowspan * cell.colspan > 1:
            place = place.merge(places[cell.row + cell.rowspan - 1][cell.column + cell.colspan - 1])
        paragraph = place.paragraphs[0]
        paragraph.add_run(cell.text).bold = table.is_bold(cell)
        paragraph.alignment = WD_ALIGN_PARAGRAPH[table.alignment(cell).upper()]
        paragraph.paragraph_format.space_after = 0
        place.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT[
            table.vertical_alignment.replace("middle", "center").upper()
        ]
        lines = "".join(f'<w:{side} w:val="single" w:sz="4"/>' for side in borders(table, cell))
        for covered in places[cell.row : cell.row + cell.rowspan]:
            covered[cell.column]._tc.get_or_add_tcPr().append(_element("tcBorders", content=lines))
        properties = place._tc.get_or_add_tcPr()
        sides = "".join(f'<w:{side} w:w="{width}" w:type="dxa"/>' for side, width in margins.items())
        properties.append(_element("tcMar", content=sides))
        if is_shaded(table, cell):
            properties.append(_element("shd", 'w:val="clear" w:fill="DDDDDD"'))
        if table.is_turned(cell):
            properties.append(_element("textDirection", 'w:val="btLr"'))


def latex(documents):
    for path, document in documents.items():
        path.with_suffix(".tex").write_text(_tex(document), "utf-8")
        # A long table knows the widths of its columns only in the second run.
        for _ in range(2):
            run("pdflatex", "-interaction=nonstopmode", path.with_suffix(".tex").name, folder=path.parent)


def _tex(document):
    blocks = [_tex_table(block) if isinstance(block, Table) else block for block in document.blocks]
    return "\n\n".join(
        [
            rf"\documentclass[{max(document.size, 10)}pt{',twocolumn' * (document.columns == 2)}]{{article}}",
            r"\usepackage[a4paper,margin=50pt,columnsep=20pt]{geometry}",
            r"\usepackage{array,booktabs,longtable,colortbl,graphicx}",
            r"\usepackage[T1]{fontenc}\usepackage{times}" if not document.serif else "",
            r"\begin{document}\sloppy" + r"\small" * (document.size < 10) + r"\raggedright" * (not document.justified),
            rf"\section*{{{document.title}}}",
            *blocks,
            r"\end{document}",
        ]
    )


def _tex_table(table):
    bar = "|" * (table.rules == "grid")
    widths = [width - 2 * table.padding[0] for width in table.widths]

    def tex_cell(cell):
        text = cell.text.replace("%", r"\%").replace("$", r"\$")
        text = rf"\textbf{{{text}}}" if table.is_bold(cell) else text
        alignment = table.alignment(cell)[0]
        if table.is_turned(cell):
            text = rf"\rotatebox{{90}}{{{text}}}"
        elif cell.colspan == 1 and " " in cell.text and len(cell.text) > 2 * widths[cell.column]:
            ragged = {"l": r"\raggedright", "c": r"\centering", "r": r"\raggedleft"}[alignment]
            position = {"top": "t", "middle": "c", "bottom": "b"}[table.vertical_alignment]
            text = rf"\parbox[{position}]{{{widths[cell.column]}em}}{{{ragged}\strut {text}\strut}}"
        shade = r"\cellcolor[gray]{0.87}" * is_shaded(table, cell)
        return rf"\multicolumn{{{cell.colspan}}}{{{bar * (cell.column == 0)}{alignment}{bar}}}{{{shade}{text}}}"

    top, middle, bottom = {
        "booktabs": (r"\toprule", r"\midrule", r"\bottomrule"),
        "grid": [r"\hline"] * 3,
        "rows": [r"\hline"] * 3,
    }.get(table.rules, [""] * 3)
    rows = []
    for index in range(len(table.rows)):
        # A cell over several rows has its text in the first, and is empty in the others.
        cells = [cell for cell in table.cells if cell.row <= index < cell.row + cell.rowspan]
        cells.sort(key=lambda cell: cell.column)
        row = " & ".join(tex_cell(cell if cell.row == index else cell._replace(text="")) for cell in cells)
        ruled = [cell for cell in cells if cell.row + cell.rowspan == index + 1 and has_rule_below(table, cell)]
        partial = r"\cmidrule(lr)" if table.rules == "booktabs" else r"\cline"
        rule = "".join(f"{partial}{{{cell.column + 1}-{cell.column + cell.colspan}}}" for cell in ruled)
        whole = bottom if index == len(table.rows) - 1 else middle
        rows.append(rf"{row} \\ {whole if len(ruled) == len(cells) else rule}")
    is_long = len(rows) > 30
    name = "longtable" if is_long else "tabular"
    return "\n".join(
        [
            rf"\begin{{center}}\setlength\tabcolsep{{{table.padding[0]}em}}",
            rf"\renewcommand\arraystretch{{{1 + 1.6 * table.padding[1]}}}",
            table.caption + r"\par\nopagebreak\medskip",
            rf"\begin{{{name}}}{{{'l' * len(table.kinds)}}}{top}",
            *rows[: table.head_rows],
            r"\endhead" * is_long,
            *rows[table.head_rows :],
            rf"\end{{{name}}}\end{{center}}",
        ]
    )
