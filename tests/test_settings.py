import copy
import dataclasses
import json
import pickle

import pytest

from daedra import Client, Settings, api
from daedra.backends import REGISTRY
from daedra.backends.wiby import Wiby
from daedra.errors import ConfigError
from daedra.models.pace import Pace
from daedra.settings import SERVICE_VARIABLES


def test_variables_are_read_as_people_type_them():
    settings = Settings.from_env(
        {
            "DAEDRA_BACKENDS": " Mwmbl, bing_rss  wiby,",
            "DAEDRA_STRATEGY": "CHAIN\r",
            "DAEDRA_BING_RSS_URL": "http://127.0.0.1:9/mirror/",
            "DAEDRA_WIBY_RATE": "5 / min",
            "DAEDRA_WIBY_TTL": "60s",
            "DAEDRA_TIMEOUT": "2.5",
            "DAEDRA_CACHE_TTL": "0",
            "DAEDRA_ALLOW_PRIVATE": "Yes",
            "DAEDRA_DENY_HOSTS": "*.Ads.example, ::1",
            "DAEDRA_EXCLUDE": "",
            "https_proxy": "proxy.example:3128",
        }
    )
    assert dataclasses.replace(settings, variables={}) == Settings(
        backends=("mwmbl", "bing-rss", "wiby"),
        strategy="chain",
        urls={"bing-rss": "http://127.0.0.1:9/mirror"},
        rates={"wiby": Pace(5, 60)},
        ttls={"wiby": 60},
        timeout=2.5,
        cache_ttl=0,
        allow_private=True,
        deny_hosts=("ads.example", "::1"),
        https_proxy="http://proxy.example:3128",
    )


@pytest.mark.parametrize(
    ("variable", "value", "hint"),
    [
        ("DAEDRA_TIMEOUT", "soon", "number of seconds"),
        ("DAEDRA_TIMEOUT", "0", "above 0"),
        ("DAEDRA_CACHE_TTL", "-1", "0 or more"),
        ("DAEDRA_STRATEGY", "fast", "auto, chain, all"),
        ("DAEDRA_ALLOW_PRIVATE", "maybe", "true"),
        ("DAEDRA_MWMBL_RATE", "0/1s", "10/6s"),
        ("DAEDRA_MWMBL_URL", "ftp://a.example", "only http"),
        ("DAEDRA_CONTACT", "a\r\nX-Header: b", "one line"),
        ("DAEDRA_DENY_HOSTS", "10.0.0.0/8", "ranges are not supported"),
        ("DAEDRA_BACKENDS", "altavista", "valid names: searxng"),
        ("SEARXNG_URL", "not a url", "not a web address"),
    ],
)
def test_a_malformed_variable_is_named(variable, value, hint):
    with pytest.raises(ConfigError, match=f"^{variable}: .*{hint}"):
        Client(Settings.from_env({variable: value}))


def test_a_variable_for_an_unknown_backend_is_pointed_out(caplog):
    Client(Settings.from_env({"DAEDRA_BINGRSS_RATE": "1/s"}))
    assert "DAEDRA_BINGRSS_RATE is ignored" in caplog.text


def test_secrets_are_never_shown():
    settings = Settings.from_env(
        {
            "EXA_API_KEY": "hunter2",
            "DAEDRA_HTTP_TOKEN": "hunter2",
            "HTTPS_PROXY": "http://me:hunter2@proxy.example",
            "SEARXNG_URL": "https://me:hunter2@search.example",
            "DAEDRA_WIBY_URL": "https://me:hunter2@mirror.example",
        }
    )
    assert "hunter2" not in repr(settings) + json.dumps(Client(settings).info())


def test_settings_are_frozen_hashable_and_survive_copying():
    settings = Settings(urls={"wiby": "http://a.example"}, rates={"wiby": "1/2s"})
    with pytest.raises(dataclasses.FrozenInstanceError):
        settings.timeout = 1
    with pytest.raises(TypeError):
        settings.urls["wiby"] = "http://b.example"
    assert {dataclasses.replace(settings), pickle.loads(pickle.dumps(settings))} == {settings}


def test_state_is_shared_only_when_asked():
    env = {"XDG_STATE_HOME": "/state"}
    assert Settings.from_env(env).state_dir is None
    assert Settings.from_env(env, shared_state=True).state_dir == "/state/daedra"
    assert Settings.from_env(env | {"DAEDRA_STATE_DIR": "/mine"}).state_dir == "/mine"
    assert Settings.from_env(env | {"DAEDRA_STATE_DIR": "OFF"}, shared_state=True).state_dir is None


def test_the_variables_of_every_backend_are_read():
    named = {name for backend in REGISTRY for name in (backend.key_variable, backend.url_variable) if name}
    assert named <= set(SERVICE_VARIABLES)


def test_other_programs_secrets_are_left_out():
    own = {"EXA_API_KEY": "k1"}
    settings = Settings.from_env(own | {"STRIPE_KEY": "hunter2", "CI_TOKEN": "hunter2", "DATABASE_URL": "hunter2"})
    assert settings.variables == own
    assert {settings} == {Settings.from_env(own), Settings(variables=own)}
    assert b"hunter2" not in pickle.dumps(settings) + pickle.dumps(Client(settings).settings)


def test_the_shared_client_is_replaced_only_for_a_variable_that_daedra_reads(monkeypatch):
    client = api._shared_client()
    monkeypatch.setenv("DATABASE_URL", "postgres://db.example")
    assert api._shared_client() is client
    monkeypatch.setenv("EXA_API_KEY", "k1")
    assert api._shared_client() is not client


class Intranet(Wiby):
    name = "intranet"
    provider = True
    key_variable = "INTRANET_KEY"
    url_variable = "INTRANET_URL"


def intranet_status(client):
    return next(status for status in client.info()["backends"] if status["name"] == "intranet")


def pickled(settings):
    return pickle.loads(pickle.dumps(settings))


@pytest.mark.parametrize("copied", [dataclasses.replace, copy.deepcopy, pickled])
def test_an_extra_backend_gets_its_own_variables(monkeypatch, copied):
    own = {"INTRANET_KEY": "k1", "INTRANET_URL": "http://127.0.0.1:9"}
    for name, value in (own | {"STRIPE_KEY": "hunter2"}).items():
        monkeypatch.setenv(name, value)
    client = Client(copied(Settings.from_env()), extra_backends=iter([Intranet()]))
    status = intranet_status(client)
    assert (status["enabled"], status["has_key"], status["url"]) == (True, True, own["INTRANET_URL"])
    assert client.settings.variables == own


@pytest.mark.parametrize("settings", [Settings(), Settings.from_env({}), pickled(Settings.from_env({}))])
def test_settings_from_elsewhere_give_an_extra_backend_nothing_from_the_process(monkeypatch, settings):
    monkeypatch.setenv("INTRANET_KEY", "k1")
    assert not intranet_status(Client(settings, extra_backends=[Intranet()]))["has_key"]
