"""sieva_ifilter.dll, as a program that loads filters meets it."""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from conftest import ADD_IN, BUILD, windows_path

DLL = windows_path(BUILD / "sieva_ifilter.dll")
SAMPLES = Path(__file__).parents[3] / "samples"
SUMMARY = "{F29F85E0-4FF9-1068-AB91-08002B27B3D9}"
OTHER_HANDLER = "{AAAAAAAA-0000-0000-0000-000000000000}"
OUR_HANDLER = "{7C1E5B9B-3D64-4F27-A8C5-91B20E6D4F73}"
# One filter of each family.
FAMILIES = {"text", "html", "docx", "doc", "xlsx", "xls", "pptx", "ppt", "pdf", "odf", "eml", "msg", "zip", "epub"}
FAMILIES |= {"onenote", "publisher", "vsd", "picture", "recording", "vsdx", "metafile", "ole-wrapper"}


@pytest.fixture
def registered(machine):
    machine.sieva("register", "--all")
    yield machine
    machine.sieva("unregister")


def on_linux(path):
    lines = subprocess.run([os.environ["SIEVA"], "chunks", "--json", path], capture_output=True).stdout
    return "".join(json.loads(line).get("text", "") for line in lines.splitlines())


def test_each_family_keeps_every_rule_and_reads_as_on_linux(registered):
    """The documents are those that the filters' own tests build: the two largest of each filter."""
    folders = sorted(Path(os.environ["SIEVA_KEEP_DOCUMENTS"]).iterdir())
    assert {folder.name for folder in folders} >= FAMILIES
    files = []
    for folder in folders:
        small = [path for path in sorted(folder.iterdir()) if path.stat().st_size < 100_000 and path.suffix]
        for path in sorted(small, key=lambda path: path.stat().st_size)[-2:]:
            files.append(Path(shutil.copy(path, registered.folder / f"{len(files)}{path.suffix}")))
    files += [Path(shutil.copy(path, registered.folder)) for path in SAMPLES.iterdir()]
    registered.sieva("register", *{path.suffix for path in files})
    registered.run("client.exe", *(path.name for path in files))
    for path in files:
        expected = on_linux(path)
        assert [Path(f"{path}.text{way}").read_bytes().decode() for way in range(4)] == [expected] * 4, path


def test_values_have_the_types_of_their_keys_and_are_the_outer_documents(registered):
    attached = "Content-Type: text/html; name=a.html\nContent-Disposition: attachment\n\n<title>Inner</title>😀 pears"
    mail = "From: a@example.org\nDate: Thu, 1 Jan 1970 00:00:00 +0000\nSubject: Pläne\nMIME-Version: 1.0\n"
    registered.write("ü 名.eml", f"{mail}Content-Type: multipart/mixed; boundary=b\n\n--b\n{attached}\n--b--\n")
    registered.write("a.html", '<title>T</title><meta name=author content="A; B"><meta name=row content=east>')
    registered.run("client.exe", "ü 名.eml", "a.html")
    values, page = ((registered.folder / f"{name}.values0").read_text() for name in ["ü 名.eml", "a.html"])
    assert "31 Pläne\n" in values and "/19 64 116444736000000000\n" in values and "Inner" not in values
    assert "😀 pears" in (registered.folder / "ü 名.eml.text0").read_text()
    assert f"{SUMMARY}/4 4127 A|B|\n" in page and "/row 31 east\n" in page


def test_a_damaged_document_gives_the_access_code(registered):
    registered.run("client.exe", registered.write("a.docx", b"PK\x03\x04" + bytes(100)))
    assert (registered.folder / "a.docx.values0").read_text().endswith("error 3\n")


def test_a_stream_is_read_only_as_far_as_it_is_needed(registered):
    with zipfile.ZipFile(shutil.copy(SAMPLES / "report.docx", registered.folder / "a.docx"), "a") as package:
        package.writestr("word/media/image9.png", bytes(20_000_000))
    for wanted in ["--title", "--text"]:
        assert 0 < int(registered.run("client.exe", wanted, "a.docx").split()[0]) < 1_000_000


def test_regsvr32_takes_only_vacant_types_and_leaves_no_trace(machine):
    others = {
        r".pdf\PersistentHandler": OTHER_HANDLER,
        rf"CLSID\{OTHER_HANDLER}\{ADD_IN}": "{AAAAAAAA-0000-0000-0000-000000000001}",
        r"CLSID\{AAAAAAAA-0000-0000-0000-000000000001}\InprocServer32": "other.dll",
        r".7z\PersistentHandler": "{098f2470-bae0-11cd-b579-08002b30bfeb}",
        r".epub\PersistentHandler": {},
    }
    machine.set_keys(others)
    before = machine.registry()

    def handler(extension):
        return machine.run("reg", "query", rf"HKLM\SOFTWARE\Classes\{extension}\PersistentHandler").split()[-1]

    machine.run("regsvr32", "/s", DLL)
    assert [handler(name) for name in [".pdf", ".7z", ".docx"]] == [OTHER_HANDLER, OUR_HANDLER, OUR_HANDLER]
    machine.run("regsvr32", "/s", DLL)
    machine.run("regsvr32", "/s", "/u", DLL)
    assert machine.registry() == before

    machine.sieva("register", "PDF", ".odt")
    machine.sieva("register", ".pdf")
    assert handler(".pdf") == OUR_HANDLER
    machine.sieva("unregister", ".pdf")
    assert [handler(".pdf"), handler(".odt")] == [OTHER_HANDLER, OUR_HANDLER]
    assert "not registered" in machine.sieva("unregister", ".pdf", code=2)
    machine.sieva("unregister")
    assert machine.registry() == before

    # A filter that came later keeps its type.
    machine.sieva("register", ".odt")
    machine.set_keys({r".odt\PersistentHandler": OTHER_HANDLER})
    machine.sieva("unregister")
    assert handler(".odt") == OTHER_HANDLER
    machine.set_keys(dict.fromkeys([*others, r".odt\PersistentHandler"]))


def test_records_of_format_1_are_restored(machine):
    machine.set_keys({r".old\PersistentHandler": OUR_HANDLER})
    for name, kind, value in [("Handler", "REG_SZ", OTHER_HANDLER), ("Keys", "REG_DWORD", "2")]:
        machine.run("reg", "add", r"HKLM\SOFTWARE\sieva\Replaced\.old", "/v", name, "/t", kind, "/d", value, "/f")
    machine.sieva("unregister")
    assert OTHER_HANDLER in machine.run("reg", "query", r"HKLM\SOFTWARE\Classes\.old\PersistentHandler")
