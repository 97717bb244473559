"""What `import lxml` runs in daedra.pyz, where this file is lxml/__init__.py.

Python cannot load native code from a zip. So lxml's wheels lie beside this file; the one that suits the running Python
is unpacked into the user's cache folder, and the real package takes this module's place.
"""

import atexit
import io
import json
import os
import shutil
import sys
import tempfile
import zipfile
from importlib import import_module, resources
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from importlib.util import module_from_spec
from pathlib import Path

BUNDLED = resources.files(__name__)
# The archive or folder that holds this package.
OWN_LOCATION = Path(__file__).parent.parent


def suitable_wheel() -> str | None:
    wheel_of_suffix: dict[str, str] = json.loads(BUNDLED.joinpath("wheels.json").read_bytes())
    return next((wheel_of_suffix[suffix] for suffix in EXTENSION_SUFFIXES if suffix in wheel_of_suffix), None)


def unpack(wheel: str, parent: Path) -> Path:
    folder = parent / wheel.removesuffix(".whl")
    if folder.is_dir():
        return folder
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The folder gets its name only once it is complete, so that no other process loads half of it.
    incomplete = Path(tempfile.mkdtemp(dir=parent))
    try:
        zipfile.ZipFile(io.BytesIO(BUNDLED.joinpath(wheel).read_bytes())).extractall(incomplete)
        incomplete.rename(folder)
    except OSError:
        shutil.rmtree(incomplete, ignore_errors=True)
        if not folder.is_dir():
            raise
    return folder


def unpack_anywhere(wheel: str) -> Path:
    try:
        cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
        return unpack(wheel, Path(cache, "daedra", "packages"))
    except (OSError, RuntimeError):
        # Service accounts often have no home, or one that is read-only.
        temporary = tempfile.mkdtemp(prefix="daedra-")
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
        return unpack(wheel, Path(temporary))


def load_from(folders: list[str]) -> bool:
    spec = PathFinder.find_spec("lxml", folders)
    if spec is None or spec.loader is None:
        return False
    module = sys.modules["lxml"] = module_from_spec(spec)
    spec.loader.exec_module(module)
    import_module("lxml.etree")
    return True


def load() -> None:
    if load_from([folder for folder in sys.path if Path(folder).resolve() != OWN_LOCATION.resolve()]):
        return
    wheel = suitable_wheel()
    if wheel is None:
        raise ImportError("the copy in daedra.pyz was built for another platform or Python version", name="lxml")
    try:
        load_from([str(unpack_anywhere(wheel))])
    except (OSError, ImportError) as error:
        raise ImportError(f"the copy in daedra.pyz cannot be unpacked and loaded: {error}", name="lxml") from error


load()
