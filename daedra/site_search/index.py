"""The full-text index of a site's passages, in SQLite's FTS5. All of it can be made again from the stored pages."""

from __future__ import annotations

import copy
import difflib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from ..crawling.store.pages import PageRecord, PageStatus
from ..crawling.store.site_store import SiteStore
from ..excerpts.passages.question import leading_letters
from ..excerpts.passages.split import Link, Passage, Piece, split_page
from ..reading.local_files import is_file_address
from ..runtime.deadline import Deadline
from ..text.words import is_unspaced, stem, words
from .store_folder import ROOT_FACT

#: Raise it when passages or their words are made differently. An index of another version is made again.
INDEX_VERSION = 8
_VERSION_FACT = "index_version"
#: A passage's id is its page's id times this, plus its position in the page.
PASSAGES_PER_PAGE = 2**20
# FTS5 writes a segment at each commit and merges them later, so fewer commits are much cheaper.
_PAGES_PER_COMMIT = 200
# `title` has the headings above the nearest one too. `spellings` has the words that the tokenizer would miss.
_CREATE = """
CREATE VIRTUAL TABLE {schema}.passages USING fts5(
    text, heading, title, spellings, details UNINDEXED, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE {schema}.indexed_pages (id INTEGER PRIMARY KEY, passages INTEGER NOT NULL, chars INTEGER NOT NULL);
CREATE TABLE {schema}.fragments (
    page INTEGER, name TEXT, passage INTEGER NOT NULL, PRIMARY KEY (page, name)
) WITHOUT ROWID;
"""
_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_SCORE = "bm25(passages, 1.0, 2.0, 0.5, 1.0)"
# As difflib measures it. Two swapped letters in a word of five give 0.8.
_MIN_WORD_SIMILARITY = 0.8
_MIN_STEM_SIMILARITY = 0.7
_NEAREST_STEMS = 5
_PASSAGES_PER_STEM = 10
# Letters beyond ASCII, apart from the punctuation and symbols that English text has too.
_BEYOND_ASCII = re.compile(r"[^\x00-\xbf\u2000-\u2bff]")
_NAME_WITH_SIGNS = re.compile(r"(?<![\w+#])([a-z])(\+\+|#)(?![+#a-z])", re.IGNORECASE)


class IndexSize(NamedTuple):
    pages: int
    passages: int
    chars: int


class TermSpread(NamedTuple):
    #: How many passages of the whole site have the term in their text or their own heading.
    passages: int
    #: The same for each of the pages that were asked about, by its id.
    in_pages: Counter[int]


