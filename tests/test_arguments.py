"""Whatever a caller passes, a call either works or raises a DaedraError."""

import contextlib
import dataclasses
import inspect
import threading

import pytest

from daedra import CancelToken, Client, DaedraError, Settings
from daedra.errors import ConfigError, InvalidInputError
from tests.support.sites import ARTICLE
from tests.support.web import environment, site_of_engines, unpaced

ODD_VALUES = [None, True, -1, 1.5, float("nan"), 10**400, "\0", b"x", [1], [["a"]], {1: 2}, {"a": None}, object(), len]


def keywords(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


METHODS = ("search", "fetch", "extract", "crawl", "check")
ARGUMENTS = [(method, name) for method in METHODS for name in keywords(getattr(Client, method))]


@pytest.fixture
def call(serve, tmp_path, monkeypatch):
    """Calls a method with arguments that work, apart from those given."""
    monkeypatch.chdir(tmp_path)
    site = serve(lambda exchange: exchange.reply(ARTICLE)).url + "/"
    env = environment(serve(site_of_engines).url, DAEDRA_BACKENDS="wiby", **unpaced())
    env |= {"DAEDRA_ALLOW_PRIVATE": "1", "DAEDRA_ALLOW_HOSTS": "127.0.0.1"}
    working = {
        "search": {"query": "tides"},
        "fetch": {"url": site},
        "extract": {"body": b"<p>Twice a day."},
        "crawl": {"root_url": site, "max_pages": 1},
        "iter_crawl": {"root_url": site},
        "check": {},
    }
    with Client(Settings.from_env(env)) as client:
        yield lambda method, **arguments: getattr(client, method)(**working[method] | arguments)


@pytest.mark.parametrize(("method", "name"), ARGUMENTS)
def test_no_argument_of_a_method_raises_another_error(call, method, name):
    for value in ODD_VALUES:
        if (name, value) != ("on_progress", len):  # What a caller's own function raises is passed on.
            with contextlib.suppress(DaedraError):
                call(method, **{name: value})


@pytest.mark.parametrize("name", [field.name for field in dataclasses.fields(Settings)])
def test_no_setting_raises_another_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for value in ODD_VALUES:
        with contextlib.suppress(ConfigError), Client(Settings(**{name: value})) as client:
            client.info()


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("iter_crawl", {"maxpages": 3}, "no option 'maxpages'; valid options: .*max_pages"),
        ("iter_crawl", {"on_progress": "print"}, "on_progress must be a function"),
        ("check", {"save": 3}, "save must be a path"),
        *((method, {"cancel": threading.Event()}, "must be a daedra.CancelToken") for method in METHODS),
    ],
)
def test_the_error_names_the_argument(call, method, arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        call(method, **arguments)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Client({"timeout": 5}), "settings must be a daedra.Settings"),
        (lambda: Client(Settings(), extra_backends=3), "extra_backends"),
        (lambda: Client(Settings(), extra_backends=["wiby"]), "extra_backends"),
        (lambda: Settings.from_env("EXA_API_KEY=hunter2"), "environ: must be a mapping, not str$"),
        (lambda: Settings.from_env({"DAEDRA_TIMEOUT": 5}), "DAEDRA_TIMEOUT must be text"),
        (lambda: CancelToken(True), "must be a daedra.CancelToken"),
    ],
)
def test_a_constructor_names_the_argument(build, message):
    with pytest.raises(DaedraError, match=message):
        build()
