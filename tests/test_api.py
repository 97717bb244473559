"""The package's functions, and what a plain `import daedra` gives."""

import inspect
import pickle
import subprocess
import sys
from unittest.mock import Mock

import pytest

import daedra
from daedra import api
from tests.support.web import ROOT

FUNCTIONS = [name for name in daedra.__all__ if inspect.isfunction(getattr(daedra, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_the_signature_and_docstring_of_its_method(name):
    function, method = getattr(daedra, name), getattr(daedra.Client(daedra.Settings()), name)
    assert str(inspect.signature(function)) == str(inspect.signature(method))
    assert inspect.getdoc(function) == inspect.getdoc(method)
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_passes_on_every_argument(name, monkeypatch):
    client = Mock()
    monkeypatch.setattr(api, "_shared_client", lambda: client)
    function, method = getattr(daedra, name), getattr(client, name)
    signature = inspect.signature(function)
    arguments = {parameter: object() for parameter in signature.parameters}
    assert function(**arguments) is method.return_value
    assert signature.bind(*method.call_args.args, **method.call_args.kwargs) == signature.bind(**arguments)


@pytest.mark.parametrize("attribute", ["errors.BlockedError", "backends.Backend"])
def test_the_public_modules_need_no_import_of_their_own(attribute):
    subprocess.run([sys.executable, "-c", f"import daedra; daedra.{attribute}"], cwd=ROOT, check=True)
