"""A client that was used before a fork."""

import os
import sys

import pytest

from tests.support.web import environment, run_daedra

SCRIPT = """
import multiprocessing, sys, daedra

client = daedra.Client(daedra.Settings.from_env(shared_state=True))
client.fetch(sys.argv[1] + "/parent")
client.info()

def read(number):
    return client.fetch(f"{sys.argv[1]}/{number}", timeout=20).content, client.info()["state"]["trouble"]

# As if another thread were in the middle of a request.
with client._web._lock, multiprocessing.get_context("fork").Pool(4) as pool:
    outcomes = pool.map_async(read, range(40), chunksize=1).get(60)
assert [text for text, _ in outcomes] == [f"/{number}" for number in range(40)]
assert not any(trouble for _, trouble in outcomes)
assert read("after")[0] == "/after"
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_children_share_no_connection_or_lock_with_their_parent(serve, tmp_path):
    server = serve(lambda exchange: exchange.reply(exchange.path, "text/plain"))
    env = environment(server.url, DAEDRA_ALLOW_PRIVATE="1", DAEDRA_STATE_DIR=str(tmp_path))
    done = run_daedra(env, "-c", SCRIPT, server.url, command=(sys.executable,))
    assert done.returncode == 0, done.stderr
    parent, *children, parent_again = (request.port for request in server.requests)
    assert parent == parent_again and parent not in children
