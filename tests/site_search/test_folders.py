"""`search_site` on a folder of documents."""

import io
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import docx
import pytest

from daedra import Client, Settings
from daedra.crawling.store.database import write_lock
from daedra.crawling.store.site_store import SiteStore
from daedra.errors import ConfigError, DeadlineError, TooLargeError
from daedra.site_search import folder_files
from daedra.site_search.index import SiteIndex
from tests.support.pdf import pdf, text
from tests.support.web import environment, run_daedra


class Folder:
    def __init__(self, path, monkeypatch):
        self.path, self.store = path / "my papers", path / "store"
        self.converted = []
        self.convert = folder_files.extract_page
        monkeypatch.setattr(folder_files, "extract_page", self._counting)
        # Otherwise every file of a test would be too new for its stamp to be trusted.
        monkeypatch.setattr(folder_files, "_TIME_RESOLUTION_SECONDS", 0)
        self.write({"oats.txt": "Oats are rolled.", "deep/rye.md": "# Rye\n\nRye is cracked."})

    def _counting(self, body, **options):
        self.converted.append(options["url"].rpartition("/")[2])
        return self.convert(body, **options)

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def ask(self, query, settings=None, **options):
        self.converted.clear()
        client = Client(Settings(**{"store_dir": str(self.store), "ocr": "off"} | (settings or {})))
        return client.search_site(self.path, query, **options)

    def found(self, query):
        return [result.url.removeprefix(f"{self.path.as_uri()}/") for result in self.ask(query).results]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    return Folder(tmp_path, monkeypatch)


def test_every_format_is_searched_and_nothing_is_written_to_the_folder(folder):
    document, saved = docx.Document(), io.BytesIO()
    document.add_paragraph("The lease ends in March.")
    document.save(saved)
    rows = "".join(f"sack {number},{number}\n" for number in range(300))
    folder.write({"lease.docx": saved.getvalue(), "tides.pdf": pdf(text("It is high."), text("The neap is low."))})
    folder.write({"stock.csv": f"item,weight\n{rows}spelt,7\n", "100% é #1?.html": "<p>The weir leaks.</p>"})
    before = sorted(folder.path.rglob("*"))
    assert folder.found("lease") == ["lease.docx"]
    assert folder.found("neap")[0] == "tides.pdf#page=2"
    assert folder.ask("spelt").results[0].content.startswith("item,weight\n")
    response = folder.ask("weir")
    assert "leaks" in Client(Settings()).extract(response.results[0].url).content
    assert (response.pages, response.complete, response.notes) == (6, True, ())
    assert sorted(folder.path.rglob("*")) == before


def test_a_file_is_found_by_its_name_and_its_folders(folder):
    folder.write({"Invoices/Plumber_2024.md": "# Bill\n\nTotal: 80 pounds.", "other.md": "# Bill\n\nTotal: 5 pounds."})
    assert folder.found("plumber total")[0] == folder.found("invoice")[0] == "Invoices/Plumber_2024.md"


