import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.errors import DeadlineError
from daedra.formats.html.render.renderer import render
from daedra.formats.html.tree.parser import parse
from daedra.runtime.deadline import Deadline

SITE = "https://example.org"
PAGE = f"{SITE}/docs/page"


def rendered(html, *, base_url=PAGE, **options):
    return render([parse(html, Deadline(60))], base_url=base_url, deadline=Deadline(60), **options)


def converted(html, **options):
    return rendered(html, **options).markdown


def cases(**named):
    return pytest.mark.parametrize(("html", "expected"), named.values(), ids=list(named))


@cases(
    white_space=("<p> a \n b&nbsp;<b> c </b>d</p>e", "a b **c** d\n\ne"),
    breaks=("a<br>b<br><br>c<br>", "a  \nb\n\nc"),
    never_text=("a<script>b</script><style>c</style><svg><text>d</text></svg> e", "a e"),
    invisible=("hy&shy;phen\u200b\x1b\ue900", "hyphen"),
    text_stays_text=("<p># a &lt;b&gt; *c*<br>- d", "\\# a \\<b> \\*c\\*  \n\\- d"),
    split_markup=("&lt;<span>b</span>&gt;", "\\<b>"),
    word_in_pieces=("<span>T</span>he <b>un</b>do in<span>form</span><span>ation</span>", "The **un**do information"),
    labels_apart=("<span>Price</span><span>$5</span><span>12</span><span>Reviews</span>", "Price $5 12 Reviews"),
    classes_apart=("<span class=n>size</span><span class=t>integer</span>", "size integer"),
    unspaced_script=("<span class=n>水路</span><span class=t>落葉</span>", "水路落葉"),
    buttons_apart=("<button>yes</button><button>no</button>", "yes no"),
    scripts=("10<sup>6</sup> l, 1101<sub>2</sub>, 2<sup>n</sup>, 1<sup>st</sup>", "10⁶ l, 1101₂, 2^n, 1st"),
    ruby=("<ruby>漢<rp>(<rt>かん<rp>)</ruby>字", "漢(かん)字"),
    quotation=("<q>a</q> <del>b</del> <kbd>c</kbd>", "“a” ~~b~~ `c`"),
    false_bold=('<b style="font-weight:normal"><p>a</p></b>', "a"),
    icon_font=("<i class=material-icons>home</i> Start", "Start"),
    details=("<details><summary>Why?</summary>Because.</details>", "**Why?**\n\nBecause."),
    figure=("<figure><img src=a.png alt=b><figcaption>c</figcaption></figure>d", "c\n\nd"),
    rules=("<hr>a<hr><hr>b<hr>", "a\n\n---\n\nb"),
    quotes=("<blockquote><p>a<blockquote>b</blockquote>c</blockquote>", "> a\n>\n> > b\n>\n> c"),
)
def test_text(html, expected):
    assert converted(html) == expected


@cases(
    permalink=('<h2>A<a class=headerlink href="#a">¶</a></h2>', "## A"),
    worded_permalink=('<h2>A<a href="#a"><span>Link to this heading</span></a></h2>', "## A"),
    self_link=('<h3><a href="#a"><b>A</b><br>b</a></h3>', "### A b"),
    edit_link=('<h2>A<span class=mw-editsection>[<a href="/e">edit</a>]</span></h2>', "## A"),
    empty=("<h1></h1>a", "a"),
    unclosed=("<h1>A<p>b<p>c", "# A\n\nb\n\nc"),
    by_role=("<div role=heading aria-level=3>A</div>", "### A"),
)
def test_headings(html, expected):
    assert converted(html) == expected


