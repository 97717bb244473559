import json

import pytest

from daedra.formats.html.maintext.model import MainTextModel
from tests.support.extracting import read

from .test_main_text import BARE_STORY, STORY, SUBJECTS, main_text, on_site, paragraphs, sentence, story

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


def test_a_price_keeps_the_label_that_says_for_whom_it_holds():
    offer = '<div class="price">${0}.50</div><div class="plan"><div>Members only</div><div>${0}.10</div></div>'
    text = main_text(f'<h1>Lamps</h1><div class="grid">{grid(offer)}</div><div class="rte">{paragraphs(0, 14)}</div>')
    assert 0 < text.count(".10") == text.count("Members only\n\n$")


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


def short_story(content, head=STORY):
    return read(on_site(content).replace("<body>", f"{head}<body>"), "text/html", "https://example.org/").content


def test_the_comments_under_a_short_story_are_no_thread():
    bodies = [paragraphs(n, n + 3) for n in (20, 23, 26)] + ["<p>First!</p>", "<p>Lol.</p>"]
    comments = "".join(
        f'<article class="comment"><div class="author">{name}</div><div class="text">{body}</div></article>'
        for name, body in zip(NAMES, bodies, strict=True)
    )
    text = short_story(f"<article><h1>Sand</h1>{paragraphs(0, 2)}</article><div>{comments}</div>")
    assert sentence(1) in text
    assert "Lol." not in text


def test_a_byline_and_a_box_about_the_author_do_not_make_a_story_a_thread():
    byline = '<h1>Where the sand goes</h1><div class="author">Ada Heron</div>'
    teaser = '<p>Read more: <a href="/dunes">Why the dunes are moving inland</a></p>'
    about = f'<article class="story"><div class="author">A. Heron</div><p class="bio">{sentence(20)}</p></article>'
    text = story(before=byline, middle=teaser, after=about)
    assert [words for words in ("---", "Read more") if words in text] == []


def test_the_credits_of_pictures_do_not_make_a_story_a_thread():
    parts = "".join(
        f'<section><div class="author">Photograph by {name}</div>{paragraphs(2 * n, 2 * n + 2)}</section>'
        for n, name in enumerate(NAMES)
    )
    assert "---" not in short_story(f"<article><h1>Sand</h1>{parts}</article>")


def test_products_offered_after_a_short_story_stay_out():
    text = short_story(
        f'<article><h1>Sand</h1><div class="byline">Ada Heron</div>{paragraphs(0, 5)}</article>'
        f'<div class="shop">{grid("${}.50")}</div>'
    )
    assert "$2" not in text


def test_an_offer_under_the_title_of_a_story_is_not_its_price():
    offer = '<form class="subscribe"><div>Subscribe for $1</div><input name="email"></form>'
    assert story(before=f"<h1>Where the sand goes</h1>{offer}") == BARE_STORY


def test_a_class_around_the_whole_story_does_not_make_its_inserts_notes():
    insert = '<div class="widget"><a href="/next">Next story</a></div><div class="tags">Filed under Coast</div>'
    text = short_story(f'<article class="post tag-math"><h1>Sand</h1>{paragraphs(0, 10)}{insert}</article>')
    assert text.endswith(sentence(9))


def test_links_for_sharing_are_no_sources():
    links = "".join(f'<li><a href="https://{name}.example/share?u=1">{name}</a></li>' for name in NAMES[:3])
    assert story(end=f"<ul>{links}</ul>") == BARE_STORY


def test_a_second_choice_that_is_no_nearer_to_the_title_is_not_taken():
    head = "<meta property='og:title' content='Thoughts beneath autumn skies'>"
    rest = '<div class="share"><a href="/print">Print this page</a></div><div class="tags">Filed under Misc</div>'
    text = short_story(f"<article>{paragraphs(0, 10)}</article>{rest}", head)
    assert text == "\n\n".join(map(sentence, range(10)))


def test_the_current_bid_stays_with_the_declared_opening_bid():
    lot = {"@type": "Product", "name": "Tide gauge", "offers": {"price": "90", "priceCurrency": "USD"}}
    bids = '<form class="widget"><div>$400 (5 bids)</div><div>Opening bid $90</div><input name="bid"></form>'
    text = declaring(lot, f'<h1>Tide gauge</h1>{bids}<div class="description">{paragraphs(0, 12)}</div>')
    assert text.startswith("# Tide gauge\n\n$400 (5 bids)\n\nOpening bid $90")


@pytest.mark.parametrize("price", ["{} 990 ₸", "{} 990 тг.", "{},00 Kn", "PLN {}", "₪{}"])
def test_a_former_price_stays_with_the_present_one_in_any_currency(price):
    prices = f'<form class="widget"><div><s>{price.format(49)}</s></div><div>{price.format(44)}</div><input></form>'
    text = main_text(f'<h1>Tide gauge</h1>{prices}<div class="description">{paragraphs(0, 12)}</div>')
    assert f"~~{price.format(49)}~~\n\n{price.format(44)}" in text


def test_paragraphs_with_check_boxes_are_a_list():
    rows = "".join(
        f'<div><input type="checkbox" id="i{amount}"><label for="i{amount}"><span>{amount} </span><p>{name}</p></label>'
        "</div>"
        for amount, name in INGREDIENTS
    )
    text = main_text(f"<h1>Pancakes</h1>{paragraphs(0, 4)}<div><h2>You need</h2>{rows}</div>{paragraphs(4, 8)}")
    assert "\n".join(f"- [ ] {amount} {name}" for amount, name in INGREDIENTS) in text


