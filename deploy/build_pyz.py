"""Build daedra.pyz: one file that searches, reads pages and documents, crawls and serves MCP on a bare Python 3.10+."""

import argparse
import compileall
import configparser
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipapp
import zipfile
from collections.abc import Sequence
from pathlib import Path
from py_compile import PycInvalidationMode

ROOT = Path(__file__).resolve().parent.parent
OLDEST_PYTHON = "3.10"
RUNNING_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# pip judges environment markers by the running Python, so it would miss what only 3.10 needs.
NEEDED_BY_OLDEST = "typing_extensions"
MAIN = "import sys\n\nfrom daedra.cli import main\n\nsys.exit(main())\n"


def requirements() -> dict[str, str]:
    """The version ranges of setup.cfg by package name, without extras, which bring native code."""
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg", encoding="utf-8")
    declared = [re.sub(r"\[.*\]", "", line) for line in config["options"]["install_requires"].split()]
    return {re.split("[<>=]", line)[0]: line for line in declared}


def pip(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "pip", *arguments, "--quiet", "--only-binary=:all:"], check=True)


def add_pure_packages(stage: Path) -> None:
    pure = requirements()
    del pure["lxml"]
    install = ["install", "--no-compile", f"--target={stage}", f"--python-version={OLDEST_PYTHON}"]
    install += ["--platform=any", "--implementation=py", "--abi=none"]
    # python-docx depends on lxml, which has no pure wheel.
    pip(*install, "--no-deps", pure.pop("python-docx"))
    pip(*install, *pure.values(), NEEDED_BY_OLDEST)
    shutil.rmtree(stage / "bin", ignore_errors=True)


def add_lxml(stage: Path, pythons: Sequence[str], platform: str | None) -> None:
    """lxml's wheels, an index of them by the file suffix of their native modules, and the code that loads one."""
    folder = stage / "lxml"
    download = ["download", "--no-deps", f"--dest={folder}", *([f"--platform={platform}"] if platform else [])]
    for python in pythons:
        pip(*download, f"--python-version={python}", requirements()["lxml"])
    wheel_of_suffix = {}
    for wheel in folder.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                if name.startswith("lxml/etree.") and name.endswith((".so", ".pyd")):
                    wheel_of_suffix[name.removeprefix("lxml/etree")] = wheel.name
    (folder / "wheels.json").write_text(json.dumps(wheel_of_suffix), encoding="utf-8")
    shutil.copy(ROOT / "deploy" / "lxml_loader.py", folder / "__init__.py")


def build(target: Path, pythons: Sequence[str] = (RUNNING_PYTHON,), platform: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        add_pure_packages(stage)
        add_lxml(stage, pythons, platform)
        shutil.copytree(ROOT / "daedra", stage / "daedra", ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "LICENSE", stage / "daedra")
        (stage / "__main__.py").write_text(MAIN, encoding="utf-8")
        # Python caches no bytecode for a zip. Another version than this one ignores these files and reads the source.
        compileall.compile_dir(
            stage, quiet=1, legacy=True, stripdir=folder, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH
        )
        zipapp.create_archive(stage, target, interpreter="/usr/bin/env python3", compressed=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", type=Path, default=Path("daedra.pyz"))
    parser.add_argument(
        "--python", action="append", metavar="3.X", help="carry lxml for this version (repeatable; default: this one)"
    )
    parser.add_argument("--platform", help="carry lxml for this wheel platform, such as win_amd64 (default: this one)")
    args = parser.parse_args()
    build(args.target, args.python or [RUNNING_PYTHON], args.platform)
    print(f"{args.target}: {args.target.stat().st_size / 1e6:.1f} MB")
