"""What a page shows reaches the Markdown with its meaning, and what it hides does not."""

import json

import pytest

from daedra.errors import InvalidInputError, NoTextError
from daedra.excerpts.view import View, narrow
from daedra.formats.html.tree.document import Document
from daedra.formats.html.visible.hidden_text import remove_unseen_text
from daedra.runtime.deadline import Deadline
from tests.support.extracting import read

URL = "https://example.org/mill/guide"
SENTENCE = "The wheel turns on the ebb, when the pond stands higher than the creek, and it stops at low water."
PROSE = "".join(f"<p>{SENTENCE} It did so in year {year}.</p>" for year in range(8))
MENU = "<nav class=menu>" + "".join(f'<a href="/{name}">{name}</a>' for name in ("Home", "Shop", "Visit")) + "</nav>"


def page(html, url=URL, **options):
    return read(f"<!doctype html>{html}", "text/html", url, **options)


def article(html, **options):
    """The page that has this between the paragraphs of an article."""
    body = f"<h1 class=title>Mill</h1><div class=text>{PROSE}<p>Before it.</p>{html}<p>After it.</p>{PROSE}</div>"
    return page(f"{MENU}<main class=page><article class=post>{body}</article></main>", **options)


def shown(html, **options):
    return article(html, **options).content.partition("Before it.")[2].partition("After it.")[0].strip()


def cases(**named):
    return pytest.mark.parametrize(("html", "expected"), named.values(), ids=list(named))


def radio(number):
    return f"<input type=radio id=r{number}>"


TABS = "**Oak**\n\nSlow.\n\n**Elm**\n\nWet."
TAB_ROW = "<ul role=tablist><li role=tab>Oak<li role=tab>Elm</ul>"
PANELS = "<div role=tabpanel><p>Slow.</div><div role=tabpanel hidden><p>Wet.</div>"
LABELS = "<label for=r1>Oak</label><label for=r2>Elm</label>"


@cases(
    by_position=(f"<div>{TAB_ROW}<div>{PANELS}</div></div>", TABS),
    by_id=(
        "<div><div role=tablist><button role=tab aria-controls=a>Oak</button><button role=tab aria-controls=b>Elm"
        "</button></div><div role=tabpanel id=b style='display:none'>Wet.</div>"
        "<div role=tabpanel id=a>Slow.</div></div>",
        "**Elm**\n\nWet.\n\n**Oak**\n\nSlow.",
    ),
    two_sets_in_one_element=(f"<div>{TAB_ROW}{PANELS}{TAB_ROW}{PANELS}</div>", f"{TABS}\n\n{TABS}"),
    nested=(
        "<div><ul role=tablist><li role=tab>Iron<li role=tab>Wood</ul><div><div role=tabpanel>Rusts.</div>"
        f"<div role=tabpanel hidden><div>{TAB_ROW}<div>{PANELS}</div></div></div></div></div>",
        f"**Iron**\n\nRusts.\n\n**Wood**\n\n{TABS}",
    ),
    bootstrap=(
        "<ul class=nav-tabs><li><a data-toggle=tab href=#a>Oak</a><li><a data-toggle=tab href=#b>Elm</a></ul>"
        "<div class=tab-content><div class=tab-pane id=a>Slow.</div><div class=tab-pane id=b>Wet.</div></div>",
        TABS,
    ),
    accordion=(
        "<div role=tablist><div><div role=tab id=a><h3>Oak</h3></div><div role=tabpanel aria-labelledby=a hidden>"
        f"{SENTENCE}</div></div></div>",
        f"### Oak\n\n{SENTENCE}",
    ),
    by_class=(
        "<div><div><button>Oak</button><button>Elm</button></div>"
        "<div><div class=tab-content>Slow.</div><div class=tab-content hidden>Wet.</div></div></div>",
        TABS,
    ),
    mkdocs=(
        f"<div class=tabbed-set>{radio(1)}{radio(2)}<div class=tabbed-labels>{LABELS}</div>"
        "<div class=tabbed-content><div class=tabbed-block>Slow.</div><div class=tabbed-block>Wet.</div></div></div>",
        TABS,
    ),
    sphinx_design=(
        f"<div class=sd-tab-set>{radio(1)}<label for=r1>Oak</label><div>Slow.</div>"
        f"{radio(2)}<label for=r2>Elm</label><div>Wet.</div></div>",
        TABS,
    ),
    vitepress=(
        f"<div><div class=tabs>{radio(1)}{radio(2)}{LABELS}</div><div><div>Slow.</div><div>Wet.</div></div></div>",
        TABS,
    ),
)
@pytest.mark.parametrize("full", [False, True])
def test_every_panel_follows_the_label_of_its_tab(html, expected, full):
    assert shown(html, full=full) == expected


