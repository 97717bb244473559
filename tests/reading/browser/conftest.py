import shutil
import subprocess

import pytest

from daedra import Client, Settings
from daedra.errors import ConfigError
from daedra.reading.routes.browser.program import find_program

PACKAGES = ("docsify@4.13.1", "swagger-ui-dist@5.17.14", "react@18.3.1", "react-dom@18.3.1", "vue@3.4.38")


@pytest.fixture(scope="package")
def program():
    try:
        return find_program(None)
    except ConfigError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="package")
def client(program):
    """One browser for most tests. The name `localhost` is denied, and 127.0.0.1 is not."""
    with Client(Settings(browser=program, allow_private=True, deny_hosts=("localhost",), cache_bytes=0)) as shared:
        yield shared


@pytest.fixture(scope="package")
def node_modules(program, tmp_path_factory):
    npm = shutil.which("npm")
    if npm is None:
        pytest.skip("npm is not installed")
    folder = tmp_path_factory.mktemp("npm")
    flags = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    command = [npm, "install", "--prefix", str(folder), "--fetch-retries=0", *flags, *PACKAGES]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)
    if done.returncode:
        pytest.skip(f"npm could not install the frameworks: {done.stderr[-200:]}")
    return folder / "node_modules"
