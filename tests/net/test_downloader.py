"""What the retry loop promises to any policy. The default policy's delays are tested through `fetch`."""

from contextlib import contextmanager

import pytest

from daedra import Settings
from daedra.errors import HttpError, RefusedError
from daedra.net.downloader import Downloader, DownloadPolicy
from daedra.net.messages import Request
from daedra.net.transport import Transport
from daedra.runtime.deadline import Deadline


class RecordingPolicy(DownloadPolicy):
    def __init__(self, max_retries=None):
        super().__init__(max_retries)
        self.events = []

    def check_url(self, url):
        self.events.append(f"check {url.rpartition('/')[2]}")
        if url.endswith("/forbidden"):
            raise RefusedError("forbidden")

    @contextmanager
    def attempt(self, deadline):
        self.events.append("attempt")
        try:
            yield deadline
        except HttpError as error:
            self.events.append(f"failed with {error.status}")
            raise

    def wait_before_redirect(self, deadline):
        self.events.append("wait")

    def retry_delay(self, error, attempts, deadline):
        return 0 if error.transient else None


@pytest.fixture
def download():
    transport = Transport(Settings())
    downloader = Downloader(transport, lambda reply: HttpError("failed", reply.status))
    yield lambda url, policy: downloader.download(Request(url), Deadline(20), policy)
    transport.close()


def test_the_policy_sees_every_attempt_failure_and_redirect(serve, download):
    statuses = [503, 200]
    server = serve(lambda ex: ex.redirect("/new") if ex.path == "/old" else ex.reply("ok", status=statuses.pop(0)))
    policy = RecordingPolicy()
    assert download(f"{server.url}/old", policy).body == b"ok"
    one_attempt = ["attempt", "check new", "wait"]
    assert policy.events == ["check old", *one_attempt, "failed with 503", *one_attempt]


@pytest.mark.parametrize(("status", "max_retries", "requests"), [(503, 0, 1), (503, 2, 3), (404, 2, 1)])
def test_retrying_ends_at_the_limit_or_when_the_policy_gives_up(serve, download, status, max_retries, requests):
    server = serve(lambda exchange: exchange.reply(status=status))
    with pytest.raises(HttpError) as caught:
        download(server.url, RecordingPolicy(max_retries))
    assert (caught.value.status, len(server.requests)) == (status, requests)


@pytest.mark.parametrize(("path", "requested"), [("/forbidden", []), ("/old", ["/old"])])
def test_a_forbidden_address_is_never_requested(serve, download, path, requested):
    server = serve(lambda exchange: exchange.redirect("/forbidden"))
    with pytest.raises(RefusedError):
        download(server.url + path, RecordingPolicy())
    assert [request.path for request in server.requests] == requested
