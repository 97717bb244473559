"""Meaning that a page gives through fields, icons, style sheets and MathML, and not through its text."""

import pytest

from daedra.excerpts.view import View, narrow

from .test_fidelity import TABS, URL, article, cases, page, shown


@cases(
    selected=("<select><option>oak<option selected>elm</select>", "[elm]"),
    first_option=("<select><optgroup label=Trees><option>oak<option>elm</select>", "[oak]"),
    several=("<select multiple><option selected>oak<option>ash<option selected>elm</select>", "[oak, elm]"),
    prompt=("<select><option value=''>Choose<option>oak</select>", ""),
    hidden_select=("<select style='display:none'><option>oak</select>", ""),
    typed=("<input type=number value=40>", "[40]"),
    read_only=("<input readonly value='pip install mill'>", "`pip install mill`"),
    not_shown=("<input type=password readonly value=a><input type=hidden value=b><input hidden value=c>", ""),
    progress=("<progress value=7 max=10></progress>", "[7 of 10]"),
    symbol=("<img src=a.gif alt=β>", "[β]"),
    undescribed=("<img src=a.gif>", "[picture]"),
    decoration=("<img src=a.gif alt=''>", ""),
    drawn_key=("<svg aria-label=Enter></svg>", "[Enter]"),
    formula_by_class=("<img class=equation_image src=/1 alt='LaTeX: a+b'>", "$a+b$"),
    tex_element=("<d-math>x_i</d-math>", "$x_i$"),
    quill=("<span class=ql-formula data-value='x^2'></span>", "$x^2$"),
    prefixed=("<mml:math><mml:msup><mml:mi>x</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math>", "$x^{2}$"),
    mathjax_2=(
        "<span class=MathJax data-mathml='<math><msup><mi>x</mi><mn>2</mn></msup></math>'><nobr>x2</nobr></span>",
        "$x^{2}$",
    ),
    rating=("<span role=img aria-label='4 of 5 stars'><i></i></span>", "[4 of 5 stars]"),
    joiners=("a\u200c\u200d\u200c\u200db\u200cc", "ab\u200cc"),
    raised=("10<span style='vertical-align: super'>3</span>", "10³"),
    second_class=("<span class='block line-through'>ten</span> six", "~~ten~~ six"),
    tooltip=("ebb<span role=tooltip>falling water</span>", "ebb [Note: falling water]"),
    distill=("ebb<d-footnote>At neaps.</d-footnote>", "ebb [Note: At neaps.]"),
    narrow=("<span class='hidden md:inline'>Monday</span><span class='md:hidden'>Mon</span>", "Monday"),
    narrow_alone=("<span class='md:hidden'>Mon</span>", "Mon"),
    video=("<video controls><source src=/v.mp4>No video.</video>", "[Embedded](https://example.org/v.mp4)"),
    backdrop=("<video autoplay src=/v.mp4></video>", ""),
    pdf=("<object data=/a.pdf><embed src=/a.pdf></object>", "[Embedded](https://example.org/a.pdf)"),
    white=("<span style='color:#FFF'>free</span>", ""),
    white_on_colour=("<b style='background:red'><span style='color:white'>free</span></b>", "**free**"),
)
def test_within_a_sentence(html, expected):
    assert shown(f"<p>It is {html} here.</p>") == " ".join(f"It is {expected} here.".split())


def test_white_text_stays_if_a_sheet_may_paint_behind_it():
    assert shown("<link rel=stylesheet href=a.css><p>It is <span style='color:white'>free</span>.") == "It is free."


