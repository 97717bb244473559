"""A rendered page on a warm browser, beside a bare Playwright script. Run: python -m benchmarks.rendering

Each reader opens a fresh context, and the figures are medians of interleaved rounds. A script that is told which
element to wait for is the fastest: daedra must wait a little longer to see that the text has stopped changing.
"""

import socket
import statistics
import time

from playwright.sync_api import sync_playwright

from daedra import Client, Settings
from daedra.reading.routes.browser.program import find_program, isolation_flags
from tests.support.browser import PROSE, app, site
from tests.support.loopback import LoopbackServer

ROUNDS = 11
FILES = {
    "/": app("", '<script src="/app.js"></script>'),
    "/app.js": "fetch('/data').then(reply => reply.json()).then(rows => show(rows.join('</p><p>')))",
    "/data": lambda exchange: exchange.pause(0.1) or exchange.reply([f"{number}: {PROSE}" for number in range(200)]),
}


def bare(browser, url, wait):
    context = browser.new_context()
    page = context.new_page()
    page.goto(url, wait_until="commit")
    wait(page)
    html = page.content()
    context.close()
    return html


def main():
    program = find_program(None)
    settings = Settings(browser=program, allow_private=True, cache_bytes=0)
    with (
        LoopbackServer(site(FILES)) as server,
        socket.socket() as dead_proxy,
        Client(settings) as client,
        sync_playwright() as driver,
    ):
        dead_proxy.bind(("127.0.0.1", 0))
        # The bare script reaches the test server directly, and nothing else.
        flags = [
            f"{flag};127.0.0.1:{server.server_port}" if "bypass" in flag else flag
            for flag in isolation_flags(dead_proxy.getsockname()[1])
        ]
        browser = driver.chromium.launch(executable_path=program, args=flags)
        readers = {
            "daedra": lambda: client.fetch(server.url).content,
            "Playwright, waiting for the network to be idle": lambda: bare(
                browser, server.url, lambda page: page.wait_for_load_state("networkidle")
            ),
            "Playwright, told which element to wait for": lambda: bare(
                browser, server.url, lambda page: page.wait_for_selector("h1")
            ),
        }
        seconds = {name: [] for name in readers}
        for _ in range(ROUNDS + 1):
            for name, read in readers.items():
                started = time.perf_counter()
                assert f"199: {PROSE}" in read()
                seconds[name].append(time.perf_counter() - started)
    # The first round warms the browsers.
    medians = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    for name, median in medians.items():
        print(f"{name:48} {median * 1000:6.0f} ms   daedra takes {medians['daedra'] / median:.2f} times that")


if __name__ == "__main__":
    main()
