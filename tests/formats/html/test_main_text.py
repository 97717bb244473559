from itertools import compress

import pytest

from daedra.errors import ConfigError
from daedra.formats.html.maintext import choice, model
from daedra.formats.html.maintext.claims import claims_of
from daedra.formats.html.maintext.groups import GroupedBlocks
from daedra.formats.html.maintext.layout import lay_out
from daedra.formats.html.maintext.lexicon import Lexicon
from daedra.formats.html.tree.document import Document
from daedra.runtime.deadline import Deadline
from tests.support.extracting import read

SUBJECTS = ("tide", "harbour", "ferry", "lighthouse", "channel", "current", "estuary", "breakwater", "mooring", "buoy")
CHROME = ("Careers", "Newsletter", "All rights reserved", "We use cookies", "Accept all", "Popular story", "Skip to")


def sentence(number):
    return (
        f"The {SUBJECTS[number % 10]} was surveyed {number} times in the spring, and each visit showed that the water "
        "had moved more sand than the engineers had allowed for when they drew their plans."
    )


def paragraphs(start, end):
    return "".join(f"<p>{sentence(number)}</p>" for number in range(start, end))


def links(label, count):
    return "<ul>" + "".join(f'<li><a href="/{index}">{label} {index}</a></li>' for index in range(count)) + "</ul>"


def on_site(content):
    return f"""<!doctype html><title>Coast</title><body><a class="skip" href="#content">Skip to content</a>
    <header class="site-header"><nav class="menu">{links("Careers", 8)}</nav></header>
    <div class="page"><main id="content">{content}</main>
    <aside class="sidebar"><h3 class="widget-title">Popular</h3>{links("Popular story", 6)}</aside></div>
    <footer class="site-footer"><div class="newsletter">Newsletter</div><p>© Coast. All rights reserved.</p></footer>
    <div class="cookie-consent" role="dialog"><p>We use cookies to improve your experience on our site, to analyse our
    traffic and to show you relevant advertising.</p><button class="accept">Accept all</button></div>"""


def main_text(content):
    text = read(on_site(content), "text/html", "https://example.org/").content
    assert [words for words in CHROME if words in text] == []
    return text


def in_article(middle):
    return main_text(
        f'<article class="post"><h1>Sand</h1><div class="entry">{paragraphs(0, 6)}{middle}{paragraphs(6, 12)}</div>'
        "</article>"
    )


def test_an_article_is_all_that_is_left():
    assert in_article("") == "\n\n".join(["# Sand", *map(sentence, range(12))])


def test_full_keeps_the_rest_too():
    text = read(on_site(paragraphs(0, 12)), "text/html", full=True).content
    assert all(words in text for words in CHROME)


def test_a_page_with_too_many_elements_is_given_whole_with_a_note():
    page = read(on_site(paragraphs(0, 12) + "<br>" * 200_000), "text/html")
    assert all(words in page.content for words in CHROME)
    assert "too many elements" in page.notes[0]


def test_documentation_keeps_its_short_parts():
    entries = "".join(
        f'<section id="f{n}"><h2>gauge{n}</h2>{paragraphs(n, n + 1)}<div class="highlight"><pre>gauge{n}(1)</pre></div>'
        f'<dl class="field-list"><dt>depth{n}</dt><dd>In metres.</dd></dl></section>'
        for n in range(8)
    )
    text = main_text(f'<div class="document"><h1>Gauges</h1>{entries}</div>')
    for n in range(8):
        assert f"## gauge{n}\n\n{sentence(n)}\n\n```\ngauge{n}(1)\n```\n\n**depth{n}**  \nIn metres." in text


def test_a_forum_keeps_every_post():
    bodies = [*map(sentence, range(4)), "Thanks, that fixed it.", *map(sentence, range(4, 8))]
    posts = "".join(
        f'<article class="message"><div class="message-user"><a href="/u">member{n}</a></div>'
        f'<div class="message-body"><p>{body}</p></div><div class="actions"><button>Reply</button></div></article>'
        for n, body in enumerate(bodies)
    )
    text = main_text(f'<h1>Where does the sand go?</h1><div class="thread">{posts}</div>')
    assert [body for body in bodies if body not in text] == []
    assert "Reply" not in text


