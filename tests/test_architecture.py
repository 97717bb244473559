"""The rules of docs/architecture.md."""

import ast
from importlib.util import resolve_name

from tests.support.web import ROOT

# A part may import those after it, and the modules that all parts share.
LAYERS = [
    "__main__",
    "cli",
    "mcp",
    "__init__",
    "api",
    "client",
    "crawling",
    "checking",
    "reading",
    "searching",
    "backends",
    "net",
]
SOURCES = {path.relative_to(ROOT): path.read_text(encoding="utf-8") for path in (ROOT / "daedra").rglob("*.py")}


def imports(path):
    for node in ast.walk(ast.parse(SOURCES[path])):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level or not node.module.startswith("daedra"), f"{path} could not be vendored"
            module = resolve_name("." * node.level + (node.module or ""), ".".join(path.parent.parts))
            yield from (f"{module}.{alias.name}" for alias in node.names)


def layer(name):
    return LAYERS.index(name) if name in LAYERS else len(LAYERS)


def test_imports_run_one_way():
    upward = [
        (path.as_posix(), name)
        for path in SOURCES
        for name in imports(path)
        if name.startswith("daedra.") and layer(name.split(".")[1]) < layer(path.parts[1].removesuffix(".py"))
    ]
    assert upward == []


def test_only_the_adapter_imports_requests_and_only_the_settings_read_the_environment():
    users = {path.as_posix() for path in SOURCES for name in imports(path) if name.startswith(("requests", "urllib3"))}
    assert users == {"daedra/net/adapter.py"}
    readers = {path.as_posix() for path, source in SOURCES.items() if "os.environ" in source or "getenv" in source}
    assert readers == {"daedra/settings.py"}


def test_backends_know_neither_the_transport_nor_the_cache():
    used = {name for path in SOURCES if path.parts[1] == "backends" for name in imports(path)}
    assert not [name for name in used if name.startswith(("daedra.cache", "daedra.net.transport", "socket", "time."))]
