"""What the store and its index add to a crawl's CPU time, and a question's time beside a plain FTS5 query.

    python -m benchmarks.site_search [FOLDER]

The folder is a manual in HTML, by default that of Debian's git-doc. It is crawled on loopback. The 10,000 pages that
the questions are put to are made of its sections, drawn at random.
"""

import json
import random
import re
import sqlite3
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.site_questions import MANUALS, QUESTIONS, served
from daedra import Client, Settings
from daedra.crawling.options import CrawlOptions
from daedra.crawling.store.pages import PageStatus
from daedra.crawling.store.site_store import MIRROR_FOLDER, SiteStore
from daedra.crawling.stored_crawl import StoredCrawl
from daedra.models.crawl import Validators
from daedra.models.page import Page
from daedra.runtime.deadline import Deadline
from daedra.site_search.index import SiteIndex

RUNS = 3
STORED_PAGES = 10_000
SECTIONS_PER_PAGE = 3
MAX_SECTION_CHARS = 3000


def cpu_seconds(function, *args):
    started = time.process_time()
    function(*args)
    return time.process_time() - started


def crawl_into(store, client, root):
    options = CrawlOptions(root, max_pages=500)
    for _ in StoredCrawl(client._reader, options, Deadline(3600), store).changes():
        pass


def measure_crawl(root):
    """Prints the ratios, and returns the pages' Markdown."""
    client = Client(Settings(allow_private=True))
    client.crawl(root, max_pages=5)
    index_shares, store_shares = [], []
    for _ in range(RUNS):
        plain = cpu_seconds(lambda: sum(1 for _ in client.iter_crawl(root, max_pages=500)))
        with tempfile.TemporaryDirectory() as folder, SiteStore(folder) as store, store.writing():
            stored = cpu_seconds(crawl_into, store, client, root)
            indexing = cpu_seconds(SiteIndex(store).update)
            texts = [store.pages.page(record).content for record in store.pages.records()]
        index_shares.append(indexing / stored)
        store_shares.append(stored / plain - 1)
    print(f"{len(texts)} pages, {plain:.1f} s of CPU for a crawl in memory")
    print(f"Storing adds {statistics.median(store_shares):.1%} to that")
    print(f"Indexing adds {statistics.median(index_shares):.1%} to the stored crawl")
    return texts


def fill(store, texts):
    sections = [section[:MAX_SECTION_CHARS] for text in texts for section in re.split(r"\n(?=#+ )", text)]
    sections = [section for section in sections if section.count("```") % 2 == 0]
    draw = random.Random(1)
    for number in range(STORED_PAGES):
        url, content = f"https://example.org/{number}", "\n\n".join(draw.sample(sections, SECTIONS_PER_PAGE))
        page = Page(url, f"Page {number}", content, 0, (), "", "html")
        store.pages.put(url, page, status=PageStatus.KEPT, validators=Validators(), now=time.time(), depth=1)
    store.database.commit()
    SiteIndex(store).update()


def measure_questions(texts):
    questions = [json.loads(line) for line in QUESTIONS.read_text("utf-8").splitlines()]
    questions = [each["question"] for each in questions if each["manual"] == "git"]
    with tempfile.TemporaryDirectory() as folder:
        plain = sqlite3.connect(Path(folder, "plain.sqlite3"))
        plain.execute("CREATE VIRTUAL TABLE passages USING fts5(text, tokenize='porter unicode61')")
        with SiteStore(Path(folder, MIRROR_FOLDER)) as store, store.writing():
            fill(store, texts)
            passages = store.database.execute("SELECT text FROM passages")
        plain.executemany("INSERT INTO passages VALUES (?)", passages)
        plain.commit()

        def ask_plain(question):
            terms = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", question))
            return plain.execute("SELECT text FROM passages(?) ORDER BY rank LIMIT 30", (terms,)).fetchall()

        client = Client(Settings())
        client.search_site(folder, "first")
        ours = [1000 * cpu_seconds(client.search_site, folder, question) for question in questions]
        theirs = [1000 * cpu_seconds(ask_plain, question) for question in questions]
        plain.close()
    within = sum(our_time <= 2 * their_time + 20 for our_time, their_time in zip(ours, theirs, strict=True))
    print(
        f"A question on {STORED_PAGES:,} pages ({len(passages):,} passages): {statistics.mean(ours):.0f} ms; "
        f"plain FTS5 {statistics.mean(theirs):.0f} ms; {within} of {len(questions)} within twice that plus 20 ms"
    )


def main():
    with served(sys.argv[1] if len(sys.argv) > 1 else MANUALS["git"]) as root:
        texts = measure_crawl(root)
    measure_questions(texts)


if __name__ == "__main__":
    main()