@cases(
    nested=("<ul><li>a<ol><li>b<li>c</ol><li><li>d</ul>e", "- a\n  1. b\n  2. c\n- d\n\ne"),
    start_and_value=("<ol start=9><li>a<li>b<br>c<li value=20>d</ol>", "9. a\n10. b  \n    c\n20. d"),
    reversed=("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    late_start_inside=("<ul><li>a<ol start=3><li>b<li>c</ol></ul>", "- a\n\n  3. b\n  4. c"),
    blocks=("<ol><li><p>a<pre>b\n\n c</pre><li>d</ol>", "1. a\n\n   ```\n   b\n\n    c\n   ```\n2. d"),
    sublist_beside_item=("<ul><li>a</li> <ul><li>b</li></ul><li>c</li></ul>", "- a\n  - b\n- c"),
    tasks=("<ul><li><input type=checkbox disabled checked> a</ul>", "- [x] a"),
    terms=("<dl><dt>a<dt>b<dd><p>c<p>d<dt>e<dd></dl>f", "**a**  \n**b**  \nc\n\nd\n\n**e**\n\nf"),
    signature=(
        '<dl><dt class="sig"><em>class </em><b>A</b>(<em>*b</em>)<a href="/s"><span class=viewcode-link>[source]'
        '</span></a><a class=headerlink href="#A">¶</a><dd>Makes it.</dl>',
        "`class A(*b)`  \nMakes it.",
    ),
)
def test_lists(html, expected):
    assert converted(html) == expected


@cases(
    relative=('<a href="../a b">x</a> <a href="#s">y</a>', f"[x]({SITE}/a%20b) [y]({PAGE}#s)"),
    empty=('a<a href="/b"><img src=c.png></a><a href="/d"> </a>', "a"),
    unsafe=('<a href="javascript:go()">a</a> <a href="data:,b">c</a> <a href="#">d</a>', "a c d"),
    broken=('<a href="//[">a</a>', "a"),
    side_by_side=('<a href="/a">a</a><a href="/b">b</a>', f"[a]({SITE}/a) [b]({SITE}/b)"),
    card=('<a href="/a"><div>b</div><h3>c</h3><p>d</p></a>', f"b\n\n### [c]({SITE}/a)\n\nd"),
    around_blocks=('<a href="/a"><b><p>b</p></b><p>c</p></a>', f"**[b]({SITE}/a)**\n\nc"),
    in_code=('<code><a href="/a">b</a></code>', f"[`b`]({SITE}/a)"),
    footnote=('In 1990<sup><a href="#n1">1</a></sup>.<p>Note <a href="#r1">↩</a>', "In 1990[1].\n\nNote"),
    wiki_footnote=('a<sup><a href="#cite_note-2"><span>[</span>2<span>]</span></a></sup>', "a[2]"),
    section_sign=('<a href="/law#5">§</a> 5', f"[§]({SITE}/law#5) 5"),
)
def test_links(html, expected):
    assert converted(html) == expected


def test_the_links_are_the_web_addresses_that_were_written():
    html = '<a href="/a">a</a> <a href="/b"></a> <a href="mailto:c@d">c</a> <a href="/a">a</a>'
    assert rendered(html).links == (f"{SITE}/a",)


def test_links_stay_relative_without_a_base():
    assert converted('<a href="/a">a</a> <a href="b">b</a>', base_url=None) == "[a](/a) [b](b)"


@cases(
    plain=('a<img src="/b.png" alt="c">d', f"a ![c]({SITE}/b.png) d"),
    lazy=('<img src="/blank.gif" data-src="/b.png"><noscript><img src="/b.png"></noscript>', f"![]({SITE}/b.png)"),
    source_set=('<picture><source srcset="/b.webp 1x, /c.webp 2x"><img src="data:,"></picture>', f"![]({SITE}/b.webp)"),
    payload=('<img src="data:image/png;base64,AAAA" alt="chart">', "chart"),
    pixel=('a<img src="/t.gif" width=1 height=1>', "a"),
    linked=('<a href="/a"><img src="/b.png" alt="c"></a>', f"[![c]({SITE}/b.png)]({SITE}/a)"),
    emoji=('Hi <img class=emoji src="/e.png" alt="🙂">', "Hi 🙂"),
)
def test_images(html, expected):
    assert converted(html, include_images=True) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<pre>\nif a:\n\n  <b>1</b>\n</pre>",
        "<pre>if a:<br><br>&nbsp;&nbsp;1</pre>",
        "<pre><div>if a:</div><div></div><div>  1</div></pre>",
        "<pre><div>if a:<br></div>\n<div><br></div>\n<div>  1<br></div></pre>",
        "<pre><span class=line>if a:</span>\n<span class=line></span>\n<span class=line>  1</span></pre>",
        "<pre><span class=line>if a:</span><span class=line></span><span class=line>  1</span></pre>",
        "<pre><span class=linenos>1</span>if a:\n<span class=linenos>2</span>\n<span class=ln>3</span>  1</pre>",
        '<pre><span style="user-select:none">1</span>if a:\n\n  1<button>Run</button></pre><button>Copy</button>',
        "<pre><div><span>1</span><div>if a:\n\n</div></div><div><span>3</span><div>  1</div></div></pre>",
        "<pre class=line-numbers><code class=line-numbers>if a:\n\n  1</code></pre><div class=copy>Copy code</div>",
        "<pre>\n\t<code>\n\t\t<xmp>if a:\n\n  1</xmp>\n\t</code></pre>",
        "<table><tr><td><pre>1\n2\n3</pre></td> <td><pre>if a:\n\n  1</pre></td></table>",
        "<table><tr><td class=blob-num><td class=blob-code>if a:<tr><td><td>\n<tr><td><td>  1</table>",
        "<code>if a:<br><br>  1</code>",
        "<div class=CodeMirror-code><pre>if a:</pre><pre></pre><pre>  1</pre></div>",
    ],
)
def test_code_keeps_its_lines_and_loses_the_highlighters_additions(html):
    assert converted(html) == "```\nif a:\n\n  1\n```"


