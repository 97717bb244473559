"""Pages of generated manuals and API references, which are labelled by their generator's main element.

Each manual is a folder of HTML files, such as those that Debian's openjdk-17-doc, libeigen3-doc, python3.11-doc and
postgresql-doc-15 install, or that `cargo doc` writes.
"""

import random
import re

from .samples import Sample

#: The links that generators repeat beside each entry.
CONTROL = re.compile(r"(?:[\d.]+ (?:\(const: [\w.]+\) )?· )?(?:Source|\[source\]|§|¶|Expand description)(?: §)?")
MAX_BYTES = 150_000
# These hold source code, or lists of where a name is used.
_NOT_REFERENCE = re.compile(r"/(?:src|src-html|class-use|_modules|index-files)/|(?:_source|-members|-use)\.html")
_MIN_BYTES = 3000


def samples(folder, count):
    """A seeded choice of the manual's pages."""
    paths = sorted(path for path in folder.rglob("*.html") if not _NOT_REFERENCE.search(path.as_posix()))
    paths = [path for path in paths if _MIN_BYTES < path.stat().st_size < MAX_BYTES]
    for path in random.Random(0).sample(paths, min(count, len(paths))):
        yield Sample(str(path), "references", "reference", None, str(folder), path, "utf-8", None)


def is_main_element(node):
    """Javadoc, rustdoc, mdBook and Sphinx declare it. Doxygen and DocBook give it a class."""
    if node.tag == "main" or node.attrs.get("role") == "main":
        return True
    return node.attrs.get("class") in ("contents", "headertitle", "chapter", "sect1", "refentry", "appendix", "part")
