"""Pages behind the user's own login."""

import json
import logging

import pytest

from daedra import Client, Settings
from daedra.errors import BlockedError, ConfigError, DaedraError, HttpError, InvalidInputError
from daedra.net.logins import OperatorLogins
from tests.support.engines import results_reply
from tests.support.sites import ARTICLE, PARAGRAPHS
from tests.support.web import environment, run_daedra, settings_for

SECRET = "s3cret-value"
FORM = "<title>Mill</title><form><input name=user><input type=password name=pw></form>"


def client(**settings):
    return Client(Settings(allow_private=True, **settings))


def echo(exchange):
    if "to" in exchange.params:
        exchange.reply(status=302, headers={"Location": exchange.params["to"], "Set-Cookie": "session=new"})
    else:
        exchange.reply(f"token={exchange.headers['X-Token']} cookie={exchange.headers['Cookie']}", "text/plain")


@pytest.fixture(params=["argument", "files"])
def fetch_with_login(request, tmp_path):
    def fetch(origin, url):
        if request.param == "argument":
            return client().fetch(url, headers={"X-Token": SECRET})
        (tmp_path / "headers.json").write_text(json.dumps({origin: {"X-Token": SECRET}}), encoding="utf-8-sig")
        return client(headers_file=tmp_path / "headers.json").fetch(url)

    return fetch


def test_headers_reach_their_origin_and_no_other(serve, fetch_with_login, caplog):
    caplog.set_level(logging.DEBUG)
    own, other = serve(echo), serve(echo)
    assert SECRET in fetch_with_login(own.url, f"{own.url}/?to=/page").content
    assert SECRET not in fetch_with_login(own.url, f"{own.url}/?to={other.url}/page").content
    assert SECRET not in caplog.text


def test_a_page_read_with_a_login_is_not_served_to_another_caller(serve):
    url, shared = serve(echo).url, client()
    assert SECRET in shared.fetch(url, headers={"X-Token": SECRET}).content
    assert SECRET in shared.crawl(url, headers={"X-Token": SECRET}, ignore_robots=True).pages[0].markdown
    assert "token=None" in shared.fetch(url).content
    assert "token=None" in shared.fetch(url, full=True).content
    assert "token=other" in shared.fetch(url, headers={"X-Token": "other"}).content


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_cookies_follow_the_rules_of_their_file(serve, tmp_path, encoding, newline):
    lines = [
        "# a comment",
        "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\told",
        "#HttpOnly_127.0.0.1\tFALSE\t/docs\tFALSE\t99999999999\tdocs\t1",
        "127.0.0.1\tFALSE\t/\tFALSE\t\tblank\t",
        "127.0.0.1\tFALSE\t/doc\tFALSE\t0\tother_path\t1",
        "127.0.0.1\tFALSE\t/\tTRUE\t0\tsecure\t1",
        "127.0.0.1\tFALSE\t/\tFALSE\t1000\texpired\t1",
        ".example.org\tTRUE\t/\tFALSE\t0\tother_host\t1",
    ]
    (tmp_path / "cookies.txt").write_bytes(newline.join(lines).encode(encoding))
    url, reader = serve(echo).url, client(cookies_file=tmp_path / "cookies.txt")
    assert reader.fetch(f"{url}/docs/a").content.endswith("cookie=docs=1; session=old; blank=")
    assert reader.fetch(f"{url}/?to=/a").content.endswith("cookie=blank=; session=new")


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        ("cookies_file", f"session={SECRET}"),
        ("headers_file", f'{{"https://a.org": {{"X-Token": "{SECRET}\\n2"}}}}'),
        ("headers_file", f'{{"https://a.org": "{SECRET}"}}'),
        ("headers_file", f"X-Token: {SECRET}"),
    ],
)
def test_a_wrong_file_is_named_without_its_secret(serve, tmp_path, setting, text):
    (tmp_path / "logins").write_text(text)
    with pytest.raises(ConfigError, match="logins") as caught:
        client(**{setting: tmp_path / "logins"}).fetch(serve(echo).url)
    assert SECRET not in str(caught.value)


@pytest.mark.parametrize("headers", [{f"Token {SECRET}": ""}, {"A": f"{SECRET}\r\nB: c"}, [SECRET], {"Host": SECRET}])
def test_wrong_headers_are_refused_without_their_secret(headers):
    with pytest.raises(InvalidInputError) as caught:
        client().fetch("http://127.0.0.1:1/", headers=headers)
    assert SECRET not in str(caught.value)


