"""What the tests of mirrors share."""

import re

from tests.crawling.changing_site import ChangingSite


class MirroredSite(ChangingSite):
    def __init__(self, serve, routes, folder, **settings):
        super().__init__(serve, routes, **settings)
        self.folder = folder

    def mirror(self, root="/", **options):
        self.forget_requests()
        return self.client.mirror(self.url + root, self.folder, **options)

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def names(self):
        return sorted(contents(self.folder))

    def stamps(self):
        """These differ for a file that was written again."""
        files = (path for path in self.folder.iterdir() if path.is_file())
        return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


def contents(folder):
    """Each file's bytes, without the time at which its page was read."""
    files = (path for path in folder.iterdir() if path.name != ".daedra")
    return {path.name: re.sub(rb"(?m)^fetched: .*\n", b"", path.read_bytes()) for path in files}


def counts(result):
    """Those that are not zero."""
    names = ("added", "changed", "unchanged", "gone", "pruned")
    return {name: getattr(result, name) for name in names if getattr(result, name)}


def with_text(html, more):
    return html.replace("</main>", f"{more}</main>")
