"""Markup as frameworks, shops and generators write it, whose meaning is in its drawing and not in its text."""

import pytest

from daedra.errors import NoTextError

from .test_fidelity import MENU, PROSE, SENTENCE, article, cases, page, shown

SHEET = "<link rel=stylesheet href=/site.css>"


def table(*lines):
    return "\n".join([lines[0], "|" + " --- |" * (lines[0].count("|") - 1), *lines[1:]])


def in_sentence(html):
    return shown(f"<p>It is {html} here.</p>").removeprefix("It is ").removesuffix(" here.")


@cases(
    vitepress=(
        "<span class=line>let <div class='v-popper twoslash-hover'><span>tide</span>"
        "<div class=v-popper__popper><code>let tide: number</code></div></div> = 1</span>",
        "let tide = 1",
    ),
    expressive_code=(
        "<div class=ec-line>let <span class=twoslash><span class=twoslash-hover><div class='twoslash-popup-container "
        "not-content'><code>let tide: 1</code></div><span>tide</span></span></span> = 1</div>",
        "let tide = 1",
    ),
    haddock=("<a class=annot href=#a><span class=annottext>tide :: Int</span><span>tide</span></a> = 1", "tide = 1"),
    verso=("<span class=token><span class=hover-container><span class=hover-info>Nat</span></span>n</span>+1", "n+1"),
    by_role=("let <span>tide<span role=tooltip>a number</span></span> = 1", "let tide = 1"),
    popover=("let <span>tide</span><div popover id=t>a number</div> = 1", "let tide = 1"),
    wrapper=("let <span class=tooltip>tide<span class=tooltiptext>a number</span></span> = 1", "let tide = 1"),
    beside=("let <span class=has-tooltip>tide<span class=tooltip>number</span></span> = 1", "let tide = 1"),
    text_in_attribute=("let <span class=tooltip data-tip='a number'>tide</span> = 1", "let tide = 1"),
    rustdoc=("fn ebb() <a class=tooltip href=#>Tide</a>", "fn ebb() Tide"),
)
def test_hover_cards_stay_out_of_code(html, expected):
    assert shown(f"<pre><code>{html}</code></pre>") == f"```\n{expected}\n```"


def test_doxygens_cards_follow_its_code():
    card = "<div class=ttc id=a><div class=ttname><a href=m.html>Mill</a></div><div class=ttdef>mill.h:3</div></div>"
    assert shown(f"<div class=fragment><div class=line>Mill m;</div>{card}</div>") == "```\nMill m;\n```"


@cases(
    graphviz=(
        "<div class=graphviz><svg><g class=node><title>a</title><text>Pond</text></g>"
        "<g class=edge><title>a-&gt;b</title><text>ebb</text></g><g><text>Creek</text></g></svg></div>",
        "[Diagram: Pond; ebb; Creek]",
    ),
    mermaid=(
        "<div class=mermaid><svg role='graphics-document document'><style>#m{fill:red}</style><g><foreignObject><div>"
        "<span class=nodeLabel><p>Open the<br>gate</p></span></div></foreignObject></g>"
        "<g><foreignObject><div><span>Grind</span></div></foreignObject></g></svg></div>",
        "[Diagram: Open the gate; Grind]",
    ),
    draw_io=(
        "<svg><switch><foreignObject><div>Upper stone</div></foreignObject><text>Upper...</text></switch><text>"
        "<tspan x=0>Lower</tspan><tspan x=0 dy=9>sto</tspan><tspan>ne</tspan></text>"
        "<switch><g></g><a><text>Text is not SVG - cannot display</text></a></switch></svg>",
        "[Diagram: Upper stone; Lower stone]",
    ),
    one_label=("<figure><svg><text>High water</text></svg></figure>", "[High water]"),
    logo=("<div><svg><text>Mill</text></svg></div>", ""),
    decoration=("<svg aria-hidden=true><text>Ebb</text><text>Flow</text></svg>", ""),
    sprites=("<svg style='display:none'><text>Ebb</text><text>Flow</text></svg>", ""),
)
def test_a_diagram_gives_its_labels(html, expected):
    assert shown(html) == expected


BOATS = table("| Boat | Berth |", "| Heron | 4 |")
HERON = "<tr><td>Heron<td>4"


