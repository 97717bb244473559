"""Print random documents through LibreOffice, Chromium and LaTeX, and check every cell and paragraph that daedra reads.

    python -m benchmarks.printed [--seeds 0 30] [--printer latex] [--list] [--min 0.9]

A cell is right if it is alone in a cell, in the row of its label and under all its headings. It is loose if it came
out as text, and wrong if it is elsewhere in a table or lost. The PDFs stay in the temporary folder for later runs.
"""

import argparse
import hashlib
import re
import sys
import tempfile
import unicodedata
from collections import Counter, defaultdict
from itertools import takewhile
from pathlib import Path

import daedra
from benchmarks.printed import printers
from benchmarks.printed.documents import Table, make_document

SCRIPTS = {
    printers.libreoffice: ["latin"] * 3 + ["cyrillic", "greek", "chinese"],
    printers.chromium: ["latin"] * 3 + ["cyrillic", "greek", "chinese", "hebrew"],
    printers.latex: ["latin"],
}


def printed(printer, seeds):
    """The documents by the paths of their PDFs. A name holds a hash of the content, so no old PDF is used for it."""
    folder = Path(tempfile.gettempdir(), "daedra-printed")
    folder.mkdir(exist_ok=True)
    documents = {}
    for seed in seeds:
        name = f"{printer.__name__}-{seed}"
        document = make_document(name, SCRIPTS[printer])
        documents[folder / f"{name}-{hashlib.sha256(repr(document).encode()).hexdigest()[:6]}.pdf"] = document
    printer({path: document for path, document in documents.items() if not path.exists()})
    return documents


def plain(text):
    """Without escapes, and without white space and hyphens in words, which depend on where the lines break."""
    return re.sub(r"<!--.*?-->|(?<=[^\W\d])-|[\s\\]", "", unicodedata.normalize("NFKC", text))


def markdown_tables(markdown):
    blocks = re.findall(r"(?:^\|.*\|$\n?)+", markdown, re.MULTILINE)
    rows = ([line for line in block.splitlines() if not line.startswith("| ---")] for block in blocks)
    return [[[plain(cell) for cell in line.split("|")[1:-1]] for line in table] for table in rows]


def judge_cells(table, found, prose):
    """The verdict on each cell of the body that has text, with the cell."""
    body = [cell for cell in table.cells if cell.row >= table.head_rows and cell.text]
    texts = {plain(cell.text) for cell in body}
    places = defaultdict(list)
    for rows in found:
        head = list(takewhile(texts.isdisjoint, rows))
        headings = ["".join(dict.fromkeys(column)) for column in zip(*head, strict=False)] or [""] * len(rows[0])
        for row in rows[len(head) :]:
            for text, heading in zip(row, headings, strict=False):
                places[text].append((row, heading))
    labels = {cell.row: plain(cell.text) for cell in body if cell.column == table.kinds.index("label")}
    for cell in body:
        text = plain(cell.text)
        above = [each for each in table.cells if each.row < table.head_rows]
        wanted = plain("".join(each.text for each in above if 0 <= cell.column - each.column < each.colspan))
        own_labels = {labels[row] for row in range(cell.row, cell.row + cell.rowspan)}
        if table.is_subheading(cell):
            is_right = text in prose or any(set(row) <= {text, ""} for row, _ in places[text])
        else:
            is_right = any(heading == wanted and own_labels & set(row) for row, heading in places[text])
        yield "right" if is_right else "loose" if text in prose and not places[text] else "wrong", cell


def judge(document, markdown):
    """For each table, the cells by verdict; and the paragraphs and captions that did not come out whole."""
    found = markdown_tables(markdown)
    prose = plain(re.sub(r"^\|.*\|$", "", markdown, flags=re.MULTILINE))
    tables = []
    for table in (block for block in document.blocks if isinstance(block, Table)):
        cells = defaultdict(list)
        for verdict, cell in judge_cells(table, found, prose):
            cells[verdict].append(cell)
        tables.append((table, cells))
    texts = [block.caption if isinstance(block, Table) else block for block in document.blocks]
    return tables, [text for text in texts if plain(text) not in prose]


def summary(name, counts):
    shares = "  ".join(f"{verdict} {counts[verdict] / counts['tables']:.3f}" for verdict in ("right", "loose", "wrong"))
    return (
        f"{name:12} cells: {shares}   perfect tables {counts['perfect']}/{counts['tables']}"
        f"   whole paragraphs {counts['texts'] - counts['broken']}/{counts['texts']}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 30), metavar=("FIRST", "END"))
    parser.add_argument("--printer", action="append", choices=[printer.__name__ for printer in SCRIPTS])
    parser.add_argument("--list", action="store_true", help="name each fault, and save the Markdown beside its PDF")
    parser.add_argument("--min", type=float, default=0, help="fail if a smaller share of the cells is right")
    args = parser.parse_args()
    totals = defaultdict(Counter)
    for printer in (each for each in SCRIPTS if not args.printer or each.__name__ in args.printer):
        for path, document in printed(printer, range(*args.seeds)).items():
            markdown = daedra.extract(path.read_bytes(), content_type="application/pdf").content
            tables, broken = judge(document, markdown)
            counts = Counter(tables=len(tables), texts=len(document.blocks), broken=len(broken))
            faults = [f"broken text: {text[:40]}" for text in broken]
            for table, cells in tables:
                # Each table counts the same, however long it is.
                shares = {verdict: len(each) / sum(map(len, cells.values())) for verdict, each in cells.items()}
                counts.update(shares, perfect=shares.get("right") == 1)
                faults += [
                    f"{table.caption[:7]} ({table.rules}): {share:.0%} {verdict}, as {cells[verdict][0].text[:30]}"
                    for verdict, share in shares.items()
                    if verdict != "right"
                ]
            for name in ("all", printer.__name__, document.script):
                totals[name].update(counts)
            if args.list:
                path.with_suffix(".md").write_text(markdown, "utf-8")
                print("".join(f"{path.stem} {document.script}: {fault}\n" for fault in faults), end="")
    for name in sorted(totals):
        print(summary(name, totals[name]))
    return int(totals["all"]["right"] / totals["all"]["tables"] < args.min)


if __name__ == "__main__":
    sys.exit(main())
