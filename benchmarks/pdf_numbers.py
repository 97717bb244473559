"""Conservation: each number that pdftotext finds in a PDF is in the Markdown once, unless a named rule removed it.

    python -m benchmarks.pdf_numbers [--pages 20] [--list] [--min 0.99] FILE_OR_FOLDER...

Folders are searched for `.pdf` and `.pdf.gz`, as Debian's doc packages have them below /usr/share/doc. A missing number
is put down to a rule if it comes back when that rule is switched off. A surplus is allowed only in a table, which
repeats its head and its merged cells. `--list` shows each lost or doubled number, with the words around it.
"""

import argparse
import gzip
import re
import subprocess
import sys
import unicodedata
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from daedra.errors import DaedraError
from daedra.formats.pdf.text.rows import make_rows
from daedra.markdown.inline_reader import without_addresses
from tests.support.pdf import read

NUMBER = re.compile(r"\d+(?:\.\d+)*")
# What daedra writes itself, or takes from annotations, which pdftotext does not read.
ADDITIONS = re.compile(r"^(?:<!-- page .* -->|\[Figure on page \d+\]|> Comment.*)$", re.MULTILINE)
MARKUP = re.compile(r"[\^_]\(([^()]*)\)|[\\`]|~~")


def every_fragment(shown, *_):
    by_angle = defaultdict(list)
    for each in shown:
        by_angle[each.angle].append(each.fragment)
    return by_angle


#: For each rule, the functions that apply it, and what stands in for them to switch it off.
RULES = {
    "running header": {
        "page_reader.without_headers_and_footers": lambda pages, wanted, _: (
            page for page in pages if page.number in wanted
        )
    },
    "chart's scale": {"convert.find_figure": lambda page: page},
    "hidden": {"content.page.shown_fragments": every_fragment, "content.page.drop_text_outside": lambda *_: None},
    "overprint": {"content.page.without_overprints": list},
    "line number": {"content.page.rows_without_line_numbers": make_rows},
}
RULES["several rules"] = {name: stand_in for rule in RULES.values() for name, stand_in in rule.items()}


def converted(body, pages, stand_ins=None):
    with ExitStack() as patches:
        for name, stand_in in (stand_ins or {}).items():
            patches.enter_context(mock.patch(f"daedra.formats.pdf.{name}", stand_in))
        content = read(body, pages=f"1-{pages}").content
    content = MARKUP.sub(lambda match: match[1] or "", without_addresses(ADDITIONS.sub("", content)))
    return unicodedata.normalize("NFKC", content)


def numbers_in(text):
    return Counter(NUMBER.findall(text))


def without_recut(missing, surplus):
    """The two programs may cut the same digits differently, as 2³ into 23 or into 2 and 3."""
    count = 0
    for wholes, parts in ((missing, surplus), (surplus, missing)):
        for whole in list(wholes.elements()):
            for cut in range(1, len(whole)):
                pieces = Counter([whole[:cut].strip("."), whole[cut:].strip(".")])
                if not pieces - parts:
                    parts -= pieces
                    wholes -= Counter([whole])
                    count += 1 if wholes is missing else 2
                    break
    return count


def check(path, pages, *, show):
    body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    done = subprocess.run(["pdftotext", "-l", str(pages), "-", "-"], input=body, capture_output=True, check=True)
    reference = unicodedata.normalize("NFKC", done.stdout.decode("utf-8", "replace"))
    ours = converted(body, pages)
    expected, found = numbers_in(reference), numbers_in(ours)
    missing, surplus = expected - found, found - expected
    counts = Counter({"numbers": expected.total(), "kept": (expected & found).total()})
    for name, stand_ins in RULES.items():
        if missing:
            removed = missing & (numbers_in(converted(body, pages, stand_ins)) - found)
            counts[name] = removed.total()
            missing -= removed
    counts["cut differently"] = without_recut(missing, surplus)
    surplus -= numbers_in("\n".join(line for line in ours.splitlines() if line.startswith("|")))
    counts["lost"], counts["surplus"] = missing.total(), surplus.total()
    if show:
        for kind, numbers, text in (("lost", missing, reference), ("surplus", surplus, ours)):
            for number in sorted(numbers, key=len, reverse=True)[:5]:
                around = re.search(rf".{{0,30}}(?<![\d.]){re.escape(number)}(?!\.?\d).{{0,30}}", text)
                print(f"    {kind} {number} x{numbers[number]}: {around[0] if around else ''}")
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--pages", type=int, default=20, help="how many pages of each file are read")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--min", type=float, default=0, help="fail if a smaller share is accounted for")
    arguments = parser.parse_args()
    total = Counter()
    for given in arguments.paths:
        for path in sorted([*given.rglob("*.pdf"), *given.rglob("*.pdf.gz")]) if given.is_dir() else [given]:
            try:
                counts = check(path, arguments.pages, show=arguments.list)
            except (DaedraError, subprocess.CalledProcessError) as error:
                print(f"{path.name}: not compared: {error}")
                continue
            total += counts + Counter(files=1)
            if counts["lost"] or counts["surplus"]:
                print(f"{path.name}: of {counts['numbers']}, {counts['lost']} lost and {counts['surplus']} surplus")
    share = 1 - (total["lost"] + total["surplus"]) / max(total["numbers"], 1)
    print(", ".join(f"{name} {count}" for name, count in total.items()), f"\naccounted for: {share:.4f}")
    return share < arguments.min


if __name__ == "__main__":
    sys.exit(main())