@cases(
    base=("<msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup>", "{a+b}^{2}"),
    accent=("<mover><mi>x</mi><mo>^</mo></mover>", "\\hat{x}"),
    root=("<mroot><mi>x</mi><mn>3</mn></mroot>", "\\sqrt[3]{x}"),
    interval=("<mfenced open='['><mn>0</mn><mn>1</mn></mfenced>", "[0,1)"),
    binomial=("<mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac>", "{n \\atop k}"),
    name=("<mi>sin</mi><mi>x</mi>", "\\operatorname{sin}x"),
    signs=("<mo>{</mo><mn>5</mn><mo>%</mo>", "\\{5\\%"),
    font=("<mi mathvariant=double-struck>R</mi>", "\\mathbb{R}"),
    isotope=("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>", "{}^{14}C"),
    cancelled=("<menclose notation=updiagonalstrike><mi>z</mi></menclose>", "\\cancel{z}"),
)
def test_mathml(html, expected):
    assert shown(f"<p>So <math>{html}</math> holds.") == f"So ${expected}$ holds."


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        (".c1{color:red;text-decoration:line-through}", "~~ten~~"),
        ("/* old */ h2, p > span.c1 { text-decoration: line-through }", "~~ten~~"),
        (".c10{text-decoration:line-through}", "ten"),
        ("li .c1{text-decoration:line-through}", "ten"),
        (".c1:hover{text-decoration:line-through}", "ten"),
        ("@media print{b{color:red}.c1{text-decoration:line-through}}", "ten"),
        (".c1{text-decoration:line-through}p .c1{text-decoration:none}", "ten"),
    ],
)
def test_a_rule_of_the_page_strikes_text(css, expected):
    assert shown(f"<style>{css}</style><p>It is <span class='c0 c1'>ten</span> now.") == f"It is {expected} now."


DONE = "- [x] Oak\n- [ ] Elm"
ICONS = "<table><tr><th>Wood<th>Floats<tr><td>Oak<td>{}<tr><td>Elm<td>{}</table>"
TICKED = "| Wood | Floats |\n| --- | --- |\n| Oak | {} |\n| Elm | {} |"


@cases(
    lettered_by_sheet=(
        "<style>ol ol{list-style:lower-roman}ol{list-style-type:upper-alpha}</style><ol><li>Oak<ol><li>Elm</ol></ol>",
        "- A. Oak\n  - i. Elm",
    ),
    own_labels=("<ol style='list-style:none'><li>(a) Oak<li>(b) Elm</ol>", "- (a) Oak\n- (b) Elm"),
    counters=("<ol style='list-style:none'><li>Oak<li>Elm</ol>", "1. Oak\n2. Elm"),
    latexml=("<ol><li style='list-style-type:none'><span class=ltx_tag_item>(a)</span><p>Oak</ol>", "- (a) Oak"),
    pandoc=(
        "<ul class=task-list><li><label><input type=checkbox checked>Oak</label>"
        "<li><label><input type=checkbox>Elm</label></ul>",
        DONE,
    ),
    text_in_blocks=("<ul><li><input type=checkbox checked><p>Oak<li><input type=checkbox><p>Elm</ul>", DONE),
    quill=("<ol><li data-list=checked>Oak<li data-list=unchecked>Elm</ol>", DONE),
    confluence=("<ul><li data-inline-task-id=1 class=checked>Oak<li data-inline-task-id=2>Elm</ul>", DONE),
    aria=("<ul><li role=checkbox aria-checked=true>Oak<li><i role=checkbox aria-checked=false></i>Elm</ul>", DONE),
    crossed=("<ul><li><i class='fa fa-check'></i>Oak<li><i class='fa fa-xmark'></i>Elm</ul>", "- Oak\n- ✗ Elm"),
    icon_font=(
        ICONS.format("<i class=material-icons>done</i>", "<i class=material-icons>close</i>"),
        TICKED.format("✓", "✗"),
    ),
    drawn_icons=(
        ICONS.format("<svg><use href='#icon-check'/></svg>", "<svg><path d=M0/></svg>"),
        TICKED.format("✓", "[unnamed icon]"),
    ),
    textarea=(
        "<textarea readonly>if a:\n  b()</textarea><textarea rows=3>Your reply</textarea>",
        "```\nif a:\n  b()\n```",
    ),
    styled_code=("<div style='white-space:pre;font-family:Menlo'>if a:\n  b()</div>", "```\nif a:\n  b()\n```"),
    struck_code=("<pre>x = <del>1</del><ins>2</ins></pre>", "```\nx = [-1-]2\n```"),
    mermaid=("<div class=mermaid>graph TD\n  A --> B</div>", "```mermaid\ngraph TD\n  A --> B\n```"),
    numbered_code=("<pre class='sourceCode numberSource python'>x = 1</pre>", "```python\nx = 1\n```"),
    closed_warning=(
        "<details class=warning><summary>The race</summary><p>It is deep.</details>",
        "> Warning: **The race**\n>\n> It is deep.",
    ),
    starlight=(
        "<aside class=starlight-aside><p class=starlight-aside__title aria-hidden=true>Tip</p><p>It is deep.</aside>",
        "> **Tip**\n>\n> It is deep.",
    ),
    bootstrap=("<div class='alert alert-danger'>It is deep.</div>", "> Danger: It is deep."),
    asciidoctor=("<ul><li><p><i class=fa-check-square-o></i> Oak<li><p><i class=fa-square-o></i> Elm</ul>", DONE),
    doxygen=(
        "<div class=fragment><div class=line>if (a)</div><div class=line>  b();</div></div>",
        "```\nif (a)\n  b();\n```",
    ),
    language_label=("<pre><span class=lang>sh</span><code class=language-sh>ls</code></pre>", "```sh\nls\n```"),
    linked_tabs=(
        "<div id=tabs><ul><li><a href=#a>Oak</a><li><a href=#b>Elm</a></ul>"
        "<div id=a><p>Slow.</div><div id=b hidden><p>Wet.</div></div>",
        TABS,
    ),
    alpine_tabs=(
        "<div><div><button @click=a>Oak</button><button @click=b>Elm</button></div>"
        "<div x-show=a><p>Slow.</div><div x-show=b><p>Wet.</div></div>",
        TABS,
    ),
    titled_tabs=("<div class=tab data-title=Oak><p>Slow.</div><div class=tab data-title=Elm><p>Wet.</div>", TABS),
    radio_tabs=(
        "<div><input type=radio class=tab aria-label=Oak><div class=tab-content><p>Slow.</div>"
        "<input type=radio class=tab aria-label=Elm><div class=tab-content><p>Wet.</div></div>",
        TABS,
    ),
)
def test_blocks(html, expected):
    assert shown(html) == expected


