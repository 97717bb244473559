"""Run the scenarios of the official conformance suite that apply to a server with tools only: `tox -e conformance`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.mcp.servers import Web, http_process
from tests.support.loopback import LoopbackServer
from tests.support.web import environment

SUITE = ["npx", "-y", "@modelcontextprotocol/conformance@0.2.0-alpha.12", "server"]
SCENARIOS = {
    "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
    "2026-07-28": [
        "server-stateless",
        "caching",
        "tools-list",
        "http-header-validation",
        "dns-rebinding-protection",
        "server-sse-multiple-streams",
    ],
}
# These checks need the suite's own test tools, or prompts or resources.
NOT_APPLICABLE = [
    "server-stateless:sep-2575-server-rejects-undeclared-capability",
    "server-stateless:sep-2575-missing-capability-http-400",
    "server-stateless:sep-2575-http-server-no-independent-requests-on-stream",
    "server-stateless:sep-2575-server-no-log-without-loglevel",
    *(f"caching:sep-2549-{name}-list-caching-hints" for name in ("prompts", "resources", "resources-templates")),
]


def main():
    failed = []
    with (
        LoopbackServer(Web()) as web,
        http_process(environment(web.url)) as (_, url),
        tempfile.TemporaryDirectory() as folder,
    ):
        baseline = Path(folder, "baseline.yml")
        baseline.write_text("server:\n" + "".join(f"  - {check}\n" for check in NOT_APPLICABLE))
        for revision, scenarios in SCENARIOS.items():
            for scenario in scenarios:
                flags = ["--url", url, "--spec-version", revision, "--scenario", scenario]
                if subprocess.run([*SUITE, *flags, "--expected-failures", baseline], cwd=folder).returncode:
                    failed.append(f"{revision} {scenario}")
    print(f"Failed: {', '.join(failed)}" if failed else "Every scenario passed.")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