def test_a_product_keeps_its_name_price_description_and_specifications():
    rows = "".join(f"<tr><th>{name}</th><td>{n} mm</td></tr>" for n, name in enumerate(SUBJECTS))
    text = main_text(
        '<div class="product"><h1 class="product-title">Tide gauge</h1><div class="price">$149.00</div>'
        f'<button class="add">Add to cart</button><div class="product-description">{paragraphs(0, 8)}</div>'
        f'<h2>Specifications</h2><table class="specs">{rows}</table></div>'
    )
    wanted = ["# Tide gauge", "$149.00", sentence(0), sentence(7), "## Specifications", "0 mm", "9 mm"]
    assert [words for words in wanted if words not in text] == []


def test_a_listing_keeps_every_entry():
    cards = "".join(
        f'<div class="card"><h2><a href="/{n}">Report {n}</a></h2><p class="excerpt">{sentence(n)}</p></div>'
        for n in range(12)
    )
    text = main_text(f'<h1>Reports</h1><div class="grid">{cards}</div>')
    assert all(f"## [Report {n}](https://example.org/{n})\n\n{sentence(n)}" in text for n in range(12))


def test_an_index_of_links_is_its_own_main_text():
    text = main_text(f'<h1>Index</h1><div class="index">{links("Chart of the coast, sheet", 60)}</div>')
    assert text.count("Chart of the coast") == 60


NAMES = ["sidebar", "comments", "footer", "menu", "ad", "related", "cookie", "share", "modal", "hidden", "nav"]


@pytest.mark.parametrize("name", NAMES)
def test_a_class_name_alone_never_removes_prose(name):
    named = f'<div class="{name}">{paragraphs(20, 23)}</div>'
    undeclared = on_site(f'<h1>Sand</h1><div class="text">{paragraphs(0, 6)}{named}{paragraphs(6, 12)}</div>')
    for text in (
        in_article(named),
        read(undeclared.replace("main", "div"), "text/html").content,
        main_text(f'<div class="{name}"><h1>Sand</h1>{paragraphs(12, 24)}</div>'),
    ):
        assert all(sentence(number) in text for number in range(20, 23))


def test_no_hole_is_cut_in_a_list_a_table_or_code():
    odd = '<a class="share" href="/s">Subscribe</a>'
    text = in_article(
        f'<ol><li>{sentence(20)}<li class="social">{odd}<li>{sentence(21)}</ol>'
        f'<table><tr><th>Step<th>Note<tr class="ad"><td>1<td>{odd}<tr><td>2<td>{sentence(22)}</table>'
        '<pre><div class="line">a = 1</div><div class="comment"># Share this</div><div class="line">b = 2</div></pre>'
    )
    assert f"1. {sentence(20)}\n2. [Subscribe](https://example.org/s)\n3. {sentence(21)}" in text
    assert "| 1 | [Subscribe](https://example.org/s) |\n| 2 |" in text
    assert "a = 1\n# Share this\nb = 2" in text


@pytest.mark.parametrize(
    "heading", ['<h2 class="widget-title">Share</h2>', '<div class="toolbar"><h2><button>Share</button></h2></div>']
)
def test_the_headings_of_kept_text_stay(heading):
    assert f"## Share\n\n### Related\n\n{sentence(6)}" in in_article(f"{heading}<h3>Related</h3>")


def test_a_cookie_dialog_goes_even_when_it_outweighs_the_page():
    policy = f'<div role="dialog" class="consent">{paragraphs(0, 20)}</div>'
    assert read(f"<html>{policy}<main><p>Closed today.</p></main>", "text/html").content == "Closed today."


def test_a_page_about_cookies_stays():
    policy = "<p>We use cookies to remember your settings, and you may refuse them in your browser at any time.</p>"
    text = read(on_site(f'<div class="cookie-policy"><h1>Cookies</h1>{policy}{paragraphs(0, 8)}</div>'), "text/html")
    assert "remember your settings" in text.content
    assert "Accept all" not in text.content


