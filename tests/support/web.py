"""Running daedra against a loopback server that stands in for every backend."""

import json
import os
import subprocess
import sys
from pathlib import Path

from daedra import Settings
from daedra.backends import REGISTRY
from daedra.reading.sites.services import SERVICES
from daedra.settings import backend_variable
from tests.support.engines import results_reply

ROOT = Path(__file__).parents[2]
KEYLESS = [backend.name for backend in REGISTRY if not backend.provider]


def environment(base_url, *, providers=(), **variables):
    """Each keyless backend, and each of `providers` with the key `secret-NAME`, is served at base_url/NAME."""
    env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "XDG_CACHE_HOME") if name in os.environ}
    env |= {"PYTHONPATH": str(ROOT), "DAEDRA_STATE_DIR": "off", "DAEDRA_BROWSER": "off"}
    for backend in REGISTRY:
        if backend.key_variable or not backend.provider or backend.name in providers:
            env[backend_variable(backend.name, "URL")] = f"{base_url}/{backend.name}"
        if backend.name in providers and backend.key_variable:
            env[backend.key_variable] = f"secret-{backend.name}"
    env |= {backend_variable(service.name, "URL"): f"{base_url}/{service.name}" for service in SERVICES}
    return env | variables


def unpaced():
    """Variables that lift every service's pace and quota."""
    lifted = {"RATE": "100000/1s", "QUOTA": "off"}
    services = (*REGISTRY, *SERVICES)
    return {backend_variable(service.name, suffix): value for service in services for suffix, value in lifted.items()}


def settings_for(base_url, **options):
    return Settings.from_env(environment(base_url, **options))


def backend_of(request):
    """The backend that a request to such a server is meant for."""
    return request.route.split("/")[1]


def sample_hits(name, about, count=10):
    return [(f"{about} {n}", f"https://{name}.example/{n}", f"All about {about}") for n in range(count)]


def site_of_engines(exchange, about="tides"):
    """Every backend answers with results on `about` and on its own test question."""
    name = backend_of(exchange)
    probe = next(backend.probe for backend in REGISTRY if backend.name == name)
    exchange.reply(*results_reply(name, sample_hits(name, f"{about} {probe}")))


def run_daedra(env, *args, command=(sys.executable, "-m", "daedra"), **options):
    """Returns the finished process; `.json()` parses its output."""
    done = subprocess.run([*command, *args], env=env, capture_output=True, encoding="utf-8", timeout=60, **options)
    done.json = lambda: json.loads(done.stdout)
    return done
