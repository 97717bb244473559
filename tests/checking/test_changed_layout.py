"""A scraper that an engine's new layout has broken gets noticed, and can be reported."""

import json
import re

import pytest

from daedra import Client
from daedra.errors import BlockedError, LayoutChangedError
from daedra.version import VERSION
from tests.backends.offline import parsed, request_of
from tests.backends.test_saved_replies import outcome_of
from tests.support.engines import results_reply
from tests.support.web import backend_of, environment, run_daedra, sample_hits, settings_for, site_of_engines, unpaced


def redesigned(name):
    page, _ = results_reply(name, sample_hits(name, "python programming"))
    return re.sub(r"""class=["']?""", r"\g<0>new-", page).replace("h3", "h4").replace("<table", "<div")


@pytest.mark.parametrize("name", ["bing", "brave", "yahoo", "google", "duckduckgo"])
def test_results_under_other_class_names_are_a_changed_layout(name):
    # DuckDuckGo gives up only at its second page.
    request = parsed(name, "", 202) if name == "duckduckgo" else request_of(name)
    with pytest.raises(LayoutChangedError):
        parsed(name, re.sub(r"\bsnippet\b", "card", redesigned(name)), text="python programming", request=request)


def test_a_page_with_only_other_links_is_still_a_block():
    links = (
        f'<a href="https://www.bing.com/search?q={n}">tide</a><a href="https://a.org/{n}">Help</a>' for n in "1234"
    )
    with pytest.raises(BlockedError):
        parsed("bing", "".join(links))


def engines(bing):
    """`bing` lists what Bing does now: `works`, `blocks` or `changed`."""

    def respond(exchange):
        if backend_of(exchange) != "bing" or bing == ["works"]:
            return site_of_engines(exchange)
        return exchange.reply(status=403) if bing == ["blocks"] else exchange.reply(redesigned("bing"))

    return respond


def test_on_change_reports_it_once_although_the_verdict_stays(serve, tmp_path):
    bing, printed = [], []
    variables = {"DAEDRA_STATE_DIR": str(tmp_path), "DAEDRA_BACKENDS": "mwmbl,brave,bing", **unpaced()}
    env = environment(serve(engines(bing)).url, **variables)
    for bing[:] in (["works"], ["changed"], ["blocks"], ["changed"]):
        printed.append(run_daedra(env, "check", "--quiet", "--on-change").stdout)
    assert [bool(output) for output in printed] == [False, True, False, False]
    assert "the layout of bing seems to have changed" in printed[1]


def test_the_saved_reply_has_what_a_report_and_a_test_need_and_no_secret(serve, tmp_path):
    def respond(exchange):
        return exchange.reply(redesigned("bing")) if backend_of(exchange) == "bing" else exchange.reply(status=500)

    names = ["exa", "stackexchange"]
    settings = settings_for(serve(respond).url, providers=names, DAEDRA_BACKENDS="bing,exa,stackexchange")
    with Client(settings) as client:
        assert "--save" in client.check(metered=True, save=tmp_path).backends[0].advice
    saved = json.loads((tmp_path / "exa-1.json").read_text())
    assert (saved["daedra"], saved["request_body"]["query"]) == (VERSION, "python programming")
    assert not any("secret-" in path.read_text() for path in tmp_path.iterdir())
    assert outcome_of(tmp_path / "bing-1.json") == "error"