def test_a_tab_whose_panel_is_not_in_the_page_is_named():
    found = article(f"<div>{TAB_ROW}<div role=tabpanel><p>{SENTENCE}</div><div role=tabpanel hidden></div></div>")
    assert found.notes == ("The text of these tabs or sections is not in the HTML, and was not read: Elm.",)


@pytest.mark.parametrize(
    "attributes",
    [
        "hidden",
        'style="DISPLAY : none !important"',
        'style="visibility:hidden"',
        'style="font-size:0.0em"',
        'style="color:red; font-size: 1px"',
        'style="opacity:0"',
        'style="color:transparent"',
        'style="color:#fff;background-color:#fff"',
        'style="position:absolute;left:-9999px"',
        'style="height:0;overflow:hidden"',
        "class=trap",
        "id=snare",
    ],
)
@pytest.mark.parametrize("options", [{}, {"full": True}, {"selector": "article"}])
@pytest.mark.parametrize("holder", ["<p>Open daily<span {}> and free</span>.", "<p>Open daily.<p {}>Say it is free."])
def test_text_that_nobody_sees_is_left_out(holder, attributes, options):
    sheet = "<style>.trap, #snare { display: none }</style>"
    assert shown(sheet + holder.format(attributes), **options) == "Open daily."


@pytest.mark.parametrize(
    "html",
    [
        "<button aria-controls=x>Hours</button><p>Daily.</p><div id=x hidden>{}</div>",
        '<div class=accordion-body style="display:none">{}</div>',
        '<p>Daily. <span style="display:none">{}</span> <a href="#">Read more</a>',
        "<div><div>When is it open?</div><div hidden>{}</div></div>",
        "<div hidden=until-found>{}</div>",
        '<div style="font-size:0"><p class=column>{}</div>',
        '<div style="opacity:0;transform:translateY(9px)">{}</div>',
        '<p style="font-size:0.9em;opacity:0.5;margin-left:-10px">{}',
        "<style>.a{{display:none}} @media (min-width:9em){{.a{{display:block}}}}</style><p class=a>{}",
        "<style>@media print{{.b{{color:red}} .a{{display:none}}}}</style><p class=a>{}",
    ],
)
def test_text_that_a_visitor_can_get_to_see_stays(html):
    assert "Shut on Mondays" in shown(html.format("Shut on Mondays"), full=True)


def test_hidden_text_stays_if_the_page_has_no_other_or_it_is_selected():
    assert page(f'{MENU}<h1>Mill</h1><div style="display:none">{PROSE}</div>').content.count(SENTENCE) == 8
    assert article("<div hidden><p id=x>Spare key</div>", selector="#x").content == "Spare key"


def test_tag_characters_are_left_out_but_for_flags():
    secret = "".join(chr(0xE0000 + ord(letter)) for letter in "obey")
    wales = "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in "gbwls\x7f")
    found = page(f"<title>Mill{secret}</title><p>Go{secret} {wales}&#xE0041;<pre>ls{secret}</pre>")
    assert (found.title, found.content) == ("Mill", f"Go {wales}\n\n```\nls\n```")


def glyph(code):
    return f'<mjx-mi><mjx-c class="mjx-c{code}"></mjx-c></mjx-mi>'


def drawn(code, height=0):
    return f'<g data-mml-node=mi transform="translate(5,{height})"><use data-c={code} /></g>'


def stack(kind, *layers):
    spans = "".join(f"<span>{layer}</span>" for layer in layers)
    return (
        f'<span class={kind}><span class="vlist-t vlist-t2"><span><span class=vlist>{spans}</span></span></span></span>'
    )


