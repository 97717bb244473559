"""Build daedra.pyz: one file that searches, reads HTML and PDF, crawls and serves MCP on a bare Python 3.10+."""

import argparse
import compileall
import configparser
import re
import shutil
import subprocess
import sys
import tempfile
import zipapp
from pathlib import Path
from py_compile import PycInvalidationMode

ROOT = Path(__file__).resolve().parent.parent
OLDEST_PYTHON = "3.10"
PURE_PYTHON = ("requests", "urllib3", "beautifulsoup4", "protego", "pypdf")
# pip judges environment markers by the running Python, so it would miss what only 3.10 needs.
NEEDED_BY_OLDEST = ("typing_extensions",)
MAIN = "import sys\n\nfrom daedra.cli import main\n\nsys.exit(main())\n"


def requirements() -> list[str]:
    """The version ranges of setup.cfg, without extras, which bring native code."""
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg", encoding="utf-8")
    declared = [re.sub(r"\[.*\]", "", line) for line in config["options"]["install_requires"].split()]
    return [line for line in declared if line.startswith(PURE_PYTHON)] + list(NEEDED_BY_OLDEST)


def build(target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        pure_wheels = ["--only-binary=:all:", "--platform=any", "--implementation=py", "--abi=none"]
        install = ["install", "--quiet", "--no-compile", f"--target={stage}", f"--python-version={OLDEST_PYTHON}"]
        subprocess.run([sys.executable, "-m", "pip", *install, *pure_wheels, *requirements()], check=True)
        shutil.rmtree(stage / "bin", ignore_errors=True)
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
    target = parser.parse_args().target
    build(target)
    print(f"{target}: {target.stat().st_size / 1e6:.1f} MB")
