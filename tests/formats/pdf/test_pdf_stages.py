"""The folders of the PDF converter are stages."""

from tests.test_architecture import SOURCES, imports

STAGES = ["file", "text", "content", "tables", "layout", "ocr"]


def test_no_stage_imports_a_later_one():
    paths = [path for path in SOURCES if path.parent.parent.as_posix() == "daedra/formats/pdf"]
    assert {path.parent.name for path in paths} == set(STAGES)
    for path in paths:
        later = tuple(f"daedra.formats.pdf.{stage}." for stage in STAGES[STAGES.index(path.parent.name) + 1 :])
        assert [name for name in imports(path) if name.startswith(later)] == [], path