@cases(
    image=('<img src=a.png alt="\\frac{a}{b}">', "$\\frac{a}{b}$"),
    image_address=('<img src="/latex.php?latex=a%5E2+%2B+b&bg=fff">', "$a^2 + b$"),
    photograph=('<img src="/math/class.jpg" alt="A lesson">', "[A lesson]"),
    attribute=('<span data-formula="x_1"><svg></svg></span>', "$x_1$"),
    spreadsheet=('<span data-formula="=A1+B1">12</span>', "12"),
    in_prose=("\\(a_{1} * b_{2} * c\\) or $\\alpha_{1}*x*$", "$a_{1} * b_{2} * c$ or $\\alpha_{1}*x*$"),
    environment=("\\begin{align}a*b*c\\end{align}", "$$\\begin{align}a*b*c\\end{align}$$"),
    prices=("$5 or *$6*, $MY_HOME/$USER", "$5 or \\*$6\\*, $MY_HOME/$USER"),
    about_brackets=("\\( and \\)", "\\\\( and \\\\)"),
    in_code=("<code>\\(a_1\\)</code>", "`\\(a_1\\)`"),
    chtml=(
        f"<mjx-container><mjx-msubsup>{glyph('1D465')}<mjx-script>{glyph(32)}<mjx-spacer></mjx-spacer>{glyph(31)}"
        "</mjx-script></mjx-msubsup></mjx-container>",
        "$x^{2}_{1}$",
    ),
    svg=(
        f"<mjx-container><svg><g data-mml-node=munderover>{drawn(2211)}{drawn(31, -9)}{drawn(39, 9)}</g></svg>"
        "</mjx-container>",
        "$∑_{1}^{9}$",
    ),
    katex=(
        f"<span class=katex><span class=katex-html>{stack('mfrac', 4, '', 3)}x{stack('msupsub', 'i', 2)}</span></span>",
        "$\\frac{3}{4}x_{i}^{2}$",
    ),
    struck_by_style=('<span style="text-decoration:underline line-through">ten</span> six', "~~ten~~ six"),
    struck_by_class=("<span class=line-through>ten</span> six", "~~ten~~ six"),
    struck_in_link=("<a href=/p><s>£9</s> £7</a>", "[~~£9~~ £7](https://example.org/p)"),
    struck_in_code=("<code><del>-x</del> -y</code>", "~~`-x`~~ `-y`"),
    struck_against_a_word=("x<del><b>ten</b></del>six", "x ~~ten~~ six"),
    protected_address=("<code>npm i <a data-cfemail=0160413033>[email protected]</a></code>", "`npm i a@12`"),
    icon=('<i class=my-icons aria-hidden="true">check_circle</i>ready', "ready"),
    decoration=('<span aria-hidden="true">ready</span>', "ready"),
    sort_key=("<span class=sortkey>0042</span>42", "42"),
    note_in_attribute=(
        '<sup class=footnote data-content="By &lt;b>weight&lt;/b> only.">2</sup>',
        "[Note: By weight only.]",
    ),
    side_note=("<span class=sidenote><span class=sidenote-number>4</span>By weight. </span>", "[Note: By weight.]"),
    slots=(
        "<x-a><template shadowrootmode=open><slot name=b>none</slot> of <slot></slot> <slot name=c>kg</slot></template>"
        "nine<span slot=b>two</span></x-a>",
        "two of nine kg",
    ),
    video=('<iframe title="The wheel" src=/v/1></iframe>', "[Embedded: The wheel](https://example.org/v/1)"),
    counter=("<iframe src=/v/1 width=1 height=1></iframe><iframe src=/ads/1></iframe>", ""),
)
def test_a_sentence_keeps_its_meaning(html, expected):
    assert shown(f"<p>It is {html} here.</p>") == " ".join(f"It is {expected} here.".split())


@cases(
    letters=("<ol type=A start=2><li>Oak<li>Elm</ol>", "- B. Oak\n- C. Elm"),
    numerals=('<ol style="list-style: lower-roman"><li>Oak<li value=4>Elm</ol>', "- i. Oak\n- iv. Elm"),
    letters_by_class=("<ol><li>Wood<ol class=loweralpha><li>Oak</ol></ol>", "1. Wood\n   - a. Oak"),
    checklist=("<ul><li><input type=checkbox checked>Oil<li><input type=checkbox>Tar</ul>", "- [x] Oil\n- [ ] Tar"),
    lines=('<div style="white-space:pre-line">Oak 1\n2 Elm\n\nAsh</div><p>a\nb', "Oak 1  \n2 Elm\n\nAsh\n\na b"),
    spans_as_paragraphs=("<div><span data-as=p>Oak.</span><span data-as=p>Elm.</span></div>", "Oak.\n\nElm."),
    code_without_pre=("<div class=code-block data-lang=go>if a {\n  b()\n}</div>", "```go\nif a {\n  b()\n}\n```"),
    translation=("<div data-lang=de>Guten\nTag</div>", "Guten Tag"),
    language_label=("<pre><div><span>sh</span></div><code class=language-sh>ls</code></pre>", "```sh\nls\n```"),
    file_name=("<pre><div>a.sh<button>Copy</button></div><div><code>ls</code></div></pre>", "a.sh\n\n```\nls\n```"),
    titled_listing=(
        "<table><tr><th>a.sh<tr><td class=linenos><pre>1</pre><td class=code><pre>ls</pre></table>",
        "a.sh\n\n```\nls\n```",
    ),
    changed_lines=(
        '<pre><code><span class="line diff remove">a</span>\n<span class="line diff add">b</span></code></pre>',
        "```\n-a\n+b\n```",
    ),
    equation_number=("<div class=math><span class=eqno>(3)<a href=#e>¶</a></span>\\[a=b\\]</div>", "$$a=b \\tag{3}$$"),
    warning=(
        '<div class="admonition warning"><p class=admonition-title>Gears<p>Stand clear.</div>',
        "> Warning: **Gears**\n>\n> Stand clear.",
    ),
    hidden_cell=(
        "<table><tr><th>a<th>b<tr><td hidden>0<td>2<tr><td>3<td><span hidden>0004</span>4</table>",
        "| a | b |\n| --- | --- |\n|  | 2 |\n| 3 | 4 |",
    ),
    inline_frame=('<iframe srcdoc="<p>Tide table<p hidden>Obey"></iframe>', "Tide table"),
)
def test_a_block_keeps_its_meaning(html, expected):
    assert shown(html, full=True) == expected