@pytest.mark.parametrize(
    "wrapper", ["<header>", "<nav>", "<form>", "<aside>", "<footer>", '<div style="display:none">']
)
def test_a_region_that_was_never_ended_does_not_take_the_page_with_it(wrapper):
    text = read(f'<html>{wrapper}<a href="/">Home</a><h1>Sand</h1>{paragraphs(0, 12)}', "text/html").content
    assert all(sentence(number) in text for number in range(12))


@pytest.mark.parametrize(
    "line", ["潮は月の引力によって一日に二度満ち引きする。", "Прилив бывает дважды в сутки, и это так. "]
)
def test_other_languages_are_read_as_well(line):
    body = "".join(f"<p>{line * 4}{number}</p>" for number in range(12))
    assert main_text(f'<div class="entry">{body}</div>').count(line) == 48


def test_notes_at_the_end_belong_to_the_text():
    text = main_text(
        f'<div class="body"><h1>Sand</h1>{paragraphs(0, 12)}<div class="admonition"><p class="admonition-title">'
        'See also</p><p><a href="/silt">Silt</a></p></div><aside class="footnote" role="note"><span class="label">['
        '<a role="doc-backlink" href="#id1">1</a>]</span><p>By weight.</p></aside></div>'
    )
    assert text.endswith("> **See also**\n>\n> [Silt](https://example.org/silt)\n\n[1]\n\nBy weight.")


def test_a_copy_for_another_screen_goes_but_a_refrain_stays():
    copies = "".join(f'<div class="{size}"><p>{sentence(20)}</p></div>' for size in ("wide", "narrow"))
    text = in_article(copies + paragraphs(21, 22) * 2)
    assert (text.count(sentence(20)), text.count(sentence(21))) == (1, 2)


def test_a_model_with_other_features_is_refused(monkeypatch):
    monkeypatch.setattr(model, "FEATURE_NAMES", (*model.FEATURE_NAMES, "block.colour"))
    model.shipped_model.cache_clear()
    with pytest.raises(ConfigError, match=r"disagree on these features: block\.colour;"):
        read("<p>Some text.</p>", "text/html")


STORY = '<meta property="og:type" content="article"><meta property="og:title" content="Where the sand goes">'


def story(*, before='<h1 class="headline">Where the sand goes</h1>', middle="", end="", after="", **options):
    body = f'<div class="story-body">{paragraphs(0, 5)}{middle}{paragraphs(5, 10)}{end}</div>'
    page = on_site(f'<article class="story">{before}{body}</article>{after}').replace("<body>", f"{STORY}<body>")
    return read(page, "text/html", "https://example.org/", **options).content


BARE_STORY = "\n\n".join(["# Where the sand goes", *map(sentence, range(10))])
TEASERS = "".join(
    f'<div class="item"><h3><a href="/{n}">Another story {n}</a></h3><p>{sentence(n)}</p></div>' for n in range(20, 26)
)
COMMENTS = "".join(
    f'<li class="comment"><div class="comment-author">reader{n}</div>'
    f'<div class="comment-text"><p>{sentence(n)}</p></div><a class="reply" href="#reply">Reply</a></li>'
    for n in range(20, 26)
)


@pytest.mark.parametrize(
    "after",
    [
        f'<section class="more"><h2>More from Coast</h2>{TEASERS}</section>',
        f'<div id="comments"><h2>6 comments</h2><ol class="comment-list">{COMMENTS}</ol></div>',
        f'<div class="author-box"><h4>About the author</h4><p class="bio">{sentence(20)}</p></div>',
    ],
    ids=["teasers", "comments", "author"],
)
def test_prose_after_the_end_of_a_story_goes(after):
    assert story(after=after) == BARE_STORY


@pytest.mark.parametrize(
    "middle",
    [
        '<p>Read more: <a href="/silt">What the engineers got wrong about the silt in the harbour</a></p>',
        '<p>Lesen Sie auch: <a href="/silt">Was die Ingenieure beim Schlick im Hafen übersehen haben</a></p>',
        '<p><a href="/silt">WHAT THE ENGINEERS GOT WRONG ABOUT THE SILT</a></p>',
        "<p>ADVERTISEMENT</p>",
        "<div>- Anzeige -</div>",
    ],
)
def test_a_line_inserted_into_a_story_goes(middle):
    assert story(middle=middle) == BARE_STORY


