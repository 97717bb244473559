"""daedra as it is installed, vendored and zipped, run in a Python that has nothing else."""

import configparser
import json
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.formats.office import excel, powerpoint, word
from tests.support.pdf import pdf, text
from tests.support.sites import ARTICLE, PARAGRAPHS
from tests.support.web import ROOT, environment, run_daedra, site_of_engines

# No site-packages, no PYTHONPATH, no current folder.
BARE_PYTHON = (sys.executable, "-I", "-S")


@pytest.fixture(scope="module")
def pyz(tmp_path_factory):
    target = tmp_path_factory.mktemp("pyz") / "daedra.pyz"
    subprocess.run([sys.executable, ROOT / "deploy" / "build_pyz.py", target], check=True, capture_output=True)
    return target


@pytest.fixture
def web(serve):
    def respond(exchange):
        if exchange.route == "/mill/":
            return exchange.reply(ARTICLE)
        if exchange.route == "/mill.pdf":
            return exchange.reply(pdf(text("Flour for sale")), "application/pdf")
        return (
            site_of_engines(exchange) if exchange.route.startswith(("/mwmbl", "/brave")) else exchange.reply(status=404)
        )

    url = serve(respond).url
    return url, environment(url, DAEDRA_ALLOW_PRIVATE="1")


def assert_works(command, web, folder):
    url, env = web
    env.pop("PYTHONPATH", None)

    def run(*args, **options):
        done = run_daedra(env, "-f", "json", *args, command=command, cwd=folder, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    for name in ("mwmbl", "brave"):
        assert run("search", "tides", "--backend", name).json()["data"][0]["url"] == f"https://{name}.example/0"
    assert PARAGRAPHS[0] in run("fetch", f"{url}/mill/").json()["content"]
    assert "Flour for sale" in run("fetch", f"{url}/mill.pdf").json()["content"]
    assert run("crawl", f"{url}/mill/").json()["summary"]["fetched"] == 1
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert run("serve", input=json.dumps(call) + "\n").json()["result"]["tools"][0]["name"] == "web_search"


@pytest.mark.packaging
def test_the_pyz_works_and_names_what_it_lacks(pyz, web, tmp_path):
    assert not [name for name in zipfile.ZipFile(pyz).namelist() if name.endswith((".so", ".pyd"))]
    assert_works((*BARE_PYTHON, pyz), web, tmp_path)
    (tmp_path / "letter.rtf").write_text(r"{\rtf1 Dear miller}")
    assert "pip install" in run_daedra(web[1], "extract", tmp_path / "letter.rtf", command=(*BARE_PYTHON, pyz)).stderr


OFFICE_FILES = {
    "letter.docx": lambda: word.docx(word.paragraph(word.run("Flour for sale"))),
    "prices.xlsx": lambda: excel.xlsx_of([["Flour for sale"]]),
    "talk.pptx": lambda: powerpoint.pptx(powerpoint.Slide(powerpoint.shape(powerpoint.paragraph("Flour for sale")))),
}


@pytest.mark.packaging
@pytest.mark.parametrize("cache_is_writable", [True, False])
def test_the_pyz_unpacks_lxml_to_read_office_files(pyz, tmp_path, cache_is_writable):
    cache = tmp_path / "cache"
    if not cache_is_writable:
        cache.touch()
    env = environment("http://unused", XDG_CACHE_HOME=str(cache))
    for name, build in OFFICE_FILES.items():
        (tmp_path / name).write_bytes(build())
        done = run_daedra(env, "extract", tmp_path / name, command=(*BARE_PYTHON, pyz))
        assert "Flour for sale" in done.stdout, done.stderr
    assert len(list(cache.glob("daedra/packages/*/lxml"))) == (1 if cache_is_writable else 0)


@pytest.mark.packaging
def test_on_another_platform_the_pyz_names_lxml_and_still_reads_feeds(pyz, tmp_path):
    place = tmp_path / "site"
    shutil.unpack_archive(pyz, place, "zip")
    (place / "lxml" / "wheels.json").write_text('{".cp39-win32.pyd": "lxml.whl"}')
    (tmp_path / "letter.docx").write_bytes(OFFICE_FILES["letter.docx"]())
    (tmp_path / "news.rss").write_text("<rss><channel><item><title>Flour for sale</title></item></channel></rss>")
    env, command = environment("http://unused"), (*BARE_PYTHON, place)
    error = run_daedra(env, "extract", tmp_path / "letter.docx", command=command).stderr
    assert "another platform" in error and "pip install lxml" in error
    assert "Flour for sale" in run_daedra(env, "extract", tmp_path / "news.rss", command=command).stdout


@pytest.mark.packaging
@pytest.mark.parametrize("zipped", [False, True])
def test_a_copy_under_another_package_works(pyz, web, tmp_path, zipped):
    place = tmp_path / "site"
    with zipfile.ZipFile(pyz) as archive:
        # daedra is copied as source alone. Its dependencies keep their bytecode, which saves most of this test's time.
        left_out = re.compile(r"\.dist-info|^(daedra/.*|__main__)\.pyc$")
        archive.extractall(place, [name for name in archive.namelist() if not left_out.search(name)])
    (place / "app" / "_vendor").mkdir(parents=True)
    (place / "daedra").rename(place / "app" / "_vendor" / "daedra")
    for package in ("app", "app/_vendor"):
        (place / package / "__init__.py").touch()
    (place / "__main__.py").write_text("from app._vendor.daedra.cli import main\nraise SystemExit(main())\n")
    assert_works((*BARE_PYTHON, shutil.make_archive(place, "zip", place) if zipped else place), web, tmp_path)


@pytest.mark.packaging
def test_the_wheel_holds_the_whole_package_and_nothing_else(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "*.egg-info"))
    subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
    packed = {name for name in zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist() if ".dist-info" not in name}
    assert packed == {path.relative_to(source).as_posix() for path in (source / "daedra").rglob("*") if path.is_file()}


def test_importing_starts_no_thread_opens_no_socket_and_writes_no_file():
    script = f"""
import os, sys, threading
sys.path.insert(0, {str(ROOT)!r})
events = []
def audit(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("socket.", "sqlite3.", "os.mkdir")):
        events.append(event)
sys.addaudithook(audit)
from daedra import *
Client()
print(events, threading.active_count())
"""
    assert run_daedra({}, "-B", "-c", script, command=BARE_PYTHON).stdout == "[] 1\n"


def test_the_lowest_environment_pins_the_floor_of_every_dependency():
    config = configparser.ConfigParser()
    config.read([ROOT / "setup.cfg", ROOT / "tox.ini"], encoding="utf-8")
    floors = re.findall(r"([\w-]+)(?:\[.*\])?>=([\d.]+)", config["options"]["install_requires"])
    pins = dict(line.split("==") for line in config["testenv:lowest"]["deps"].split() if "==" in line)
    assert {name: (floor + ".0.0").split(".")[:3] for name, floor in floors} == {
        name: (pin + ".0.0").split(".")[:3] for name, pin in pins.items()
    }


@pytest.mark.parametrize(("args", "package"), [(("search", "tides"), "requests"), (("extract", "-"), "beautifulsoup4")])
def test_a_missing_dependency_is_named(args, package):
    done = run_daedra(
        environment("http://unused"), *args, command=(sys.executable, "-S", "-m", "daedra"), input=ARTICLE
    )
    assert (done.returncode, f"pip install {package}" in done.stderr) == (1, True)