@cases(
    roles=(
        "<div role=table><div role=row><div role=columnheader>Boat</div><div role=columnheader>Berth</div></div>"
        "<div role=row><div role=cell>Heron</div><div role=cell>4</div></div></div>",
        BOATS,
    ),
    data_grid=(
        "<div role=grid><div class=top><div role=row><div role=columnheader><div class=title><button>Boat<svg></svg>"
        "</button></div></div><div role=columnheader><div role=button>Berth</div></div></div></div><div class=scroller>"
        "<div role=rowgroup><div role=row><div class=pinned><div role=gridcell>Heron</div></div>"
        "<span role=gridcell>4</span></div></div></div></div>",
        BOATS,
    ),
    sort_buttons=(
        "<table><thead><tr><th><div class=flex><button class=btn><div>Boat</div></button></div>"
        f"<th><span role=button class=MuiButtonBase-root>Berth</span></thead>{HERON}</table>",
        BOATS,
    ),
    row_button=(
        "<table><tr><th>Boat<th>Berth<tr><th><div><button aria-expanded=false>Heron</button></div><td>4</table>",
        BOATS,
    ),
    term=("<dl><dt><button>Heron</button><dd>It takes six cars across.</dl>", "**Heron**  \nIt takes six cars across."),
)
def test_a_button_that_is_a_name(html, expected):
    assert shown(html) == expected


@cases(
    bootstrap=("slack<span class='badge bg-info'>new</span><span class='badge bg-info'>beta</span>", "slack new beta"),
    after_code=("<code>slack</code><span class=type>integer</span>", "`slack` integer"),
    before_code=("<span>slack</span><code class=ml-2>int</code>", "slack `int`"),
    gap=("<span class='inline-flex gap-2'><span>int</span><span>required</span></span>", "int required"),
    inline_gap=("<span style='display:flex;gap:8px'><b>id</b><span>int</span></span>", "**id** int"),
    margin=("<span>int</span><span style='margin-left:6px'>required</span>", "int required"),
    chips=("<span class=MuiChip-root>int</span><span class=MuiChip-root>required</span>", "int required"),
    shadcn=("<span data-slot=badge>int</span><span data-slot=badge>required</span>", "int required"),
    in_brackets=("(<span class=badge>new</span>),", "(new),"),
    plural=("<code>int</code>s", "`int`s"),
    split_word=("<span>requi</span><span>red</span>", "required"),
)
def test_badges_are_words_of_their_own(html, expected):
    assert in_sentence(html) == expected


@cases(
    raised=("$34<sup>95</sup>", "$34.95"),
    raised_in_price=("<span class=price><sup>$</sup>34<sup>10</sup></span>", "$34.10"),
    raised_after_mark=("<span class=price>$34.<sup>95</sup></span>", "$34.95"),
    unnamed=("<span><span>$</span><span class=text-4xl>1,034</span><span>05</span></span>", "$1,034.05"),
    european=("<span><span>1.299</span><span class=priceDecimals>00</span> €</span>", "1.299,00 €"),
    indented=("<span class=price><span>\n £7\n </span>\n <span class=pence>\n 50\n </span></span>", "£7.50"),
    footnote=("$500<sup>12</sup>", "$500¹²"),
    power=("10<sup>80</sup>", "10⁸⁰"),
    discount=("<span class=price>$49 <span>20</span>% off</span>", "$49 20% off"),
)
def test_cents_get_their_mark(html, expected):
    assert in_sentence(html) == expected


@cases(
    spoken_first=("<span class=sr-only>$12.50</span><span aria-hidden=true>$12<sup>50</sup></span>", "$12.50"),
    spoken_last=("<span aria-hidden=true>4.5</span><span class=visually-hidden>4.5 stars</span>", "4.5 stars"),
    in_words=(
        "<span class=sr-only>12 dollars and 50 cents</span><span aria-hidden=true>$12<b>50</b></span>",
        "12 dollars and 50 cents",
    ),
    generated_class=("<span class=w_i7>now $12.50</span><span aria-hidden=true>$12<b>50</b></span>", "now $12.50"),
    unmarked_copy=("<span>$12.50</span><span class=screen-reader-text>$12.50</span>", "$12.50"),
    struck=("<del aria-hidden=true>$20</del> <span class=screen-reader-text>was $20</span>", "~~was $20~~"),
    different=("<span aria-hidden=true>$20</span> <span class=sr-only>sale</span>", "$20 sale"),
)
def test_a_value_is_given_once(html, expected):
    assert in_sentence(html) == expected


