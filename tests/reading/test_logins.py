"""Pages behind the user's own login."""

import json
import logging

import pytest

from daedra import Client, Settings
from daedra.errors import BlockedError, ConfigError, DaedraError, HttpError, InvalidInputError
from tests.support.sites import ARTICLE, PARAGRAPHS
from tests.support.web import environment, run_daedra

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