@cases(
    on_code=('<pre><code class="hljs language-c++">a</code></pre>', "c++"),
    attribute=('<pre data-lang="Rust">a</pre>', "rust"),
    wrapper=("<div class=highlight-python><div class=highlight><pre>a</pre></div></div>", "python"),
    brush_with_label=('<div>js</div><pre class="brush: js">a</pre>', "js"),
    beside_gutter=("<table><tr><td><pre>1</pre><td><pre><code class=language-go>a</code></pre></table>", "go"),
    none=('<div class=lang-en><pre class="language-none">a</pre></div>', ""),
)
def test_code_language(html, expected):
    assert converted(html) == f"```{expected}\na\n```"


def table(header, *rows):
    return "\n".join([header, "|" + " --- |" * (header.count("|") - 1), *rows])


HEADER = "<tr><th>A<th>B"


@cases(
    pipes=(f"<table>{HEADER}<tr><td>a|b<td><code>c|d</code></table>", table("| A | B |", r"| a\|b | `c\|d` |")),
    row_span=(
        f"<table>{HEADER}<tr><td rowspan=2>a<td>b<tr><td>c</table>",
        table("| A | B |", "| a | b |", "| a | c |"),
    ),
    stacked_header=(
        "<table><tr><th rowspan=2>A<th colspan=2>B<tr><th>x<th>y<tr><td>1<td>2<td>3</table>",
        table("| A | B x | B y |", "| 1 | 2 | 3 |"),
    ),
    blocks=(
        f"<table>{HEADER}<tr><td><h3>a</h3><ol><li>b<li>c</ol><td><pre>d\n  e</pre></table>",
        table("| A | B |", "| a<br>1. b<br>2. c | `d`<br>`  e` |"),
    ),
    caption_and_footer=(
        f"<table><caption>T</caption>{HEADER}<tfoot><tr><td>c<td>d<tbody><tr><td>a<td>b</table>",
        "T\n\n" + table("| A | B |", "| a | b |", "| c | d |"),
    ),
    no_header=("<table><tr><th>a<td>b<tr><th>c<td>d</table>", table("| | |", "| a | b |", "| c | d |")),
    bold_header=("<table><tr><td><b>A<td><b>B<tr><td>a<td>b</table>", table("| **A** | **B** |", "| a | b |")),
    empty_margins=(
        "<table><tr><td><th>A<th>B<tr><td><td><td><tr><td><td>a<td>b</table>",
        table("| A | B |", "| a | b |"),
    ),
    icons=(
        f'<table>{HEADER}<tr><td><img alt=Yes src=y.png><td><i class="fa fa-check"></i></table>',
        table("| A | B |", "| Yes | ✓ |"),
    ),
    odd_spans=(f"<table>{HEADER}<tr><td colspan=x>a<td rowspan=-1>b</table>", table("| A | B |", "| a | b |")),
    layout=(
        f"<table><tr><td>menu<td><h1>T</h1><table>{HEADER}<tr><td>a<td>b</table><tr><td>end</table>",
        "menu\n\n# T\n\n" + table("| A | B |", "| a | b |") + "\n\nend",
    ),
    one_column=("<table><tr><td>a<tr><td>b</table>", "a\n\nb"),
    presentation=("<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>", "a\n\nb\n\nc\n\nd"),
)
def test_tables(html, expected):
    assert converted(html) == expected


def picked(tag, html):
    nodes = [node for node in parse(html, Deadline(60)).elements() if node.tag == tag]
    return render(nodes, base_url=None, deadline=Deadline(60)).markdown


