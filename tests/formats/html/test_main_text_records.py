import json

import pytest

from tests.support.extracting import read

from .test_main_text import SUBJECTS, main_text, on_site, paragraphs, sentence, story

NAMES = ("heron", "otter", "dunlin", "curlew", "plover")
BODIES = [sentence(0), sentence(1), "Dredge it.", sentence(2), sentence(3)]
POSTS = {
    "profile beside the text": """<article class="entry"><div class="who"><a class="avatar" href="/members/{name}">X</a>
        <h4><a href="/members/{name}">{name}</a></h4><div class="rank">Member</div><div>Joined: 2001</div></div>
        <div class="cell"><div class="when"><time>{date}</time></div><div class="body"><p>{body}</p></div>
        <a class="action" href="/reply">Reply</a></div></article>""",
    "signature under the text": """<div class="answer"><div class="prose"><p>{body}</p></div><div class="foot">
        <a href="/share">Share</a><div class="sign"><div>answered {date}</div>
        <div class="user-details"><a href="/p/{name}">{name}</a></div></div></div></div>""",
    "no element for a post": """<div class="head"><span class="username">{name}</span> {date}</div>
        <div class="text"><p>{body}</p></div>""",
}


@pytest.mark.parametrize("markup", POSTS.values(), ids=POSTS)
def test_each_post_stands_apart_with_its_author_and_date(markup):
    posts = [{"name": name, "date": f"{day + 1} May 2024", "body": BODIES[day]} for day, name in enumerate(NAMES)]
    thread = "".join(markup.format(**post) for post in posts)
    text = main_text(f'<h1>Where does the sand go?</h1><div class="thread">{thread}</div>')
    title, *parts = text.split("\n\n---\n\n")
    assert title == "# Where does the sand go?"
    for post, part in zip(posts, parts, strict=True):
        assert [words for words in post.values() if words not in part] == []
    assert [words for words in ("Reply", "Share", "Joined") if words in text] == []


def test_the_authors_of_comments_do_not_make_a_story_a_thread():
    comments = "".join(
        f'<div class="comment"><div class="comment-author">{name}</div><p>Well said.</p></div>' for name in NAMES
    )
    assert story(after=f'<div id="comments">{comments}</div>') == story()


def grid(price):
    return "".join(
        f'<div class="tile"><a href="/p/{name}"><img src="/{name}.jpg"></a>'
        f'<div><a href="/p/{name}">Brass {name} lamp</a>'
        f'</div><div class="cost">{price.format(20 + number)}</div><a href="/cart">Add to cart</a></div>'
        for number, name in enumerate(SUBJECTS)
    )


@pytest.mark.parametrize("price", ["${}.50", "{},50 €", "{} kr", "CHF {}"])
def test_a_listing_keeps_each_name_and_price_beside_a_longer_text(price):
    text = main_text(f'<h1>Lamps</h1><div class="grid">{grid(price)}</div><div class="rte">{paragraphs(0, 14)}</div>')
    for number, name in enumerate(SUBJECTS):
        assert f"[Brass {name} lamp](https://example.org/p/{name})\n\n{price.format(20 + number)}" in text


def test_products_offered_after_a_story_stay_out():
    assert story(after=f'<div class="shop">{grid("${}.50")}</div>') == story()


def test_a_grid_of_divs_keeps_its_names_and_types():
    rows = "".join(
        f'<div class="c1">static int</div><div class="c2"><code><a href="#{name}">{name}</a>()</code></div>'
        f'<div class="c3"><div class="block">{sentence(number)}</div></div>'
        for number, name in enumerate(SUBJECTS)
    )
    text = main_text(f'<h1>Gauge</h1><h2>Methods</h2><div class="overview">{rows}</div>')
    assert text.count("static int") == len(SUBJECTS)
    assert all(f"{name}`" in text or f"`{name}" in text for name in SUBJECTS)


def test_a_description_keeps_the_name_above_it():
    fields = "".join(
        f'<span class="member"><a href="#{name}">§</a><code>{name}: <a href="/u32">u32</a></code></span>'
        f'<div class="doc"><p>{sentence(number)}</p></div>'
        for number, name in enumerate(NAMES)
    )
    text = main_text(f"<h1>Gauge</h1>{paragraphs(8, 10)}<h2>Fields</h2>{fields}")
    assert all(text.index(f"{name}:") < text.index(sentence(number)) for number, name in enumerate(NAMES))


def declaring(item, content):
    script = f'<script type="application/ld+json">{json.dumps(item)}</script>'
    return read(on_site(content).replace("<body>", f"{script}<body>"), "text/html", "https://example.org/").content


INGREDIENTS = [("2", "large eggs"), ("1", "pinch of salt"), ("300", "g plain flour"), ("4", "spring onions")]