@pytest.mark.parametrize(
    ("query", "is_next"),
    [("?start=20", True), ("?page=1", True), ("?pageNo=2", True), ("?start=0", False), ("?t=9&start=20", False)],
)
def test_a_next_page_that_is_counted_in_other_ways(query, is_next):
    notes = article(f"<a href='{query}'>Next</a>").notes
    assert [note.endswith(f"The next is {URL}{query}") for note in notes] == ([True] if is_next else [])


def test_an_accordion_without_its_answer_is_noted():
    html = "<h3><button aria-expanded=false aria-controls=a>Is it deep?</button></h3><div id=a hidden></div>"
    assert "not read: Is it deep?" in article(html).notes[0]


@pytest.mark.parametrize("placeholder", ["<span ng-bind=total></span>", "${order.total}", "&lt;%= total %>"])
def test_placeholders_of_other_frameworks(placeholder):
    unfilled = page(f"<h1>Order</h1><p>The total for the flour is {placeholder} today.<script src=a.js></script>")
    assert "JavaScript" in unfilled.notes[0]


@pytest.mark.parametrize(
    "box",
    [
        "<aside><h2>Did you know</h2><p>Oats too.</aside>",
        "<div role=note><h2>Hinweis</h2><p>Oats too.</div>",
        "<div class=callout><svg></svg><h2>Good to know</h2><p>Oats too.</div>",
        "<div class=panel><div><h2>Tip:</h2></div><p>Oats too.</div>",
    ],
)
def test_a_section_goes_on_after_a_box(box):
    whole = page(f"<h1>Mill</h1><h2>Grain</h2><p>Rye.{box}<p>And spelt.<h2>Hours</h2><p>Nine.", full=True)
    content = narrow(whole, View(section="Grain")).content
    assert "Oats too." in content and content.endswith("\n\nAnd spelt.")


def test_a_section_with_the_name_of_a_box_stays_a_section():
    html = "<h1>Mill</h1><div class=info><h2>Grain</h2><p>Rye.</div><div class=info><h2>Hours</h2><p>Nine.</div>"
    assert ">" not in page(html, full=True).content


@pytest.mark.parametrize(
    "html",
    [
        "<p><b>-n</b>, <b>--dry</b><p>Grind nothing.<p><code>--wet</code> is its opposite.<p><b>--wet</b><p>Soak.",
        "<ul><li><code>--dry=yes</code>: Grind nothing.<ul><li><code>-x</code> is its opposite.</ul>"
        "<li><code>--wet</code>: Soak.</ul>",
    ],
    ids=["manual_page", "list"],
)
def test_a_flag_is_found_without_a_definition_list(html):
    content = narrow(page(f"<h1>Mill</h1><h2>Flags</h2>{html}", full=True), View(section="--dry")).content
    assert "Grind nothing." in content and "opposite" in content and "Soak" not in content
