"""The CPU time of the first question to a manual, beside that of another checkout of daedra.

    python -m benchmarks.manual /usr/share/doc/postgresql-doc-15/html OTHER_CHECKOUT

The first question downloads, converts, stores and indexes every page. The manual is served on loopback. Both checkouts
run at the same time, each in a process of its own, so that a busy machine slows both alike.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.site_questions import served

THIS_CHECKOUT = Path(__file__).resolve().parent.parent
# Python imports daedra from the folder in which this is run.
FIRST_QUESTION = """
import json, sys, time
from daedra import Client, Settings

root, store = sys.argv[1:]
client = Client(Settings(allow_private=True, store_dir=store, state_dir="off", browser="off"))
started = time.process_time()
response = client.search_site(root, "How do I install it?", timeout=3600)
seconds = time.process_time() - started
print(json.dumps({"seconds": seconds, "pages": response.pages, "notes": response.notes}))
"""


def start(checkout, root, store):
    command = [sys.executable, "-c", FIRST_QUESTION, root, str(store)]
    return subprocess.Popen(command, cwd=checkout, stdout=subprocess.PIPE)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manual", type=Path, help="a folder of HTML, with an index.html")
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    parser.add_argument("--min", type=float, default=0, help="fail if this checkout is not so many times as fast")
    arguments = parser.parse_args()
    if not (arguments.other / "daedra").is_dir():
        parser.error(f"{arguments.other} is no checkout of daedra")

    checkouts = {"this": THIS_CHECKOUT, "other": arguments.other}
    with served(arguments.manual) as root, tempfile.TemporaryDirectory() as stores:
        processes = {name: start(checkout, root, Path(stores, name)) for name, checkout in checkouts.items()}
        outputs = {name: process.communicate()[0] for name, process in processes.items()}
    seconds_per_page = {}
    for name, output in outputs.items():
        if not output:
            sys.exit(f"{checkouts[name]} gave no answer")
        result = json.loads(output)
        print(f"{checkouts[name]}: {result['pages']} pages in {result['seconds']:.1f} s of CPU time", *result["notes"])
        seconds_per_page[name] = result["seconds"] / result["pages"]
    ratio = seconds_per_page["other"] / seconds_per_page["this"]
    print(f"For each page, this checkout is {ratio:.2f} times as fast")
    sys.exit(f"That is below {arguments.min}" if ratio < arguments.min else 0)


if __name__ == "__main__":
    main()