def test_edits_additions_and_deletions_are_followed_and_nothing_else_is_converted(folder):
    folder.write({"same.txt": "Spelt is hulled.", "touched.txt": "Millet is small."})
    folder.ask("oats")
    assert folder.found("oats") == ["oats.txt"] and folder.converted == []
    times = os.stat(folder.path / "oats.txt")
    folder.write({"oats.txt": "Oats are milled.", "new.txt": "Barley is malted."})
    os.utime(folder.path / "oats.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    os.utime(folder.path / "touched.txt", (1, 1))
    (folder.path / "deep" / "rye.md").unlink()
    assert sorted(folder.found("milled malted cracked millet")) == ["new.txt", "oats.txt", "touched.txt"]
    assert sorted(folder.converted) == ["new.txt", "oats.txt"]
    with SiteStore(next(folder.store.iterdir())) as store:
        assert store.database.value("SELECT count(*) FROM contents WHERE markdown LIKE '%cracked%'") == 0


def test_unreadable_files_are_named_every_time_and_converted_once(folder):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("a.txt", "Oats")
    folder.ask("oats")
    folder.write({"deep/rye.md": b"%PDF-1.4 cut off", "old.zip": archive.getvalue(), "empty.txt": ""})
    for expected in (["empty.txt", "rye.md", "old.zip"], []):
        response = folder.ask("oats cracked")
        assert (len(response.results), response.complete, folder.converted) == (1, True, expected)
        assert "deep/rye.md (" in response.notes[0]
        assert response.notes[1].endswith(": empty.txt; old.zip.")


@pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")
def test_hidden_files_version_control_locks_links_and_the_store_are_skipped(folder, tmp_path):
    folder.write(dict.fromkeys([".env", ".git/config", "CVS/Root", "~$lease.docx", "oats.txt~", "../out/a"], "secret"))
    for name, target in {"file": tmp_path / "out/a", "dir": tmp_path / "out", "env": ".env", "loop": "."}.items():
        (folder.path / name).symlink_to(target)
    os.mkfifo(folder.path / "pipe")
    folder.store = folder.path / "store"
    response = folder.ask("secret")
    assert (response.results, response.pages, len(response.notes)) == ((), 2, 1)


def test_a_call_that_runs_out_of_time_gives_no_old_text_and_the_next_goes_on(folder, monkeypatch):
    folder.ask("oats")
    folder.write({"oats.txt": "Oats are milled now.", "a.txt": "Short."})
    deadlines = []
    real = folder.convert
    folder.convert = lambda body, **options: deadlines.append(options["deadline"]) or real(body, **options)
    response = folder.ask("oats", on_progress=lambda *_: deadlines[0].cancel())
    assert (response.results, response.complete) == ((), False)
    assert "Ask again" in response.notes[0]
    assert folder.found("milled") == ["oats.txt"] and folder.converted == ["oats.txt"]


def test_a_file_that_is_read_but_not_yet_indexed_gives_no_old_text(folder, monkeypatch):
    folder.ask("oats")
    folder.write({"oats.txt": "Oats are milled now."})
    monkeypatch.setattr(SiteIndex, "update", lambda *_: None)
    response = folder.ask("rolled")
    assert (response.results, response.pages, response.complete) == ((), 1, False)


@pytest.mark.parametrize("is_partial", [True, False])
def test_a_slow_file_is_tried_again_only_with_a_longer_timeout(folder, is_partial):
    real = folder.convert

    def slow(body, **options):
        page = real(body, **options)
        if b"Oats" in body and options["deadline"].remaining() < 100:
            if not is_partial:
                raise DeadlineError("timed out")
            return replace(page, partial=True)
        return page

    folder.convert = slow
    folder.ask("oats")
    assert "longer timeout" in folder.ask("oats").notes[0] and folder.converted == []
    assert folder.ask("oats", timeout=300).notes == () and folder.converted == ["oats.txt"]


def test_a_file_that_lacked_a_package_is_read_once_that_is_there(folder):
    def lacking(body, **options):
        raise ConfigError("install pypdf")

    real, folder.convert = folder.convert, lacking
    assert "install pypdf" in folder.ask("oats").notes[0]
    folder.convert = real
    assert folder.found("oats") == ["oats.txt"]


def test_calls_at_once_agree_and_a_busy_store_is_not_called_current(folder):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(folder.found, ["oats"] * 3)) == [["oats.txt"]] * 3
    folder.write({"new.txt": "Barley."})
    with write_lock(next(folder.store.iterdir())):
        response = folder.ask("oats", timeout=1)
    assert not response.complete and "may be outdated" in response.notes[0]


def test_the_limits_are_named(folder, monkeypatch):
    response = folder.ask("oats", {"store_bytes": 1000})
    assert not response.complete and "DAEDRA_STORE_BYTES" in response.notes[0]
    monkeypatch.setattr(folder_files, "MAX_FILES", 1)
    with pytest.raises(TooLargeError, match="subfolders"):
        folder.ask("oats")


def test_the_commands_take_a_folder_whose_name_looks_like_a_host(folder, tmp_path):
    folder.path.rename(tmp_path / "papers.old")
    env = environment("http://127.0.0.1:9", DAEDRA_STORE_DIR=str(folder.store), DAEDRA_ALLOW_HOSTS="127.0.0.1")
    assert "Oats are rolled." in run_daedra(env, "search-site", "papers.old", "oats", cwd=tmp_path).stdout
    assert run_daedra(env, "store", "--remove", "papers.old", cwd=tmp_path).returncode == 0
    assert os.listdir(folder.store) == []
