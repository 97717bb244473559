"""No step of running tesseract outlasts the call."""

import os
import select
import signal
import subprocess
import sys
import threading

import pytest

from daedra import CancelToken, Client, Settings
from daedra.errors import CancelledError, ConfigError, DeadlineError, TooLargeError
from tests.support.web import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for tesseract is a shell script")

PNG = b"\x89PNG\r\n\x1a\n" + bytes(100)
LISTS = '[ "$1" = --list-langs ] && printf "List\\neng\\n" && exit\n'


def client_with(script, folder):
    program = folder / "tesseract"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return Client(Settings(ocr=str(program)))


# The shell stays, so the program that holds the pipes is not the one that daedra started.
@pytest.mark.parametrize("before", ["", LISTS], ids=["listing languages", "reading"])
@pytest.mark.parametrize("error", [DeadlineError, CancelledError])
def test_a_script_and_its_program_are_ended(tmp_path, before, error):
    token = CancelToken()
    if error is CancelledError:
        threading.Timer(0.5, token.cancel).start()
    with client_with(f"{before}sleep 600\nexit", tmp_path) as client, pytest.raises(error):
        client.extract(PNG, timeout=0.5 if error is DeadlineError else 500, cancel=token)


def test_a_program_without_languages_is_named(tmp_path):
    with client_with("exit 1", tmp_path) as client, pytest.raises(ConfigError, match="lists no language"):
        client.extract(PNG)


@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
def test_the_program_ends_when_python_is_killed(tmp_path, signal_name):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    # The stand-in opens the pipe once it has the picture, and holds it open for as long as it lives.
    client_with(f"{LISTS}cat > /dev/null\nsleep 90 > {pipe}\nexit", tmp_path).close()
    script = f"import daedra; daedra.Client(daedra.Settings(ocr='{tmp_path}/tesseract')).extract({PNG!r}, timeout=500)"
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as python, open(pipe) as held:
        python.send_signal(getattr(signal, signal_name))
        assert select.select([held], [], [], 60)[0] and held.read() == ""


def test_a_huge_picture_never_reaches_the_program(tmp_path):
    huge = PNG[:16] + (30_000).to_bytes(4, "big") * 2 + bytes(100)
    with client_with(f"{LISTS}exit 1", tmp_path) as client, pytest.raises(TooLargeError, match="30,000 x 30,000"):
        client.extract(huge)
