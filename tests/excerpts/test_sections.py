from dataclasses import replace

import pytest

from daedra.errors import InvalidInputError
from daedra.excerpts.view import View, narrow
from daedra.models.positions import Positions
from tests.support.extracting import markdown_page, read

SECTIONS = {
    "guide": "# Guide",
    "start": "## 1. Getting started",
    "install": "### 1.2 Installing on Windows",
    "twelve": "## 12 Monkeys",
    "c": "## C",
    "cpp": "## C++",
    "cpp usage": "### Usage",
    "csharp": "## C#",
    "csharp usage": "### Usage",
    "usage": "## Usage",
    "new": "## What’s new in `read_all()`? 🎉",
    "cafe": "## Café & thé",
    "japanese": "## インストール方法",
}
TEXT = "".join(f"{heading}\n\nbody of {key}.\n\n" for key, heading in SECTIONS.items())
PAGE = markdown_page(TEXT)


def first_body(page):
    return page.content.split("body of ")[1].partition(".")[0]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("GETTING STARTED ", "start"),
        ("## 1. Getting started", "start"),
        ("#getting-started", "start"),
        ('"Getting Started"', "start"),
        ("geting started", "start"),
        ("1.2", "install"),
        ("Section 1.2", "install"),
        ("12", "twelve"),
        ("installation", "install"),
        ("windows", "install"),
        ("c", "c"),
        ("c++", "cpp"),
        ("C#", "csharp"),
        ("Usage", "cpp usage"),
        ("## Usage", "usage"),
        ("C# > Usage", "csharp usage"),
        ("usage-1", "csharp usage"),
        ("What's new", "new"),
        ("`read_all`", "new"),
        ("cafe the", "cafe"),
        ("インストール", "japanese"),
    ],
)
def test_a_section_is_found_as_people_type_it(name, key):
    assert first_body(narrow(PAGE, View(section=name))) == key


def test_a_section_holds_its_subsections_and_no_more():
    page = narrow(PAGE, View(section="C++"))
    assert page.content == "## C++\n\nbody of cpp.\n\n### Usage\n\nbody of cpp usage."
    assert page.notes == ('Only the section "C++" is shown.',)


def test_a_choice_among_equals_is_told():
    assert "3 headings fit" in narrow(PAGE, View(section="usage")).notes[0]


@pytest.mark.parametrize("name", ["Pricing", "1.3", "???"])
def test_a_miss_lists_the_headings(name):
    with pytest.raises(InvalidInputError, match=r'the headings are: "Guide", "1\. Getting started"'):
        narrow(PAGE, View(section=name))


def test_a_comment_in_source_code_is_no_section():
    with pytest.raises(InvalidInputError, match="no headings"):
        narrow(read("# setup\nx = 1\n", "text/plain"), View(section="setup"))


@pytest.mark.parametrize(
    ("fragment", "key"),
    [
        ("getting-started", "start"),
        ("12-installing-on-windows", "install"),
        ("user-content-whats-new-in-read_all-", "new"),
        ("Caf%C3%A9_&_th%C3%A9", "cafe"),
        ("Usage_2", "csharp usage"),
        ("usage-2:~:text=body", "usage"),
    ],
)
def test_a_fragment_finds_a_heading_by_its_slug(fragment, key):
    page = narrow(PAGE, View(), fragment=fragment)
    assert first_body(page) == key
    assert "Only the section at #" in page.notes[0]


@pytest.mark.parametrize("fragment", ["page=3", "/usage", "!usage", ":~:text=Usage", "top", "#"])
def test_any_other_fragment_gives_the_whole_page(fragment):
    page = replace(PAGE, positions=Positions({"top": 0}))
    assert narrow(page, View(), fragment=fragment) == page


@pytest.mark.parametrize("fragment", ["nowhere", "windows"])
def test_an_unknown_fragment_gives_the_whole_page_with_a_note(fragment):
    page = narrow(PAGE, View(), fragment=fragment)
    assert page.content == PAGE.content
    assert page.notes[0].startswith(f"No section was found at #{fragment}")


def test_an_id_outranks_a_slug_and_need_not_be_on_a_heading():
    page = replace(PAGE, positions=Positions({"usage": TEXT.index("## C#"), "term": TEXT.index("body of cafe")}))
    assert first_body(narrow(page, View(), fragment="usage")) == "csharp"
    assert narrow(page, View(), fragment="term").content == "body of cafe."
    assert narrow(page, View(section="term")).content == "body of cafe."


def test_an_entry_of_a_reference_holds_its_members_and_no_more():
    text = "# API\n\n`io.File`  \nA file.\n\n`read()`  \nReads.\n\n`io.open()`  \nOpens."
    targets = {"io.File": text.index("`io.File"), "io.File.read": text.index("`read"), "io.open": text.index("`io.o")}
    page = replace(markdown_page(text), positions=Positions(targets))
    assert narrow(page, View(), fragment="io.File").content == "`io.File`  \nA file.\n\n`read()`  \nReads."
    assert narrow(page, View(section="read()")).content == "`read()`  \nReads."


def test_a_section_outranks_the_fragment():
    assert first_body(narrow(PAGE, View(section="C#"), fragment="usage")) == "csharp"


NESTED = markdown_page(
    "### Charge\n\n"
    "- #### amount integer\n\n  In cents.\n"
    "- #### card object\n\n  The card.\n\n  - Fields:\n    - ##### brand\n\n      Such as Visa.\n\n"
    "> ## Warning\n> Final.\n\nRefunds take a week.\n\n"
    "### Steps\n\n1. #### Sign up\n\nOpen the form.\n\n2. #### Pay\n"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("amount integer", "- #### amount integer\n\n  In cents."),
        ("card > brand", "- ##### brand\n\n  Such as Visa."),
        ("Warning", "> ## Warning\n> Final."),
        ("Sign up", "1. #### Sign up\n\nOpen the form."),
    ],
)
def test_a_heading_in_a_list_item_or_a_quote_has_a_section(name, content):
    assert narrow(NESTED, View(section=name)).content == content


def test_a_heading_in_a_quote_neither_ends_the_section_around_it_nor_heads_the_text_after_it():
    assert narrow(NESTED, View(section="Charge")).content.endswith("Refunds take a week.")
    assert narrow(NESTED, View(query="refunds")).content == "### Charge\n\n[…]\n\nRefunds take a week.\n\n[…]"