def test_parts_picked_from_a_structure_keep_their_form():
    assert picked("tr", f"<table><thead>{HEADER}<tbody><tr><td>a<td>b</table>") == table("| A | B |", "| a | b |")
    assert picked("tbody", f"<table>{HEADER}<tr><td>a<td>b</table>") == table("| A | B |", "| a | b |")
    assert picked("code", "<pre><code>a\n  b</code></pre>") == "```\na\n  b\n```"
    assert picked("li", "<ul><li>a<li>b</ul>") == "- a\n- b"
    assert picked("span", "<span>a</span><span>b</span>") == "a\n\nb"


MATHML = '<math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_i^*</annotation></semantics></math>'


@pytest.mark.parametrize(
    "formula",
    [
        MATHML,
        f"<span class=katex><span class=katex-mathml>{MATHML}</span><span class=katex-html>xi</span></span>",
        '<span class=mwe-math-element><span><math alttext="{\\displaystyle x_i^*}"><mi>x</mi></math></span>'
        '<img class=mwe-math-fallback-image-inline alt="x_i^*"></span>',
        '<span class=MathJax_Preview>xi</span><span class=MathJax>xi</span><script type="math/tex">x_i^*</script>',
        f"<mjx-container><mjx-math>xi</mjx-math><mjx-assistive-mml>{MATHML}</mjx-assistive-mml></mjx-container>",
        '<span class="math notranslate">\\(x_i^*\\)</span>',
        '<span class="math inline">x_i^*</span>',
        '<img class=latex src=f.png alt="x_i^*">',
    ],
)
def test_a_formula_appears_once_as_its_tex(formula):
    assert converted(f"<p>Let {formula} be.") == "Let $x_i^*$ be."


@cases(
    display=("a<div class=math>\\[b % c\n+ d\\]</div>e", "a\n\n$$b + d$$\n\ne"),
    mathml=("<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mn>3</mn></mfrac></math>", "$\\frac{x^{2}}{3}$"),
    no_markup=('<math alttext="<b>[a](c)"></math>', "$< b>[a] (c)$"),
    prose_in_math_class=(f"<div class=math>Let {MATHML} be.</div>", "Let $x_i^*$ be."),
)
def test_formulas(html, expected):
    assert converted(html) == expected


@cases(
    on_heading=("<h2 id=t>B</h2>", "## B"),
    inside_heading=('<h2>B<a id=t href="#t">#</a></h2>', "## B"),
    wrapper=("<section id=t><div><h2>B</h2></div></section>", "## B"),
    anchor_before=("<a name=t></a><h2>B</h2>", "## B"),
    anchor_ending_a_paragraph=("<p>c<a id=t></a></p><h2>B</h2>", "## B"),
    term=("<dl><dt>c<dd>d<dt id=t>B</dl>", "**B**"),
    first_of_two=("<h2 id=t>B</h2><h2 id=t>C</h2>", "## B\n\n## C"),
)
def test_an_id_leads_to_its_block(html, expected):
    rendering = rendered(f"<p id=other>é 😀</p>{html}")
    assert list(rendering.positions.ids) == ["t"]
    assert rendering.markdown[rendering.positions.ids["t"] :] == expected


@pytest.mark.parametrize(
    "opening", ["<ul><li>a", "<blockquote>a", "<table><tr><td>a<td>a", "<b><i>a", "<dl><dt>a", "<pre>a", "<math><mi>a"]
)
def test_deep_nesting_loses_nothing_and_stays_in_proportion(opening):
    text = converted(opening * 2000 + " end")
    assert "end" in text
    assert text.count("a") == 2000 * len(re.findall(">a", opening))
    assert len(text) < 2000 * 100


def test_a_huge_base_does_not_multiply_the_page():
    text = converted('<a href="#a">a</a>' * 2000, base_url=f"{SITE}/{'b' * 100_000}")
    assert len(text) < 25_000_000


def test_the_deadline_holds():
    with pytest.raises(DeadlineError):
        render([parse("a", Deadline(60))], base_url=None, deadline=Deadline(0))


TAGS = "a b blockquote br code dd dl dt h2 hr li ol p pre span summary table td th tr ul caption div".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([form.format(tag) for tag in TAGS for form in ("<{} href=/u>", "</{}>")]), max_size=40))
def test_every_word_appears_once_in_any_markup(tags):
    text = converted("".join(f"{tag} w{index}x " for index, tag in enumerate(tags)))
    assert sorted(map(int, re.findall(r"w(\d+)x", text))) == list(range(len(tags)))
