"""What a page declares for search engines: `Page.data`, and the lines for the facts that its text lacks."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daedra import Client, Settings
from daedra.errors import NoTextError
from daedra.formats.html.declared.shape import price_in
from daedra.formats.html.declared.subject import MAX_DATA_LENGTH
from daedra.formats.html.tree.node import word_set

from .test_fidelity import MENU, PROSE, URL, cases, page

HEADING = "## Declared in the page's data"
OFFER = {"@type": "Offer", "price": "1299.50", "priceCurrency": "EUR", "availability": "InStock"}
QUERN = {"@type": "Product", "name": "Stone quern", "offers": OFFER}
BREAD = {
    "@type": "Recipe",
    "name": "Rye bread",
    "recipeIngredient": ["500 g rye flour", "1 tsp salt", "1 tsp caraway"],
    "recipeInstructions": [
        {"@type": "HowToStep", "text": "Mix it all with warm water."},
        {"@type": "HowToSection", "name": "Next day", "itemListElement": [{"text": "Bake it for an hour."}]},
    ],
}


def script(*items):
    return "".join(f"<script type='application/ld+json'>{json.dumps(item)}</script>" for item in items)


def shop(markup, shown="", title="Stone quern", **options):
    return page(f"<title>{title}</title>{markup}{MENU}<main><h1>{title}</h1>{PROSE}{shown}{PROSE}</main>", **options)


def added(item, shown="", **options):
    return shop(script(item), shown, item.get("name", "Miller"), **options).content.partition(HEADING)[2].strip()


@pytest.mark.parametrize(
    "markup",
    [
        script(QUERN | {"@context": "https://schema.org", "offers": [OFFER | {"priceCurrency": "eur"}]}),
        script({"@graph": [QUERN | {"offers": {"@id": "#o"}}, OFFER | {"@id": "#o", "price": "1.299,50 €"}]}),
        script({"@type": "ItemPage", "mainEntity": QUERN | {"@type": "http://schema.org/Product"}}),
        f"<script type='application/ld+json'>//<![CDATA[\n{json.dumps(QUERN)[:-1]},}};\n//]]></script>",
        "<div hidden itemscope itemtype=https://schema.org/Product><b itemprop=name>Stone quern</b>"
        "<p itemprop=offers itemscope itemtype=https://schema.org/Offer><meta itemprop=priceCurrency content=EUR>"
        "<span itemprop=price><del>1,400</del> €1,299<sup>50</sup></span>"
        "<link itemprop=availability href=https://schema.org/InStock></div>",
        "<meta property=og:title content='Stone quern'><meta property=product:price:amount content=1400>"
        "<meta property=product:sale_price:amount content=1299.50><meta property=product:price:currency content=EUR>"
        "<meta property=product:availability content='in stock'>",
    ],
    ids=["json_ld", "graph", "main_entity", "sloppy", "microdata", "open_graph"],
)
def test_every_markup_gives_one_shape(markup):
    found = shop(markup)
    assert found.data == (QUERN,)
    assert found.to_dict()["data"] == [QUERN]
    assert found.content.endswith(f"{HEADING}\n\n- Price: 1299.50 EUR\n- Availability: in stock")


@pytest.mark.parametrize(
    ("written", "price"),
    [("$1,299", "1299"), ("1 299,5 zł", "1299.5"), ("12€99", "12.99"), ("₹1,29,999", "129999"), ("Ask", None)],
)
def test_prices_as_people_write_them(written, price):
    assert price_in(written) == price


def test_the_subject_is_first_without_breadcrumbs_and_other_products():
    sieve = {"@type": "Product", "name": "Sieve", "offers": OFFER | {"price": 9}}
    crumbs = {"@type": "BreadcrumbList", "itemListElement": [{"@type": "ListItem", "name": "Tools"}]}
    site = {"@type": "WebSite", "name": "The mill"}
    assert shop(script(site, crumbs, sieve, QUERN | {"isRelatedTo": sieve})).data == (QUERN, site)


@pytest.mark.parametrize("others", [[], [QUERN | {"name": "Sieve"}]], ids=["advertisement", "list"])
def test_a_product_that_the_page_is_not_about_adds_nothing(others):
    found = shop(script(QUERN, *others, {"@type": "WebPage", "name": "Tides"}), title="Tides")
    assert found.data[0]["@type"] == "WebPage"
    assert HEADING not in found.content


def test_copies_in_two_markups_are_one_item():
    tags = "<meta property=og:price:amount content=7><meta property=og:brand content=Ebb>"
    assert shop(script(QUERN) + tags).data == (QUERN | {"brand": "Ebb"},)


def test_the_price_that_is_asked_is_taken_from_a_specification():
    prices = [{"price": 20, "priceType": "https://schema.org/ListPrice"}, {"price": 15.5, "priceCurrency": "USD"}]
    assert added(QUERN | {"offers": {"priceSpecification": prices}}) == "- Price: 15.50 USD"


@cases(
    both_shown=("<p>It costs 1.299,50 €, and is in stock.</p>", ""),
    no_currency=("<p>1299.50, in stock.</p>", "- Price: 1299.50 EUR"),
    other_price_and_state=("<p>Now €999. Sold out.</p>", ""),
    other_charge=("<p>Free shipping over €500. In stock.</p>", "- Price: 1299.50 EUR"),
)
def test_what_the_text_shows_is_neither_repeated_nor_contradicted(html, expected):
    assert added(QUERN, html) == expected


def test_what_the_page_shows_beside_its_main_text_is_not_contradicted():
    found = shop(script(QUERN) + "<nav><a href=/notify>Sold out</a></nav>")
    assert "Sold out" not in found.content
    assert found.content.endswith("- Price: 1299.50 EUR")


def test_variants_give_a_range_and_a_rating_its_scale():
    variants = [{"@type": "Product", "offers": {"price": price, "priceCurrency": "GBP"}} for price in (30, 12, 0)]
    rating = {"ratingValue": "8,5", "bestRating": 10, "reviewCount": 12}
    group = {"@type": "ProductGroup", "name": "Sack", "hasVariant": variants, "aggregateRating": rating}
    assert added(group) == "- Price: 12 to 30 GBP\n- Rating: 8.5 of 10 (12 rated)"
    assert added(group, "<p>From £12. Rated 8.4 out of 10.</p>") == ""


def test_a_rating_is_not_added_where_the_rest_of_the_page_shows_another():
    markup = script({"@type": "Product", "name": "Stone quern", "aggregateRating": {"ratingValue": 4.9}})
    assert "4.9" not in shop(f"{markup}<footer>Rated 3.2 out of 5</footer>").content
    assert "Rating: 4.9 of 5" in shop(f"{markup}<footer>Rated 4.9 out of 5</footer>").content
    assert "Rating: 4.9 of 5" in shop(f"{markup}<footer>One review: 3 out of 5</footer>").content


@pytest.mark.parametrize("amount", [{"@type": "MonetaryAmount", "value": 34.5}, {"sales": {"value": 34.5}}])
def test_a_price_may_be_an_amount_under_a_name_in_lower_case(amount):
    offer = {"@type": "AggregateOffer", "lowprice": amount, "pricecurrency": "EUR"}
    assert added(QUERN | {"offers": offer}) == "- Price: 34.50 EUR"


@cases(
    nothing_shown=(
        "",
        "Ingredients:\n\n- 500 g rye flour\n- 1 tsp salt\n- 1 tsp caraway\n\n"
        "Steps:\n\n1. Mix it all with warm water.\n2. Bake it for an hour.",
    ),
    in_other_words=(
        "<ul><li>4 cups of rye flour<li>1 teaspoon salt<li>½ teaspoon caraway seeds</ul>"
        "<ol><li>Mix it all with <b>warm</b> water.<li>Then bake it for an hour.</ol>",
        "",
    ),
    in_part=(
        "<ul><li>500 g rye flour<li>1 tsp salt<li>Caraway</ul><p>Mix it all with warm water.</p>",
        "Ingredients that are not listed above:\n\n- 1 tsp caraway\n\n"
        "Steps that are not given above:\n\n- Step 2: Bake it for an hour.",
    ),
)
def test_a_recipe(html, expected):
    assert added(BREAD, html, full=True) == expected


def test_an_ingredient_that_only_a_step_mentions_is_listed_with_the_others():
    steps = "<p>Mix it all with warm water and, once the dough has had an hour to rest by the stove, 1 tsp salt.</p>"
    assert added(BREAD, steps, full=True).startswith("Ingredients:\n\n- 500 g rye flour\n- 1 tsp salt\n")


def test_an_event():
    place = {"name": "Old Granary", "address": {"streetAddress": "2 Quay Lane", "addressLocality": "Eling"}}
    fair = {"@type": "FoodEvent", "name": "Fair", "startDate": "2031-05-17T19:30:00+01:00", "location": place}
    assert added(fair) == "- Time: 2031-05-17 19:30 +01:00\n- Place: Old Granary, 2 Quay Lane, Eling"
    assert added(fair, "<p>On 17 May at 7.30 pm, in the Old Granary, 2 Quay Lane, Eling.</p>") == ""
    assert "Time" not in added(fair, "<p>It has been moved to June 3 at 8 pm.</p>")


def test_a_job():
    salary = {"currency": "GBP", "value": {"minValue": 30000, "maxValue": 36000, "unitText": "YEAR"}}
    job = {"@type": "JobPosting", "title": "Miller", "baseSalary": salary}
    assert added(job) == "- Pay: 30000 to 36000 GBP per year"
    assert added(job, "<p>We pay £30k to £36k.</p>") == ""


def test_a_selector_gets_the_data_but_no_lines():
    found = shop(script(QUERN), selector="h1")
    assert (found.content, found.data) == ("# Stone quern", (QUERN,))


def test_a_shell_gives_its_declared_facts_and_says_that_more_is_missing():
    shell = "<div id=root></div><script src=/app.js></script>"
    found = page(script(QUERN) + shell)
    assert "1299.50 EUR" in found.content
    assert "JavaScript" in found.notes[0]
    with pytest.raises(NoTextError):
        page(script({"@type": "Product", "name": "Quern"}) + shell)


def test_declared_text_stays_text():
    written = ["# [a](javascript:b) *c*\x1b\u202e\U000e0041\ud800", "<b>salt</b> &amp;amp; oil<br>2 eggs"]
    found = shop(script({"@type": "Recipe", "name": "Rye", "recipeIngredient": written}))
    assert found.data[0]["recipeIngredient"] == ["# [a](javascript:b) *c*", "salt & oil", "2 eggs"]
    assert found.content.endswith("- \\# [a]\\(javascript:b) \\*c\\*\n- salt & oil\n- 2 eggs")


def test_the_data_is_bounded_and_keeps_the_offer():
    reviews = [{"@type": "Review", "reviewBody": f"{number} " + "fine " * 5000} for number in range(200)]
    looping = {"@id": "#q", "review": reviews, "model": {"@id": "#q"}} | QUERN
    [item] = shop(script(looping)).data
    assert len(json.dumps(item)) < 1.2 * MAX_DATA_LENGTH
    assert item["offers"] == OFFER


NAMES = sorted(
    word_set("""@id @value address aggregateRating availability baseSalary bestRating hasVariant
        itemListElement location mainEntity name offers price priceSpecification ratingValue recipeIngredient
        recipeInstructions startDate text url value""")
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text() | st.sampled_from([URL, "2031-13-45", "4.5"]),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from(NAMES), values, max_size=4),
    max_leaves=12,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from(["Product", "Recipe", "Event", "JobPosting"]), st.dictionaries(st.sampled_from(NAMES), VALUES))
def test_no_data_keeps_a_page_from_being_read(kind, properties):
    found = shop(script({"@type": kind, **properties}))
    assert found.content.startswith("# Stone quern")
    json.dumps(found.to_dict(), allow_nan=False, ensure_ascii=False).encode()


def test_the_cache_keeps_the_data_whatever_a_caller_does_with_its_copy(serve):
    server = serve(lambda exchange: exchange.reply(f"{script(QUERN)}<h1>Stone quern</h1>{PROSE}"))
    with Client(Settings(allow_private=True)) as client:
        client.fetch(server.url).data[0]["offers"]["price"] = "0"
        assert client.fetch(server.url, query="wheel").data == (QUERN,)
    assert len(server.requests) == 1
