"""Pages that do not show their text: challenges, shells, forwards, and text held back for scripts."""

import json
from html import escape

import pytest

from daedra.errors import BlockedError, NoTextError
from daedra.formats.extraction import convert
from daedra.formats.html.diagnosis.challenge import challenge_vendor
from daedra.models.source import ReadOptions
from daedra.runtime.deadline import Deadline
from tests.support.extracting import read

URL = "https://example.org/old/page"
SENTENCE = "The tide rises twice a day because the moon pulls on the near side of the earth more than on the far side."
ARTICLE = "".join(f"<p>{SENTENCE} That is reason {number}.</p>" for number in range(20))
SCRIPT = '<script src="/app.js"></script>'
CHALLENGES = [
    ("Cloudflare", "<h1>Einen Moment</h1><script>window._cf_chl_opt = {}</script>"),
    ("Cloudflare", '<title>Attention Required!</title><div id="cf-error-details">You have been blocked</div>'),
    ("Anubis", '<script id="anubis_challenge" type="application/json">{}</script><h1>Making sure</h1>'),
    ("DataDome", '<iframe src="https://geo.captcha-delivery.com/captcha/"></iframe>'),
    ("PerimeterX", '<div id="px-captcha"></div>'),
    ("Imperva", '<iframe src="/_Incapsula_Resource?a=1"></iframe>'),
    ("AWS WAF", "<script>window.gokuProps = {}</script>"),
    ("Akamai", '<div id="sec-if-cpt-container"></div>'),
]


def page(html, **options):
    return read(f"<!doctype html>{html}", "text/html", URL, **options)


@pytest.mark.parametrize(("vendor", "html"), CHALLENGES)
def test_a_challenge_is_an_error_that_names_its_vendor(vendor, html):
    assert challenge_vendor(html.encode(), None) == vendor
    with pytest.raises(BlockedError, match=vendor):
        page(html)


@pytest.mark.parametrize(("vendor", "html"), CHALLENGES)
def test_a_page_that_embeds_or_quotes_a_challenge_is_read(vendor, html):
    assert SENTENCE in page(ARTICLE + html).content
    assert html in page(f"<h1>Just a moment: {vendor}</h1><pre>{escape(html)}</pre>").content


def test_an_origin_that_is_down_is_no_challenge():
    html = b'<title>522: Connection timed out</title><div id="cf-error-details">Connection timed out</div>'
    assert challenge_vendor(html, None) is None


@pytest.mark.parametrize(
    "html",
    [
        f'<div id="root"></div>{SCRIPT}',
        f'<noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>{SCRIPT}',
        f"<div>Loading...</div>{SCRIPT}",
        f'<a href="/">Home</a><div id="app"></div>{SCRIPT}',
        f'<a href="/">Home</a><div id="app">\n</div>{SCRIPT}',
        f"<p>This site requires JavaScript.</p>{SCRIPT}",
    ],
)
@pytest.mark.parametrize("full", [False, True])
def test_a_shell_is_an_error_that_says_so(html, full):
    with pytest.raises(NoTextError, match="JavaScript"):
        page(html, full=full)


@pytest.mark.parametrize("text", ["OK", "The harbour is closed today.", "Loading docks are on the north side."])
def test_a_short_page_with_a_script_is_no_shell(text):
    assert page(f"<p>{text}</p>{SCRIPT}").content == text


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<p> </p>", "empty"),
        ('<img src="a.png">', "only images"),
        ('<frameset><frame src="a.html">', "frames: .*/a.html"),
    ],
)
def test_a_page_without_text_says_what_it_has(html, reason):
    with pytest.raises(NoTextError, match=reason):
        page(html)


def refresh(content):
    return f'<meta http-equiv="Refresh" content="{content}">'


@pytest.mark.parametrize(
    ("html", "target"),
    [
        (refresh("0; URL='../new'"), "https://example.org/new"),
        (refresh("5,new") + "<p>This page has moved.", "https://example.org/old/new"),
        (refresh("0;url=/new") + ARTICLE, "https://example.org/new"),
        (f"<noscript>{refresh('0;url=/plain')}</noscript>{SCRIPT}", "https://example.org/plain"),
        (f"<noscript>{refresh('0;url=/plain')}</noscript>{ARTICLE}", None),
        (refresh("900;url=/logout") + ARTICLE, None),
        (refresh("30") + "<p>Scores", None),
        (refresh("0;url=page#top") + "<p>Scores", None),
        (refresh("0;url=javascript:go()") + "<p>Scores", None),
    ],
    ids=range(9),
)
def test_a_meta_refresh_counts_when_forwarding_is_what_the_page_is_for(html, target):
    body = f"<!doctype html>{html}".encode()
    _, conversion = convert(body, content_type="text/html", url=URL, options=ReadOptions(), deadline=Deadline(60))
    assert conversion.refresh_url == target


def test_bytes_that_only_forward_say_where_to():
    with pytest.raises(NoTextError, match=r"forwards to https://example\.org/new"):
        page(refresh("0;url=/new"))


@pytest.mark.parametrize(
    "holder",
    ["<noscript>{}</noscript>", '<div hidden id="S:1">{}</div>', '<x-a><template shadowrootmode="open">{}</template>'],
)
def test_text_held_back_in_the_markup_is_read(holder):
    assert page(f'<div id="root"></div>{holder.format(ARTICLE)}{SCRIPT}').content.count(SENTENCE) == 20


@pytest.mark.parametrize("notice", ["Please enable JavaScript.", "<p>Your browser cannot show the comments.</p>"])
def test_a_noscript_notice_beside_the_text_is_left_out(notice):
    assert page(f"<noscript>{notice}</noscript>{ARTICLE}").content == page(ARTICLE).content


def linked(**item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


def test_a_thin_page_gets_its_text_from_json_ld_with_a_note():
    data = linked(**{"@type": "Article"}, headline="Tides", articleBody=f"{SENTENCE}\nIf a<b then {SENTENCE}")
    found = page(f'{data}<div id="root"></div>{SCRIPT}')
    assert found.content.replace("\\", "") == f"## Tides\n\n{SENTENCE}\n\nIf a<b then {SENTENCE}"
    assert "embedded data" in found.notes[0]
    assert page(data + ARTICLE).content == page(ARTICLE).content


def test_a_blurb_about_the_site_does_not_stand_in_for_the_page():
    with pytest.raises(NoTextError, match="JavaScript"):
        page(linked(**{"@type": "Organization"}, description=SENTENCE * 5) + SCRIPT)


def test_preloaded_forum_posts_are_read():
    posts = [{"username": name, "cooked": f"<p>{SENTENCE}</p>"} for name in ("asker", "answerer")]
    stores = json.dumps({"topic_1": json.dumps({"post_stream": {"posts": posts}})})
    found = page(f'<div id="data-preloaded" data-preloaded="{escape(stores)}"></div>{SCRIPT}')
    assert found.content == f"**asker**\n\n{SENTENCE}\n\n**answerer**\n\n{SENTENCE}"
