"""A first import does not hold up a call that should end."""

import sys
import threading

import pytest

from daedra.errors import DeadlineError
from daedra.runtime.deadline import Deadline
from daedra.runtime.preloading import preload


def test_the_wait_ends_at_the_deadline_and_the_import_goes_on(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import sys\nsys.modules['gate'].wait(60)\nDONE = True\n")
    monkeypatch.syspath_prepend(tmp_path)
    gate = threading.Event()
    monkeypatch.setitem(sys.modules, "gate", gate)
    with pytest.raises(DeadlineError):
        preload("slow_to_import", Deadline(0.01).check)
    gate.set()
    preload("slow_to_import", Deadline(60).check)
    assert sys.modules.pop("slow_to_import").DONE


def test_a_missing_module_is_left_to_the_caller():
    preload("not_installed_anywhere", Deadline(60).check)
