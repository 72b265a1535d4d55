"""`rubricate serve`, through a browser, Gradio's client and an MCP client."""

import base64
import json
import socket
import time
from contextlib import closing
from types import SimpleNamespace

import anyio
import httpx
import openpyxl
import pytest

from rubricate.app.server import remove_older
from tests.support.documents import DOCUMENTS, WIND
from tests.support.paths import ROOT
from tests.support.processes import free_port, start
from tests.support.servers import QuietHandler, serve

pytestmark = pytest.mark.slow

HANDBOOK = (ROOT / "examples/handbook.md").read_text()


@pytest.fixture(scope="module")
def app(ready, tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("app")
    process = start(["-m", "rubricate", "serve", "--port", port, "--max-upload-mb", 1], {"TMPDIR": str(folder)})
    assert any(f"rubricate is at http://127.0.0.1:{port}/" in line for line in process.stdout), process.stderr.read()
    yield SimpleNamespace(url=f"http://127.0.0.1:{port}", port=port, folder=folder)
    process.terminate()
    process.communicate(timeout=60)
    assert not list(folder.glob("rubricate-*"))


def test_the_page_gives_the_report_names_a_broken_file_and_asks_no_other_host(app, browser, tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 cut")
    with closing(browser.new_page()) as page:
        elsewhere = []
        page.route(
            lambda url: not url.startswith(app.url), lambda route: (elsewhere.append(route.request.url), route.abort())
        )
        page.goto(app.url)
        page.locator("input[type=file]").first.set_input_files([tmp_path / "broken.pdf", ROOT / "examples/episode.srt"])
        page.get_by_text("episode").first.wait_for()
        page.get_by_label("Chapters of").check()
        page.get_by_role("button", name="Run").click()
        report = page.frame_locator("iframe[title=Report]")
        report.locator(".title").first.click(timeout=120_000)
        page.keyboard.type("Mine")
        page.keyboard.press("Enter")
        report.locator(".outline a").last.click()
        assert report.locator(".chapters pre").text_content().startswith("0:00 Mine\n")
        assert "broken.pdf" in page.text_content("#faults") and elsewhere == []
        assert not list(app.folder.rglob("episode.srt"))
        with page.expect_download() as download:
            page.locator("a[download='chapters.xlsx']").click()
        download.value.save_as(tmp_path / "out.xlsx")
        assert openpyxl.load_workbook(tmp_path / "out.xlsx").active.max_row > 4
        page.get_by_label("Sections of").check()
        page.get_by_role("button", name="Run").click()
        page.locator("a[download='sections.xlsx']").wait_for()


def test_the_api_takes_text_and_files_but_reads_no_path(app):
    from gradio_client import Client

    with closing(Client(app.url, verbose=False, analytics_enabled=False)) as client:
        content = base64.b64encode(DOCUMENTS["pdf"]).decode()
        (paper,) = json.loads(client.predict(file_name="a.pdf", file_base64=content, labels="wind", api_name="/find"))[
            "documents"
        ]
        assert WIND in paper["findings"][0]["passages"][0]["text"]
        path = str(ROOT / "examples/abstract.txt")
        (named,) = json.loads(client.predict(text=path, file_name=path, api_name="/roles"))["documents"]
        assert [sentence["text"] for sentence in named["sentences"]] == [path]
        with pytest.raises(Exception, match="Base64"):
            client.predict(file_base64=path, api_name="/sections")


def test_an_assistant_gets_an_outline_and_then_one_section(app):
    from mcp import ClientSession
    from mcp.client.streamable_http import streamable_http_client

    async def converse():
        async with (
            streamable_http_client(f"{app.url}/gradio_api/mcp/") as (read, write, _),
            ClientSession(read, write) as session,
        ):
            await session.initialize()
            tools = {tool.name for tool in (await session.list_tools()).tools}
            outline = (await session.call_tool("outline", {"text": HANDBOOK})).content[0].text
            (document,) = json.loads(outline)["documents"]
            (number,) = (one["number"] for one in document["sections"] if one["title"] == "Sickness")
            asked = [{"document": key, "number": number} for key in (document["document"], "guess")]
            return tools, outline, [await session.call_tool("read_section", one) for one in asked]

    with anyio.from_thread.start_blocking_portal() as portal:
        tools, outline, (section, refusal) = portal.call(converse)
    assert (
        tools == {"outline", "read_section", "sections", "chapters", "roles", "find"}
        and "Ring the office" not in outline
    )
    assert "Ring the office" in section.content[0].text and refusal.isError


def test_a_file_that_a_request_names_is_never_fetched(app):
    class Counting(QuietHandler):
        def do_GET(self):
            self.server.asked = True
            self.reply(b"A secret.")

    with serve(Counting, asked=False) as other:
        for number, path in enumerate((f"{other.url}/a.txt", str(ROOT / "examples/abstract.txt"))):
            files = [{"path": path, "meta": {"_type": "gradio.FileData"}}]
            request = {"data": [files, "", "roles", ""], "fn_index": 0, "session_hash": f"s{number}"}
            httpx.post(f"{app.url}/gradio_api/queue/join", json=request).raise_for_status()
            answer = httpx.get(f"{app.url}/gradio_api/queue/data?session_hash=s{number}", timeout=30).text
            assert '"success":false' in answer and "Falls" not in answer
        assert not other.asked


def test_it_refuses_a_large_upload_and_another_sites_page(app):
    assert httpx.post(f"{app.url}/gradio_api/upload", files={"files": ("a.txt", bytes(1_100_000))}).status_code == 413
    for headers in ({"Host": "example.org"}, {"Origin": "https://example.org"}):
        assert httpx.get(f"{app.url}/config", headers=headers).status_code == 403
    config = httpx.get(f"{app.url}/config").json()
    assert config["analytics_enabled"] is False
    with socket.socket() as probe:  # taken only on the first loopback address
        probe.bind(("127.0.0.2", app.port))


def test_uploads_are_removed_once_they_are_old(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/upload.txt").write_text("A.")
    remove_older(tmp_path, 600)
    assert (tmp_path / "a/upload.txt").exists()
    time.sleep(0.05)
    remove_older(tmp_path, 0)
    assert not list(tmp_path.rglob("*.txt"))