@pytest.mark.parametrize(
    "before",
    [
        '<header class="hero overlay"><h1 class="promo">Where the sand goes</h1></header>',
        '<h1><a href="/">Coast</a></h1><div class="share"><h2>Where the sand goes</h2></div>',
    ],
)
def test_the_pages_own_heading_stays(before):
    assert story(before=before).count("# Where the sand goes") == 1


QUESTIONS = {"Is it deep?": "Not at low tide.", "Can I swim there?": "No."}


@pytest.mark.parametrize(
    "item",
    [
        "<details><summary>{0}</summary><p>{1}</p></details>",
        '<div class="row"><button aria-expanded="false">{0}</button><div class="panel" hidden>{1}</div></div>',
        '<h3 class="q">{0}</h3><p class="a">{1}</p>',
        "<dl><dt>{0}</dt><dd>{1}</dd></dl>",
    ],
)
@pytest.mark.parametrize("place", ["end", "after"])
def test_a_closing_faq_stays(item, place):
    items = "".join(item.format(*pair) for pair in QUESTIONS.items())
    text = story(**{place: f'<section class="widget"><h2>Frequently asked questions</h2>{items}</section>'})
    assert [words for pair in QUESTIONS.items() for words in pair if words not in text] == []


def test_a_question_that_only_buttons_answer_goes():
    feedback = '<div class="feedback collapse"><p>Was this helpful?</p><button>Yes</button><button>No</button></div>'
    assert story(after=feedback) == BARE_STORY


@pytest.mark.parametrize("heading", ["<h2>References</h2>", "<p><b>Quellen:</b></p>", "<h3>What I read</h3>", ""])
def test_a_closing_list_of_sources_stays(heading):
    sources = "".join(f'<li><a href="https://{name}.example.net/">The {name} survey</a></li>' for name in SUBJECTS[:3])
    text = story(end=f"{heading}<ul>{sources}</ul>")
    assert all(f"The {name} survey" in text for name in SUBJECTS[:3])


def test_a_short_question_and_short_answers_stay():
    def post(kind, body):
        return f'<div class="{kind}"><div class="txt">{body}</div><div class="tools"><a href="/s">Share</a></div></div>'

    replies = post("re", paragraphs(0, 9)) + post("re", "<p>Dredge it.</p>") + post("re", "Ask the pilot.")
    text = main_text(f"<h1>Sand</h1>{post('op', '<p>Why so much?</p>')}<div>{replies}</div>")
    assert all(words in text for words in ("Why so much?", "Dredge it.", "Ask the pilot."))


@pytest.mark.parametrize(
    ("end", "wanted"),
    [
        ("<pre>depth = 4</pre>", "depth = 4"),
        ('<div class="note"><h3>Note</h3><p>See <a href="/silt">Silt</a>.</p></div>', "Silt"),
        (f'<div class="toc">{links("Chapter", 30)}</div>', "Chapter 29"),
        ('<div class="equation">d = 4 t</div>', "d = 4 t"),
    ],
    ids=["code", "note", "contents", "formula"],
)
def test_a_manual_keeps_what_closes_its_page(end, wanted):
    assert wanted in main_text(f'<div class="chapter"><h1>Sand</h1>{paragraphs(0, 9)}{end}</div>')


def test_a_numbered_caption_stays():
    assert "Figure 2. Depths" in story(
        middle='<figure><img src="/a.png"><figcaption>Figure 2. Depths</figcaption></figure>'
    )


def test_a_photograph_stays_with_its_credit_only_when_images_are_asked_for():
    figure = '<figure class="photo"><img src="/a.jpg" alt="Dunes"><figcaption>Photo: Coast</figcaption></figure>'
    assert story(middle=figure) == BARE_STORY
    assert "![Dunes](https://example.org/a.jpg)" in story(middle=figure, include_images=True)


