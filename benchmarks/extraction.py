"""Word F1 and CPU time of reading HTML, beside trafilatura on the same pages in the same run.

    python -m benchmarks.extraction WCXB_FOLDER

The pages are the held-out fifth of WCXB (Murrough Foley, Murrough-Foley/web-content-extraction-benchmark, CC BY 4.0),
on which nothing is fitted or tuned.
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

import trafilatura

import daedra

from .wcxb import f1, samples, summary

LINK_TARGET = re.compile(r"\]\((?:[^()\s]|\([^()\s]*\))*\)")
FENCE = re.compile(r"^\s*```+\S*$", re.MULTILINE)
WARM_UP = b"<html><body><p>" + b"Some words to read. " * 40


def with_daedra(body, url):
    try:
        return daedra.extract(body, content_type="text/html; charset=utf-8", url=url).content
    except daedra.DaedraError:
        return ""


def with_trafilatura(body, url):
    return trafilatura.extract(body, url=url, output_format="markdown", include_formatting=True) or ""


def prose(markdown):
    """Without the words that only Markdown adds: addresses, and the languages of fences."""
    return FENCE.sub("", LINK_TARGET.sub("]", markdown)).replace("\\_", "_")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", type=Path, help="the WCXB folder, with ground-truth/ and html/")
    pages = list(samples(parser.parse_args().pages, held_out=True))
    if not pages:
        parser.error("the folder has no pages")

    own, peer = f"daedra {daedra.__version__}", f"trafilatura {trafilatura.__version__}"
    readers = {own: with_daedra, peer: with_trafilatura}
    for read in readers.values():
        read(WARM_UP, None)
    scores, seconds = defaultdict(list), Counter()
    for page in pages:
        for name, read in readers.items():
            start = time.process_time()
            markdown = read(page.body, page.url)
            seconds[name] += time.process_time() - start
            scores[name].append((page.kind, f1(prose(markdown), page.main_text)))

    for name in readers:
        print(f"{name:18} {1000 * seconds[name] / len(pages):5.1f} ms/page  {summary(scores[name])}")
    print(f"{len(pages)} held-out pages; daedra is {seconds[peer] / seconds[own]:.2f} times as fast")


if __name__ == "__main__":
    main()