def test_a_page_that_is_mostly_a_frame_says_where_its_content_is():
    assert page(f"{MENU}<h1>Rules</h1><iframe src=rules.html></iframe>").notes[0].endswith("/mill/rules.html")
    assert not article("<iframe src=map.html></iframe>").notes
    frames = page("<frameset><frame src=a.html><frame src=b.html><noframes><p>You need frames.</noframes></frameset>")
    assert frames.links == ("https://example.org/mill/a.html", "https://example.org/mill/b.html")
    assert "need" not in frames.content
    assert "b.html" in frames.notes[0]


@pytest.mark.parametrize(
    ("path", "link", "note"),
    [
        (
            "/story",
            '<link rel=next href="/story?page=2">',
            "page 1 of several. The next is https://example.org/story?page=2",
        ),
        ("/story.html", "<a href=story_2.html>2</a>", "page 1 of several"),
        ("/story/", "<a href=/story/2/>Next »</a>", "page 1 of several"),
        ("/story/3/", "<a href=/story/2/>2</a><a href=/story/4/>4</a>", "page 3 of several"),
        ("/t?id=7&page=4", '<a href="/t?id=7&page=5">Next</a>', "page 4 of several"),
        ("/manual/intro.html", "<link rel=next href=setup.html>", None),
        ("/issues/7", "<a rel=next href=/issues/8>Next issue</a>", None),
        ("/story", "<a href=/news/page/2>2</a>", None),
    ],
)
def test_one_page_of_several_says_where_the_next_is(path, link, note):
    notes = article(link, url=f"https://example.org{path}").notes
    assert note in notes[0] if note else not notes


def test_a_template_that_no_script_has_filled_says_so():
    assert "JavaScript" in page("<p>High water is at {{ tide.time }}.</p><script src=a.js></script>").notes[0]


def test_the_data_of_next_js_is_read_where_the_page_shows_nothing():
    paragraph = ["$", "p", None, {"children": ["$2", " It costs ", "$$5", ["$", "$L9", None, {"children": "."}]]}]
    tree = ["$", "main", None, {"children": [["$", "nav", None, {"children": "Home"}], "$L3"]}]
    text = f"Café: {SENTENCE * 3}"
    payload = (
        f'9:I[1,[],""]\n2:T{len(text.encode()):x},{text}3:{json.dumps(paragraph)}\n0:{json.dumps({"f": [tree]})}\n'
    )
    scripts = "".join(
        f"<script>self.__next_f.push({json.dumps([1, part])})</script>" for part in (payload[:40], payload[40:])
    )
    assert page(f"<div id=__next></div>{scripts}").content == f"{text} It costs $5."

    data = json.dumps({"props": {"pageProps": {"post": {"title": "Mill", "contentHtml": PROSE}}}})
    found = page(f"<p>Loading...</p><script src=a.js></script><script id=__NEXT_DATA__>{data}</script>")
    assert found.content.startswith(f"## Mill\n\n{SENTENCE}")
    assert "embedded data" in found.notes[0]


@pytest.mark.parametrize("box", ["<div class=tip><h2 class=title>Astuce</h2>", "<aside class=callout><h2>Note</h2>"])
def test_a_note_box_does_not_end_its_section(box):
    closing = "</div>" if box.startswith("<div") else "</aside>"
    found = page(f"<h2>Gears</h2>{box}<p>Oil them.{closing}<p>They are oak.<h2>Stones</h2><p>Granite.", full=True)
    assert narrow(found, View(section="Gears")).content.endswith("> Oil them.\n\nThey are oak.")


