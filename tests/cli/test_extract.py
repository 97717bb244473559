"""Reading files: `extract` with a path, several files or a folder, and `fetch` on a file's name."""

import json

import pytest

from daedra import Client, Settings
from daedra.errors import InvalidInputError, TooLargeError
from tests.support.pdf import pdf, text
from tests.support.web import environment, run_daedra

CLIENT = Client(Settings())
ENV = environment("http://127.0.0.1:9")


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "papers"
    (folder / "old").mkdir(parents=True)
    (folder / "mill #1.md").write_text("# Mill\n\nIt is old.\n\n## Stones\n\nThey grind.")
    (folder / "old" / "tides.pdf").write_bytes(pdf(text("The tide is high."), text("The tide is low.")))
    (folder / "broken.docx").write_bytes(b"PK\x03\x04 cut off")
    (folder / ".env").write_text("hunter2")
    return folder


def test_a_path_or_a_file_address_is_read_and_its_fragment_is_followed(folder):
    page = CLIENT.extract(folder / "mill #1.md")
    assert (page.url, page.format, page.title) == ((folder / "mill #1.md").as_uri(), "markdown", "Mill")
    assert CLIENT.extract(f"{page.url}#stones").content == "## Stones\n\nThey grind."
    second = CLIENT.extract(f"{folder.as_uri()}/old/tides.pdf#page=2").content
    assert "low" in second and "high" not in second


def test_what_cannot_be_read_is_named(folder):
    for source, cause in [(folder / "gone", "No such file"), ("mill.md", "Path"), ("file://host/a", "this machine")]:
        with pytest.raises(InvalidInputError, match=cause):
            CLIENT.extract(source)
    with (folder / "film.mov").open("wb") as file:
        file.truncate(60_000_000)
    with pytest.raises(TooLargeError, match="50 MB"):
        CLIENT.extract(folder / "film.mov")


def test_fetch_points_to_extract_and_looks_up_no_host(folder, monkeypatch):
    monkeypatch.chdir(folder)
    names = ["broken.docx", "old/tides.pdf", "./gone.pdf", folder / "broken.docx", (folder / "broken.docx").as_uri()]
    for name, outcome in zip(names, CLIENT.fetch_many(names), strict=True):
        assert "extract" in str(outcome)
        with pytest.raises(InvalidInputError, match="extract"):
            CLIENT.fetch(name)


def test_the_command_reads_a_folder_and_goes_on_after_a_failure(folder):
    run = run_daedra(ENV, "extract", str(folder), "-", "-f", "json", input="From a pipe.")
    pages = run.json()["data"]
    names = ["broken.docx", "mill%20%231.md", "old/tides.pdf", "-"]
    assert [page["url"].removeprefix(f"{folder.as_uri()}/") for page in pages[:3]] == names[:3]
    assert (run.returncode, pages[0]["kind"], pages[3]["content"]) == (1, "extraction", "From a pipe.")


def test_chunks_are_all_that_stdout_gets(folder):
    run = run_daedra(ENV, "extract", str(folder), "--format", "chunks")
    assert [json.loads(line)["page"] for line in run.stdout.splitlines()] == [None, None, 1, 2]
    assert "broken.docx" in run.stderr
    assert run_daedra(ENV, "info", "--format", "chunks").returncode == 2
