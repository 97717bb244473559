"""From launch to the answer to tools/list, beside a peer. No tool is called. Linux only.

python -m benchmarks.startup /path/to/ddgs mcp
"""

import json
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.mcp.servers import rpc
from tests.support.web import environment

RUNS = 15
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
MESSAGES = [rpc("initialize", 1, **HELLO), rpc("notifications/initialized", None), rpc("tools/list", 2)]


def launch(command):
    """Seconds and peak MB."""
    env = environment("http://127.0.0.1:9")
    del env["PYTHONPATH"], env["DAEDRA_STATE_DIR"]
    started = time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, text=True, **pipes) as process:
        for message in MESSAGES:
            print(json.dumps(message), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline()) if "id" in message else None
        seconds = time.perf_counter() - started
        if not answer["result"]["tools"]:
            sys.exit(f"{command} lists no tools")
        kilobytes = int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])
        process.kill()
    return seconds, kilobytes / 1024


def main(peer):
    commands = {"daedra serve": [Path(sys.executable).with_name("daedra"), "serve"], "peer": peer}
    runs = [{name: launch(command) for name, command in commands.items() if command} for _ in range(RUNS)]
    medians = {name: statistics.median(run[name][0] for run in runs) for name in runs[0]}
    for name, seconds in medians.items():
        ratio = seconds / medians["daedra serve"]
        print(f"{name:14} {seconds * 1000:6.0f} ms  {ratio:5.1f}x  {max(run[name][1] for run in runs):5.1f} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
