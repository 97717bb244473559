"""How often `search_site` answers a question about a real manual within 4,000 characters.

    python -m benchmarks.site_questions [--only tuning] [--misses] [--keep FOLDER]

It serves Debian's python3.11-doc and git-doc on loopback. The questions and their answer markers are model-labelled,
and were written before site search was. A third are kept aside: tune with --only tuning, and quote the others.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from daedra import Client, Settings

MANUALS = {"python": "/usr/share/doc/python3.11/html", "git": "/usr/share/doc/git-doc"}
QUESTIONS = Path(__file__).with_name("site_questions.jsonl")
MAX_LENGTH = 4000


@contextmanager
def served(folder, port=0):
    """The server has a process of its own, so that its CPU time is not counted as ours."""
    command = [sys.executable, "-u", "-m", "http.server", str(port), "--bind", "127.0.0.1", "--directory", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield re.search(r"http://[\d.:]+/", server.stdout.readline())[0]
        finally:
            server.terminate()


def comparable(text):
    """Words and options alone, so that markup makes no difference."""
    return " " + " ".join(re.findall(r"(?:--)?[^\W_]+", text.replace("[no-]", "no-").lower())) + " "


def is_answered(question, results):
    contents = [comparable(result.content) for result in results]
    within_length = sum(len(result.content) for result in results) <= MAX_LENGTH
    return within_length and any(comparable(answer) in text for answer in question["answers"] for text in contents)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=["tuning", "aside"])
    parser.add_argument("--misses", action="store_true", help="list the questions whose answer was not found")
    parser.add_argument("--keep", metavar="FOLDER", help="keep the store here, to spare the next run the crawl")
    args = parser.parse_args()
    questions = [json.loads(line) for line in QUESTIONS.read_text("utf-8").splitlines()]
    outcomes = {name: [] for name in ([args.only] if args.only else ["tuning", "aside"])}
    with tempfile.TemporaryDirectory() as temporary:
        client = Client(Settings(allow_private=True, store_dir=args.keep or temporary))
        for number, (manual, folder) in enumerate(MANUALS.items()):
            # The port is part of a site's address, so a kept store needs the same one each time.
            with served(folder, 48140 + number if args.keep else 0) as root:
                first = client.search_site(root, "first", timeout=1800)
                print(f"{manual}: {first.pages} pages, complete: {first.complete}")
                for question in questions:
                    if question["manual"] == manual and question["set"] in outcomes:
                        results = client.search_site(root, question["question"], max_length=MAX_LENGTH).results
                        outcomes[question["set"]].append(is_answered(question, results))
                        if args.misses and not is_answered(question, results):
                            print(f"    {question['question']}")
    for name, answered in outcomes.items():
        print(f"{name}: {sum(answered)} of {len(answered)} answered within {MAX_LENGTH} characters")


if __name__ == "__main__":
    main()
