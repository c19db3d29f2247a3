"""The installed package, with nothing of the checkout on its path."""

import io
import multiprocessing
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from pathlib import Path

import pytest
import sieva

ROOT = Path(__file__).parents[3]
REPORT = ROOT / "samples/report.docx"


def test_paths_bytes_and_file_objects_read_alike():
    content = REPORT.read_bytes()
    with REPORT.open("rb") as file:
        documents = [sieva.extract(source) for source in [REPORT, str(REPORT), content, memoryview(content), file]]
    assert {document.text for document in documents} == {sieva.text(REPORT)}
    report = pickle.loads(pickle.dumps(documents[0]))
    assert (report.status, report.custom, report.properties["System.Author"]) == (
        "ok",
        {"Project": "Orchard"},
        ["The sieva authors"],
    )
    assert report.properties["System.Document.DateCreated"] == datetime(2027, 1, 2, 9, tzinfo=timezone.utc)
    assert sieva.properties(REPORT).text == "" and sieva.markdown(REPORT).startswith("# Orchard report")


def test_a_scan_is_read_with_the_models_that_an_option_names():
    scan, models = ROOT / "docs/scan.jpg", Path(os.environ["SIEVA_TEST_MODELS"]) / "v6"
    assert sieva.extract(scan).status == "partial"
    assert sieva.markdown(scan, ocr_models=models).startswith("# Winter fares")


def test_a_bad_file_is_a_status_or_an_error_with_its_cause():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as bundle:
        bundle.writestr("empty.docx", "")
    (empty,) = sieva.extract(archive.getvalue()).embedded
    assert (empty.inner, empty.status, empty.warnings[0].message) == (["empty.docx"], "damaged", "the file is empty")
    assert sieva.extract("missing").status == "unreadable"
    for read in [sieva.text, lambda path: list(sieva.chunks(path))]:
        with pytest.raises(sieva.Error, match="No such file"):
            read("missing")
    with pytest.raises(TypeError, match="pasword"):
        sieva.extract(REPORT, pasword="x")


def test_options_chunks_and_scans():
    assert "top secret" not in sieva.text(REPORT, exclude_hidden=True, password=["a", "b"])
    assert next(chunk for chunk in sieva.chunks(REPORT) if "Äpfel" in (chunk.text or "")).locale == "de-DE"
    assert [chunk.value for chunk in sieva.chunks(REPORT, attributes=["System.Title"])] == ["Orchard report"]
    (match,) = sieva.scan(ROOT / "samples/budget.xlsx", sieva.Rules(regex=r"7\.5%")).matches
    assert (match.location.sheet, match.location.cell) == ("Costs", "C4")
    assert sieva.scan(REPORT, "absent").verdict == "clean"


def test_editing(tmp_path):
    path, due = shutil.copy(REPORT, tmp_path), datetime(2027, 3, 1, tzinfo=timezone.utc)
    with sieva.edit(path) as editor:
        editor.properties["System.Author"] = ["Ann", "Bo"]
        editor.custom.update(Due=due, Done=True, Rows=3)
        del editor.custom["Project"]
    assert sieva.properties(path).custom == {"Due": due, "Done": True, "Rows": 3}
    with pytest.raises(ValueError, match="cannot be written"), sieva.edit(path) as editor:
        assert editor.scrub()["System.Author"] == ["Ann", "Bo"]
        editor.properties["System.Size"] = 1
    assert sieva.properties(path).properties["System.Author"] == ["Ann", "Bo"]


def test_threads_and_forks_do_not_mix_up_their_documents():
    texts = [f"document {number}" for number in range(200)]
    sources = [text.encode() for text in texts]
    assert [document.text for document in sieva.extract_many(sources, jobs=4)] == texts
    with multiprocessing.get_context("fork").Pool(3) as processes, ThreadPoolExecutor(3) as threads:
        forked = processes.map_async(sieva.extract, sources)
        assert [document.text for document in threads.map(sieva.extract, sources)] == texts
        assert [document.text for document in forked.get(60)] == texts


def test_ctrl_c_stops_a_reading_during_which_other_threads_run(tmp_path):
    (tmp_path / "hang.c").write_text(
        "int sieva_plugin_version(void) { return 1; } int sieva_plugin_extract(void *host) { for (;;) {} }"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "hang.c", "-o", "hang.so"], cwd=tmp_path, check=True)
    (tmp_path / "sieva.toml").write_text("[[plugin]]\nname = 'hang'\nlibrary = 'hang.so'\nextensions = ['hang']")
    # A shell starts background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can only run if the GIL is released, and the reading would otherwise last until its limit.
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    started, limit = time.monotonic(), 60
    with pytest.raises(KeyboardInterrupt):
        sieva.extract(b"x", name="a.hang", config=tmp_path / "sieva.toml", timeout=limit)
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    (tmp_path / "a.hang").write_text("x")
    with pytest.raises(KeyboardInterrupt):
        list(sieva.extract_many([tmp_path / "a.hang"] * 3, config=tmp_path / "sieva.toml", timeout=limit))
    for thread in threading.enumerate():
        if thread.name == "sieva":
            thread.join()
    assert time.monotonic() - started < limit


def test_the_command_and_the_tour_work_with_nothing_on_path():
    for command in [
        [Path(sys.executable).with_name("sieva"), "text", REPORT],
        [sys.executable, "bindings/python/examples/tour.py"],
    ]:
        assert (
            b"Orchard report"
            in subprocess.run(command, env={"PATH": ""}, cwd=ROOT, check=True, capture_output=True).stdout
        )


def test_structure_comes_in_each_form(tmp_path):
    page = b"<html><h1>Tides</h1><p>See <a href='https://example.org/'>this</a><table><tr><td>Port<td>Depth<tr><td><td>4</table>"
    assert sieva.markdown(page).startswith("# Tides\n\nSee [this](https://example.org/)\n\n| Port | Depth |")
    assert sieva.extract(page, markdown=True).text == sieva.markdown(page)
    assert "<h1>Tides</h1>" in sieva.html(page)
    heading, paragraph, table = sieva.extract(page, blocks=True).blocks
    assert (heading.type, heading.level, heading.text) == ("heading", 1, "Tides")
    assert paragraph.spans == [sieva.Span(4, 8, link="https://example.org/")]
    assert table.rows == [["Port", "Depth"], ["", "4"]]
    saved = sieva.save_text(page, tmp_path, name="tides.html", markdown=True)
    assert (saved.name, saved.read_text()) == ("tides.html.md", sieva.markdown(page))


def test_a_limit_is_named_as_python_sets_it():
    with pytest.raises(sieva.Error, match="raise it with `output_limit`"):
        sieva.text(b"word " * 100_000, output_limit=1000)


def test_a_scan_detects_and_reports_the_real_type():
    report = sieva.scan(b"4111 1111 1111 1111", sieva.Rules(detect=["card"], allow_types=["pdf"]), name="a.pdf")
    assert [match.rule for match in report.matches] == ["card", "allow_type"]
    assert (report.content_type, report.warnings[0].kind) == ("text/plain", "misnamed")
