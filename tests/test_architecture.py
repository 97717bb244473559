"""The rules of docs/architecture.md."""

import ast
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.support.web import ROOT

# A part may import only those after it.
LAYERS = [
    "__main__",
    "cli",
    "mcp",
    "__init__",
    "api",
    "client",
    "checking",
    "site_search",
    "mirror",
    "crawling",
    "reading",
    "searching",
    "backends",
    "excerpts",
    "formats",
    "markdown",
    "services",
    "net",
    "models",
    "text",
    "runtime",
]
# Any part may import these.
SHARED = ["errors", "settings", "version"]
SOURCES = {path.relative_to(ROOT): path.read_text(encoding="utf-8") for path in (ROOT / "daedra").rglob("*.py")}


@cache
def tree_of(path):
    return ast.parse(SOURCES[path])


def imports(path):
    for node in ast.walk(tree_of(path)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level or not node.module.startswith("daedra"), f"{path} could not be vendored"
            module = resolve_name("." * node.level + (node.module or ""), ".".join(path.parent.parts))
            yield from (f"{module}.{alias.name}" for alias in node.names)


def with_packages(name):
    parts = name.split(".")
    return {".".join(parts[:length]) for length in range(1, len(parts) + 1)}


def part_of(path):
    return path.parts[1].removesuffix(".py")


def test_every_folder_and_loose_module_has_its_place():
    assert {part_of(path) for path in SOURCES} == {*LAYERS, *SHARED}


def test_imports_run_one_way():
    upward = []
    for path in SOURCES:
        # The shared modules may themselves use the shared values, and nothing above them.
        own_layer = LAYERS.index("models" if part_of(path) in SHARED else part_of(path))
        above = tuple(f"daedra.{part}." for part in LAYERS[:own_layer])
        upward += [(path.as_posix(), name) for name in imports(path) if f"{name}.".startswith(above)]
    assert upward == []


def test_no_module_is_in_an_import_cycle():
    """Imports inside functions and under `if TYPE_CHECKING` count too."""
    paths = {".".join(path.with_suffix("").parts).removesuffix(".__init__"): path for path in SOURCES}
    needs = {module: set() for module in paths}
    for module, path in paths.items():
        for name in imports(path):
            source = name if name in paths else name.rpartition(".")[0]
            # Importing a module first runs its packages, except those that the importer has already entered.
            needs[module] |= {source} | (with_packages(source) - with_packages(module))
    # This raises CycleError, which names the modules.
    TopologicalSorter(needs).prepare()


def test_only_the_adapter_imports_requests_and_only_the_settings_read_the_environment():
    users = {path.as_posix() for path in SOURCES for name in imports(path) if name.startswith(("requests", "urllib3"))}
    assert users == {"daedra/net/adapter.py"}
    readers = {path.as_posix() for path, source in SOURCES.items() if "os.environ" in source or "getenv" in source}
    assert readers == {"daedra/settings/__init__.py"}


def test_backends_know_neither_the_transport_nor_the_cache():
    used = {name for path in SOURCES if path.parts[1] == "backends" for name in imports(path)}
    assert not [
        name for name in used if name.startswith(("daedra.runtime.cache", "daedra.net.transport", "socket", "time."))
    ]


def test_no_two_classes_share_a_name():
    nodes = (node for path in SOURCES for node in tree_of(path).body)
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []
