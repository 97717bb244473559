import subprocess
import sys

import pytest

from daedra import Client, Settings
from daedra.backends import REGISTRY
from daedra.errors import InvalidInputError
from daedra.searching.categories import CATEGORIES
from tests.support.web import ROOT, backend_of, settings_for, site_of_engines


def test_every_backend_has_known_categories():
    assert {name for backend in REGISTRY for name in backend.categories} <= set(CATEGORIES)


def test_an_unknown_category_is_refused_with_the_valid_ones():
    with Client(Settings()) as client, pytest.raises(InvalidInputError, match="valid values: web, news"):
        client.search("x", category="recipes")


@pytest.mark.parametrize(("typed", "expected"), [("News", "news"), ("general", "web")])
def test_a_category_takes_common_spellings(serve, typed, expected):
    server = serve(site_of_engines)
    Client(settings_for(server.url)).search("tides", category=typed)
    first = next(backend for backend in REGISTRY if backend.name == backend_of(server.requests[0]))
    assert expected in first.categories


def test_the_table_loads_without_the_backends():
    program = "import sys, daedra.searching.categories; sys.exit('daedra.backends' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=False).returncode == 0