def test_a_reference_keeps_its_last_short_entry():
    def entry(name, text):
        return f'<dl class="function"><dt class="sig" id="{name}">{name}()</dt><dd>{text}</dd></dl>'

    entries = "".join(entry(f"gauge{n}", paragraphs(n, n + 2)) for n in range(6))
    assert "Reset it." in main_text(f"<h1>Gauges</h1>{entries}<section>{entry('reset', 'Reset it.')}</section>")


def test_the_summary_line_of_a_manual_page_is_kept():
    header = '<div id="header"><h1>dredge(1)</h1><h2>NAME</h2>'
    header += '<div class="sectionbody"><p>dredge - Deepen a channel by a given amount</p></div></div>'
    body = f'<div id="content"><div class="sect1"><h2>DESCRIPTION</h2>{paragraphs(0, 25)}</div></div>'
    text = read(f'<title>dredge(1)</title><body class="manpage">{header}{body}', "text/html").content
    assert text.startswith("# dredge(1)\n\n## NAME\n\ndredge - Deepen a channel by a given amount\n\n## DESCRIPTION")


LEAD = "Engineers have found that the coast is moving faster than their plans allowed for, and the harbour must adapt."


def judged_story(*lines):
    """The text that the rules leave of a story, given the probability that the model has for each line."""
    html = "".join(markup for markup, _ in lines)
    document = Document(f'<meta property="og:type" content="article"><div class="page">{html}</div>', Deadline(10))
    page = GroupedBlocks(lay_out(document.body, document.deadline), Lexicon({}, {}), claims_of(document, None))
    keep = choice.choose(page, [probability for _, probability in lines]).keep
    return [block.text for block in compress(page.blocks, keep)]


TITLE = ('<h1 class="title">Sand</h1>', 0.9)
BODY = [(f'<p class="text">{sentence(number)}</p>', 0.98) for number in range(20)]
TEXTS = ["Sand", *map(sentence, range(20))]


def test_a_storys_lead_stays_but_not_twice():
    def header(lead):
        return [(f"<header>{TITLE[0]}", 0.4), (f'<div class="lead">{lead}</div></header>', 0.3)]

    assert judged_story(*header(LEAD), *BODY) == ["Sand", LEAD, *TEXTS[1:]]
    assert judged_story(*header(sentence(0)[:100]), *BODY) == TEXTS


@pytest.mark.parametrize(
    "ending",
    [
        [("<p>Photo: Coast Agency</p>", 0.8)],
        [("<figure><figcaption>The dunes in May</figcaption></figure>", 0.8)],
        [("<p>Titelbild: Küstenamt</p>", 0.8)],
        [("<p>Sign up for our weekly letter.</p>", 0.8)],
        [("<p>You may also like:</p>", 0.8), ('<div><a href="/gulls">Gulls are back</a></div>', 0.1)],
        [("<p>All rights in these pages are reserved by their publisher, who must be asked first.</p>", 0.05)],
    ],
)
def test_what_is_added_to_the_end_of_a_story_is_dropped(ending):
    assert judged_story(TITLE, *BODY, *ending) == TEXTS


@pytest.mark.parametrize(
    ("markup", "probability", "text"),
    [
        ("<p>{}</p>", 0.95, "The ferry has lost half of its subscribers."),
        ("<ul><li><p>{}</p></li></ul>", 0.8, "Image: debian"),
        ("<blockquote><p>{}</p></blockquote>", 0.8, "Follow us, said the pilot."),
    ],
)
def test_a_storys_own_lines_are_not_taken_for_credits_or_appeals(markup, probability, text):
    assert judged_story(TITLE, *BODY, (markup.format(text), probability)) == [*TEXTS, text]


def test_a_quotation_keeps_the_line_that_says_whose_it_is():
    quote = [("<blockquote><p>The sand always wins.</p>", 0.9), ("— The pilot</blockquote>", 0.1)]
    assert judged_story(TITLE, *BODY, *quote) == [*TEXTS, "The sand always wins.", "— The pilot"]


def test_a_gallery_keeps_its_captions():
    captions = [f"The dunes on day {number} of the survey" for number in range(10)]
    figures = [(f"<figure><figcaption>{caption}</figcaption></figure>", 0.8) for caption in captions]
    assert judged_story(TITLE, BODY[0], *figures) == [*TEXTS[:2], *captions]
