"""Replies that `daedra check --save` wrote. Each pair of files in saved/ is a test."""

import json
from pathlib import Path

import pytest

from daedra.errors import DaedraError
from daedra.searching.attempt import status_of
from tests.backends.offline import parsed


def outcome_of(path):
    saved = json.loads(path.read_text("utf-8"))
    body = path.with_suffix(".body").read_bytes()
    try:
        return status_of(parsed(saved["backend"], body, saved["status"], headers=saved["headers"], text=saved["query"]))
    except DaedraError as error:
        return status_of(error)


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("saved").glob("*.json")), ids=lambda path: path.stem)
def test_a_saved_reply_has_its_outcome(path):
    assert outcome_of(path) == json.loads(path.read_text("utf-8"))["outcome"]