def test_a_password_in_the_root_serves_the_whole_crawl_and_is_written_nowhere(serve, tmp_path):
    def respond(exchange):
        if exchange.headers["Authorization"] != "Basic bWU6czNjcmV0LXZhbHVl":
            exchange.reply(status=401)
        elif exchange.route in ("/", "/wheel"):
            exchange.reply(f"<h1>Page {exchange.route}</h1><p>{PARAGRAPHS[0]} <a href=/wheel>wheel</a>")
        else:
            exchange.reply(status=404)

    url = serve(respond).url
    env, root = environment(url, DAEDRA_ALLOW_PRIVATE="1"), url.replace("//", f"//me:{SECRET}@")
    done = run_daedra(env, "-v", "-f", "json", "crawl", root, "--output", tmp_path)
    assert done.json()["summary"]["fetched"] == 2
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in (SECRET, "bWU6czNjcmV0LXZhbHVl"):
        assert secret not in done.stdout + done.stderr + written.decode("latin-1")


def test_the_command_sends_its_header(serve):
    url = serve(echo).url
    done = run_daedra(environment(url, DAEDRA_ALLOW_PRIVATE="1"), "fetch", url, "--header", "X-Token:  a: b")
    assert done.stdout.startswith("token=a: b ")


@pytest.mark.parametrize(
    ("target", "body", "is_sign_in"),
    [
        ("/users/sign_in", FORM, True),
        ("/login?next=%2Freport", "<div id=app></div>", True),
        ("/enter?back=/report", FORM, True),
        ("/report/", f"<title>Sign in or read on</title>{FORM}{ARTICLE}", False),
        ("/moved", FORM + ARTICLE, False),
        ("/docs/auth/", ARTICLE, False),
        ("/docs/auth/google", "<title>Sign in with Google</title>" + f"<p>{PARAGRAPHS[0]}</p>" * 10, False),
    ],
)
def test_a_redirect_to_a_sign_in_form_is_a_block(serve, target, body, is_sign_in):
    url = serve(lambda exchange: exchange.redirect(target) if exchange.path == "/report" else exchange.reply(body)).url
    if is_sign_in:
        with pytest.raises(BlockedError, match=r"sign-in form.*--cookies"):
            client().fetch(f"{url}/report")
    else:
        assert PARAGRAPHS[0] in client().fetch(f"{url}/report").content


def test_a_401_says_how_to_authenticate(serve):
    server = serve(lambda exchange: exchange.reply(status=401, headers={"WWW-Authenticate": 'Bearer realm="x"'}))
    with pytest.raises(HttpError, match=r"Authorization: Bearer.*--header"):
        client().fetch(server.url)


@pytest.mark.parametrize("target", ["/missing", "/report", "/login?next=/report", "ftp://me:hunter2@127.0.0.1/"])
def test_an_error_after_a_redirect_does_not_show_the_password(serve, target):
    def respond(exchange):
        if exchange.route == "/report":
            exchange.redirect(target)
        else:
            exchange.reply("<title>Sign in</title>", status=200 if exchange.route == "/login" else 404)

    with pytest.raises(DaedraError) as raised:
        client().fetch(serve(respond).url.replace("//", "//me:hunter2@") + "/report")
    assert "hunter2" not in f"{raised.value!r} {raised.value.__cause__!r} {raised.value.to_dict()}"


@pytest.fixture(params=["headers_file", "cookies_file"])
def wiki(request, serve, tmp_path):
    """A private site, with `client`, which has the operator's login for it."""

    def respond(exchange):
        if SECRET in str(exchange.headers):
            exchange.reply("# Payroll\n\nPRIVATE", "text/markdown")
        else:
            exchange.reply(status=401)

    server = serve(respond)
    files = {
        "headers_file": json.dumps({server.url: {"X-Token": SECRET}}),
        "cookies_file": f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t{SECRET}",
    }
    (tmp_path / "logins").write_text(files[request.param])
    with client(browser="off", **{request.param: tmp_path / "logins"}) as server.client:
        yield server