class SiteIndex:
    """`update` needs the store's write lock, unless the store is read-only."""

    def __init__(self, store: SiteStore) -> None:
        self._store = store
        self._database = store.database
        self._is_temporary = False
        #: The condition that a passage must meet to be found.
        self._is_searched = "1"

    def within(self, page_ids: Collection[int]) -> SiteIndex:
        """The same index, but it finds passages only in these pages. Words keep the weights of the whole site."""
        narrowed = copy.copy(self)
        narrowed._is_searched = f"rowid / {PASSAGES_PER_PAGE} IN ({_listed(page_ids)})"
        return narrowed

    @property
    def exists(self) -> bool:
        return self._is_temporary or bool(self._store.fact(_VERSION_FACT) == INDEX_VERSION)

    def pages_waiting(self) -> int:
        """How many pages `update` has to index or remove."""
        if self._is_temporary:
            return 0
        return int(self._database.value(f"SELECT count(*) FROM {'unindexed' if self.exists else 'pages'}"))

    def current_pages(self) -> frozenset[int]:
        """The ids of the pages that are indexed as they are now stored."""
        rows = self._database.execute("SELECT id FROM indexed_pages EXCEPT SELECT id FROM unindexed")
        return frozenset(page_id for (page_id,) in rows)

    def update(self, deadline: Deadline | None = None) -> None:
        """Follow the changes to the stored pages, and commit. If the deadline ends it, the next call carries on."""
        database = self._database
        if not self.exists:
            database.execute_script(
                "BEGIN; DROP TABLE IF EXISTS passages; DROP TABLE IF EXISTS indexed_pages;"
                "DROP TABLE IF EXISTS fragments;"
                f"{_CREATE.format(schema='main')} INSERT OR IGNORE INTO unindexed SELECT id FROM pages;"
            )
            self._store.set_fact(_VERSION_FACT, INDEX_VERSION)
            database.commit()
        while rows := database.execute("SELECT id FROM unindexed ORDER BY id LIMIT ?", _PAGES_PER_COMMIT):
            for (page_id,) in rows:
                if deadline and (deadline.expired or deadline.cancelled):
                    database.commit()
                    return
                self._index(self._store.pages.by_id(page_id))
                database.execute("DELETE FROM unindexed WHERE id = ?", page_id)
            database.commit()

    def build_temporary(self, deadline: Deadline) -> None:
        """For a store that cannot be written: index every page in tables that last until it is closed."""
        # SQLite looks among the temporary tables first, so these hide any outdated ones.
        self._database.execute_script(_CREATE.format(schema="temp"))
        for record in self._store.pages.records():
            deadline.check()
            self._index(record)
        self._database.commit()
        self._is_temporary = True

    def size(self) -> IndexSize:
        query = "SELECT count(*), total(passages), total(chars) FROM indexed_pages"
        return IndexSize(*map(int, self._database.execute(query)[0]))

    def best_matches(self, phrases: Iterable[str], limit: int) -> dict[int, float]:
        """The ids and BM25 scores of the best passages with any of the phrases, which are text and never syntax."""
        matches = f"FROM passages(?) WHERE {self._is_searched}"
        query = f"SELECT rowid, -{_SCORE} AS score {matches} ORDER BY score DESC LIMIT ?"
        return dict(self._database.execute(query, " OR ".join(map(_quoted, phrases)), limit))

    def has(self, phrase: str) -> bool:
        query = f"SELECT 1 FROM passages(?) WHERE {self._is_searched} LIMIT 1"
        return bool(self._database.execute(query, _quoted(phrase)))

    def containing(self, literal: str, limit: int) -> list[int]:
        """The ids of passages with exactly these characters. It reads every passage, so is for signs such as `:=`."""
        query = (
            f"SELECT rowid FROM passages WHERE {self._is_searched} AND (instr(text, ?) OR instr(heading, ?)) LIMIT ?"
        )
        return [passage_id for (passage_id,) in self._database.execute(query, literal, literal, limit)]

    def spread(self, phrase: str, page_ids: Collection[int]) -> TermSpread:
        page = f"rowid / {PASSAGES_PER_PAGE}"
        query = (
            f"SELECT count(*), group_concat(CASE WHEN {page} IN ({_listed(page_ids)}) THEN {page} END) FROM passages(?)"
        )
        count, pages = self._database.execute(query, f"-title: {_quoted(phrase)}")[0]
        return TermSpread(count, Counter(map(int, pages.split(","))) if pages else Counter())

    def passages_per_page(self, page_ids: Collection[int]) -> dict[int, int]:
        return dict(self._database.execute(f"SELECT id, passages FROM indexed_pages WHERE id IN ({_listed(page_ids)})"))

    def passages(self, passage_ids: Collection[int]) -> dict[int, Passage]:
        """Those that exist."""
        query = f"SELECT rowid, text, details FROM passages WHERE rowid IN ({_listed(passage_ids)})"
        found = {}
        for passage_id, text, details in self._database.execute(query):
            (start, end, is_inside_block), context, headings, *others, links = json.loads(details)
            body = Piece(start, end, text, is_inside_block)
            passage = Passage(body, tuple(map(Piece._make, context)), (), tuple(headings), *others)
            found[passage_id] = passage._replace(links=tuple(map(Link._make, links))) if links else passage
        return found

    def passage_at(self, page_id: int, fragment: str) -> int | None:
        """The id of the first passage under the heading or the defined term that a fragment leads to."""
        query = "SELECT passage FROM fragments WHERE page = ? AND name = ?"
        searched = f"SELECT rowid FROM passages WHERE rowid = ({query}) AND {self._is_searched}"
        passage_id: int | None = self._database.value(searched, page_id, fragment)
        return passage_id

    def nearest_word(self, word: str) -> str | None:
        """The site's word that is spelled most like this one and has the same first letter, if any comes close."""
        database = self._database
        schema = "temp" if self._is_temporary else "main"
        database.execute(f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.stems USING fts5vocab({schema}, passages, row)")
        query = "SELECT term FROM stems WHERE term >= ? AND term < ?"
        stems = [each for (each,) in database.execute(query, word[0], chr(ord(word[0]) + 1))]
        # The index has only stems, so the words themselves are taken from passages that have the nearest stems.
        candidates: set[str] = set()
        for each in difflib.get_close_matches(stem(word), stems, _NEAREST_STEMS, _MIN_STEM_SIMILARITY):
            query = f"SELECT heading || ' ' || text FROM passages(?) WHERE {self._is_searched} LIMIT ?"
            for (text,) in database.execute(query, f'-title: "{each}"*', _PASSAGES_PER_STEM):
                candidates.update(other for other in words(text) if other[0] == word[0])
        return next(iter(difflib.get_close_matches(word, candidates, 1, _MIN_WORD_SIMILARITY)), None)

    def title_of(self, record: PageRecord) -> str:
        """The title as it is searched. People say what a file is by its name and its folders, so those are added."""
        if not is_file_address(record.url):
            return record.title
        path = record.url.removeprefix(self._store.fact(ROOT_FACT) or "")
        return " ".join(dict.fromkeys((record.title, *unquote(path).split("/")))).replace("_", " ")

    def _index(self, record: PageRecord) -> None:
        database = self._database
        first_id = record.id * PASSAGES_PER_PAGE
        if database.value("SELECT 1 FROM indexed_pages WHERE id = ?", record.id):
            database.execute(
                "DELETE FROM passages WHERE rowid BETWEEN ? AND ?", first_id, first_id + PASSAGES_PER_PAGE - 1
            )
            database.execute("DELETE FROM indexed_pages WHERE id = ?", record.id)
            database.execute("DELETE FROM fragments WHERE page = ?", record.id)
        if record.status is not PageStatus.KEPT:
            return
        passages = split_page(self._store.pages.page(record))[:PASSAGES_PER_PAGE]
        title = self.title_of(record)
        rows = [(first_id + number, *_columns(passage, record, title)) for number, passage in enumerate(passages)]
        statement = "INSERT INTO passages (rowid, text, heading, title, spellings, details) VALUES (?, ?, ?, ?, ?, ?)"
        database.execute_many(statement, rows)
        fragments = {passage.fragment: first_id + number for number, passage in reversed(list(enumerate(passages)))}
        targets = [(record.id, name, passage_id) for name, passage_id in fragments.items() if name]
        database.execute_many("INSERT INTO fragments VALUES (?, ?, ?)", targets)
        chars = sum(len(passage.body.text) for passage in passages)
        database.execute("INSERT INTO indexed_pages VALUES (?, ?, ?)", record.id, len(passages), chars)


def page_id_of(passage_id: int) -> int:
    return passage_id // PASSAGES_PER_PAGE


def names_with_signs(text: str) -> list[str]:
    """`C++` and `C#` as the words `cplusplus` and `csharp`, since the tokenizer would make both a `c`."""
    if "++" not in text and "#" not in text:
        return []
    found = _NAME_WITH_SIGNS.findall(text)
    return [letter.lower() + ("sharp" if signs == "#" else "plusplus") for letter, signs in found]


def _columns(passage: Passage, record: PageRecord, title: str) -> Sequence[str]:
    heading, outer = passage.own_heading, (title, *passage.outer_headings)
    start, end, text, is_inside_block = passage.body
    everything = " ".join((*outer, heading, text))
    spellings = names_with_signs(everything)
    if not everything.isascii() and _BEYOND_ASCII.search(everything):
        # The tokenizer keeps the accents of some alphabets, and takes a whole Chinese sentence for one word.
        spellings += words(" ".join(word for word in everything.split() if not word.isascii()))
    # A result names its headings apart from its text, so their lines are not kept.
    place = (passage.headings, passage.term, passage.fragment, passage.division, passage.weight)
    # Most links stay on their page, whose address need not be stored with each.
    links = [(*label, address.replace(f"{record.url}#", "#", 1)) for *label, address in passage.links]
    pages = (passage.page, passage.printed_page)
    details = _JSON.encode(((start, end, is_inside_block), passage.context, *place, *pages, links))
    return text, heading, " ".join(outer), " ".join(spellings), details


def _quoted(phrase: str) -> str:
    if letters := leading_letters(phrase):
        return f'"{letters}"*'
    quoted = '"' + phrase.replace('"', '""') + '"'
    # Unspaced scripts are indexed as pairs of characters, so a single character is the start of a word.
    return f"{quoted}*" if len(phrase) == 1 and is_unspaced(phrase) else quoted


def _listed(ids: Iterable[int]) -> str:
    return ",".join(map(str, ids))