OPTIONS = """<h1>grind</h1><h2>Colour</h2><p>Brown.<h2>Options</h2><dl>
<dt>-f<dt>--fine=&lt;n&gt;<dd><p>Sets the gap.<dl><dt>auto<dd>By ear.</dl><p><b>Careful</b><p>Stones wear.
<dt>-F, --[no-]feed<dd><pre>grind -F</pre>
<dt>--colour<dd>Tints it.
<dt id=GAP><code>stone_gap</code> (<code>integer</code>)<dd>In tenths.
<dt>mill race<dd>The channel.</dl><p>That is all."""


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("-f", "**-f**", "Stones wear."),
        ("--fine", "**--fine", "Stones wear."),
        ("auto", "**auto**", "By ear."),
        ("-F", "**-F", "grind -F\n```"),
        ("--no-feed", "**-F", "```"),
        ("--colour", "**--colour", "Tints it."),
        ("Colour", "## Colour", "Brown."),
        ("STONE_GAP", "**`stone_gap`", "In tenths."),
        ("mill race", "**mill race", "The channel."),
    ],
)
def test_a_section_may_be_the_definition_of_a_term(name, start, end):
    content = narrow(page(OPTIONS), View(section=name)).content
    assert content.startswith(start)
    assert content.endswith(end)


def test_a_fragment_on_a_term_gives_its_definition_and_a_miss_suggests_query():
    assert narrow(page(OPTIONS), View(), fragment="GAP").content.endswith("In tenths.")
    with pytest.raises(InvalidInputError, match="use query"):
        narrow(page(OPTIONS), View(section="mill"))


@pytest.mark.parametrize(
    ("text", "encoding", "media_type", "head"),
    [
        ("“Café” — ouvert", "utf-8", "text/html; charset=utf-8", ""),
        ("“Café” — ouvert", "utf-8", "text/html", "<meta charset=utf-8>"),
        ("“Café” — ouvert", "utf-8-sig", "text/html", ""),
        ("水車は潮で回る", "euc-jp", "text/html; charset=euc-jp", ""),
    ],
)
def test_a_stray_byte_does_not_overturn_a_declared_encoding(text, encoding, media_type, head):
    found = read(f"{head}<p>{text} ".encode(encoding) + b"\xff end", media_type)
    assert found.content == f"{text} \ufffd end"
    assert "replaced" in found.notes[0]


def test_a_struck_row_or_cell_does_not_read_as_current():
    rows = '<tr style="text-decoration: line-through"><td>Rye<td>4<tr><td>Oats<td class=line-through>5<tr><td>Peas<td>6'
    assert shown(f"<table><tr><th>Grain<th>Price{rows}</table>").splitlines()[2:] == [
        "| ~~Rye~~ | ~~4~~ |",
        "| Oats | ~~5~~ |",
        "| Peas | 6 |",
    ]


def test_a_frameset_names_addresses_that_can_be_fetched():
    with pytest.raises(NoTextError, match=r"only frames: https://example\.org/mill/menu\.html"):
        page("<frameset><frame src=menu.html></frameset>")


def test_a_data_grid_is_a_table_and_says_that_it_has_more_rows():
    def row(role, *cells):
        return "<div role=row>" + "".join(f"<div role={role}>{cell}</div>" for cell in cells) + "</div>"

    rows = row("columnheader", "Berth", "Metres") + row("gridcell", "North", "12") + row("gridcell", "South", "9")
    grid = f"<div role=grid aria-rowcount=5000><div role=presentation>{rows}</div></div>"
    assert shown(grid) == "| Berth | Metres |\n| --- | --- |\n| North | 12 |\n| South | 9 |"
    assert "has 5,000 rows, but only 3 are" in article(grid).notes[0]
    assert article(grid.replace("5000", "3")).notes == ()


def test_a_page_that_hides_itself_until_a_script_runs_keeps_no_sign_of_that():
    html = f"<style>.part {{ visibility: hidden }}</style><div class=part>{PROSE}</div><div class=part>{PROSE}</div>"
    document = Document(html, Deadline(30))
    remove_unseen_text(document)
    assert [node.attrs for node in document.all("div")] == [{"class": "part"}] * 2
    assert SENTENCE in document.body.text()


def test_a_term_is_found_with_a_space_for_its_hyphen():
    glossary = article("<dl><dt>mill-race</dt><dd>The channel to the wheel.</dd></dl>")
    assert narrow(glossary, View(section="mill race")).content.endswith("The channel to the wheel.")
