"""A seeded history of edits, deletions, outages and kills loses no text, and leaves no trace."""

import os
import random
import signal
import sys

import pytest

from tests.cli.test_mirror import ENV, KILLED_COMMAND
from tests.mirror.manual import OUTAGES, Manual, prose
from tests.mirror.mirrors import contents
from tests.support.web import run_daedra

# For a longer search, set MIRROR_SEEDS to the number of seeds.
SEEDS = range(int(os.environ.get("MIRROR_SEEDS", "1")))


def edit(web, choices):
    """Deletions stay few, since a large share is pruned only with `force`."""
    paths = [path for path in web.pages if path != "/docs/"]
    for path in choices.sample(list(web.pages), choices.choice([0, 1, 3, len(web.pages)])):
        title, text = web.pages[path]
        fresh = choices.random()
        web.pages[path] = choices.choice(
            [
                (title, f"{text} {prose(fresh, 1)}"),
                (title, prose(fresh)),
                (prose(fresh, 1)[:20].strip(), text),
                (prose(fresh, 1)[:20].strip(), prose(fresh, 12)[: len(text) + 100].strip()),
            ]
        )
    if choices.random() < 0.5:
        del web.pages[choices.choice(paths)]
    while len(web.pages) < 9 or choices.random() < 0.3:
        name = f"n{choices.getrandbits(24)}"
        web.pages[f"/docs/{name}"] = (f"New {name}", prose(name))


def texts(folder):
    """The last line of each page's file, which is its text, by the file's name."""
    return {name: data.decode().splitlines()[-1] for name, data in contents(folder).items() if name != "index.md"}


def name_of(path):
    return path.strip("/").replace("/", "-") + ".md"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("seed", SEEDS)
def test_no_good_text_is_lost_and_one_healthy_refresh_gives_a_fresh_mirror(serve, tmp_path, seed):
    choices = random.Random(seed)
    folder = tmp_path / "mirror"
    web = Manual(serve, folder)
    options = {"prune": True, "max_pages": 100, "relative_links": True}
    args = ["crawl", f"{web.url}/docs/", "--output", folder, "--prune", "--max-pages", "100", "--relative-links"]
    web.mirror(**options)

    def refresh_and_check(*, is_killed):
        before = texts(folder)
        web.forget_requests()
        if is_killed:
            command = (sys.executable, "-c", KILLED_COMMAND, str(choices.randint(1, 30)))
            assert run_daedra(ENV, *args, command=command).returncode in (0, 1, -signal.SIGKILL)
        else:
            web.mirror(**options)
        after, true_texts = texts(folder), {name_of(path): text for path, (_, text) in web.pages.items()}
        for name, text in before.items():
            if name in true_texts:
                assert after[name] in (text, true_texts[name])
            if after.get(name) != text:
                assert text in web.text(f".daedra/previous/{name}")
        assert all(after[name] == true_texts.get(name) for name in after.keys() - before.keys())

    for number, outage in enumerate(choices.sample(sorted(OUTAGES), len(OUTAGES))):
        edit(web, choices)
        # An outage of a page or two would be, for all that can be seen, their deletion or their change.
        healthy_requests = choices.choice([0, 0, 2, 4])
        web.fail(
            OUTAGES[outage],
            lambda path, limit=healthy_requests: len({*web.asked} & web.pages.keys() - {path}) >= limit,
        )
        for _ in range(choices.randint(1, 2)):
            refresh_and_check(is_killed=choices.random() < 0.2)
        web.recover()
        if choices.random() < 0.3:
            refresh_and_check(is_killed=True)
            edit(web, choices)
        refresh_and_check(is_killed=False)

        fresh = tmp_path / f"fresh-{number}"
        web.client.mirror(f"{web.url}/docs/", fresh, **options)
        mirrored, expected = contents(folder), contents(fresh)
        # The index also tells of this run: the pages that it found gone are among its failures.
        for files in (mirrored, expected):
            files["index.md"] = files["index.md"].partition(b"# Pages")[2].partition(b"\n# Failed")[0]
        assert mirrored == expected
