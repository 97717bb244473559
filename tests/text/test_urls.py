import pytest
from hypothesis import given
from hypothesis import strategies as st

from daedra.errors import InvalidInputError
from daedra.text.urls import Site, canonical, clean_url, without_credentials


@pytest.mark.parametrize(
    ("pasted", "url"),
    [
        ("  example.org\n", "https://example.org/"),
        ("<HTTP://Example.ORG.:80/A b?q=é#Top>", "http://example.org/A%20b?q=%C3%A9#Top"),
        ("//example.org/a%20b", "https://example.org/a%20b"),
        ("localhost:8000/docs", "http://localhost:8000/docs"),
        ("straße.example/", "https://xn--strae-oqa.example/"),
        ("http://[::1]:81", "http://[::1]:81/"),
    ],
)
def test_urls_as_people_paste_them(pasted, url):
    assert clean_url(pasted) == url


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("", "must be text"),
        (None, "must be text"),
        ("file:///etc/passwd", "only http and https"),
        ("javascript:alert(1)", "only http and https"),
        ("http://", "no host"),
        ("two words", "not a host name"),
        ("http://a.example:99999/", "out of range"),
        ("a.example/" + "x" * 9000, "the limit is"),
    ],
)
def test_bad_urls_name_the_cause(pasted, cause):
    with pytest.raises(InvalidInputError, match=cause):
        clean_url(pasted)


@given(st.text() | st.text("htps:/@[]%.:a1 é\\#?").map("http://".__add__))
def test_any_text_gives_a_stable_url_or_a_clear_error(text):
    try:
        url = clean_url(text)
    except InvalidInputError:
        return
    assert clean_url(url) == url


def test_canonical_ignores_only_what_does_not_change_the_page():
    assert canonical("http://www.a.example/p/?b=2&utm_medium=x&a=1#top") == canonical("https://a.example:443/p?a=1&b=2")
    others = ["https://a.example/P", "https://a.example/p?id=2", "https://a.example:8/p", "https://b.a.example/p"]
    assert len({canonical(url) for url in ["https://a.example/p", *others]}) == 5


@pytest.mark.parametrize(
    ("site", "url", "inside"),
    [
        ("x.com", "https://mobile.x.com/a", True),
        ("x.com", "https://netflix.com/", False),
        ("x.com", "https://x.com@evil.example/", False),
        ("*.GOV", "https://nasa.gov/", True),
        ("https://www.a.example/docs/", "http://a.example/docs/x", True),
        ("a.example/docs", "https://a.example/blog", False),
        ("bücher.example", "https://xn--bcher-kva.example/", True),
    ],
)
def test_sites(site, url, inside):
    assert Site.parse(site).contains(url) is inside


@pytest.mark.parametrize(
    "written", ["code.example/psf/requests", "code.example/psf/requests/", "code.example/psf/requests/*"]
)
def test_a_path_prefix_ends_at_a_segment(written):
    site = Site.parse(written)
    for path in ("/psf/requests", "/psf/requests/", "/PSF/requests/issues/1", "/psf/requests?tab=readme#top"):
        assert site.contains(f"https://code.example{path}")
    for path in ("/psf/requests-html", "/psf/requests2/issues", "/psf", "/"):
        assert not site.contains(f"https://code.example{path}")
    assert not site.covers(Site.parse("code.example/psf/requests-html"))


@pytest.mark.parametrize("password", ["se/cret", "se#cret", "se?cret", "1se/cr@et=="])
def test_a_password_that_needs_escaping_is_explained_and_not_shown(password):
    url = f"https://me:{password}@example.org/docs"
    assert without_credentials(url) == "https://example.org/docs"
    with pytest.raises(InvalidInputError, match=r"^the password for 'https://example.org/docs' has a /"):
        clean_url(url)


@pytest.mark.parametrize("url", ["https://a.org:8080/@me", "http://[::1]/@me", "https://a.org/x:y/@me"])
def test_an_at_sign_in_a_path_is_no_password(url):
    assert clean_url(url) == without_credentials(url) == without_credentials(url.replace("//", "//me:pw@")) == url