SHELL = "<body><div id=app></div><script src=/app.js></script>"
WAYS_TO_CHOOSE = {
    "redirect": lambda exchange, url: exchange.redirect(url),
    "refresh header": lambda exchange, url: exchange.reply(headers={"Refresh": f"0; url={url}"}),
    "meta refresh": lambda exchange, url: exchange.reply(f'<meta http-equiv=refresh content="0; url={url}">'),
    "twin": lambda exchange, url: exchange.reply(f'<link rel=alternate type=text/markdown href="{url}">{SHELL}'),
    "specification": lambda exchange, url: exchange.reply(f'<redoc spec-url="{url}"></redoc>{SHELL}'),
}


@pytest.mark.parametrize("way", WAYS_TO_CHOOSE)
@pytest.mark.parametrize("call", ["fetch", "crawl"])
def test_an_address_that_another_site_chose_gets_no_login(serve, wiki, way, call):
    target = f"{wiki.url}/payroll.md"
    # What the user has read with the login is in the cache, and must not be taken from there either.
    assert "PRIVATE" in wiki.client.fetch(target).content
    wiki.requests.clear()
    other = serve(lambda it: WAYS_TO_CHOOSE[way](it, target) if it.route == "/" else it.reply(status=404))
    try:
        outcome = getattr(wiki.client, call)(other.url).to_dict()
    except DaedraError as error:
        outcome = error
    assert "PRIVATE" not in str(outcome)
    assert not any(SECRET in str(request.headers) for request in wiki.requests)
    if call == "fetch":
        assert wiki.requests and "another site chose" in str(outcome)


def test_a_search_result_is_read_without_the_login_and_says_so(serve, tmp_path):
    site = serve(echo)
    found = [("Barley stones", f"{site.url}/payroll", "Barley stones")]
    engine = serve(lambda exchange: exchange.reply(*results_reply("mwmbl", found)))
    (tmp_path / "headers.json").write_text(json.dumps({site.url: {"X-Token": SECRET}}))
    settings = settings_for(engine.url, DAEDRA_ALLOW_PRIVATE="1", DAEDRA_HEADERS=str(tmp_path / "headers.json"))
    with Client(settings) as operator:
        assert SECRET in operator.fetch(f"{site.url}/payroll").content
        (result,) = operator.search("barley stones", backends=["mwmbl"], read=1).results
    assert "token=None" in result.content
    assert any("your login was not sent" in note for note in result.notes)


def test_a_sitemap_on_another_origin_is_read_without_its_login(serve, wiki):
    robots = f"Sitemap: {wiki.url}/sitemap.xml"
    other = serve(lambda it: it.reply(robots, "text/plain") if it.route == "/robots.txt" else it.reply(ARTICLE))
    wiki.client.crawl(other.url)
    assert [SECRET in str(request.headers) for request in wiki.requests] == [False]


@pytest.mark.parametrize("way", ["redirect", "meta refresh", "twin"])
def test_a_site_that_was_redirected_to_cannot_use_the_login_of_the_first(serve, way):
    own = serve(echo)
    other = serve(lambda exchange: WAYS_TO_CHOOSE[way](exchange, f"{own.url}/private"))
    page = client(browser="off").fetch(f"{own.url}/?to={other.url}", headers={"X-Token": SECRET})
    assert "token=None" in page.content


@pytest.mark.parametrize("way", ["redirect", "meta refresh", "twin"])
def test_an_address_that_the_site_itself_chose_gets_its_login(serve, fetch_with_login, way):
    own = serve(lambda exchange: WAYS_TO_CHOOSE[way](exchange, "/private") if exchange.route == "/" else echo(exchange))
    assert SECRET in fetch_with_login(own.url, own.url).content


@pytest.mark.parametrize(
    ("chosen_by", "sent"),
    [
        ("http://wiki.example.org", "domain=1; host=1"),
        ("https://www.wiki.example.org", "domain=1; host=1"),
        ("https://blog.example.org", "domain=1"),
        ("https://wiki.example.org:8443", None),
        ("https://wiki.example.org.example.net", None),
    ],
)
def test_a_cookie_is_sent_only_if_it_is_also_that_of_the_site_that_chose(tmp_path, chosen_by, sent):
    lines = [".example.org TRUE / FALSE 0 domain 1", "wiki.example.org FALSE / FALSE 0 host 1"]
    (tmp_path / "cookies.txt").write_text("\n".join(lines))
    logins = OperatorLogins(Settings(cookies_file=tmp_path / "cookies.txt"))
    assert logins.headers_for("https://wiki.example.org/", [chosen_by]).get("cookie") == sent