def test_a_check_box_is_not_spelled_out_twice():
    item = '<li><input type="checkbox"><label><span class="sr-only">▢ </span></label>2 large eggs</li>'
    assert read(f"<ul>{item}</ul>", "text/html", full=True).content == "- [ ] 2 large eggs"


def test_a_listing_that_declares_itself_a_product_for_its_rating_keeps_its_products():
    item = {"@type": "Product", "name": "Lamps", "aggregateRating": {"ratingValue": 4.7}}
    text = declaring(item, f'<h1>Lamps</h1><div>{grid("${}.50")}</div><div class="rte">{paragraphs(0, 14)}</div>')
    assert all(f"Brass {name} lamp" in text and f"${20 + number}.50" in text for number, name in enumerate(SUBJECTS))


def test_a_listing_keeps_the_cards_that_are_buttons():
    cards = grid("${}.50").replace('class="tile"', 'class="tile" role="button"')
    text = main_text(f'<h1>Lamps</h1><div class="grid">{cards}</div><div class="rte">{paragraphs(0, 14)}</div>')
    assert all(f"Brass {name} lamp" in text and f"${20 + number}.50" in text for number, name in enumerate(SUBJECTS))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (("card__price", "749,00 €"), ("card__price-regular", "849,00 €"), "749,00 € ~~849,00 €~~"),
        (("Tile_oldPrice__x7", "$130"), ("Tile_price__a2", "$98"), "~~$130~~ $98"),
        (("compare-at-price", "$89"), ("price", "$98"), "$89 $98"),
        (("regular-price", "$50"), ("price", "$50"), "$50 $50"),
        (("regular-price", "$50"), ("member-price", "$45"), "$50 $45"),
        (("regular-price", "$50"), ("price", "$10/kg"), "$50 $10/kg"),
        (("regular-price", "$50"), ("price", "Save $10"), "$50 Save $10"),
        (("regular-price", "$50"), ("note", "Save <b class=price>$10</b>"), "$50 Save **$10**"),
        (("regular-price", "Was $50"), ("price", "Now $40"), "~~Was $50~~ Now $40"),
        (("price regular", "Adults $20"), ("price child", "Children $12"), "Adults $20 Children $12"),
        (("price-before-tax", "$100"), ("price-tax", "$20"), "$100 $20"),
        (("regular-price", "$120"), ("price", "€110"), "$120 €110"),
        (("bold-price", "$50"), ("price", "$40"), "$50 $40"),
    ],
)
def test_a_former_price_is_struck_out_beside_a_lower_one(first, second, expected):
    prices = " ".join(f'<span class="{name}">{amount}</span>' for name, amount in (first, second))
    assert read(f"<h1>Lamp</h1><p>{prices}</p>", "text/html").content == f"# Lamp\n\n{expected}"


def test_reviews_under_a_product_have_their_own_authors_and_ratings():
    reviews = "".join(
        f'<div class="review"><div class="who"><a href="/profile/{name}">{name}</a></div>'
        f'<div class="stars"><a href="/r/{name}">{number + 1} out of 5 stars</a></div>'
        f'<div class="text"><p>{sentence(20 + number)}</p></div></div>'
        for number, name in enumerate(NAMES[:3])
    )
    text = main_text(f'<h1>Lamp</h1><div class="description">{paragraphs(0, 9)}{reviews}{paragraphs(9, 12)}</div>')
    for number, part in enumerate(text.split("\n\n---\n\n")[1:4]):
        assert NAMES[number] in part and f"{number + 1} out of 5" in part and sentence(20 + number) in part
    assert text.count("---") == 3


def test_a_table_keeps_the_names_of_its_columns():
    head = "".join(
        f'<th><div class="tile"><a href="/p/{name}">Brass {name} lamp</a></div><form>Add to cart</form></th>'
        for name in NAMES
    )
    rows = "".join(f"<tr><th>{name}</th>{'<td>Steel and glass, 30 cm high</td>' * 5}</tr>" for name in SUBJECTS[:2])
    text = main_text(f"<h1>Lamp</h1>{paragraphs(0, 12)}<table><tr><td></td>{head}</tr>{rows}</table>")
    assert "Steel and glass" in text
    assert all(f"Brass {name} lamp" in text for name in NAMES)


def test_a_year_in_a_heading_is_not_the_date_of_a_post():
    markup = POSTS["profile beside the text"].replace('<div class="body">', '<h3>Tides of 2026</h3><div class="body">')
    markup = markup.replace('class="when"', 'class="toolbar share"')
    thread = "".join(
        markup.format(name=name, date=f"{day + 1} May", body=sentence(day) * 6) for day, name in enumerate(NAMES)
    )
    text = main_text(f'<h1>Where does the sand go?</h1><div class="thread">{thread}</div>')
    assert all(f"{day + 1} May" in text for day in range(len(NAMES)))


def test_a_choice_with_nothing_of_the_pages_subject_is_widened(monkeypatch):
    def misjudged(model, page, deadline):
        return [0.95 if "parcel" in block.text else 0.2 for block in page.blocks]

    monkeypatch.setattr(MainTextModel, "probabilities", misjudged)
    terms = "".join(f'<p class="t">Each parcel of zone {n} leaves our depot in two days.</p>' for n in range(30))
    about = "This granite quern grinds barley by hand, as millers did before there were wheels on the river."
    head = '<title>Granite quern</title><meta name="description" content="Granite quern grinds barley flour">'
    html = f'{head}<div class="terms">{terms}</div><div class="item"><p class="about">{about}</p></div>'
    assert about in read(html, "text/html").content