@pytest.mark.parametrize(
    "classes", ["d-none", "alert hidden", "is-hidden", "ng-hide", "w-form-done", "hidden print:block", "uk-hidden"]
)
def test_a_frameworks_class_hides(classes):
    html = f"{SHEET}<div class='{classes}' id=gone><p>Sold out. {SENTENCE * 3}</p></div>"
    assert shown(html) == shown(html, full=True) == ""
    assert article(html, selector="#gone").content.startswith("Sold out.")


@pytest.mark.parametrize(
    "classes", ["d-none d-md-block", "hidden lg:flex", "hidden peer-checked:block", "hidden-xs", "overflow-hidden"]
)
def test_a_class_that_hides_only_at_times(classes):
    assert shown(f"{SHEET}<p class='{classes}'>{SENTENCE}</p>", full=True) == SENTENCE


def test_what_a_control_shows_is_not_hidden_by_its_class():
    html = f"{SHEET}<button aria-controls=rest>Read on</button><p id=rest class=d-none>{SENTENCE}</p>"
    assert SENTENCE in shown(html, full=True)


@cases(
    headings=(
        "<tr><th>Boat<th>Out<th>Back<tr><td>Heron<td><td>9",
        "Boat: Heron; Back: 9",
    ),
    no_headings=("<tr><td>Heron<td><td>9<tr><td>Otter<td>8<td>", "Heron; –; 9<br>Otter; 8; –"),
    spans=(
        "<tr><th>Boat<th>Out<tr><td rowspan=2><b>Heron</b><td>8<tr><td>a|b",
        "Boat: **Heron**; Out: 8<br>Boat: **Heron**; Out: a\\|b",
    ),
)
def test_a_table_in_a_cell(html, expected):
    outer = f"<table><tr><th>Day<th>Times<tr><td>Mon<td>Early:<table>{html}</table>Ask.<tr><td>Sun<td>None</table>"
    assert shown(outer) == table("| Day | Times |", f"| Mon | Early:<br>{expected}<br>Ask. |", "| Sun | None |")


@cases(
    beside=(
        "<tr><th>Bank<th>Boat<th>Berth<tr><th rowspan=2>North<tr><td>Heron<td>4"
        "<tr><th rowspan=2>South<tr><td>Otter<td>5",
        table("| Bank | Boat | Berth |", "| North | Heron | 4 |", "| South | Otter | 5 |"),
    ),
    above=(
        f"<thead><tr><th>Boat<th>Berth<tbody><tr><th colspan=2 scope=colgroup>North{HERON}",
        table("| Boat | Berth |", "| North | |", "| Heron | 4 |"),
    ),
    lower_heading=(
        f"<tr><th rowspan=2>Boat<th>Summer<tr><th>berth{HERON}",
        table("| Boat | Summer berth |", "| Heron | 4 |"),
    ),
)
def test_the_name_of_a_group_of_rows_is_no_heading_of_a_column(html, expected):
    assert shown(f"<table>{html}</table>") == expected


@cases(
    spanning_amounts=(
        "<tr><td colspan=3><td colspan=9>Year ended<tr><td colspan=3><td colspan=3>2031<td colspan=3><td colspan=3>2030"
        "<tr><td colspan=3>Sales<td>$<td>1,200<td><td colspan=3><td>$<td>(90<td>)"
        "<tr><td colspan=3>Margin<td colspan=2>4.5<td>%<td colspan=3><td colspan=2>(1.5<td>)%",
        table("|  | Year ended 2031 | Year ended 2030 |", "| Sales | $1,200 | $(90) |", "| Margin | 4.5% | (1.5)% |"),
    ),
    bold=(
        "<tr><th>Item<th colspan=3>Sum<tr><td>Tax<td>€<td>—<td><tr><td>All<td><b>€</b><td><b>(7</b><td><b>)</b>",
        table("| Item | Sum |", "| Tax | €— |", "| All | **€(7)** |"),
    ),
    column_of_signs=(
        "<tr><th>Sign<th>Rate<th>Unit<tr><td>$<td>1.1<td>%",
        table("| Sign | Rate | Unit |", "| $ | 1.1 | % |"),
    ),
)
def test_an_amount_keeps_its_signs(html, expected):
    assert shown(f"<table>{html}</table>") == expected