@pytest.mark.parametrize(
    "row",
    [
        '<li><input type="checkbox"><label>{} {}</label></li>',
        '<div class="row"><div class="amount">{}</div><div class="what"><a href="/food">{}</a></div></div>',
        "<tr><td><p>{}</p></td><td><p>{}</p></td></tr>",
    ],
    ids=["check boxes", "divs", "rows"],
)
def test_a_recipe_shows_its_own_ingredients(row):
    tag = {"<li": "ul", "<di": "div", "<tr": "table"}[row[:3]]
    rows = "".join(row.format(*each) for each in INGREDIENTS)
    recipe = {"@type": "Recipe", "name": "Pancakes", "recipeIngredient": list(map(" ".join, INGREDIENTS))}
    text = declaring(recipe, f"<h1>Pancakes</h1><aside><{tag}>{rows}</{tag}></aside><div>{paragraphs(0, 12)}</div>")
    shown = text[: text.index(sentence(0))]
    assert [words for each in INGREDIENTS for words in each if words not in shown] == []


def test_the_declared_price_is_kept_where_the_page_shows_it():
    product = {"@type": "Product", "name": "Tide gauge", "offers": {"price": "1149.00", "priceCurrency": "USD"}}
    prices = '<div class="offer">Delivery from $5</div><div class="buy"><div>$1,149.00</div></div>'
    text = declaring(product, f'<h1>Tide gauge</h1>{prices}<div class="description">{paragraphs(0, 12)}</div>')
    assert "$1,149.00" in text[: text.index(sentence(0))]


def with_options(*options):
    field = f"<label>Size <select>{''.join(f'<option>{option}' for option in options)}</select></label>"
    return main_text(f"<h1>Oilskin</h1><form>{field}<button>Buy</button></form><div>{paragraphs(0, 12)}</div>")


def test_variants_in_a_drop_down_list_keep_their_prices():
    assert "- Small (£40)\n- Large (£46.50)" in with_options("Choose one", "Small (£40)", "Large (£46.50)")


@pytest.mark.parametrize(
    "options", [("Under $25", "Under $50"), ("Rope 1.25 m", "Rope 2.50 m"), ("Red - $5.00", "Blue - $5.00")]
)
def test_other_drop_down_lists_are_not_written_out(options):
    assert options[1] not in with_options(*options)


def test_a_notice_is_not_taken_for_a_page_that_has_no_other_prose():
    rows = "".join(f"<tr><td>{name}:</td><td>{number} mm</td></tr>" for number, name in enumerate(SUBJECTS))
    page = f"""<title>Antique brass harbour lantern</title><div class="top"><div class="gdpr-text">{paragraphs(3, 9)}
        </div></div><div class="item"><h1 class="name">Antique brass harbour lantern</h1><table>{rows}</table></div>"""
    text = read(page, "text/html").content
    assert "# Antique brass harbour lantern" in text
    assert "9 mm" in text
    assert sentence(3) not in text


def test_a_product_behind_an_open_dialog_is_read_without_the_products_offered_beside_it():
    product = {"@type": "Product", "name": "Tide gauge", "offers": {"price": "149.00", "priceCurrency": "USD"}}
    item = f'<h1>Tide gauge</h1><div class="buy">$149.00</div><div class="description">{paragraphs(0, 2)}</div>'
    text = declaring(product, f'<div aria-hidden="true">{item}<div class="grid">{grid("${}.50")}</div></div>')
    assert text == "\n\n".join(["# Tide gauge", "$149.00", sentence(0), sentence(1)])


def test_a_listing_that_declares_itself_one_product_keeps_its_cards():
    offers = {"@type": "AggregateOffer", "lowPrice": "11.50", "highPrice": "22.50", "priceCurrency": "EUR"}
    declared = json.dumps({"@type": "Product", "name": "Flour", "offers": offers})
    cards = "".join(f'<li><h3><a href="/{n}">Sack of sort {n}</a></h3><p>{n}.50 €</p></li>' for n in range(11, 23))
    html = f'<script type="application/ld+json">{declared}</script><main><h1>Flour</h1><ul>{cards}</ul></main>'
    content = read(html.encode(), "text/html").content
    assert [n for n in range(11, 23) if f"Sack of sort {n}" not in content or f"{n}.50 €" not in content] == []


def test_the_price_of_another_product_is_not_given_for_one_that_the_page_does_not_show():
    declared = json.dumps({"@type": "Product", "name": "Flour", "offers": {"price": "44", "priceCurrency": "EUR"}})
    cards = "".join(f'<li><h3><a href="/{n}">Sack number {n}</a></h3><p>{n}.50 €</p></li>' for n in range(1, 5))
    html = f'<script type="application/ld+json">{declared}</script><main><h1>Flour</h1><ul>{cards}</ul></main>'
    content = read(html.encode(), "text/html").content
    assert "Price: 44 EUR" in content
    assert ".50" not in content
