"""Starts the real `sieva serve`, on loopback, for the tests of all three surfaces."""

import contextlib
import io
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import sync_playwright

SAMPLES = Path(__file__).parents[3] / "samples"
SIEVA = os.environ["SIEVA"]
NASTY = "<img src=x onerror=\"document.title='run'\">"


def archive(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as bundle:
        for name, content in members.items():
            bundle.writestr(name, content)
    return data.getvalue()


@contextlib.contextmanager
def serve(*arguments, **popen):
    """Yields a client with the server's `process`, `url` and `token`."""
    command = [SIEVA, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **popen) as process:
        try:
            line = process.stderr.readline()
            port, token = re.search(r":(\d+)/(?:\?token=(\S+))?", line).groups()
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
                client.process, client.url, client.port, client.token = (
                    process,
                    f"http://127.0.0.1:{port}",
                    int(port),
                    token,
                )
                yield client
        finally:
            process.kill()


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    outside = tmp_path_factory.mktemp("served")
    (outside / "secret.txt").write_text("swordfish")
    root = outside / "orchard"
    shutil.copytree(SAMPLES, root)
    (root / "way out").symlink_to(outside)
    (root / "way out.txt").symlink_to("../secret.txt")
    (root / "bundle.zip").write_bytes(archive({"report.docx": (SAMPLES / "report.docx").read_bytes(), "bad.docx": ""}))
    escaped = NASTY.replace("<", "&lt;")
    (root / f"{NASTY}.html").write_text(
        f"<html><title>{escaped}</title><meta name='{escaped[:8]}' content=x><p>{escaped}"
    )
    (root / "long.txt").write_text("".join(f"line {number}\n" for number in range(40_000)))
    (root / "many").mkdir()
    for number in range(120):
        (root / "many" / f"{number:03}.txt").write_text("x")
    return root


@pytest.fixture(scope="session")
def server(folder):
    with serve(folder) as client:
        yield client


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        assert path, "chromium is not on PATH"
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, server):
    """A page that must log no error and ask nothing of any other origin."""
    page, faults = browser.new_page(base_url=server.url), []
    page.on(
        "console",
        lambda message: message.type == "error" and "status of 4" not in message.text and faults.append(message.text),
    )
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
    yield page
    page.close()
    assert not faults