@pytest.mark.parametrize(
    "listing",
    [
        "<hr><pre><a href=../>../</a>\n<a href='high%20water-2031.csv'>high wa..&gt;</a>  01-Feb-2031  14K\n</pre>",
        "<pre><img src=b.gif alt=Icon> <a href=?C=S>Size</a><hr><img src=t.gif alt=[TXT]> "
        "<a href='high%20water-2031.csv'>high wa..&gt;</a> 14K\n<hr></pre>",
        "<table><tr><th>Name<th>Size<tr><th colspan=2><hr><tr><td><a href='high%20water-2031.csv'>high wa..&gt;</a>"
        "<td>14K</table>",
    ],
    ids=["nginx", "apache", "apache_table"],
)
def test_a_list_of_files_has_their_whole_names_and_links(listing):
    found = page(f"<title>Index of /mill/</title><h1>Index of /mill/</h1>{listing}")
    [line] = [line for line in found.content.splitlines() if "14K" in line]
    assert "[high water-2031.csv](https://example.org/mill/high%20water-2031.csv)" in line
    assert "Size" not in line


@pytest.mark.parametrize(
    "mark",
    [
        "<sup data-footnote-content='{}'>1</sup>",
        "<span data-note-text='{}'>1</span>",
        "<sup><a href=# data-bs-original-title='{}'>1</a></sup>",
        "<button class=footnote data-tip='{}' aria-label='Show the footnote'>*</button>",
        "<sup class=fn aria-label='{}'>[1]</sup>",
    ],
)
def test_a_footnote_in_any_attribute(mark):
    assert in_sentence("old" + mark.format("It was built in 1793.")) == "old [Note: It was built in 1793.]"


def radix(question, answer, controls=""):
    return (
        f"<div data-state=closed><h3 data-state=closed><button aria-expanded=false {controls} id=q data-state=closed>"
        f"{question}<svg></svg></button></h3><div data-state=closed id=a hidden role=region aria-labelledby=q "
        f"style='--radix-accordion-content-height:var(--h)'>{answer}</div></div>"
    )


@pytest.mark.parametrize("controls", ["", "aria-controls=a"])
def test_an_accordion_gives_its_answers_or_says_that_they_are_missing(controls):
    assert shown(radix("Dogs?", "<div>On a lead.</div>", controls)) == "### Dogs?\n\nOn a lead."
    for empty in ("", "<div></div>"):
        [note] = article(radix("Dogs?", empty, controls)).notes
        assert "Dogs?" in note


def test_a_button_above_its_section_is_its_title():
    html = "<div><button aria-expanded=false aria-controls=a>Dogs?</button><div id=a hidden>On a lead.</div></div>"
    assert shown(html) == "**Dogs?**\n\nOn a lead."


@pytest.mark.parametrize(
    ("sheet", "attributes", "between"),
    [
        ("", "style='display: block'", " "),
        ("", "class='block mb-4'", " "),
        ("<style>.para{margin:1em;display:block}</style>", "class=para", "\n"),
        ("<style>.text > span { display: block }</style>", "", "\n"),
        (SHEET, "class=x1", ""),
    ],
)
def test_spans_that_are_laid_out_as_paragraphs(sheet, attributes, between):
    spans = between.join([f"<span {attributes}>{SENTENCE}</span>", f"<span {attributes}>Then. {SENTENCE}</span>"])
    assert shown(sheet + spans) == f"{SENTENCE}\n\nThen. {SENTENCE}"


def test_a_block_within_a_heading_does_not_end_it():
    found = page(f"{MENU}<h1>Mill<span style='display:block'>and pond</span></h1>{PROSE}")
    assert found.content.startswith("# Mill and pond\n")


def test_an_application_that_holds_only_its_footer_is_a_shell():
    links = "<a slot=guide href=/about>About</a><a slot=guide href=/press>Press</a><div>© 2031 Tube</div>"
    with pytest.raises(NoTextError, match="JavaScript"):
        page(f"<script src=/app.js></script><tube-app>{links}</tube-app>")
