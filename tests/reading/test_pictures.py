"""Pictures of images and PDFs, through the library, the commands and MCP."""

import base64
import io
import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from daedra import Client, Settings
from daedra.errors import ConfigError, DaedraError
from daedra.formats import drawing
from daedra.mcp.dispatcher import Dispatcher
from daedra.mcp.jsonrpc import read_request
from daedra.mcp.toolbox import Toolbox
from tests.support.pdf import pdf
from tests.support.web import environment, run_daedra, settings_for

Image = pytest.importorskip("PIL.Image")
pytest.importorskip("pypdfium2")

RED, BLUE = (255, 0, 0), (0, 0, 255)
REPORT = pdf(b"1 0 0 rg 0 0 900 900 re f", b"0 0 1 rg 0 0 900 900 re f")


def file_of(image, kind):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def colour_of(body):
    return Image.open(io.BytesIO(body)).convert("RGB").getpixel((20, 20))


@pytest.fixture
def files():
    return {"/report.pdf": REPORT, "/logo": file_of(Image.new("RGB", (40, 30), RED), "png"), "/notes": b"Plain words."}


@pytest.fixture
def site(serve, files):
    def respond(exchange):
        if exchange.path == "/moved":
            return exchange.reply(b'<meta http-equiv="refresh" content="0; url=/report.pdf">')
        if exchange.path == "/private":
            return exchange.reply(files["/logo"], status=200 if exchange.headers["X-Key"] == "k" else 401)
        return exchange.reply(files[exchange.path], "application/octet-stream")

    return serve(respond)


@pytest.fixture
def client(site):
    with Client(settings_for(site.url, DAEDRA_ALLOW_PRIVATE="1")) as client:
        yield client


def test_an_image_is_given_as_it_is_and_with_a_login(client, site, files):
    picture = client.picture(f"{site.url}/private", headers={"X-Key": "k"})
    assert (picture.body, picture.content_type, picture.width, picture.height) == (files["/logo"], "image/png", 40, 30)
    with pytest.raises(DaedraError, match="401"):
        client.picture(f"{site.url}/private")


def test_pages_of_a_pdf_are_drawn_side_by_side(client, site):
    calls = [("/moved", 1), ("/report.pdf", 2), ("/report.pdf#page=2", 1)]
    with ThreadPoolExecutor() as pool:
        pictures = list(pool.map(lambda call: client.picture(site.url + call[0], page=call[1]), calls))
    assert [colour_of(picture.body) for picture in pictures] == [RED, BLUE, BLUE]
    assert pictures[1].notes == ("This is page 2 of 2.",)
    assert max(pictures[0].width, pictures[0].height) == drawing.MODEL_MAX_SIDE


@pytest.mark.parametrize(
    ("path", "page", "message"),
    [("/report.pdf", 3, "the last is 2"), ("/logo", 2, "no page 2"), ("/logo", 0, "page"), ("/notes", 1, "plain text")],
)
def test_what_has_no_picture_says_why(client, site, path, page, message):
    with pytest.raises(DaedraError, match=message):
        client.picture(site.url + path, page=page)


def test_the_guard_holds(site):
    with Client(Settings()) as client, pytest.raises(DaedraError) as raised:
        client.picture(f"{site.url}/logo")
    assert raised.value.kind == "refused"


def test_without_the_extra_the_error_gives_the_command(client, site, monkeypatch):
    monkeypatch.setattr(drawing, "find_spec", lambda name: None)
    assert client.picture(f"{site.url}/logo").width == 40
    with pytest.raises(ConfigError, match="pip install pypdfium2 Pillow"):
        client.picture(f"{site.url}/report.pdf")


def test_over_mcp_a_picture_is_scaled_and_counted_apart_from_the_text(site, files):
    files["/noise"] = file_of(Image.frombytes("RGB", (2000, 1000), random.Random(1).randbytes(6_000_000)), "jpeg")
    files["/cut"] = files["/noise"][:2000]
    toolbox = Toolbox(settings_for(site.url, DAEDRA_ALLOW_PRIVATE="1"))

    def visit(path, **arguments):
        return toolbox.call("visit_page", {"url": site.url + path, "picture": True, **arguments}, None, None)

    result = visit("/noise")
    assert "scaled down from 2000 x 1000" in result.text
    assert Image.open(io.BytesIO(result.picture.body)).width == result.picture.width <= drawing.MODEL_MAX_SIDE
    assert 100_000 < len(result.picture.body) <= drawing.MODEL_MAX_BYTES
    assert visit("/cut").failed
    assert "one page" in visit("/report.pdf", pages="1-2").text
    assert "query applies to text" in visit("/report.pdf", query="tides").text
    toolbox.close()


@pytest.mark.parametrize("command", ["fetch", "extract"])
def test_the_commands_save_a_picture(site, tmp_path, command):
    (tmp_path / "report.pdf").write_bytes(REPORT)
    source = f"{site.url}/report.pdf" if command == "fetch" else str(tmp_path / "report.pdf")
    saved = tmp_path / "page.png"
    done = run_daedra(
        environment(site.url, DAEDRA_ALLOW_PRIVATE="1"),
        command,
        source,
        "--picture",
        str(saved),
        "--pages",
        "2",
        "-f",
        "json",
    )
    assert json.loads(done.stdout)["content_type"] == "image/png"
    assert colour_of(saved.read_bytes()) == BLUE


def test_a_local_file_is_shown_only_for_a_path_or_below_a_permitted_folder(client, tmp_path):
    file = tmp_path / "report.pdf"
    file.write_bytes(REPORT)
    assert colour_of(client.picture(file).body) == RED
    with pytest.raises(DaedraError, match="names a file"):
        client.picture(file.as_uri())
    arguments = {"url": f"{file.as_uri()}#page=2", "picture": True}
    assert Toolbox(Settings()).call("visit_page", arguments, None, None).failed
    result = Toolbox(Settings(folders=(str(tmp_path),))).call("visit_page", arguments, None, None)
    assert colour_of(result.picture.body) == BLUE


def test_the_reply_of_the_server_has_image_content(site):
    toolbox = Toolbox(settings_for(site.url, DAEDRA_ALLOW_PRIVATE="1"))
    params = {"name": "visit_page", "arguments": {"url": f"{site.url}/logo", "picture": True}}
    reply = Dispatcher(toolbox).answer(
        read_request({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    )
    text, image = reply["result"]["content"]
    assert (text["text"], image["type"], image["mimeType"]) == ("A picture of 40 x 30 pixels.", "image", "image/png")
    assert colour_of(base64.b64decode(image["data"])) == RED
    toolbox.close()
